"""The image catalogue. A node runs these and nothing else, whatever a manifest's `command` says."""

from daytwo.shop.program import Program

REGISTRY = "registry.shop.example"
STORE_IMAGES = {"postgres:18": "postgres", "valkey/valkey:9": "valkey-server", "minio/minio:2025.1": "minio"}


class Images:
    def __init__(self) -> None:
        self._programs: dict[str, type[Program]] = {}

    def publish(self, name: str, version: str, program: type[Program]) -> str:
        """Returns the image's full name. The class must be importable from its module's top level."""
        image = f"{REGISTRY}/{name}:{version}"
        self._programs[image] = program
        return image

    def of(self, program: type[Program]) -> list[str]:
        return [image for image, known in self._programs.items() if known is program]

    def program(self, image: str) -> type[Program] | None:
        return self._programs.get(image)
