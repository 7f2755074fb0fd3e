"""A container's own files: an empty root with /etc, the toolbox and a few devices."""

from pathlib import Path

from daytwo.platform.host.enclosure import Enclosure, Mount
from daytwo.platform.host.isolation import WORLD_USER
from daytwo.platform.host.kernel import Mounting
from daytwo.platform.kube.refs import Object, dig
from daytwo.platform.network import addresses
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.node.disks import Disks
from daytwo.platform.programs import toolbox

ROOT_BYTES = 64 << 20
HOME = "/home/app"
SCRATCH = ("tmp", "var/tmp", "dev/shm", HOME.lstrip("/"))
_LINKS = {
    "bin": "usr/bin",
    "lib": "usr/lib",
    "lib64": "usr/lib",
    "usr/lib64": "lib",
    "dev/fd": "/proc/self/fd",
    **{f"dev/std{name}": f"/proc/self/fd/{number}" for number, name in enumerate(("in", "out", "err"))},
    "etc/mtab": "/proc/self/mounts",
}
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")


def root_of(container: Container) -> Path:
    return container.folder / "root"


def hostname(sandbox: Sandbox) -> str:
    return str(sandbox.pod["spec"].get("hostname") or sandbox.ref.name)[:63]


def base_environment(container: Container) -> dict[str, str]:
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": HOME,
        "HOSTNAME": hostname(container.sandbox),
        "KUBERNETES_SERVICE_HOST": addresses.API_ADDRESS,
        "KUBERNETES_SERVICE_PORT": "443",
    }


def resolver_settings(pod: Object) -> str:
    policy, extra = pod["spec"]["dnsPolicy"], pod["spec"].get("dnsConfig", {})
    servers, searched, options = [addresses.UPSTREAM_DNS] if policy == "Default" else [], [], {}
    if policy.startswith("ClusterFirst"):
        servers, options = [addresses.dns_address(has_namespaces=True)], {"ndots": "5"}
        searched = [f"{pod['metadata']['namespace']}.svc.cluster.local", "svc.cluster.local", "cluster.local"]
    options |= {each["name"]: each.get("value", "") for each in extra.get("options", [])}
    lines = (
        ("search", [*searched, *extra.get("searches", [])]),
        *(("nameserver", [server]) for server in (*servers, *extra.get("nameservers", []))),
        ("options", [f"{name}:{value}".removesuffix(":") for name, value in options.items()]),
    )
    return "".join(f"{key} {' '.join(words)}\n" for key, words in lines if words)


def _settings(sandbox: Sandbox) -> dict[str, str]:
    aliases = (
        (each["ip"], " ".join(each.get("hostnames", [])))
        for each in sandbox.pod["spec"].get("hostAliases", [])
    )
    hosts = (("127.0.0.1", "localhost"), (sandbox.ip, hostname(sandbox)), *aliases)
    return {
        "hostname": f"{hostname(sandbox)}\n",
        "hosts": "# Kubernetes-managed hosts file.\n" + "".join(f"{ip}\t{names}\n" for ip, names in hosts),
        "resolv.conf": resolver_settings(sandbox.pod),
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
        "passwd": f"app:x:{WORLD_USER}:{WORLD_USER}::{HOME}:/bin/bash\n",
        "group": f"app:x:{WORLD_USER}:\n",
    }


def enclosure_for(
    container: Container, disks: Disks, prefix: Path, mounts: list[Mount], network: str
) -> Enclosure:
    """Lays out a fresh root: what the container's last life wrote is gone."""
    root = root_of(container)
    disks.discard(root)
    disks.provide(root, ROOT_BYTES)
    for folder in (*SCRATCH, "etc", "proc", "usr", "var/log"):
        (root / folder).mkdir(parents=True)
    for name, target in _LINKS.items():
        (root / name).symlink_to(target)
    for name, text in _settings(container.sandbox).items():
        (root / "etc" / name).write_text(text, errors="replace")
    shelf: toolbox.Shelf = "application" if container.program else "store" if container.store else "system"
    # Read-only, since the world's user may be the owner of these on this machine.
    runnable = Mounting.READ_ONLY | Mounting.NO_SETUID
    own = (
        Mount(toolbox.shelf(prefix, shelf), "/usr/bin", runnable | Mounting.NO_DEVICES),
        Mount(toolbox.shelf(prefix, "lib"), "/usr/lib", runnable | Mounting.NO_DEVICES),
        *(
            Mount(Path("/dev", name), f"/dev/{name}", runnable)
            for name in _DEVICES
            if Path("/dev", name).exists()
        ),
    )
    return Enclosure(
        network=network,
        hostname=hostname(container.sandbox),
        root=root,
        mounts=(Mount(root / "etc", "/etc"), *mounts, *own),
        is_read_only=bool(dig(container.spec, "securityContext", "readOnlyRootFilesystem")),
        title=f"/app/{container.spec['image'].rpartition('/')[2].partition(':')[0]}"
        if container.program
        else "",
        may_import=container.build is None,
    )
