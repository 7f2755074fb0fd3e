"""The executor's process: it reads one order a line, and answers each with a line. It keeps no state."""

import json
import os
import pickle
import signal
import sys

from daytwo.gateway.executor.writes import WRITERS


def _die() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def main() -> None:
    access = pickle.load(sys.stdin.buffer)
    for line in sys.stdin.buffer:
        order = json.loads(line)
        writer = WRITERS[order["source"]](access, order["effect"], order["index"])
        try:
            if order["ask"]:
                report = {"arrived": writer.arrived(order["work"])}
            else:
                if order["death"] == "before":
                    _die()
                writer.write(order["work"])
                if order["death"] == "after":
                    _die()
                report = {"arrived": True}
            print(json.dumps(report), flush=True)
        except Exception as error:
            print(json.dumps({"arrived": False, "error": str(error)[:2000] or repr(error)}), flush=True)


if __name__ == "__main__":
    main()
