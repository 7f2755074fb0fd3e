apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: worker-writes, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "on-call:write"}
subjects: [{kind: ServiceAccount, name: worker, namespace: shop}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: worker-reads, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "on-call:read"}
subjects: [{kind: ServiceAccount, name: worker, namespace: shop}]
