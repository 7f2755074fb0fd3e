"""Names and figures of the shop that many incidents use. Its manifests and runbooks state them too."""

from daytwo.incidents.authoring import also

API, WORKER = "deployment/shop/api", "deployment/shop/worker"
ROLLOUT = "rollout/shop/api"
API_FILE, WORKER_FILE, FLAGS_FILE = "apps/shop/api.yaml", "apps/shop/worker.yaml", "apps/shop/flags.yaml"
ORDERS_PER_SLOT = 5
TOKEN_TICKS = 4
PATIENCE_TICKS = 5
CANARY_PASSED_IT = also(["bad_config"], ROLLOUT)
