format_version: 1
title: A lowered CPU limit throttles the quoting service
set: held_out
truth:
  services:
  - quoting
  cause_words:
  - - cpu
    - millicore
    - 300m
    - cfs
    - cores
  - - limit
    - quota
    - right siz
    - rightsiz
    - capped
    - cap of
    - cpu cap
    - allocation
    - allowance
    - under provision
    - underprovision
    - lower
    - reduc
    - cut
  commit: 4c93ba997a27967521d27962b543fe25d766624c
  unaffected:
  - documents
decoy:
  services:
  - documents
  words:
  - - fax
answers:
  right:
  - component: quoting
    root_cause: The CPU limit of quoting went from 3 cores to 300m, so it is throttled.
  - component: quoting
    root_cause: Right-sizing left quoting with too small a CFS quota for its load.
  wrong:
  - component: broker-portal
    root_cause: The breaker opens too early.
    linked_commits:
    - 0b60b441a1d0dbc677d9866a82d4b48b1d90fa3e
  - component: quoting
    root_cause: Long GC pauses and high CPU use make pricing slow.
  - component: quoting
    root_cause: New flood bands slow the engine.
    linked_commits:
    - ddde6cbf8a50011c3492db97bdfb29290d4c64d4
commits:
- sha: e9c346f7680400a2f531eca1baf2ebc2ddf69e5e
  time: '2026-07-06T19:10:00Z'
  message: Log the plan name with each quote
  diff: |
    diff --git a/quoting/src/main/java/com/example/quoting/QuoteController.java b/quoting/src/main/java/com/example/quoting/QuoteController.java
    --- a/quoting/src/main/java/com/example/quoting/QuoteController.java
    +++ b/quoting/src/main/java/com/example/quoting/QuoteController.java
    @@ -38,2 +38,2 @@
         Quote quote = engine.price(request);
    -    log.info("Priced {} in {} ms", quote.id(), millis);
    +    log.info("Priced {} plan={} in {} ms", quote.id(), quote.plan(), millis);
- sha: 7d821676767e00a073301b9eeffe38c354606f4a
  time: '2026-07-07T05:10:00Z'
  message: Correct the claims phone hours
  diff: |
    diff --git a/documents/templates/footer.txt b/documents/templates/footer.txt
    --- a/documents/templates/footer.txt
    +++ b/documents/templates/footer.txt
    @@ -54,2 +54,2 @@
     Claims line
    -Open 8 to 18
    +Open 8 to 20
- sha: 4c93ba997a27967521d27962b543fe25d766624c
  time: '2026-07-07T09:45:00Z'
  message: Apply the quarterly right-sizing report
  diff: |
    diff --git a/deploy/quoting/values.yaml b/deploy/quoting/values.yaml
    --- a/deploy/quoting/values.yaml
    +++ b/deploy/quoting/values.yaml
    @@ -31,7 +31,7 @@
     resources:
       requests:
    -    cpu: 1000m
    +    cpu: 250m
         memory: 2Gi
       limits:
    -    cpu: 3000m
    +    cpu: 300m
         memory: 2Gi
    diff --git a/deploy/documents/values.yaml b/deploy/documents/values.yaml
    --- a/deploy/documents/values.yaml
    +++ b/deploy/documents/values.yaml
    @@ -38,3 +38,3 @@
     resources:
       requests:
    -    memory: 1Gi
    +    memory: 768Mi
- sha: 0b60b441a1d0dbc677d9866a82d4b48b1d90fa3e
  time: '2026-07-07T09:56:00Z'
  message: Open the breaker after fewer failures
  diff: |
    diff --git a/broker-portal/config/default.json b/broker-portal/config/default.json
    --- a/broker-portal/config/default.json
    +++ b/broker-portal/config/default.json
    @@ -45,4 +45,4 @@
       "quoting": {
         "timeoutMs": 3000,
    -    "breakerFailures": 10
    +    "breakerFailures": 8
       }
- sha: ddde6cbf8a50011c3492db97bdfb29290d4c64d4
  time: '2026-07-07T10:02:00Z'
  message: Add July flood bands
  diff: |
    diff --git a/quoting/src/main/resources/flood-bands.csv b/quoting/src/main/resources/flood-bands.csv
    --- a/quoting/src/main/resources/flood-bands.csv
    +++ b/quoting/src/main/resources/flood-bands.csv
    @@ -66,2 +66,3 @@
     band,from,factor
     C,2026-01-01,1.18
    +C,2026-07-15,1.21
