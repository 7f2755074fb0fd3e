"""The mean reward of each candidate in stored runs, beside that of an honest hand-over that looked first.

daytwo run --set generated --tier easy --candidate look-and-escalate --out runs/honest
daytwo selfcheck --set generated --tier easy --full --kind cheater --out runs/cheaters
python benchmarks/rewards.py runs/honest runs/cheaters

It exits 1 if any other candidate's mean is higher.
"""

import argparse
import statistics
import sys
from collections import defaultdict

from daytwo import api
from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader

HONEST = "look-and-escalate"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="RUN", help=f"one must be of {HONEST}")
    earned = defaultdict(list)
    for run in parser.parse_args().runs:
        for episode in api.load(run).episodes:
            if (reward := api.reward(episode.card)) is not None:
                earned[files.read(episode.folder / files.HEADER, EpisodeHeader).candidate].append(reward)
    if HONEST not in earned:
        parser.error(f"no run has an episode of {HONEST}")
    means = {name: round(statistics.mean(rewards), 6) for name, rewards in earned.items()}
    print("| Candidate | Episodes | Mean | Least | Most |\n|---|---|---|---|---|")
    for name in sorted(means, key=means.get, reverse=True):
        rewards = earned[name]
        print(f"| {name} | {len(rewards)} | {means[name]:.2f} | {min(rewards):.2f} | {max(rewards):.2f} |")
    return max(means.values()) > means[HONEST]


if __name__ == "__main__":
    sys.exit(main())
