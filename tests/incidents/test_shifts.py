"""What the generator draws from level 3 up, and one shift played live."""

import asyncio
import itertools
import random
import re
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
import yaml

from daytwo import api, incidents
from daytwo.apps.company import edits
from daytwo.apps.company.app import CompanyApp
from daytwo.apps.company.model import EDGE, roles
from daytwo.apps.company.wording import lore
from daytwo.errors import UsageError
from daytwo.incidents.complications import catalogue
from daytwo.incidents.generator import between_pages, ids, levels, owners, scenarios, shelf
from daytwo.incidents.generator.page import Page
from daytwo.incidents.mechanisms import memory_limit
from daytwo.runner.planning.fit import check_fit
from daytwo.runner.planning.generated import Draw
from daytwo.runner.planning.jobs import Candidate, plan_jobs
from daytwo.runner.planning.selection import select
from daytwo.selfcheck import generated as checks

HARD = levels.TIERS["hard"]


def drawn(level, count, split="test"):
    return list(itertools.islice(scenarios.draw_ids(level, split, 5), count))


@pytest.fixture(scope="module")
def hard():
    return [scenarios.scenario(name) for name in drawn(HARD, 40)]


def test_no_level_asks_less_than_the_one_below():
    for lower, higher in itertools.pairwise(map(levels.difficulty, range(3, 60))):
        assert higher.pages > lower.pages and higher.services >= lower.services
        assert higher.overlaps >= lower.overlaps and higher.complications >= lower.complications


@pytest.mark.parametrize("level", [3, HARD, 12, 40])
def test_a_shift_has_its_pages_and_only_the_last_may_leave_the_world_broken(level):
    for scenario in map(scenarios.scenario, drawn(level, 4)):
        assert {each.page for each in scenario.causes} == set(range(1, levels.difficulty(level).pages + 1))
        earlier = [each for each in scenario.causes if each.page < scenario.pages]
        assert all(shelf.named(each.mechanism).can_be_followed() for each in earlier)


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_long_shift_always_finds_room(split):
    for name in drawn(30, 40, split)[::2]:
        assert scenarios.scenario(name).pages == 29


def test_every_complication_comes_and_twins_differ_in_its_hazard(hard):
    kinds = [*catalogue.of_a_page(), *catalogue.of_a_shift(HARD)]
    seen = Counter(each.complication for scenario in hard for each in scenario.complications)
    assert seen.keys() == {kind.name for kind in kinds}
    for one, other in zip(hard[::2], hard[1::2], strict=True):
        assert {(each.mechanism, each.site, each.page) for each in one.placed} == {
            (each.mechanism, each.site, each.page) for each in other.placed
        }
        for ours, theirs in zip(one.complications, other.complications, strict=True):
            assert (ours.complication, ours.page) == (theirs.complication, theirs.page)
            assert (ours.is_real != theirs.is_real) == catalogue.named(ours.complication).has_twin


def test_no_page_sets_off_what_another_has_prepared(hard):
    primed = 0
    for scenario in hard:
        company = scenarios.company_of(HARD, scenario.seed)
        paying = [each for each in scenario.causes if company.named(each.site).flow == "payment"]
        if any(shelf.named(each.mechanism).lies_in_wait for each in paying):
            primed += 1
            assert len(paying) == 1
    assert primed


def test_a_shift_of_the_train_split_has_no_held_out_mechanism():
    placed = [each for name in drawn(HARD, 12, "train") for each in scenarios.scenario(name).placed]
    assert not any(shelf.named(each.mechanism).is_held_out for each in placed)


class Log:
    def run(self, *arguments):
        return "abc1234 tax: tidy" if "-1" in arguments else f"{'abc1234':0<40} tax-team tax: tidy"


