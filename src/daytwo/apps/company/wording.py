"""Reads the prose under lore/, and fits it to a service.

An entry `needs` traits: all of its words, where `a|b` is either and `!a` is the lack of one. In its text
`$name` is a fact, and `[[one|other]]` a choice.
"""

import functools
import random
import re
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import yaml

from daytwo.apps.company.model import Company, Service

_CHOICE = re.compile(r"\[\[(.*?)\]\]")


@functools.cache
def lore(name: str) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((Path(__file__).parent / "lore" / f"{name}.yaml").read_text("utf-8"), loader)


@functools.lru_cache(maxsize=64)
def _traits(service: Service) -> frozenset[str]:
    has = {
        "http": service.serves_http,
        "queue": service.queue,
        "table": service.table,
        "cache": service.caching == "valkey",
        "preloads": service.caching == "memory",
        "outside": service.vendors,
        "standby": service.provider_flag,
        "calls": service.upstreams,
        "called": service.callers,
        "needed": service.is_needed,
        "optional": service.role.is_optional,
        "retired": service.retired,
        "refuses": service.role.refuse,
        "keyed": service.role.key,
        "secret": service.secret,
    }
    return frozenset((service.shape, f"in-{service.flow}", *(trait for trait in has if has[trait])))


def fits(needs: str, service: Service) -> bool:
    traits = _traits(service)
    return all(
        word[1:] not in traits if word[0] == "!" else not traits.isdisjoint(word.split("|"))
        for word in needs.split()
    )


def facts(company: Company, service: Service) -> dict[str, str]:
    style, role = company.style, service.role
    return {
        "company": company.name.capitalize(),
        "framework": style.framework,
        "storefront": company.the("storefront").name,
        "db": style.database,
        "health": style.health,
        "service": service.name,
        "SERVICE": service.variable.upper(),
        "variable": service.variable,
        "team": service.team.name,
        "namespace": service.namespace,
        "route": service.route,
        "noun": role.noun.replace("_", " "),
        "table": service.table,
        "key": role.key,
        "field": role.field,
        "refusal": role.refusal,
        "queue": service.queue,
        "retired": service.retired,
        "caller": next((each.name for each in service.callers), ""),
        "upstream": next((each.name for each in service.upstreams), ""),
        "vendor": "".join(service.vendors[:1]),
        "standby": "".join(service.vendors[1:]),
        "provider_flag": service.provider_flag,
    }


def filled(text: str, known: Mapping[str, object], draw: random.Random) -> str:
    return Template(_CHOICE.sub(lambda found: draw.choice(found[1].split("|")), text)).substitute(known)
