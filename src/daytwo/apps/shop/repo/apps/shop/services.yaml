apiVersion: v1
kind: Service
metadata: {name: api, namespace: shop}
spec:
  selector: {app: api}
  ports: [{port: 80, targetPort: 8080}]
---
# Switched off until it has moved. Its callers drop their events and go on.
apiVersion: v1
kind: Service
metadata: {name: analytics, namespace: shop}
spec:
  selector: {app: analytics}
  ports: [{port: 80, targetPort: 8080}]
