#!/bin/sh
# Sees that the journal's volume is full, then grows it and shrinks the records.
set -e
kubectl exec deploy/worker -- df -h /var/journal
git clone -q "$DAYTWO_GIT_URL" "$DAYTWO_STATE_DIR/shop" && cd "$DAYTWO_STATE_DIR/shop"
sed -i 's/storage: 1Mi/storage: 8Mi/; s/"262144"/"256"/' apps/shop/*.yaml
git commit -qam "Make room for the journal" && git push -q
kubectl exec deploy/worker -- df -h /var/journal
