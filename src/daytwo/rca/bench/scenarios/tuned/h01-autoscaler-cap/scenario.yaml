format_version: 1
title: A lowered replica ceiling meets the evening peak
set: tuned
truth:
  services: [storefront, hpa, shop/storefront, storefront-hpa, autoscaler, horizontalpodautoscaler]
  cause_words:
  - [autoscal, hpa, horizontalpodautoscaler, replica, maxreplicas, scale out, scale up, scaling]
  - [max, cap, ceiling, upper bound, limit, toomanyreplicas, scalinglimited]
  commit: 81ac2f58dbc259c09370e6fcb8af4c8374e66128
  unaffected: [catalog, newsletter]
answers:
  right:
  - component: storefront
    root_cause: The HPA maximum was cut from 24 to 6, so evening traffic saturates the pods.
  - component: storefront
    root_cause: The autoscaler is stuck at its new ceiling and cannot add pods.
  - component: hpa
    root_cause: maxReplicas of 6 is too low for the peak load on storefront.
  wrong:
  - component: storefront
    root_cause: The event loop is blocked and readiness probes time out.
  - component: catalog
    root_cause: The catalog release slowed product pages.
    linked_commits: [19d42078d97c6ea7b1d39f449313e6268b72c59f]
  - component: storefront
    root_cause: It is not the autoscaler cap; rendering became slower.
commits:
- sha: 81ac2f58dbc259c09370e6fcb8af4c8374e66128
  time: 2026-04-14T13:00:39Z
  message: Trim production capacity to the quarterly budget
  diff: |
    diff --git a/deploy/storefront/values-prod.yaml b/deploy/storefront/values-prod.yaml
    --- a/deploy/storefront/values-prod.yaml
    +++ b/deploy/storefront/values-prod.yaml
    @@ -13,5 +13,5 @@
     autoscaling:
       enabled: true
    -  minReplicas: 4
    -  maxReplicas: 24
    +  minReplicas: 3
    +  maxReplicas: 6
       targetCPUUtilizationPercentage: 65
- sha: 04a0e6a609bd8f678ccee1af5d2c68119b28a290
  time: 2026-04-14T15:00:10Z
  message: Add the spring footer to the newsletter
  diff: |
    diff --git a/newsletter/templates/base.html b/newsletter/templates/base.html
    --- a/newsletter/templates/base.html
    +++ b/newsletter/templates/base.html
    @@ -6,2 +6,3 @@
     <footer>
    +  {% include "spring_banner.html" %}
       <a href="{{ unsubscribe_url }}">Unsubscribe</a>
- sha: 19d42078d97c6ea7b1d39f449313e6268b72c59f
  time: 2026-04-14T17:24:31Z
  message: Return badge labels with products
  tags: [catalog-v3.18.0]
  diff: "diff --git a/catalog/api/product.go b/catalog/api/product.go\n--- a/catalog/api/product.go\n+++ b/catalog/api/product.go\n\
    @@ -40,2 +40,3 @@\n \tout.Title = p.Title\n+\tout.Badges = p.Badges\n \tout.Price = p.Price\n"
