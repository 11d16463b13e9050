# A cluster on one machine: see docs/cluster.md. Its ports are open on loopback only.
name: lm-assay

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a key for the S3 server}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a secret for the S3 server}

x-worker: &worker
  image: lm-assay:0.1.0
  build: { context: .., dockerfile: infra/Dockerfile }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: ["workers:/data"]
  environment:
    <<: *credentials
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_EC2_METADATA_DISABLED: "true"
    LM_ASSAY_STORE: s3://evals/store
    TEMPORAL_ADDRESS: temporal:7233
    HF_TOKEN: ${HF_TOKEN:-}
  depends_on:
    namespace: { condition: service_completed_successfully }
    bucket: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 2s
      retries: 60

  schema:
    image: temporalio/admin-tools:1.31.0
    environment: { SQL_PASSWORD: *password }
    entrypoint: [sh, -ec]
    command:
      - |
        for pair in temporal:temporal temporal_visibility:visibility; do
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $${pair%:*}"
          update="$$tool update-schema -d /etc/temporal/schema/postgresql/v12/$${pair#*:}/versioned"
          # Only a new database fails to update.
          $$update || { $$tool create; $$tool setup-schema -v 0.0; $$update; }
        done
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/lm-assay.yaml
    configs: [{ source: temporal, target: /etc/temporal/lm-assay.yaml }]
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    image: temporalio/admin-tools:1.31.0
    environment: { TEMPORAL_ADDRESS: "temporal:7233" }
    entrypoint: [sh, -c]
    command:
      - |
        until temporal operator namespace describe -n default; do
          temporal operator namespace create -n default --retention 87600h
          sleep 2
        done
    depends_on: [temporal]

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment: { TEMPORAL_ADDRESS: "temporal:7233", TEMPORAL_NOTIFY_ON_NEW_VERSION: "false" }
    ports: ["127.0.0.1:8080:8080"]
    depends_on: [temporal]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 gateway asks for a key, so the other parts stay on the container's own loopback.
    command: >-
      server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -master.telemetry=false
      -volume.max=0
    environment: *credentials
    volumes: ["s3:/data"]
    ports: ["127.0.0.1:8333:8333"]

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    entrypoint: [sh, -c]
    command:
      - |
        until echo s3.bucket.list | weed shell -master 127.0.0.1:9333 | grep -qw evals; do
          echo s3.bucket.create -name evals | weed shell -master 127.0.0.1:9333
          sleep 1
        done

  planner:
    <<: *worker
    command: [worker, --queues, "planning,scoring,scanning"]

  inference:
    <<: *worker
    command: [worker, --queues, "inference,scanning"]

configs:
  temporal:
    content: |
      frontend.enableServerVersionCheck: [{ value: false }]
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]

volumes:
  postgres:
  s3:
  workers:
