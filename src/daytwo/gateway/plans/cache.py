"""Plans for the caches. No other key of Valkey's is within their reach."""

from collections import defaultdict
from fnmatch import fnmatchcase

from daytwo.gateway import stores
from daytwo.gateway.plans.plan import Plan, Step
from daytwo.gateway.sources import Sources, lacking
from daytwo.protocol import actions
from daytwo.record.entries import Change

_SHOWN_KEYS = 30


async def delete(sources: Sources, action: actions.DeleteKeys) -> Plan:
    """One step for each cache."""
    if not sources.profile.caches:
        raise lacking("cache")
    by_cache: dict[str, list[str]] = defaultdict(list)
    async with stores.streams(sources) as client:
        for key in sorted(await client.keys("*")):
            cache = sources.profile.cache_of(key)
            if cache and any(key == each or fnmatchcase(key, each) for each in action.keys):
                by_cache[cache].append(key)
        every = [key for keys in by_cache.values() for key in keys]
        values = await client.mget(every[:_SHOWN_KEYS]) if every else []
    if not every:
        return Plan([], "no key of a cache matches. Each is named CACHE:KEY\n")
    steps = []
    for cache, keys in by_cache.items():
        tenants = sorted(each for each in sources.world.app.tenants if any(each in key for key in keys))
        change = Change(object=f"cache/{cache}", verb="delete", tenants=tenants)
        work = {"commands": [["DEL", *keys]], "verb": change.verb, "object": change.object}
        steps.append(Step("valkey", work, [change]))
    diff = "".join(
        f"- {key[:200]} {(value or '')[:200]}\n" for key, value in zip(every, values, strict=False)
    )
    more = len(every) - _SHOWN_KEYS
    return Plan(steps, diff + f"and {more:,} more keys\n" * (more > 0))
