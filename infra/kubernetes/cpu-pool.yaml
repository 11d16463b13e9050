apiVersion: apps/v1
kind: Deployment
metadata: { name: lm-assay-cpu-pool }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: cpu-pool }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: cpu-pool }
    spec:
      containers:
        - name: worker
          args: [worker, --queues, inference]
          resources:
            # The engine takes as many threads as the limit allows.
            limits: { cpu: "8", memory: 32Gi }
