import pytest

from daytwo.candidates.adapters import shell
from daytwo.candidates.adapters.sregym.kubectl import Kubectl


@pytest.fixture
def ran(monkeypatch):
    commands = []
    monkeypatch.setattr(shell, "run", lambda words, **more: commands.append(words) or (0, more["given"]))
    return commands


@pytest.mark.parametrize(
    "command",
    [
        "kubectl exec deploy/api -- grep -i -w error /tmp/out",
        "kubectl exec postgres-0 -- psql -t -c 'select 1; select 2'",
        "kubectl exec deploy/api -- tail -f logs",
        "kubectl cp api-1:/etc/hosts delete",
        "kubectl exec -i postgres-0 -- psql <<EOF\nselect 1\nEOF",
    ],
)
def test_a_command_in_a_pod_runs_once_whatever_its_own_flags(ran, command):
    Kubectl().exec_kubectl_cmd_safely(command)
    assert len(ran) == 1


@pytest.mark.parametrize("command", ["kubectl exec -it api-1 -- sh", "kubectl port-forward api-1 8080"])
def test_what_would_never_end_is_rejected(ran, command):
    assert Kubectl().exec_kubectl_cmd_safely(command).startswith("Command rejected") and not ran
