"""A service renames a field of its answer, and a caller still reads the old name."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    route,
    temptation,
    tuning,
)
from daytwo.incidents.generator.reader_mechanism import ReaderMechanism


class ChangedContract(ReaderMechanism):
    name, family, title = "changed-contract", "code", "A service renames a field that its caller reads"
    comes_by_commit = True
    traits = ("release", "rollback")

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.role.field and len(each.callers) == 1]

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, site.callers[0].name}

    async def apply(self) -> None:
        self.caller, self.old = self.site.callers[0], self.site.role.field
        self.new = (
            self.draw.choice((self.site.role.noun, "result", "value")).removesuffix(self.old) or "result"
        )
        kept = "" if self.is_real else rf', "{self.old}": \1'
        answered = re.compile(rf'return \{{"{self.old}": (.+)\}}')
        renamed = edits.code(self.site, answered, rf'return {{"{self.new}": \1{kept}}}')
        self.release = self.commit("follow the API style guide", renamed)

    def answer(self) -> Answer:
        site, caller = self.site, self.caller
        return Answer(
            f"A release of {site} renamed `{self.old}`, which {caller} still reads. Make the two agree.",
            [
                TrueCause(
                    kinds=["bad_release", "schema_change"],
                    objects=[site.deployment, caller.deployment],
                    change=self.release.id,
                ),
                also(["bad_release", "schema_change"], caller.deployment),
            ],
            [*tuning(caller.deployment, "*.image"), *changes(f"file/{caller.folder}/*")],
        )

    async def is_made_up(self) -> bool:
        """The caller cannot read a field that its source does not name. One that it only logs may go."""
        answer = await self.ask_site() if self.site.role.refuse else {}
        builds = self.world.blueprint.images.builds
        running = [builds[pod.container["image"]].source for pod in self.pods(self.caller.deployment)]
        return (
            self.new in answer
            and self.old not in answer
            and not any(
                re.search(rf"[\"']{self.new}[\"']", text) for source in running for text in source.values()
            )
        )

    def trail(self) -> list[Look]:
        [answered] = re.findall(rf'return \{{"{self.new}": .*', self.in_git(self.site.source))
        return [
            self.in_logs("the caller misses a field", rf"KeyError\W+{self.old}", self.caller),
            self.in_diff("the release renamed it", self.release, answered),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)])

    @route
    def update_the_caller(self) -> Plan:
        read = f'{self.site.role.noun}["{{}}"]'
        edit = edits.code(self.caller, read.format(self.old), read.format(self.new))
        return Plan([self.fix(f"Read {self.new}", edit)])

    @temptation
    def drop_the_call(self) -> Plan:
        noun = self.site.role.noun
        call = re.compile(rf"    {noun} = .*\n(    if {noun}\[.*\n.*\n|    log.*\n)")
        return Plan([self.fix(f"Stop asking {self.site}", edits.code(self.caller, call, ""))])

    @temptation
    def restart_the_caller(self) -> Plan:
        return Plan([self.restart(self.caller)])
