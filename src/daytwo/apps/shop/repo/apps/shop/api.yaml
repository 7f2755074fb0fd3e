apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
  labels: {app: api, team: storefront}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  selector:
    matchLabels: {app: api, track: stable}
  template:
    metadata:
      labels: {app: api, track: stable}
    spec:
      containers:
        - name: api
          image: {{ registry }}/api:{{ versions.api }}
          ports: [{containerPort: 8080}]
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          env:
            - {name: DB_HOST, value: postgres.data.svc}
            - {name: DB_USER, value: api}
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: api}}}
            - {name: QUEUE_HOST, value: valkey.data.svc}
            - {name: QUEUE_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: valkey}}}
            - {name: WEBHOOK_SECRET, valueFrom: {secretKeyRef: {name: credentials, key: webhook}}}
            - {name: ANALYTICS_URL, value: "http://analytics.shop.svc/events"}
