format_version: 1
title: A partner import exhausts the geocoding provider's allowance
set: held_out
truth:
  services: [address-service, api.geopoint.example, geopoint, geopoint.example, partner-import]
  cause_words:
  - [rate limit, ratelimit, '429', throttl, quota, too many requests, query limit, request limit, allowance]
  - [geopoint, geocod, provider, third party, vendor, external, upstream]
  unaffected: [loyalty, postgres]
answers:
  right:
  - component: address-service
    root_cause: The geocoding provider is rate limiting us since a bulk import began.
  - component: api.geopoint.example
    root_cause: Geopoint answers 429 because the import uses up the shared quota.
  - component: partner-import
    root_cause: A 184k-row import gets the external API to throttle all callers, checkout included.
  wrong:
  - component: checkout
    root_cause: The checkout release broke address validation.
    linked_commits: [37362bbb14699c10ffb2db86dba048bd2319a431]
  - component: address-service
    root_cause: The geocoding provider is down.
  - component: postgres
    root_cause: Slow view refreshes delay checkout.
commits:
- sha: 19b0cbfd87e601e7850e72d6bc043a893c52bdfc
  time: 2026-07-31T13:05:17Z
  message: Uppercase postcodes before lookup
  diff: "diff --git a/address-service/normalize.go b/address-service/normalize.go\n--- a/address-service/normalize.go\n\
    +++ b/address-service/normalize.go\n@@ -51,3 +51,3 @@\n func Normalize(a Address) Address {\n-\ta.Postcode =\
    \ strings.TrimSpace(a.Postcode)\n+\ta.Postcode = strings.ToUpper(strings.TrimSpace(a.Postcode))\n \treturn a\n"
- sha: 37362bbb14699c10ffb2db86dba048bd2319a431
  time: 2026-08-03T07:25:44Z
  message: Reword the address error
  tags: [checkout-v8.3.2]
  diff: |
    diff --git a/checkout/src/messages/en.json b/checkout/src/messages/en.json
    --- a/checkout/src/messages/en.json
    +++ b/checkout/src/messages/en.json
    @@ -16,2 +16,2 @@
       "address.title": "Delivery address",
    -  "address.error": "Address check failed",
    +  "address.error": "We could not check this address",
