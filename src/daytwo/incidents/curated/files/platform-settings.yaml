# Shared by every service in the namespace. They read it afresh, so a change restarts nothing.
apiVersion: v1
kind: ConfigMap
metadata:
  name: platform
  namespace: shop
data:
  db-host: postgres.data.svc
