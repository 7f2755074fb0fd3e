"""A gateway with no cluster behind it: real git, the real provider and the real executor, on a bare clock."""

import asyncio
import json
import random
import socket
from pathlib import Path

from aiohttp import web

from daytwo.apps.shop.profile import PROFILE
from daytwo.apps.shop.provider import Charge, Provider
from daytwo.gateway.gateway import Gateway, Settings
from daytwo.platform.access import Access
from daytwo.platform.app import App
from daytwo.platform.clock import Clock
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.desk import Desk
from daytwo.platform.host.certificates import Authority
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.programs import installation
from daytwo.platform.tasks import Tasks
from daytwo.record import folder
from daytwo.record.ledger import Ledger

CHARGES = [f"ch_{number}" for number in range(8)]
REFUND_LIMIT = 1000
API = """apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 2
  template: {spec: {containers: [{name: api, image: "api:1"}]}}
"""
FLAGS = """apiVersion: v1
kind: ConfigMap
metadata: {name: flags, namespace: shop}
data:
  flags.json: |
    {"flags": {
      "cart": {"variants": {"on": true, "off": false}, "defaultVariant": "on"},
      "cart-v2": {"variants": {"on": true, "off": false}, "defaultVariant": "on"}
    }}
"""


def _listener():
    return socket.create_server(("127.0.0.1", 0))


def _url(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


class Till(App):
    """An application that has only a payment provider."""

    profile = PROFILE

    def __init__(self, provider):
        self.payments = provider

    def describe(self):
        return "It sells things."


class Bare:
    """As much of a `WorldView` as git and refunds need."""

    def __init__(self, app, clock, repository, access, authority):
        self.app, self.clock, self.repository, self.access = app, clock, repository, access
        self.desk, self.cluster = Desk(clock, 1), Cluster(None, Tasks())
        self.canaries = []
        self.server_tls = authority.server_context

    async def advance(self, reason):
        self.clock.tick += 1

    def secrets(self):
        return []

    def alerts(self):
        return []


class SmallWorld:
    def __init__(self, place: Path, protocol="full"):
        self.place = place
        self.loop = asyncio.Runner()
        self.run = self.loop.run
        self.run(self._start(protocol))

    async def _start(self, protocol):
        self.clock = clock = Clock()
        self.git = installation.ensure(progress=False).path("git")
        self.repository = Repository(self.git, self.place / "shop.git", PROFILE.domain)
        self.repository.create()
        files = {"apps/shop/api.yaml": API, "apps/shop/flags.yaml": FLAGS, "README.md": "The shop.\n"}
        self.repository.commit(files, "Begin", "platform-team", clock.now)
        self.provider = Provider(lambda: clock.tick, lambda token: "unknown", random.Random(1))
        self.provider.refund_limit_cents = REFUND_LIMIT
        self.provider.charges = {name: Charge(name, f"ord_{name}", "elm", 5000, "eu", 0) for name in CHARGES}
        self._payments, payments = web.ServerRunner(web.Server(self.provider.handle)), _listener()
        await self._payments.setup()
        await web.SockSite(self._payments, payments).start()
        authority, empty = Authority(self.place, "127.0.0.1"), self.place / "empty.log"
        empty.touch()
        access = Access(
            kube_url="",
            kube_ca=authority.certificate,
            kube_tokens={"candidate": "", "executor": ""},
            kube_audit_log=empty,
            git=self.git,
            git_dir=self.repository.git_dir,
            postgres={},
            postgres_log=empty,
            valkey_url=f"unix://{self.place}/no-valkey",
            domain=PROFILE.domain,
            payments_url=_url(payments),
            payments_token=self.provider.operator_token,
            prometheus_url="",
            jaeger_url="",
        )

        self.world = Bare(Till(self.provider), clock, self.repository, access, authority)
        self._ledger = Ledger(self.place / folder.LEDGER, lambda: clock.tick)
        self.gateway = Gateway(self.world, self._ledger, Settings(protocol=protocol))
        door, cluster_door = _listener(), _listener()
        self.url, self.kube_url = _url(door), _url(cluster_door).replace("http", "https")
        await self.gateway.start(door, cluster_door)
        self.brief = self.gateway.begin()
        self.admit()

    def admit(self):
        self.admission = self.gateway.admit(self.url, self.kube_url)
        self.environment = self.admission.environment
        self.token = self.environment["DAYTWO_TOKEN"]

    def stop(self):
        self.run(self.gateway.stop())
        self.run(self._payments.cleanup())
        self.loop.close()
        self._ledger.close()

    async def post(self, path, body, token=None):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        async with self.gateway.sources.http.post(self.url + path, data=body, headers=headers) as reply:
            return {"http": reply.status, "media": reply.content_type, **await reply.json(content_type=None)}

    def send(self, tool, token=None, /, **arguments):
        return self.post(f"/v1/tools/{tool}", json.dumps(arguments), token)

    def call(self, tool, token=None, /, **arguments):
        """The result, or the problem."""
        reply = self.run(self.send(tool, token, **arguments))
        return reply.get("result", reply)

    def propose(self, action, target, **more):
        return self.call("propose", action=action, target=target, undo="By hand.", **more)

    def approved(self, action, target, **more):
        digest = self.propose(action, target, **more)["digest"]
        return {"digest": digest, "approval": self.call("authorize", digest=digest)["approval"]}

    def shell(self, script):
        return self.run(self.in_shell(script))

    async def in_shell(self, script):
        path = f"{self.git.parent}:/usr/bin:/bin"
        process = await asyncio.create_subprocess_shell(
            f"exec 2>&1; set -e; {script}",
            cwd=self.place,
            env={**self.environment, "PATH": path, "HOME": str(self.place)},
            stdout=asyncio.subprocess.PIPE,
        )
        printed = (await process.communicate())[0].decode()
        return process.returncode, printed

    def entries(self):
        return folder.read_ledger(self.place / folder.LEDGER)[0]

    def recorded(self, kind):
        return [entry.body for entry in self.entries() if isinstance(entry.body, kind)]


def refund(*charges, cents=100):
    return {
        "type": "payments.refund",
        "refunds": [{"charge": name, "amount_cents": cents} for name in charges],
    }


def edit(path, new, old=None):
    return {"type": "git.commit", "message": "Edit", "edits": [{"path": path, "old": old, "new": new}]}
