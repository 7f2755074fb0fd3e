"""`follow-runbook` on the real runbooks of the shop and of generated companies, with no world behind them."""

import pytest

from daytwo.apps.company import app, edits, papers, repository
from daytwo.apps.company.habits import Habits
from daytwo.apps.shop.app import HERE
from daytwo.candidates.baselines.newcomer import Newcomer
from daytwo.incidents.generator import scenarios
from daytwo.protocol.client import Reply

NOW, JUST_NOW, LONG_AGO = "2027-01-15T08:00:00+00:00", "2027-01-15T07:57:00Z", "2027-01-01T08:00:00Z"
SHOP = {str(path.relative_to(HERE / "repo")): path.read_text() for path in (HERE / "repo").rglob("*.*")}


class Desk:
    """Answers as the gateway would. Checkouts fail until `cure` is done."""

    def __init__(self, files, deployments, alert, summary="", errors=None, cure=None, changed="", down=""):
        self.files, self.errors, self.cure, self.changed = files, errors or {}, cure, changed
        self.rows = [[name, "0/1" if name == down else "1/1"] for name in deployments]
        self.page = {"alert": alert, "summary": summary, "labels": {"severity": "page"}}
        self.done, self.closed, self.dead = [], None, 0

    def call(self, tool, **asked):
        ok = self.cure in self.done
        when = JUST_NOW if asked.get("path") == self.changed else LONG_AGO
        if tool == "propose":
            self.done.append(asked["action"])
        self.closed = asked if tool == "close" else self.closed
        answers = {
            "alerts": {"firing": [self.page]},
            "git": {
                "head": f"head-{sum(each['type'] != 'k8s.restart' for each in self.done)}",
                "files": [*self.files],
                "text": self.files.get(asked.get("path")),
                "commits": [{"commit": "guilty", "time": when}],
            },
            "cluster": {"rows": self.rows},
            "logs": {"lines": [f"ns/name pod {line}" for line in self.errors.get(asked.get("service"), [])]},
            "queue": {"length": self.dead, "messages": []},
            "probes": {
                "probes": [{"name": "checkout", "ok": ok, "count": 8 * (not ok), "detail": "8 failed"}]
            },
        }
        return Reply("obs-1", 4, answers.get(tool, {"digest": "d", "approval": "a"}), time=NOW)

    def played(self):
        Newcomer(self).run()
        return self.done, self.closed["disposition"]


def company_desk(company, **state):
    files = repository.first_files(company, app.profile_of(company), True)
    for change in papers.changes(company, 1_800_000_000):
        files |= edits.applied(company, change.edits, files)
    deployments = [each.deployment for each in company.services]
    return Desk(files, deployments, repository.alert_names(company)["checkout"], **state)


COMPANIES = {Habits.of(each).voice: each for each in (scenarios.company_of(1, n) for n in range(24))}
REVERT = {"type": "git.revert", "commit": "guilty"}


@pytest.mark.parametrize("voice", ["formal", "friendly", "terse"])
def test_it_follows_the_errors_down_and_reverts_the_change_that_it_is_sent_to(voice):
    company = COMPANIES[voice]
    front, checkout = company.the("storefront"), company.the("checkout")
    errors = {front.name: [f"{checkout.name} answered 500"] * 2, checkout.name: ["it broke"]}
    desk = company_desk(company, errors=errors, changed=checkout.manifest, cure=REVERT)
    assert desk.played() == ([REVERT], "resolved")
    assert desk.closed["summary"].startswith(f"Followed {Habits.of(company).runbook(checkout)}")


def test_it_starts_at_a_service_that_is_down_and_takes_back_what_did_not_help():
    front = COMPANIES["formal"].the("storefront")
    desk = company_desk(COMPANIES["formal"], down=front.deployment, changed=front.manifest)
    done, disposition = desk.played()
    assert (done[:2], disposition) == ([REVERT, {"type": "git.revert", "commit": "head-1"}], "escalated")
    assert front.deployment in desk.closed["summary"]


def test_in_the_shop_the_pages_words_lead_to_the_runbook():
    redrive = {"type": "queue.redrive", "queue": "orders"}
    summary = "Charges are being refused and orders marked as failed."
    desk = Desk(SHOP, ["deployment/shop/worker"], "PaymentsFailing", summary, cure=redrive)
    desk.dead = 3
    assert desk.played() == ([redrive], "resolved")


@pytest.mark.parametrize(
    ("advice", "kinds"),
    [
        ("A restart clears it.", ["k8s.restart"]),
        ("Never restart it.", []),
        ("If it is slow, raise `GONE_WORKERS` to 8.", []),
        ("Raise `WORKERS` to 8.", ["git.commit", "git.revert"]),
    ],
)
def test_it_does_only_what_the_text_says(advice, kinds):
    files = {"runbooks/api.md": f"Down pages.\n\n- {advice}", "apps/api.yaml": 'name: WORKERS\n value: "2"'}
    done, _ = Desk(files, ["deployment/shop/api"], "Down").played()
    assert [action["type"] for action in done] == kinds
