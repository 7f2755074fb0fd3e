format_version: 1
title: A release leaks a database connection on an error path
set: tuned
truth:
  services: [checkout]
  cause_words:
  - [connection, pool]
  - [leak, not closed, never closed, not released, never released, unclosed, without closing]
  commit: 8ada4f18f397a8a7807290d628522fcf13b1cc8a
  unaffected: [search, mailer]
answers:
  right:
  - component: checkout
    root_cause: The coupon change throws before closing its connection, so each expired coupon leaks one until
      the pool is empty.
  - component: checkout
    root_cause: Database connections are not released when a coupon is rejected.
  wrong:
  - component: postgres
    root_cause: Postgres is overloaded and short of connections.
    linked_commits: []
  - component: checkout
    root_cause: The pool is too small for the connection load; raise its size.
  - component: checkout
    root_cause: An idle timeout change leaks connections.
    linked_commits: [0d5e7c23c38a4b2e0380043249e9410560464c2b]
commits:
- sha: 8c0440d66adb39f310997e5262ee81cf80e83a21
  time: '2026-02-02T12:40:00Z'
  message: Describe the on-call handover
  diff: |
    diff --git a/docs/on-call.md b/docs/on-call.md
    --- a/docs/on-call.md
    +++ b/docs/on-call.md
    @@ -82,2 +82,2 @@
     ## Handover
    -Post a summary in the channel.
    +Post open incidents, silenced alerts and pending deploys in the channel.
- sha: 0d5e7c23c38a4b2e0380043249e9410560464c2b
  time: '2026-02-03T12:25:00Z'
  message: Raise the cart pool idle timeout
  diff: |
    diff --git a/cart/src/main/resources/application.yml b/cart/src/main/resources/application.yml
    --- a/cart/src/main/resources/application.yml
    +++ b/cart/src/main/resources/application.yml
    @@ -46,2 +46,2 @@
       hikari:
    -    idle-timeout: 300000
    +    idle-timeout: 600000
- sha: 8ada4f18f397a8a7807290d628522fcf13b1cc8a
  time: '2026-02-03T12:50:00Z'
  message: Reject expired coupons before pricing
  diff: |
    diff --git a/checkout/src/main/java/com/shop/checkout/CouponRepository.java b/checkout/src/main/java/com/shop/checkout/CouponRepository.java
    --- a/checkout/src/main/java/com/shop/checkout/CouponRepository.java
    +++ b/checkout/src/main/java/com/shop/checkout/CouponRepository.java
    @@ -28,5 +28,10 @@
       Coupon redeem(String code) throws SQLException {
    -    try (Connection conn = dataSource.getConnection()) {
    -      return markUsed(conn, find(conn, code));
    -    }
    +    Connection conn = dataSource.getConnection();
    +    Coupon coupon = find(conn, code);
    +    if (coupon.endsAt().isBefore(clock.instant())) {
    +      throw new CouponExpiredException(code);
    +    }
    +    Coupon used = markUsed(conn, coupon);
    +    conn.close();
    +    return used;
       }
- sha: 840d219afe09acaa042acbaff388781a4779a5c5
  time: '2026-02-03T13:28:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -18,3 +18,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
