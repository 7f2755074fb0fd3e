format_version: 1
title: An internal TLS certificate expires
set: tuned
truth:
  services: [ledger]
  cause_words:
  - [cert]
  - [expir, lapsed]
  unaffected: [thumbnails, mailer]
answers:
  right:
  - component: ledger
    root_cause: The ledger's serving certificate expired at midnight, and payments refuses it.
  - component: ledger
    root_cause: A TLS cert lapsed because it was not renewed.
  wrong:
  - component: edge
    root_cause: Requiring TLS 1.3 locks clients out.
    linked_commits: [4a86b3f782c56b7e35ba6bbce96674e5e4ffbad8]
  - component: ledger
    root_cause: The ledger is down.
commits:
- sha: 4e5f8d21f93fe8189c5d7392604fa6d7db8d1c4a
  time: '2026-04-07T22:38:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -10,2 +10,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: 4a86b3f782c56b7e35ba6bbce96674e5e4ffbad8
  time: '2026-04-08T22:03:00Z'
  message: Require TLS 1.3 on the public listener
  diff: |
    diff --git a/edge/nginx.conf b/edge/nginx.conf
    --- a/edge/nginx.conf
    +++ b/edge/nginx.conf
    @@ -36,2 +36,2 @@
         listen 443 ssl;
    -    ssl_protocols TLSv1.2 TLSv1.3;
    +    ssl_protocols TLSv1.3;
- sha: e88e7324f1d8a50ad3e598e2d4c8f1f2c2bfa1a6
  time: '2026-04-08T23:26:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -77,3 +77,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
