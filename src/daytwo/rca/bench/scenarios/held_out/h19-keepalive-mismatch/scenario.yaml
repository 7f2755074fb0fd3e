format_version: 1
title: The server now drops idle connections before the proxy does
set: held_out
truth:
  services:
  - reservations
  cause_words:
  - - keepalive
    - keep alive
    - idle connection
    - idle socket
    - idle timeout
    - idle upstream
    - persistent connection
  - - lower
    - reduc
    - cut
    - short
    - below
    - less than
    - smaller
    - too low
    - mismatch
    - decreas
    - '2000'
    - 2s
    - 2 s
    - two second
    - sooner
    - earlier
    - before the proxy
    - before nginx
    - race
  commit: 7e37753badf795564fde9aad08e649f0b66bf5cb
  unaffected:
  - menus
decoy:
  services:
  - menus
  words:
  - - thumbnail
answers:
  right:
  - component: reservations
    root_cause: The keep-alive timeout of reservations was cut to 2s, under the proxy's 60s, so nginx reuses sockets
      as they close.
  - component: reservations
    root_cause: reservations closes idle connections sooner than nginx expects, and POSTs lose the race.
  wrong:
  - component: partner-bridge
    root_cause: The shared HTTP client reuses broken connections.
    linked_commits:
    - 4ec2a53b3e108c1baaa1a978597d922a1ebe0695
  - component: reservations
    root_cause: The upstream resets connections, which gives 502 responses.
  - component: proxy
    root_cause: Compression corrupts responses.
    linked_commits:
    - 9f7278e34275685ab7d5f070f6a95fef4279f92d
commits:
- sha: 9f7278e34275685ab7d5f070f6a95fef4279f92d
  time: '2026-07-20T16:00:00Z'
  message: Compress JSON responses at the proxy
  diff: |
    diff --git a/proxy/nginx.conf b/proxy/nginx.conf
    --- a/proxy/nginx.conf
    +++ b/proxy/nginx.conf
    @@ -52,8 +52,8 @@
     upstream reservations {
         server 192.0.2.31:3000;
         server 192.0.2.32:3000;
         keepalive 64;
         keepalive_timeout 60s;
     }
     gzip on;
    -gzip_types text/css;
    +gzip_types text/css application/json;
- sha: fea7bb7125cc2aad35b5642ed2f465c0d11689bc
  time: '2026-07-21T12:00:00Z'
  message: Add an allergen icon for sesame
  diff: |
    diff --git a/menus/icons.yaml b/menus/icons.yaml
    --- a/menus/icons.yaml
    +++ b/menus/icons.yaml
    @@ -69,1 +69,2 @@
     peanut: peanut.svg
    +sesame: sesame.svg
- sha: 7e37753badf795564fde9aad08e649f0b66bf5cb
  time: '2026-07-21T14:10:00Z'
  message: Let pods drain faster on shutdown
  diff: |
    diff --git a/reservations/config/production.yaml b/reservations/config/production.yaml
    --- a/reservations/config/production.yaml
    +++ b/reservations/config/production.yaml
    @@ -42,5 +42,5 @@
     http:
       port: 3000
       requestTimeoutMs: 30000
    -  keepAliveTimeoutMs: 75000
    +  keepAliveTimeoutMs: 2000
    -  shutdownGraceMs: 80000
    +  shutdownGraceMs: 35000
- sha: b239494d409706783d64801e95acc59bf2939b52
  time: '2026-07-21T14:40:00Z'
  message: Allow parties of twelve
  diff: |
    diff --git a/reservations/src/schema.ts b/reservations/src/schema.ts
    --- a/reservations/src/schema.ts
    +++ b/reservations/src/schema.ts
    @@ -30,3 +30,3 @@
     export const booking = z.object({
    -  party: z.number().int().min(1).max(10),
    +  party: z.number().int().min(1).max(12),
     });
- sha: 4ec2a53b3e108c1baaa1a978597d922a1ebe0695
  time: '2026-07-21T15:22:00Z'
  message: Reuse one HTTP client for partner calls
  diff: |
    diff --git a/partner-bridge/client.go b/partner-bridge/client.go
    --- a/partner-bridge/client.go
    +++ b/partner-bridge/client.go
    @@ -34,3 +34,3 @@
     func (b *Bridge) post(req *http.Request) (*http.Response, error) {
    -    return (&http.Client{Timeout: 10 * time.Second}).Do(req)
    +    return b.client.Do(req)
     }
