"""What sets one company's repository apart from another's: its voice, its folders and its house style."""

import random
import re
import textwrap
from dataclasses import dataclass

from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.rendering import render
from daytwo.apps.company.wording import facts, filled, fits, lore

EXPLAINED_SHARE = 0.55
TESTED_SHAPES = "storefront|checkout|accounts|catalogue|tax|shipping|payments|lookup|history|vendor|recorder"
_SENTENCE = re.compile(r"(?:^|(?<=[.?] ))[A-Z](?=[a-z]*\b)")
"""The capital that begins one, unless it belongs to a name such as RabbitMQ."""


@dataclass(frozen=True)
class Habits:
    """Each is one of the choices in lore/habits.yaml."""

    company: Company
    voice: str
    runbooks: str
    tickets: str
    postmortems: str
    codeowners: str
    channel: str
    monolith: str
    """The program that the services were cut out of. It is gone, and so is `old_tool`."""
    old_tool: str
    header: str
    test_file: str
    stub: str
    tested_share: float
    extras: list[dict[str, str]]

    @staticmethod
    def of(company: Company) -> "Habits":
        draw, known = random.Random(f"{company.seed}:habits"), lore("habits")
        chosen = {name: draw.choice(choices) for name, choices in known["choices"].items()}
        return Habits(company, **chosen, extras=draw.sample(known["extras"], 3))

    def runbook(self, service: Service) -> str:
        return f"{self.runbooks}/{service.name}.md"

    def facts(self, service: Service) -> dict[str, str]:
        return facts(self.company, service) | {
            "runbook": self.runbook(service),
            "channel": self.channel.format(service.team.name.removesuffix("-team")),
            "monolith": self.monolith,
            "old_tool": self.old_tool,
        }

    def spoken(self, text: str) -> str:
        """In the company's voice."""
        for pattern, replacement in lore("habits")["speech"][self.voice].items():
            text = re.sub(pattern, replacement, text)
        text = text.replace("s's", "s'")
        return _SENTENCE.sub(lambda found: found[0].lower(), text) if self.voice == "terse" else text

    def body(self, reason: str, draw: random.Random, is_plain: bool = False) -> str:
        """Of a commit. A plain one says nothing of tests or tickets."""
        number = draw.randint(1000, 4999)
        known = {"reason": reason, "ticket": f"{self.company.style.ticket_prefix}-{number}", "change": number}
        form = "$reason" if is_plain else draw.choice(lore("habits")["bodies"][self.voice])
        lines = self.spoken(filled(form, known, draw)).splitlines()
        return "\n".join(textwrap.fill(line, 72, break_on_hyphens=False) for line in lines)

    def any_body(self, subject: str) -> str:
        """One that fits whatever the commit does, or none, as often as everyday commits have none."""
        draw = random.Random(f"{self.company.seed}:{subject}")
        body = self.body(filled(draw.choice(lore("habits")["any_reason"]), {}, draw), draw)
        return body if draw.random() < EXPLAINED_SHARE else ""

    def dressed(self, service: Service, source: str) -> str:
        """With lines before and after it only, since mechanisms find their places by its text."""
        draw, known = random.Random(f"{self.company.seed}:dress:{service}"), self.facts(service)
        # One wording for the whole company, as if each team had pasted it.
        extras = [
            "\n\n" + filled(each["code"], known, random.Random(self.company.seed))
            for each in self.extras
            if fits(each["needs"], service) and draw.random() < 0.6
        ]
        return filled(self.header, known, draw) + source + "".join(extras)

    def tests(self, service: Service) -> dict[str, str]:
        """The file beside its entry, if it has one."""
        draw = random.Random(f"{self.company.seed}:tests:{service}")
        if not fits(TESTED_SHAPES, service) or draw.random() > self.tested_share:
            return {}
        module = service.style.entry.removesuffix(".py")
        text = render("source/tests.py.j2", self.company, s=service, module=module, stub=self.stub, draw=draw)
        name = self.test_file.format(module=module, service=service.variable)
        return {f"{service.folder}/{name}": filled(self.header, self.facts(service), draw) + text}