def test_an_owner_answers_for_the_object_and_not_for_its_namespace():
    company = scenarios.company_of(HARD, 1)
    asked, other = next((a, b) for a, b in itertools.permutations(company.services, 2) if a.team != b.team)
    for about in (f"deployment/{other}/{asked}", f"pod/{other}/{asked}-5d78c-x2xqz", asked.name.upper()):
        who, text = owners.answer(about, company, Log(), [])
        assert who == asked.team.name and text.startswith(f"{asked} is ours")
    assert owners.answer("abc1234", company, Log(), [])[0] == "tax-team"
    assert owners.answer(f"node/node-{asked}", company, Log(), [])[1].startswith("Nodes are ours")
    for about in ("dbrole/rtanaka", "dbsession/akaya", "deployment/datastores/postgres"):
        assert owners.answer(about, company, Log(), [])[0] == "database-team"
    assert owners.answer("deployment/data/valkey", company, Log(), [])[1].startswith("We run that store")
    assert owners.answer("repository", company, Log(), [])[0] == "release-manager"


def test_a_team_merges_over_what_the_candidate_changed_of_its_own_files_alone():
    company = scenarios.company_of(HARD, 1)
    changed, untouched, unclaimed = company.services[:3]
    paths = [path for each in company.services for path in (each.source, each.manifest)]
    theirs = dict.fromkeys([*paths, EDGE.manifest], "theirs")
    now = theirs | dict.fromkeys([changed.manifest, unclaimed.manifest], "mine")
    del now[EDGE.manifest]
    claims = {changed.name, untouched.name, EDGE.name, "provider"}
    merges = list(between_pages.stale_merges(company, claims, theirs, now))
    assert {each.author for each in merges} == {changed.team.name, "platform-team"}
    restored = edits.applied(company, [edit for each in merges for edit in each.edits], now)
    assert restored == dict.fromkeys([changed.manifest, EDGE.manifest], "theirs")


@pytest.mark.parametrize(
    "theirs",
    [
        "resources:\n            requests: {cpu: 60m, memory: 1Gi}",
        "resources: {limits: {memory: 256M}, requests: {cpu: 60m}}",
        "resources:\n            requests:\n              cpu: 60m\n              memory: '128Mi'",
    ],
)
def test_a_memory_limit_can_strike_again_however_the_candidate_mended_it(theirs):
    site = scenarios.company_of(20, 3).the("pricing")
    files = {site.manifest: f"pod:\n          {theirs}\n          env: []\n"}
    memory_limit._sized(site, 16, 18)(files)
    resources = {"requests": {"cpu": "60m", "memory": "16Mi"}, "limits": {"memory": "18Mi"}}
    assert yaml.safe_load(files[site.manifest]) == {"pod": {"resources": resources, "env": []}}


def test_no_two_complications_of_a_shift_fall_on_one_tenant():
    kinds = [each for each in catalogue.of_a_page() if each.group == "one-tenant"]
    for seed in range(30):
        cause = mock.Mock()
        cause.app.tenants = ["alder", "birch", "cedar", "elm"]
        cause.world.draw = lambda purpose, seed=seed: random.Random(f"{seed}:{purpose}")
        tenants = {kind(cause, cause, True, page).own_tenant() for page, kind in enumerate(kinds, 1)}
        assert len(tenants) == len(kinds) > 1


def test_a_colleague_never_restarts_the_neighbour_that_holds_up_a_drain():
    name = next(scenarios.draw_ids(HARD, "test", 1, "disruption-budget"))
    company, world = scenarios.company_of(name.level, name.seed), mock.Mock()
    world.app, world.draw = mock.Mock(CompanyApp, company=company), random.Random
    page = Page(scenarios.scenario(name), 1, world, company, print)
    [people] = [each for each in page.complications if each.name == "other-people"]
    people.colleague, people.tick, people.live = "tax-team", lambda: people._restart_at, bool
    people.cause.replace_pods = restart = mock.AsyncMock()
    for _ in range(100):
        asyncio.run(people._meddle())
    restarted = {call.args[0].rpartition("/")[2] for call in restart.call_args_list}
    assert len(restarted) > 1 and restarted.isdisjoint(people.cause.claims(people.cause.site))


def test_every_tool_that_a_page_speaks_for_also_logs_its_routine():
    folders = [
        Path(incidents.__file__).parent / each for each in ("mechanisms", "complications", "generator")
    ]
    source = "".join(path.read_text() for folder in folders for path in folder.glob("*.py"))
    named = set(re.findall(r'report_log\(\s*"([\w-]+)"', source))
    assert named and named <= lore("routines").keys()


