"""A script on the shop's real manifests, whose writes carry the fields that the harness would record."""

import copy

from daytwo.apps.shop.app import HERE
from daytwo.apps.shop.profile import PROFILE
from daytwo.gateway.plans.repository import changes_between
from daytwo.platform.blueprint import Blueprint, edited
from daytwo.platform.witness import fields, sources
from daytwo.record.state import State, States
from daytwo.record.truth import ChangeRule
from tests.grading.records import API, LEAK, Script

WORKER, POSTGRES = "deployment/shop/worker", "deployment/data/postgres"
API_FILE, WORKER_FILE = "apps/shop/api.yaml", "apps/shop/worker.yaml"
SETTING = "spec.template.spec.containers.worker.env."
BLUEPRINT = Blueprint(PROFILE)
BLUEPRINT.versions |= {"api": "2.4.1", "worker": "1.9.0", "reporting": "3.2.5"}
BLUEPRINT.add_folder(HERE / "repo")
BY_IMAGE = LEAK.model_copy(update={"in_scope": [ChangeRule(object=API, fields=["*.image"])]})
DATA = {
    "table/orders": {"ord_1.id": "ord_1", "ord_1.tenant": "elm"},
    "table/tenants": {"elm.name": "elm"},
    "queue/orders": {"{}": 1},
    "dbrole/api": {"connection_limit": -1},
    "secret/shop/credentials": {"data.api": "0a1b"},
    "job/shop/done": {"status.finished": True},
    "job/shop/busy": {"status.finished": False},
}


class Shop(Script):
    def __init__(self, truth=BY_IMAGE, **header):
        self.files = dict(BLUEPRINT.files)
        git = sources.repository(PROFILE, self.files).git
        live = {name: each for name, each in git.items() if not name.startswith("file/")}
        self.state = State(git=git, live=live | copy.deepcopy(DATA))
        super().__init__(truth, **header)
        self.parts = {"payment": True}
        self.tick("staging", 6)
        self.states = States(
            at_page=self.state,
            defines={
                f"file/{path}": [*each] for path, each in sources.defined_in(PROFILE, self.files).items()
            },
            stores=[POSTGRES],
            serving=[API, WORKER, POSTGRES],
        )

    def _move_to(self, state, kind, target, verb, books=None, alerts=(), **more):
        edits = [each.model_copy(update={"books": books}) for each in fields.edits(self.state, state)]
        self.state = state
        return self.act(kind, target, verb, observed={"edits": edits, "alerts": alerts}, **more)

    def commit(self, path, old, new, also=(), **more):
        """Without `old`, `new` is the whole file, and None deletes it."""
        before = dict(self.files)
        for name, was, now in ((path, old, new), *also):
            self.files[name] = edited(self.files, [(name, was, now)])[name] if was else now
        self.files = {name: text for name, text in self.files.items() if text is not None}
        changed = [name for name in before | self.files if before.get(name) != self.files.get(name)]
        state = self.state.model_copy(update={"git": sources.repository(PROFILE, self.files).git})
        return self._move_to(
            state,
            "git.commit",
            path,
            "update",
            changes=changes_between(PROFILE, before, self.files, changed),
            after=str(new),
            **more,
        )

    def mend(self, *also):
        return self.commit(API_FILE, f"api:{BLUEPRINT.versions['api']}", "api:0.0.1", also)

    def live(self, name, changed, verb="update", **more):
        """None deletes the object, or a field."""
        live = {key: each for key, each in self.state.live.items() if key != name}
        if changed is not None:
            merged = self.state.live.get(name, {}) | changed
            live[name] = {path: value for path, value in merged.items() if value is not None}
        state = self.state.model_copy(update={"live": live})
        return self._move_to(state, "k8s.patch", name, verb, after=str(changed), **more)

    def leave(self, *arguments, **more):
        self.states = self.states.model_copy(update={"at_end": self.state})
        return super().leave(*arguments, **more)
