format_version: 1
title: A shipping provider has an outage just after an unrelated deploy
set: tuned
truth:
  services: [shipping, parcelhub, api.parcelhub.example]
  cause_words:
  - [parcelhub, third party, provider, carrier, external]
  - [outage, down, unavailable, '503']
  unaffected: [search, redis]
answers:
  right:
  - component: api.parcelhub.example
    root_cause: ParcelHub, the rates provider, is having an outage.
  - component: shipping
    root_cause: The third-party carrier API is down and answers 503.
  wrong:
  - component: shipping
    root_cause: The label deploy broke rate lookups.
    linked_commits: [1135bbfe34e4f076b68c180a866a76e82f1e575a]
  - component: shipping
    root_cause: ParcelHub is rate limiting us.
commits:
- sha: 6370430a19bd716fba8cb29b360a06776f585869
  time: '2026-04-20T14:30:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -33,2 +33,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: 0ae88c846c606f82110a4120f55390ffd990bf5d
  time: '2026-04-21T08:30:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -89,2 +89,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: 1135bbfe34e4f076b68c180a866a76e82f1e575a
  time: '2026-04-21T15:05:00Z'
  message: Print the order number on labels
  diff: |
    diff --git a/shipping/labels/layout.py b/shipping/labels/layout.py
    --- a/shipping/labels/layout.py
    +++ b/shipping/labels/layout.py
    @@ -29,2 +29,2 @@
         page.text(10, 40, address)
    -    page.text(10, 80, weight)
    +    page.text(10, 80, f"{weight}  #{order.number}")
