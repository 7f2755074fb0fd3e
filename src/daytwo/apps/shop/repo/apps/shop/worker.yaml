apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: shop
  labels: {app: worker, team: payments}
spec:
  replicas: 1
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      serviceAccountName: worker
      containers:
        - name: worker
          image: {{ registry }}/worker:{{ versions.worker }}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          env:
            # Each unit gets through 5 orders a tick.
            - {name: WORKER_CONCURRENCY, value: "6"}
            - {name: DB_HOST, value: postgres.data.svc}
            - {name: DB_USER, value: worker}
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: worker}}}
            - {name: PAYMENTS_URL, value: "http://{region}.api.payments.example"}
            - {name: QUEUE_HOST, value: valkey.data.svc}
            - {name: QUEUE_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: valkey}}}
            - {name: S3_HOST, value: minio.data.svc}
            - {name: S3_ACCESS_KEY, value: shop}
            - {name: S3_SECRET_KEY, valueFrom: {secretKeyRef: {name: credentials, key: s3}}}
          volumeMounts:
            - {name: flags, mountPath: /etc/flags}
            - {name: payments-token, mountPath: /var/run/secrets/payments}
      volumes:
        - name: flags
          configMap: {name: flags}
        # The token lasts four ticks. The node keeps renewing it in the volume.
        - name: payments-token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: payments}
