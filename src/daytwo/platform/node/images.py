"""The registry. A node runs its images and the real programs', whatever a manifest's `command` says."""

import base64
import contextlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from daytwo.platform.node.pod import Built, Runnable

LOGIN_KEY = ".dockerconfigjson"


@dataclass(frozen=True)
class Build:
    source: Mapping[str, str]
    folder: Path
    runner: str
    """The module of its base image that runs the source."""
    command: tuple[str, ...]

    def unpacked(self) -> Path:
        if not self.folder.exists():
            for path, text in self.source.items():
                (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / path).write_text(text, "utf-8")
        return self.folder


class Images:
    def __init__(self, registry: str) -> None:
        self._registry = registry
        self._programs: dict[str, type[Runnable]] = {}
        self.builds: dict[str, Build] = {}
        self.logins: dict[str, str] = {}
        """By private image: the `user:password` that may pull it."""

    def publish(self, name: str, version: str, program: type[Runnable]) -> str:
        """Returns the image's full name. The class must be importable from its module's top level."""
        image = f"{self._registry}/{name}:{version}"
        self._programs[image] = program
        return image

    def push(self, name: str, version: str, build: Build) -> str:
        image = self.publish(name, version, Built)
        self.builds[image] = build
        return image

    def delete(self, image: str) -> None:
        del self._programs[image]
        self.builds.pop(image, None)

    def of(self, program: type[Runnable]) -> list[str]:
        return [image for image, known in self._programs.items() if known is program]

    def program(self, image: str) -> type[Runnable] | None:
        return self._programs.get(image)

    def pull_secret(self, login: str) -> dict[str, str]:
        auths = {self._registry: {"auth": base64.b64encode(login.encode()).decode()}}
        return {LOGIN_KEY: json.dumps({"auths": auths})}

    def refusal(self, image: str, pull_secrets: Iterable[bytes]) -> str | None:
        """Why containerd cannot pull it."""
        host, slash, path = image.partition("/")
        name, _, tag = path.partition(":")
        failed = f'failed to pull and unpack image "{image}": failed to resolve reference "{image}"'
        if image in self.logins and self.logins[image] not in map(self._login_in, pull_secrets):
            asked = f"GET request to https://{host}/token?scope=repository%3A{name}%3Apull"
            return f"{failed}: failed to authorize: unexpected status from {asked}: 401 Unauthorized"
        if image in self._programs:
            return None
        if slash and "." in host and host not in (self._registry, "docker.io", "registry.k8s.io"):
            asked = f'Head "https://{host}/v2/{name}/manifests/{tag or "latest"}"'
            return f"{failed}: failed to do request: {asked}: dial tcp: lookup {host}: no such host"
        return f"rpc error: code = NotFound desc = {failed}: {image}: not found"

    def _login_in(self, secret: bytes) -> str | None:
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(secret)["auths"][self._registry]
            if "auth" in entry:
                return base64.b64decode(entry["auth"]).decode()
            return f"{entry['username']}:{entry['password']}"
        return None
