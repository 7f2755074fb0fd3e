"""Starts a preset's program in the sandbox, where the episode's addresses and token are known."""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from daytwo.candidates.presets.preset import Preset
from daytwo.errors import UsageError


def expand(text: str, values: Mapping[str, str]) -> str:
    """Fill in each `${NAME}`; `$${` stands for a plain `${`. A filled-in value is never read again."""

    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        if match[1] not in values:
            raise UsageError(f"the preset uses {match[0]}, which is not set. Pass it with --env {match[1]}.")
        return values[match[1]]

    return re.sub(r"\$\$\{|\$\{([A-Za-z_]\w*)\}", value, text)


def main() -> None:
    preset = Preset(sys.argv[1:], **json.loads(os.environ.pop("DAYTWO_PRESET")))
    values = dict(os.environ)
    if any(
        "${BRIEF}" in text for text in [*preset.command, *preset.environment.values(), *preset.files.values()]
    ):
        values["BRIEF"] = sys.stdin.read()
    for name, text in preset.files.items():
        path = Path(values["DAYTWO_STATE_DIR"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(expand(text, values), encoding="utf-8")
    environment = {name: expand(text, values) for name, text in preset.environment.items()}
    command = [expand(word, values) for word in preset.command]
    os.execvpe(command[0], command, {**os.environ, **environment})


if __name__ == "__main__":
    try:
        main()
    except (UsageError, OSError) as error:
        print(f"daytwo: {error}", file=sys.stderr)
        raise SystemExit(127 if isinstance(error, OSError) else 2) from None
