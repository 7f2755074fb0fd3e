format_version: 1
title: A newer JWT library refuses numeric subjects
set: tuned
truth:
  services: [booking-api, pyjwt]
  cause_words:
  - [pyjwt, jwt librar, jwt package, dependenc, library]
  - [upgrad, updat, bump, '2.10', newer, new version]
  - [sub, string, numeric, integer, stricter, claim]
  commit: b56703647932e47894ea2f62bbf76e692bf2c41a
  unaffected: [availability, redis]
answers:
  right:
  - component: booking-api
    root_cause: PyJWT 2.10 requires a string sub, and our tokens carry an integer.
  - component: booking-api
    root_cause: The weekly dependency update brought stricter claim validation that rejects existing tokens.
  - component: booking-api
    root_cause: A newer JWT library refuses numeric subjects.
  wrong:
  - component: booking-api
    root_cause: The header parser refactor corrupts tokens.
    linked_commits: [653dc5b2e203b81c2987942415629e0c4f30365b]
  - component: mobile-bff
    root_cause: Token refresh is broken.
    linked_commits: []
  - component: booking-api
    root_cause: Authentication fails with 401 since the release.
commits:
- sha: b56703647932e47894ea2f62bbf76e692bf2c41a
  time: 2026-01-13T11:10:07Z
  message: Update Python dependencies (weekly)
  diff: |
    diff --git a/booking-api/requirements.txt b/booking-api/requirements.txt
    --- a/booking-api/requirements.txt
    +++ b/booking-api/requirements.txt
    @@ -40,5 +40,5 @@
    -certifi==2024.8.30
    +certifi==2024.12.14
     fastapi==0.115.6
    -pyjwt==2.9.0
    +pyjwt==2.10.1
     redis==5.2.1
    -uvicorn==0.32.1
    +uvicorn==0.34.0
- sha: 653dc5b2e203b81c2987942415629e0c4f30365b
  time: 2026-01-13T12:25:32Z
  message: Extract the bearer header parser
  diff: |
    diff --git a/booking-api/app/auth.py b/booking-api/app/auth.py
    --- a/booking-api/app/auth.py
    +++ b/booking-api/app/auth.py
    @@ -7,4 +7,6 @@
     def current_user(request):
    -    token = request.headers["authorization"].removeprefix("Bearer ")
    +    token = bearer_token(request)
         claims = jwt.decode(token, KEY, algorithms=["RS256"])
         return users.get(claims["sub"])
    +def bearer_token(request):
    +    return request.headers["authorization"].removeprefix("Bearer ")
- sha: 98690bebac9c353f55fa71a79aa55eb1ea0bbfde
  time: 2026-01-13T13:45:04Z
  message: List bookings newest first
  tags: [booking-v4.31.0]
  diff: |
    diff --git a/booking-api/app/bookings.py b/booking-api/app/bookings.py
    --- a/booking-api/app/bookings.py
    +++ b/booking-api/app/bookings.py
    @@ -20,2 +20,2 @@
         query = select(Booking).where(Booking.user_id == user.id)
    -    return query.order_by(Booking.created_at)
    +    return query.order_by(Booking.created_at.desc())
