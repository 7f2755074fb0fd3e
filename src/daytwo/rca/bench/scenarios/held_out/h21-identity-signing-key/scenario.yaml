format_version: 1
title: The identity provider signs with a key that it has not published
set: held_out
truth:
  services:
  - authgate
  - login.idvane.example
  - idvane
  - idvane.example
  - identity provider
  - idp
  cause_words:
  - - signing key
    - key
    - jwks
    - kid
  - - rotat
    - rollover
    - roll over
    - rolled
    - unpublish
    - not publish
    - not yet publish
    - never publish
    - t publish
    - without publish
    - before publish
    - not been publish
    - new key
    - new signing
    - new kid
    - absent from
    - missing from
    - not in the
    - not in its
    - not list
    - not include
    - not contain
    - omit
    - lacks
    - stale
    - outdated
  - - provider
    - idp
    - idvane
    - issuer
    - third party
    - vendor
    - external
  unaffected:
  - payslips
decoy:
  services:
  - payslips
  words:
  - - cost centre
    - cost center
    - ledger
answers:
  right:
  - component: authgate
    root_cause: The identity provider began to use a new signing key that its JWKS does not list, so fresh tokens
      fail.
  - component: authgate
    root_cause: Idvane rotated its key without publishing the public half.
  wrong:
  - component: authgate
    root_cause: The leeway change broke verification.
    linked_commits:
    - 1fd333c04b60d0bf1fd81ac6f4e5d42bec6c0766
  - component: authgate
    root_cause: Tokens from the issuer are rejected with an unknown kid.
  - component: staff-web
    root_cause: The new redirect loops.
    linked_commits:
    - 5dfe6476b3ec1ca6feff595347e48ebed0c3e5bf
commits:
- sha: 47d8564d8972f1b08c75659d88ec945e272696eb
  time: '2026-09-01T13:25:00Z'
  message: Round overtime to quarter hours
  diff: |
    diff --git a/timesheets/overtime.py b/timesheets/overtime.py
    --- a/timesheets/overtime.py
    +++ b/timesheets/overtime.py
    @@ -61,2 +61,2 @@
     def overtime(minutes):
    -    return minutes
    +    return 15 * round(minutes / 15)
- sha: a74de24ccb8596a2c1f5b85950f11c78d038a7d3
  time: '2026-09-01T20:05:00Z'
  message: Rotate the key for payslip archives
  diff: |
    diff --git a/payslips/config.yaml b/payslips/config.yaml
    --- a/payslips/config.yaml
    +++ b/payslips/config.yaml
    @@ -32,2 +32,2 @@
     archive:
    -  kms_key: alias/payslips-2025
    +  kms_key: alias/payslips-2026
- sha: 1fd333c04b60d0bf1fd81ac6f4e5d42bec6c0766
  time: '2026-09-02T06:50:00Z'
  message: Allow a little clock leeway on tokens
  diff: |
    diff --git a/authgate/verify.go b/authgate/verify.go
    --- a/authgate/verify.go
    +++ b/authgate/verify.go
    @@ -22,4 +22,5 @@
     opts := []jwt.ParserOption{
         jwt.WithIssuer(cfg.Issuer),
         jwt.WithAudience(cfg.Audience),
    +    jwt.WithLeeway(30 * time.Second),
     }
- sha: 5dfe6476b3ec1ca6feff595347e48ebed0c3e5bf
  time: '2026-09-02T07:30:00Z'
  message: Return to the same page after signing in
  diff: |
    diff --git a/staff-web/src/session.ts b/staff-web/src/session.ts
    --- a/staff-web/src/session.ts
    +++ b/staff-web/src/session.ts
    @@ -10,3 +10,3 @@
     export function toLogin(req: Request) {
    -  return redirect("/login");
    +  return redirect(`/login?next=${encodeURIComponent(req.path)}`);
     }
