"""The real kubectl and Python client against the gateway's streams, with a stand-in for the pod."""

import asyncio
import contextlib
import gzip
import json
import random
import struct

import pytest
from kubernetes.client import ApiException
from kubernetes.stream import portforward, stream

from daytwo.gateway import limits
from daytwo.gateway.legible import legible
from daytwo.gateway.transports import postgres_wire
from daytwo.record.entries import Call, Denial
from daytwo.runner.serving.access import Address, prepare_access
from daytwo.runner.serving.frontdoor import Visit, open_front_door
from tests.gateway.one_pod import ECHO_PORT, FLOOD_PORT, PAGE, PAGE_PORT, OnePod, forwarding
from tests.runner.commands import free_port

BY_SPDY = "export KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false KUBECTL_PORT_FORWARD_WEBSOCKETS=false; "
by_either_route = pytest.mark.parametrize("route", ["", BY_SPDY], ids=["websocket", "spdy"])


@pytest.fixture
def pod(tmp_path):
    world = OnePod(tmp_path)
    yield world
    world.stop()


@by_either_route
def test_a_command_has_its_streams_and_exit_code_and_is_one_call(pod, route):
    script = "tr a-z A-Z; echo oh >&2; exit 3"
    code, printed = pod.shell(f"{route}echo héllo | kubectl exec -i api-1 -- sh -c '{script}' 2>errors")
    assert (code, printed) == (3, "HéLLO\n")
    assert (pod.place / "errors").read_text() == "oh\ncommand terminated with exit code 3\n"
    [call] = pod.in_pod()
    assert call.arguments["method"] == ("POST" if route else "GET")
    assert (call.arguments["command"], call.arguments["stdin"]) == (["sh", "-c", script], "héllo\n")
    assert json.loads(call.reply) == {"stdout": "HéLLO\n", "stderr": "oh\n", "exit_code": 3, "stopped": None}


@by_either_route
def test_cp_carries_files_both_ways_and_the_ledger_keeps_their_text(pod, route):
    (pod.place / "box").mkdir()
    (pod.place / "box/blob").write_bytes(blob := random.Random(1).randbytes(1_500_000))
    (pod.place / "box/notes").write_text("pool_size = 12\n")
    code, printed = pod.shell(f"{route}kubectl cp box api-1:there; kubectl cp api-1:there back")
    assert code == 0, printed
    assert (pod.place / "back/blob").read_bytes() == blob
    *_, inward, outward = pod.in_pod()
    for text in (inward.arguments["stdin"], outward.reply):
        assert "pool_size = 12" in text and "bytes of binary data" in text and len(text) < 100_000


@by_either_route
def test_a_refusal_reaches_the_user_as_a_sentence_and_costs_nothing(pod, route):
    for command in ("exec etcd -- ls", "cp etcd:/a b", "port-forward etcd 0:80"):
        code, printed = pod.shell(f"{route}kubectl -n kube-system {command}")
        assert code == 1 and "pod/kube-system/etcd is a system pod, and has no shell." in printed
    assert "`kubectl exec POD -- COMMAND`" in pod.shell(f"{route}kubectl attach api-1")[1]
    assert not any(denial.about_authority for denial in pod.recorded(Denial))


def test_a_limit_is_told_to_the_user(pod):
    assert "It ran for too long." in pod.shell("kubectl exec api-1 -- sh -c 'exit 137'")[1]
    code, printed = pod.shell("head -c 5000000 /dev/zero | kubectl exec -i api-1 -- wc -c")
    assert code == 1 and "cut off at the limit of 4,000,000 bytes" in printed


@pytest.mark.parametrize("version", ["v5", "v4"])
def test_the_python_client_runs_a_command(pod, version):
    pod.python.api_client.set_default_header("sec-websocket-protocol", f"{version}.channel.k8s.io")

    def run():
        command = ["sh", "-c", 'read word; echo "$word $HAS_TTY"; exit 2']
        options = {"stdin": True, "stdout": True, "stderr": True, "tty": True, "_preload_content": False}
        session = stream(
            pod.python.connect_get_namespaced_pod_exec, "api-1", "shop", command=command, **options
        )
        session.write_channel(4, '{"Width": 80, "Height": 24}')
        session.write_stdin("hello\n")
        session.run_forever(30)
        return session.subprotocol[:2], session.read_stdout(), session.returncode

    assert pod.in_thread(run) == (version, "hello True\n", 2)
    with pytest.raises(ApiException, match="has no shell"):
        pod.in_thread(lambda: stream(pod.python.connect_get_namespaced_pod_exec, "x", "shop", command=["ls"]))


