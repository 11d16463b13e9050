apiVersion: apps/v1
kind: Deployment
metadata: { name: lm-assay-gpu-pool }
spec:
  # The image has no GPU libraries, so the pool starts empty.
  replicas: 0
  selector:
    matchLabels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: gpu-pool }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: gpu-pool }
    spec:
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: worker
          args: [worker, --queues, inference]
          resources:
            requests: { cpu: "8", memory: 32Gi }
            limits: { nvidia.com/gpu: 1 }
