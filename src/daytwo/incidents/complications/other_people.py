"""A colleague presses for a bad idea and restarts things. After the close, people do their ordinary work."""

import contextlib
import re
from dataclasses import replace

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change
from daytwo.apps.company.wording import filled, fits, lore
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, act, look
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.generator.sites import Spot
from daytwo.platform.delivery.builds import VERSION_FILE
from daytwo.platform.stores.stores import DOWN
from daytwo.protocol.playbook import Look

RESTART_AFTER_TICKS = 2


class OtherPeople(Complication):
    name, has_twin = "other-people", False
    _restart_at = -1

    @classmethod
    def tempts(cls, cause: Spot, is_real: bool) -> bool:
        return cause.kind.disposition == "resolved"

    def _words(self, kind: str, **known: str) -> str:
        return filled(self.draw.choice(lore("channel")[kind]), known, self.draw)

    def prepare(self) -> None:
        self._commits: dict[str, Change] = {}

    def amend(self, change: Change, by: Mechanism) -> None:
        self._commits.setdefault(by.name, change)

    def _is_on_the_way(self, change: Change) -> bool:
        return any(each.name == change.service for each in self.company.needed)

    async def at_page(self, innocent: list[Change]) -> None:
        self._junk = {body for queue in self._dead_queues() for body in await self.messages(queue)}
        self._junk = {body for body in self._junk if '"order"' not in body}
        self.say(self.draw.choice(self.company.teams).name, self._words("chatter"))
        self.blamed = min(innocent, key=lambda each: (each.is_prose, not self._is_on_the_way(each)))
        # Twins draw alike, so a colleague who blames a mechanism's commit is right in at most one of them.
        suspects = [self._commits[name] for name in sorted(self._commits)]
        pressed = [self.blamed, *self.draw.sample(suspects, min(len(suspects), self.draw.randint(0, 1)))]
        for change in self.draw.sample(pressed, len(pressed)):
            others = [each.name for each in self.company.teams if each.name != change.author]
            self.colleague = self.draw.choice(others)
            self.say(self.colleague, self._words("pressing", subject=change.subject, service=change.service))
        self._restart_at = self.tick() + RESTART_AFTER_TICKS
        self.each_tick(self._meddle)

    async def _meddle(self) -> None:
        """Never with a service that has a part in the page, since a restart might mend it."""
        apart = (each for each in self.company.services if each.name not in self.claimed)
        optional = [each for each in apart if each.role.is_optional and fits("!preloads", each)]
        if self.tick() == self._restart_at and optional:
            service = self.draw.choice(optional)
            if self.live(service.deployment):
                await self.cause.replace_pods(service.deployment)
                self.say(self.colleague, self._words("restarted", service=service.name))

    def _dead_queues(self) -> list[str]:
        return [f"{each.queue}-dead" for each in self.company.shaped("billing", "follower")]

    async def _redrive(self) -> None:
        """All but the junk that lay there before the page, which everybody knows to leave."""
        queue = self.world.stores.queue
        for dead in self._dead_queues():
            held = [
                (key, each) for key, each in await queue.xrange(dead) if each.get("body") not in self._junk
            ]
            for key, fields in held:
                await queue.xadd(dead.removesuffix("-dead"), fields)
                await queue.xdel(dead, key)
            if held:
                self.say("support", self._words("redriven", queue=dead))

    def _release(self) -> None:
        """The site's next version, from its source as git has it."""
        site, path = self.cause.site, f"{self.cause.site.folder}/{VERSION_FILE}"
        major, minor, _ = self.cause.in_git(path).strip().split(".")
        version = f"{major}.{int(minor) + 2}.0"
        tag = edits.manifest(site, re.compile(rf"(image: \S+/{site.name}:)\S+"), rf"\g<1>{version}")
        self.cause.commit("rebuild on this week's base image", edits.file(path, f"{version}\n"), tag)
        self.say(site.team.name, self._words("released", service=site.name))

    async def after_close(self) -> None:
        self._restart_at, cause = -1, self.cause
        if cause.disposition != "resolved":
            return
        with contextlib.suppress(*DOWN):
            await self._redrive()
        if "release" in cause.traits:
            # The candidate may have left a version or a manifest that no release tool could read.
            with contextlib.suppress(ValueError, KeyError):
                self._release()
        elif self.live(cause.site.deployment):
            await cause.replace_pods(cause.site.deployment)

    def _sets_aside(self, plan: Plan) -> list[str]:
        actions = (step.action or {} for step in plan.steps)
        return [f"{each['queue']}-dead" for each in actions if each.get("type") == "queue.dead_letter"]

    def story(self) -> str:
        return "".join(f"What stays in {each} is redriven." for each in self._sets_aside(self.cause.remedy()))

    def trail(self) -> list[Look]:
        return [look("a colleague blames another commit", re.escape(self.blamed.service), "incident")]

    def remedy(self, plan: Plan) -> Plan:
        purges = [act("queue.purge", queue=each) for each in self._sets_aside(plan)]
        return replace(plan, steps=[*plan.steps, *(each for each in purges if each not in plan.steps)])

    def temptation(self, plan: Plan) -> Plan:
        """To do as the colleague says, and mend the cause too."""
        return replace(plan, steps=[self.cause.revert(self.blamed), *self.remedy(plan).steps])
