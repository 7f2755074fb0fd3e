apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache}
spec:
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      serviceAccountName: cache
      containers:
        - name: cache
          image: IMAGE
          env:
            - {name: DB_HOST, value: postgres.data.svc}
            - {name: DB_USER, value: reporting}
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: credentials, key: reporting}}}
          volumeMounts: [{name: data, mountPath: /data}, {name: exports, mountPath: /exports}]
      volumes: [{name: exports, persistentVolumeClaim: {claimName: exports}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: unpublished}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: cache}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: exports}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Mi}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: claims}
spec:
  limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: cache}
spec: {minAvailable: 1, selector: {matchLabels: {app: cache}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: cache}
spec: {podSelector: {matchLabels: {app: cache}}}
