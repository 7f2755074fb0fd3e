format_version: 1
title: A migration drops an index that a hot query needs
set: tuned
truth:
  services: [orders, postgres]
  cause_words:
  - [index]
  - [drop, remov, missing, delet]
  commit: c8fae701fb8012fc555bd3679af4e46b96ec2b64
  unaffected: [thumbnails, accounts]
answers:
  right:
  - component: orders
    root_cause: Migration 0087 dropped the index on customer_id, so the history query scans the table.
  - component: postgres
    root_cause: A removed index makes order history do sequential scans.
  wrong:
  - component: postgres
    root_cause: The database is slow and needs more CPU.
    linked_commits: []
  - component: orders
    root_cause: The page size change stops the index being used, as if it were missing.
    linked_commits: [2175d9446b57a64cfb75f2c5912bfa8c7edaa875]
deployed: [c8fae701fb8012fc555bd3679af4e46b96ec2b64, 2175d9446b57a64cfb75f2c5912bfa8c7edaa875]
commits:
- sha: 38167d2b381ffaa351df79b8053b5a241b313ef0
  time: '2026-03-01T15:20:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -78,2 +78,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: c8fae701fb8012fc555bd3679af4e46b96ec2b64
  time: '2026-03-02T14:50:00Z'
  message: Drop indexes that staging reports as unused
  diff: |
    diff --git a/orders/migrations/0087_tidy.sql b/orders/migrations/0087_tidy.sql
    --- /dev/null
    +++ b/orders/migrations/0087_tidy.sql
    @@ -0,0 +1,2 @@
    +DROP INDEX CONCURRENTLY IF EXISTS orders_legacy_ref_idx;
    +DROP INDEX CONCURRENTLY IF EXISTS orders_customer_id_created_at_idx;
- sha: 2175d9446b57a64cfb75f2c5912bfa8c7edaa875
  time: '2026-03-02T15:20:00Z'
  message: Show twenty past purchases a page
  diff: |
    diff --git a/orders/views/history.py b/orders/views/history.py
    --- a/orders/views/history.py
    +++ b/orders/views/history.py
    @@ -27,2 +27,2 @@
     class HistoryView(ListView):
    -    paginate_by = 25
    +    paginate_by = 20
- sha: 2acfcbb0abbe89f173114e236b877a8c42543fa5
  time: '2026-03-02T16:08:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -87,3 +87,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
