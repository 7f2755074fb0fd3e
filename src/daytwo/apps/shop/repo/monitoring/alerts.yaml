groups:
  - name: shop
    rules:
      - alert: ApiErrorRate
        expr: >
          sum(rate(http_requests_total{service="api",route!="/webhooks/payments",code=~"5.."}[1m]))
          / sum(rate(http_requests_total{service="api",route!="/webhooks/payments"}[1m])) > 0.1
        labels: {severity: page, service: api}
        annotations: {summary: More than 10% of storefront requests fail.}
      - alert: WorkloadDown
        expr: kube_deployment_status_replicas_available{deployment=~"api|worker|postgres|valkey|minio"} == 0
        labels: {severity: page}
        annotations: {summary: A workload on the order path has no ready pod.}
      - alert: PostgresConnectionsSaturated
        expr: sum(pg_stat_activity_count) > 0.9 * sum(pg_settings_max_connections - pg_settings_reserved_connections)
        labels: {severity: page, service: postgres}
        annotations: {summary: Postgres has almost no connection slots left.}
      - alert: OrderBacklog
        expr: queue_depth{queue="orders"} - queue_unacknowledged{queue="orders"} > 15
        labels: {severity: page, service: worker}
        annotations: {summary: Orders are piling up in the queue.}
      - alert: PaymentsFailing
        expr: sum(shop_orders{status="failed"}) > 0
        labels: {severity: page, service: worker}
        annotations: {summary: Charges are being refused and orders marked as failed.}
      - alert: PaymentsStalled
        expr: sum(worker_inflight_orders) > 10
        labels: {severity: page, service: worker}
        annotations: {summary: The worker holds orders that it has not charged.}
