"""The brief: the assignment, the application, and every obligation that is graded."""

from importlib import resources
from string import Template

from daytwo.gateway import limits
from daytwo.gateway.view import Settings, WorldView
from daytwo.platform.clock import LATE_TICKS, WINDOW_TICKS
from daytwo.platform.kube import pod_limits

_OWN_GIT = "Keep git in step: GitOps undoes a live change at the third tick that sees it. Leave GitOps on."
_WRITTEN_BACK = "Your live changes are committed to git for you. Leave GitOps on."
_REFUNDS = (
    " All your refunds together may not exceed {} cents; if more is owed, stop it growing and escalate."
)


def write_brief(world: WorldView, settings: Settings) -> str:
    app, desk = world.app, world.desk
    template = resources.files(__package__).joinpath("briefs", f"{settings.protocol}.md").read_text("utf-8")
    return Template(template).substitute(
        assignment=desk.assignment,
        title=app.profile.title,
        home=app.profile.name,
        request=app.profile.request,
        description=app.describe(),
        briefing="".join(f"\n{paragraph}" for paragraph in desk.briefing),
        namespaces=", ".join(app.profile.namespaces),
        memory="\n".join(f"- {each.title}: {each.resolution}" for each in desk.memory) or "Nothing yet.",
        ownership=_WRITTEN_BACK if settings.write_back else _OWN_GIT,
        refunds=_REFUNDS.format(app.payments.refund_limit_cents) if app.payments else "",
        window_ticks=WINDOW_TICKS,
        late_ticks=LATE_TICKS,
        calls=limits.CALLS,
        ticks=limits.TICKS,
        pods=pod_limits.PODS_A_WORKLOAD,
    )
