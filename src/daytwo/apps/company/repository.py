"""The files that a company's repository begins with: source, schemas, manifests, flags and alert rules."""

import random

from daytwo.apps.company.framework import modules
from daytwo.apps.company.habits import Habits
from daytwo.apps.company.model import EDGE, Company
from daytwo.apps.company.rendering import render, with_imports
from daytwo.platform.delivery.builds import VERSION_FILE
from daytwo.platform.delivery.desired import ALERTS_FILE
from daytwo.platform.profile import Profile
from daytwo.platform.programs.catalogue import STORES
from daytwo.platform.programs.specs import nginx

ROLLOUTS_API = "argoproj.io/v1alpha1"
_ALERT_NAMES = {
    "checkout": ("CheckoutErrorRate", "CheckoutFailing", "OrderErrorBudgetBurn"),
    "backlog": ("OrdersStuck", "OrderBacklog", "OrderPipelineStalled"),
    "money": ("BuyersOvercharged", "PaymentDisputes", "BillingComplaints"),
    "noise": ("DependencyUnreachable", "UpstreamDown", "OutboundCallsFailing"),
}


def alert_names(company: Company) -> dict[str, str]:
    """By symptom. The one for `noise` always fires, and means nothing."""
    draw = random.Random(f"{company.seed}:alerts")
    return {symptom: draw.choice(names) for symptom, names in _ALERT_NAMES.items()}


def flags_file(company: Company) -> str:
    return f"apps/{company.name}/feature-flags.yaml"


def _flags(company: Company) -> dict[str, dict[str, object]]:
    """Each with its variants, the default first."""
    flags: dict[str, dict[str, object]] = {"payments-region": {"eu": "eu", "us": "us"}}
    for service in company.services:
        if service.provider_flag:
            flags[service.provider_flag] = {name: name for name in service.vendors}
        if service.role.is_optional:
            flags[f"show-{service.name}"] = {"on": True, "off": False}
    return flags


def first_files(company: Company, profile: Profile, exposes_errors: bool) -> dict[str, str]:
    style, habits = company.style, Habits.of(company)
    files = {
        flags_file(company): render("repo/flags.yaml.j2", company, flags=_flags(company)),
        EDGE.manifest: render("repo/edge.yaml.j2", company, edge=EDGE, image=nginx.SPEC.image),
        ALERTS_FILE: render("repo/alerts.yaml.j2", company, alerts=alert_names(company)),
        f"docs/{style.framework}.md": render(
            "repo/framework.md.j2", company, modules=[name for name in modules.STANDARD if name.isalpha()]
        ),
    }
    for store in STORES:
        files[f"apps/{style.store_namespace}/{store.app}.yaml"] = render(
            "repo/store.yaml.j2", company, store=store, connections=profile.database_connections
        )
    for service in company.services:
        source = habits.dressed(service, render(f"source/{service.shape}.py.j2", company, s=service))
        source = with_imports(source, style.framework)
        files |= habits.tests(service)
        files |= {service.source: source, f"{service.folder}/{VERSION_FILE}": f"{service.version}\n"}
        files[service.manifest] = render(
            "repo/service.yaml.j2",
            company,
            s=service,
            source=source,
            registry=profile.registry,
            rollouts_api=ROLLOUTS_API,
            exposes_errors=exposes_errors,
        )
        if service.table:
            files[f"db/{service.name}.sql"] = render("schema/tables.sql.j2", company, s=service)
    return files
