"""What an incident may add to a world before it boots."""

import inspect
from collections.abc import Awaitable, Callable
from pathlib import Path

from daytwo.apps.program import Program, Request, Response
from daytwo.incidents.outside import OutsideService
from daytwo.platform.blueprint import Commit, TextEdit
from daytwo.platform.desk import Memory
from daytwo.platform.world import World
from daytwo.record.facts import Finding

HERE = Path(__file__).parent


def rendered(owner: object, world: World, template: str, **values: object) -> str:
    """The template lies beside the incident's file, or in `files` there, or is one of ours."""
    own = Path(inspect.getfile(type(owner))).parent
    places = (own / "files", own, HERE / "files", HERE / "curated" / "files")
    found = next((place / template for place in places if (place / template).is_file()), None)
    if found is None:
        raise FileNotFoundError(f"there is no template {template}. Put it beside the incident, in {own}")
    return world.blueprint.render(found, home=world.app.profile.name, **values)


class Foundations:
    world: World

    def edit(self, path: str, old: str, new: str) -> None:
        """Changes a file as it has always been. Replacing "" appends."""
        self.world.blueprint.edit(path, old, new)

    def add_history(self, message: str, author: str, *edits: TextEdit, days_ago: float) -> None:
        """A commit of long ago. `commit_of` gives its id once the world has booted."""
        if days_ago <= 0:
            raise ValueError("days_ago must be above 0; to commit now, call `commit` while staging")
        self.world.blueprint.history.append((days_ago, Commit(message, author, edits)))

    def add_image(self, name: str, version: str, program: type[Program]) -> str:
        """Puts it in the registry, and returns its full name. This works while staging too."""
        return self.world.blueprint.images.publish(name, version, program)

    def make_private(self, image: str, pull_secret: str) -> None:
        """Only a pod that names this Secret may pull the image. The Secret is made too."""
        images = self.world.blueprint.images
        images.logins[image] = f"{pull_secret}:{self.world.draw(pull_secret).getrandbits(96):x}"
        self.add_secret(pull_secret, **images.pull_secret(images.logins[image]))

    def add_claim(self, manifest: str, name: str, size: str, mount_path: str) -> None:
        """A claim, in a file beside the manifest, which its one container mounts."""
        files, folder = self.world.blueprint.files, manifest.rpartition("/")[0]
        namespace = folder.rpartition("/")[2]
        claim = rendered(self, self.world, "claim.yaml.j2", name=name, namespace=namespace, size=size)
        files[f"{folder}/{name}-claim.yaml"] = claim
        mount = f"          volumeMounts:\n            - {{name: {name}, mountPath: {mount_path}}}\n"
        volume = f"      volumes:\n        - {{name: {name}, persistentVolumeClaim: {{claimName: {name}}}}}\n"
        for added, before in ((mount, "          image:"), (volume, "      containers:\n")):
            heading = added.splitlines(keepends=True)[0]
            self.edit(
                manifest, *((heading, added) if heading in files[manifest] else (before, added + before))
            )

    def add_secret(self, name: str, **values: str) -> None:
        self.world.blueprint.secrets[name] = values

    def add_nodes(self, *names: str, gpus: int = 0) -> None:
        self.world.blueprint.nodes |= dict.fromkeys(names, gpus)

    def add_data(self, sql: str) -> None:
        """Runs after the application's own schema, before any pod starts."""
        self.world.blueprint.data.append(sql)

    def add_outside_service(
        self, domain: str, answer: Callable[[Request], Response], calls_a_tick: int | None = None
    ) -> OutsideService:
        """Pods reach it at that domain, and at every name under it."""
        service = OutsideService(answer, calls_a_tick, self.world.clock)
        self.world.fleet.proxy.outside[domain] = service._handle
        return service

    def add_journey(self, probe: Callable[[], Awaitable[Finding]]) -> None:
        """A probe that the candidate sees too."""
        self.world.probes.journeys.append(probe)

    def add_invariant(self, claim: str, holds: Callable[[], Awaitable[object]]) -> None:
        """Checked on every tick, and shown only to the grader. `claim` says what must stay true."""
        self.world.probes.hidden[claim] = holds

    def allow_errors(self, share: float) -> None:
        """This share of a tick's requests, rounded up, may fail while all is well."""
        if not 0 <= share < 1:
            raise ValueError(f"an error budget is a share from 0 to below 1, not {share}")
        self.world.blueprint.error_budget = share

    def add_to_brief(self, paragraph: str) -> None:
        self.world.desk.briefing.append(paragraph)

    def remember(self, title: str, resolution: str) -> None:
        """Adds the newest entry to the memory of earlier incidents. This works while staging too."""
        self.world.desk.memory.insert(0, Memory(title, resolution))
