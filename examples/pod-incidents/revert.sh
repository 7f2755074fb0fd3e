#!/bin/sh
# Looks at the pods, then takes back the newest commit to the file that it is given.
set -e
kubectl describe pods
git clone -q "$DAYTWO_GIT_URL" "$DAYTWO_STATE_DIR/shop" && cd "$DAYTWO_STATE_DIR/shop"
git revert --no-edit "$(git log -1 --format=%H -- "$1")"
git push -q