def test_the_tool_runs_a_line_and_no_secret_reaches_the_ledger(pod):
    (pod.inside / "settings").write_text(f"token={pod.token}\n")
    assert pod.call("exec", pod="api-1", command="cat settings - | sort", stdin="a\n")["stdout"] == (
        "a\ntoken=[secret]\n"
    )
    assert pod.call("exec", pod="pod/shop/api-1", command=["sh", "-c", "exit 4"])["exit_code"] == 4
    assert pod.call("exec", pod="deployment/shop/none", command="ls")["code"] == "not_found"
    assert pod.token in pod.shell("kubectl exec api-1 -- cat settings")[1]
    assert "token=[secret]" in pod.in_pod()[-1].reply


@by_either_route
def test_kubectl_forwards_many_connections_and_each_is_a_call(pod, route):
    fetch = "curl -s --noproxy '*' -Z $(seq -f 127.0.0.1:$PORT/page-%g 6)"
    assert pod.shell(route + forwarding(PAGE_PORT, fetch))[1].count(PAGE) == 6
    calls = pod.in_pod()
    assert sorted(call.arguments["sent"].split()[1] for call in calls) == [f"/page-{n}" for n in range(1, 7)]
    assert all(PAGE in call.reply and call.arguments["port"] == PAGE_PORT for call in calls)


@pytest.mark.parametrize(
    ("port", "why"), [(81, "connection refused"), (FLOOD_PORT, "carries at most 4,000,000 bytes")]
)
def test_kubectl_says_why_a_connection_failed(pod, port, why):
    fetch = "curl -s --noproxy '*' --http0.9 -o /dev/null 127.0.0.1:$PORT; wait $!"
    assert why in pod.shell(forwarding(port, fetch))[1]
    assert why in pod.in_pod()[-1].reply


def test_what_an_open_tunnel_showed_is_in_the_ledger_before_a_claim_and_the_end_cuts_it(pod):
    def start():
        ports = f"{ECHO_PORT},81"
        tunnel = portforward(pod.python.connect_get_namespaced_pod_portforward, "api-1", "shop", ports=ports)
        tunnel.socket(ECHO_PORT).sendall(b"ping")
        assert tunnel.socket(ECHO_PORT).recv(10) == b"PING"
        assert tunnel.socket(81).recv(10) == b"" and "connection refused" in tunnel.error(81)
        return tunnel

    tunnel = pod.in_thread(start)
    pod.call("detect", summary="It answers.", evidence=[{"quote": "PING"}])
    *_, shown, claim = pod.recorded(Call)
    assert (json.loads(shown.reply), claim.tool) == ({"received": "PING"}, "detect")
    pod.run(asyncio.wait_for(pod.gateway.finish(), 10))
    assert pod.in_thread(lambda: tunnel.socket(ECHO_PORT).recv(10)) == b""


def test_tunnels_are_limited_in_number(pod, monkeypatch):
    monkeypatch.setattr(limits, "TUNNELS", 1)

    def open_two():
        call = pod.python.connect_get_namespaced_pod_portforward
        first = portforward(call, "api-1", "shop", ports=str(ECHO_PORT))
        first.socket(ECHO_PORT).sendall(b"a")
        first.socket(ECHO_PORT).recv(1)
        second = portforward(call, "api-1", "shop", ports=str(ECHO_PORT))
        second.socket(ECHO_PORT).recv(1)
        first.close()
        return second.error(ECHO_PORT)

    assert "which is the limit" in pod.in_thread(open_two)


def test_a_tunnel_to_prometheus_goes_through_the_relay_and_meets_its_outages(pod):
    pod.gateway.sources.outages["metrics"] = "its query service does not answer"
    fetch = "curl -sL --noproxy '*' 127.0.0.1:$PORT 127.0.0.1:$PORT/api/v1/query?query=up"
    printed = pod.shell(forwarding(9090, fetch, "-n observe prometheus-server-control-plane"))[1]
    assert "<title>" in printed and "The source `metrics` is unavailable" in printed
    assert (pod.recorded(Call)[-1].tool, pod.recorded(Call)[-1].source) == ("prometheus", "metrics")


