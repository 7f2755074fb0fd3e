format_version: 1
title: One node's connection tracking table fills during a sale
set: held_out
truth:
  services:
  - node-b
  - kernel
  - nodes
  - node
  - node-agent
  - conntrack
  - nf_conntrack
  - netfilter
  - node-b kernel
  - kernel (node-b)
  - seatmap
  cause_words:
  - - conntrack
    - connection tracking
    - connection track
    - tracked flow
    - tracked connection
    - flow table
    - netfilter
    - tracking table
  - - full
    - fill
    - exhaust
    - overflow
    - limit
    - max
    - capacity
    - saturat
    - ran out
    - out of
    - too small
    - ceiling
    - undersiz
    - '131072'
  unaffected:
  - newsletter
decoy:
  services:
  - newsletter
  words:
  - - mailbox
    - smtp
    - bounce
answers:
  right:
  - component: node-b
    root_cause: The conntrack table on node-b filled under sale traffic, so new connections to its pods are dropped.
  - component: node-b
    root_cause: node-b ran out of connection tracking entries.
  wrong:
  - component: tickets
    root_cause: The new connect timeout is too short.
    linked_commits:
    - f7432e58dfc09ab9578495e69359b43bb605cc95
  - component: seatmap
    root_cause: Connections to the seat map time out on one node.
  - component: seatmap
    root_cause: Redis is down.
commits:
- sha: affa8c01f7091de4d4c86ee079997b66073aca81
  time: '2026-08-10T16:00:00Z'
  message: List the match-day contacts by role
  diff: |
    diff --git a/docs/match-day.md b/docs/match-day.md
    --- a/docs/match-day.md
    +++ b/docs/match-day.md
    @@ -42,2 +42,2 @@
     ## Contacts
    -See the wiki.
    +Page the platform rota first, then the stadium desk.
- sha: c57595f30f579eede90f35b4560f099e22a0d0b5
  time: '2026-08-11T16:30:00Z'
  message: Shorten the newsletter subject
  diff: |
    diff --git a/newsletter/templates/weekly.txt b/newsletter/templates/weekly.txt
    --- a/newsletter/templates/weekly.txt
    +++ b/newsletter/templates/weekly.txt
    @@ -51,2 +51,2 @@
    -Subject: All the news from the ground this week
    +Subject: This week at the ground
     Preheader: Fixtures and results
- sha: f7432e58dfc09ab9578495e69359b43bb605cc95
  time: '2026-08-11T17:55:00Z'
  message: Set a connect timeout for the seat map
  diff: |
    diff --git a/tickets/src/main/resources/application.yaml b/tickets/src/main/resources/application.yaml
    --- a/tickets/src/main/resources/application.yaml
    +++ b/tickets/src/main/resources/application.yaml
    @@ -24,2 +24,3 @@
     seatmap:
       url: http://seatmap:8080
    +  connect-timeout: 3s
- sha: e66963714ee0099be68537c844a42d8487041479
  time: '2026-08-11T18:20:00Z'
  message: Mark restricted-view seats
  diff: |
    diff --git a/seatmap/render.go b/seatmap/render.go
    --- a/seatmap/render.go
    +++ b/seatmap/render.go
    @@ -31,3 +31,4 @@
     for _, seat := range block.Seats {
         out = append(out, draw(seat))
    +    out[len(out)-1].Restricted = seat.View == Restricted
     }
