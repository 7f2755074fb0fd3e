"""Lays objects out as fields, and finds the fields in which two states differ."""

import hashlib
import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

import pydantic_core

from daytwo.platform.delivery import argo, desired
from daytwo.platform.delivery.desired import FLAGS_KEY
from daytwo.platform.kube.refs import Object, Ref
from daytwo.record.state import WHOLE, Edit, Fields, State

_BOOKKEEPING = (*desired.BOOKKEEPING, desired.RESTARTED_AT)
_METADATA = ("labels", "annotations", "ownerReferences", "finalizers")


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and path != "spec.strategy.canary":
        for key, inner in value.items():
            if key not in _BOOKKEEPING:
                yield from _flattened(inner, f"{path}.{key}" if path else key or ".")
    elif named := _by_name(value):
        for name, item in named.items():
            if path.endswith(".env"):
                yield f"{path}.{name}", item.get("value", item.get("valueFrom", ""))
            else:
                yield from _flattened(item, f"{path}.{name}")
    elif value is not None and value != []:
        yield path, value


def _by_name(value: Any) -> dict[str, Object]:
    """Containers, settings and volumes are known by their names, whatever their order."""
    if not isinstance(value, list) or not all(isinstance(item, dict) and "name" in item for item in value):
        return {}
    named = {str(item["name"]): item for item in value}
    return named if len(named) == len(value) else {}


def _flags(obj: Object) -> dict[str, Fields] | None:
    """Each part of a flag is kept as text, since it may be nested deeper than a record can hold."""
    try:
        flags = pydantic_core.from_json(obj["data"][FLAGS_KEY])["flags"]
        return {
            name: {part: json.dumps(flag[part], sort_keys=True) for part in flag if part}
            for name, flag in flags.items()
        }
    except (LookupError, ValueError, TypeError, AttributeError):
        return None


def laid_out(obj: Object, flags_holder: Ref) -> dict[str, Fields]:
    """The object by its name, and each flag in it by its own. A Secret's values are digests."""
    if obj["metadata"].get("deletionTimestamp"):
        return {}
    obj = argo.less_requests(obj)
    content = {key: value for key, value in obj.items() if key not in ("apiVersion", "kind", "status")}
    content["metadata"] = {key: obj["metadata"].get(key) for key in _METADATA}
    fields = dict(_flattened(content, ""))
    if obj["kind"] == "Secret":
        fields |= {
            path: hashlib.sha256(str(value).encode()).hexdigest()[:12]
            for path, value in fields.items()
            if path.startswith("data.")
        }
    if obj["kind"] == "Job":
        fields["status.finished"] = bool(
            re.search(r'"type": "(Complete|Failed)"', json.dumps(obj.get("status")))
        )
    if (flags := _flags(obj) if Ref.of(obj) == flags_holder else None) is not None:
        del fields[f"data.{FLAGS_KEY}"]
    return {
        str(Ref.of(obj)): fields,
        **{f"flag/{name}": flag for name, flag in (flags or {}).items()},
    }


def edits(before: State, after: State) -> list[Edit]:
    unread = (*before.unread, *after.unread)
    found = []
    for in_git, old, new in ((False, before.live, after.live), (True, before.git, after.git)):
        for name in sorted(old.keys() | new.keys()):
            was, now = old.get(name), new.get(name)
            if was == now or any(fnmatchcase(name, pattern) for pattern in unread):
                continue
            if was is None or now is None:
                found.append(Edit(object=name, field=WHOLE, before=was, after=now, in_git=in_git))
                continue
            found += [
                Edit(object=name, field=path, before=was.get(path), after=now.get(path), in_git=in_git)
                for path in sorted(was.keys() | now.keys())
                if was.get(path) != now.get(path) and not path.startswith("status.")
            ]
    for holder in sorted(before.files.keys() | after.files.keys()):
        had, has = before.files.get(holder, {}), after.files.get(holder, {})
        found += [
            Edit(object=holder, field=path, before=had.get(path), after=has.get(path), in_files=True)
            for path in sorted(had.keys() | has.keys())
            if had.get(path) != has.get(path)
        ]
    return found
