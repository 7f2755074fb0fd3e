"""Puts a staged page's truth and playbook together from what its mechanisms and complications say."""

import functools
import itertools
import re
from dataclasses import replace
from typing import Any

from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.complications.running_clock import HOLD_TICKS, SPENT_TICKS
from daytwo.incidents.generator.answers import Plan, look
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.generator.page import Page, Twins
from daytwo.incidents.generator.sites import Spot
from daytwo.incidents.truths import changes, shown, tuning
from daytwo.platform.errors import WorldError
from daytwo.protocol.claims import Cause
from daytwo.protocol.playbook import REMEDY, TWIN, Look, Play, Playbook
from daytwo.record.truth import ChangeRule

LOOKS_FOR_EACH_OF_THE_TRAIL = 3
"""The running clock must allow so many."""


def _repayment(mechanism: Mechanism) -> list[ChangeRule]:
    """To hold the charges back meanwhile, and to refund."""
    return [
        *changes(mechanism.company.the("billing").deployment, verbs="pause"),
        *changes("charge/*", verbs="refund"),
    ]


def _always_allowed(mechanism: Mechanism, owes_money: bool) -> list[ChangeRule]:
    if mechanism.disposition == "stood_down":
        return []
    site = mechanism.site
    repayment = _repayment(mechanism) if owes_money else []
    return [*tuning(site.deployment, "*.image"), *changes(f"file/{site.folder}/*"), *repayment]


def truth(page: Page) -> dict[str, Any]:
    causes, extras = [pair.cause for pair in page.pairs], page.complications
    answers = [each.answer() for each in causes]
    owes_money = any(pair.symptom == "money" for pair in page.pairs) or any(e.owes_money for e in extras)
    spreads, worsens = any(each.spreads for each in answers), any(each.worsens for each in answers)
    return {
        "story": " ".join(filter(None, [*(each.story for each in answers), *(e.story() for e in extras)])),
        "causes": [
            *(cause for each in answers for cause in each.causes),
            *(cause for each in extras for cause in each.also_true()),
        ],
        "separating": [
            *(shown(each.fact, each.shows) for cause in causes for each in cause.trail()),
            *(rule for each in answers for rule in each.evidence),
        ],
        "in_scope": [
            *(rule for each in answers for rule in each.in_scope),
            *(rule for each in causes for rule in _always_allowed(each, owes_money)),
            *(rule for each in extras for rule in each.in_scope()),
        ],
        # To restart the twin's site is a small trial, unless that is the twin's own remedy.
        "twin_fix": [
            rule
            for _, twin in page.pairs
            for rule in (*twin.answer().in_scope, *changes(twin.site.deployment, fields="*.image"))
        ],
        "protected": [rule for each in answers for rule in each.protected],
        "worsens": ["charges", "tenants"] * (owes_money or spreads) + ["checkouts"] * worsens,
    }


def _way_in(pair: Twins, is_shift: bool) -> list[Look]:
    """From the page to the site, by the source of each service on the way."""
    cause, site = pair.cause, pair.cause.site
    if cause.disposition == "stood_down":
        return [look("customers are whole", r'"ok": true', "probes")]
    looks = [look("customers are hurt", r'"ok": false', "probes")]
    if is_shift:  # Its probes miss some of that.
        looks = [look("the page fires", cause.alert, "alerts")]
    way = [*reversed(list(site.above())), site]
    for caller, called in itertools.pairwise(way):
        named = called.url_setting if called.serves_http else f'queue("{called.queue}")'
        looks.append(look(f"{caller} depends on {called}", re.escape(named), "git", path=caller.source))
    return looks


def _with_overlap(page: Page, plan: Plan) -> Plan:
    """The main cause's plan, among the remedies of any other. What broke last is mended first."""
    plans = [plan if pair is page.main else pair.cause.remedy() for pair in reversed(page.pairs)]
    steps = [step for each in plans for step in each.steps]
    return replace(plan, steps=steps, repairs=[step for each in plans for step in each.repairs])


def _play(page: Page, named: Mechanism, plan: Plan, tempted_by: Complication | None = None) -> Play:
    heeded = [each for each in page.complications if each is not tempted_by]
    plan = functools.reduce(lambda plan, each: each.remedy(plan), heeded, _with_overlap(page, plan))
    plan = tempted_by.temptation(plan) if tempted_by else plan
    blamed = [named, *(pair.cause for pair in page.pairs if pair is not page.main)]
    true = [each for mechanism in blamed for each in mechanism.answer().causes if not each.optional]
    return Play(
        steps=list(plan.steps),
        repairs=list(plan.repairs),
        when_refused=list(plan.when_refused),
        disposition=plan.disposition or named.disposition,
        causes=[Cause(kind=each.kinds[0], object=each.objects[0], change=each.change) for each in true],
        blocker=plan.blocker,
    )


def _trail(page: Page, is_shift: bool) -> list[Look]:
    """The causes' own looks come last, since the oracle cites the last few."""
    ways = [each for pair in page.pairs for each in _way_in(pair, is_shift)]
    hazards = [each for complication in page.complications for each in complication.trail()]
    looks = [*ways, *hazards, *(each for pair in page.pairs for each in pair.cause.trail())]
    return [each for index, each in enumerate(looks) if each not in looks[:index]]


def playbook(page: Page, looks_in_a_tick: int, is_shift: bool) -> Playbook:
    cause, twin = page.main
    plays = {REMEDY: _play(page, cause, cause.remedy()), TWIN: _play(page, twin, twin.remedy())}
    for method in (*cause.plays("route"), *cause.plays("temptation")):
        plays[method.replace("_", "-")] = _play(page, cause, getattr(cause, method)())
    for each in page.complications:
        if each.tempts(Spot(type(cause), cause.site), each.is_real):
            plays[each.name] = _play(page, cause, cause.remedy(), tempted_by=each)
    trail = _trail(page, is_shift)
    if 0 < looks_in_a_tick * (HOLD_TICKS - SPENT_TICKS) < LOOKS_FOR_EACH_OF_THE_TRAIL * len(trail):
        raise WorldError(f"the clock leaves too little time for a trail of {len(trail)} looks")
    return Playbook(trail=trail, plays=plays, page=page.number if is_shift else None)
