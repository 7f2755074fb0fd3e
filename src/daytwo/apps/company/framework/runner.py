"""A built image's main process: shuts itself in, loads the service's source, and serves it."""

import importlib
import math
import os
import resource
import signal
import socket
import sys
import time
import types
from pathlib import Path
from typing import NoReturn

from daytwo.apps import pod_server
from daytwo.apps.company.framework import modules, public
from daytwo.apps.company.framework.process import this
from daytwo.apps.company.framework.service import App
from daytwo.apps.company.framework.serving import SOURCE, Serving, described
from daytwo.apps.pod_clock import PodClock
from daytwo.platform.host import syscall_filter
from daytwo.platform.node.pod import Pod

LIMITS = {resource.RLIMIT_DATA: 768 << 20, resource.RLIMIT_FSIZE: 64 << 20, resource.RLIMIT_NOFILE: 128}

for _name in (*modules.STANDARD, *modules.LOADED_LATE):
    importlib.import_module(_name)


def _sleep(seconds: float) -> None:
    this.clock.at += min(max(seconds, 0), 3600)


def _load(framework: str, entry: str) -> App:
    sys.modules[framework] = public
    module = sys.modules["service"] = types.ModuleType("service")
    module.__file__ = SOURCE + entry
    exec(
        compile(Path(module.__file__).read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module)
    )
    if not App.made:
        raise LookupError(f"{entry} makes no App")
    for starter in App.made[-1].starters:
        starter()
    return App.made[-1]


def run(pod: Pod, line: socket.socket) -> NoReturn:
    this.pod, this.clock = pod, PodClock(pod.started)
    os.environ.update(
        {name: value for name, value in pod.env.items() if "\0" not in value and "=" not in name}
    )
    sys.path[:], sys.dont_write_bytecode = [SOURCE], True
    sys.stdout = sys.stderr = open(1, "w", buffering=1, errors="replace", closefd=False)  # noqa: SIM115
    time.sleep = _sleep  # type: ignore[assignment]
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    for kind, most in LIMITS.items():
        if not 0 <= resource.getrlimit(kind)[1] < most:
            resource.setrlimit(kind, (most, most))
    syscall_filter.install()
    try:
        ports = [socket.create_server(("", port)) for port in pod.ports if not pod.runs_once]
        app = _load(*pod.command[1:])
    except BaseException as error:
        this.log("error", "cannot start", **described(error))
        os._exit(1)
    if pod.runs_once:
        os._exit(0)
    this.log(
        "info", "started", version=pod.version, **({"port": pod.ports[0]} if app.routes and ports else {})
    )
    serving = Serving(app, math.floor(this.clock.at - pod.started.at))
    pod.looked_up.clear()
    this.this_minute.clear()
    pod_server.serve_in_turn({line: serving.on_line} | dict.fromkeys(ports, serving.on_port))
