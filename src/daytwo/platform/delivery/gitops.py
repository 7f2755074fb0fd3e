"""Keeps the cluster as git describes it, with Argo CD's fields and habits."""

from collections import Counter

import yaml

from daytwo.platform.clock import HEAL_TICKS, Clock, Note
from daytwo.platform.delivery import desired
from daytwo.platform.delivery.application_status import ApplicationStatus
from daytwo.platform.delivery.health import health
from daytwo.platform.delivery.repository import MAIN, Repository
from daytwo.platform.delivery.rollouts import Rollouts
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.profile import Profile
from daytwo.platform.yaml_files import ManifestError, documents
from daytwo.record.entries import WorldEvent

_CLAIM = "persistentvolumeclaim"
_REFRESH = "argocd.argoproj.io/refresh"
_ONLY_MAIN = "only the head of main can be synced; to go back, revert the commit in git"


class GitOps:
    def __init__(
        self,
        profile: Profile,
        cluster: Cluster,
        repository: Repository,
        rollouts: Rollouts,
        clock: Clock,
        note: Note,
    ) -> None:
        self._profile, self._application, self._clock = profile, profile.application, clock
        self._cluster, self._repository, self._rollouts, self._note = cluster, repository, rollouts, note
        self._wanted: dict[Ref, Object] = {}
        self._applied: dict[Ref, tuple[Object, Object]] = {}
        """Each manifest as last applied, and what the API server made of it."""
        self._drifting: Counter[Ref] = Counter()
        self._errors: dict[Ref, str] = {}
        self._status = ApplicationStatus(clock)
        self.revision = ""

    def _automated(self) -> Object:
        policy = ((self._cluster.find(self._application) or {}).get("spec") or {}).get("syncPolicy")
        automated = policy.get("automated") if isinstance(policy, dict) else None
        if not isinstance(automated, dict) or automated.get("enabled") is False:
            return {}
        return {**automated, "enabled": True}

    @property
    def is_on(self) -> bool:
        return bool(self._automated().get("selfHeal"))

    @property
    def errors(self) -> list[str]:
        """Why git, or an object in it, cannot be synced."""
        return list(self._errors.values())

    async def sync(self) -> None:
        """Applies what changed in git at once, and undoes drift that has lasted."""
        self._drifting = Counter({ref: self._drifting[ref] + 1 for ref in self._drifted()})
        for ref, (manifest, _) in self._applied.items():
            if ref not in self._drifting and self._wanted.get(ref) == manifest:
                self._errors.pop(ref, None)  # A drift that could not be undone has ended by other means.
        if self._automated():
            self._read_head()
            await self.apply_changes()
            await self._heal(
                [ref for ref in self._drifted() if self._drifting[ref] >= HEAL_TICKS and self.is_on]
            )
        if operation := dig(self._cluster.find(self._application), "operation"):
            await self._cluster.amend(self._application, {"operation": None})
            await self._sync_on_request(dig(operation, "sync"))

    async def _sync_on_request(self, asked: object) -> None:
        """It runs with automated sync off too, and does not wait for drift to last."""
        head, revision = self._repository.head(), str(dig(asked, "revision") or "HEAD")
        if not isinstance(asked, dict) or asked.get("resources") or asked.get("dryRun"):
            self._status.synced(self.revision, "only a whole `sync` is run, with no `resources` or `dryRun`")
        elif revision not in ("HEAD", "main", MAIN) and not head.startswith(revision):
            self._status.synced(self.revision, _ONLY_MAIN)
        else:
            self._read_head()
            self._status.synced(head)
            await self.apply_changes(bool(asked.get("prune")))
            await self._heal(self._drifted())

    async def _heal(self, due: list[Ref]) -> None:
        if healed := [str(ref) for ref in due if not self._is_leaving(ref) and await self._apply(ref)]:
            self._note(WorldEvent(what="self_heal", objects=healed, detail="put back as git has it"))

    def _read_head(self) -> None:
        head = self._repository.head()
        if head != self.revision:
            self.revision = head
            self._status.synced(head)
            self._errors.clear()
            try:
                self._wanted = desired.manifests(self._profile, self._repository.files(head))
            except ManifestError as error:
                self._errors[self._application] = str(error)

    async def apply_changes(self, prune: bool = False) -> None:
        changed = []
        await self._rollouts.keep_only(self._wanted)
        stores = self._profile.store_namespace  # They go first, so that other pods know to wait for them.
        for ref in sorted(self._wanted, key=lambda ref: (desired.turn(ref), ref.namespace != stores)):
            manifest = self._wanted[ref]
            admitted = await self._rollouts.admits(ref, manifest, self.revision)
            if admitted and self._applied.get(ref, (None,))[0] != manifest and await self._apply(ref):
                changed.append(ref)
        if prune or self._automated().get("prune"):
            for ref in sorted(sorted(self._applied.keys() - self._wanted.keys()), key=desired.turn)[::-1]:
                await self._prune(ref)
                del self._applied[ref]
                changed.append(ref)
        if changed:
            self._note(
                WorldEvent(what="sync", objects=[*map(str, changed)], detail=f"at {self.revision[:7]}")
            )

    async def _prune(self, ref: Ref) -> None:
        if ref.kind != _CLAIM:
            await self._cluster.delete(ref)
            return
        # A finalizer holds a claim for as long as a pod uses it, and the cache must go on showing it.
        await self._cluster.kube.delete(ref)
        await self._cluster.refresh()

    def _is_leaving(self, ref: Ref) -> bool:
        """A deleted claim cannot be made again until its last pod has let go of it."""
        return ref.kind == _CLAIM and bool(dig(self._cluster.find(ref), "metadata", "deletionTimestamp"))

    async def _apply(self, ref: Ref) -> bool:
        kube, manifest = self._cluster.kube, self._wanted[ref]
        refused_at = None
        while True:
            try:
                live = await kube.find(ref) if ref in self._applied or self._cluster.find(ref) else None
                merged = live and desired.over_live(manifest, live, self._is_autoscaled(live))
                result = await (kube.replace(merged) if merged else kube.create(manifest))
            except KubeError as error:
                # A controller may have written its status in between. Any other conflict would only recur.
                if error.status == 409 and live and refused_at != live["metadata"]["resourceVersion"]:
                    refused_at = live["metadata"]["resourceVersion"]
                    continue
                self._errors[ref] = f"{ref}: {error}"[:1000]
                return False
            self._errors.pop(ref, None)
            self._drifting.pop(ref, None)
            self._applied[ref] = (manifest, desired.substance(self._cluster.keep(result)))
            return True

    def _is_autoscaled(self, obj: Object) -> bool:
        return obj["kind"] == "Deployment" and any(
            scaler["spec"]["scaleTargetRef"]["name"] == obj["metadata"]["name"]
            for scaler in self._cluster.objects("horizontalpodautoscaler")
            if Ref.of(scaler) in self._wanted
        )

    def _differs(self, live: Object, applied: Object) -> bool:
        owned = desired.substance(live)
        if self._is_autoscaled(live):
            owned["spec"]["replicas"] = applied["spec"]["replicas"]
        return owned != applied

    def _drifted(self) -> list[Ref]:
        return [
            ref
            for ref, (_, applied) in self._applied.items()
            if ref in self._wanted and not self._rollouts.holds(ref)
            if (live := self._cluster.find(ref)) is None
            or self._is_leaving(ref)
            or self._differs(live, applied)
        ]

    async def drift(self) -> list[Ref]:
        """The objects that are not as git has them, or the Application when git cannot be synced."""
        await self._cluster.refresh()
        return self._out_of_sync()

    def _out_of_sync(self) -> list[Ref]:
        unsynced = (
            [self._application] if not self._automated() and self._repository.head() != self.revision else []
        )
        return sorted({*self._drifted(), *self._errors, *self._rollouts.aborted(), *unsynced})

    async def write_back(self) -> str | None:
        """Commits live changes to git. Returns the commit, or None when there were none."""
        await self._cluster.refresh()
        files, edits = self._repository.files(), dict[str, str | None]()
        drifted, held = self._drifted(), dict[str, list[Object]]()
        for ref in drifted:
            path = self._wanted[ref]["metadata"]["annotations"][desired.PATH_ANNOTATION]
            live, kept = self._cluster.find(ref), []
            for document in held.get(path) or documents(path, files.get(path, "")):
                if Ref.of(document, self._profile.name) != ref:
                    kept.append(document)
                elif live and not self._is_leaving(ref):
                    kept.append(desired.as_live(document, live))
            held[path] = kept
            edits[path] = files[path] = yaml.safe_dump_all(kept, sort_keys=False)
        if not edits:
            return None
        try:
            desired.manifests(self._profile, files)
        except ManifestError:
            return None  # The live objects are too large for git, so they stay drift.
        names = [str(ref) for ref in drifted]
        message = f"Record live changes to {', '.join(names)}"
        commit = self._repository.commit(edits, message, "write-back", self._clock.now)
        self._note(WorldEvent(what="write_back", objects=names, detail=commit[:7]))
        return commit

    async def report(self) -> None:
        application, wellness = self._cluster.find(self._application), health(self._cluster, self._rollouts)
        status = self._status.fields(self.revision, wellness, self._out_of_sync(), self.errors)
        if application and application.get("status") != status:
            await self._cluster.amend(self._application, {"status": status})
        if dig(application, "metadata", "annotations", _REFRESH):
            await self._cluster.amend(self._application, {"metadata": {"annotations": {_REFRESH: None}}})
