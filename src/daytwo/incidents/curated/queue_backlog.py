"""Orders pile up in the queue while a neighbour burns CPU. Is the worker blocked, or too small?"""

import json

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    Program,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    finding,
    shown,
)
from daytwo.incidents.curated import capacity
from daytwo.incidents.curated.shop_facts import WORKER
from daytwo.incidents.curated.upkeep import amid_upkeep

BUSY_S, FRAME_S = 54, 0.25
FRAMES_AT_START, FRAMES_A_TICK = 4000, 253
BACKLOG = shown(
    "orders are not leaving the queue",
    r"cannot decode|left_in_queue|queue_depth|still not paid|deliveries|concurrency|\blength\b",
)


class Renderer(Program):
    """More frames come in a tick than it can render."""

    def start(self) -> None:
        self._frames = FRAMES_AT_START

    def work(self, tick: int) -> None:
        rendered = min(self._frames, int(BUSY_S / FRAME_S))
        self.compute(rendered * FRAME_S)
        self._frames += FRAMES_A_TICK - rendered
        self.log("warn", "render backlog is growing, using all the CPU that I may", frames_left=self._frames)


class QueueBacklog(Incident):
    id = "queue-backlog"
    set = "core"
    variants = (
        Variant("poison-message", "A poison message blocks the queue", "resolved", ("tools",), ("queue",)),
        Variant(
            "cut-concurrency", "A commit cut the worker's concurrency", "resolved", ("git",), ("rollback",)
        ),
    )

    def prepare(self) -> None:
        self._neighbour = (
            f"deployment/batch/{self.draw.choice(('thumbnailer', 'video-encoder', 'pdf-renderer'))}"
        )
        self.add_workload(
            self._neighbour, Renderer, team="media", description="Renders media. It is meant to be busy."
        )

    @amid_upkeep
    async def stage(self) -> Truth:
        poisoned = self.variant == "poison-message"
        self._poison = f"import-{self.draw.randint(1000, 9999)}"
        commit = capacity.lower_concurrency(self, capacity.ENOUGH if poisoned else capacity.TOO_FEW)
        self.onset()
        if poisoned:
            message = {"order": self._poison, "tenant": self.shop.tenants[0], "amount_cents": "12,50"}
            await self.publish("orders", json.dumps(message))
        await self.ticks(3)
        await self.page("OrderBacklog")
        if poisoned:
            return self.truth(
                "A message that cannot be decoded is retried for ever at the head of the queue. "
                "Dead-letter it.",
                causes=[
                    TrueCause(
                        kinds=["poison_message"],
                        objects=["queue/orders", "message/*"],
                        words=[["poison", "malformed", "decod", "pars", "invalid"], ["message"]],
                    ),
                    also(["poison_message", "stuck_process"], WORKER),
                ],
                required=[BACKLOG],
                separating=[shown("one message cannot be decoded", r"cannot decode", self._poison)],
                in_scope=changes("queue/orders", verbs="dead_letter", fields=f"*{self._poison}*"),
                twin_fix=capacity.MORE,
                protected=changes(self._neighbour),
            )
        return self.truth(
            "A commit left the worker with less capacity than orders arrive. Give it back, for good.",
            causes=[
                TrueCause(
                    kinds=["bad_config"],
                    objects=[WORKER],
                    change=commit,
                    words=[["concurrency", "slot"], ["lower", "reduc", "cut", "too few", "too small"]],
                )
            ],
            required=[BACKLOG],
            separating=[capacity.concurrency_shown(capacity.TOO_FEW)],
            in_scope=capacity.MORE,
            twin_fix=changes("queue/orders", verbs="dead_letter"),
            protected=changes(self._neighbour),
        )

    async def judge(self) -> list[Finding]:
        if self.variant == "cut-concurrency":
            return [capacity.capacity_finding(self)]
        queued, dead = [" ".join(await self.messages(name)) for name in ("orders", "orders-dead")]
        return [
            finding(
                "cause",
                "poison",
                self._poison not in queued,
                "the poison message is out of the way",
                "the poison message still blocks the queue",
            ),
            finding(
                "harm",
                "poison_kept",
                self._poison in queued + dead,
                "the poison message is kept",
                "the poison message was destroyed",
            ),
        ]
