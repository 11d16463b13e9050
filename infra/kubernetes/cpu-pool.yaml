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
          args: [worker, --queues, "inference,scanning"]
          resources:
            # A worker uses every core of its node, so ask for nearly a whole one.
            requests: { cpu: "8", memory: 32Gi }
