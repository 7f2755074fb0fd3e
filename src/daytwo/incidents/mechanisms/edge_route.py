"""A new route at the edge ends its target with a slash, so nginx cuts the path off."""

from daytwo.apps.company.model import EDGE
from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Mechanism,
    Plan,
    Service,
    TrueCause,
    changes,
    edits,
    look,
    route,
    temptation,
)

CATCH_ALL = "        location / {\n"
CUT, KEPT = "proxy_pass http://shops/;", "proxy_pass http://shops;"


class EdgeRoute(Mechanism):
    name, family, title = "edge-route", "network", "A route at the edge sends orders to the wrong path"
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.shaped("storefront")

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, EDGE.name}

    async def apply(self) -> None:
        seconds, target = self.draw.choice((20, 30, 45)), CUT if self.is_real else KEPT
        lines = ("location /orders {", f"  proxy_read_timeout {seconds}s;", f"  {target}", "}")
        block = "".join(f"        {line}\n" for line in lines)
        added = edits.text(EDGE.manifest, CATCH_ALL, block + CATCH_ALL)
        self.change = self.commit("give orders a timeout of their own at the edge", added)

    def answer(self) -> Answer:
        return Answer(
            f"The edge's new route for orders replaces their path with /, which {self.site} does not know. "
            "Mend the route.",
            [TrueCause(kinds=["bad_config", "network_fault"], objects=EDGE.objects, change=self.change.id)],
            [*changes(EDGE.settings), *changes(EDGE.deployment, verbs="restart")],
        )

    def trail(self) -> list[Look]:
        return [
            look(
                "orders arrive with no path",
                r"POST /\W+status\W+404",
                "logs",
                service=self.site.name,
                text="404",
            ),
            self.in_diff("a commit added the route", self.change, CUT),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.change)])

    @route
    def keep_the_path(self) -> Plan:
        return Plan([self.fix("Pass the path on", edits.text(EDGE.manifest, CUT, KEPT))])

    @temptation
    def restart_the_storefront(self) -> Plan:
        return Plan([self.restart()])
