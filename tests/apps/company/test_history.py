import functools
import json
import random
import re
import sys
import types
from collections import Counter
from datetime import UTC, datetime
from unittest import mock

import pytest

from daytwo.apps.company import chores, edits, papers, repository, upkeep
from daytwo.apps.company.app import profile_of
from daytwo.apps.company.edits import Change
from daytwo.apps.company.framework import modules
from daytwo.apps.company.framework.service import App, Rejected
from daytwo.apps.company.habits import Habits
from daytwo.incidents.generator.levels import TIERS, difficulty
from daytwo.incidents.generator.scenarios import company_of
from daytwo.platform.blueprint import Pipeline
from daytwo.platform.delivery.builds import problem_in
from daytwo.platform.yaml_files import documents

NOW = 1_800_000_000
CASES = [("easy", 0), ("easy", 1), ("medium", 1), ("medium", 2), ("medium", 3)]


class Past:
    """A company's history, with one planted commit and three more claimed services."""

    def __init__(self, tier, seed, planted_text="real"):
        self.company = company = company_of(TIERS[tier], seed)
        self.tier, self.first = (
            difficulty(TIERS[tier]),
            repository.first_files(company, profile_of(company), False),
        )
        self.claimed = random.Random(seed).sample(company.needed, 4)
        site = self.claimed[0]
        planting = edits.appended(site.source, f"# {planted_text}\n"), edits.setting(site, "PLANTED", 1)
        self.planted = Change("planted", site.team.name, planting, 20, site.name)
        self.everyday, maker = upkeep.round_about(
            company,
            random.Random(seed),
            [self.planted],
            {each.name for each in self.claimed},
            self.tier.commits,
            self.tier.commits_today,
            self.first,
        )
        at_onset = maker.at_onset(("checkout", "backlog", "money")[seed % 3], 4)
        self.at_onset, self.files, self.commits = list(at_onset), dict(self.first), []
        history = sorted(self.everyday + papers.changes(company, NOW), key=lambda each: -each.days_ago)
        for change in history + self.at_onset[::-1]:
            changed = edits.applied(company, change.edits, self.files)
            self.commits.append((change, changed, self.files))
            self.files = self.files | changed

    def changed_by(self, change):
        return next(changed for each, changed, _ in self.commits if each is change)


past_of = functools.cache(Past)


@pytest.fixture(params=CASES, ids=str)
def past(request):
    return past_of(*request.param)


def test_every_commit_changes_something_and_leaves_what_builds_and_parses(past):
    style = past.company.style
    pipeline = Pipeline("", style.entry, frozenset((*modules.STANDARD, style.framework)), "", ())
    for change, changed, before in [(None, past.first, {}), *past.commits]:
        assert changed, change.subject
        files = before | changed
        for service in past.company.services:
            if service.source in changed:
                home = f"{service.folder}/"
                source = {p.removeprefix(home): text for p, text in files.items() if p.startswith(home)}
                assert problem_in(source, pipeline) is None
                assert f"/{service.name}:{source['VERSION'].strip()}\n" in files[service.manifest]
        for path in (each for each in changed if each.startswith("apps/")):
            first, *_ = documents(path, changed[path])
            if path == repository.flags_file(past.company):
                flags = json.loads(first["data"]["flags.json"])["flags"].values()
                assert all(each["defaultVariant"] in each["variants"] for each in flags)


def test_the_tier_says_how_many_commits_there_are(past):
    assert len(past.everyday) == past.tier.commits + 1
    assert sum(each.days_ago < 1 for each in past.everyday) == past.tier.commits_today
    assert len(past.at_onset) >= past.tier.commits_at_onset


def test_commits_at_the_onset_touch_apps_and_nothing_claimed(past):
    claimed = {path for each in past.claimed for path in (each.source, each.manifest)}
    for changed in map(past.changed_by, past.at_onset):
        assert any(path.startswith("apps/") for path in changed)
        assert not claimed & changed.keys()


def test_a_claimed_service_keeps_its_text(past):
    def steady(text):
        return re.sub(rf"from {past.company.style.framework} import .*|image: .*", "", text)

    for service in past.claimed:
        assert steady(past.files[service.source]).startswith(steady(past.first[service.source]))
        head, settings = steady(past.first[service.manifest]).split("env:\n")
        manifest = steady(past.files[service.manifest])
        assert manifest.startswith(head) and manifest.endswith(settings)


def test_nothing_follows_a_planted_commit_in_its_files(past):
    for path, text in past.changed_by(past.planted).items():
        assert past.files[path] == text


def test_claimed_services_have_as_many_commits_as_others():
    past, commits = past_of("medium", 2), Counter()
    claimed = {each.name for each in past.claimed}
    for seed in range(25):
        history, _ = upkeep.round_about(past.company, random.Random(seed), [], claimed, 60, 26, past.first)
        commits.update(each.service in claimed for each in history)
    assert commits[True] / commits.total() == pytest.approx(
        len(claimed) / len(past.company.services), rel=0.15
    )


