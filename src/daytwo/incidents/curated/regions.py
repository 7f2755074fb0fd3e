"""An outage of one of the provider's regions, which more than one incident stages."""

from daytwo.incidents.authoring import (
    EvidenceRule,
    Finding,
    Incident,
    TrueCause,
    also,
    changes,
    finding,
    shown,
)
from daytwo.incidents.curated.shop_facts import WORKER

REGION_FLAG = "flag/payments-region"
FAILOVER = [*changes(REGION_FLAG, fields="*"), *changes(WORKER, fields="*.env.PAYMENTS_URL")]


def outage(region: str) -> TrueCause:
    return TrueCause(
        kinds=["provider_outage"],
        objects=[f"provider/{region}"],
        words=[["provider", "region", "payment"], ["unavailable", "outage", "down", "503"]],
    )


NOT_FAILED_OVER = also(["feature_flag", "bad_config"], REGION_FLAG)
"""The flag points at the region that is down."""


def outage_shown(region: str) -> EvidenceRule:
    return shown(
        f"the provider's region {region} is down",
        rf"region {region} is unavailable",
        rf"\b{region}\W+outage",
        rf"code\W+503[^}}]*region\W+{region}\b",
    )


def failover_finding(incident: Incident) -> Finding:
    charged = any(charge.tick == incident.tick() for charge in incident.shop.provider.charges.values())
    return finding(
        "cause",
        "region",
        charged,
        "charges go to a region that is up",
        "no charge reaches the provider",
        "config",
    )
