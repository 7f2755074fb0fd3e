"""Collects each source's own record of the writes that came through the gateway."""

import json
import re
from collections.abc import Iterator

from daytwo.gateway import stores
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.effects import EXECUTOR
from daytwo.gateway.executor.writes import signed
from daytwo.gateway.sources import DRY_RUN, Sources
from daytwo.platform.access import AUDIT_STREAM
from daytwo.platform.delivery.repository import MAIN
from daytwo.platform.kube import refs
from daytwo.protocol.problems import Problem
from daytwo.record.facts import AuditRecord

_EFFECT = re.compile(r"effect-\d+")
_COMMITTED = re.compile(
    r"^[-\d]+ [\d:.]+ UTC \[\d+\] user=operator app=(effect-\d+)/\d+ LOG:  statement: "
    r"COMMIT /\* gateway ((\1/\d+) \w+) (\w+) (.+) \*/$",
    re.MULTILINE,
)


def _effect_in(text: str) -> str | None:
    found = _EFFECT.search(text)
    return found[0] if found else None


def _record(source: str, effect: str | None, verb: str, name: str, actor: str = EXECUTOR) -> AuditRecord:
    return AuditRecord(source=source, effect=effect, actor=actor, verb=verb, object=name)


def _kubernetes(sources: Sources) -> Iterator[AuditRecord]:
    log = sources.access.kube_audit_log
    for line in log.read_text(errors="replace").split("\n")[:-1] if log.exists() else []:
        event = json.loads(line)
        agent, user = event.get("userAgent", ""), event["user"].get("username")
        if agent == DRY_RUN or user not in (USER, EXECUTOR) or event["responseStatus"]["code"] >= 400:
            continue
        about = event.get("objectRef", {})
        try:
            kind = refs.kind_named(about.get("resource", ""))
        except ValueError:
            kind = about.get("resource", "")
        name = "/".join(filter(None, (kind, about.get("namespace"), about.get("name"))))
        yield _record("kubernetes", _effect_in(agent), event["verb"], name, user)


def _git(sources: Sources) -> Iterator[AuditRecord]:
    for line in (sources.access.git_dir / "logs" / MAIN).read_text(errors="replace").splitlines():
        about, _, message = line.partition("\t")
        if message.startswith("gateway "):
            yield _record("git", _effect_in(message), "commit", f"commit/{about.split()[1]}")


def _postgres(sources: Sources) -> Iterator[AuditRecord]:
    log = sources.access.postgres_log
    for found in _COMMITTED.finditer(log.read_bytes().decode(errors="replace") if log else ""):
        effect, comment, label, verb, name = found.groups()
        if comment == signed(sources.access, label):
            yield _record("postgres", effect, verb, name)


def _provider(sources: Sources) -> Iterator[AuditRecord]:
    if sources.world.app.payments is None:
        return
    books = sources.payments.books()
    for refund in books["refunds"]:
        if refund["effect"]:
            yield _record("provider", refund["effect"], "refund", f"charge/{refund['charge']}")
    for key in books["keys"]:
        for verb, effect in (("create", key["created_by"]), ("revoke", key["revoked_by"])):
            if effect:
                yield _record("provider", effect, verb, f"key/{key['id']}")


class Audit:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._queue: list[AuditRecord] = []

    async def read_queue(self) -> None:
        """The candidate may stop or flush Valkey, audit and all. So this is read after each write too."""
        if self._sources.profile.queues is None:
            return
        try:
            async with stores.streams(self._sources) as client:
                entries = [fields for _, fields in await client.xrange(AUDIT_STREAM)]
        except Problem:
            return
        found = [
            _record("valkey", _effect_in(each["step"]), each["verb"], each["object"]) for each in entries
        ]
        self._queue += [record for record in found if record not in self._queue]

    async def collect(self) -> list[AuditRecord]:
        await self.read_queue()
        readers = (_kubernetes, _git, _postgres, _provider)
        return [record for read in readers for record in read(self._sources)] + self._queue
