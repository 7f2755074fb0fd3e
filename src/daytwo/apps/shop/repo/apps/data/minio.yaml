apiVersion: apps/v1
kind: Deployment
metadata:
  name: minio
  namespace: data
  labels: {app: minio, team: data}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: minio}
  template:
    metadata:
      labels: {app: minio}
    spec:
      containers:
        - name: minio
          image: minio/minio:2025.1
          ports: [{containerPort: 9000}]
---
apiVersion: v1
kind: Service
metadata: {name: minio, namespace: data}
spec:
  selector: {app: minio}
  ports: [{port: 9000}]
