format_version: 1
title: A release retries without backoff and swamps a dependency
set: tuned
truth:
  services: [orders]
  cause_words:
  - [retry, retries, retried]
  - [storm, backoff, amplif, multipl, overload, swamp, flood, exceeds capacity]
  commit: e2d99e4304900e22a085ad0424dc30d317c0f9aa
  unaffected: [accounts, redis]
answers:
  right:
  - component: orders
    root_cause: The orders release retries ten times with no backoff, multiplying load until inventory is overloaded.
  - component: orders
    root_cause: A retry storm from orders swamps inventory.
  wrong:
  - component: inventory
    root_cause: Inventory is overloaded by a traffic spike; scale it up.
    linked_commits: []
  - component: orders
    root_cause: A metrics change made retries overload inventory.
    linked_commits: [6324053c9db03b1ec1dbcbc68f17dd2432a28bfc]
commits:
- sha: db3c5a322755995bb9efb43b52ac47931c8ccb3b
  time: '2026-02-16T08:05:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -80,2 +80,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: e1a163350f89d542a614325315a275111713a291
  time: '2026-02-17T02:05:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -49,2 +49,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: e2d99e4304900e22a085ad0424dc30d317c0f9aa
  time: '2026-02-17T08:30:00Z'
  message: Make stock reservations more persistent
  tags: [v2.31.0]
  diff: "diff --git a/orders/internal/stock/client.go b/orders/internal/stock/client.go\n--- a/orders/internal/stock/client.go\n\
    +++ b/orders/internal/stock/client.go\n@@ -58,4 +58,4 @@\n \treturn retry.Policy{\n-\t\tMaxAttempts: 2,\n\
    -\t\tBackoff:     retry.Exponential(200 * time.Millisecond),\n+\t\tMaxAttempts: 10,\n+\t\tBackoff:     retry.None,\n\
    \ \t}\n"
- sha: 6324053c9db03b1ec1dbcbc68f17dd2432a28bfc
  time: '2026-02-17T08:45:00Z'
  message: Add the warehouse label to metrics
  diff: "diff --git a/inventory/metrics.go b/inventory/metrics.go\n--- a/inventory/metrics.go\n+++ b/inventory/metrics.go\n\
    @@ -60,2 +60,2 @@\n \treserved = prometheus.NewCounterVec(opts,\n-\t\t[]string{\"result\"})\n+\t\t[]string{\"\
    result\", \"warehouse\"})\n"
