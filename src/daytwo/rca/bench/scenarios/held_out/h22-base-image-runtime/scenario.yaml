format_version: 1
title: A newer Python in the base image verifies certificates strictly
set: held_out
truth:
  services:
  - dispensing
  cause_words:
  - - python
    - base image
    - runtime
    - interpreter
    - docker image
    - dockerfile
  - - upgrad
    - bump
    - refresh
    - updat
    - newer
    - new base
    - new python
    - new runtime
    - new image
    - moved
    - moving
    - switch
    - to 3.13
    - to python 3.13
    - image change
    - strict
  - - certificate
    - cert
    - tls
    - ssl
    - x509
    - x.509
    - authority key
    - aki
  commit: 06d83fc002d5f23830d3b0be06d0382e4ee91e55
  unaffected:
  - reminders
decoy:
  services:
  - reminders
  words:
  - - push token
answers:
  right:
  - component: dispensing
    root_cause: The base image moved to Python 3.13, whose strict X.509 checks refuse stockroom's internal certificate.
  - component: dispensing
    root_cause: A runtime upgrade in dispensing tightened TLS verification, and the old internal certificate has
      no AKI.
  wrong:
  - component: stockroom
    root_cause: The header timeout interrupts handshakes.
    linked_commits:
    - 076ca90084013b52630e87f898e5d02663fa434d
  - component: dispensing
    root_cause: Certificate verification fails when it calls stockroom.
  - component: edge
    root_cause: The renewed certificate is invalid.
    linked_commits:
    - 05fa98b1232008e7ae77ba770b6071403087f46e
commits:
- sha: 05fa98b1232008e7ae77ba770b6071403087f46e
  time: '2026-09-16T01:45:00Z'
  message: Renew the public site certificate
  diff: |
    diff --git a/edge/tls.yaml b/edge/tls.yaml
    --- a/edge/tls.yaml
    +++ b/edge/tls.yaml
    @@ -36,2 +36,2 @@
     public:
    -  secretName: www-2025
    +  secretName: www-2026
- sha: 06d83fc002d5f23830d3b0be06d0382e4ee91e55
  time: '2026-09-17T08:25:00Z'
  message: Refresh base images
  diff: |
    diff --git a/dispensing/Dockerfile b/dispensing/Dockerfile
    --- a/dispensing/Dockerfile
    +++ b/dispensing/Dockerfile
    @@ -59,4 +59,4 @@
    -FROM python:3.12.11-slim-bookworm
    +FROM python:3.13.7-slim-bookworm
     COPY certs/internal-root.pem /etc/app/internal-root.pem
     COPY requirements.txt .
     RUN pip install -r requirements.txt
    diff --git a/reminders/Dockerfile b/reminders/Dockerfile
    --- a/reminders/Dockerfile
    +++ b/reminders/Dockerfile
    @@ -10,2 +10,2 @@
    -FROM node:22.18-slim
    +FROM node:22.19-slim
     WORKDIR /app
- sha: d8f73b49aebc8943309b071677e0702a896a769a
  time: '2026-09-17T09:50:00Z'
  message: Send the branch id with stock requests
  diff: |
    diff --git a/dispensing/stock_client.py b/dispensing/stock_client.py
    --- a/dispensing/stock_client.py
    +++ b/dispensing/stock_client.py
    @@ -24,4 +24,4 @@
     context = ssl.create_default_context(cafile="/etc/app/internal-root.pem")
     def reserve(item, branch):
    -    headers = {"Accept": "application/json"}
    +    headers = {"Accept": "application/json", "X-Branch": branch}
         return post("/reserve", item, headers, context)
- sha: 076ca90084013b52630e87f898e5d02663fa434d
  time: '2026-09-17T10:35:00Z'
  message: Time out slow request headers
  diff: |
    diff --git a/stockroom/server.go b/stockroom/server.go
    --- a/stockroom/server.go
    +++ b/stockroom/server.go
    @@ -49,3 +49,4 @@
     srv := &http.Server{
         Addr: ":8443",
    +    ReadHeaderTimeout: 10 * time.Second,
     }
