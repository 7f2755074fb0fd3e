format_version: 1
title: A library upgrade removes a function that invoicing calls
set: tuned
truth:
  services: [invoices]
  cause_words:
  - [pillow, pil image, antialias]
  - [upgrad, bump, dependenc, new version]
  commit: cf9d4b0ba6562f44fb96bc103df8bcb94a5be1cb
  unaffected: [accounts, search]
answers:
  right:
  - component: invoices
    root_cause: The upgrade to Pillow 10 removed Image.ANTIALIAS, which logo scaling still uses.
  - component: invoices
    root_cause: A dependency bump dropped the ANTIALIAS constant.
  wrong:
  - component: invoices
    root_cause: The VAT header breaks rendering.
    linked_commits: [076ce833a9df0ac49ec3846896a77faa877ed2b5]
  - component: scheduler
    root_cause: Jobs are lost in the queue.
    linked_commits: []
commits:
- sha: f6098c4bc455bebe52259bec831e32b2992a6212
  time: '2026-05-04T07:15:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -76,2 +76,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: cf9d4b0ba6562f44fb96bc103df8bcb94a5be1cb
  time: '2026-05-05T07:20:00Z'
  message: Upgrade Python dependencies
  diff: |
    diff --git a/invoices/requirements.txt b/invoices/requirements.txt
    --- a/invoices/requirements.txt
    +++ b/invoices/requirements.txt
    @@ -81,3 +81,3 @@
     jinja2==3.1.4
    -pillow==9.5.0
    +pillow==10.3.0
    -requests==2.31.0
    +requests==2.32.3
- sha: 076ce833a9df0ac49ec3846896a77faa877ed2b5
  time: '2026-05-05T07:35:00Z'
  message: Add the VAT number to the header
  diff: |
    diff --git a/invoices/templates/header.html b/invoices/templates/header.html
    --- a/invoices/templates/header.html
    +++ b/invoices/templates/header.html
    @@ -90,1 +90,2 @@
       <h1>{{ seller.name }}</h1>
    +  <p>VAT {{ seller.vat_number }}</p>
- sha: 65da7ba9ef2eaf2256f8427585c74608db8b9ce2
  time: '2026-05-05T08:03:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -27,3 +27,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
