apiVersion: apps/v1
kind: Deployment
metadata:
  name: postgres
  namespace: data
  labels: {app: postgres, team: data}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: postgres}
  template:
    metadata:
      labels: {app: postgres}
    spec:
      containers:
        - name: postgres
          image: postgres:18
          ports: [{containerPort: 5432}]
          env:
            # 8 of these are reserved for administrators and monitoring.
            - {name: MAX_CONNECTIONS, value: "30"}
---
apiVersion: v1
kind: Service
metadata: {name: postgres, namespace: data}
spec:
  selector: {app: postgres}
  ports: [{port: 5432}]
