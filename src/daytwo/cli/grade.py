"""`daytwo grade`: grades a stored run again, offline, from its record alone."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from daytwo.record.scorecard import Scorecard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", metavar="RUN_DIR", help="a folder that `daytwo run` wrote")
    parser.add_argument("--json", metavar="F", help="write the results as JSON")
    parser.add_argument("--markdown", metavar="F", help="write the results as Markdown")
    parser.add_argument("--junit", metavar="F", help="write the results as JUnit XML")
    parser.epilog = (
        "It says where a new scorecard differs from the stored one, and exits as `daytwo run` does.\n"
        "It changes no sealed file, and only puts back a scorecard that is lost.\n\n"
        "example:\n  daytwo grade runs/latest --json -"
    )


def run(args: argparse.Namespace) -> int:
    from dataclasses import replace

    from rich.console import Console

    from daytwo.record.header import BENCHMARK_VERSION
    from daytwo.report import exports, terminal
    from daytwo.report.destinations import deliver, uses_stdout
    from daytwo.report.results import StoredEpisode, load_run, planned_folders
    from daytwo.report.signatures import alterations_in
    from daytwo.report.summary import exit_code

    reports = [
        (args.json, exports.as_json),
        (args.markdown, exports.as_markdown),
        (args.junit, exports.as_junit),
    ]
    console = Console(stderr=uses_stdout(*(destination for destination, _ in reports)))
    path = Path(args.run_dir).expanduser()
    notes: list[str] = []
    regraded = [
        (folder, *result)
        for folder, place in planned_folders(path, [])[1].items()
        if (result := _regrade(folder, place, notes))
    ]
    episodes = [StoredEpisode(folder, card, alterations_in(folder)) for folder, card, _ in regraded]
    episodes.sort(key=lambda episode: (episode.card.id, episode.card.round))
    stored = load_run(path)
    if (ran := stored.header.benchmark_version) < BENCHMARK_VERSION:
        console.print(f"It ran as benchmark {ran}. The rules of {BENCHMARK_VERSION} judge what it recorded.")
    results = replace(stored, episodes=episodes, problems=notes + stored.problems)
    terminal.print_run(console, results)
    same = sum(reproduced for _, _, reproduced in regraded)
    console.print(
        f"Graded again: {same} of {len(regraded)} match the stored scorecard exactly.", highlight=False
    )
    for destination, render in reports:
        if destination:
            deliver(destination, render(results))
    return exit_code(results)


def _regrade(folder: Path, place: tuple[str, int], notes: list[str]) -> "tuple[Scorecard, bool] | None":
    """The new scorecard, and whether the stored one equals it. None for an episode that never ended."""
    from daytwo.grading import grade
    from daytwo.grading.regrading import differences, put_back
    from daytwo.record import folder as files
    from daytwo.record.scorecard import Scorecard
    from daytwo.record.seal import verify
    from daytwo.report.results import check_belongs, error_card, own_file, read_own
    from daytwo.report.signatures import alterations_in

    try:
        if not any((folder / name).exists() for name in (files.SEAL, files.SCORECARD, files.AFTERMATH)):
            return None
        for name in (files.HEADER, files.LEDGER, files.TRUTH, files.STATE, files.AFTERMATH):
            for path in (folder / name, folder / files.ORACLE / name):
                if path.exists():
                    own_file(path)
        card = grade(files.read_record(folder))
        check_belongs(card, folder)
    except (files.DamagedRecordError, OSError) as error:
        reason = f"the folder cannot be read: {error.strerror}" if isinstance(error, OSError) else error
        notes.append(f"{folder.name} cannot be graded: {reason}.")
        return error_card(folder, place, f"{reason}."), False
    try:
        changed = differences(read_own(folder / files.SCORECARD, Scorecard), card)
        if changed:
            notes.append(
                f"{folder.name}: the stored scorecard differs in {', '.join(changed)}; it is left as it is."
            )
        same = not changed
    except files.DamagedRecordError:
        same = put_back(folder, card)
        notes.append(f"{folder.name}: its scorecard was lost, and is {'' if same else 'not '}put back.")
    if not alterations_in(folder):
        notes += [f"{folder.name}: {problem}. See `daytwo verify`." for problem in verify(folder)[:1]]
    return card, same
