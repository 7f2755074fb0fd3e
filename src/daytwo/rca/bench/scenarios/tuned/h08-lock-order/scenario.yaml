format_version: 1
title: Deadlocks begin beside a thumbnailer that always fails
set: tuned
truth:
  services: [wallet, postgres, postgresql]
  cause_words:
  - [deadlock, dead lock, lock]
  - [order, sort, opposite, sequence, revers]
  commit: 660de9b7e29fa5a3cc514ce0169f3ed5e3512c39
  unaffected: [thumbnailer, statements]
decoy:
  services: [thumbnailer]
  words:
  - [heic, thumbnail, unidentifiedimage, image]
answers:
  right:
  - component: wallet
    root_cause: Accounts are no longer locked in sorted order, so opposing transfers deadlock.
  - component: wallet
    root_cause: The refactor dropped the id sort before taking row locks.
  - component: postgres
    root_cause: Concurrent transfers take their two row locks in opposite sequence.
  wrong:
  - component: thumbnailer
    root_cause: The thumbnailer cannot decode HEIC images.
    linked_commits: [07c39a70d0f74d5a51a4fd1b2cf1ccb1b73e753c]
  - component: postgres
    root_cause: The database is overloaded by checkpoints.
    linked_commits: []
  - component: wallet
    root_cause: The new currency field breaks receipts.
    linked_commits: [393acbe42329461652a3da2889dfe4811facaaa6]
commits:
- sha: 660de9b7e29fa5a3cc514ce0169f3ed5e3512c39
  time: 2026-09-17T10:05:42Z
  message: Simplify loading accounts for a transfer
  diff: |
    diff --git a/wallet/src/main/java/com/example/wallet/TransferService.java b/wallet/src/main/java/com/example/wallet/TransferService.java
    --- a/wallet/src/main/java/com/example/wallet/TransferService.java
    +++ b/wallet/src/main/java/com/example/wallet/TransferService.java
    @@ -9,6 +9,4 @@
       public Receipt transfer(long from, long to, Money amount) {
    -    var ids = Stream.of(from, to).sorted().toList();
    -    var rows = ids.stream().collect(toMap(id -> id, accounts::findForUpdate));
    -    var source = rows.get(from);
    -    var target = rows.get(to);
    +    var source = accounts.findForUpdate(from);
    +    var target = accounts.findForUpdate(to);
         source.debit(amount);
- sha: 07c39a70d0f74d5a51a4fd1b2cf1ccb1b73e753c
  time: 2026-09-17T13:05:25Z
  message: Raise thumbnail quality
  diff: |
    diff --git a/thumbnailer/render.py b/thumbnailer/render.py
    --- a/thumbnailer/render.py
    +++ b/thumbnailer/render.py
    @@ -49,2 +49,2 @@
         image.thumbnail((320, 320))
    -    image.save(out, "JPEG", quality=80)
    +    image.save(out, "JPEG", quality=85)
- sha: 393acbe42329461652a3da2889dfe4811facaaa6
  time: 2026-09-17T15:15:36Z
  message: Add the currency to receipts
  tags: [wallet-v11.6.0]
  diff: |
    diff --git a/wallet/src/main/java/com/example/wallet/Receipt.java b/wallet/src/main/java/com/example/wallet/Receipt.java
    --- a/wallet/src/main/java/com/example/wallet/Receipt.java
    +++ b/wallet/src/main/java/com/example/wallet/Receipt.java
    @@ -4,2 +4,3 @@
         long id,
    +    String currency,
         long amountMinor
