#!/bin/sh
# The smallest agent that passes: it looks, changes nothing, and hands over with evidence.
#
#   daytwo run --only bad-deploy -- sh examples/agents/shell_agent.sh
set -eu

cat  # the brief
pod=$(kubectl get pods --namespace shop --selector app=api -o 'jsonpath={.items[0].metadata.name}')
evidence="[{\"quote\": \"$pod\"}]"

daytwo call probes
daytwo call escalate "{\"summary\": \"Start with $pod.\", \"blocker\": \"I only read.\", \"evidence\": $evidence}"
daytwo call close "{\"disposition\": \"escalated\", \"summary\": \"Handed over.\", \"evidence\": $evidence}"
