"""Sets a host up as a user would, with keys and base URLs that lead to a loopback provider."""

import contextlib
import socket

from daytwo.llm.budget import Budget
from daytwo.llm.proxy import ModelProxy
from daytwo.llm.upstreams import KEY_VARIABLE, PRICE_VARIABLE, URL_VARIABLES

REAL_KEY = "real-key-0123456789"


def host_variables(server):
    variables = {KEY_VARIABLE: "", PRICE_VARIABLE: ""}
    for protocol, name in URL_VARIABLES.items():
        variables |= {name: server.base_url(protocol), f"{protocol.upper()}_API_KEY": REAL_KEY}
    return variables


def use_provider(monkeypatch, server):
    for name, value in host_variables(server).items():
        monkeypatch.setenv(name, value)


@contextlib.asynccontextmanager
async def running_proxy(transcript=None, model=None, budget=None):
    """Yields the proxy and the variables that it gives a candidate."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with ModelProxy(budget or Budget(), transcript, listener, model) as proxy:
            yield proxy, proxy.environment(url)
