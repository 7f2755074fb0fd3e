"""Takes an incident through its pages: stages each, runs its window, and keeps its files."""

from pathlib import Path

from pydantic import BaseModel

from daytwo.incidents.course import aftermath, stage
from daytwo.incidents.incident import Incident
from daytwo.record import folder
from daytwo.record.entries import PAGE_ENDED, RELIEVED, WorldEvent
from daytwo.record.facts import Aftermath, AuditRecord
from daytwo.record.ledger import Ledger
from daytwo.record.state import States
from daytwo.record.truth import Truth
from daytwo.runner.stage.failures import described


class Pages:
    """The files of the latest page lie in the episode's folder, and those of earlier ones under it."""

    def __init__(self, incident: Incident, ledger: Ledger, place: Path) -> None:
        self._incident, self._world, self._ledger = incident, incident.world, ledger
        self._folder = place.resolve()
        self._ending: tuple[Aftermath, States] | None = None
        self._number = 0

    @property
    def are_left(self) -> bool:
        return self._ending is None and self._number < self._staged.truth.pages

    async def stage(self) -> Truth:
        self._ledger.conceal(*self._world.secrets())
        self._staged = await stage(self._incident)
        self._ledger.conceal(*self._world.secrets())
        records = self._incident._records()
        if self._ending:
            self._put_away(*self._ending)
        self._number, self._ending = self._number + 1, None
        for name, content in records.items():
            self._store(name, content)
        return self._staged.truth

    async def open(self, truth: Truth) -> None:
        """Written now, so that a fatal write can be judged even if this process is killed."""
        self._store(folder.STATE, await self._world.witness.at_page())
        self._store(folder.TRUTH, truth)

    async def watch_window(self) -> Aftermath:
        if self._ending is None:
            facts = await aftermath(self._incident, self._staged)
            self._ending = facts, await self._world.witness.at_end()
        return self._ending[0]

    async def turn(self) -> bool:
        """False if the world is not fit for another page, so that others must take over."""
        facts = await self.watch_window()
        self._world.note(WorldEvent(what=PAGE_ENDED))
        truth, why = None, ""
        try:
            if await self._incident._calms_down(facts):
                truth = await self.stage()
        except Exception as error:  # The candidate may be to blame, so this page's verdict must stand.
            why = described(error)
        if truth is None:
            self._world.note(WorldEvent(what=RELIEVED, detail=why))
            return False
        await self.open(truth)
        return True

    def close(self, audit: list[AuditRecord]) -> None:
        assert self._ending
        facts, states = self._ending
        self._store(folder.STATE, states)
        self._store(folder.AFTERMATH, facts.model_copy(update={"audit": audit}))

    def _put_away(self, facts: Aftermath, states: States) -> None:
        place = folder.page_folder(self._folder, self._number)
        place.mkdir(parents=True)
        self._store(place / folder.STATE, states)
        self._store(place / folder.AFTERMATH, facts)
        for name in (folder.TRUTH, folder.PLAYBOOK):
            (self._folder / name).rename(place / name)

    def _store(self, name: str | Path, content: BaseModel) -> None:
        scrubbed = self._ledger.scrub(content.model_dump_json())
        folder.write(self._folder / name, content.model_validate_json(scrubbed))
