"""A container's environment, and its volumes' files, resolved from its manifest as a kubelet does."""

import base64
import math
import re
from collections.abc import Callable

from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.node import machines
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.node.images import LOGIN_KEY
from daytwo.platform.node.tokens import Tokens
from daytwo.quantities import amount

Files = dict[str, bytes]
PROJECTED = ("configMap", "secret", "downwardAPI", "projected")
ROOT_CERTIFICATE = "kube-root-ca.crt"
LONGEST_VARIABLE = 1 << 17


class MissingInputError(Exception):
    pass


class Inputs:
    def __init__(self, cluster: Cluster, tokens: Tokens, root_certificate: bytes) -> None:
        self._cluster, self._tokens, self._root_certificate = cluster, tokens, root_certificate
        self._api_tokens: dict[str, bytes] = {}
        self.devices: list[Callable[[Container], dict[str, str]]] = []
        """Each gives the files that a node's hardware shows to a container."""

    async def _data(self, kind: str, namespace: str, source: Object) -> Files:
        ref = Ref(kind, namespace, source.get("name") or source.get("secretName", ""))
        if (kind, ref.name) == ("configmap", ROOT_CERTIFICATE):
            return {"ca.crt": self._root_certificate}
        found = await self._cluster.kube.find(ref) if kind == "secret" else self._cluster.find(ref)
        if found is None or not ref.name:
            if source.get("optional"):
                return {}
            raise MissingInputError(f'{kind} "{ref.name}" not found')
        plain = found.get("data", {}) if kind == "configmap" else {}
        coded = found.get("binaryData" if kind == "configmap" else "data") or {}
        files = {key: text.encode(errors="replace") for key, text in plain.items()}
        return files | {key: base64.b64decode(text or "") for key, text in coded.items()}

    async def pull_secrets(self, pod: Object) -> list[bytes]:
        namespace, named = pod["metadata"]["namespace"], pod["spec"].get("imagePullSecrets", [])
        secrets = [await self._data("secret", namespace, {**each, "optional": True}) for each in named]
        return [secret[LOGIN_KEY] for secret in secrets if LOGIN_KEY in secret]

    async def environment(self, container: Container) -> dict[str, str]:
        read: dict[tuple[str, str], dict[str, str]] = {}

        async def data(kind: str, source: Object) -> dict[str, str]:
            if (key := (kind, source.get("name", ""))) not in read:
                files = await self._data(kind, container.ref.namespace, source)
                read[key] = {name: value.decode(errors="replace") for name, value in files.items()}
            return read[key]

        env: dict[str, str] = {}
        for source in container.spec.get("envFrom", []):
            for kind, field in (("configmap", "configMapRef"), ("secret", "secretRef")):
                values = await data(kind, source[field]) if field in source else {}
                env |= {source.get("prefix", "") + name: value for name, value in values.items()}
        for variable in container.spec.get("env", []):
            name, origin = variable["name"], variable.get("valueFrom", {})
            env[name] = self._field(container.sandbox, origin, container) or _expanded(
                variable.get("value", ""), env
            )
            for kind, field in (("configmap", "configMapKeyRef"), ("secret", "secretKeyRef")):
                if selector := origin.get(field):
                    values = await data(kind, selector)
                    if selector["key"] not in values and not selector.get("optional"):
                        holder = f"{'Secret' if kind == 'secret' else 'ConfigMap'} {container.ref.namespace}"
                        raise MissingInputError(
                            f"couldn't find key {selector['key']} in {holder}/{selector['name']}"
                        )
                    env[name] = values.get(selector["key"], "")
        return env

    def _field(self, sandbox: Sandbox, origin: Object, container: Container | None = None) -> str:
        """The downward API."""
        if asked := origin.get("resourceFieldRef"):
            named = (each for each in sandbox.containers if each.name == asked.get("containerName"))
            holder = next(named, container or sandbox.containers[-1])
            given = dig(holder.spec, "resources", *asked["resource"].split(".", 1)) or 0
            return str(math.ceil(amount(given) / (amount(asked.get("divisor", 1)) or 1)))
        path = dig(origin, "fieldRef", "fieldPath") or ""
        if path.startswith("status."):
            return sandbox.ip if "pod" in path else machines.address_of(self._cluster, sandbox.node)
        fields, _, key = path.removesuffix("']").partition("['")
        value = dig(sandbox.pod, *fields.split("."), *filter(None, [key])) or ""
        return "\n".join(f'{k}="{v}"' for k, v in value.items()) if isinstance(value, dict) else str(value)

    async def files(self, sandbox: Sandbox, volume: Object) -> Files:
        """Of a volume of one of the PROJECTED kinds."""
        files: Files = {}
        for source in dig(volume, "projected", "sources") or [volume]:
            for kind, field in (("configmap", "configMap"), ("secret", "secret")):
                if field in source:
                    files |= _chosen(
                        kind, source[field], await self._data(kind, sandbox.ref.namespace, source[field])
                    )
            for item in dig(source, "downwardAPI", "items") or []:
                files[item["path"]] = self._field(sandbox, item).encode(errors="replace")
            if token := source.get("serviceAccountToken"):
                files[token["path"]] = await self._token(sandbox, token.get("audience", ""))
        return files

    async def _token(self, sandbox: Sandbox, audience: str) -> bytes:
        account = Ref(
            "serviceaccount", sandbox.ref.namespace, sandbox.pod["spec"].get("serviceAccountName", "")
        )
        if audience:
            return self._tokens.issue(account.namespace, account.name, audience).encode()
        if (uid := sandbox.pod["metadata"]["uid"]) not in self._api_tokens:
            bound = {"apiVersion": "v1", "kind": "Pod", "name": sandbox.ref.name, "uid": uid}
            asked = {"spec": {"expirationSeconds": 365 * 86_400, "boundObjectRef": bound}}
            try:
                issued = await self._cluster.kube.request("POST", f"{account.path}/token", asked)
            except KubeError as error:
                if not error.is_about_the_object:
                    raise
                raise MissingInputError(f"failed to fetch token: {error}") from None
            self._api_tokens[uid] = issued["status"]["token"].encode()
        return self._api_tokens[uid]


def _expanded(text: str, env: dict[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        return env.get(found[1], found[0]) if found[1] else "$"

    # Each can repeat the one before many times over.
    return re.sub(r"\$\$|\$\(([^()]+)\)", value, text, count=64)[:LONGEST_VARIABLE]


def _chosen(kind: str, source: Object, files: Files) -> Files:
    if not (items := source.get("items")):
        return files
    if not source.get("optional") and (
        missing := [each["key"] for each in items if each["key"] not in files]
    ):
        what = (
            "configmap references non-existent config"
            if kind == "configmap"
            else "references non-existent secret"
        )
        raise MissingInputError(f"{what} key: {missing[0]}")
    return {each["path"]: files[each["key"]] for each in items if each["key"] in files}
