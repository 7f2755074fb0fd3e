kind: Pod
metadata:
  {name: web-0, namespace: a, uid: p1, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web}]}
spec:
  nodeName: n1
  initContainers: [{name: setup, image: setup}]
  containers:
    - {name: proxy, image: proxy, resources: {limits: {cpu: 500m}}}
    - {name: web, image: web, ports: [{containerPort: 80}], resources: {limits: {memory: 64Mi}}}
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status:
  phase: Running
  podIP: 10.244.0.5
  conditions: [{type: Ready, status: "False"}]
  initContainerStatuses: [{name: setup, state: {terminated: {reason: Completed}}}]
  containerStatuses:
    - name: web
      restartCount: 4
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {reason: OOMKilled, exitCode: 137}}
    - {name: proxy, ready: true, state: {running: {}}}
---
kind: Pod
metadata: {name: waiting, namespace: a, uid: p2, labels: {app: web}}
spec:
  # Kubernetes accepts this quantity, which is too large to read.
  containers: [{name: big, image: big, resources: {requests: {cpu: "1", memory: "1e999"}}}]
status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
---
kind: Pod
metadata: {name: stranded, namespace: a, uid: p3}
spec: {nodeName: n2, containers: [{name: app, image: app}]}
status: {phase: Running, podIP: 10.244.0.6, containerStatuses: [{name: app, state: {running: {}}}]}
---
kind: Deployment
metadata: {name: stuck, namespace: a}
spec: {replicas: 1}
status: {conditions: [{type: Progressing, status: "False"}]}
---
kind: ReplicaSet
metadata: {name: stuck-1, namespace: a, uid: r1}
spec: {replicas: 1}
---
kind: StatefulSet
metadata: {name: web, namespace: a}
spec: {replicas: 2}
---
kind: DaemonSet
metadata: {name: agent, namespace: a}
status: {numberUnavailable: 1}
---
kind: CronJob
metadata: {name: nightly, namespace: a, uid: c1}
spec: {schedule: 0 2 * * *, concurrencyPolicy: Forbid, startingDeadlineSeconds: 60}
---
kind: Job
metadata: {name: nightly-1, namespace: a, uid: j1, ownerReferences: [{kind: CronJob, name: nightly, uid: c1}]}
spec: {completions: 1}
status: {startTime: "2000-01-01T00:00:00Z", failed: 1, conditions: [{type: Failed, status: "True"}]}
---
kind: HorizontalPodAutoscaler
metadata: {name: stuck, namespace: a}
spec:
  scaleTargetRef: {kind: Deployment, name: stuck}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 80}}}]
---
kind: Node
metadata: {name: n1}
spec: {}
status: {capacity: {cpu: "2", memory: 1Gi, nvidia.com/gpu: "2"}, conditions: [{type: Ready, status: "True"}]}
---
kind: Node
metadata: {name: n2}
spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}
status: {allocatable: {cpu: "2"}, conditions: [{type: Ready, status: Unknown}]}
---
kind: PersistentVolumeClaim
metadata: {name: data, namespace: a}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
status: {phase: Bound}
---
kind: ResourceQuota
metadata: {name: small, namespace: a}
status: {hard: {pods: "2"}, used: {pods: "1"}}
---
kind: PodDisruptionBudget
metadata: {name: web, namespace: a}
status: {desiredHealthy: 2}
---
kind: Service
metadata: {name: web, namespace: a}
spec: {type: ClusterIP, selector: {app: web}}
