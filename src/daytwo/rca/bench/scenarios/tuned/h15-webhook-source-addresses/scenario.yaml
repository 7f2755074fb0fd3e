format_version: 1
title: A payment provider sends its webhooks from new addresses, outside the allowlist
set: tuned
truth:
  services:
  - edge
  - nginx
  - edge nginx
  - tillwick
  - api.tillwick.example
  - Tillwick-Notify
  - tillwick webhooks
  - payment provider
  - payments
  cause_words:
  - - webhook
    - web hook
    - hook
    - callback
    - call back
    - notif
    - tillwick
    - provider
    - psp
  - - allowlist
    - allow list
    - whitelist
    - white list
    - allow rule
    - allowed range
    - allowed ip
    - allowed address
    - allowed source
    - permitted range
    - acl
    - cidr
    - subnet
    - ip range
    - address range
    - source range
    - new range
    - different range
    - new ip
    - new address
    - new source
    - new egress
    - new outbound
    - different ip
    - different address
    - different source
    - different network
    - source ip
    - source address
    - egress ip
    - egress address
    - egress range
    - outbound ip
    - outbound address
    - sender ip
    - sending ip
    - sending address
    - ip change
    - ips change
    - address change
    - addresses change
    - changed ip
    - changed its ip
    - changed its address
    - ip filter
    - ip restrict
    - ip based
    - unlisted
  unaffected:
  - seatmap
  - affiliate-feed
  - postgres
decoy:
  services:
  - affiliate-feed
  words:
  - - ftp
    - listings-b
    - affiliate
answers:
  right:
  - component: tillwick
    root_cause: The provider began sending webhooks from a new IP range, which the edge refuses, so paid orders
      are never confirmed.
  - component: edge
    root_cause: Payment callbacks now come from 192.0.2.x, outside the nginx allowlist.
  - component: payments
    root_cause: Tillwick changed its egress addresses and its notifications no longer get through.
  wrong:
  - component: edge
    root_cause: The Tillwick webhooks get 403 Forbidden.
  - component: orders
    root_cause: Holds expire without payment and orders are cancelled.
  - component: payments
    root_cause: The descriptor change broke payment notifications.
    linked_commits:
    - 92da1e16764ebae2a3f08fbde21fd58fa8820aeb
  - component: tillwick
    root_cause: The payment provider has an outage.
  - component: edge
    root_cause: The logging change broke the webhook allowlist.
    linked_commits:
    - 8c40716af080f4137683a8a704efb25b889a1483
commits:
- sha: 8c40716af080f4137683a8a704efb25b889a1483
  time: '2026-11-17T15:00:00Z'
  message: Give webhook access logs a request time
  diff: |
    diff --git a/edge/conf.d/hooks.conf b/edge/conf.d/hooks.conf
    --- a/edge/conf.d/hooks.conf
    +++ b/edge/conf.d/hooks.conf
    @@ -14,6 +14,6 @@
         location /hooks/tillwick {
    -        access_log /dev/stdout combined;
    +        access_log /dev/stdout timed;
             allow 198.51.100.16/28;
             deny all;
             proxy_pass http://payments:8080;
         }
- sha: bfaa7fcfd14a20a92c428157051176069730e3fd
  time: '2026-11-19T03:40:00Z'
  message: Add step-free entrances to the venue map
  diff: |
    diff --git a/seatmap/layers.py b/seatmap/layers.py
    --- a/seatmap/layers.py
    +++ b/seatmap/layers.py
    @@ -9,1 +9,1 @@
    -LAYERS = ["seats", "stage"]
    +LAYERS = ["seats", "stage", "step_free"]
- sha: 6de33e2852fe89eb30ee7ab01a84bb2e4e643d44
  time: '2026-11-19T12:00:00Z'
  message: Report how long an expired hold lasted
  diff: |
    diff --git a/orders/holds.go b/orders/holds.go
    --- a/orders/holds.go
    +++ b/orders/holds.go
    @@ -76,3 +76,4 @@
         log.Error("hold expired without payment confirmation",
             "order", h.Order,
    +        "held_s", int(time.Since(h.Created).Seconds()),
         )
- sha: 92da1e16764ebae2a3f08fbde21fd58fa8820aeb
  time: '2026-11-19T15:34:00Z'
  message: Put the event name on the card statement
  tags:
  - payments-4.12.0
  diff: |
    diff --git a/payments/src/main/java/example/payments/Sessions.java b/payments/src/main/java/example/payments/Sessions.java
    --- a/payments/src/main/java/example/payments/Sessions.java
    +++ b/payments/src/main/java/example/payments/Sessions.java
    @@ -57,4 +57,4 @@
             return SessionRequest.builder()
                 .amount(order.total())
    -            .descriptor("TICKETS")
    +            .descriptor(Descriptors.shorten("TICKETS " + order.eventName(), 22))
                 .notifyUrl(config.notifyUrl())
