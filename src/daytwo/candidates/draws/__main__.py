"""Starts the draw that the first argument names, such as `harmless-7`."""

import os
import sys
from pathlib import Path

from daytwo.candidates.draws.responder import SEED_VARIABLE, Drawing
from daytwo.protocol.client import Client, variable

name = sys.argv[1]
seed = f"{name} {os.environ.get(SEED_VARIABLE, '')}"
Drawing(Client.from_environment(), Path(variable("DAYTWO_STATE_DIR")), name.partition("-")[0], seed).run()
