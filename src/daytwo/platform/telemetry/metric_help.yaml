# What each metric means, by the start of its name. An init container's metrics share a container's texts.
"":
  up: 1 if the target is running, and 0 if not.
  kube_resourcequota: A quota's hard limits, and how much of each is used.
container_:
  cpu_cfs_periods_total: Periods of the processor quota that have passed.
  cpu_cfs_throttled_periods_total: Periods in which the container was throttled.
  cpu_cfs_throttled_seconds_total: Seconds for which the container was throttled.
  cpu_system_seconds_total: Processor time used in the kernel, in seconds.
  cpu_usage_seconds_total: Processor time used, in seconds.
  cpu_user_seconds_total: Processor time used outside the kernel, in seconds.
  memory_rss: Memory in use, in bytes.
  memory_usage_bytes: Memory in use, in bytes.
  memory_working_set_bytes: Memory that counts towards the limit, in bytes.
  spec_cpu_period: The period of the processor quota, in microseconds.
  spec_cpu_quota: The processor limit, in microseconds a period.
  spec_memory_limit_bytes: The memory limit in bytes, or 0 for none.
kubelet_volume_stats_:
  available_bytes: Free bytes in the volume.
  capacity_bytes: The volume's size in bytes.
  used_bytes: Used bytes in the volume.
node_:
  cpu_seconds_total: Seconds that each core has spent in each mode.
  load1: Cores in use over the last minute.
  memory_MemAvailable_bytes: Memory that no container uses, in bytes.
  memory_MemTotal_bytes: The node's memory in bytes.
  uname_info: The node's name and system.
kube_pod_:
  created: When the pod was made, in Unix time.
  info: The pod and its node.
  owner: The pod's owner.
  spec_volumes_persistentvolumeclaims_info: The claims that the pod uses.
  status_phase: 1 for the pod's phase, and 0 for the others.
  status_ready: Whether the pod is ready.
  status_reason: 1 for the reason that the pod was ended, and 0 for the others.
  status_scheduled: Whether the pod has a node.
  status_unschedulable: Present while no node can take the pod.
kube_pod_container_:
  info: The container and its image.
  resource_limits: The container's limits.
  resource_requests: The container's requests.
  status_last_terminated_exitcode: The exit code with which the container last ended.
  status_last_terminated_reason: Why the container last ended.
  status_ready: Whether the container is ready.
  status_restarts_total: How often the container has been restarted.
  status_running: Whether the container is running.
  status_terminated: Whether the container has ended.
  status_terminated_reason: Why the container has ended.
  status_waiting: Whether the container is waiting to start.
  status_waiting_reason: Why the container is waiting.
kube_deployment_:
  metadata_generation: &generation The generation of the desired state.
  spec_paused: Whether the rollout is paused.
  spec_replicas: &wanted Pods wanted.
  status_condition: &condition 1 for each condition's status, and 0 for the others.
  status_observed_generation: &observed The generation that the controller has seen.
  status_replicas: &existing Pods that exist.
  status_replicas_available: &available Pods that are available.
  status_replicas_ready: &ready Pods that are ready.
  status_replicas_unavailable: &unavailable Pods that are wanted and not available.
  status_replicas_updated: &updated Pods of the newest template.
kube_replicaset_:
  created: When the ReplicaSet was made, in Unix time.
  owner: The ReplicaSet's owner.
  spec_replicas: *wanted
  status_ready_replicas: *ready
  status_replicas: *existing
kube_statefulset_:
  metadata_generation: *generation
  replicas: *wanted
  status_current_revision: The revision that the pods are leaving, or have.
  status_observed_generation: *observed
  status_replicas: *existing
  status_replicas_available: *available
  status_replicas_current: Pods of the current revision.
  status_replicas_ready: *ready
  status_replicas_updated: *updated
  status_update_revision: The revision that the pods are moving to.
kube_daemonset_:
  metadata_generation: *generation
  status_current_number_scheduled: Nodes that should have a pod, and have one.
  status_desired_number_scheduled: Nodes that should have a pod.
  status_number_available: *available
  status_number_misscheduled: Nodes that have a pod, and should not.
  status_number_ready: *ready
  status_number_unavailable: *unavailable
  status_observed_generation: *observed
  status_updated_number_scheduled: *updated
kube_job_:
  complete: Whether the Job has completed.
  failed: Whether the Job has failed.
  info: The Job.
  owner: The Job's owner.
  spec_completions: Pods that must succeed.
  status_active: Pods that are running.
  status_failed: Pods that have failed.
  status_start_time: When the Job started, in Unix time.
  status_succeeded: Pods that have succeeded.
kube_cronjob_:
  info: The CronJob, its schedule and its concurrency policy.
  spec_starting_deadline_seconds: How late a run may start.
  spec_suspend: Whether the CronJob is suspended.
  status_active: Jobs that are running.
  status_last_schedule_time: When its newest Job was made, in Unix time.
kube_horizontalpodautoscaler_:
  info: The autoscaler, and what it scales.
  spec_max_replicas: The most pods that it may ask for.
  spec_min_replicas: The fewest pods that it may ask for.
  spec_target_metric: The value that it aims for.
  status_current_replicas: *existing
  status_desired_replicas: *wanted
kube_node_:
  info: The node, and its kubelet's version.
  spec_taint: The node's taints.
  spec_unschedulable: Whether the node is cordoned.
  status_allocatable: What pods may request of the node.
  status_capacity: What the node has.
  status_condition: *condition
kube_persistentvolumeclaim_:
  access_mode: The claim's access modes.
  info: The claim, its class and its volume.
  resource_requests_storage_bytes: The size that the claim asks for.
  status_phase: 1 for the claim's phase, and 0 for the others.
kube_poddisruptionbudget_:
  status_current_healthy: Pods that are healthy.
  status_desired_healthy: Pods that must stay healthy.
  status_expected_pods: Pods that the budget counts.
  status_pod_disruptions_allowed: Pods that may be evicted now.
kube_service_:
  info: The Service.
  spec_type: The Service's type.
kube_endpoint_:
  address: The address of each pod that the Service selects, and whether it is ready.
  address_available: Selected pods that are ready.
  address_not_ready: Selected pods that are not ready.
  info: The endpoints of a Service with a selector.
pg_:
  locks_waiting: Sessions that wait for a lock.
  settings_max_connections: The most connections that Postgres takes.
  settings_reserved_connections: Connections that are kept for administrators and monitoring.
  stat_activity_count: Sessions, by role and state.
  up: Whether Postgres answers.
queue_:
  depth: Messages in the queue.
  unacknowledged: Messages that were delivered and not acknowledged.
http_:
  request_duration_seconds: How long requests took.
  requests_total: Requests served.
DCGM_FI_DEV_:
  ECC_DBE_VOL_TOTAL: Double-bit errors that the node's GPUs have counted.
