format_version: 1
title: A migration locks a hot table
set: tuned
truth:
  services: [billing, postgres, migrator]
  cause_words:
  - [lock, block]
  - [migrat, alter, bigint, schema change]
  commit: c3e4be068f3113d7c96b15254cefd46f7e075cb3
  unaffected: [mailer, redis]
answers:
  right:
  - component: billing
    root_cause: Migration 112 rewrites the subscriptions table under an exclusive lock, blocking renewals.
  - component: postgres
    root_cause: An ALTER TABLE to bigint holds a lock that all writers wait on.
  wrong:
  - component: postgres
    root_cause: Two renewals deadlock each other.
    linked_commits: []
  - component: billing
    root_cause: The plan cache holds a lock during the migration.
    linked_commits: [58985af08af4788c8dd7e71e2f78743e335da3c1]
commits:
- sha: d3771b83435226477f558d5f236feb0269a9c4e7
  time: '2026-07-21T11:25:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -44,2 +44,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: 58985af08af4788c8dd7e71e2f78743e335da3c1
  time: '2026-07-22T10:15:00Z'
  message: Cache plan names for a minute
  diff: |
    diff --git a/billing/src/main/java/com/shop/billing/PlanNames.java b/billing/src/main/java/com/shop/billing/PlanNames.java
    --- a/billing/src/main/java/com/shop/billing/PlanNames.java
    +++ b/billing/src/main/java/com/shop/billing/PlanNames.java
    @@ -48,2 +48,2 @@
       Caffeine.newBuilder()
    -      .expireAfterWrite(Duration.ofSeconds(10))
    +      .expireAfterWrite(Duration.ofSeconds(60))
- sha: c3e4be068f3113d7c96b15254cefd46f7e075cb3
  time: '2026-07-22T11:40:00Z'
  message: Store subscription amounts as bigint
  diff: |
    diff --git a/billing/db/V112__amounts.sql b/billing/db/V112__amounts.sql
    --- /dev/null
    +++ b/billing/db/V112__amounts.sql
    @@ -0,0 +1,1 @@
    +ALTER TABLE subscriptions ALTER COLUMN amount_cents TYPE bigint;
- sha: 8b993a78ed1fea52a997c9dd9d944c1336784096
  time: '2026-07-22T12:13:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -47,3 +47,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