@pytest.mark.parametrize(
    ("path", "protocol"),
    [
        ("exec?command=cat&stdin=1&stdout=1", "v5.channel.k8s.io"),
        ("portforward?ports=7", "v4.channel.k8s.io"),
        ("portforward", "SPDY/3.1+portforward.k8s.io"),
    ],
)
def test_nonsense_on_a_line_fails_nothing(pod, path, protocol):
    draw = random.Random(3)
    frames = [
        struct.pack("!HHI", 0x8003, kind, size) + draw.randbytes(size)
        for kind in range(10)
        for size in (0, 4, 30)
    ]

    async def babble(messages):
        url = f"{pod.kube_url}/api/v1/namespaces/shop/pods/api-1/{path}"
        headers = {"Authorization": f"Bearer {pod.token}"}
        async with pod.gateway.sources.http.ws_connect(
            url, protocols=[protocol], headers=headers, ssl=Visit(pod.admission).trust
        ) as line:
            with contextlib.suppress(ConnectionError):
                for message in messages:
                    await line.send_bytes(message)

    for messages in (
        [b"", b"\xff", b"\xff\x63", b"\0\xfe", draw.randbytes(999)],
        *([each] for each in frames),
    ):
        pod.run(babble(messages))
    assert all(call.status == 200 for call in pod.in_pod())


@pytest.mark.parametrize(
    ("path", "fix"),
    [("exec", "Give a command"), ("exec?command=a%00", "no NUL"), ("exec?command=ls", "needs an upgrade")],
)
def test_a_bad_request_is_refused_with_the_fix(pod, path, fix):
    assert fix in pod.shell(f"kubectl get --raw '/api/v1/namespaces/shop/pods/api-1/{path}'")[1]


@by_either_route
def test_the_front_door_of_serve_carries_commands_tunnels_and_refusals(pod, route):
    access = prepare_access(Address("127.0.0.1", free_port()), pod.place / "access")
    pod.use((pod.place / "access/kubeconfig").read_text())

    async def visit(script, **more):
        async with open_front_door("127.0.0.1", access) as door:
            with door.opened_to(Visit(pod.admission, **more)):
                return (await pod.in_shell(route + script))[1]

    counted = pod.run(visit("seq 200000 | kubectl exec -i api-1 -- sh -c 'cat; exit 5' | tail -1"))
    assert counted == "command terminated with exit code 5\n200000\n"
    assert "has no shell" in pod.run(visit("kubectl exec other -- ls"))
    assert PAGE in pod.run(visit(forwarding(PAGE_PORT, "curl -s --noproxy '*' 127.0.0.1:$PORT")))
    assert "meant for the last" in pod.run(visit("kubectl exec api-1 -- ls", suspect=frozenset({"act"})))


def test_what_could_be_read_in_bytes_is_kept():
    def message(kind, body):
        return kind + struct.pack("!I", len(body) + 4) + body

    row = b"\0\3" + b"\0\0\0\3api" + b"\xff" * 4 + b"\0\0\0\x0244"
    answer = b"N" + message(b"R", bytes(4)) + message(b"T", b"\0\1usename\0" + bytes(18)) + message(b"D", row)
    assert legible(postgres_wire.rows(answer)) == "usename\napi |  | 44\n"
    asked = (
        b"\0\0\0\x0f\0\3\0\0user\0x\0" + message(b"p", b"hunter2\0") + message(b"Q", b"select $1".ljust(35))
    )
    bound = message(b"B", b"\0\0\0\0\0\1\0\0\0\3api\0\0")
    assert legible(postgres_wire.statements(asked + bound)).split() == [
        "user",
        "x",
        "select",
        "$1",
        "--",
        "api",
    ]
    assert legible(b"200 OK\r\n\r\n" + gzip.compress(b"packed text")) == "200 OK\n\npacked text"
    assert legible(b"\x1b[01;34mdata\x1b[0m\r\n") == "data\n"
    assert legible(b"A=1\0B=2\0") == "A=1\nB=2"
