"""Plans for what lies outside the cluster: the payment provider and the monitor."""

from daytwo.gateway.plans import cluster, objects
from daytwo.gateway.plans.plan import Plan, Step, single
from daytwo.gateway.sources import Sources, lacking
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change


async def refund(sources: Sources, action: actions.Refund) -> Plan:
    books = sources.payments.books()
    charges = {charge["id"]: charge for charge in books["charges"]}
    left = {name: charge["amount_cents"] for name, charge in charges.items()}
    for earlier in books["refunds"]:
        left[earlier["charge"]] -= earlier["amount_cents"] * (earlier["status"] != "failed")
    steps, diff = [], ""
    for item in action.refunds:
        name, cents = item.charge.removeprefix("charge/"), item.amount_cents
        if name not in charges:
            raise Problem("not_found", f"There is no charge {name!r}. The `provider` tool lists them.")
        if cents > left[name]:
            raise Problem(
                "cannot_apply", f"Only {left[name]} cents of {name} are left to refund. See its refunds."
            )
        left[name] -= cents
        charge = charges[name]
        change = Change(
            object=f"charge/{name}", verb="refund", tenants=[charge["tenant"]], amount_cents=cents
        )
        steps.append(Step("refund", {"charge": name, "amount_cents": cents}, [change]))
        diff += (
            f"refund {cents} of {charge['amount_cents']} on {name} ({charge['order']}, {charge['tenant']})\n"
        )
    return Plan(steps, diff)


async def revoke(sources: Sources, action: actions.RevokeKey) -> Plan:
    name = action.key.removeprefix("key/")
    key = next((key for key in sources.payments.books()["keys"] if key["id"] == name), None)
    if key is None:
        raise Problem("not_found", f"There is no key {name!r}. The `provider` tool lists them.")
    if key["revoked"]:
        return Plan([], f"{name} is revoked already\n", [f"key/{name}"])
    diff = f"revoke {name}, used by {', '.join(key['used_by']) or 'nobody'}\n"
    return single("revoke", {"key": name}, Change(object=f"key/{name}", verb="revoke"), diff)


async def rotate(sources: Sources, action: actions.RotateKey) -> Plan:
    if sources.world.app.payments is None:
        raise lacking("payment provider")
    ref = cluster.of_kind(sources, action.object, "secret")
    secret = await sources.as_executor.get(ref)
    fields = list(secret.get("data", {}))
    field = fields[0] if len(fields) == 1 else "PAYMENTS_KEY"
    if field not in fields:
        raise Problem(
            "cannot_apply", f"{ref} holds no provider key. Name the Secret that a workload reads it from."
        )
    work = {"path": ref.path, "field": field, "scopes": action.scopes, "old": secret["data"][field]}
    change = Change(object=str(ref), verb="rotate", before=objects.version(secret))
    return single("rotate", work, change, f"put a new key ({', '.join(action.scopes)}) into {ref}\n")


async def silence(sources: Sources, action: actions.Silence) -> Plan:
    name = action.alert.removeprefix("alert/")
    return single(
        "monitor", {"alert": name}, Change(object=f"alert/{name}", verb="silence"), f"silence {name}\n"
    )
