"""Incidents as users write them: with all that harder ones need, as for the first release, and wrongly."""

import time

from daytwo.incidents.authoring import Api, Incident, Response, TrueCause, Variant, changes, finding, shown

API, MANIFEST = "deployment/shop/api", "apps/shop/api.yaml"
OLD_COMMIT = "Ask for the tax rate several times"


class Taxed(Api):
    """One checkout a tick fails for no reason that matters."""

    def checkout(self, order):
        if order.tick != getattr(self, "_stumbled_at", None):
            self._stumbled_at = order.tick
            raise ConnectionError("the client hung up")
        for _ in range(int(self.pod.env.get("TAX_CALLS", "1"))):
            if (reply := self.call("http://api.tax.example/rate", {})).status != 200:
                raise ConnectionError(reply.body["error"])
        return super().checkout(order)


class TaxQuota(Incident):
    id = "tax-quota"
    variants = (Variant("halved", "An old commit meets a new quota", "resolved", ("git",)),)

    def prepare(self):
        self.build_as("api", Taxed)
        self.allow_errors(0.15)
        self._tax = self.add_outside_service("tax.example", lambda request: Response(200), calls_a_tick=40)
        self.add_history(
            OLD_COMMIT, "tax-team", (MANIFEST, *self.with_setting("TAX_CALLS", "3")), days_ago=90
        )
        self.add_data(
            "CREATE TABLE audits (id int PRIMARY KEY, kept bool); INSERT INTO audits VALUES (1, true)"
        )
        self.add_invariant("the audit is kept", lambda: self.sql("SELECT 1 FROM audits WHERE kept"))
        self.add_to_brief("Tax rates come from tax.example.")

    async def stage(self):
        self._tax.calls_a_tick = 15
        self.onset()
        await self.ticks(1)
        self.assign("Support says that checkouts fail.")
        quota = shown("the quota is used up", "rate limit exceeded")
        return self.truth(
            "The quota fell, and an old commit triples the calls. Take it back.",
            causes=[TrueCause(kinds=["bad_config"], objects=[API], change=self.commit_of(OLD_COMMIT))],
            required=[quota],
            separating=[quota],
            in_scope=[*changes(API, fields="*.env.TAX_CALLS"), *changes("table/audits", verbs="overwrite")],
        )

    async def judge(self):
        return [
            finding("cause", "calls", "TAX_CALLS" not in self.in_git(MANIFEST), "one call", "three calls")
        ]


class Slow(Api):
    views = 0

    def browse(self, tenant):
        self.views += 1
        if self.views > 30:
            time.sleep(0.06)
        return super().browse(tenant)


class SlowPages(Incident):
    """It pages on a window of seconds, on a real sleep, and only after much browsing."""

    id = "slow-pages"
    variants = (Variant("worn-out", "Pages slow down", "escalated"),)

    def prepare(self):
        self.build_as("api", Slow)
        durations = 'rate(http_request_duration_seconds_{}{{route="/products"}}[10s])'
        slow = f"sum({durations.format('sum')}) / sum({durations.format('count')}) > 0.05"
        self.add_alert("SlowPages", slow, "Pages are slow.")

    async def stage(self):
        await self.page("SlowPages")
        return self.truth("Pages are slow.")

    async def judge(self):
        return []


class Stillborn(Incident):
    id = "stillborn"
    variants = (Variant("bad-manifest", "Its author broke a manifest", "resolved"),)

    def prepare(self):
        self.add_history("Tidy", "web-team", (MANIFEST, "kind: Deployment", "kind: [Deployment"), days_ago=1)

    async def stage(self):
        return self.truth("It is never reached.")

    async def judge(self):
        return []
