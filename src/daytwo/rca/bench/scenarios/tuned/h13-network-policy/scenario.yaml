format_version: 1
title: A new ingress policy on the data namespace leaves out one client namespace
set: tuned
truth:
  services:
  - eligibility
  - billing/eligibility
  - eligibility.billing.svc
  - postgres
  - postgresql
  - data/postgres
  - postgres.data.svc
  - NetworkPolicy
  - NetworkPolicy/data/baseline
  - data/baseline
  - data namespace
  cause_words:
  - - network polic
    - networkpolic
    - netpol
    - ingress polic
    - ingress rule
    - ingress allow
    - baseline polic
    - namespace polic
    - namespaceSelector
    - namespace selector
    - namespace allow
    - firewall
    - default deny
    - network isolation
    - network rule
  - - block
    - deny
    - denie
    - drop
    - omit
    - omission
    - exclud
    - left out
    - leaves out
    - leaving out
    - left off
    - missing
    - misses
    - lacks
    - forgot
    - only
    - not allow
    - not includ
    - not list
    - not permit
    - not admit
    - not cover
    - restrict
    - prevent
    - isolat
    - cut
    - sever
    - stop
    - reject
    - disallow
    - billing
    - no longer
    - locks out
    - locked out
  commit: 58c1bec662c3dd2edb4024aba79951d1fed8c988
  unaffected:
  - reminders
  - fax-bridge
decoy:
  services:
  - fax-bridge
  words:
  - - fax
    - dial tone
answers:
  right:
  - component: eligibility
    root_cause: A new NetworkPolicy in data admits only clinic and monitoring, so eligibility cannot open new database
      connections and its pool drained.
  - component: postgres
    root_cause: The baseline ingress rule omits the billing namespace.
  - component: eligibility
    root_cause: Its traffic to Postgres is blocked by a network policy.
  wrong:
  - component: eligibility
    root_cause: The Hikari pool is empty because connecting to Postgres times out.
  - component: eligibility
    root_cause: The pool size change exhausted the connections.
    linked_commits:
    - 5c001508c94c0dd63c92ab2ad78cd63aca174d90
  - component: appointments
    root_cause: Release 2.31.0 broke booking.
    linked_commits:
    - 9a6a5fc1d18fc89335c3af0b39bad97b5ae50f43
  - component: postgres
    root_cause: Postgres is down and drops connections.
    linked_commits: []
commits:
- sha: fb370810752874b7b7461facf7626904251b318a
  time: '2026-10-06T15:20:00Z'
  message: Log statements slower than half a second
  diff: |
    diff --git a/clusters/prod/data/postgres.yaml b/clusters/prod/data/postgres.yaml
    --- a/clusters/prod/data/postgres.yaml
    +++ b/clusters/prod/data/postgres.yaml
    @@ -71,3 +71,3 @@
         max_connections = 200
    -    log_min_duration_statement = 1000
    +    log_min_duration_statement = 500
         log_connections = on
- sha: 7d3135f87cd75a9c2d0f8d8f7ad890fd5bc20be9
  time: '2026-10-07T08:40:00Z'
  message: Reword the appointment reminder
  diff: |
    diff --git a/reminders/templates/day_before.txt b/reminders/templates/day_before.txt
    --- a/reminders/templates/day_before.txt
    +++ b/reminders/templates/day_before.txt
    @@ -1,1 +1,1 @@
    -You have an appointment tomorrow at {time}.
    +Your appointment is tomorrow at {time}. Reply C to cancel.
- sha: 5c001508c94c0dd63c92ab2ad78cd63aca174d90
  time: '2026-10-07T09:50:00Z'
  message: Give the eligibility pool two more connections
  diff: |
    diff --git a/clusters/prod/billing/eligibility.yaml b/clusters/prod/billing/eligibility.yaml
    --- a/clusters/prod/billing/eligibility.yaml
    +++ b/clusters/prod/billing/eligibility.yaml
    @@ -38,4 +38,4 @@
                 - name: SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE
    -              value: "10"
    +              value: "12"
                 - name: SPRING_DATASOURCE_HIKARI_MAXLIFETIME
                   value: "600000"
- sha: 58c1bec662c3dd2edb4024aba79951d1fed8c988
  time: '2026-10-07T13:17:00Z'
  message: Bring the data namespace in line with the platform baseline
  diff: |
    diff --git a/clusters/prod/data/baseline.yaml b/clusters/prod/data/baseline.yaml
    --- /dev/null
    +++ b/clusters/prod/data/baseline.yaml
    @@ -0,0 +1,16 @@
    +apiVersion: networking.k8s.io/v1
    +kind: NetworkPolicy
    +metadata:
    +  name: baseline
    +  namespace: data
    +spec:
    +  podSelector: {}
    +  policyTypes: [Ingress]
    +  ingress:
    +    - from:
    +        - podSelector: {}
    +        - namespaceSelector:
    +            matchExpressions:
    +              - key: kubernetes.io/metadata.name
    +                operator: In
    +                values: [clinic, monitoring]
    diff --git a/clusters/prod/data/kustomization.yaml b/clusters/prod/data/kustomization.yaml
    --- a/clusters/prod/data/kustomization.yaml
    +++ b/clusters/prod/data/kustomization.yaml
    @@ -4,2 +4,3 @@
     resources:
    +  - baseline.yaml
       - postgres.yaml
- sha: 9a6a5fc1d18fc89335c3af0b39bad97b5ae50f43
  time: '2026-10-07T13:23:00Z'
  message: Offer twenty-minute slots for follow-up visits
  tags:
  - appointments-2.31.0
  diff: |
    diff --git a/appointments/slots.go b/appointments/slots.go
    --- a/appointments/slots.go
    +++ b/appointments/slots.go
    @@ -33,3 +33,3 @@
         case VisitFollowUp:
    -        return 30 * time.Minute
    +        return 20 * time.Minute
         default:
