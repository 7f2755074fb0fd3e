"""What an Application says of its syncs, in Argo CD's fields."""

from collections.abc import Collection

from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.kube.refs import KINDS, Object, Ref

MOST_HISTORY = 10


class ApplicationStatus:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._history: list[Object] = []
        self._operation: Object = {}
        self._refusal = ""

    def synced(self, revision: str, refusal: str = "") -> None:
        """`refusal` says why a sync that was asked for did not run."""
        # These two are stored by the wall, like Kubernetes' own, and shown in world time.
        self._operation = {"startedAt": timestamp(), "finishedAt": timestamp()}
        self._operation["syncResult"], self._refusal = {"revision": revision}, refusal
        last: Object = self._history[-1] if self._history else {"id": -1, "revision": ""}
        if last["revision"] != revision:
            entry = {"id": last["id"] + 1, "revision": revision, "deployedAt": timestamp(self._clock.now)}
            self._history = [*self._history, entry][-MOST_HISTORY:]

    def fields(self, revision: str, health: str, out_of_sync: list[Ref], errors: Collection[str]) -> Object:
        failures = list(filter(None, [self._refusal, *errors]))
        return {
            "sync": {"status": "OutOfSync" if out_of_sync else "Synced", "revision": revision},
            "health": {"status": health},
            "operationState": {
                "phase": "Failed" if failures else "Succeeded",
                "message": "; ".join(failures) or "successfully synced",
                **self._operation,
            },
            "history": self._history,
            "resources": [
                {
                    "kind": KINDS[ref.kind].name,
                    "namespace": ref.namespace,
                    "name": ref.name,
                    "status": "OutOfSync",
                }
                for ref in out_of_sync
            ],
        }