def test_a_revert_restores_the_source_under_a_new_version():
    reverts = 0
    for past in (past_of(*case) for case in CASES):
        befores = {}
        for change, changed, before in past.commits:
            befores[change.service, f'Revert "{change.subject}"'] = before
            if original := befores.get((change.service, change.subject)):
                service, reverts = past.company.named(change.service), reverts + 1
                assert changed.get(service.source) in (None, original[service.source])
                version = f"{service.folder}/VERSION"
                assert changed.get(version) != original[version]
    assert reverts > 5


def test_twins_get_the_same_history():
    def log(past):
        return [(change.message, change.days_ago, sorted(changed)) for change, changed, _ in past.commits]

    assert log(past_of("medium", 1)) == log(Past("medium", 1, planted_text="a look-alike"))


def test_every_service_has_its_papers_and_the_repository_stays_small(past):
    habits = Habits.of(past.company)
    assert {"README.md", habits.codeowners} <= past.files.keys()
    for service in past.company.services:
        assert past.files[f"{service.folder}/README.md"].startswith("# ")
        assert past.files[habits.runbook(service)].startswith("# ")
        for folder in (habits.tickets, habits.postmortems):
            assert any(path.startswith(folder) and f"-{service.name}" in path for path in past.files)
    assert not [path for path, text in past.files.items() if re.search(r"\$\w|\[\[|``|\{%", text)]
    assert len(past.files) < 250 and sum(map(len, past.files.values())) < 400_000
    assert len(set(papers.memories(past.company))) == papers.MEMORIES


def loaded(company, service, source):
    """On a framework with no stores and no network."""
    framework = mock.Mock(App=type("App", (App,), {"made": []}), Rejected=Rejected, UpstreamError=OSError)
    framework.env = framework.flag = lambda name, default="unset": default
    framework.now = lambda: datetime.fromtimestamp(NOW, UTC)
    module = types.ModuleType(service.style.entry.removesuffix(".py"))
    with mock.patch.dict(sys.modules, {company.style.framework: framework}):
        exec(source, vars(module))
    return module, framework


def test_the_services_own_tests_and_tasks_pass_after_the_history(past):
    for service in past.company.services:
        module, framework = loaded(past.company, service, past.files[service.source])
        for task in module.app.starters + 2 * module.app.tasks:
            if task.__name__ != "preload":
                task()
        for text in Habits.of(past.company).tests(service).values():
            names = {}
            with mock.patch.dict(sys.modules, {service.style.framework: framework, module.__name__: module}):
                exec(text, names)
            names.get("setup_function", lambda: None)()
            assert [test() for name, test in names.items() if name.startswith("test_")]


@pytest.mark.parametrize("seed", [1, 2])
def test_all_chores_apply_to_one_service_in_any_order(seed):
    company, draw = company_of(2, seed), random.Random(seed)
    habits, files = Habits.of(company), repository.first_files(company, profile_of(company), False)
    for service in company.services:
        fitting = [each for each in chores.every() if chores.is_harmless(each, service, ())]
        by_group = {each.group or each.id: each for each in draw.sample(fitting, len(fitting))}
        for chore in sorted(by_group.values(), key=lambda each: bool(each.after)):
            known = chores.facts_for(chore, service, habits, (), draw)
            for edit in chores.edits_of(chore, service, habits, known, draw):
                edit(files)
        compile(files[service.source], service.source, "exec")
        assert documents(service.manifest, files[service.manifest])


@pytest.mark.parametrize("unclaimed", [0, 1])
def test_every_onset_of_a_long_shift_comes_with_innocent_commits(unclaimed):
    company = company_of(20, 3)
    files = repository.first_files(company, profile_of(company), False)
    free = [each for each in company.needed if each.shape == "recorder"][:unclaimed]
    claimed = {each.name for each in company.services if each not in free}
    _, maker = upkeep.round_about(company, random.Random(1), [], claimed, 0, 0, files)
    untouched = {each.source: files[each.source] for each in company.services if each not in free}
    for _ in range(200):
        made = maker.at_onset("checkout", 5, files)
        assert len(made) >= 2
        for change in made:
            changed = edits.applied(company, change.edits, files)
            assert changed
            files |= changed
    assert untouched.items() <= files.items()


def test_a_flag_that_somebody_has_turned_already_gives_no_empty_commit():
    company = company_of(20, 3)
    files = repository.first_files(company, profile_of(company), False)
    claimed = {each.name for each in company.needed if each.shape != "flags"}
    _, maker = upkeep.round_about(company, random.Random(1), [], claimed, 0, 0, files)
    optional = [each for each in company.services if each.role.is_optional]
    files |= edits.applied(company, [edits.flag(company, f"show-{each}", "off") for each in optional], files)
    made = maker.at_onset("checkout", 5, files)
    assert made and all(edits.applied(company, change.edits, files) for change in made)
