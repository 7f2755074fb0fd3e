format_version: 1
title: A feature flag is rolled out with no deploy and breaks pricing
set: tuned
truth:
  services: [pricing, flags]
  cause_words:
  - [flag, toggle]
  - [tax]
  unaffected: [search, mailer]
answers:
  right:
  - component: pricing
    root_cause: The regional-tax-engine flag went to half of traffic, and that code path crashes on a missing
      rate.
  - component: flags
    root_cause: A feature toggle enabled the new tax code, which throws.
  wrong:
  - component: pricing
    root_cause: A rounding deploy broke the tax code.
    linked_commits: [ca74d1735d27009c264c0d096a28d0fff9500e24]
  - component: search
    root_cause: The typeahead flag broke search.
commits:
- sha: dc1aeca0854b9063e7358fa0648565a27450b682
  time: '2026-03-11T03:00:00Z'
  message: Boost exact title matches
  diff: "diff --git a/search/ranking.go b/search/ranking.go\n--- a/search/ranking.go\n+++ b/search/ranking.go\n\
    @@ -70,2 +70,3 @@\n \tq := NewDisMax()\n-\tq.Field(\"title\", 2.0)\n+\tq.Field(\"title\", 2.0)\n+\tq.Field(\"\
    title.exact\", 3.5)\n"
- sha: ca74d1735d27009c264c0d096a28d0fff9500e24
  time: '2026-03-11T06:40:00Z'
  message: Round half to even in price display
  diff: |
    diff --git a/pricing/src/format.ts b/pricing/src/format.ts
    --- a/pricing/src/format.ts
    +++ b/pricing/src/format.ts
    @@ -72,2 +72,2 @@
     export function display(cents: number) {
    -  return (Math.round(cents) / 100).toFixed(2);
    +  return (roundHalfEven(cents) / 100).toFixed(2);
- sha: 729ed2c1043c8a2011e62c04c5c29ae20e99a19a
  time: '2026-03-11T09:48:00Z'
  message: Reword the confirmation footer
  diff: |
    diff --git a/mailer/templates/order_confirmation.html b/mailer/templates/order_confirmation.html
    --- a/mailer/templates/order_confirmation.html
    +++ b/mailer/templates/order_confirmation.html
    @@ -16,3 +16,3 @@
       <footer>
    -    Questions? Reply to this mail.
    +    Questions? Visit the help centre.
       </footer>
