apiVersion: apps/v1
kind: Deployment
metadata: { name: lm-assay-planner }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: planner }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lm-assay, app.kubernetes.io/component: planner }
    spec:
      containers:
        - name: worker
          args: [worker, --queues, "planning,scoring,scanning"]
          resources:
            requests: { cpu: "2", memory: 4Gi }
