"""A pod's volumes, and where each of its containers mounts them."""

import contextlib
import os
import shutil
from pathlib import Path

from daytwo.platform.host.enclosure import Mount
from daytwo.platform.host.kernel import Mounting
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.node.claims import Claims
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.node.disks import Disks
from daytwo.platform.node.inputs import PROJECTED, Files, Inputs, MissingInputError
from daytwo.quantities import amount

EMPTY_DIR_BYTES = 64 << 20
"""Where it states no `sizeLimit`."""


def _mounted(sandbox: Sandbox) -> list[Object]:
    names = {mount["name"] for each in sandbox.containers for mount in each.spec.get("volumeMounts", [])}
    return [volume for volume in sandbox.pod["spec"].get("volumes", []) if volume["name"] in names]


def _is_projected(volume: Object) -> bool:
    return any(kind in volume for kind in PROJECTED)


class Volumes:
    def __init__(self, inputs: Inputs, disks: Disks, claims: Claims) -> None:
        self._inputs, self.disks, self.claims = inputs, disks, claims
        self._written: dict[Path, Files] = {}

    def usage(self) -> dict[Ref, tuple[int, int]]:
        """By claim: its used and its total bytes."""
        return {claim: self.disks.usage(folder) for claim, folder in self.claims.folders().items()}

    async def prepare(self, sandbox: Sandbox) -> None:
        """Raises MissingInputError."""
        for volume in _mounted(sandbox):
            try:
                sandbox.volumes[volume["name"]] = await self._provide(sandbox, volume)
            except MissingInputError as error:
                raise MissingInputError(
                    f'MountVolume.SetUp failed for volume "{volume["name"]}" : {error}'
                ) from None

    async def _provide(self, sandbox: Sandbox, volume: Object) -> Path:
        folder: Path = sandbox.folder / "volumes" / volume["name"]
        if _is_projected(volume):
            self._write(folder, await self._inputs.files(sandbox, volume))
            return folder
        if "emptyDir" in volume:
            return self.disks.provide(
                folder, amount(volume["emptyDir"].get("sizeLimit", 0)) or EMPTY_DIR_BYTES
            )
        if name := volume.get("persistentVolumeClaim", {}).get("claimName"):
            if bound := self.claims.folders().get(Ref("persistentvolumeclaim", sandbox.ref.namespace, name)):
                return bound
            raise MissingInputError(f'persistentvolumeclaim "{name}" is not bound')
        raise MissingInputError(f"no volume plugin matched {', '.join(sorted(volume.keys() - {'name'}))}")

    async def renew(self, sandbox: Sandbox) -> bool:
        """Whether a file has changed. A volume whose source is gone keeps what it had."""
        changed = False
        for volume in filter(_is_projected, _mounted(sandbox)):
            with contextlib.suppress(MissingInputError):
                changed |= self._write(
                    sandbox.volumes[volume["name"]], await self._inputs.files(sandbox, volume)
                )
        return changed

    def _write(self, folder: Path, files: Files) -> bool:
        folder.mkdir(parents=True, exist_ok=True)
        had = self._written.get(folder, {})
        for name in had.keys() | files.keys():
            # Paths that collide leave the program without its file, and it says so.
            with contextlib.suppress(OSError, ValueError):
                if name not in files:
                    (folder / name).unlink()
                elif files[name] != had.get(name):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft := folder.parent / "..draft").write_bytes(files[name])
                    draft.replace(folder / name)
        self._written[folder] = files
        return files != had

    def mounts(self, container: Container) -> list[Mount]:
        """Outer ones first. This renews a `subPath` mount, which otherwise keeps what it had at the start."""
        volumes = {volume["name"]: volume for volume in _mounted(container.sandbox)}
        mounts = []
        for number, mount in enumerate(container.spec.get("volumeMounts", [])):
            volume, source = volumes[mount["name"]], container.sandbox.volumes[mount["name"]]
            if part := mount.get("subPath"):
                copy = container.folder / f"sub-path-{number}" if _is_projected(volume) else None
                source = _sub_path(source, part, copy)
            is_read_only = mount.get("readOnly") or volume.get("persistentVolumeClaim", {}).get("readOnly")
            flags = Mounting.INERT | (Mounting.READ_ONLY if is_read_only or _is_projected(volume) else 0)
            mounts.append(Mount(source, os.path.normpath(f"/{mount['mountPath'].lstrip('/')}"), flags))
        return sorted(mounts, key=lambda mount: len(mount.target))

    def release(self, sandbox: Sandbox) -> None:
        self.disks.discard(sandbox.folder)
        for folder in sandbox.volumes.values():
            if self._written.pop(folder, None) is not None:
                shutil.rmtree(folder, ignore_errors=True)


def _sub_path(volume: Path, part: str, copy: Path | None) -> Path:
    try:
        path = Path(os.path.realpath(volume / part))
        if not path.is_relative_to(volume.resolve()):
            raise MissingInputError(f'failed to prepare subPath "{part}": it leads out of its volume')
        if copy and path.is_file():
            copy.write_bytes(path.read_bytes())  # In place, since the mount holds this very file.
            return copy
        if not path.exists():
            path.mkdir(parents=True)
    except (OSError, ValueError):
        raise MissingInputError(f'failed to prepare subPath "{part}"') from None
    return path
