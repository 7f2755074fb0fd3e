format_version: 1
title: A new in-process map of fares grows until the heap is exhausted
set: tuned
truth:
  services:
  - fares
  - fares-service
  - FareService
  - rail/fares
  cause_words:
  - - cache
    - caching
    - memoiz
    - memois
    - map
    - hashmap
    - concurrenthashmap
    - computeIfAbsent
    - computed fare
    - FareMatrix
    - FareQuery
  - - unbound
    - leak
    - evict
    - never evict
    - not evict
    - no bound
    - without bound
    - not bound
    - no limit
    - without limit
    - without a limit
    - unlimited
    - uncapped
    - no cap
    - size limit
    - size cap
    - max size
    - maximum size
    - ttl
    - expir
    - never expir
    - not expir
    - never remov
    - never clear
    - never free
    - never releas
    - never shrink
    - never drop
    - never purg
    - never prun
    - forever
    - indefinite
    - endless
    - grow
    - grew
    - accumulat
    - retain
    - piles up
    - pile up
    - cardinality
    - per session
    - every session
    - each session
    - fills the heap
    - filled the heap
    - filling the heap
  commit: 5bb42537e0e2344aada7c49effdd3957852d8fd2
  unaffected:
  - timetable
  - lost-property
decoy:
  services:
  - lost-property
  words:
  - - depot
    - UnicodeDecodeError
    - csv
answers:
  right:
  - component: fares
    root_cause: Release 3.18.0 added a cache keyed by session with no eviction, so the heap fills and the JVM dies
      about every 45 minutes.
  - component: fares
    root_cause: 'A memory leak: each priced FareMatrix stays in a ConcurrentHashMap.'
  - component: fares
    root_cause: Memoised results are never evicted, and exhaust the heap.
  wrong:
  - component: fares
    root_cause: Fares runs out of memory, has long GC pauses and restarts.
  - component: fares
    root_cause: Heap use keeps growing until OutOfMemoryError; the heap is too small.
  - component: booking
    root_cause: The booking release times out when it prices trips.
    linked_commits:
    - 2be21f497db64bf9ca1af886d80f567de6e323c7
  - component: timetable
    root_cause: The station cache grows after its TTL was doubled.
    linked_commits:
    - 4282185f4c481261385e88d006b37f2fb1f86873
  - component: fares
    root_cause: The child fare rounding leaks entries into a cache.
    linked_commits:
    - 327d6cfeb04480f8f0451ed868866bd46d8a9530
commits:
- sha: 4fde18094721c5fe65f195defb07dce8ad80142f
  time: '2026-09-14T09:50:00Z'
  message: Compress JSON responses
  diff: |
    diff --git a/edge/nginx.conf b/edge/nginx.conf
    --- a/edge/nginx.conf
    +++ b/edge/nginx.conf
    @@ -22,2 +22,2 @@
         gzip on;
    -    gzip_types text/css;
    +    gzip_types text/css application/json;
- sha: 4282185f4c481261385e88d006b37f2fb1f86873
  time: '2026-09-14T14:50:00Z'
  message: Keep station lookups for ten minutes
  diff: |
    diff --git a/timetable/stations.go b/timetable/stations.go
    --- a/timetable/stations.go
    +++ b/timetable/stations.go
    @@ -19,3 +19,3 @@
     var stations = expirable.NewLRU[string, Station](
    -    4096, nil, 5*time.Minute,
    +    4096, nil, 10*time.Minute,
     )
- sha: 5bb42537e0e2344aada7c49effdd3957852d8fd2
  time: '2026-09-15T08:18:00Z'
  message: Reuse computed fares across the booking steps
  diff: |
    diff --git a/fares/src/main/java/example/fares/FareService.java b/fares/src/main/java/example/fares/FareService.java
    --- a/fares/src/main/java/example/fares/FareService.java
    +++ b/fares/src/main/java/example/fares/FareService.java
    @@ -27,5 +27,6 @@
     public class FareService {
         private final TariffRepository tariffs;
    +    private final Map<FareQuery, FareMatrix> computed = new ConcurrentHashMap<>();
         public FareMatrix price(FareQuery query) {
    -        return FareMatrix.build(tariffs.forRoute(query.route()), query);
    +        return computed.computeIfAbsent(query, q -> FareMatrix.build(tariffs.forRoute(q.route()), q));
         }
    diff --git a/fares/src/main/java/example/fares/FareQuery.java b/fares/src/main/java/example/fares/FareQuery.java
    --- a/fares/src/main/java/example/fares/FareQuery.java
    +++ b/fares/src/main/java/example/fares/FareQuery.java
    @@ -8,2 +8,2 @@
    -public record FareQuery(Route route, LocalDate day, int passengers) {
    +public record FareQuery(Route route, LocalDate day, int passengers, String sessionId) {
     }
- sha: 327d6cfeb04480f8f0451ed868866bd46d8a9530
  time: '2026-09-15T08:45:00Z'
  message: Round child fares to the nearest five cents
  tags:
  - fares-3.18.0
  diff: |
    diff --git a/fares/src/main/java/example/fares/Discounts.java b/fares/src/main/java/example/fares/Discounts.java
    --- a/fares/src/main/java/example/fares/Discounts.java
    +++ b/fares/src/main/java/example/fares/Discounts.java
    @@ -44,3 +44,3 @@
         static long child(long adultCents) {
    -        return adultCents / 2;
    +        return Math.round(adultCents / 10.0) * 5;
         }
- sha: 2be21f497db64bf9ca1af886d80f567de6e323c7
  time: '2026-09-15T09:51:00Z'
  message: Show the platform number on the trip summary
  tags:
  - booking-7.4.2
  diff: |
    diff --git a/booking/src/views/summary.ts b/booking/src/views/summary.ts
    --- a/booking/src/views/summary.ts
    +++ b/booking/src/views/summary.ts
    @@ -61,2 +61,3 @@
         departs: leg.departs,
    +    platform: leg.platform ?? null,
         arrives: leg.arrives,
