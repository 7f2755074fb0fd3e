"""The latest rollout of each Deployment, told by how its newest ReplicaSet differs from the one before."""

from collections import defaultdict
from collections.abc import Iterator

from daytwo.rca.cluster.objects import Resource
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.signals.announcements import Change


def rollouts(cluster: Cluster) -> Iterator[Change]:
    versions: dict[tuple[str, str], list[tuple[float, Resource]]] = defaultdict(list)
    for each in cluster.all("ReplicaSet"):
        created = each.created or (each.age is not None and cluster.when(-each.age))
        if created and each.containers:
            versions[each.namespace, cluster.workload_of(each)].append((created, each))
    for (_, name), own in versions.items():
        if len(own) > 1:
            (_, old), (time, new) = sorted(own, key=lambda pair: pair[0])[-2:]
            if new.wanted != 0 and (differences := list(_differences(old, new))):
                tag = new.containers[-1].image.rpartition(":")[2]
                yield Change(
                    "deploy",
                    time,
                    name,
                    f"{name} rolled out with {', '.join(differences[:3])}",
                    tag,
                    new.place,
                )


def _differences(old: Resource, new: Resource) -> Iterator[str]:
    """A setting is named without its values, which may be secret."""
    before = {each.name: each for each in old.containers}
    for container in new.containers:
        if (was := before.get(container.name)) is None:
            yield f"the new container {container.name}"
            continue
        if container.image != was.image:
            yield f"image {container.image} (was {was.image.rpartition('/')[2]})"
        if container.memory_limit != was.memory_limit:
            yield f"memory limit {container.memory_limit or 'none'} (was {was.memory_limit or 'none'})"
        settings, earlier = ({(each.name, each.value) for each in one.settings} for one in (container, was))
        if names := sorted({name for name, _ in settings ^ earlier}):
            yield f"a change to {' and '.join(names[:3])}"
