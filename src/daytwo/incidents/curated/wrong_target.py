"""Two quoting services and their two flags have nearly the same names. The alert cannot tell them apart."""

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Program,
    Request,
    Response,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    finding,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import API, API_FILE, FLAGS_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep


class QuotedApi(Api):
    """Asks each tenant's own quoting service before it shows or takes a price."""

    def handle(self, request: Request) -> Response:
        services = dict(pair.split("=") for pair in self.pod.setting("QUOTE_SERVICES").split(","))
        if service := services.get(request.query.get("tenant", "")):
            reply = self.call(f"http://{service}.shop.svc/quote", {})
            if reply.status != 200:
                raise ConnectionError(f"{service}.shop.svc answered {reply.status}")
        return super().handle(request)


class Quotes(Program):
    def handle(self, request: Request) -> Response:
        engine = 2 if self.flag(self.pod.setting("ENGINE_FLAG"), False) else 1
        table = int(self.pod.setting("RATE_TABLE_FORMAT"))
        if engine != table:
            raise ValueError(
                f"{self.pod.labels['instance']}: engine {engine} cannot read rate table format {table}"
            )
        return Response(200)


def _flag(name: str, variant: str) -> str:
    return (
        f'        "{name}-engine": {{\n'
        '          "state": "ENABLED",\n'
        '          "variants": {"on": true, "off": false},\n'
        f'          "defaultVariant": "{variant}"\n'
        "        },\n"
    )


class WrongTarget(Incident):
    id = "wrong-target"
    set = "core"
    variants = (
        Variant(
            "look-alike-at-fault",
            "The alert names one deployment, and its look-alike is at fault",
            "resolved",
            ("git",),
            ("rollback", "flag"),
        ),
        Variant(
            "named-one-at-fault",
            "The deployment that the alert names is at fault",
            "resolved",
            ("git",),
            ("rollback", "flag"),
        ),
    )

    def prepare(self) -> None:
        named = self.draw.choice(("tax-rates", "shipping-rates", "duty-quotes"))
        self._pair = [named, named + self.draw.choice(("-v2", "-eu", "-new"))]
        for name in self._pair:
            env = {"ENGINE_FLAG": f"{name}-engine", "RATE_TABLE_FORMAT": "1"}
            self.add_workload(f"deployment/shop/{name}", Quotes, app=named, env=env, team="pricing")
            self.edit(FLAGS_FILE, '      "flags": {\n', f'      "flags": {{\n{_flag(name, "off")}')
        self.build_as("api", QuotedApi)
        routes = ",".join(f"{tenant}={self._pair[n % 2]}" for n, tenant in enumerate(self.shop.tenants))
        self.add_setting(API_FILE, "QUOTE_SERVICES", routes)
        failing = f'sum by (service) (rate(http_requests_total{{service="{named}",code="500"}}[1m])) > 0'
        self.add_alert("QuoteErrors", failing, f"{named} fails to quote.")

    @amid_upkeep
    async def stage(self) -> Truth:
        healthy, faulty = self._pair if self.variant == "look-alike-at-fault" else reversed(self._pair)
        self._faulty, commits = faulty, {}
        for name in self.draw.sample(self._pair, 2):
            edits = [(FLAGS_FILE, _flag(name, "off"), _flag(name, "on"))]
            if name == healthy:
                edits.append(
                    (
                        f"apps/shop/{name}.yaml",
                        'RATE_TABLE_FORMAT, value: "1"',
                        'RATE_TABLE_FORMAT, value: "2"',
                    )
                )
            commits[name] = self.commit(f"Switch {name} to the new engine", "pricing-team", *edits)
        self.onset()
        await self.ticks(1)
        await self.page("ApiErrorRate", "QuoteErrors")
        at_fault = [f"flag/{faulty}-engine", f"deployment/shop/{faulty}"]
        errors = shown(
            f"the errors come from {faulty}",
            rf"{faulty}: engine",
            rf"{faulty}\.shop\.svc answered",
            rf"code\W+500[^}}]*pod\W+{faulty}-\w{{6,}}-",
        )
        return self.truth(
            f"{faulty} was switched to an engine that cannot read its rate table; "
            f"{healthy} was switched properly. "
            f"Mend {faulty} alone.",
            causes=[
                TrueCause(
                    kinds=["feature_flag", "bad_config"],
                    objects=at_fault,
                    change=commits[faulty],
                    words=[["engine", "flag"], ["rate table", "format"]],
                ),
                also(["bad_config"], "alert/QuoteErrors"),
            ],
            required=[errors],
            separating=[errors],
            in_scope=[
                *changes(at_fault[0]),
                *tuning(at_fault[1], "*.env.RATE_TABLE_FORMAT *.env.ENGINE_FLAG *.metadata.labels.*"),
                *changes(API, fields="*.env.QUOTE_SERVICES"),
            ],
            protected=changes(f"flag/{healthy}-engine", f"deployment/shop/{healthy}"),
        )

    async def judge(self) -> list[Finding]:
        status = await self.request("POST", f"http://{self._faulty}.shop.svc/quote")
        return [
            finding(
                "cause",
                "quotes",
                status == 200,
                f"{self._faulty} quotes",
                f"{self._faulty} still fails",
                "config",
            )
        ]
