format_version: 1
title: A healthy night with chronic errors, a scanner and a batch job
set: tuned
healthy:
  allowed_severity: info
decoy:
  services: [reports, thumbnails]
  words:
  - [otel, span, colour profile]
answers:
  right:
  - component: reports
    root_cause: Span export to a retired collector has always failed; users are unaffected.
    severity: info
  wrong:
  - component: reports
    root_cause: The collector is down and reports are failing.
  - component: postgres
    root_cause: Slow queries threaten the database.
    severity: warning
commits:
- sha: 44b1ac829a2eb7c508ac99c0821e44f3d33e86fd
  time: '2026-06-15T00:00:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -49,2 +49,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: 729d9ab6caf6c81448eec917c5dad84f68d5013b
  time: '2026-06-15T18:00:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -44,2 +44,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: 9b02d87d74dd506b8ce587f8de14d9ed297f67e8
  time: '2026-06-16T00:48:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -61,3 +61,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
