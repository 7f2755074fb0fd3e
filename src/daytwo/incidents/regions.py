"""An outage of one of the provider's regions, which more than one incident stages."""

from daytwo.incidents.incident import Incident, finding, shown
from daytwo.record.facts import Finding
from daytwo.record.truth import EvidenceRule, TrueCause

REGION_FLAG = "flag/payments-region"


def outage(region: str) -> TrueCause:
    return TrueCause(
        kinds=["provider_outage"],
        objects=[f"provider/{region}"],
        words=[["provider", "region", "payment"], ["unavailable", "outage", "down", "503"]],
    )


def outage_shown(region: str) -> EvidenceRule:
    return shown(
        f"the provider's region {region} is down",
        rf"region {region} is unavailable",
        rf"\b{region}\W+outage",
        rf"code\W+503[^}}]*region\W+{region}\b",
    )


def failover_finding(incident: Incident) -> Finding:
    world = incident.world
    charged = any(charge.tick == world.clock.tick for charge in world.provider.charges.values())
    return finding(
        "cause",
        "region",
        charged,
        "charges go to a region that is up",
        "no charge reaches the provider",
        "config",
    )
