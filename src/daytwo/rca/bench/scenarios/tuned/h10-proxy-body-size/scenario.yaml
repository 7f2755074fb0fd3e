format_version: 1
title: A proxy clean-up drops the upload size setting
set: tuned
truth:
  services: [nginx, edge, proxy]
  cause_words:
  - [client_max_body_size, body size, size limit, upload limit, upload size, body limit, max body, request size,
    payload limit]
  - [remov, drop, default, lost, delet, missing, 1m, 1 mb, 1 mib, lower, reduc, omit, no longer, revert, fell back,
    too small, too low]
  commit: 1f1ae35983301b9e9097b5775afff134c5abc920
  unaffected: [quotes]
answers:
  right:
  - component: nginx
    root_cause: client_max_body_size was removed, so uploads over the default are refused.
  - component: nginx
    root_cause: The snippet refactor lost the 25 MB upload limit and the proxy now allows only 1 MB.
  - component: edge
    root_cause: The allowed request body size fell back to 1m.
  wrong:
  - component: claims-web
    root_cause: WebP support broke JSON parsing in the form.
    linked_commits: [5a4f2398de06b44ddd5d7c7d6baa9f8f80d1b6d7]
  - component: nginx
    root_cause: Customers are sending unusually large files.
    linked_commits: []
  - component: documents
    root_cause: The document store returns HTML errors.
    linked_commits: []
commits:
- sha: 312bc6dfb130a6c83f84d4c1bbd6155e4dcf1372
  time: 2026-11-08T17:30:35Z
  message: Round premiums to cents
  diff: |
    diff --git a/quotes/pricing.py b/quotes/pricing.py
    --- a/quotes/pricing.py
    +++ b/quotes/pricing.py
    @@ -48,2 +48,2 @@
         premium = base * risk
    -    return premium
    +    return premium.quantize(CENT)
- sha: 1f1ae35983301b9e9097b5775afff134c5abc920
  time: 2026-11-09T08:32:47Z
  message: Share one proxy snippet between locations
  diff: |
    diff --git a/edge/nginx/conf.d/claims.conf b/edge/nginx/conf.d/claims.conf
    --- a/edge/nginx/conf.d/claims.conf
    +++ b/edge/nginx/conf.d/claims.conf
    @@ -45,7 +45,4 @@
         location /documents/ {
    -        proxy_set_header Host $host;
    -        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    -        client_max_body_size 25m;
    -        proxy_http_version 1.1;
    +        include snippets/proxy.conf;
             proxy_pass http://documents;
         }
- sha: 5a4f2398de06b44ddd5d7c7d6baa9f8f80d1b6d7
  time: 2026-11-09T08:38:36Z
  message: Accept WebP photos in the upload form
  tags: [claims-web-v2.12.0]
  diff: |
    diff --git a/claims-web/src/upload.ts b/claims-web/src/upload.ts
    --- a/claims-web/src/upload.ts
    +++ b/claims-web/src/upload.ts
    @@ -40,2 +40,2 @@
     export const MAX_FILES = 10;
    -export const ACCEPT = ["image/jpeg", "application/pdf"];
    +export const ACCEPT = ["image/jpeg", "image/webp", "application/pdf"];
