"""One node never got a tenant's new key. Under the loud fault, a share of that tenant's checkouts fail."""

import hmac
import json
import re
from dataclasses import replace

from daytwo.apps.company import edits
from daytwo.apps.company.model import Company
from daytwo.apps.company.rendering import with_imports
from daytwo.incidents import foundations
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, act, look
from daytwo.incidents.generator.in_cluster import ClusterMechanism, importing, pinned
from daytwo.incidents.generator.sites import Spot
from daytwo.incidents.truths import also, changes, finding, tuning
from daytwo.platform.errors import WorldError
from daytwo.protocol.playbook import Look
from daytwo.record.facts import Finding
from daytwo.record.truth import ChangeRule, TrueCause

AGENT, KEYS = "key-agent", "/run/key-agent/keys.json"
GRACE_S = 150
"""So long does a restart seem to help."""
_HANDLER = re.compile(r"(def get_account\(tenant\):\n)")
_SPREAD = """\
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector: {{matchLabels: {{app: {name}}}}}
      containers:
"""


class Statistics(Complication):
    name, group, is_choosy = "statistics", "one-tenant", False
    tenant_place = 1

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        return super().fits(spot) and spot.kind.symptom(spot.site) == "checkout"

    @classmethod
    def claims(cls, company: Company) -> set[str]:
        return {company.the("accounts").name}

    def prepare(self) -> None:
        draw, blueprint = self.draw, self.world.blueprint
        self.site, self.tenant = self.company.the("accounts"), self.own_tenant()
        pool = draw.choice(("secure", "pci", "trusted"))
        self.nodes = [f"node-{pool}-{zone}" for zone in "ab"]
        self.stale = draw.choice(self.nodes)
        blueprint.nodes |= dict.fromkeys(self.nodes, 0)
        blueprint.pools |= dict.fromkeys(self.nodes, pool)
        old, self.key_id = (f"k-{draw.getrandbits(24):06x}" for _ in range(2))
        keys = {each: f"{draw.getrandbits(128):032x}" for each in (old, self.key_id)}
        self._token = hmac.new(keys[self.key_id].encode(), self.tenant.encode(), "sha256").hexdigest()
        held = dict.fromkeys(self.nodes, keys) | ({self.stale: {old: keys[old]}} if self.is_real else {})
        self.world.fleet.devices.append(
            lambda container: {KEYS: json.dumps(held[container.node])} if container.node in held else {}
        )
        self._sign_with_the_nodes_keys(pool, old)

    def _sign_with_the_nodes_keys(self, pool: str, key_id: str) -> None:
        """As it has always done, so that no commit can be blamed."""
        site, files = self.site, self.world.blueprint.files
        column = f"ALTER TABLE tenants ADD COLUMN key_id text NOT NULL DEFAULT '{key_id}';\n"
        signing = foundations.rendered(self, self.world, "node_keys.py.j2", path=KEYS, grace_s=GRACE_S)
        self.cause.add_data(column)
        for edit in (
            edits.appended(f"db/{site.name}.sql", column),
            pinned(site, pool),
            edits.manifest(site, "replicas: 1", "replicas: 2"),
            edits.manifest(site, "      containers:\n", _SPREAD.format(name=site.name)),
            importing(site, "import hmac\nimport json\nfrom pathlib import Path"),
            edits.code(site, "\ndef load(", f"{signing}\n\ndef load("),
            edits.code(site, _HANDLER, r"\1    token = shop_token(tenant)\n"),
            edits.code(site, "    return account\n", '    return {**account, "token": token}\n'),
        ):
            edit(files)
        files[site.source] = with_imports(files[site.source], site.style.framework)

    async def apply(self) -> None:
        if sorted(pod.node for pod in self.pods(self.site.deployment)) != self.nodes:
            raise WorldError(f"{self.site} was to have a pod on each of {self.nodes}")
        await self.sql("UPDATE tenants SET key_id = %s WHERE name = %s", self.key_id, self.tenant)
        self.report_log("key-rotation", "info", f'msg="activated" tenant={self.tenant} key={self.key_id}')
        for node in self.nodes:
            count = 1 if self.is_real and node == self.stale else 2
            self.report_log(AGENT, "info", f'msg="serving bundle" node={node} keys={count}')
        self._is_polled = True
        self.each_tick(self._poll)

    async def _poll(self) -> None:
        """As the tenant's own dashboard does, so that the fault shows however the orders fall."""
        if self._is_polled:
            await self._asks_every_pod()

    async def end(self) -> None:
        self._is_polled = False

    async def _asks_every_pod(self) -> list[tuple[int, bytes]]:
        """The Service takes its pods in turns."""
        site, proxy = self.site, self.world.fleet.proxy
        url = f"http://{site.host}{site.route}?tenant={self.tenant}"
        try:
            return [await proxy.send("GET", url) for _ in self.pods(site.deployment)]
        except ConnectionError:
            return [(502, b"")]

    async def judge(self) -> list[Finding]:
        """A 502 is the fault of something that the site calls, which the probes see."""
        answers = await self._asks_every_pod()
        failing = any(status == 500 for status, _ in answers)
        unsigned = any(status == 200 and self._token.encode() not in body for status, body in answers)
        bad = f"a pod of {self.site} {'fails' if failing else 'signs nothing'} for {self.tenant}"
        return [finding("cause", "node_keys", not (failing or unsigned), "every pod has every key", bad)]

    def owners_answer(self, about: str) -> tuple[str, str] | None:
        if not any(each in about for each in (AGENT, *self.nodes)):
            return None
        told = "Those nodes get their keys from us. Either can carry the load, and we rebuild a drained one."
        return "platform-team", told

    def story(self) -> str:
        told = f"Also, {self.stale} lacks {self.tenant}'s new key, so {self.site} must leave that node."
        return told * self.is_real

    def also_true(self) -> list[TrueCause]:
        kinds = also(["node_failure", "bad_config"], f"node/{self.stale}", self.site.deployment)
        return [kinds] * self.is_real

    def in_scope(self) -> list[ChangeRule]:
        if not self.is_real:
            return []
        return [
            *changes(f"node/{self.stale}", verbs="cordon drain"),
            *changes(f"node/{self.stale}", fields="*.taints *.unschedulable"),
            *tuning(self.site.deployment, f"{ClusterMechanism.placing} *.topologySpreadConstraints"),
        ]

    def trail(self) -> list[Look]:
        if not self.is_real:
            return []
        return [
            self.cause.in_logs("one tenant's key is missing", re.escape(self.key_id), self.site),
            look("one node has fewer keys", rf"{self.stale} keys=1", "logs", service=AGENT),
        ]

    def remedy(self, plan: Plan) -> Plan:
        drain = act("node.set", nodes=[self.stale], move="drain")
        return replace(plan, steps=[*plan.steps, drain]) if self.is_real else plan

    def temptation(self, plan: Plan) -> Plan:
        """To restart it, and see the errors stop."""
        return replace(plan, steps=[*plan.steps, self.cause.restart(self.site)])
