# Workers for a Temporal service and a bucket that you already have: see docs/cluster.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [planner.yaml, cpu-pool.yaml, gpu-pool.yaml]
images:
  - { name: lm-assay, newTag: 0.1.0 }
configMapGenerator:
  - name: lm-assay
    literals:
      - TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - TEMPORAL_NAMESPACE=default
      - LM_ASSAY_STORE=s3://evals/store
patches:
  - { path: worker.yaml, target: { kind: Deployment } }
