apiVersion: apps/v1
kind: Deployment
metadata:
  name: valkey
  namespace: data
  labels: {app: valkey, team: data}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: valkey}
  template:
    metadata:
      labels: {app: valkey}
    spec:
      containers:
        - name: valkey
          image: valkey/valkey:9
          ports: [{containerPort: 6379}]
---
apiVersion: v1
kind: Service
metadata: {name: valkey, namespace: data}
spec:
  selector: {app: valkey}
  ports: [{port: 6379}]
