"""The base of mechanisms at a service that cannot do its work without an outside vendor."""

import re

from daytwo.apps.company import edits
from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.vendors import Vendor, domain_of
from daytwo.incidents.generator.answers import act
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.truths import changes
from daytwo.protocol.playbook import Step
from daytwo.record.truth import ChangeRule


class VendorMechanism(Mechanism):
    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.shaped("vendor") if each.is_needed]

    @property
    def vendor_name(self) -> str:
        """Of the one that the site uses."""
        return self.site.vendors[0]

    @property
    def vendor(self) -> Vendor:
        return self.app.vendors[self.vendor_name]

    @property
    def vendor_objects(self) -> list[str]:
        """The fair ways to name it as a cause."""
        domain = domain_of(self.vendor_name)
        return [f"provider/{name}" for name in (self.vendor_name, domain, f"api.{domain}")]

    async def expire_answers(self) -> None:
        """What the site has cached runs out now, and not within five minutes."""
        valkey = self.world.stores.queue
        if self.is_real and (keys := await valkey.keys(f"{self.site.name}:*")):
            await valkey.delete(*keys)

    def failover_rules(self) -> list[ChangeRule]:
        """To use the standby, by the flag or by settings. None, where the site has no standby."""
        site = self.site
        settings = " ".join(f"*.env.{name.upper()}_*" for name in site.vendors)
        rules = [
            *changes(f"flag/{site.provider_flag}", fields="*"),
            *changes(site.deployment, fields=settings),
        ]
        return rules if site.provider_flag else []

    def fail_over(self) -> Step:
        return act("flag.set", flag=self.site.provider_flag, variant=self.site.vendors[1])

    def make_up_answers(self) -> Step:
        """The site no longer asks, and lets every order pass."""
        made_up = edits.code(
            self.site, re.compile(r"return vendor\.get\(.*"), f"return {self.site.role.value}"
        )
        return self.fix(f"Do without {self.vendor_name} for now", made_up)
