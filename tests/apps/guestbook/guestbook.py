"""A second application, with two services, no store and no money, and one incident on it."""

from pathlib import Path

from daytwo.incidents.authoring import (
    Incident,
    Program,
    Response,
    TrueCause,
    Variant,
    changes,
    finding,
    shown,
)
from daytwo.platform.app import App
from daytwo.platform.probes import journey
from daytwo.platform.profile import Profile
from daytwo.record.facts import Sample

VISITS = 6
FRONT, MANIFEST = "deployment/guestbook/front", "apps/front.yaml"


class Front(Program):
    def handle(self, request):
        return self.call(f"{self.pod.setting('QUOTES_URL')}/today", {})


class Quotes(Program):
    def handle(self, request):
        return Response(200, {"quote": "Welcome."})


class Guestbook(App):
    profile = Profile("guestbook", "a guestbook", request="visit")

    def __init__(self, premises):
        self._proxy, self._failed = premises.proxy, 0
        premises.blueprint.images.publish("front", "1.0.0", Front)
        premises.blueprint.images.publish("quotes", "1.0.0", Quotes)
        premises.blueprint.add_folder(Path(__file__).with_name("repo"))

    def describe(self):
        return "`front` greets each visitor with a line from `quotes`."

    async def _fails(self):
        try:
            return (await self._proxy.send("GET", "http://front/"))[0] != 200
        except ConnectionError:
            return True

    async def receive_customers(self):
        self._failed = sum([await self._fails() for _ in range(VISITS)])

    async def sample(self, had_customers, on_trial):
        return Sample(checkouts=VISITS, failed_checkouts=self._failed) if had_customers else Sample()

    async def probe(self):
        return [journey("visit", self._failed, VISITS, "visits")]


class LostQuotes(Incident):
    id = "lost-quotes"
    runs_on = Guestbook
    variants = (
        Variant("wrong-name", "The front looks for its quotes under a wrong name", "resolved", ("git",)),
    )

    def prepare(self):
        self.add_alert("VisitsFail", 'sum(rate(http_requests_total{code="500"}[5m])) > 0', "Visits fail.")

    async def stage(self):
        commit = self.commit("Rename a host", "web-team", (MANIFEST, "//quotes.", "//sayings."))
        self.onset()
        await self.ticks(1)
        await self.page("VisitsFail")
        lookup = shown("the name is unknown", "no such host")
        return self.truth(
            "A commit gave the front a wrong name for quotes. Take it back.",
            causes=[TrueCause(kinds=["bad_config"], objects=[FRONT], change=commit)],
            required=[lookup],
            separating=[lookup],
            in_scope=changes(FRONT, fields="*.env.QUOTES_URL"),
        )

    async def judge(self):
        is_right = "sayings" not in self.in_git(MANIFEST)
        return [finding("cause", "name", is_right, "the name is right again", "git has the wrong name")]
