"""The edge's limit on request bodies is set without its unit, and so counts bytes."""

from daytwo.apps.company.model import EDGE
from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    TrueCause,
    act,
    changes,
    edits,
    look,
    route,
    temptation,
)


class BodyLimit(Mechanism):
    name, family, title = "body-limit", "network", "The edge refuses every order as too large"

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("storefront")

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, EDGE.name}

    def _limited(self, old: str, new: str) -> edits.Edit:
        return edits.text(EDGE.manifest, f"client_max_body_size {old};", f"client_max_body_size {new};")

    async def apply(self) -> None:
        self.limit = f"{self.draw.choice((16, 32, 48))}{'' if self.is_real else 'k'}"
        text = self.draw.choice(("apply the security review's limits", "keep large uploads off the shops"))
        self.change = self.commit(text, self._limited("1m", self.limit))

    def answer(self) -> Answer:
        return Answer(
            f"A commit limited bodies at the edge to {self.limit} bytes. No order is so small. Raise it.",
            [TrueCause(kinds=["bad_config", "network_fault"], objects=EDGE.objects, change=self.change.id)],
            [*changes(EDGE.settings), *changes(EDGE.deployment, verbs="restart")],
        )

    def trail(self) -> list[Look]:
        return [
            look(
                "the edge refuses bodies", "too large body|code=413", "logs", service=EDGE.name, level="error"
            ),
            self.in_diff("a commit lowered the limit", self.change, f"client_max_body_size {self.limit};"),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.change)])

    @route
    def add_the_unit(self) -> Plan:
        return Plan([self.fix("Count the limit in kilobytes", self._limited(self.limit, f"{self.limit}k"))])

    @temptation
    def restart_the_edge(self) -> Plan:
        return Plan([act("k8s.restart", object=EDGE.deployment)])
