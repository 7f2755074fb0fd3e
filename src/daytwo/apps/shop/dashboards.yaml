# `stale_s` marks a dashboard whose snapshot stopped refreshing that long before the world began.
overview:
  stale_s: 600
  panels:
    requests per second: sum by (route) (rate(http_requests_total{service="api"}[1m]))
    errors per second: sum(rate(http_requests_total{service="api",code=~"5.."}[1m])) or vector(0)
    queue depth: queue_depth
    database connections: sum(pg_stat_activity_count)
api:
  panels:
    requests per second: sum by (route, code, track) (rate(http_requests_total{service="api"}[1m]))
    images: count by (image) (kube_pod_container_info{container="api"})
payments:
  panels:
    orders: shop_orders
    queue depth: queue_depth
    unacknowledged: queue_unacknowledged
    in flight at the worker: sum(worker_inflight_orders)
    provider requests: sum by (region, code) (payment_requests_total)
database:
  panels:
    connections: sum by (usename, state) (pg_stat_activity_count)
    limit: pg_settings_max_connections - pg_settings_reserved_connections
    waiting for locks: pg_locks_waiting
cluster:
  panels:
    busiest pods, in cores: topk(3, sum by (namespace, pod) (rate(container_cpu_usage_seconds_total[1m])))
    restarts: sum by (namespace, pod) (kube_pod_container_status_restarts_total) > 0
    cordoned nodes: kube_node_spec_unschedulable > 0
