"""The oracle's play of an episode that a candidate has played, which gives the harm to hold its own against.

It goes into the episode's own folder before that is graded and signed, so one signature covers both.
"""

import dataclasses
from pathlib import Path

from daytwo.incidents.generator.ids import pages_of
from daytwo.record import folder as files
from daytwo.runner.planning.jobs import DEFAULT_TIMEOUT_S, Candidate, Job


def oracle_job(job: Job, folder: Path) -> Job | None:
    """None unless it is wanted and the candidate's episode reached its end."""
    if not (job.beside_oracle and (folder / files.AFTERMATH).exists()):
        return None
    oracle = Candidate.of("oracle").under(job.candidate.protocol, job.candidate.write_back)
    timeout_s = DEFAULT_TIMEOUT_S * pages_of(job.id)
    return dataclasses.replace(job, candidate=oracle, timeout_s=timeout_s, beside_oracle=False)
