"""What goes to a model: the case, redacted and filtered to a budget of tokens."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice

from daytwo.errors import UsageError
from daytwo.rca.blame import Blame
from daytwo.rca.case import Case
from daytwo.rca.causes.changes import trouble_of
from daytwo.rca.causes.leads import Clue
from daytwo.rca.causes.ranking import Suspicion, rank
from daytwo.rca.logs.times import iso
from daytwo.rca.scene_digest import scene_sections
from daytwo.rca.suspects import Suspect, rank_commits
from daytwo.rca.timeline import Finding
from daytwo.rca.wording import counted, estimate_tokens, one_line, shortened

SMALLEST_BUDGET = 1200
_COMMIT_SHARE = 0.35
_SCENE_SHARE = 0.5
_MOST_COMMITS = 8


@dataclass(frozen=True)
class Digest:
    instructions: str
    text: str
    lines: dict[Finding | Clue, str]
    """The redacted text of each finding and clue that was sent."""
    suspects: list[Suspect]


def build_digest(case: Case, budget: int) -> Digest:
    if budget < SMALLEST_BUDGET:
        raise UsageError(
            f"a token budget of {budget} leaves no room for logs. Give at least {SMALLEST_BUDGET}."
        )
    instructions = files("daytwo.rca").joinpath("prompt.md").read_text("utf-8").strip()
    overview = _overview(case)
    room = budget - estimate_tokens(instructions + overview) - 60
    ranked = rank(case)
    suspects, commits = _commits(case, ranked, int(room * _COMMIT_SHARE))
    room -= estimate_tokens(commits)
    clues, scene = scene_sections(case, ranked, int(room * (_SCENE_SHARE if case.by_level else 1)))
    room -= estimate_tokens(scene)

    lines: dict[Finding | Clue, str] = {}
    entries: dict[Finding, str] = {}
    for finding in islice(_by_priority(case, ranked), max(budget // 10, 200)):
        text = _text(case, finding, min(room, 500))
        entry = f"{_heading(case, finding)} | {text}"
        if (cost := estimate_tokens(entry) + 1) <= room:
            room -= cost
            lines[finding], entries[finding] = text, entry
    left_out = len(case.timeline.findings) - len(lines)
    logs = [entries[finding] for finding in sorted(entries, key=lambda each: each.onset)]
    heading = f"LOGS ({counted(len(lines), 'pattern')}; {left_out:,} lesser ones left out)"
    text = "\n".join(
        [
            overview,
            "",
            *filter(None, [scene]),
            heading,
            *logs,
            "",
            "COMMITS",
            commits or "None are known.",
            "",
            "END OF DIGEST",
        ]
    )
    return Digest(instructions, text, lines | clues, suspects)


def _overview(case: Case) -> str:
    timeline = case.timeline
    times = [time for file in case.files for time in (file.first, file.last) if time]
    span = f" from {iso(min(times))} to {iso(max(times))}" if times else " with no times"
    services = shortened(one_line(case.redact(", ".join(sorted(case.graph.names.services)))), 400)
    onset = "No new trouble stands out in the logs."
    if timeline.outbreaks and timeline.outbreaks[0].began_earlier:
        onset = "The heaviest trouble is there from the first lines: these logs may start after the onset."
    elif timeline.outbreaks:
        time = timeline.outbreaks[0].onset
        onset = f"The heaviest new trouble begins at {iso(time)}." if time else "There is new trouble."
    return f"DIGEST\n{counted(sum(case.by_level.values()), 'record')}{span}.\nServices: {services}\n{onset}"


def _by_priority(case: Case, ranked: list[Suspicion]) -> Iterator[Finding]:
    """Each kind of line takes turns, so that a flood of errors cannot push out a deploy or a recovery."""
    findings, outbreaks = case.timeline.findings, case.timeline.outbreaks
    onset = (outbreaks[0].onset if outbreaks else None) or 0.0
    near_onset = sorted(findings, key=lambda each: abs(each.onset - onset))
    nearest = Blame(outbreaks[0], case.graph.names).nearest_first if outbreaks else []
    fresh = [each for each in findings if each.kind == "trouble" and each.trend != "steady"]
    routine = [each for each in near_onset if each.kind == "routine"]
    queues = [
        (
            link
            for each in ranked[:3]
            for lead in each.leads
            for link in lead.chain
            if isinstance(link, Finding)
        ),
        iter(nearest),
        iter(sorted(fresh, key=lambda each: abs(each.onset - (onset - 60)))),
        (each for each in near_onset if each.kind == "change"),
        (each for each in near_onset if each.kind == "recovery"),
        iter(fresh),
        (each for each in routine if each.trend != "steady" or each.count <= 2),
        (each for each in findings if each.kind == "trouble" and each.trend == "steady"),
        iter(sorted(routine, key=lambda each: -each.count)),
    ]
    seen: set[Finding] = set()
    alike: Counter[str] = Counter()
    while queues:
        for queue in list(queues):
            finding = next(
                (each for each in queue if each not in seen and alike[each.pattern.template] < 4), None
            )
            if finding is None:
                queues.remove(queue)
                continue
            seen.add(finding)
            alike[finding.pattern.template] += 1
            yield finding


def _heading(case: Case, finding: Finding) -> str:
    pattern = finding.pattern
    first = finding.onset if finding.kind == "change" else pattern.earliest.time
    parts = [iso(first)[5:] if pattern.timed else "-", finding.service, pattern.level]
    if finding.kind == "change":
        return one_line(case.redact(" ".join([*parts, "change"])))
    parts += [f"x{pattern.count}", finding.trend]
    if pattern.timed and finding.trend in ("surge", "slower"):
        parts.append(f"from {iso(finding.onset)[11:]}")
    if pattern.timed and pattern.count > 1 and not finding.ongoing:
        parts.append(f"until {iso(pattern.last)[11:]}")
    if finding.kind == "trouble" and 0 < len(pattern.instances) <= 2:
        parts.append("on " + ",".join(sorted(pattern.instances)))
    return one_line(case.redact(" ".join(parts)))


def _text(case: Case, finding: Finding, length: int) -> str:
    sample = finding.sample
    text = shortened(case.redact(sample.text), max(length, 120) if finding.kind == "trouble" else 240)
    if finding.kind == "trouble" and sample.detail and length >= 300:
        text += " | " + shortened(one_line(case.redact(sample.detail)), 240)
    return text


def _commits(case: Case, suspicions: list[Suspicion], room: int) -> tuple[list[Suspect], str]:
    trouble = trouble_of(suspicions[0].related if suspicions else [], case)
    ranked = rank_commits(case.history, case.timeline, trouble, case.scene.changes)[:_MOST_COMMITS]
    entries: dict[str, list[str]] = {}
    for suspect in ranked:
        commit = suspect.commit
        shipped = "deployed" if suspect.deployed else "no evidence of a deploy"
        message = shortened(one_line(case.redact(commit.message[:5000])), 200)
        heading = f"commit {commit.sha[:10]} {iso(commit.time)} ({shipped}) {message}"
        if estimate_tokens(heading) < room * (0.5 if entries else 1):
            room -= estimate_tokens(heading) + 1
            entries[commit.sha] = [heading]
    chosen = [suspect for suspect in ranked if suspect.commit.sha in entries]
    for place, suspect in enumerate(chosen):
        share = room if place == len(chosen) - 1 else room // 2
        for line in _diff_lines(case, suspect):
            if (cost := estimate_tokens(line) + 1) > share - 8:
                entries[suspect.commit.sha].append("| (cut)")
                room -= 5
                break
            share, room = share - cost, room - cost
            entries[suspect.commit.sha].append(line)
    chosen.sort(key=lambda suspect: suspect.commit.time)
    return chosen, "\n".join(line for suspect in chosen for line in entries[suspect.commit.sha])


def _diff_lines(case: Case, suspect: Suspect) -> Iterator[str]:
    # Short files first: the setting that matters is rarely in the generated file beside it.
    for path, lines in sorted(suspect.commit.changes_by_path().items(), key=lambda change: len(change[1])):
        yield f"| file {one_line(case.redact(path))}"
        for line in case.redact("\n".join(lines[:400])).split("\n") if lines else ():
            yield f"| {line[:1]}{shortened(one_line(line[1:]), 200)}"
