# What the desk remembers of earlier incidents.
restart: {title: "Errors from $service", resolution: "It was restarted, and they stopped. No cause was found."}
release: {title: "Failures after a release of $service", resolution: "The release was reverted. It was the newest commit."}
bystander:
  title: "Orders failed, and $service was suspected"
  resolution: "Its release was reverted in vain. The fault lay in another service."
backup: {needs: table, title: "$service was slow at night", resolution: "A backup of `$table` was running. It passed by itself."}
vendor: {needs: outside, title: "$service could not get answers from $vendor", resolution: "An outage on their side. We waited $minutes minutes."}
backlog: {needs: queue, title: "`$queue` grew during a sale", resolution: "$service caught up by itself. Nothing was done."}
stale: {needs: cache, title: "A tenant saw old data from $service", resolution: "The cached entry expired a few minutes later."}
workers: {needs: http, title: "$service was slow under load", resolution: "`${SERVICE}_WORKERS` was raised, with $old_tool."}
node: {title: "$service was away for some minutes", resolution: "Its node was being upgraded. The pod came back on another."}
load-test: {needs: in-checkout, title: "A burst of failed checkouts", resolution: "A load test by $team had been aimed at production. They stopped it."}
retired: {needs: retired, title: "Warnings from $service about $retired", resolution: "Harmless: $retired is switched off."}
