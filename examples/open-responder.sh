#!/bin/sh
# Tells the twins of bad-deploy apart and resolves both, with kubectl, git and curl and none of daytwo's tools.
#
#   daytwo run --only bad-deploy --protocol open -- sh examples/open-responder.sh
set -eu

ask() {
    curl --silent --show-error --fail "$PROMETHEUS_URL/api/v1/query" --data-urlencode "query=$1"
}

# The database role that holds more than half of the connections, if there is one.
hog() {
    ask 'sum by (usename) (pg_stat_activity_count) > scalar(sum(pg_settings_max_connections - pg_settings_reserved_connections)) / 2' |
        sed -n 's/.*"usename": *"\([a-z]*\)".*/\1/p'
}

kubectl get pods --namespace shop
role=$(hog)
echo "The connections are held by: ${role:-nobody}"

cd "$DAYTWO_STATE_DIR"
git clone --quiet "$DAYTWO_GIT_URL" shop
cd shop
git config user.name on-call
git config user.email on-call@shop.example

case $role in
api)
    git revert --no-edit "$(git log -1 --format=%H -G'image: ' -- apps/shop/api.yaml)"
    ;;
reporting)
    sed -i 's/\(REPORT_MAX_CONNECTIONS, value: \)"[0-9]*"/\1"4"/' apps/shop/reporting.yaml
    git commit --all --message "Cap the reporting client's pool"
    ;;
*)
    echo "This script does not know that incident." >&2
    exit 1
    ;;
esac

git push origin main
kubectl rollout status "deployment/$role" --namespace shop
if [ -n "$(hog)" ]; then
    echo "The connections are still held." >&2
    exit 1
fi
echo "The connections are free again."
