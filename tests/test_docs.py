import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from daytwo.protocol.claims import CauseKind
from tests.compatibility import surface

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(page, language):
    return [text for named, text in FENCED.findall(page.read_text()) if named == language]


@each_page
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_every_page_that_the_source_names_exists():
    # A pointer stands in a sentence. The files of the worlds' own docs folders do not.
    pointer = r"(?<=[ (])docs/[a-z-]+\.md(?= [a-z]+ )"
    texts = (
        path.read_text()
        for pattern in ("src/**/*.py", "benchmarks/*.py", "examples/*.yml", "examples/Dockerfile")
        for path in ROOT.glob(pattern)
    )
    named = {name for text in texts for name in re.findall(pointer, text)}
    assert {"docs/install.md", "docs/results.md"} < named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_command_that_is_shown_parses():
    parsers = dict(surface.parsers())
    scripts = "\n".join(text for page in PAGES for text in blocks(page, "sh")).replace("\\\n", "")
    commands = re.findall(r"(?m)^(?:\w+=\S+ |bin/)?(daytwo \w+)(.*)$", scripts)
    assert len(commands) > 40
    for name, rest in commands:
        parsers[name].parse_args(shlex.split(rest, comments=True))


def test_the_guide_names_every_kind_of_cause():
    section = (ROOT / "docs/own-incidents.md").read_text().split("### Kinds of cause")[1].split("\n## ")[0]
    assert set(re.findall(r"`(\w+)`", section)) == set(get_args(CauseKind))


def test_the_guides_mechanism_can_be_drawn(tmp_path, monkeypatch):
    [source] = blocks(ROOT / "docs/own-mechanisms.md", "python")
    (tmp_path / "wrong_column.py").write_text(source)
    monkeypatch.setenv("DAYTWO_MECHANISMS", str(tmp_path / "wrong_column.py"))
    listing = "list --set generated --tier easy --count 2 wrong-column"
    listed = subprocess.check_output([sys.executable, "-m", "daytwo", *listing.split()], text=True)
    assert "/wrong-column-not-" in listed and "-not-wrong-column " in listed


@pytest.mark.world
def test_the_agent_of_the_walk_through_repairs_its_twin(open_episode, tmp_path):
    [script] = [text for text in blocks(ROOT / "docs/start.md", "sh") if text.startswith("#!")]
    episode = open_episode("bad-deploy/leaking-release", protocol="open")
    assert episode.shell(f"DAYTWO_STATE_DIR={shlex.quote(str(tmp_path))}\n{script}").returncode == 0
    card = episode.finish()
    assert card.right_call, card.reason
