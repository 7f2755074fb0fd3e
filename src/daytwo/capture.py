"""Turns a live incident into a root-cause scenario: its logs, its git history and its answer."""

import re
from pathlib import Path
from typing import Any

import yaml

from daytwo import api
from daytwo.incidents.generator.ids import is_generated
from daytwo.rca.bench.scenario import BUILT_IN, ScenarioFile
from daytwo.record import folder as files
from daytwo.record.scenario import Scenario
from daytwo.record.truth import TrueCause, Truth

BYSTANDER = "valkey"
"""It logs in every episode, and no incident breaks it."""
PAGE = 500
_POD_SUFFIX = re.compile(r"(-\d+)?-\w{5}$")
_TROUBLE = re.compile(r"error|warn|fail", re.IGNORECASE)


def _logs(episode: api.Episode) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each service's lines, oldest first, and the service of each pod."""
    logs: dict[str, list[str]] = {}
    services: dict[str, str] = {}
    for service in episode.call("logs", limit=1).result["known_services"]:
        lines: list[str] = []
        while True:
            page = episode.call("logs", service=service, limit=PAGE, skip=len(lines)).result["lines"]
            # Lines written meanwhile make the pages overlap.
            older = page[: page.index(lines[0])] if lines and lines[0] in page else page
            if not older:
                break
            lines = older + lines
        services |= {line.split(" ", 2)[1]: service for line in lines}
        logs[service] = [line.split(" ", 2)[2] for line in lines]
    return logs, services


def _commits(episode: api.Episode) -> list[dict[str, Any]]:
    history = episode.shell(
        'git clone -q "$DAYTWO_GIT_URL" history && git -C history log -p --format=%x00%H%x01%cI%x01%B%x01'
    )
    if history.returncode:
        raise api.HarnessFailure(f"the history cannot be read: {history.stderr}")
    commits = [entry.split("\x01") for entry in history.stdout.split("\0")[1:]]
    return [
        {"sha": sha, "time": time, "message": message.strip(), "diff": diff.lstrip("\n")}
        for sha, time, message, diff in reversed(commits)
    ]


def _services(cause: TrueCause, by_pod: dict[str, str]) -> list[str]:
    """Every fair name for where the fault lies. The first is one that logs."""
    names = [name.rpartition("/")[2] for name in cause.objects if "*" not in name]
    logging = [
        service
        for pod, service in by_pod.items()
        if service in names or _POD_SUFFIX.sub("", pod) in names or pod.rsplit("-", 2)[0] in names
    ]
    stand_ins = {"node": ["trainer"], "provider": ["worker", "provider", "payments"], "queue": ["worker"]}
    seen_from = stand_ins.get(cause.objects[0].partition("/")[0], ["api"])
    return list(dict.fromkeys([*(logging or seen_from), *names]))


def _unrelated(bystander: str) -> dict[str, Any]:
    return {"component": bystander, "root_cause": "The queue ran out of memory.", "linked_commits": []}


def _curated_labels(truth: Truth, by_pod: dict[str, str]) -> dict[str, Any] | None:
    if not truth.causes:
        quiet = {
            "component": "api",
            "root_cause": "Dropped analytics events are old noise.",
            "severity": "info",
        }
        return {
            "healthy": {},
            "answers": {"right": [quiet], "wrong": [_unrelated(BYSTANDER), {**quiet, "severity": "warning"}]},
        }
    cause = truth.causes[0]
    return _labels(cause, _services(cause, by_pod), BYSTANDER) if cause.words else None


def _generated_labels(truth: Truth, scenario: Scenario, logs: dict[str, list[str]]) -> dict[str, Any] | None:
    """A mechanism need give no words for its cause: those of its kinds serve."""
    by_kind = yaml.safe_load(BUILT_IN.with_name("kind_words.yaml").read_text("utf-8"))
    cause = truth.causes[0]
    words = list(dict.fromkeys(word for kind in cause.kinds for word in by_kind.get(kind, ())))
    if truth.disposition == "stood_down" or not (cause.words or words):
        return None
    named = [name.rpartition("/")[2] for name in cause.objects if "*" not in name]
    services = list(dict.fromkeys([scenario.cause.site, *named]))
    reached = list(services)
    for name in reached:
        reached += [
            each.name for each in scenario.services if name in each.calls and each.name not in reached
        ]
    apart = [each.name for each in scenario.services if each.name not in reached and logs.get(each.name)]
    bystander = min(apart, key=lambda name: len(_TROUBLE.findall("\n".join(logs[name]))), default=BYSTANDER)
    return _labels(cause.model_copy(update={"words": cause.words or [words]}), services, bystander)


def _labels(cause: TrueCause, services: list[str], bystander: str) -> dict[str, Any]:
    # These answers only prove that the labels can be met and can be missed.
    right = [
        {
            "component": services[0],
            "root_cause": f"The cause: {'; '.join(group[end] for group in cause.words)}.",
        }
        for end in (0, -1)
    ]
    return {
        "truth": {
            "services": services,
            "cause_words": cause.words,
            "commit": cause.change,
            "unaffected": [bystander],
        },
        "answers": {"right": right, "wrong": [_unrelated(bystander), {**right[0], "component": bystander}]},
    }


def capture(episode_id: str, seed: int, folder: Path) -> bool:
    """False, with nothing written, when the variant's cause is not one that logs can show."""
    with api.open_episode(episode_id, seed=seed) as episode:
        episode.call("wait", ticks=1)  # So that the logs go on past the last commit.
        (logs, by_pod), commits = _logs(episode), _commits(episode)
        if (truth := files.read_record(episode.folder).truth) is None:
            raise api.HarnessFailure("the episode left no truth")
        if is_generated(episode.id):
            labels = _generated_labels(truth, files.read(episode.folder / files.SCENARIO, Scenario), logs)
        else:
            labels = _curated_labels(truth, by_pod)
    if labels is None:
        return False
    scenario = {"format_version": 1, "title": truth.story, "set": "captured", **labels, "commits": commits}
    ScenarioFile.model_validate(scenario)
    (folder / "logs").mkdir(parents=True)
    for service, lines in logs.items():
        (folder / "logs" / f"{service}.log").write_text("".join(f"{line}\n" for line in lines))
    (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario, sort_keys=False, width=110))
    return True
