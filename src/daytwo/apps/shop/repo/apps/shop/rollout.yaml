apiVersion: gitops.daytwo.dev/v1alpha1
kind: Rollout
metadata:
  name: api
  namespace: shop
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  strategy:
    canary:
      steps:
        - setWeight: 25
        # Aborts when the canary's share of failed checkouts passes the stable pods' by the margin.
        - analysis: &checkouts
            failed: http_requests_total{service="api",route="/orders",code=~"5.."}
            total: http_requests_total{service="api",route="/orders"}
            margin: 0.2
        - setWeight: 50
        - analysis: *checkouts
