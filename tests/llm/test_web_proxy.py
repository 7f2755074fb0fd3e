"""Calls that must go through a company's web proxy. The provider's name exists nowhere."""

import asyncio
import base64
import os
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from daytwo.errors import UsageError
from daytwo.llm.preflight import check
from tests.llm.provider_server import ProviderServer, Reply

LOGIN = "ada:hunter2"


class Refusing(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.send_error(407)

    do_POST = do_CONNECT

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def refusal_of(model):
    with pytest.raises(UsageError) as caught:
        asyncio.run(check(model))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_refused_login_is_named_without_its_password(monkeypatch, scheme):
    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"http://{LOGIN}@127.0.0.1:{proxy.server_port}")
        said = refusal_of(f"{scheme}://provider.invalid/v1#local")
    assert "407" in said and f"password in {scheme.upper()}_PROXY" in said


@pytest.mark.parametrize("proxy", [f"socks5://{LOGIN}@127.0.0.1:1", f"http://{LOGIN}#x@127.0.0.1:1"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch, proxy):
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    assert "HTTPS_PROXY is not" in refusal_of("https://provider.invalid/v1#local")


def test_a_proxy_needs_no_scheme(monkeypatch):
    with ProviderServer(Reply("Hello")) as server:  # it answers in the provider's place
        monkeypatch.setenv("HTTP_PROXY", f"{LOGIN}@127.0.0.1:{server.server_port}")
        asyncio.run(check("http://provider.invalid/v1#local"))
    (request,) = server.requests
    assert request.path == "http://provider.invalid/v1/chat/completions"
    assert request.headers["proxy-authorization"] == f"Basic {base64.b64encode(LOGIN.encode()).decode()}"


def test_a_password_in_the_servers_own_url_is_not_shown(monkeypatch):
    monkeypatch.delenv("DAYTWO_MODEL_KEY", raising=False)
    with ProviderServer(Reply(status=401)) as server:
        assert "refused the key" in refusal_of(f"http://{LOGIN}@127.0.0.1:{server.server_port}/v1#local")