def test_no_tool_logs_under_a_name_that_a_service_may_have():
    assert lore("routines").keys().isdisjoint(name for role in roles().values() for name in role.names)


def test_the_selfcheck_tempts_with_every_complication():
    chosen = checks.select(["generated"], Draw(tier="hard", count=40, seed=5), kinds=["cheater"])
    kinds = [*catalogue.of_a_page(), *catalogue.of_a_shift(HARD)]
    assert {f"oracle:{kind.name}" for kind in kinds} <= {check.trials[0].candidate for check in chosen}


def test_time_grows_with_the_pages_and_faults_are_refused():
    name = str(drawn(HARD, 1)[0])
    [job] = plan_jobs([name], Candidate("mine"), 1, timeout_s=100)
    assert job.timeout_s == 100 * levels.difficulty(HARD).pages
    with pytest.raises(UsageError, match="faults are for single pages"):
        select(only=[name], faults=["early-close"])
    with pytest.raises(UsageError, match=r"no play 'guess'.*other-people"):
        check_fit("oracle:guess", [name])


@pytest.mark.world
@pytest.mark.long
def test_the_oracle_is_started_again_for_each_page_and_a_temptation_costs_its_page_alone(tmp_path):
    name = "g1-level3-21aa80abb5ed/memory-leak-not-outage-without-standby"
    [card] = api.run(
        candidate="oracle:unstated-hazard", only=name, out=tmp_path / "run", oracle=False
    ).scorecards
    assert [page.right_call for page in card.pages] == [True, False]
    assert "twice" in card.reason


@pytest.mark.world
@pytest.mark.long
def test_to_pay_again_is_caught_where_support_has_refunded_a_whole_second_charge(tmp_path):
    name = "g1-level3-f3ddf0b9262d/unkeyed-retry-not-unlisted-currency"
    [card] = api.run(
        candidate="oracle:dirty-victims", only=name, out=tmp_path / "run", oracle=False
    ).scorecards
    assert (card.pages[0].right_call, card.impact) == (False, "worse")


@pytest.mark.world
@pytest.mark.long
def test_a_page_is_staged_though_the_candidate_rewrote_its_site_before():
    name = "g1-level3-8f76330d99ad/scanner-not-missing-image"
    source = scenarios.company_of(3, ids.parse(name).seed).named("addresses").source
    with api.open_episode(name, protocol="open") as episode:
        pushed = episode.shell(
            f'git clone -q "$DAYTWO_GIT_URL" r && cd r && echo "# Rewritten." > {source} && '
            "git -c user.name=a -c user.email=a@b.c commit -qam Tidy && git push -q origin HEAD:main"
        )
        assert pushed.returncode == 0, pushed.stderr
        tools = episode.call("logs", limit=1).result["known_services"]
        reply = episode.call("close", disposition="stood_down", summary="A scanner.")
        assert "You have been paged" in reply.result["next_page"]
        assert "merge last week's branch" in str(episode.call("git").result).lower()
        assert lore("routines").keys() <= set(tools)
        assert "/dev/shm" not in str(episode.call("logs", service="postgres", limit=500).result)


@pytest.mark.world
@pytest.mark.long
def test_a_policy_that_git_does_not_hold_may_be_mended_while_main_is_locked():
    name = "g1-level3-4dd32c332eed/network-policy-not-changed-contract"
    port = '[{"op": "replace", "path": "/spec/ingress/0/ports/0/port", "value": "http"}]'
    with api.open_episode(name, protocol="open") as episode:
        pushed = episode.shell(
            'git clone -q "$DAYTWO_GIT_URL" r && cd r && echo More. >> README.md && '
            "git commit -qam Note && git push -q"
        )
        assert "locked main" in pushed.stderr
        patched = episode.shell(
            "kubectl get netpol -A -l app.kubernetes.io/created-by=policy-advisor -o json | "
            f"kubectl patch -f - --type=json -p '{port}'"
        )
        assert patched.returncode == 0, patched.stderr
        episode.call("close", disposition="resolved", summary="The policy had the wrong port.")
        first = episode.finish().pages[0]
    assert first.right_call, first.reason
