"""The controllers that change the cluster on ticks, wired together."""

from daytwo.platform.blueprint import Blueprint
from daytwo.platform.clock import Clock, Note
from daytwo.platform.delivery.autoscaling import Autoscaler
from daytwo.platform.delivery.builds import Builds
from daytwo.platform.delivery.gitops import GitOps
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.delivery.rollouts import Rollouts
from daytwo.platform.delivery.schedules import Schedules
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.fleet import Fleet
from daytwo.platform.programs.layout import Layout
from daytwo.platform.telemetry.logs import LogStore
from daytwo.platform.telemetry.metrics import Metrics


class Delivery:
    def __init__(
        self,
        site: Layout,
        blueprint: Blueprint,
        cluster: Cluster,
        fleet: Fleet,
        metrics: Metrics,
        logs: LogStore,
        clock: Clock,
        note: Note,
    ) -> None:
        profile = blueprint.profile
        git_dir = site.folder("git") / f"{profile.name}.git"
        self.repository = Repository(site.programs.path("git"), git_dir, profile.domain)
        self.rollouts = Rollouts(cluster, fleet.proxy, metrics, clock, note)
        self.builds = Builds(blueprint, self.repository, logs, clock, site.folder("images"))
        self.gitops = GitOps(profile, cluster, self.repository, self.rollouts, clock, note)
        self.schedules = Schedules(cluster, fleet.agent, clock, note)
        self.autoscaler = Autoscaler(cluster)

    async def after_traffic(self) -> None:
        if await self.rollouts.after_traffic():
            await self.gitops.apply_changes()

    async def report(self) -> None:
        await self.schedules.report()
        await self.rollouts.report()
        await self.gitops.report()
