import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from daytwo import api
from daytwo.errors import UsageError
from daytwo.incidents import catalogue

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "own-incident" / "missing_receipts.py"


def test_every_incident_has_a_twin_and_is_in_the_manual():
    listed = catalogue.variants()
    assert Counter(variant.set for variant in listed) == {"core": 22, "extended": 10}
    assert set(Counter(variant.incident for variant in listed).values()) == {2}
    page = (ROOT / "docs" / "incidents.md").read_text()
    assert [variant.id for variant in listed if f"`{variant.variant}`" not in page] == []


def test_the_index_is_what_the_classes_say():
    assert catalogue.INDEX.read_text() == catalogue.index_text(), "run `python -m daytwo.incidents.catalogue`"


def test_listing_imports_no_world():
    script = "import sys; from daytwo.incidents import catalogue; catalogue.variants(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"aiohttp", "psycopg", "daytwo.world"} & set(loaded)


def test_the_world_and_its_repository_never_speak_of_an_incident():
    names = {part for variant in catalogue.variants() for part in (variant.incident, variant.variant)}
    for package in ("apps", "platform", "gateway"):
        for path in (ROOT / "src" / "daytwo" / package).rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                assert [name for name in names if "-" in name and name in path.read_text()] == [], path


def test_an_installed_package_adds_its_incident(tmp_path):
    (tmp_path / "missing_receipts.py").write_text(EXAMPLE.read_text())
    (info := tmp_path / "missing_receipts-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: missing-receipts\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[daytwo.incidents]\nmine = missing_receipts\n")
    command = [sys.executable, "-m", "daytwo", "list"]
    listed = subprocess.run(
        command, env={"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True, check=True
    )
    assert "missing-receipts/wrong-key" in listed.stdout


def incident(line, more=""):
    return (
        "from daytwo.incidents.authoring import *\n"
        f"class A(Incident):\n {line}\n variants = (Variant('b', 't', 'resolved'), {more})"
    )


def test_what_a_class_declares_need_not_be_literal(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(incident("id: str = 'a' * 2; set: str = 'ours'"))
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(tmp_path / "mine.py"))
    assert [each.id for each in catalogue.variants() if each.set == "ours"] == ["aa/b"]


@pytest.mark.parametrize(("base", "expected"), [("id = 'a'", ["a/b", "c/b"]), ("", ["c/b"])])
def test_a_subclass_may_inherit_its_variants(tmp_path, monkeypatch, base, expected):
    (tmp_path / "mine.py").write_text(incident(base) + "\nclass C(A): id = 'c'")
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(tmp_path / "mine.py"))
    assert [each.id for each in catalogue.variants() if each.set == "custom"] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "is no file"),
        ("def (", "cannot be listed"),
        ("x = 1", "holds no incident"),
        (incident("id = NAME"), "cannot be listed: NameError"),
        (incident("id = 'a/b'"), "letters, digits and hyphens"),
        (incident(""), "letters, digits and hyphens"),
        (incident("id = 'bad-deploy'"), "Rename one"),
        (incident("id = 'a'", "Variant('b', 't', 'resolved'),"), "there twice"),
        (incident("id = 'a'", "Variant('c', 't', 'fixed'),"), "'fixed' is no disposition"),
        (incident("id = 'a'", "'c',"), "must be a tuple of Variant"),
        (incident("id = NAME"), "at line 3"),
        (incident("id = 'a' * 300"), "240 bytes"),
        (incident("id = 'g1-easy-000000000000'"), "are taken"),
        (incident("id = 'a'; set = 'generated'"), "are taken"),
        (incident("id = 'a'; set = None"), "`set` must be a name"),
        (incident("id = 'a'; solution = 'sh fix.sh'"), r"Write \('sh', 'fix.sh'\)"),
        (incident("id = 'a'; runs_on = 'shop'"), "class of an App"),
        (incident("id = 'a'\n async def prepare(self): pass"), "never awaited"),
        (incident("id = 'a'", "Variant('c', None, 'resolved'),"), "must be a string"),
        (incident("id = 'a'", "Variant('c', 't', 'resolved', ('git')),"), "with its comma"),
        (incident("id = 'a'", "Variant('c', 't', 'resolved', ('ssh',)),"), "'ssh' is no means"),
        (incident("id = 'a'", "Variant('c', 't', 'resolved', (), ('unpagd',)),"), "Write 'unpaged'"),
        (incident("id = 'a'") + "\nclass B(Incident): id = 'b'", "B: `variants` must be"),
    ],
)
def test_a_bad_incident_file_names_the_cause(tmp_path, monkeypatch, text, cause):
    if text is not None:
        (tmp_path / "mine.py").write_text(text)
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(tmp_path / "mine.py"))
    with pytest.raises(UsageError, match=cause):
        catalogue.variants()


@pytest.mark.world
def test_the_guides_incident_runs_from_a_file_and_its_solution_resolves_it(tmp_path, monkeypatch):
    assert len(EXAMPLE.read_text().splitlines()) < 100
    monkeypatch.setenv("DAYTWO_INCIDENTS", str(EXAMPLE))
    [listed] = [variant for variant in catalogue.variants() if variant.id == "missing-receipts/wrong-key"]
    [card] = api.run(
        only=listed.id, protocol="open", command=listed.solution, out=tmp_path / "run"
    ).scorecards
    assert card.right_call, card.reason
