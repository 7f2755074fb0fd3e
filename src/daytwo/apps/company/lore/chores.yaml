# The kinds of harmless commit. `say` are subjects and `why` bodies. A service has each `group` once, and a
# chore only `after` another. `guilt` is how bad it looks; those that look worst come with the onset.
#
# `where` says how far it must stay from what the mechanisms claim:
#   anywhere   It adds lines at the end of the source, or a setting of its own. It uses no store and no upstream.
#   unclaimed  The service is not claimed. This is the default.
#   clear      Nor is any of its callers, or any service below it.
# With `upstream`, it is about a call to a service of those traits, at and below which nothing is claimed.
#
# `code` and `manifest` map patterns to their replacements. Each must match whatever other chores have done.

# Timeouts, retries, caches and pools.
longer-timeout:
  upstream: http
  group: timeout
  guilt: 2
  settings: {$timeout_setting: $longer_ms}
  say: [give $upstream $longer_ms ms, wait longer for $upstream, raise the $upstream timeout]
  why: ["The slowest calls to $upstream come close to $timeout_ms ms after a deploy.", "$upstream asked for some headroom before the sale."]
shorter-timeout:
  upstream: http
  group: timeout
  guilt: 2
  settings: {$timeout_setting: $shorter_ms}
  say: [fail faster on $upstream, cut the $upstream timeout to $shorter_ms ms, tighten the latency budget]
  why: ["$timeout_ms ms was a guess. The traces say that we can do with less.", "Each hop has to give something back to the page budget."]
retry:
  upstream: keyed
  guilt: 2
  values: [1, 1, 2]
  code: {'(env\("$timeout_setting", \d+\))': '\1, retries=$value'}
  say: [retry calls to $upstream, ride out restarts of $upstream, add retries to the $upstream client]
  why: ["We drop a request or two whenever $upstream is deployed.", "These are reads, so they are safe to repeat."]
