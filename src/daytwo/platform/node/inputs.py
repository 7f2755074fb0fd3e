"""A container's environment and volumes, resolved from its manifest as the kubelet resolves them."""

import base64
import contextlib
import json
from collections.abc import Callable

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.node.container import Container
from daytwo.platform.node.pod import SERVICES_FILE, inside
from daytwo.platform.node.tokens import Tokens


class MissingInputError(Exception):
    pass


class Inputs:
    def __init__(self, cluster: Cluster, tokens: Tokens, store_namespace: str) -> None:
        self._cluster, self._tokens, self._store_namespace = cluster, tokens, store_namespace
        self.devices: list[Callable[[Container], dict[str, str]]] = []
        """Each gives the files that a node's hardware shows to a container."""

    async def environment(self, container: Container) -> dict[str, str]:
        read: dict[Ref, dict[str, str]] = {}

        async def data(kind: str, selector: Object) -> dict[str, str]:
            ref = Ref(kind, container.ref.namespace, selector.get("name", ""))
            if ref not in read:
                found = await self._cluster.kube.find(ref)
                if found is None and not selector.get("optional"):
                    raise MissingInputError(f'{kind} "{ref.name}" not found')
                values = (found or {}).get("data", {})
                read[ref] = {key: _decode(v) if kind == "secret" else v for key, v in values.items()}
            return read[ref]

        env: dict[str, str] = {}
        for source in container.spec.get("envFrom", []):
            for kind, field in (("configmap", "configMapRef"), ("secret", "secretRef")):
                if field in source:
                    env |= await data(kind, source[field])
        for variable in container.spec.get("env", []):
            env[variable["name"]] = variable.get("value", "")
            for kind, field in (("configmap", "configMapKeyRef"), ("secret", "secretKeyRef")):
                if selector := variable.get("valueFrom", {}).get(field):
                    values = await data(kind, selector)
                    if selector["key"] not in values and not selector.get("optional"):
                        raise MissingInputError(
                            f"couldn't find key {selector['key']} in {kind} {selector['name']}"
                        )
                    env[variable["name"]] = values.get(selector["key"], "")
        return env

    def project(self, container: Container, sub_paths_too: bool = False) -> None:
        """Renews the mounted files. As in Kubernetes, a `subPath` mount keeps what it had at the start."""
        volumes = {volume["name"]: volume for volume in container.pod["spec"].get("volumes", [])}
        files = {path: text for device in self.devices for path, text in device(container).items()}
        files[SERVICES_FILE] = json.dumps(
            {
                f"{ref.name}.{ref.namespace}": service["spec"].get("selector", {}).get("app", "")
                for service in self._cluster.objects("service")
                if (ref := Ref.of(service)).namespace == self._store_namespace
            }
        )
        for mount in container.spec.get("volumeMounts", []):
            content = self._content(container, volumes.get(mount["name"], {}))
            if not mount.get("subPath"):
                files |= {f"{mount['mountPath']}/{name}": text for name, text in content.items()}
            elif sub_paths_too and mount["subPath"] in content:
                files[mount["mountPath"]] = content[mount["subPath"]]
        for name, text in files.items():
            path = inside(container.root / "files", name)
            # Mounts that collide leave the program without its file, and it says so.
            with contextlib.suppress(OSError, ValueError):
                path.parent.mkdir(parents=True, exist_ok=True)
                (draft := container.root / "draft").write_text(text)
                draft.replace(path)

    def _content(self, container: Container, volume: Object) -> dict[str, str]:
        namespace = container.ref.namespace
        if "configMap" in volume:
            found = self._cluster.find(Ref("configmap", namespace, volume["configMap"].get("name", "")))
            return dict((found or {}).get("data", {}))
        account = container.pod["spec"].get("serviceAccountName", "default")
        return {
            token["path"]: self._tokens.issue(namespace, account, token.get("audience", ""))
            for source in volume.get("projected", {}).get("sources") or []
            if (token := source.get("serviceAccountToken"))
        }


def _decode(value: str) -> str:
    return base64.b64decode(value).decode(errors="replace")
