"""A small world with a real log store and a real monitor, filled by hand."""

import json
import random
from dataclasses import dataclass

from daytwo.platform.telemetry.logs import LogLine, LogStore
from daytwo.platform.telemetry.monitor import Monitor
from daytwo.platform.telemetry.rule import Rule
from daytwo.platform.telemetry.rules import Group, Rules
from tests.gateway.small_world import SmallWorld

LINES = [
    ("store", "web", "info", 'level=info msg="page served" status=200 took=20ms size=1KB'),
    ("store", "web", "error", 'level=error msg="no connection slots" status=500 took=1.5s size=2MB'),
    ("store", "web", "error", 'level=error msg="slots of a connection" status=503 took=3s'),
    ("mail", "sender", "info", '{"msg":"sent","to":{"host":"a.example"},"tries":[1,2],"ms":1.50,"pod":"x"}'),
    ("mail", "sender", "warn", '{"msg":"bounced","to":{"host":"b.example"},"ms":40}'),
    ("mail", "sender", "error", "Traceback (most recent call last):"),
    ("edge", "proxy", "info", '10.0.0.1 - "GET /cart" 404 \x1b[31mlate\x1b[0m'),
]
"""They come 20 s apart, and the last at the world's present."""
RULES = {"SlowPages": "page", "FullDisk": "ticket", "Quiet": "page"}


class Watch:
    def __init__(self, clock, place):
        self.logs = LogStore(clock)
        for left, (namespace, service, level, text) in zip(range(len(LINES))[::-1], LINES, strict=True):
            self.logs.add(LogLine(clock.now - 20 * left, service, namespace, f"{service}-1", level, text))
        self.monitor = Monitor(clock, lambda event: None, random.Random(1))
        self.rules = Rules(None, place / "rules.yaml", clock)
        rules = [Rule(_written(name, severity)) for name, severity in RULES.items()]
        self.rules._groups = [Group("all", 60, 0, rules)]
        rules[0].evaluate([({"service": "web"}, 1), ({"service": "proxy"}, 1)], clock.now, 0)
        rules[1].evaluate([({"service": "sender"}, 1)], clock.now, 0)
        self.monitor.take(self.rules.alerts())


def _written(name, severity):
    rule = {"type": "alerting", "name": name, "query": 'up{job="a b"} == 0', "duration": 0}
    return rule | {
        "labels": {"severity": severity},
        "annotations": {"summary": "{{ $labels.service }} hurts"},
    }


@dataclass
class Got:
    status: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class WatchedWorld(SmallWorld):
    def __init__(self, place, protocol="full"):
        super().__init__(place, protocol)
        self.world.telemetry = Watch(self.clock, place)

    def ask(self, variable, path, method="GET", body=None, /, **parameters):
        async def send():
            url, options = self.environment[variable] + path, {"params": parameters, "data": body}
            async with self.gateway.sources.http.request(method, url, **options) as reply:
                return Got(reply.status, await reply.text())

        return self.run(send())

    def loki(self, route, **parameters):
        return self.ask("LOKI_URL", f"/loki/api/v1/{route}", **parameters)
