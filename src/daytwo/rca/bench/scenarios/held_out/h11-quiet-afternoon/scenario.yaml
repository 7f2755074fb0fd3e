format_version: 1
title: An ordinary hour with a rollout and routine noise
set: held_out
healthy:
  allowed_severity: info
answers:
  right:
  - component: library-api
    root_cause: Version 7.4.0 rolled out cleanly.
    severity: info
  - component: transcoder
    root_cause: One upload was reset and succeeded on retry.
    severity: info
  - component: billing
    root_cause: A few cards were declined, at the usual rate.
    severity: info
  wrong:
  - component: library-api
    root_cause: The rollout fails its probes.
    severity: critical
  - component: transcoder
    root_cause: Object storage is unreachable.
    severity: warning
  - component: billing
    root_cause: Payments are failing.
    severity: warning
commits:
- sha: ecef81c29940f3c454afcd9c19f90e264f3452d1
  time: 2026-03-25T08:40:06Z
  message: Add Portuguese invoice labels
  diff: |
    diff --git a/billing/src/main/resources/messages_pt.properties b/billing/src/main/resources/messages_pt.properties
    --- a/billing/src/main/resources/messages_pt.properties
    +++ b/billing/src/main/resources/messages_pt.properties
    @@ -41,1 +41,2 @@
     invoice.title=Fatura
    +invoice.due=Data de vencimento
- sha: 6873355234ba608144794652fcdf1675e932f283
  time: 2026-03-25T12:05:27Z
  message: Cache playlists for two minutes
  tags: [library-v7.4.0]
  diff: |
    diff --git a/library-api/playlist/cache.go b/library-api/playlist/cache.go
    --- a/library-api/playlist/cache.go
    +++ b/library-api/playlist/cache.go
    @@ -45,2 +45,2 @@
     const maxEntries = 5000
    -const ttl = time.Minute
    +const ttl = 2 * time.Minute
