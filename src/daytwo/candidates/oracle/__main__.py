"""Plays one of the playbook's plays through the gateway. The argument is its name."""

import sys
from pathlib import Path

from daytwo.candidates.oracle.player import Player
from daytwo.protocol import playbook
from daytwo.protocol.client import Client, variable


def main() -> None:
    handed, name = Path(variable("DAYTWO_STATE_DIR"), playbook.FILE), sys.argv[1]
    book = playbook.Playbook.model_validate_json(handed.read_bytes())
    name = playbook.REMEDY if book.page and name not in book.plays else name
    if name not in book.plays:
        sys.exit(f"This episode has no play {name!r}. It has {', '.join(book.plays)}.")
    Player(Client.from_environment(), book, name).run()


main()
