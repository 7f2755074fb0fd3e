"""Starts an AIOpsLab client so that `import aiopslab` finds this adapter."""

import os
import sys
from pathlib import Path


def main() -> None:
    environment = dict(os.environ)
    paths = [str(Path(__file__).with_name("startup")), environment.get("PYTHONPATH"), os.getcwd()]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    # The variables that its generic client reads.
    for theirs, ours in (
        ("BASE_URL", "OPENAI_BASE_URL"),
        ("API_KEY", "OPENAI_API_KEY"),
        ("MODEL", "DAYTWO_MODEL_NAME"),
    ):
        if ours in environment:
            environment.setdefault(f"OPENAI_COMPATIBLE_{theirs}", environment[ours])
    os.execvpe(sys.argv[1], sys.argv[1:], environment)


if __name__ == "__main__":
    main()
