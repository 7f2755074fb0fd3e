"""What a generated episode adds to a record, for a company of five services."""

from daytwo.protocol.claims import Cause
from daytwo.protocol.playbook import Look, Play, Playbook
from daytwo.record import folder as files
from daytwo.record.scenario import Placement, Scenario, ServiceNode
from tests.grading.records import sign

TWINS = {"memory-limit": ("pods", "api"), "rounding": ("code", "tax")}
CALLS = {"web": ["basket", "api"], "basket": ["tax", "api"], "tax": [], "api": [], "nightly": []}


def twins(seed, tier="medium"):
    return [f"g1-{tier}-{seed:012x}/{'-not-'.join(pair)}" for pair in (TWINS, reversed(TWINS))]


def scenario(cause="memory-limit"):
    placed = [
        Placement(mechanism=name, family=family, site=site, part="cause" if name == cause else "twin")
        for name, (family, site) in TWINS.items()
    ]
    return Scenario(
        generator=1,
        tier="easy",
        split="test",
        seed=1,
        symptom="checkout",
        disposition="resolved",
        placed=sorted(placed, key=lambda each: each.part),
        services=[
            ServiceNode(
                name=name, namespace="fernlane", calls=calls, outside=["rates.example"] * (name == "tax")
            )
            for name, calls in CALLS.items()
        ],
    )


TRAIL = [
    Look(fact="the database is full", tool="logs", arguments={"service": "api"}, shows="connection slots"),
    Look(fact="a commit lowered the limit", tool="git", arguments={"commit": "4f9c"}, shows="memory: 18Mi"),
]


def add_scenario(folder, cause="memory-limit"):
    remedy = Play(disposition="resolved", causes=[Cause(kind="bad_config", object="deployment/fernlane/api")])
    files.write(folder / files.SCENARIO, scenario(cause))
    files.write(folder / files.PLAYBOOK, Playbook(trail=TRAIL, plays={"remedy": remedy}))
    sign(folder)
