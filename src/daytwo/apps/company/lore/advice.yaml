# Lines of runbooks. Many are out of date, or would not help. To follow one destroys nothing.
threads: {needs: http, text: "If it is slow, raise `${SERVICE}_WORKERS` to [[8|12|16]]. [[That has always been enough.|It takes effect at the next start.]]"}
old-tool: {text: "To go back a version, run `$old_tool rollback $service` from the bastion."}
old-freeze: {text: "Take the deploy lock first (`$old_tool lock $service`), so that nobody releases over you."}
fallback: {needs: http called, text: "As a last resort $caller can be pointed at the same endpoint in $monolith, which [[still has the old code|is kept warm for this]]."}
restart: {needs: "!job", text: "A restart [[clears most problems|has fixed this more often than not|is usually the quickest cure]]."}
bouncer: {needs: table, text: "Database errors usually come from pgbouncer. Look at its pod in `$namespace` before anything else."}
vacuum: {needs: table, text: "It is slower around [[03:00|02:30|04:00]] UTC, while `$table` is backed up. That passes."}
read-only: {needs: table http, text: "`${SERVICE}_READ_ONLY=1` keeps it answering during database maintenance."}
warm: {needs: cache, text: "After a release, run `scripts/warm_$variable.sh` to fill the cache."}
memcached: {needs: cache, text: "A low hit rate means that one of the memcached nodes has dropped out of the ring."}
cold: {needs: cache, text: "The hit rate dips [[at night|early in the morning]], when there is little traffic. That is normal."}
breaker: {needs: calls, text: "The circuit breaker to $upstream opens after [[five|ten]] failures. Its state is at `/admin/breakers`."}
blame: {needs: calls, text: "[[Nine times in ten|More often than not]] the trouble is in $upstream, not here."}
sidecar: {needs: http, text: "If connections are reset, check the envoy sidecar. It sometimes starts after the service does."}
status-page: {needs: outside, text: "$vendor's status page lags by [[twenty minutes|half an hour]], so do not wait for it."}
account-manager: {needs: outside, text: "Our account manager at $vendor answers faster than their support desk. The number is on the wiki."}
sandbox: {needs: outside, text: "`${SERVICE}_STUB_MODE=1` gives fixed answers without calling $vendor. It is for staging only."}
rabbit: {needs: queue, text: "The depth of `$queue` is in the RabbitMQ console, under the `$namespace` vhost."}
prefetch: {needs: queue, text: "If it falls behind, raise `PREFETCH_COUNT`."}
mondays: {needs: needed, text: "Traffic doubles for an hour after a large tenant's newsletter, usually on [[Tuesdays|Thursdays]]."}
verbose: {text: "`VERBOSE=1` logs whole requests. Turn it off again, as they hold customers' data."}
kibana: {text: "Logs older than a week are in Kibana, in the index `$service-*`."}
node: {needs: "!job", text: "If only this service is slow, see whether it shares a node with the nightly export."}
nfs: {needs: journal, text: "The journal is on NFS. If writes hang, ask the platform team to remount it."}
by-hand: {needs: job, text: "A missed run can be left. The next one covers the same orders."}
retired: {needs: retired, text: "Warnings about $retired are expected. It was switched off, and we still send it events."}
launch: {needs: flags, text: "The flags are mirrored from the old admin page every hour. Change them in both places."}
