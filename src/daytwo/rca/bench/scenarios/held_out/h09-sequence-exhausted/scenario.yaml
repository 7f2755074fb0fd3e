format_version: 1
title: An integer key runs out of values
set: held_out
truth:
  services: [postgres, postgresql, tracking]
  cause_words:
  - [sequence, scan_events_id_seq, primary key, id column, integer, int4, serial, 32 bit, ids]
  - [exhaust, overflow, max, ran out, run out, runs out, limit, '2147483647', used up, ceiling]
  unaffected: [route-planner]
answers:
  right:
  - component: postgres
    root_cause: The scan_events id sequence is exhausted, so every insert fails.
  - component: tracking
    root_cause: The 32-bit primary key of scan events overflowed; it needs bigint.
  - component: postgres
    root_cause: scan_events ran out of integer ids.
  wrong:
  - component: tracking
    root_cause: Note normalisation breaks inserts.
    linked_commits: [415af35df577c153f9807c4e2eac0e295a261622]
  - component: postgres
    root_cause: Duplicate keys violate a unique constraint.
  - component: scanner-gateway
    root_cause: Handhelds keep losing Wi-Fi.
commits:
- sha: de592cdaa221b679122b63b0db35ce4ac594412e
  time: 2026-10-27T11:55:13Z
  message: Prefer depots with spare vans
  diff: "diff --git a/route-planner/score.go b/route-planner/score.go\n--- a/route-planner/score.go\n+++ b/route-planner/score.go\n\
    @@ -53,2 +53,3 @@\n \tscore := distanceWeight * km\n+\tscore -= spareWeight * float64(depot.SpareVans)\n \t\
    return score\n"
- sha: 415af35df577c153f9807c4e2eac0e295a261622
  time: 2026-10-28T14:35:03Z
  message: Strip whitespace from scan notes
  tags: [tracking-v6.9.4]
  diff: |
    diff --git a/tracking/app/models/scan_event.rb b/tracking/app/models/scan_event.rb
    --- a/tracking/app/models/scan_event.rb
    +++ b/tracking/app/models/scan_event.rb
    @@ -57,2 +57,3 @@
       belongs_to :parcel
    +  normalizes :note, with: ->(note) { note.strip }
       validates :code, presence: true
