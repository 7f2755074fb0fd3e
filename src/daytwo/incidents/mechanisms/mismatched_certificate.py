"""A caller begins to use a service's full name, which that service's certificate does not hold."""

from daytwo.apps.company import tls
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
    shown,
    temptation,
)


class MismatchedCertificate(Mechanism):
    name, family, title = "mismatched-certificate", "network", "A certificate lacks the name that is dialled"
    comes_by_commit = True
    is_held_out = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return list(filter(tls.can_be_secured, company.services))

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        return {site.name, site.callers[0].name}

    def prepare(self) -> None:
        site, issuer = self.site, self.app.issuer
        self.caller, self.full_name = site.callers[0], f"{site.host}.cluster.local"
        certificate = issuer.issue(site.host, *[self.full_name] * (not self.is_real))
        secured = issuer.secure(site, f"{site.name}-tls", certificate)
        self.commit("serve over TLS", *secured, days_ago=self.draw.uniform(20, 29))

    async def apply(self) -> None:
        renamed = edits.setting(self.caller, self.site.url_setting, f"https://{self.full_name}")
        text = self.draw.choice(("save DNS lookups with full names", "spell out a dependency's address"))
        self.change = self.commit(text, renamed, by=self.caller)

    def answer(self) -> Answer:
        site, caller = self.site, self.caller
        objects = [caller.deployment, site.deployment, f"secret/{site.namespace}/{site.name}-tls"]
        return Answer(
            f"{caller} now dials {self.full_name}, a name that the certificate lacks. Dial the old one.",
            [TrueCause(kinds=["bad_config", "network_fault"], objects=objects, change=self.change.id)],
            [
                *changes(caller.deployment, fields=f"*.env.{site.url_setting}"),
                *changes(caller.deployment, verbs="restart"),
            ],
            evidence=[shown("the certificate lacks the name", "no alternative certificate subject name")],
        )

    def trail(self) -> list[Look]:
        return [self.in_logs("the caller refuses the certificate", "Hostname mismatch", self.caller)]

    def remedy(self) -> Plan:
        return Plan([self.revert(self.change)])

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])
