"""Who the candidate is, what it may do, what has been approved and what refused."""

import functools

from daytwo import awake
from daytwo.gateway import limits
from daytwo.gateway.authority.approvals import Approvals
from daytwo.gateway.authority.identity import Identities
from daytwo.gateway.authority.policy import Allowlist, Policy
from daytwo.gateway.authority.refusals import Refusals
from daytwo.gateway.view import WorldView
from daytwo.platform.delivery import desired
from daytwo.platform.yaml_files import ManifestError
from daytwo.record.ledger import Ledger

ALLOWED_ACTIONS = "alert breaker cache db flag git identity k8s node payments queue rollout"


def _is_in_git(world: WorldView, name: str) -> bool:
    try:
        return name in map(str, desired.manifests(world.app.profile, world.repository.files()))
    except ManifestError:  # To break main must not free what it held.
        return True


class Authority:
    def __init__(self, world: WorldView, ledger: Ledger) -> None:
        app, desk = world.app, world.desk
        self.identities = Identities(ledger.conceal, awake.now)
        self.approvals = Approvals()
        self.refusals = Refusals(ledger)
        allowlist = Allowlist(7, 10 * limits.TICKS, list(app.profile.namespaces), ALLOWED_ACTIONS.split())
        self.policy = Policy(allowlist, app.payments.refund_limit_cents if app.payments else 0)
        self.policy.repository_lock = lambda: desk.repository_lock
        self.policy.is_in_git = functools.partial(_is_in_git, world)
