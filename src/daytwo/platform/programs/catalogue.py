"""Every real program. After a change to a pin, run `python -m daytwo.platform.programs.lock`."""

from daytwo.platform.programs.spec import Daemon, Packaged, Spec, Store
from daytwo.platform.programs.specs import (
    coredns,
    etcd,
    jaeger,
    kubernetes,
    minio,
    nginx,
    postgres,
    prometheus,
    shell_tools,
    valkey,
)

SPECS = {
    spec.name: spec
    for spec in (
        kubernetes.API_SERVER,
        kubernetes.CONTROLLERS,
        kubernetes.SCHEDULER,
        kubernetes.KUBECTL,
        etcd.SPEC,
        postgres.SPEC,
        prometheus.SPEC,
        jaeger.SPEC,
        valkey.SPEC,
        minio.SPEC,
        coredns.SPEC,
        nginx.SPEC,
        *shell_tools.SPECS,
        Spec(name="bwrap", pin="bubblewrap 0.11.*"),
        Spec(name="git", pin="git 2.*"),
    )
}
PINS = tuple(dict.fromkeys(spec.pin for spec in SPECS.values()))
DAEMONS = [spec for spec in SPECS.values() if isinstance(spec, Daemon)]
PACKAGED = [spec for spec in SPECS.values() if isinstance(spec, Packaged)]
STORES = [spec for spec in SPECS.values() if isinstance(spec, Store)]
