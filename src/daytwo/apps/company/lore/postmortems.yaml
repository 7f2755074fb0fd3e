# One that `needs_no_commit` blames nothing that the log would show, so it may be recent.
node-upgrade:
  needs: http called
  needs_no_commit: true
  title: $service was away during a node upgrade
  impact: Calls from $caller failed until the pod was back.
  cause: The upgrade drained two nodes at once, and the only pod of $service was moved twice.
  fix: The platform team paused the upgrade.
  action: Upgrade one node at a time.
staging-config:
  needs: calls
  title: $service ran with staging's settings
  impact: About $number requests got answers that were meant for test tenants.
  cause: $old_tool took the environment from the last command, and that had been staging. So $service called the wrong $upstream.
  fix: It was released again with the right environment.
  action: Make $old_tool ask before it touches production.
half-release:
  needs: "!job"
  title: A release of $service stopped half way
  impact: Old and new code ran side by side, and some requests failed.
  cause: The laptop that was running $old_tool went to sleep.
  fix: A colleague ran the release again.
  action: Release from a pipeline, and not from laptops.
log-flood:
  needs: "!job"
  title: $service filled the log store
  impact: No team could search its logs. Customers noticed nothing.
  cause: "`VERBOSE` had been left on after [[a debugging session|a support case]]."
  fix: It was turned off, and the day's index was dropped.
  action: Give each service a daily allowance of logs.
wrong-rota:
  needs_no_commit: true
  title: A page for $service reached nobody
  impact: A short fault went unseen until a tenant wrote in. It had ended by then.
  cause: The rota of $team still named somebody who had changed teams.
  fix: Support found an engineer through $channel.
  action: Send a test page at every handover.
crawler:
  needs: storefront|catalogue|optional
  needs_no_commit: true
  title: A crawler slowed $service down
  impact: Shop pages took several seconds. Orders were not affected.
  cause: A price comparison site fetched every page of [[two|three]] tenants, over and over.
  fix: Its addresses were blocked at the CDN.
  action: Limit requests by client at the CDN.
load-test:
  needs: in-checkout
  needs_no_commit: true
  title: A load test hit $service in production
  impact: About $number checkouts were slow, and a few were abandoned.
  cause: The test's target defaults to production when a variable is unset.
  fix: The test was stopped.
  action: Remove the default.
shared-release:
  needs: called
  title: A release of $monolith took $service down with it
  impact: $caller got nothing done through $service until the rollback.
  cause: The two still shared a library, whose new version read its settings from another place.
  fix: $monolith was rolled back.
  action: Finish moving $service out of $monolith.
analyst:
  needs: table !job
  needs_no_commit: true
  title: An export slowed every read of `$table`
  impact: $service answered slowly. No data was lost.
  cause: A one-off export for [[an auditor|a board report|a data request]] ran against production and used up the disk's throughput.
  fix: Its author cancelled it.
  action: Give analysts a nightly copy.
bouncer:
  needs: table
  title: pgbouncer dropped $service's connections
  impact: About $number database calls failed, in bursts.
  cause: pgbouncer closed idle connections sooner than the client expected.
  fix: "`server_idle_timeout` was raised."
  action: Find out whether we need pgbouncer at all.
import:
  needs: lookup|catalogue|tax|shipping
  title: A spreadsheet import left `$table` half empty
  impact: $service had no answer for some requests from $caller.
  cause: The import script emptied the table first, then stopped at a row with a stray quotation mark.
  fix: The previous night's rows were restored.
  action: Import in one transaction.
memcached:
  needs: cache
  title: A memcached node left the ring
  impact: $service was two or three times slower than usual.
  cause: The node's host was retired, and the client waited for it on every third read.
  fix: The node was taken off `MEMCACHED_SERVERS`.
  action: Move to the shared cache.
invoice:
  needs: outside
  needs_no_commit: true
  title: $vendor suspended our account
  impact: $service could get no fresh answers.
  cause: Their invoices went to the mailbox of somebody who had left.
  fix: Finance paid by card, and $vendor let us back in.
  action: Use a shared mailbox for every supplier.
allow-list:
  needs: outside|payments
  needs_no_commit: true
  title: Our outgoing address changed under $service
  impact: About $number calls to the provider were turned away.
  cause: The cloud's gateway was replaced, and the provider only knew the old address.
  fix: The new address was entered in their console.
  action: Reserve a fixed address.
rabbit:
  needs: queue|orders
  title: RabbitMQ stopped taking messages
  impact: About $number orders reached $service late. None was lost.
  cause: An abandoned test queue grew until the broker blocked all publishers.
  fix: The test queue was removed.
  action: Move to a queue that we already run.
forgotten:
  needs: queue
  title: $service was left stopped after maintenance
  impact: About $number messages waited in `$queue`.
  cause: The checklist had a step to stop consumers, and none to start them.
  fix: It was started, and caught up in a few minutes.
  action: Add the missing step.
threshold:
  needs: refuses called
  title: Honest orders were refused over `$field`
  impact: About $number orders could not be completed.
  cause: A trial of a stricter rule in $caller was meant for one tenant, and applied to all. $service answered correctly throughout.
  fix: The trial was ended.
  action: Run new rules in log-only mode first.
