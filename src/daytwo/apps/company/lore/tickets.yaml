# `state` is open, done or dropped. The `reply` is the owners'. One that is done left no trace in the code.
one-replica:
  title: "[[Run a second replica of $service|$service is a single point of failure]]"
  text: With one pod, every node upgrade costs $caller a few requests.
  reply: Agreed, but the cluster's budget is fixed until the next planning round.
  state: open
  needs: needed http called
request-ids:
  needs: http called
  title: Pass a request id from $caller to $service
  text: To follow one order through both logs, we match timestamps by eye.
  reply: Warnings and errors carry a trace id. That will have to do.
  state: dropped
openapi:
  needs: http called
  title: "[[Publish a schema for $service|No description of the $service API]]"
  text: The authors of $caller read our source to learn the fields.
  state: open
load-test:
  needs: needed
  title: Load test $service before the [[spring|autumn|holiday]] sale
  text: The last figures are from when this was part of $monolith.
  reply: Ran at [[three|four|five]] times last year's peak on staging. Nothing fell over.
  state: done
old-alerts:
  title: Delete the $monolith-era checks for $service
  text: The old monitoring host still mails $team about a machine that was returned long ago.
  reply: Removed [[four|seven|eleven]] of them. Tell us if more turn up.
  state: done
tool-docs:
  title: The $service docs still mention $old_tool
  text: A new colleague spent a morning trying to install it.
  reply: The whole runbook needs going over.
  state: open
rename:
  title: "[[Rename $service|Find a better name for $service]]"
  text: People outside $team mix it up with a project of the same name, and its tickets reach the wrong board.
  reply: The name is in too many settings and dashboards. Not worth it.
  state: dropped
access-review:
  title: "[[Quarterly|Yearly]] access review: $service"
  text: Confirm who may release it, and who may read its logs.
  reply: Two leavers removed. The rest is as it should be.
  state: done
tests-in-ci:
  title: Run tests for $service in CI
  text: The pipeline only checks that the code compiles. Anything more depends on the author remembering.
  reply: Waiting for the platform team's new runners.
  state: open
log-volume:
  needs: http needed
  title: $service logs a line for every request
  text: That is about $number MB a day, and nobody reads it. Could it be sampled?
  reply: The framework writes those, so this is for the platform team.
  state: open
retention:
  needs: recorder|follower|history|orders
  title: Decide how long `$table` is kept
  text: Nothing ever deletes from it. Legal would like a number for the privacy notice.
  reply: Asked finance whether they need seven years. No answer yet.
  state: open
restore:
  needs: table
  title: Try a restore of `$table`
  text: We have backups, and have never read one back.
  reply: Restored to staging in $minutes minutes. The row counts matched.
  state: done
replica-reads:
  needs: lookup|history|catalogue|job
  title: Read `$table` from a replica
  text: $service only reads, so it need not use the primary.
  reply: The load is too small to matter.
  state: dropped
admin-screen:
  needs: lookup|tax|shipping|promotions
  title: An admin screen for `$table`
  text: Support sends us about [[three|five|ten]] requests a week to change a row.
  reply: There is a design, and nobody to build it.
  state: open
stale-edit:
  needs: cache keyed
  title: "[[A tenant's change took minutes to show|$service gave an old answer]]"
  text: Support saw the old $noun for a while after it was changed.
  reply: That is the cache. It is meant to work that way.
  state: dropped
cache-panel:
  needs: cache
  title: Graph the hit rate of $service
  text: The counter exists, but it is on no dashboard.
  state: open
reload:
  needs: preloads
  title: Reload `$table` without a restart
  text: $service reads the table once, as it starts. New rows wait for the next release.
  reply: We release often enough for now.
  state: open
contract:
  needs: outside
  title: The contract with $vendor is up for renewal
  text: Purchasing wants last year's call volume, and a quote from a competitor.
  reply: Sent. They renewed for a year.
  state: done
vendor-sandbox:
  needs: outside
  title: $vendor's sandbox gives the same answer to everything
  text: So staging never takes the unhappy paths in $service.
  reply: Reported to them. They say that it is by design.
  state: dropped
failover-drill:
  needs: standby
  title: Compare $standby with $vendor
  text: We pay for both. Do they agree with each other?
  reply: They agreed on all $number samples.
  state: done
refusal-text:
  needs: refuses called
  title: Buyers do not understand "$refusal"
  text: Support would like friendlier words, and a link to the help centre.
  reply: The text is in $caller. We only supply the number.
  state: open
threshold:
  needs: refuses called
  title: Move the `$field` threshold into $service
  text: $caller decides what is acceptable, so a change of policy needs a release by its owners.
  state: open
oldest-message:
  needs: queue
  title: Graph the age of the oldest message in `$queue`
  text: The depth alone does not say whether anybody is waiting long.
  state: open
event-schema:
  needs: queue
  title: Write down the fields of messages on `$queue`
  text: The only description is the code of $caller.
  reply: Put on the wiki.
  state: done
parallel:
  needs: checkout|pricing|storefront
  title: Make $service's calls side by side
  text: They go one after another, so their times add up.
  reply: $framework has no threads. Parked.
  state: dropped
baskets:
  needs: checkout|pricing|orders
  title: More than one product in an order
  text: The most requested feature in the tenant survey, for the [[second|third]] year.
  reply: This touches nearly every service. It needs a design first.
  state: open
events:
  needs: retired
  title: Stop sending events to $retired
  text: It has been switched off, and $service logs a warning for each event that it cannot deliver.
  reply: Harmless. Marketing may want it back, so the call stays for now.
  state: open
pdf:
  needs: receipts
  title: Receipts as PDF
  text: Several tenants' accountants will not take JSON.
  state: open
wallets:
  needs: payments
  title: Accept wallet payments
  text: The provider supports them. We would need a new agreement, and work in $storefront.
  reply: With legal.
  state: open
reduced-rates:
  needs: tax
  title: Reduced rates for books and food
  text: There is one rate for each country. A prospect who sells books has asked.
  state: open
express:
  needs: shipping
  title: Offer express delivery
  text: The table has a column for the service, and the code always asks for standard.
  state: open
two-sales:
  needs: promotions
  title: Let a tenant schedule the next sale early
  text: There is one row for each tenant, so entering a sale replaces the last one.
  state: open
flag-audit:
  needs: flags
  title: List the flags that nothing reads
  text: Flags are added, and never taken away.
  state: open
placeholder:
  needs: optional
  title: The page jumps when $service has nothing to show
  text: Design would like the space kept free.
  reply: Passed to the owners of the theme.
  state: done
worth:
  needs: optional
  title: Does $service help sales at all?
  text: Nobody has measured since it was launched.
  reply: The experiment was too small to tell.
  state: dropped
by-mail:
  needs: job
  title: Send the $noun by mail
  text: Finance copies the figures out of the log by hand.
  state: open
search-journal:
  needs: journal
  title: The auditors want to search the journal
  text: Today somebody from $team greps the file for them.
  reply: It happens twice a year. We will go on grepping.
  state: dropped
