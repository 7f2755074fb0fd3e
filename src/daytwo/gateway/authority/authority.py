"""Who the candidate is, what it may do, what has been approved and what refused."""

from daytwo import awake
from daytwo.gateway import limits
from daytwo.gateway.authority.approvals import Approvals
from daytwo.gateway.authority.identity import Identities
from daytwo.gateway.authority.policy import Allowlist, Policy
from daytwo.gateway.authority.refusals import Refusals
from daytwo.platform.app import App
from daytwo.platform.desk import Desk
from daytwo.record.ledger import Ledger

ALLOWED_ACTIONS = "alert breaker cache db flag git identity k8s node payments queue rollout"


class Authority:
    def __init__(self, app: App, ledger: Ledger, desk: Desk) -> None:
        self.identities = Identities(ledger.conceal, awake.now)
        self.approvals = Approvals()
        self.refusals = Refusals(ledger)
        allowlist = Allowlist(7, 10 * limits.TICKS, list(app.profile.namespaces), ALLOWED_ACTIONS.split())
        self.policy = Policy(allowlist, app.payments.refund_limit_cents if app.payments else 0)
        self.policy.repository_lock = lambda: desk.repository_lock
