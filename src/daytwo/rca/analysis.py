"""From a case to issues, by the rules or by one model call. Users and the benchmark both come here."""

from dataclasses import dataclass, field
from typing import Any

from daytwo.rca import rules
from daytwo.rca.case import Case
from daytwo.rca.digest import build_digest
from daytwo.rca.issues import Candidate, Issue
from daytwo.rca.logs.times import iso
from daytwo.rca.model import RULES, Model, Usage, ask
from daytwo.rca.reply import read_reply
from daytwo.rca.store import Project

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Analysis:
    case: Case
    provider: str
    issues: list[Issue]
    warnings: list[str]
    usage: list[Usage] = field(default_factory=list)

    @property
    def starts_after_onset(self) -> bool:
        outbreaks = self.case.timeline.outbreaks
        if not (self.found and outbreaks) or self.issues[0].onset:
            return False
        timed = outbreaks[0].onset is not None
        return any(each.began_earlier for each in (outbreaks if timed else outbreaks[:1]))

    @property
    def found(self) -> bool:
        return any(issue.severity != "info" for issue in self.issues)

    @property
    def candidates(self) -> list[Candidate]:
        """The likeliest objects at fault. A model gives no alternatives, so its other issues stand in."""
        stated = [
            Candidate.model_validate(each.model_dump()) for each in self.issues if each.severity != "info"
        ]
        return [stated[0], *(self.issues[0].alternatives or stated[1:])][:3] if stated else []

    def as_json(self) -> dict[str, Any]:
        holdings = self.case.scene.holdings
        files = [
            {
                "name": file.name,
                "kind": holdings.get(file.name, ("logs", 0))[0],
                "records": file.records,
                "entries": holdings.get(file.name, ("logs", 0))[1],
                "first": file.first and iso(file.first),
                "last": file.last and iso(file.last),
                "assumed_zone": file.assumed_zone,
                "notes": dict(file.notes),
            }
            for file in self.case.files
        ]
        by_level = self.case.by_level
        return {
            "format_version": FORMAT_VERSION,
            "provider": self.provider,
            "input": {"records": sum(by_level.values()), "by_level": by_level, "files": files},
            "cause_found": self.found,
            "starts_after_onset": self.starts_after_onset,
            "issues": [issue.model_dump() for issue in self.issues],
            "candidates": [each.model_dump() for each in self.candidates],
            "warnings": self.warnings,
            "usage": [vars(each) for each in self.usage],
        }


def analyze(case: Case, model: Model | None = None, project: Project | None = None) -> Analysis:
    """With a project, the call is held to its organisation's cap and its usage is recorded there."""
    if model is None or not (case.by_level or case.scene):
        return Analysis(case, RULES, rules.conclude(case), case.warnings)
    usage: list[Usage] = []

    def record(spent: Usage) -> None:
        usage.append(spent)
        if project:
            project.record_usage(**vars(spent))

    if project:
        project.require_budget()
    digest = build_digest(case, model.token_budget)
    issues, invented = read_reply(ask(model, digest, record), case, digest)
    return Analysis(case, str(model), issues, case.warnings + invented, usage)
