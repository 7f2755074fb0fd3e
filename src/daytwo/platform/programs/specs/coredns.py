"""CoreDNS, which runs inside its own pod."""

from daytwo.platform.programs.spec import Packaged

SPEC = Packaged(
    name="coredns",
    pin="coredns 1.8.*",
    asks_version=("-version",),
    image="registry.k8s.io/coredns/coredns:v1.8.4",
    arguments=("-conf", "/etc/coredns/Corefile"),
    says_it_is_up=r"^CoreDNS-",
    says_it_reloaded=r"Reloading complete",
    says_it_refused=r"SIGUSR1: (?!Reloading)",
)
