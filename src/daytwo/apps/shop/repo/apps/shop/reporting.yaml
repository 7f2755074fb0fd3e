apiVersion: apps/v1
kind: Deployment
metadata:
  name: reporting
  namespace: shop
  labels: {app: reporting, team: finance}
  annotations:
    description: Exports for the finance team. No customer waits for them.
spec:
  replicas: 1
  selector:
    matchLabels: {app: reporting}
  template:
    metadata:
      labels: {app: reporting}
    spec:
      containers:
        - name: reporting
          image: {{ registry }}/reporting:{{ versions.reporting }}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          env:
            - {name: REPORT_MAX_CONNECTIONS, value: "256"}
            - {name: DB_HOST, value: postgres.data.svc}
            - {name: DB_USER, value: reporting}
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: reporting}}}
