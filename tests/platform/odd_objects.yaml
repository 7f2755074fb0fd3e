# Kubernetes accepts each of these, or refuses it in a way that a controller once could not take.
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: replacing, namespace: batch}
  spec:
    schedule: "@every 1s"
    concurrencyPolicy: Replace
    jobTemplate: &job
      spec:
        template: &pod
          spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: stray-comma, namespace: batch}
  spec: {schedule: "0, 2 * * *", timeZone: Asia/Kathmandu, jobTemplate: *job}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {name: forbidding, namespace: batch}
  spec: {schedule: "? * ? jan-dec ?", concurrencyPolicy: Forbid, jobTemplate: *job}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: managed-elsewhere, namespace: batch}
  spec: {managedBy: example.com/nobody, template: *pod}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: nothing-to-do, namespace: batch}
  spec: {completions: 0, template: *pod}
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    name: collected
    namespace: batch
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: gone, uid: "1"}]
  spec: {schedule: "* * * * *", jobTemplate: *job}
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: never-collected
    namespace: batch
    ownerReferences: [{apiVersion: example.com/v9, kind: CronJob, name: gone, uid: "2"}]
  spec: {suspend: true, template: *pod}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: never-rolls-out, namespace: batch}
  spec:
    selector: {matchExpressions: [{key: pod-template-hash, operator: DoesNotExist}]}
    template:
      metadata: {labels: {app: never}}
      spec: {containers: [{name: main, image: busybox}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: odd-pod, namespace: shop}
  spec:
    selector: {matchLabels: {odd: pod}}
    template:
      metadata: {labels: {odd: pod, app: ""}, finalizers: [example.com/for-ever]}
      spec:
        readinessGates: [{conditionType: example.com/never}]
        initContainers: [{name: first, image: busybox}]
        containers:
          - name: main
            image: API_IMAGE
            env:
              - {name: QUEUE_HOST, value: valkey.data.svc}
              - {name: QUEUE_PASSWORD, value: "\0"}
              - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            volumeMounts: [{name: binary, mountPath: /etc/services.json}]
          - {name: second, image: busybox}
        volumes: [{name: binary, configMap: {name: binary}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: nowhere, namespace: batch}
  spec:
    selector: {matchLabels: {app: nowhere}}
    template:
      metadata: {labels: {app: nowhere}}
      spec: {nodeName: node-z, containers: [{name: main, image: busybox}]}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: binary, namespace: shop}
  immutable: true
  binaryData: {blob: /w==}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: wrong-uid, namespace: shop, uid: "3"}
  data: {a: b}
- apiVersion: v1
  kind: Service
  metadata: {name: elsewhere, namespace: data}
  spec: {type: ExternalName, externalName: store.invalid}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: odd, namespace: batch}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nowhere}
    maxReplicas: 2
    metrics: [{type: External, external: {metric: {name: orders_per_tick}, target: {type: Value, value: 1m}}}]
- apiVersion: gitops.daytwo.dev/v1alpha1
  kind: Rollout
  metadata: {name: odd, namespace: shop}
  spec: {workloadRef: {name: [1]}, strategy: 5}
  status: {phase: [1], abort: {}}
