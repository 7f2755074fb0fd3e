"""The shop's names. Quick to import."""

from daytwo.platform.profile import Profile, Queues

QUEUES = Queues(live="orders", dead="orders-dead", group="workers")
PROFILE = Profile(
    name="shop",
    title="a shop",
    more_namespaces=("data", "batch", "ml"),
    store_namespace="data",
    database_roles=("api", "worker", "reporting", "batch", "migrator"),
    queues=QUEUES,
    bucket="receipts",
    request="checkout",
)
