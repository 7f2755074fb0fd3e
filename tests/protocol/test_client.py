import socket

import pytest

from daytwo.errors import UsageError
from daytwo.protocol.client import Client, Refused, Unreachable
from tests.candidates.stand_in_gateway import CREDENTIAL, StandInGateway


def test_an_expired_session_is_renewed_and_the_call_is_made_once():
    with StandInGateway(alerts=["HighErrorRate"]) as gateway:
        client = Client(gateway.url, CREDENTIAL)
        client.call("sources")
        client.call("sources")
        assert gateway.sessions == 1
        gateway.session = "another"
        reply = client.call("alerts")
    assert (reply.observation, reply.tick, reply.result) == ("obs-3", 3, ["HighErrorRate"])
    assert gateway.sessions == 2


def test_an_argument_may_be_named_tool():
    predictions = [{"hypothesis": name, "expect": name} for name in "ab"]
    with StandInGateway() as gateway:
        Client(gateway.url, CREDENTIAL).call("test", tool="logs", predictions=predictions)
    assert gateway.calls[0][1]["tool"] == "logs"


@pytest.mark.parametrize(
    ("path", "token", "code"),
    [
        ("", CREDENTIAL, "invalid_arguments"),
        ("", "wrong", "unauthenticated"),
        ("/other", "x", "not_a_gateway"),
    ],
)
def test_a_refusal_carries_its_code(path, token, code):
    with StandInGateway() as gateway, pytest.raises(Refused) as refusal:
        Client(gateway.url + path, token).call("wait", ticks=0)
    assert refusal.value.code == code and refusal.value.detail


def test_a_gateway_that_is_gone_is_not_a_refusal():
    with socket.socket() as reserved, pytest.raises(Unreachable, match="may be over"):
        reserved.bind(("127.0.0.1", 0))
        Client(f"http://127.0.0.1:{reserved.getsockname()[1]}", "token").call("brief")


def test_outside_an_episode_it_says_how_to_get_into_one(monkeypatch):
    monkeypatch.delenv("DAYTWO_URL", raising=False)
    with pytest.raises(UsageError, match="daytwo up"):
        Client.from_environment()
