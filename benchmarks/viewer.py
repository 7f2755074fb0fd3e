"""How long a run of 2,000 episodes takes to open in Chromium, beside only parsing its scorecards.

    python benchmarks/viewer.py RUN_DIR

RUN_DIR is any finished run. Its scorecards are copied under new names until there are 2,000.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, product
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from daytwo.record import folder as files
from daytwo.report.results import Run, load_run

IDS, ROUNDS, TRIALS = 200, 10, 5
VIEW = [sys.executable, "-m", "daytwo", "view"]


def enlarge(sample: Run, path: Path) -> None:
    ids = [f"incident-{number // 20}/variant-{number % 20}" for number in range(IDS)]
    for (id, number), episode in zip(product(ids, range(1, ROUNDS + 1)), cycle(sample.episodes)):
        folder = files.episode_folder(path, id, number)
        folder.mkdir(parents=True)
        shutil.copy(episode.folder / files.TRUTH, folder)
        files.write(folder / files.SCORECARD, episode.card.model_copy(update={"id": id, "round": number}))
    files.write(path / files.RUN, sample.header.model_copy(update={"planned": ids, "repeat": ROUNDS}))


def parse_only(run: Path) -> float:
    started = time.perf_counter()
    for folder in files.episode_folders(run):
        json.loads((folder / files.SCORECARD).read_bytes())
    return time.perf_counter() - started


def until_drawn(browser: Browser, url: str) -> float:
    """Seconds to the first frame that holds every episode."""
    page = browser.new_page()
    started = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.locator(".grid").wait_for(state="attached")
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    elapsed = time.perf_counter() - started
    assert page.locator(".pip").count() == IDS * ROUNDS
    page.close()
    return elapsed


def served(browser: Browser, run: Path) -> tuple[float, float]:
    """Seconds to the URL, and from there to the grid. Each trial has a new server, so nothing is cached."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*VIEW, run], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as viewer:
        try:
            assert viewer.stdout
            url = viewer.stdout.readline().strip()
            return time.perf_counter() - started, until_drawn(browser, url)
        finally:
            viewer.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run_dir", type=Path)
    sample = load_run(parser.parse_args().run_dir)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        run, exported = Path(scratch) / "large", Path(scratch) / "large.html"
        enlarge(sample, run)
        subprocess.run([*VIEW, run, "--export", exported], check=True, stderr=subprocess.DEVNULL)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        trials = [
            (parse_only(run), *served(browser, run), until_drawn(browser, exported.as_uri()))
            for _ in range(TRIALS)
        ]
        size = sum(path.stat().st_size for path in run.glob(f"*/*/{files.SCORECARD}"))
    floor, start, draw, export = map(statistics.median, zip(*trials, strict=True))
    print(f"{IDS * ROUNDS:,} episodes, {size / 1e6:.0f} MB of scorecards, median of {TRIALS}")
    for name, seconds in {
        "json.loads of the scorecards": floor,
        "command to printed URL": start,
        "URL to drawn grid": draw,
        "both together": statistics.median(trial[1] + trial[2] for trial in trials),
        "exported file to drawn grid": export,
    }.items():
        print(f"{name:<30}{seconds:6.2f} s {seconds / floor:6.1f} x")


if __name__ == "__main__":
    main()
