apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
  namespace: shop
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: External
      external:
        metric: {name: orders_per_tick}
        target:
          type: AverageValue
          averageValue: "10"
