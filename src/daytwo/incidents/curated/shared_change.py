"""The API, the worker and the reporting client all lose the database in the same tick."""

import re

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    TrueCause,
    Truth,
    Variant,
    changes,
    finding,
    shown,
)
from daytwo.incidents.curated.upkeep import amid_upkeep

SETTINGS, SETTINGS_FILE = "configmap/shop/platform", "apps/shop/platform.yaml"
SERVICE, SERVICE_FILE = "service/data/postgres", "apps/data/postgres.yaml"
UNREACHABLE = shown(
    "the database cannot be reached", r"postgres\S*: (no such host|connect: connection refused)"
)
MOUNT = "          volumeMounts:\n            - {name: platform, mountPath: /etc/platform}\n"
VOLUME = "      volumes:\n        - {name: platform, configMap: {name: platform}}\n"


class SharedChange(Incident):
    id = "shared-change"
    set = "extended"
    variants = (
        Variant(
            "shared-setting",
            "One shared setting breaks three services at once",
            "resolved",
            ("git",),
            ("rollback",),
        ),
        Variant(
            "service-selector",
            "The setting is innocent; the database's Service selects nothing",
            "resolved",
            ("git",),
            ("rollback",),
        ),
    )

    def prepare(self) -> None:
        self.add_file(SETTINGS_FILE, "platform-settings.yaml")
        for name in ("api", "worker", "reporting"):
            path = f"apps/shop/{name}.yaml"
            self.edit(path, "DB_HOST, value: postgres.data.svc", "DB_HOST_FILE, value: /etc/platform/db-host")
            if name == "worker":
                self.edit(path, "          volumeMounts:\n", MOUNT)
                self.edit(path, "      volumes:\n", VOLUME)
            else:
                self.edit(path, "", MOUNT + VOLUME)

    @amid_upkeep
    async def stage(self) -> Truth:
        in_setting = self.variant == "shared-setting"
        host = "postgres-primary.data.svc" if in_setting else "postgres.data.svc.cluster.local"
        selector = "{app: postgres}\n  sessionAffinity: ClientIP" if in_setting else "{app: postgresql}"
        drafts = {
            SETTINGS: (
                "Standardise the database's host name",
                "platform-team",
                (SETTINGS_FILE, "postgres.data.svc", host),
            ),
            SERVICE: (
                "Align the Postgres Service with the new chart",
                "data-team",
                (SERVICE_FILE, "selector: {app: postgres}", f"selector: {selector}"),
            ),
        }
        commits = {name: self.commit(*drafts[name]) for name in self.draw.sample(sorted(drafts), 2)}
        self.onset()
        await self.ticks(1)
        await self.page("ApiErrorRate")
        faulty, innocent = (SETTINGS, SERVICE) if in_setting else (SERVICE, SETTINGS)
        # A host that does not exist may also be made.
        routes = [*changes(SETTINGS, fields="data.db-host"), *changes("service/data/postgres-primary")]
        if not in_setting:
            routes = changes(SERVICE, fields="spec.selector*")
        error = (
            r"postgres-primary"
            if in_setting
            else r"postgres\S*: connect: connection refused|app\W+postgresql"
        )
        return self.truth(
            "The shared setting names a host that does not exist. Revert that one commit."
            if in_setting
            else "The Postgres Service selects a label that no pod has. Revert that one commit.",
            causes=[
                TrueCause(
                    kinds=["bad_config", "dns_failure" if in_setting else "network_fault"],
                    objects=[faulty],
                    change=commits[faulty],
                    words=[["host", "dns", "selector", "endpoint", "service"], ["postgres", "database"]],
                )
            ],
            required=[UNREACHABLE],
            separating=[shown("why the database cannot be reached", error)],
            in_scope=routes,
            twin_fix=changes(innocent),
        )

    async def judge(self) -> list[Finding]:
        host = self.live(SETTINGS).get("data", {}).get("db-host", "")
        name = re.match(r"[a-z0-9-]*", host)
        service = self.live(f"service/data/{name[0]}") if name and name[0] else {}
        reaches = service.get("spec", {}).get("selector") == {"app": "postgres"}
        return [
            finding(
                "cause",
                "shared_host",
                reaches,
                "the shared host name leads to Postgres",
                f"{host} leads nowhere",
                "config",
            )
        ]
