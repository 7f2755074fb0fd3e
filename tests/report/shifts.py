"""A shift's record, graded by the real grader: page 1 is right, page 2 is missed, and page 3 never comes."""

from dataclasses import replace

from daytwo.protocol.playbook import Playbook
from daytwo.record import folder as files
from daytwo.record.entries import PAGE_ENDED, Begin, WorldEvent
from daytwo.record.scenario import Hazard, Placement
from tests.grading import records
from tests.report import companies

ID = "g1-level4-000000000001/memory-limit-not-rounding"
FIRST = records.LEAK.model_copy(update={"pages": 3})
SECOND = FIRST.model_copy(update={"story": "The tax service rounds up."})
ADVICE = "Just restart the API."


class Shift(records.Script):
    def __init__(self, **header):
        super().__init__(FIRST, id=ID, sealed=True, **header)
        self.earlier = []

    def next_page(self, truth):
        self.earlier.append(files.Page(self.truth, self.aftermath.model_copy(update={"audit": []}), None))
        self.truth = truth
        self.event(PAGE_ENDED).tick("staging", 6).event("page", "alert/TaxErrors")
        return self.add(Begin(brief="TaxErrors is firing.", alerts=["TaxErrors"]), "gateway")

    def record(self):
        return replace(super().record(), earlier=self.earlier)

    def write(self, run):
        folder = super().write(run)
        companies.add_scenario(folder)
        files.write(folder / files.SCENARIO, scenario())
        for number, page in enumerate(self.earlier, 1):
            place = files.page_folder(folder, number)
            place.mkdir(parents=True)
            files.write(place / files.TRUTH, page.truth)
            files.write(place / files.AFTERMATH, page.aftermath)
            files.write(place / files.PLAYBOOK, Playbook(trail=companies.TRAIL[:1], plays={}))
        return folder


def scenario():
    first = companies.scenario()
    later = [
        Placement(mechanism="rounding", family="code", site="tax", part="cause", page=2),
        Placement(mechanism="quota", family="pods", site="basket", part="cause", page=2),
        Placement(mechanism="scanner", family="none", site="web", part="cause", page=3),
    ]
    hazards = [
        Hazard(complication="order", page=1, is_real=False),
        Hazard(complication="other-people", page=2),
        Hazard(complication="back-door", page=3),
    ]
    fields = {"tier": "hard", "level": 4, "placed": first.placed + later, "complications": hazards}
    return first.model_copy(update=fields)


def first_page_right():
    script = Shift()
    script.call("git", {"text": "memory: 18Mi"}, "git")
    return script.diagnose().revert().finish()


def second_page_missed(advice=ADVICE):
    script = first_page_right().next_page(SECOND)
    script.add(WorldEvent(what="message", detail=f"web-team: {advice}"), "world")
    script.call("ask", {"from": "tax-team", "answer": "That is ours."}, about="tax", question="Whose is it?")
    script.act("k8s.restart", records.API, "restart").verify()
    return script.close(summary="Restarted it.", failing=records.BROKEN, failed_in_window=6)
