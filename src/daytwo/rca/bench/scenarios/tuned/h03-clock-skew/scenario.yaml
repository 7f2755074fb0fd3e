format_version: 1
title: One node falls behind and rejects fresh tokens
set: tuned
truth:
  services: [accounts-api, worker-3, chronyd, chrony, node, ntp]
  cause_words:
  - [clock, ntp, chrony, system time, time sync, time drift, time skew, node time]
  - [skew, drift, behind, wrong, offset, out of sync, unsync, desync, slow, lag, jump, off by, lost, synchroni,
    incorrect]
  unaffected: [reports]
answers:
  right:
  - component: accounts-api
    root_cause: The clock on worker-3 is about 213 s behind, so fresh tokens look as if from the future.
  - component: worker-3
    root_cause: Clock skew on one node makes its pods refuse new JWTs.
  - component: chronyd
    root_cause: NTP lost its sources on worker-3 and the time there is off by three minutes.
  wrong:
  - component: auth
    root_cause: The new tenant claim makes tokens invalid.
    linked_commits: [590b9de040d45588a0004626408c1aa1a3d5ecd3]
  - component: accounts-api
    root_cause: Tokens have expired and users get 401.
  - component: accounts-api
    root_cause: It is not clock skew; the signing key changed.
commits:
- sha: 590b9de040d45588a0004626408c1aa1a3d5ecd3
  time: 2026-06-10T15:30:37Z
  message: Add the tenant claim to access tokens
  tags: [auth-v5.2.1]
  diff: |
    diff --git a/auth/src/main/java/com/example/auth/TokenIssuer.java b/auth/src/main/java/com/example/auth/TokenIssuer.java
    --- a/auth/src/main/java/com/example/auth/TokenIssuer.java
    +++ b/auth/src/main/java/com/example/auth/TokenIssuer.java
    @@ -15,3 +15,4 @@
             .subject(user.id())
    +        .claim("tenant", user.tenantId())
             .notBeforeTime(now)
             .expirationTime(now.plusSeconds(900))
- sha: e5eb8e17654459ef68d6214d32718580c7a2942f
  time: 2026-06-10T17:00:22Z
  message: Sort report columns by name
  diff: |
    diff --git a/reports/export.py b/reports/export.py
    --- a/reports/export.py
    +++ b/reports/export.py
    @@ -16,2 +16,2 @@
     def columns(rows):
    -    return list(rows[0])
    +    return sorted(rows[0])
