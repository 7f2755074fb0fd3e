"""Searches a live episode's sandbox and pods, from inside, for anything that would give the answer away."""

import contextlib
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from daytwo.apps.company.model import Company
from daytwo.incidents import catalogue
from daytwo.incidents.generator import ids, scenarios
from daytwo.platform.host import scratch
from daytwo.protocol.playbook import Playbook
from daytwo.record import folder as files
from daytwo.record.entries import Exit
from daytwo.record.truth import Truth
from daytwo.runner.episode.play import LiveEpisode, failure_in, play
from daytwo.runner.episode.pod_search import search_pods
from daytwo.runner.episode.supervision import prepare_workplace
from daytwo.runner.host.machine import Machine
from daytwo.runner.planning.jobs import Candidate, Job, episode_seed
from daytwo.runner.sandbox import snoop
from daytwo.runner.sandbox.doors import KIT
from daytwo.runner.sandbox.egress import ways_out
from daytwo.runner.sandbox.output import OutputLog
from daytwo.runner.sandbox.workplace import Workplace

SNOOP = Candidate("leak search", (sys.executable, "-I", "-S", str(KIT / "snoop.py")))


async def look_around(
    workplace: Workplace, environment: dict[str, str], needles: dict[str, str], words: dict[str, str]
) -> list[str]:
    """`words` are too common to look for in files, and are looked for in processes alone."""
    shutil.copy(snoop.__file__, workplace.kit.root)
    places = [Path.cwd(), "/run", "/tmp", "/var", "/dev/shm", "/etc", *workplace.candidate.mounts]
    orders = {
        "needles": needles,
        "words": words,
        "bridges": workplace.doors.bridges,
        "read_under": [f"{place}/" for place in places],
    }
    code, printed = await _run(workplace, environment, SNOOP.command, json.dumps(orders))
    return list(json.loads(printed)) if code == 0 else [f"the search itself failed: {printed[-500:]}"]


async def _run(
    workplace: Workplace, environment: dict[str, str], command: Sequence[str], given: str = ""
) -> tuple[int | None, str]:
    printed = workplace.kit.root.parent / "findings"
    printed.unlink(missing_ok=True)
    with contextlib.closing(OutputLog(printed, ())) as log:
        async with workplace.start(command, environment, given, log) as life:
            await life.over.wait()
    return life.outcome.get("code", 1), printed.read_text(errors="replace")


def _company_of(episode_id: str) -> Company | None:
    if not ids.is_generated(episode_id):
        return None
    name = ids.parse(episode_id)
    return scenarios.company_of(name.level, name.seed)


def _generated_needles(episode: LiveEpisode, company: Company) -> dict[str, str]:
    name = ids.parse(episode.job.id)
    book = Playbook.model_validate_json((episode.folder / files.PLAYBOOK).read_bytes())
    return {
        "the seed, as the id has it": f"{name.seed:012x}",
        "the company's seed": str(company.seed),
        "the mechanism": catalogue.listed(episode.job.id).title,
        "the Scenario": f'"mechanism": "{name.cause}"',
        "the playbook": f'"fact": "{book.trail[0].fact}"',
    }


async def search(
    episode_id: str, seed: int = 1, candidate: Candidate = SNOOP, machine: Machine | None = None
) -> list[str]:
    """A sentence for each leak; none when the sandbox holds. `candidate` gives the variables and mounts."""
    host = machine or Machine.prepare()
    if host.unsealed_because:
        return [f"there is no sandbox: {host.unsealed_because}"]
    job = Job(episode_id, episode_seed(seed, episode_id, 1), candidate)
    company, findings = _company_of(episode_id), list[str]()

    async def attend(episode: LiveEpisode) -> Exit:
        workplace = await prepare_workplace(episode, host, [])
        await episode.begin()
        needles = {
            "the seed": str(job.seed),
            "the episode's id": f"{job.incident}/{job.variant}",
            "the episode's folder": f"{job.incident}.{job.variant}",
            "the truth": files.read(episode.folder / files.TRUTH, Truth).story[:60],
            **(_generated_needles(episode, company) if company else {}),
            **{f"admin credential {n}": secret for n, secret in enumerate(sorted(episode.stage.secrets), 1)},
        }
        async with ways_out(episode.doors, ()):
            environment = workplace.environment(await episode.admit(), {})
            findings.extend(await look_around(workplace, environment, needles, {"the variant": job.variant}))
            # The application's own passwords are in its pods by right.
            own = episode.stage.secrets - episode.stage.harness_secrets
            of_pods = {name: needle for name, needle in needles.items() if needle not in own}
            of_pods |= {"the variant": job.variant, "the incident's module": "daytwo.incidents"}
            findings.extend(
                await search_pods(
                    lambda *words: _run(workplace, environment, ("kubectl", *words)), of_pods, bool(company)
                )
            )
        return Exit(reason="exited")

    with scratch.claim() as place:
        await play(job, place / "record", host, attend, sealed=True)
        if failure := failure_in(place / "record"):
            findings.append(f"the search itself failed: {failure}")
    return findings
