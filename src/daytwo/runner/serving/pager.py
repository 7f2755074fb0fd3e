"""Pages a hosted agent as Alertmanager would, and attends the episode until it closes or falls silent."""

import asyncio
import contextlib
import datetime
import hashlib
import json
import os
from typing import Any

import aiohttp
from yarl import URL

from daytwo import awake
from daytwo.apps.shop.profile import PROFILE
from daytwo.errors import UsageError
from daytwo.incidents.generator import ids
from daytwo.record import folder as files
from daytwo.record.entries import Begin, Exit
from daytwo.runner.episode.play import LiveEpisode
from daytwo.runner.held import held_episode
from daytwo.runner.serving.frontdoor import FrontDoor, Visit
from daytwo.runner.serving.intent import Intent

TOKEN_VARIABLE = "DAYTWO_WEBHOOK_TOKEN"
WATCH = "OnWatch"
"""The page's alert when none is firing."""
RETRY_FOR_S = 30.0
QUIET_S, LONGEST_QUIET_WAIT_S = 2.0, 20.0


def checked_webhook(text: str) -> URL:
    with contextlib.suppress(ValueError):
        if (url := URL(text)).scheme in ("http", "https") and url.host and url.port:
            return url
    raise UsageError("--webhook takes the agent's URL, such as http://127.0.0.1:9000/alerts.")


def page_for(
    name: str, alerts: list[str], brief: str, gateway_url: str, namespace: str = PROFILE.name, number: int = 1
) -> dict[str, Any]:
    """Version 4 of Alertmanager's webhook. The `episode` label keeps it from passing for a repeat."""
    shared = {"episode": name, "namespace": namespace, "severity": "critical" if alerts else "info"}
    if number > 1:  # A later page of a shift is no repeat either.
        shared["page"] = str(number)
    names = alerts or [WATCH]
    return {
        "version": "4",
        "groupKey": f'{{}}:{{episode="{name}"}}',
        "truncatedAlerts": 0,
        "status": "firing",
        "receiver": "daytwo",
        "groupLabels": {"episode": name},
        "commonLabels": shared | ({"alertname": names[0]} if len(names) == 1 else {}),
        "commonAnnotations": {"description": brief},
        "externalURL": gateway_url,
        "alerts": [
            {
                "status": "firing",
                "labels": {"alertname": alert, **shared},
                "annotations": {"summary": alert, "description": brief},
                "startsAt": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
                "endsAt": "0001-01-01T00:00:00Z",
                "generatorURL": gateway_url,
                "fingerprint": hashlib.sha256(f"{name} {number} {alert}".encode()).hexdigest()[:16],
            }
            for alert in names
        ],
    }


class Pager:
    def __init__(self, door: FrontDoor, webhook: URL, gateway_url: str, silence_s: float) -> None:
        self._door, self._webhook, self._gateway_url, self._silence_s = door, webhook, gateway_url, silence_s
        self._suspect: frozenset[Intent] = frozenset()

    async def await_agent(self, patience_s: float) -> None:
        """The agent may be starting only now, with the settings that were just written."""
        deadline = awake.now() + patience_s
        while True:
            try:
                async with asyncio.timeout(10):
                    _, writer = await asyncio.open_connection(self._webhook.host, self._webhook.port)
                return writer.close()
            except OSError as error:
                if awake.now() > deadline:
                    raise UsageError(
                        f"nothing listened at {self._webhook.origin()} for {patience_s:g} s. Start the agent."
                    ) from error
            await asyncio.sleep(0.2)

    async def attend(self, episode: LiveEpisode) -> Exit:
        brief = await episode.begin()
        visit, gone = Visit(await episode.admit(), suspect=self._suspect), asyncio.Event()
        with self._door.opened_to(visit):
            watching = asyncio.create_task(self._page_until_gone(episode, visit, brief))
            watching.add_done_callback(lambda _: gone.set())
            try:
                leaving = await held_episode.wait_for_the_end(episode, gone, episode.job.timeout_s)
                leaving = watching.result() if leaving.reason == "exited" else leaving
            finally:
                watching.cancel()
        # An agent that did not close may still be at work, and its close would end the next episode.
        self._suspect = frozenset({"act"} if leaving.reason == "closed" else {"act", "say"})
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._silence(QUIET_S), LONGEST_QUIET_WAIT_S)
        return leaving

    async def _page_until_gone(self, episode: LiveEpisode, visit: Visit, brief: str) -> Exit:
        """In a shift, to fall silent is to exit: the agent is paged again if a page waits for it."""
        namespace = json.loads(visit.admission.kubeconfig)["contexts"][0]["context"]["namespace"]
        while True:
            entries, _ = files.read_ledger(episode.folder / files.LEDGER)
            begun = [entry.body for entry in entries if isinstance(entry.body, Begin)]
            page = page_for(visit.name, begun[-1].alerts, brief, self._gateway_url, namespace, len(begun))
            leaving = await self._until_gone(page)
            if leaving.reason != "silence" or ids.pages_of(episode.job.id) == 1:
                return leaving
            # Shielded, or its answer would be taken for that of the next request.
            if not (next_page := await asyncio.shield(episode.stage.brief_after_exit(leaving))):
                return leaving
            brief = next_page
            self._door.start_listening()

    async def _silence(self, seconds: float) -> None:
        while (left := seconds - self._door.silent_for()) > 0:
            await asyncio.sleep(left)

    async def _until_gone(self, page: dict[str, Any]) -> Exit:
        """An agent may answer the webhook only after its work, so silence is judged from then on."""
        if failure := await self._deliver(page):
            return Exit(
                reason="missing", detail=f"the page was not taken: {failure}.", usage=held_episode.UNMETERED
            )
        await self._silence(self._silence_s)
        detail = f"it made no call for {self._silence_s:g} s (--silence)."
        return Exit(reason="silence", detail=detail, usage=held_episode.UNMETERED)

    async def _deliver(self, page: dict[str, Any]) -> str | None:
        """Why it failed, if it did. Like Alertmanager, it tries again after a 5xx or no connection."""
        token, deadline = os.environ.get(TOKEN_VARIABLE), awake.now() + RETRY_FOR_S
        headers = {"Authorization": f"Bearer {token.strip()}"} if token and not self._webhook.user else {}
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_connect=10)) as http:
            while True:
                try:
                    async with http.post(
                        self._webhook, json=page, headers=headers, allow_redirects=False
                    ) as reply:
                        failure = f"the webhook answered {reply.status}" if reply.status >= 300 else None
                        if reply.status < 500:
                            return failure
                except aiohttp.ClientError as error:
                    failure = f"the webhook cannot be reached ({type(error).__name__})"
                if awake.now() > deadline:
                    return failure
                await asyncio.sleep(1)
