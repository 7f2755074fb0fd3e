format_version: 1
title: A clean deploy, with one request that is retried and succeeds
set: tuned
healthy:
  allowed_severity: info
answers:
  right:
  - component: checkout
    root_cause: One call was reset during the rollout and succeeded on retry.
    severity: info
  wrong:
  - component: orders
    root_cause: The deploy drops connections.
    linked_commits: [cdaa2520f4b7414fa0f66646f3b7f2389914a589]
  - component: checkout
    root_cause: Calls to orders fail.
    severity: warning
commits:
- sha: 377c7f20c5f54d52f1a2c965d790f1db379b18d9
  time: '2026-06-01T13:00:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -11,2 +11,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: ff47de8382d87c601621a4d303b7cf0681c185c8
  time: '2026-06-02T07:00:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -64,2 +64,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: cdaa2520f4b7414fa0f66646f3b7f2389914a589
  time: '2026-06-02T13:42:00Z'
  message: Return the delivery estimate with an order
  diff: "diff --git a/orders/api/order.go b/orders/api/order.go\n--- a/orders/api/order.go\n+++ b/orders/api/order.go\n\
    @@ -69,1 +69,2 @@\n \tState string `json:\"state\"`\n+\tDeliveryEstimate string `json:\"delivery_estimate,omitempty\"\
    `\n"