cache-life:
  needs: cache
  group: cache-life
  guilt: 2
  values: [120, 180, 240]
  settings: {CACHE_TTL_S: $value}
  say: [cache for $value s, shorten the cache's life, expire cached entries sooner]
  why: ["Tenants ask why their edits take five minutes to show.", "The hit rate hardly moves above $value s."]
cache-default:
  needs: cache
  group: cache-life
  guilt: 2
  values: [3, 4]
  code: {'"CACHE_TTL_S", 300': '"CACHE_TTL_S", $value * 60'}
  say: [lower the default TTL, keep entries for $value minutes]
  why: ["Staging has run like this for a month.", "Support has had complaints of stale answers."]
smaller-pool:
  needs: table !job
  group: pool
  guilt: 2
  values: [2, 3]
  settings: {"${db}_POOL_SIZE": $value}
  say: [shrink the pool to $value, hand back database connections, stay within the connection budget]
  why: ["The database owners asked every team to give some back.", "The pool has not been half full all quarter."]
larger-pool:
  needs: table !job
  group: pool
  values: [5, 6]
  settings: {"${db}_POOL_SIZE": $value}
  say: [allow $value database connections, grow the pool ahead of the sale]
  why: ["From the capacity review.", "The load test would have used one more."]
batch:
  needs: queue
  where: clear
  guilt: 2
  values: [48, 50, 64]
  settings: {BATCH_SIZE: $value}
  say: [take $value messages at a time, work in larger batches]
  why: ["It takes too long to catch up after a deploy.", "Sized for last year's peak, plus a fifth."]

# The pod.
cpu:
  values: [50, 60, 75, 80]
  manifest: {'cpu: \d+m': 'cpu: ${value}m'}
  say: ["request ${value}m of CPU", trim the CPU request, follow the autoscaler's advice on CPU]
  why: ["It idles most of the day.", "From the monthly cost report."]
less-memory:
  group: memory
  values: [104, 112, 120]
  manifest: {'limits: \{memory: \d+Mi': 'limits: {memory: ${value}Mi'}
  say: ["cap memory at ${value}Mi", bring the memory limit closer to usage]
  why: ["The default was copied from $monolith.", "Thirty days of graphs show plenty of room."]
readiness:
  needs: "!job"
  guilt: 1
  values: [5, 6, 8]
  manifest: {'(readinessProbe:\n.*\n +periodSeconds:) \d+': '\1 $value'}
  say: [probe readiness every $value s, notice unready pods sooner, tune the readiness probe]
  why: ["Deploys spend most of their time waiting for the probe.", "As the platform checklist asks."]
liveness:
  needs: "!job"
  guilt: 1
  values: [4, 5]
  manifest: {'(livenessProbe:\n.*\n( +)periodSeconds: \d+\n)': '\1\2failureThreshold: $value\n'}
  say: [tune the liveness probe, allow $value missed liveness checks]
  why: ["A busy node should not be a reason to restart.", "An action from the last game day."]
revisions:
  needs: "!job"
  values: [3, 5]
  manifest: {'\n  selector:\n': '\n  revisionHistoryLimit: $value\n  selector:\n'}
  say: [keep only $value old ReplicaSets, limit the revision history]
  why: ["The history is in git anyway.", "They clutter every listing of $namespace."]
cost-centre:
  values: [4100, 4230, 5170, 6020]
  manifest: {'(\n  labels: .*\n)': '\1  annotations: {cost-centre: "$value"}\n'}
  say: [tag with a cost centre, add the annotation that finance asked for]
  why: ["Untagged workloads are billed to the platform team.", "For the quarterly cost split."]
debug-logs:
  values: [debug]
  settings: {LOG_LEVEL: $value}
  say: [turn on debug logs for now, log at debug level]
  why: ["Chasing a report from one tenant. To be taken out again.", "We cannot reproduce this on staging."]
arenas:
  where: anywhere
  guilt: 1
  values: [1, 2]
  settings: {MALLOC_ARENA_MAX: $value}
  say: [limit the allocator's arenas, set MALLOC_ARENA_MAX, try to flatten the memory graph]
  why: ["It saved another team a few megabytes a pod.", "There is only one thread, so more are of no use."]
fault-handler:
  where: anywhere
  settings: {PYTHONFAULTHANDLER: "1"}
  say: [dump a traceback on a hard crash, enable the fault handler]
  why: ["A pod died on staging and left nothing to read.", "It costs nothing while all is well."]
unbuffered:
  where: anywhere
  settings: {PYTHONUNBUFFERED: "1"}
  say: [stop buffering stdout, flush output at once]
  why: ["The last lines before a shutdown went missing once.", "To match the template for new services."]

# Flags.
hide:
  needs: optional
  where: clear
  guilt: 2
  flags: {show-$service: "off"}
  say: [turn off show-$service, take $service off the page for now, switch the flag off during the rework]
  why: ["Product wants a week of numbers without it.", "The content is being redone."]
show-again:
  needs: optional
  where: clear
  after: hide
  flags: {show-$service: "on"}
  say: [put $service back on the page, turn show-$service on again]
  why: ["We have the numbers that we wanted.", "The new content is in."]
other-vendor:
  needs: standby vendor
  where: clear
  guilt: 2
  flags: {$provider_flag: $standby}
  say: [switch to $standby, send traffic to the standby provider]
  why: ["The contract with $vendor is up for renewal, and we want a comparison.", "The quarterly failover exercise."]
new-flag:
  needs: http !flags
  where: anywhere
  new_flag: $service-admin-preview
  say: [add a flag for the admin preview, reserve a flag for the new admin screen]
  why: ["The admin app reads it. Nothing here does.", "Off until the design is signed off."]
preview-on:
  needs: http !flags
  where: anywhere
  after: new-flag
  flags: {$service-admin-preview: "on"}
  say: [turn on $service-admin-preview, open the admin preview to everyone]
  why: ["Support has tried it and is happy.", "The design is signed off."]

# Next to the arithmetic. Each gives the same results as before.
tax-names:
  needs: tax
  guilt: 2
  code:
    '\+ 5_000\) // 10_000': '+ BASIS // 2) // BASIS'
    '\n\n\n@app': '\n\nBASIS = 10_000  # basis points in a whole\n\n\n@app'
  say: [name the constants in the rounding, tidy the magic numbers away]
  why: ["No change in behaviour is meant.", "It came up in review twice."]
whole-kilograms:
  needs: shipping
  guilt: 2
  code:
    'kilograms = math.ceil\((.*) / 1000\)': 'grams = \1\n    kilograms = (grams + 999) // 1000'
    'import math\n\n': ''
  say: [weigh parcels without floats, simplify the weight calculation]
  why: ["Integers all the way, as for money.", "No change in behaviour is meant."]
fee-steps:
  needs: shipping
  guilt: 2
  code:
    'return \{"fee_cents": row\["parcel_cents"\] \+ (.*)\}': 'by_weight = \1\n    return {"fee_cents": by_weight + row["parcel_cents"]}'
  say: [split the fee into its parts, tidy the fee formula]
  why: ["A first step towards showing the parts on the receipt."]
line-total:
  needs: pricing
  guilt: 2
  code: {'cents = product\["price_cents"\] \* quantity': 'cents = line_total(product, quantity)'}
  append: |
    def line_total(product, quantity):
        """In the supplier's currency, before anything is added or taken off."""
        return quantity * product["price_cents"]
  say: [pull the line total into a function, simplify make_quote]
  why: ["Baskets with several lines will need it.", "No change in behaviour is meant."]
offset-minutes:
  needs: promotions
  guilt: 2
  code: {'timedelta\(hours=(account\["utc_offset"\])\)': 'timedelta(minutes=60 * \1)'}
  say: [work out the offset in minutes, prepare for half-hour time zones]
  why: ["Sales is talking to a shop in Adelaide."]
no-sale:
  needs: promotions
  guilt: 2
  code:
    'return \{"percent_off": .*\}': 'if row is None:\n        return {"percent_off": 0}\n    return {"percent_off": min(row["percent_off"], 100)}'
  say: [never take off more than the price, clamp the discount]
  why: ["The admin form does not check what tenants type."]
base-currency:
  needs: currency
  guilt: 2
  code: {'currency == "USD"': 'currency.upper() == env("BASE_CURRENCY", "USD")'}
  say: [make the base currency a setting, stop hard-coding USD]
  why: ["For the pilot in Europe. Nothing sets it yet."]
no-negative-charge:
  needs: payments
  guilt: 2
  code: {'(    charge = provider)': '    if amount_cents < 0:\n        raise Rejected(422, "a charge cannot be negative")\n\1'}
  say: [check the amount before charging, refuse negative amounts]
  why: ["The provider would refuse them too, but less clearly."]
rate-log:
  needs: tax
  code: {'(    return \{"tax_cents")': '    log.debug("tax worked out", country=country, net=net_cents, tax=tax_cents)\n\1'}
  say: [log the inputs of each calculation]
  why: ["Finance asks about single orders, and we cannot answer."]

# Other changes inside handlers.
count-requests:
  needs: http !flags
  guilt: 1
  values: [served, handled, calls]
  code: {'(@app\.\w+\(.*\ndef .*:\n(?:    """.*\n)?)': '\1    count("${variable}_${value}_total")\n'}
  say: [add a metric for the team's dashboard, count requests in the handler, instrument the main route]
  why: ["The framework's own counter includes the smoke tests.", "For this quarter's SLO."]
count-messages:
  needs: queue
  guilt: 1
  code: {'(    message\.ack\(\)\n)': '\1    count("${variable}_cents_total", amount_cents)\n'}
  say: [add a metric for the money handled, count cents as well as messages]
  why: ["Finance would like a live figure."]
empty-key:
  needs: keyed http !promotions
  guilt: 2
  code:
    '(def get_\w+\(.*:\n(?:    """.*\n)?)': '\1    if not $key.strip():\n        raise Rejected(422, "$key must not be empty")\n'
  say: [validate the $key, reject a blank $key early, fix the answer to an empty $key]
  why: ["A script in $caller's staging sent blanks, and got a confusing answer.", "Found by the fuzzer."]
docstring:
  needs: http called
  code: {'(@app\.\w+\(.*\ndef .*:\n)': '\1    """[[$caller depends on this answer, so only add fields.|Called by $caller. Keep it quick.|Ask $caller before changing the parameters.]]"""\n'}
  say: [document the main route, say who calls the handler]
  why: ["A new colleague asked.", "From the onboarding feedback."]
not-found-wording:
  needs: lookup|catalogue
  where: clear
  code: {'Rejected\(404, "[^"]*"\)': 'Rejected(404, f"[[unknown $key|nothing on file for $key|cannot find $key]] {$key!r}")'}
  say: [say which $key was not found, fix a vague error message]
  why: ["Support cannot tell from the log whom it was about."]
log-wording:
  needs: orders|billing|payments|pricing|currency
  where: clear
  code: {'log\.info\("(order accepted|order paid|charged|quoted|rate used)"': 'log.info("[[\1 ok|$service: \1|done, \1]]"'}
  say: [reword a log line, follow the logging guidelines]
  why: ["The saved searches match too much."]
load-trace:
  needs: lookup|accounts|catalogue !preloads
  code: {'(def load\(\w+\):\n)': '\1    log.debug("[[reading from the database|loading|db read]]", $key=$key)\n'}
  say: [log database reads at debug level, add a debug line to load]
  why: ["To see what gets through to $table."]
limit-one:
  needs: lookup|accounts|catalogue|recorder|follower|tax !preloads
  guilt: 2
  code: {'(db\.one\("SELECT [^"]*= %s)"': '\1 LIMIT 1"'}
  say: [tidy the query on $table, ask for one row only, follow the SQL linter]
  why: ["The linter flags every single-row read without a limit.", "The plan is the same on staging."]
vendor-timeout:
  needs: outside
  guilt: 2
  values: [200, 220, 300]
  code: {'timeout_ms=250': 'timeout_ms=$value'}
  say: [wait $value ms for $vendor, match the timeout to $vendor's new terms]
  why: ["Their latency has changed since they moved regions."]
table-size:
  needs: table http
  append: |
    @app.get("/admin/size")
    def table_size():
        # An estimate is enough here, and reads no rows.
        estimate = db.one("SELECT reltuples FROM pg_class WHERE relname = %s", "$table")
        return dict(table="$table", about_rows=max(int(estimate["reltuples"]), 0))
  say: [add a route for the table's size, report the size of $table]
  why: ["For the capacity spreadsheet, which is filled in by hand today."]
peek:
  needs: cache keyed
  append: |
    @app.get("/admin/cached")
    def is_cached($key):
        return dict(cached=cache.get($key) is not None)
  say: [add a way to ask whether an entry is cached, add a cache check for support]
  why: ["So that support need not ask us."]
receipt-keys:
  needs: receipts
  guilt: 1
  code: {'json\.dumps\(receipt\)': 'json.dumps(receipt, sort_keys=True)'}
  say: [write the receipt's fields in a fixed order, make receipts comparable]
  why: ["The auditors compare them by checksum."]

# Additions at the end.
clock-route:
  needs: http
  where: anywhere
  append: |
    @app.get("/debug/clock")
    def pod_time():
        return dict(utc=now().isoformat(timespec="seconds"))
  say: [add a route that shows the pod's time, expose the clock]
  why: ["Two logs disagreed by a few seconds, and we could not tell which was off."]
echo-route:
  needs: http called
  where: anywhere
  append: |
    @app.get("/debug/echo")
    def echo(text=""):
        """Lets $caller test its way here without touching any data."""
        return dict(echoed=text[:64])
  say: [add an echo route for smoke tests, give $caller something safe to call]
  why: ["Their smoke test used a real tenant."]
slo-route:
  needs: http
  where: anywhere
  values: [99.5, 99.9, 99.95]
  settings: {SLO_PERCENT: $value}
  append: |
    @app.get("/slo")
    def objective():
        target = env("SLO_PERCENT", 99.0)
        return dict(target=target, budget_minutes=round((100 - target) / 100 * 30 * 24 * 60))
  say: [publish the availability target, add the SLO route]
  why: ["The reliability report collects these now."]
slo-lower:
  needs: http
  where: anywhere
  after: slo-route
  settings: {SLO_PERCENT: "99.2"}
  say: [lower the availability target, set a target that we can meet]
  why: ["We cannot promise more than the services that we rely on."]
drift-watch:
  needs: "!job"
  where: anywhere
  guilt: 1
  values: [180, 240, 300]
  settings: {STALL_AFTER_S: $value}
  append: |
    last_turn = dict(at=None)


    @app.every_minute
    def watch_for_stalls():
        previous, last_turn["at"] = last_turn["at"], now()
        if previous and (last_turn["at"] - previous).total_seconds() > env("STALL_AFTER_S", 300):
            count("loop_stalls_total")
  say: [add a watchdog for the main loop, count stalls of the main loop, watch for long pauses]
  why: ["We suspect pauses during node upgrades, and have no way to see them."]
drift-tune:
  needs: "!job"
  where: anywhere
  after: drift-watch
  guilt: 1
  values: [120, 150]
  settings: {STALL_AFTER_S: $value}
  say: [lower the stall threshold to $value s, make the watchdog stricter]
  why: ["It has not counted anything yet."]
old-setting:
  where: anywhere
  values: [WORKERS, MAX_THREADS, STATSD_HOST, GUNICORN_TIMEOUT]
  append: |
    @app.on_start
    def note_retired_setting():
        if env("$value", ""):
            log.info("this setting has had no effect since the move to $framework", setting="$value")
  say: [say so when $value is set, flag a retired setting at start-up]
  why: ["Somebody spent an afternoon tuning it."]
region-metric:
  needs: "!job"
  where: anywhere
  guilt: 1
  values: [eu-west, eu-central, us-east]
  settings: {POD_REGION: $value}
  append: |
    @app.every_minute
    def report_region():
        count("pod_minutes_total", region=env("POD_REGION", "unknown"))
  say: [add a metric by region, report which region we run in, prepare for a second region]
  why: ["Cost reporting wants pod minutes by region."]
sunset:
  needs: http called
  where: anywhere
  values: [v0, legacy, rpc]
  append: |
    @app.get("/$value/$service")
    def moved_away():
        """$monolith used this path. It counts whoever still does."""
        count("old_path_hits_total")
        return dict(moved=True, see="$runbook")
  say: [count callers of the old path, point the /$value path to the docs]
  why: ["We want a month of zeros before we forget about it."]
masking:
  needs: secret
  where: anywhere
  append: |
    def masked(secret_text, shown=4):
        """For log lines: only the last few characters."""
        return "*" * max(len(secret_text) - shown, 0) + secret_text[-shown:]
  say: [add a helper that masks secrets, add masking ahead of the new debug logs]
  why: ["Security wants this in place before we log any settings."]
notice:
  needs: http
  where: anywhere
  append: |
    @app.get("/notice")
    def planned_work():
        announced = env("MAINTENANCE_NOTICE", "")
        return dict(planned=bool(announced), notice=announced)
  say: [add a route for maintenance notices, let the status page ask about planned work]
  why: ["The status page is edited by hand today."]

# Prose.
handover:
  where: anywhere
  runbook: "Out of hours, page $team. [[Nobody reads $channel at night.|A message in $channel wakes nobody.]]"
  say: [say how to reach us at night, clarify the escalation path]
  why: ["Somebody waited an hour for an answer in the channel."]
old-dashboard:
  where: anywhere
  runbook: "[[The \"$service (old)\" dashboard|The $monolith-era dashboard]] no longer gets data. An empty graph there means nothing."
  say: [warn about the old dashboard, note a dead dashboard]
  why: ["It fooled the last person on call."]
freeze:
  where: anywhere
  readme: "[[No planned releases in the week of a big sale.|Planned releases stop two days before a big sale.]] Fixes may always go out."
  say: [note the sale freeze, write down the release freeze]
  why: ["Agreed at the leads' meeting."]
reviewers:
  where: anywhere
  needs: called
  readme: "Changes to what we [[accept or answer|take in or give back]] need a review from the owners of $caller."
  say: [say who reviews interface changes, update the review rules]
  why: ["This was only ever said aloud."]
staging-data:
  where: anywhere
  needs: table
  readme: "Staging's copy of `$table` is [[reset every Sunday|refreshed on the first of the month]]. Keep nothing there."
  say: [mention the staging reset, warn about staging data]
  why: ["Somebody lost their test data."]
game-day:
  where: anywhere
  needs: "!job"
  runbook: "Game day: we deleted the pod, and a new one was serving in [[under a minute|about 20 seconds|half a minute]]."
  say: [add the game day's result, record how long a restart takes]
  why: ["So that people know what is normal."]
log-search:
  where: anywhere
  runbook: "When searching the logs, [[start at warning level|filter by level first]]. Most of the rest is routine."
  say: [add a tip on searching the logs, improve the notes on logs]
  why: ["From the on-call handover."]
roadmap:
  where: anywhere
  readme: "[[A second replica|Running in two regions|A proper load test]] is on the roadmap, [[with no date yet|for next half]]."
  say: [mention what is planned, update the readme]
  why: ["People keep asking."]
