"""Every real program. The pins, in this order, name the cache's folder."""

from daytwo.platform.programs.spec import Daemon, Spec, Store
from daytwo.platform.programs.specs import etcd, jaeger, kubernetes, minio, postgres, prometheus, valkey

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
        Spec(name="bwrap", pin="bubblewrap 0.11.*"),
        Spec(name="git", pin="git 2.*"),
    )
}
PINS = tuple(dict.fromkeys(spec.pin for spec in SPECS.values()))
DAEMONS = [spec for spec in SPECS.values() if isinstance(spec, Daemon)]
STORES = [spec for spec in SPECS.values() if isinstance(spec, Store)]
