format_version: 1
title: The database volume spends its burst credits and falls to its baseline IOPS
set: tuned
truth:
  services:
  - postgres
  - postgresql
  - db-1
  - node-agent
  - vol-0c7d41e9
  - nvme1n1
  - pgdata
  - ebs
  - database volume
  - stock-count
  cause_words:
  - - burst
    - credit
    - iops
    - gp2
    - ebs
    - io throttl
    - i o throttl
    - disk throttl
    - volume throttl
    - storage throttl
    - volume is throttl
    - volume was throttl
    - disk is throttl
    - disk was throttl
    - throttled volume
    - throttled disk
    - io limit
    - i o limit
    - io quota
    - i o quota
  - - exhaust
    - deplet
    - ran out
    - run out
    - runs out
    - running out
    - ran dry
    - out of burst
    - out of credit
    - used up
    - uses up
    - drain
    - spent
    - consum
    - burn
    - zero
    - empty
    - emptied
    - to 0
    - hit 0
    - reached 0
    - at 0
    - throttl
    - capped
    - cap of
    - iops cap
    - baseline
    - ceiling
    - limit
    - pinned
    - clamp
  unaffected:
  - labels
decoy:
  services:
  - labels
  words:
  - - printer
    - dock-9
answers:
  right:
  - component: postgres
    root_cause: The gp2 data volume ran out of burst credits under the annual stock count, and is held to 900 IOPS.
  - component: db-1
    root_cause: Burst balance reached zero, so the disk is throttled and every query waits for it.
  - component: postgres
    root_cause: The cloud volume is capped at its baseline IOPS.
  wrong:
  - component: postgres
    root_cause: Queries and checkpoints are slow, with high iowait, and statements time out.
  - component: inventory
    root_cause: The connection pool is exhausted.
  - component: picking
    root_cause: The sort change slowed pick lists.
    linked_commits:
    - 7ce5a45ad05cbfb6efff583cefffbab3db766319
  - component: postgres
    root_cause: The disk is full.
  - component: postgres
    root_cause: The tagging change drained the burst credits.
    linked_commits:
    - b1d3e1affb7b949719b00a7a6b51d4594136f09e
commits:
- sha: b1d3e1affb7b949719b00a7a6b51d4594136f09e
  time: '2026-11-01T12:50:00Z'
  message: Tag database volumes with their cost centre
  diff: |
    diff --git a/infra/db/volumes.tf b/infra/db/volumes.tf
    --- a/infra/db/volumes.tf
    +++ b/infra/db/volumes.tf
    @@ -12,5 +12,6 @@
       type = "gp2"
       size = 300
       tags = {
         role = "pgdata"
    +    cost_centre = "fulfilment"
       }
- sha: 2565662d25e705bbb8b819cb0bd2fd2aff56ff79
  time: '2026-11-02T11:20:00Z'
  message: Use a larger font on pallet labels
  diff: |
    diff --git a/labels/templates/pallet.zpl b/labels/templates/pallet.zpl
    --- a/labels/templates/pallet.zpl
    +++ b/labels/templates/pallet.zpl
    @@ -3,2 +3,2 @@
     ^FO40,40
    -^A0N,36,36
    +^A0N,44,44
- sha: 06effd1eb6ae33ef30048eb86e7ba2852dd5c14a
  time: '2026-11-02T15:30:00Z'
  message: Name the warehouse in reservation errors
  diff: |
    diff --git a/inventory/reserve.go b/inventory/reserve.go
    --- a/inventory/reserve.go
    +++ b/inventory/reserve.go
    @@ -92,3 +92,3 @@
         if n == 0 {
    -        return fmt.Errorf("sku %s: %w", sku, ErrNoStock)
    +        return fmt.Errorf("sku %s at %s: %w", sku, site, ErrNoStock)
         }
- sha: 7ce5a45ad05cbfb6efff583cefffbab3db766319
  time: '2026-11-03T06:56:00Z'
  message: Sort pick lists by aisle, then shelf
  tags:
  - picking-5.9.1
  diff: |
    diff --git a/picking/src/lists.ts b/picking/src/lists.ts
    --- a/picking/src/lists.ts
    +++ b/picking/src/lists.ts
    @@ -48,3 +48,3 @@
       const lines = await inventory.reserve(order);
    -  return lines.sort((a, b) => a.aisle - b.aisle);
    +  return lines.sort((a, b) => a.aisle - b.aisle || a.shelf - b.shelf);
     }
