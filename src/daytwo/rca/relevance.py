"""How much a commit's change has to do with the trouble."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from daytwo.rca import edits
from daytwo.rca.history import Commit
from daytwo.rca.terms import name_stems, stems, terms
from daytwo.rca.timeline import Finding, Timeline
from daytwo.rca.vocabulary import Symptom

_NOT_RUN = re.compile(
    r"(?i)\.(?:md|rst)$|(?:^|/)(?:docs?|tests?|__tests__|\.github)/|(?:^|/)test_|[._](?:test|spec)\."
)
_CODE = re.compile(r"[-+]\s*+(?!#|//|/?\*|--).*\w")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")
_LONG_NUMBER = re.compile(r"(?<![\w.-])(?!19|20)\d{4,5}(?![\w-]|\.\d)")
_CALL = re.compile(r"\b([A-Za-z_]\w{5,})\(")
_MOST_LINES = 600


@dataclass(frozen=True)
class Trouble:
    """What a commit is compared with."""

    findings: list[Finding]
    clues: list[str]
    """What sources other than the logs show."""
    symptoms: list[Symptom]
    services: list[str]
    onset: float | None
    first_sign: float | None
    """The onset, or the earlier time at which a metric began to move."""

    @property
    def text(self) -> str:
        return "\n".join(
            [*(f"{each.sample.text}\n{each.sample.detail}" for each in self.findings), *self.clues]
        )


class Patch:
    """The part of a commit that can affect production."""

    def __init__(self, commit: Commit) -> None:
        changes = {
            path: hunks for path, hunks in commit.changes_by_path().items() if not _NOT_RUN.search(path)
        }
        lines = [line[:300] for hunks in changes.values() for line in hunks if line[0] in "+-@"][:_MOST_LINES]
        self.paths = list(changes)
        self.text = "\n".join([commit.subject, *changes, *lines]) if changes else ""
        # A line that only moved, or that a comment holds, changes nothing.
        moved = {line[1:].strip() for line in lines if line[0] == "-"}
        moved &= {line[1:].strip() for line in lines if line[0] == "+"}
        self.lines = [line for line in lines if _CODE.match(line) and line[1:].strip() not in moved][:200]
        removed, added = ("\n".join(line for line in self.lines if line[0] == sign) for sign in "-+")
        self.retuned = edits.retuned(self.lines)
        self.dropped_calls = set(_CALL.findall(removed)) - set(_CALL.findall(added))
        # A word that is there before and after says where the change is, but not that anything differs.
        self.kept = (terms(removed).keys() & terms(added).keys()) - terms("\n".join(self.retuned)).keys()


class Comparison:
    def __init__(self, timeline: Timeline, trouble: Trouble, patches: list[Patch]) -> None:
        self._text, self._symptoms = trouble.text, trouble.symptoms
        self._trouble = terms(re.sub(r"(?m)^(?:at |File ).*", "", self._text))
        usual = [each for each in timeline.findings if each.trend == "steady"][:500]
        self._usual = terms("\n".join(each.sample.text for each in usual))
        self._names = {" ".join(stems(name)) for name in timeline.lines_by_service}
        self._names |= {stem for name in timeline.lines_by_service for stem in name_stems(name)}
        self._sharing = Counter(term for patch in patches for term in terms(patch.text))

    def relevance(self, patch: Patch) -> tuple[float, list[str]]:
        """From 0 up; 2 is enough to link a commit that shipped. With the reasons."""
        if not patch.text:
            return 0.0, ["it changes only documents, tests or CI"]
        bonds = [
            self._words(patch),
            self._frame(patch),
            self._kind(patch),
            self._setting(patch),
            self._call(patch),
        ]
        return sum(weight for weight, _ in bonds), [reason for weight, reason in bonds if weight >= 0.7]

    def _words(self, patch: Patch) -> tuple[float, str]:
        own = terms(patch.text)
        weights = {
            term: (2.0 if " " in term else 0.7)
            * (0.3 if term in self._usual else 1)
            * (0.5 if term in patch.kept else 1)
            / self._sharing[term] ** 0.5
            for term in own
            if term in self._trouble and term not in self._names
        }
        # A port or a limit is as telling as a name.
        numbers = set(_LONG_NUMBER.findall("\n".join(patch.lines))) & set(_LONG_NUMBER.findall(self._text))
        own, weights = (
            own | {each: each for each in numbers},
            weights | dict.fromkeys(sorted(numbers)[:2], 1.0),
        )
        shared = [own[term] for term in sorted(weights, key=lambda term: -weights[term])[:3]]
        # A large change shares words with anything.
        weight = min(sum(weights.values()) / max(1.0, len(own) / 80) ** 0.5, 6.0)
        return weight, f"its change and the new errors share {', '.join(shared)}"

    def _frame(self, patch: Patch) -> tuple[float, str]:
        names = (PurePosixPath(path).name for path in patch.paths)
        framed = (name for name in names if re.search(rf"\b{re.escape(name)}(?::\d|\", line)", self._text))
        return next(((2.5, f"{name} is in the stack trace") for name in framed), (0.0, ""))

    def _kind(self, patch: Patch) -> tuple[float, str]:
        fits = [
            (
                min(len(set(re.findall(each.changes, patch.text.lower()))), 2)
                * min(max(each.depth, 1), 2)
                / 2,
                each.name,
            )
            for each in self._symptoms
            if each.changes
        ]
        weight, name = max(fits, default=(0.0, ""))
        return weight, f"it is the kind of change behind {name} trouble"

    def _setting(self, patch: Patch) -> tuple[float, str]:
        """A new value for a setting that the trouble is about, all the more if that value shows."""
        best = 0.0, ""
        for line, new_value in patch.retuned.items():
            words = terms(line).keys() & self._trouble.keys() - self._names
            numbers = set(_NUMBER.findall(new_value)) - {"0", "1"}
            showing = (each for each in self._text.split("\n") if words & terms(each).keys())
            if words and numbers and any(numbers & set(_NUMBER.findall(each)) for each in showing):
                return 2.5, f"the value that it sets, {min(numbers)}, is seen in the trouble"
            if words or self._fits(line):
                best = 1.0, "it gives a new value to a setting that bears on the trouble"
        return best

    def _call(self, patch: Patch) -> tuple[float, str]:
        for name in sorted(patch.dropped_calls):
            if len(terms(name).keys() & self._trouble.keys()) >= 2:
                return 1.0, f"it drops a call of {name}"
        return 0.0, ""

    def _fits(self, line: str) -> int:
        return sum(bool(each.changes and re.search(each.changes, line.lower())) for each in self._symptoms)

    def key_lines(self, patch: Patch) -> list[str]:
        """The one or two changed lines that have most to do with the trouble."""
        bonds = {
            line: self._fits(line) + len(terms(line).keys() & self._trouble.keys()) for line in patch.lines
        }
        best: list[str] = []
        for line in sorted(bonds, key=lambda line: (-bonds[line] - (line in patch.retuned), line[0] != "-")):
            is_new = edits.counterpart(line, patch.lines) not in best
            if len(best) < 2 and is_new and (bonds[line] or len(bonds) <= 4):
                best.append(line)
        return best
