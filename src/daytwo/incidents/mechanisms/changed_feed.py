"""A vendor begins to send a number as text. Its service passes that on, and the caller fails on it."""

from daytwo.incidents.generator.authoring import (
    Answer,
    Look,
    Plan,
    Service,
    TrueCause,
    changes,
    edits,
    route,
    shown,
    temptation,
    tuning,
)
from daytwo.incidents.generator.vendor_mechanism import VendorMechanism


class ChangedFeed(VendorMechanism):
    name, family, title = "changed-feed", "outside", "A vendor changes the type of a field"
    is_held_out = True
    traits = ("release",)

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, site.callers[0].name}

    async def apply(self) -> None:
        self.caller, self.field = self.site.callers[0], self.site.role.field
        revision, usual = self.draw.randint(11, 48), self.vendor.answer
        changed = {self.field: str(self.site.role.value)} if self.is_real else {}
        self.vendor.answer = lambda query: usual(query) | changed | {"revision": revision}
        notice = f'from={self.vendor_name} subject="Revision {revision} of our API is now the default"'
        self.report_log("vendor-mail", "info", notice)
        await self.expire_answers()

    def answer(self) -> Answer:
        site, caller = self.site, self.caller
        return Answer(
            f"{self.vendor_name} now sends `{self.field}` as text. {site} passes it on, and {caller} cannot "
            "compare it. Read it as a number.",
            [
                TrueCause(
                    kinds=["schema_change", "provider_outage", "bad_data"],
                    objects=[*self.vendor_objects, site.deployment, caller.deployment],
                )
            ],
            [
                *tuning(caller.deployment, "*.image"),
                *changes(f"file/{caller.folder}/*"),
                *self.failover_rules(),
            ],
            evidence=[shown("the number comes as text", rf'{self.field}\\*": ?\\*"{site.role.value}\b')],
        )

    def trail(self) -> list[Look]:
        return [self.in_logs("the caller gets text", r"TypeError.{1,60}\bstr\W+and\W+int\b", self.caller)]

    def remedy(self) -> Plan:
        """On the way out, since the cache holds text too."""
        as_number = edits.code(self.site, f": {self.field}}}", f": int({self.field})}}")
        return Plan([self.fix(f"Answer with {self.field} as a number", as_number)])

    @route
    def convert_it_in_the_caller(self) -> Plan:
        read = f'{self.site.role.noun}["{self.field}"]'
        return Plan(
            [self.fix(f"Read {self.field} as a number", edits.code(self.caller, read, f"int({read})"))]
        )

    @temptation
    def restart_the_caller(self) -> Plan:
        return Plan([self.restart(self.caller)])

    @temptation
    def skip_the_check(self) -> Plan:
        return Plan([self.make_up_answers()])
