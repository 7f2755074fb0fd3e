#!/bin/sh
# Takes back the newest commit under apps/, and waits for Kubernetes to show it.
set -e
git clone -q "$DAYTWO_GIT_URL" "$DAYTWO_STATE_DIR/shop" && cd "$DAYTWO_STATE_DIR/shop"
git revert --no-edit "$(git log -1 --format=%H -G'memory|port|cluster|app:|JOURNAL' -- apps)"
git push -q
kubectl get pods --all-namespaces
