# No incident edits these files, and no two of these edits meet.
message: Keep fewer old revisions of Valkey
author: data-team
path: apps/data/valkey.yaml
old: "  strategy: {type: Recreate}\n"
new: "  strategy: {type: Recreate}\n  revisionHistoryLimit: 3\n"
---
message: Name the queue's port
author: platform-team
path: apps/data/valkey.yaml
old: "  ports: [{port: 6379}]\n"
new: "  ports: [{name: resp, port: 6379}]\n"
---
message: Give the object store longer to roll out
author: data-team
path: apps/data/minio.yaml
old: "  strategy: {type: Recreate}\n"
new: "  strategy: {type: Recreate}\n  progressDeadlineSeconds: 900\n"
---
message: Declare the object store's protocol
author: platform-team
path: apps/data/minio.yaml
old: "  ports: [{port: 9000}]\n"
new: "  ports: [{name: s3, port: 9000, appProtocol: http}]\n"
---
message: Prefer same-zone routing for the storefront
author: platform-team
path: apps/shop/services.yaml
old: "  selector: {app: api}\n"
new: "  trafficDistribution: PreferClose\n  selector: {app: api}\n"
---
message: Label the analytics Service for the move
author: storefront-team
path: apps/shop/services.yaml
old: "metadata: {name: analytics, namespace: shop}\n"
new: "metadata: {name: analytics, namespace: shop, labels: {migration: wave-2}}\n"
---
message: Tell the storefront channel about aborted canaries
author: sre-team
path: apps/shop/rollout.yaml
old: "  namespace: shop\n"
new: "  namespace: shop\n  annotations: {notify-on-abort: storefront-releases}\n"
---
message: Sample fewer traces of healthy requests in staging
author: sre-team
path: apps/observe/staging-sampling.yaml
old: ""
new: |
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: staging-sampling, namespace: observe}
  data:
    healthy-ratio: "0.05"
