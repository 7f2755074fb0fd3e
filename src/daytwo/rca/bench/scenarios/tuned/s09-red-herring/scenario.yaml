format_version: 1
title: A lowered memory limit kills a service, beside loud old errors elsewhere
set: tuned
truth:
  services: [catalog]
  cause_words:
  - [memory, oom]
  commit: f13a9aea32136b48d07f429cc4387bde068619ac
  unaffected: [mailer, partner-sync]
decoy:
  services: [partner-sync]
  words:
  - [oldpartner, partner, feed]
answers:
  right:
  - component: catalog
    root_cause: Its memory limit was cut to 768Mi, so it is OOM-killed while warming the cache.
  - component: catalog
    root_cause: The container runs out of memory under the lowered limit and restarts.
  wrong:
  - component: partner-sync
    root_cause: A certificate failure breaks the partner feed.
    linked_commits: [b3362c1373b8d13eefe7c0c22db02bea09a48cdf]
  - component: storefront
    root_cause: The storefront cannot connect to the network.
    linked_commits: []
commits:
- sha: 4abd1d11aea0170e1a3f00422e4d511f313c532b
  time: '2026-05-18T10:45:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -11,2 +11,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: f13a9aea32136b48d07f429cc4387bde068619ac
  time: '2026-05-19T11:37:00Z'
  message: Right-size requests from last week's averages
  diff: |
    diff --git a/deploy/catalog/values.yaml b/deploy/catalog/values.yaml
    --- a/deploy/catalog/values.yaml
    +++ b/deploy/catalog/values.yaml
    @@ -76,3 +76,3 @@
     resources:
       limits:
    -    memory: 2Gi
    +    memory: 768Mi
- sha: b3362c1373b8d13eefe7c0c22db02bea09a48cdf
  time: '2026-05-19T11:47:00Z'
  message: Log the feed name when a partner sync fails
  diff: |
    diff --git a/partner-sync/sync.py b/partner-sync/sync.py
    --- a/partner-sync/sync.py
    +++ b/partner-sync/sync.py
    @@ -42,2 +42,2 @@
         except FeedError as error:
    -        log.error("feed sync failed: %s", error)
    +        log.error("feed sync failed: %s (feed %s)", error, feed.name)
