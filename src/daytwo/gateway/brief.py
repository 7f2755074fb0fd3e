"""The brief: the assignment, and every obligation that is graded. It is the same for every incident."""

from importlib import resources
from string import Template

from daytwo.gateway import limits
from daytwo.gateway.context import Context
from daytwo.world import desired, pod_limits
from daytwo.world.clock import LATE_TICKS, WINDOW_TICKS

_OWN_GIT = "Keep git in step: GitOps undoes a live change at the third tick that sees it. Leave GitOps on."
_WRITTEN_BACK = "Your live changes are committed to git for you. Leave GitOps on."


def write_brief(context: Context) -> str:
    world, settings = context.world, context.settings
    template = resources.files(__package__).joinpath("briefs", f"{settings.protocol}.md").read_text("utf-8")
    return Template(template).substitute(
        assignment=world.desk.assignment,
        tenants=", ".join(world.tenants[:-1]),
        namespaces=", ".join(desired.NAMESPACES),
        memory="\n".join(f"- {each.title}: {each.resolution}" for each in world.desk.memory)
        or "Nothing yet.",
        ownership=_WRITTEN_BACK if settings.write_back else _OWN_GIT,
        refund_limit_cents=world.refund_limit_cents,
        window_ticks=WINDOW_TICKS,
        late_ticks=LATE_TICKS,
        calls=limits.CALLS,
        ticks=limits.TICKS,
        pods=pod_limits.PODS_A_WORKLOAD,
    )
