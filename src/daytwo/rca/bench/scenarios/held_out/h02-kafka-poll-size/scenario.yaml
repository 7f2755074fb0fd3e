format_version: 1
title: Larger polls outlast the poll interval
set: held_out
truth:
  services: [invoice-consumer, invoicing]
  cause_words:
  - [max.poll.records, poll size, batch, records per poll, per poll, each poll]
  - [rais, increas, larg, too big, too many, too high, bigger, oversiz, '4000', 4 000, grew, bump, twenty, 20x]
  commit: 9b70829dd36c7b697eebb2db136de9d0e35a0012
  unaffected: [profile, orders-api]
answers:
  right:
  - component: invoice-consumer
    root_cause: max.poll.records went from 200 to 4000, so work outlasts the poll interval and the group keeps rebalancing.
  - component: invoice-consumer
    root_cause: Batches are now too large to finish in five minutes; members are evicted before they commit.
  - component: invoice-consumer
    root_cause: An increased poll size makes consumers miss their deadline and reprocess the same orders.
  wrong:
  - component: kafka
    root_cause: The broker is unstable and keeps rebalancing.
    linked_commits: []
  - component: invoice-consumer
    root_cause: Offset commits fail and lag is growing.
  - component: orders-api
    root_cause: zstd compression slows the consumers.
    linked_commits: [6e1dded4723f50aa032da15df4a4d0de3c245532]
commits:
- sha: 4f7ece2952cafcfb5523f62f4613959fe7e13990
  time: 2026-05-06T05:50:18Z
  message: Log the tax region
  diff: "diff --git a/tax-service/handler.go b/tax-service/handler.go\n--- a/tax-service/handler.go\n+++ b/tax-service/handler.go\n\
    @@ -4,2 +4,2 @@\n-\tlog.Info(\"quote computed\", \"duration_ms\", ms)\n+\tlog.Info(\"quote computed\", \"region\"\
    , region, \"duration_ms\", ms)\n \treturn quote, nil\n"
- sha: 9b70829dd36c7b697eebb2db136de9d0e35a0012
  time: 2026-05-06T08:25:00Z
  message: Tune the invoice consumer for month-end volume
  diff: |
    diff --git a/invoice-consumer/src/main/resources/application.yml b/invoice-consumer/src/main/resources/application.yml
    --- a/invoice-consumer/src/main/resources/application.yml
    +++ b/invoice-consumer/src/main/resources/application.yml
    @@ -46,5 +46,5 @@
         consumer:
           group-id: invoicing
           enable-auto-commit: false
    -      max-poll-records: 200
    +      max-poll-records: 4000
           auto-offset-reset: earliest
- sha: 6e1dded4723f50aa032da15df4a4d0de3c245532
  time: 2026-05-06T08:48:04Z
  message: Compress order events with zstd
  tags: [release-2026.19]
  diff: "diff --git a/orders-api/internal/events/producer.go b/orders-api/internal/events/producer.go\n--- a/orders-api/internal/events/producer.go\n\
    +++ b/orders-api/internal/events/producer.go\n@@ -42,2 +42,2 @@\n \tcfg.Producer.RequiredAcks = sarama.WaitForAll\n\
    -\tcfg.Producer.Compression = sarama.CompressionSnappy\n+\tcfg.Producer.Compression = sarama.CompressionZSTD\n"
