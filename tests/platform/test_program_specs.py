from daytwo.platform.programs.catalogue import SPECS
from daytwo.platform.programs.layout import Port


def test_no_two_servers_share_a_port():
    ports = [*Port, *(port for spec in SPECS.values() for port in spec.ports)]
    assert len(ports) == len(set(ports))
