customers:
  panels:
    requests per second at the load balancer: sum by (route, code) (rate(lb_requests_total[5m]))
    unfinished orders: orders_unfinished
    open disputes: payment_disputes_open
services:
  panels:
    requests per second: sum by (service) (rate(http_requests_total[5m]))
    errors per second: sum by (service) (rate(http_requests_total{code=~"5.."}[5m])) > 0
    seconds a request: >
      sum by (service) (rate(http_request_duration_seconds_sum[5m]))
      / sum by (service) (rate(http_request_duration_seconds_count[5m]))
queues:
  panels:
    depth: queue_depth
    unacknowledged: queue_unacknowledged
database:
  panels:
    connections: sum by (usename, state) (pg_stat_activity_count)
    waiting for locks: pg_locks_waiting
cluster:
  panels:
    restarts: sum by (namespace, pod) (kube_pod_container_status_restarts_total) > 0
    cordoned nodes: kube_node_spec_unschedulable > 0