threads:
  needs: http needed
  title: $service ran out of workers in a sale
  impact: Requests queued, and about $number timed out.
  cause: "`${SERVICE}_WORKERS` was still at its default of 2."
  fix: It was raised to 8.
  action: Review worker counts before each sale.
sidecar:
  needs: http calls
  title: The mesh cut $service off from $upstream
  impact: Roughly one request in [[four|five|ten]] failed.
  cause: The envoy sidecar kept a list of pods that no longer existed.
  fix: The mesh's control plane was restarted.
  action: Decide whether the mesh is worth its upkeep.
dependency:
  title: A rebuild of $service picked up a broken library
  impact: The new version did not start, which held up an unrelated fix.
  cause: A dependency was not pinned, and had had a major release that morning.
  fix: The version was pinned.
  action: Build every service on one base image.
dashboard:
  needs: "!job"
  needs_no_commit: true
  title: An incident was declared for $service, which was healthy
  impact: Customers noticed nothing, but [[three|four|five]] people were called in.
  cause: A dashboard showed no traffic, because its data source had been renamed.
  fix: Somebody placed an order by hand, and it went through.
  action: Show "no data" differently from zero.
twice:
  needs: job
  title: The $noun was written twice
  impact: Finance saw doubled totals for one day.
  cause: The job still ran from $monolith's crontab as well.
  fix: The old entry was removed.
  action: Go through the rest of that crontab.
nfs:
  needs: journal
  title: The NFS server under $service hung
  impact: Every write waited, and $caller waited with it.
  cause: The file server failed over, and the mount did not follow.
  fix: It was remounted.
  action: Move the journal to a volume of its own.
flag-typo:
  needs: flags|optional
  title: A typing mistake hid parts of every shop page
  impact: Pages were plainer than usual. Orders were not affected.
  cause: The old admin page saved a flag's value as text, which $service's callers took for off.
  fix: The value was entered again.
  action: Keep flags in git, where they are reviewed.
double-click:
  needs: storefront|checkout|orders
  title: A theme sent each order form twice
  impact: $number buyers of one tenant got two orders, and support cancelled the extra ones.
  cause: The tenant's own script submitted the form a second time, under a new id.
  fix: The tenant removed the script.
  action: Warn of two equal orders within a minute.
price-display:
  needs: pricing|tax|currency|promotions|shipping
  title: The page and the bill disagreed
  impact: About $number buyers saw one price and paid a slightly lower one.
  cause: $monolith still had its own copy of the rules in $service, and drew the page from that.
  fix: The copy was removed.
  action: Keep each pricing rule in one service.
bucket:
  needs: receipts
  needs_no_commit: true
  title: Tenants could not download receipts
  impact: Links gave an error page. The receipts themselves were safe.
  cause: A rule at the CDN, meant for images, also matched the download path.
  fix: The rule was narrowed.
  action: Add a download to the smoke tests.
wrong-window:
  needs: "!job"
  needs_no_commit: true
  title: $service was restarted by mistake
  impact: It was away for a moment, and the search for a cause took much longer.
  cause: An engineer had two terminals open, and took production for staging.
  fix: The engineer saw the thread in $channel and said so.
  action: Colour the prompt red in production.
registry:
  title: A fix for $service could not be released
  impact: A cosmetic bug stayed live for longer than it had to.
  cause: The old image registry was down, and $old_tool had no other source.
  fix: The registry came back, and the release went through.
  action: Run a registry of our own.
consul:
  needs: http called
  title: $service vanished from service discovery
  impact: $caller could not find it, though it was running.
  cause: Its Consul agent lost touch with the others, and was marked as gone.
  fix: The agent was restarted.
  action: Use the cluster's own Services.
statsd:
  needs: "!job"
  title: Sending metrics slowed $service down
  impact: Everything that it did took about a second longer.
  cause: The StatsD host had been renamed, and the client looked the old name up for every metric.
  fix: "`STATSD_HOST` was corrected."
  action: Never let metrics block real work.
neighbour:
  needs: needed
  needs_no_commit: true
  title: A neighbour starved $service of CPU
  impact: About $number orders took much longer than usual.
  cause: A one-off job to resize product photos was started on the same node, with no limits.
  fix: The job was stopped, and run again at night.
  action: Give batch work nodes of its own.
secret-in-log:
  needs: secret
  title: $service logged one of its credentials
  impact: The value could be read by all staff for some days. There is no sign that it was used.
  cause: The old framework printed every setting when it failed to start.
  fix: The credential was replaced, and the lines were purged.
  action: Scan the logs for secrets.
debugger:
  needs: "!job"
  title: A breakpoint was released in $service
  impact: One worker after another hung, until none was left.
  cause: $old_tool packed up the working directory, with changes that had never been committed.
  fix: It was released again from a clean copy.
  action: Build only from commits.
zone:
  needs: needed
  needs_no_commit: true
  title: Packet loss in one zone hit $service
  impact: A few percent of its work had to be tried again.
  cause: A switch was failing at the cloud provider, who confirmed it the next day.
  fix: The provider routed round it.
  action: Subscribe $channel to the provider's status feed.
