"""The image catalogue. A node runs these and the stores, whatever a manifest's `command` says."""

from daytwo.platform.node.pod import Runnable


class Images:
    def __init__(self, registry: str) -> None:
        self._registry = registry
        self._programs: dict[str, type[Runnable]] = {}

    def publish(self, name: str, version: str, program: type[Runnable]) -> str:
        """Returns the image's full name. The class must be importable from its module's top level."""
        image = f"{self._registry}/{name}:{version}"
        self._programs[image] = program
        return image

    def of(self, program: type[Runnable]) -> list[str]:
        return [image for image, known in self._programs.items() if known is program]

    def program(self, image: str) -> type[Runnable] | None:
        return self._programs.get(image)
