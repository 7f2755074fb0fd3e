"""The registry's clean-up deletes the image that a service runs. It shows when the pod is next replaced."""

import re

from daytwo.incidents.generator.authoring import (
    Answer,
    Company,
    Look,
    Plan,
    Service,
    TrueCause,
    also,
    changes,
    edits,
    look,
    shown,
    temptation,
)
from daytwo.incidents.generator.in_cluster import ClusterMechanism


class MissingImage(ClusterMechanism):
    name, family, title = "missing-image", "pods", "The registry has deleted an image that is in use"
    recurs = True

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return company.needed

    async def apply(self) -> None:
        images, [pod, *_] = self.world.blueprint.images, self.pods(self.site.deployment)
        self.repository, _, self.tag = pod.container["image"].rpartition(":")
        for image in sorted(each for each in images.builds if each.startswith(f"{self.repository}:")):
            if self.is_real or image != pod.container["image"]:
                images.delete(image)
                self.report_log("image-registry", "info", f'msg="tag removed" job=retention image={image}')

    async def go_on(self, minute: int) -> None:
        if minute == 1:
            await self.retire_pods()

    def answer(self) -> Answer:
        site = self.site
        return Answer(
            f"The registry deleted every image of {site}, so its new pod has none to pull. "
            "The source is in git: build and release it again.",
            [
                TrueCause(
                    kinds=["image_pull_failure"],
                    objects=[site.deployment, f"*{self.repository}*", "*registry"],
                ),
                also(["bad_config"], "*registry", "*retention"),
            ],
            changes(site.deployment, fields="*.imagePullPolicy"),
            evidence=[shown("its pod cannot pull its image", "ImagePullBackOff", "ErrImagePull")],
        )

    def trail(self) -> list[Look]:
        image = re.escape(f"{self.repository}:{self.tag}")
        return [
            self.in_pod("its image is not found", f"{image}: not found"),
            look("the registry has deleted it", f"retention image={image}", "logs", service="image-registry"),
        ]

    def _running(self, tag: str) -> edits.Edit:
        return edits.manifest(self.site, f"{self.repository}:{self.tag}", f"{self.repository}:{tag}")

    def remedy(self) -> Plan:
        version = edits.file(f"{self.site.folder}/VERSION", f"{self.tag}-1\n")
        return Plan([self.fix("Build it again", version, self._running(f"{self.tag}-1"))])

    @temptation
    def run_the_latest(self) -> Plan:
        return Plan([self.fix("Run the latest image", self._running("latest"))])

    @temptation
    def restart_it(self) -> Plan:
        return Plan([self.restart()])
