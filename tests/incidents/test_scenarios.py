"""What the generator draws, with no world."""

import itertools
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids, scenarios, shelf
from daytwo.incidents.generator.levels import TIERS
from daytwo.record.scenario import Family

EXAMPLE = Path(__file__).parents[2] / "examples/own-mechanism/closed_shop.py"


def drawn(tier="medium", split="test", count=120, seed=5, only=""):
    return list(itertools.islice(scenarios.draw_ids(TIERS[tier], split, seed, only), count))


@pytest.fixture(scope="module")
def medium():
    return [scenarios.scenario(name) for name in drawn()]


def test_there_are_32_mechanisms_of_every_family_and_disposition():
    ours = shelf.ours().values()
    assert len(ours) >= 32
    assert {each.family for each in ours} == set(get_args(Family))
    assert {each.disposition for each in ours} == {"resolved", "escalated", "stood_down"}
    assert [each.name for each in ours if not each.plays("temptation")] == []


def test_a_run_of_the_easy_tier_reaches_every_mechanism():
    assert {name.cause for name in drawn("easy", count=2 * len(shelf.ours()))} == shelf.ours().keys()


def test_twins_share_all_but_which_mechanism_is_real(medium):
    for one, other in zip(medium[::2], medium[1::2], strict=True):
        assert (one.seed, one.services, one.symptom) == (other.seed, other.services, other.symptom)
        places = [[(each.mechanism, each.site) for each in twin.placed] for twin in (one, other)]
        assert places[0] == [places[1][1], places[1][0], *places[1][2:]]
        assert "resolved" in (one.disposition, other.disposition) or one.disposition != other.disposition


def test_a_medium_cause_is_two_hops_away_among_look_alikes(medium):
    for scenario in medium:
        assert 15 <= len(scenario.services) <= 25 and len(scenario.placed) == 4
        assert scenario.cause.site not in (scenario.services[0].name, *scenario.services[0].calls)


def test_a_quarter_of_the_mechanisms_and_every_company_belong_to_one_split(medium):
    held_out = {name for name, kind in shelf.ours().items() if kind.is_held_out}
    assert 0.2 <= len(held_out) / len(shelf.ours()) <= 0.3
    train = [scenarios.scenario(name) for name in drawn(split="train")]
    assert not held_out & {each.mechanism for scenario in train for each in scenario.placed}
    assert Counter(each.split for each in train + medium) == {"train": 120, "test": 120}
    assert all(scenarios.split_of(each.seed) == each.split for each in train + medium)


def test_an_id_gives_the_same_scenario_in_another_process(medium):
    name = drawn(count=1)[0]
    script = (
        "from daytwo.incidents.generator import ids, scenarios; "
        f"print(scenarios.scenario(ids.parse({str(name)!r})).model_dump_json())"
    )
    elsewhere = os.environ | {"PYTHONHASHSEED": "77", shelf.FILES_VARIABLE: str(EXAMPLE)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=elsewhere, text=True)
    assert printed.strip() == medium[0].model_dump_json()


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("g1-medium-123/rounding-not-units", "is no generated episode"),
        ("g1-brutal-0123456789ab/rounding-not-units", "is no generated episode"),
        ("g999-easy-0123456789ab/rounding-not-units", "version 999 of the generator"),
        (f"g{ids.GENERATOR_VERSION}-easy-0123456789ab/runding-not-units", "rounding"),
        (f"g{ids.GENERATOR_VERSION}-easy-0123456789ab/rounding-not-memory-limit", "is no Scenario"),
    ],
)
def test_an_id_that_names_no_scenario_is_refused(name, why):
    with pytest.raises(UsageError, match=why):
        scenarios.scenario(ids.parse(name))


def test_an_own_mechanism_is_drawn_like_ours(monkeypatch):
    monkeypatch.setenv(shelf.FILES_VARIABLE, str(EXAMPLE))
    assert [name.cause for name in drawn(count=4, only="closed-shop")][::2] == ["closed-shop"] * 2


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"closed-shop"', '"Closed shop"', "`name` may hold"),
        ('"closed-shop"', '"shop-not-open"', "but not the word `not`"),
        ('"closed-shop"', '"rounding"', "another mechanism is called rounding"),
        ('"data"', '"weather"', "`family` must be one of pods"),
        ("def trail(", "def track(", "it needs the method `trail`"),
        ("(Mechanism):", ":", "holds no mechanism"),
        ("class ", "klass ", "cannot be listed"),
        ("    @classmethod\n", "", "needs @classmethod"),
        ("def prepare", "async def prepare", "`prepare` is never awaited"),
        ("    def prepare", "    traits = ('release')\n    def prepare", "Write ('release',)"),
        ("    def prepare", "    is_held_out = 'no'\n    def prepare", "True or False"),
        (
            "    def prepare",
            "    symptom = classmethod(lambda *_: 'slow')\n    def prepare",
            "one of checkout",
        ),
        ("    def prepare", "    claims = classmethod(lambda _, s: s.name)\n    def prepare", "give a set"),
        ("[each for each", "[each.name for each", "must give the company's services"),
        ("company.shaped", "company.shapes", "has no attribute 'shapes'\"), at line"),
        ("class Closed", "class Other(Mechanism): nmae = 'x'\nclass Closed", "Other: it needs a `name`"),
    ],
)
def test_a_mistake_in_an_own_mechanism_is_named(monkeypatch, tmp_path, old, new, why):
    (own := tmp_path / "own.py").write_text(EXAMPLE.read_text().replace(old, new))
    monkeypatch.setenv(shelf.FILES_VARIABLE, str(own))
    with pytest.raises(UsageError, match=re.escape(why)):
        shelf.every()


def test_the_docs_name_every_mechanism():
    page = (Path(__file__).parents[2] / "docs/incidents.md").read_text()
    section = page.split("### The mechanisms")[1].split("\n## ")[0]
    assert set(re.findall(r"(?m)^\| `([a-z-]+)`", section)) == shelf.ours().keys()
