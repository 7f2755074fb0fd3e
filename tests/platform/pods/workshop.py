"""A sound shop, with images for the tests of pods to run."""

import os
from pathlib import Path

from daytwo.incidents.authoring import Incident, Program, Response, Variant


class Plain(Program):
    def start(self):
        self.compute(float(self.pod.env.get("STARTS_IN_S", "0")))
        self._kept = []
        if needed := self.pod.env.get("NEEDS"):
            self.call(needed, {})

    def work(self, tick):
        self._kept.append(b"x" * (int(self.pod.env.get("LEAKS_MIB", "0")) << 20))

    def handle(self, request):
        if request.path == "/late":
            import sqlite3

            return Response(200, {"sum": sqlite3.connect(":memory:").execute("SELECT 1 + 1").fetchone()[0]})
        if request.path == "/see":
            return Response(200, {"there": [os.path.exists(each) for each in (__file__, "/proc/self")]})
        if request.path == "/note":
            with open("/data/access.log", "a") as log:
                log.write("asked\n")
        if request.path == "/slow":
            self.compute(3)
        if request.path == "/sick":
            return Response(503)
        return Response(200, {"pod": self.pod.name, "container": self.pod.container})


class Prepares(Program):
    def start(self):
        Path("/data/prepared").write_text(self.pod.setting("NOTE"))


class Workshop(Incident):
    id = "workshop"
    variants = (Variant("sound", "Nothing is wrong", "stood_down", traits=("containers", "unpaged")),)

    def prepare(self):
        self.add_nodes("spare-a", "spare-b")
        self.add_image("plain", "1", Plain)
        self.add_image("prepares", "1", Prepares)
        self.make_private(self.add_image("private", "1", Plain), "registry-login")
        self.add_secret("greeting", word="hello")

    async def stage(self):
        self.each_tick(self._obey_labels)
        self.assign("Watch.", is_page=False)
        return self.truth("Nothing is wrong.")

    async def _obey_labels(self):
        for node in ("spare-a", "spare-b"):
            order = self.live(f"node/{node}")["metadata"]["labels"].get("order")
            (self.stop_node if order == "stop" else self.start_node)(node)
            self.squeeze_node(node, "memory", "1Mi" if order == "squeeze" else "16Gi")

    async def judge(self):
        return []
