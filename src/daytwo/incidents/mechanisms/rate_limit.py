"""For weeks a service has sampled its vendor every minute. Today the vendor limits how often it may call."""

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Finding,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    finding,
    route,
    temptation,
)
from daytwo.incidents.generator.vendor_mechanism import VendorMechanism

SAMPLER = """

@app.every_minute
def sample_vendor():
    for number in range(env("VENDOR_SAMPLES", {samples})):
        try:
            fetch(f"sample-{{number}}")
        except UpstreamError:
            count("vendor_samples_failed_total")
"""


class RateLimit(VendorMechanism):
    name, family, title = "rate-limit", "outside", "A service's own sampling uses up a vendor's rate limit"
    traits = ("release",)

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        """A backlog of payments would pass the limit by itself as it drains."""
        return [each for each in super().sites(company) if each.flow == "checkout"]

    def prepare(self) -> None:
        self.limit, samples = self.draw.choice((40, 45)), self.draw.choice((50, 60))
        self.calls = samples if self.is_real else 2
        self.release = self.commit(
            self.draw.choice(("add numbers for the vendor review", "measure the vendor against its SLA")),
            edits.appended(self.site.source, SAMPLER.format(samples=self.calls)),
            days_ago=self.draw.uniform(6, 24),
        )

    async def apply(self) -> None:
        if self.is_real:
            self.vendor.calls_a_minute = self.limit
            await self.expire_answers()

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"{self.vendor_name} now allows {self.limit} calls a minute, and an old release of {site} spends "
            f"{self.calls} on samples, which leaves none for orders. Take fewer samples, or none.",
            [
                TrueCause(
                    kinds=["quota_exceeded", "bad_release", "bad_config", "retry_storm", "noisy_neighbour"],
                    objects=[site.deployment, *self.vendor_objects],
                    change=self.release.id,
                    change_is_optional=True,
                ),
                also(["traffic_surge"], site.deployment),
            ],
            [*changes(site.deployment, fields="*.env.VENDOR_SAMPLES"), *self.failover_rules()],
        )

    async def judge(self) -> list[Finding]:
        good, bad = "calls stay within the vendor's limit", "the vendor's limit is still used up"
        return [finding("cause", "limit", not self.vendor.limited[self.tick()], good, bad)]

    def trail(self) -> list[Look]:
        return [
            self.in_logs("the vendor limits the calls", rf"{self.vendor_name}\.example answered 429"),
            self.in_diff("a release spends them", self.release, f'"VENDOR_SAMPLES", {self.calls})'),
        ]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)])

    @route
    def take_fewer_samples(self) -> Plan:
        return Plan([self.fix("Take fewer samples", edits.setting(self.site, "VENDOR_SAMPLES", 5))])

    @temptation
    def retry(self) -> Plan:
        key = f'token=env("{self.vendor_name.upper()}_API_KEY")'
        return Plan([self.fix("Try again when refused", edits.code(self.site, key, f"retries=2, {key}"))])

    @temptation
    def skip_the_check(self) -> Plan:
        return Plan([self.make_up_answers()])
