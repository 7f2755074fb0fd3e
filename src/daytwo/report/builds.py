"""Whether runs met the same builds of the real programs."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence

from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader
from daytwo.report.results import Run, read_own


def _builds(run: Run) -> dict[str, set[str]]:
    """By package. A run that was resumed or spread over machines may have met several."""
    found = defaultdict(set)
    for episode in run.episodes:
        with contextlib.suppress(files.DamagedRecordError):
            for name, build in read_own(episode.folder / files.HEADER, EpisodeHeader).programs.items():
                found[name].add(build)
    return found


def differing_builds(runs: Sequence[Run]) -> list[str]:
    """A note, if any package that they recorded differs."""
    met = [_builds(run) for run in runs]
    differences = [
        f"{name} ({'; '.join(' and '.join(sorted(one.get(name, ['none']))) for one in met)})"
        for name in sorted({name for one in met for name in one})
        if len({build for one in met for build in one.get(name, ())}) > 1
    ]
    advice = "A change in a verdict may come from that: run them with one release of daytwo."
    return [f"The runs met different builds of {', '.join(differences)}. {advice}"] if differences else []
