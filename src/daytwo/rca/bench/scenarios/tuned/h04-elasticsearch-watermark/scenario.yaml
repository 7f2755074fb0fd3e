format_version: 1
title: The flood-stage watermark makes indices read-only
set: tuned
truth:
  services: [elasticsearch, es-data-2, es]
  cause_words:
  - [watermark, flood, disk, storage]
  - [read only, readonly, block, reject, refus, exceed, cross, full, '95']
  unaffected: [payments]
answers:
  right:
  - component: elasticsearch
    root_cause: es-data-2 crossed the flood-stage watermark, so its indices became read-only.
  - component: elasticsearch
    root_cause: A data node is over 95% disk use and writes are blocked.
  - component: es-data-2
    root_cause: Storage is nearly full, and Elasticsearch refuses indexing to protect itself.
  wrong:
  - component: listing-indexer
    root_cause: The indexer release sends bad bulk requests.
    linked_commits: [a45d4c02706cbc8152308af05de77cefac98c9a6]
  - component: elasticsearch
    root_cause: Elasticsearch rate-limits the indexer with 429.
  - component: elasticsearch
    root_cause: Garbage collection pauses stall indexing.
commits:
- sha: 39f017089b3b529d6058018dfaf70c086f674c6e
  time: 2026-02-18T12:00:11Z
  message: Boost title matches
  diff: |
    diff --git a/search-api/src/query.ts b/search-api/src/query.ts
    --- a/search-api/src/query.ts
    +++ b/search-api/src/query.ts
    @@ -29,2 +29,2 @@
       multi_match: {
    -    fields: ["title^2", "description"],
    +    fields: ["title^3", "description"],
- sha: a45d4c02706cbc8152308af05de77cefac98c9a6
  time: 2026-02-19T12:05:27Z
  message: Include the document id in indexer errors
  tags: [indexer-v2.7.3]
  diff: |
    diff --git a/listing-indexer/bulk.py b/listing-indexer/bulk.py
    --- a/listing-indexer/bulk.py
    +++ b/listing-indexer/bulk.py
    @@ -9,2 +9,2 @@
         for item in failed:
    -        log.error("bulk item failed: %s", item["error"])
    +        log.error("bulk item failed id=%s: %s", item["_id"], item["error"])
