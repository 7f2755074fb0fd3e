format_version: 1
title: The database volume fills up
set: tuned
truth:
  services: [postgres]
  cause_words:
  - [disk, volume, storage, space]
  - [full, out of, no space, exhaust, fill]
  unaffected: [search, accounts]
answers:
  right:
  - component: postgres
    root_cause: The data volume is full, so inserts fail.
  - component: postgres
    root_cause: Postgres ran out of disk space.
  wrong:
  - component: orders
    root_cause: The batched insert is broken.
    linked_commits: [69d7db0b015a60d0686f453b0a7ceab96031da8f]
  - component: postgres
    root_cause: It is not a full disk; a table file is corrupt.
commits:
- sha: a68effda0a35743f216daed3ccebab892073870a
  time: '2026-03-23T01:10:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -72,2 +72,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: e8a23150c1cf88698460d5b5f703c1142b445036
  time: '2026-03-23T19:10:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -42,2 +42,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: 69d7db0b015a60d0686f453b0a7ceab96031da8f
  time: '2026-03-24T01:40:00Z'
  message: Insert order lines in one statement
  diff: "diff --git a/orders/store/lines.go b/orders/store/lines.go\n--- a/orders/store/lines.go\n+++ b/orders/store/lines.go\n\
    @@ -24,4 +24,2 @@\n func (s *Store) insertLines(ctx context.Context, lines []Line) error {\n-\tfor _, l :=\
    \ range lines {\n-\t\ts.db.Exec(ctx, insertLine, l.SKU, l.Qty)\n-\t}\n+\ts.db.Exec(ctx, insertLines, skus(lines),\
    \ quantities(lines))\n"
