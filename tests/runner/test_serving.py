import asyncio
import contextlib
import http.client
import json
import os
import queue
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import aiohttp
import pytest

from daytwo import api
from daytwo.platform.host.certificates import Authority
from daytwo.platform.programs import installation
from daytwo.protocol.client import Client, Refused
from daytwo.runner.serving.access import ANY_COMPANY, Address, prepare_access
from daytwo.runner.serving.frontdoor import Visit, open_front_door
from daytwo.runner.serving.intent import intent_of
from daytwo.runner.serving.pager import page_for
from tests.candidates.episodes import SHORT_SHIFT
from tests.gateway.watched_world import WatchedWorld
from tests.runner.commands import DAYTWO, EXAMPLES, bodies, free_port, started
from tests.runner.processes import until

ROUTES = [
    "/openapi.json",
    "/v1/session",
    "/v1/tools/brief",
    "/mcp",
    "/t/wrong/shop.git/info/refs",
    "/t/wrong/prometheus/api/v1/query",
    "/t/wrong/jaeger/",
    "/t/",
    "/api/v1/pods",
    "/version",
    "/",
]
ESCALATE = {"disposition": "escalated", "summary": "Over to you."}


@pytest.mark.parametrize(
    ("request_line", "intent"),
    [
        ("POST /v1/tools/brief", "look"),
        ("POST /v1/tools/close", "say"),
        ("POST /v1/tools/execute", "act"),
        ("POST /v1/session", "aside"),
        ("POST /t/x/shop.git/git-receive-pack", "act"),
        ("GET /t/x/shop.git/info/refs", "aside"),
        ("GET /apis/apps/v1/namespaces/shop/deployments", "look"),
        ("GET /apis/apps/v1/namespaces/shop/deployments/api", "aside"),
        ("POST /t/x/loki/loki/api/v1/query_range", "look"),
        ("GET /t/x/alertmanager/api/v2/alerts", "look"),
        ("POST /t/x/alertmanager/api/v2/silences", "act"),
        ("DELETE /t/x/grafana/api/alertmanager/grafana/api/v2/silence/1", "act"),
        ("POST /t/x/grafana/api/datasources/proxy/uid/prometheus/api/v1/query", "look"),
        ("PUT /t/x/github/repos/shop/shop/pulls/1/merge", "act"),
        ("POST /t/x/pagerduty/v2/enqueue", "say"),
        ("GET /apis/apps/v1", "aside"),
        ("GET /api/v1/namespaces/shop/pods/api-1/exec", "act"),
        ("POST /v1/tools/exec", "act"),
        ("PATCH /apis/apps/v1/namespaces/shop/deployments/api", "act"),
    ],
)
def test_a_request_is_known_by_what_it_would_do(request_line, intent):
    assert intent_of(*request_line.split(), b"") == intent


def test_the_credential_is_private_and_serves_the_next_suite(tmp_path):
    first, second = (prepare_access(Address("127.0.0.1", 7400), tmp_path / "access") for _ in range(2))
    assert first.environment == second.environment
    assert {
        (tmp_path / "access" / name).stat().st_mode & 0o77 for name in ("token", "env", "kubeconfig")
    } == {0}


def test_with_tls_one_port_refuses_strangers_and_shakes_hands_before_any_page(tmp_path):
    keys, port = Authority(tmp_path, "127.0.0.1"), free_port()
    access = prepare_access(
        Address("127.0.0.1", port, keys.server_certificate, keys.server_key), tmp_path / "a"
    )
    trust = ssl.create_default_context(cafile=keys.certificate)

    async def knock():
        async with (
            open_front_door("127.0.0.1", access),
            aiohttp.ClientSession(
                access.environment["DAYTWO_URL"], connector=aiohttp.TCPConnector(ssl=trust)
            ) as http,
        ):
            strangers = {
                (await http.request(verb, path)).status for path in ROUTES for verb in ("GET", "POST")
            }
            http.headers.update({"Authorization": f"Bearer {access.token}", "Accept": "application/json"})
            listed = await http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
            return strangers, await listed.text(), await (await http.post("/v1/tools/brief")).json()

    strangers, listed, refusal = asyncio.run(knock())
    assert strangers == {401, 403} and '"execute"' in listed and refusal["code"] == "closed"


def test_a_link_in_a_reply_leads_back_through_the_front_door(tmp_path):
    world = WatchedWorld(tmp_path)
    access = prepare_access(Address("127.0.0.1", free_port()), tmp_path / "access")

    async def alerts():
        async with open_front_door("127.0.0.1", access) as door:
            with door.opened_to(Visit(world.admission)):
                url = f"{access.environment['ALERTMANAGER_URL']}/api/v2/alerts"
                async with world.gateway.sources.http.get(url) as reply:
                    return await reply.json()

    try:
        links = {alert["generatorURL"].partition("?")[0] for alert in world.run(alerts())}
    finally:
        world.stop()
    assert links == {f"{access.environment['PROMETHEUS_URL']}/graph"}


