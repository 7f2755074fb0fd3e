format_version: 1
title: A database password is rotated and one service keeps the old one
set: tuned
truth:
  services: [loyalty]
  cause_words:
  - [password, credential, secret]
  - [rotat, stale, old, outdated, reject]
  unaffected: [search, thumbnails]
answers:
  right:
  - component: loyalty
    root_cause: Its database password was rotated, and it still connects with the old one.
  - component: loyalty
    root_cause: Stale credentials are rejected by Postgres as connections are recycled.
  wrong:
  - component: postgres
    root_cause: Postgres is down.
  - component: loyalty
    root_cause: The birthday change fails.
    linked_commits: [42c6755426484b19ea7c43a76d45df15b4cedfb9]
commits:
- sha: 00833c3b5c0bec228148bd8c977b8312479ceab3
  time: '2026-07-06T04:50:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -73,2 +73,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: aebb36ea8fe12f18c6d676e38b457df23689b9ec
  time: '2026-07-06T22:50:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -85,2 +85,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: 42c6755426484b19ea7c43a76d45df15b4cedfb9
  time: '2026-07-07T00:50:00Z'
  message: Award double points on birthdays
  diff: "diff --git a/loyalty/points.go b/loyalty/points.go\n--- a/loyalty/points.go\n+++ b/loyalty/points.go\n\
    @@ -79,1 +79,4 @@\n \tpoints := total / 100\n+\tif member.HasBirthday(now) {\n+\t\tpoints *= 2\n+\t}\n"