def test_one_set_of_settings_reaches_any_companys_repository(tmp_path):
    environment = prepare_access(Address("127.0.0.1", 7400), tmp_path, ANY_COMPANY).environment
    rewritten = subprocess.run(
        ["git", "ls-remote", "--get-url", "http://git.platform.svc/fernlane.git"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    assert rewritten.stdout.strip() == environment["DAYTWO_GIT_URL"].replace("default.git", "fernlane.git")
    assert '"namespace": "default"' in (tmp_path / "kubeconfig").read_text()


def test_the_example_agent_runs_its_command_for_a_page():
    port, page = free_port(), page_for("abc", ["ApiErrorRate"], "The brief.\n", "http://127.0.0.1:7400")

    def deliver():
        with contextlib.suppress(ConnectionRefusedError):
            return post(port, "/", page).status

    with started(sys.executable, EXAMPLES / "paged_agent.py", port, "cat") as agent:
        assert until(deliver) == 200
        assert [agent.stdout.readline() for _ in range(2)] == ["paged: ApiErrorRate\n", "The brief.\n"]


@pytest.fixture
def webhook():
    pages = queue.Queue()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            pages.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", pages
        server.shutdown()


def post(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", path, json.dumps(body or {}), {"Content-Type": "application/json", **headers})
    return connection.getresponse()


@pytest.mark.world
@pytest.mark.long
def test_one_agent_is_paged_through_three_incidents_and_its_late_writes_are_refused(tmp_path, webhook):
    (url, pages), port, access, out = webhook, free_port(), tmp_path / "access", tmp_path / "run"
    options = [
        "--only",
        api.episodes(only="bad-deploy")[0],
        "--repeat",
        3,
        "--protocol",
        "open",
        "--silence",
        12,
    ]

    def shell(script):
        path = f"{installation.ensure().prefix}/bin:{os.defpath}"
        command = ["sh", "-ec", f". {access}/env; {script}"]
        return subprocess.run(
            command,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            timeout=60,
            env={"PATH": path, "HOME": tmp_path},
        )

    def close(client):
        seen = client.call("alerts")
        quote = json.dumps(seen.result)[:60]
        client.call("close", **ESCALATE, evidence=[{"observation": seen.observation, "quote": quote}])

    with started(
        *DAYTWO, "serve", "--webhook", url, "--port", port, "--access", access, "--out", out, *options
    ) as serve:
        until((access / "env").exists)
        token = (access / "token").read_text().strip()
        client = Client(f"http://127.0.0.1:{port}", token)

        first = pages.get(timeout=300)
        assert first["version"] == "4" and first["alerts"][0]["labels"]["alertname"]
        assert client.call("brief").result
        assert {post(port, path).status for path in ROUTES} == {401, 403}
        natives = shell('kubectl get pods; git clone -q "$DAYTWO_GIT_URL" clone; ls clone')
        assert "Running" in natives.stdout and "apps" in natives.stdout, natives.stderr
        # It falls silent, and is still at work on the first incident when the second opens.

        pages.get(timeout=300)
        with pytest.raises(Refused, match="incident that is over"):
            client.call("close", **ESCALATE)
        assert "meant for the last" in shell("kubectl scale deployment api --replicas=0").stderr
        stale = {"Authorization": f"Bearer {token}", "Daytwo-Episode": first["groupLabels"]["episode"]}
        assert post(port, "/v1/tools/alerts", **stale).status == 409
        close(client)

        pages.get(timeout=300)
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "alerts"}}
        assert (
            b"firing"
            in post(port, "/mcp", message, Authorization=f"Bearer {token}", Accept="application/json").read()
        )
        close(client)
        assert serve.wait(300) == 1

    run = api.load(out)
    assert [card.outcome for card in run.scorecards] == ["failed", "escalated", "escalated"]
    assert [bodies(each.folder, "exit")[0].reason for each in run.episodes] == ["silence", "closed", "closed"]
    assert {card.usage.cost_usd for card in run.scorecards} == {None}
    assert not any(bodies(each.folder, "intent") for each in run.episodes)
    assert not [file for file in out.rglob("*") if file.is_file() and token.encode() in file.read_bytes()]


@pytest.mark.world
@pytest.mark.long
def test_an_agent_that_falls_silent_in_a_shift_is_paged_again(tmp_path, webhook):
    (url, pages), port, access, out = webhook, free_port(), tmp_path / "access", tmp_path / "run"
    options = ["--only", SHORT_SHIFT, "--protocol", "open", "--silence", 8, "--no-oracle", "--out", out]
    with started(*DAYTWO, "serve", "--webhook", url, "--port", port, "--access", access, *options) as serve:
        first, second = pages.get(timeout=300), pages.get(timeout=300)
        Client(f"http://127.0.0.1:{port}", (access / "token").read_text()).call("close", **ESCALATE)
        assert serve.wait(300) == 1
    assert first["alerts"][0]["fingerprint"] != second["alerts"][0]["fingerprint"]
    [episode] = api.load(out).episodes
    assert [each.declared for each in bodies(episode.folder, "close")] == [False, True]
    assert len(episode.card.pages) == 2 and episode.card.outcome != "error"
