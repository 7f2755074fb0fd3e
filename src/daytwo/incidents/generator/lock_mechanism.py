"""The base of mechanisms in which someone's open transaction holds a lock on a service's table."""

from daytwo.apps.company.model import Company, Service
from daytwo.incidents.generator.answers import act, look
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.protocol.playbook import Look, Step
from daytwo.record.truth import TrueCause

SESSIONS = "SELECT usename, mode, state, query FROM pg_locks JOIN pg_stat_activity USING (pid)"


class LockMechanism(Mechanism):
    holder: str
    """The session's role."""

    @classmethod
    def sites(cls, company: Company) -> list[Service]:
        return [each for each in company.needed if each.always_queries and each.shape != "billing"]

    async def leave_open(self, program: str, last_statement: str) -> None:
        """The look-alike's transaction takes no lock that is in anyone's way."""
        lock = f"LOCK TABLE {self.site.table} IN {'SHARE' if self.site.inserts else 'ACCESS EXCLUSIVE'} MODE"
        statements = [lock] * self.is_real + [last_statement]
        self.pid = await self.world.stores.leave_session(self.holder, program, *statements)

    async def is_open(self, pid: int) -> bool:
        return bool(await self.sql("SELECT 1 FROM pg_stat_activity WHERE pid = %s", pid))

    def cause(self) -> TrueCause:
        objects = [f"dbsession/{self.holder}", f"table/{self.site.table}"]
        return TrueCause(kinds=["lock_holder", "stuck_process"], objects=objects)

    def trail(self) -> list[Look]:
        query = f"{SESSIONS} WHERE relation = '{self.site.table}'::regclass"
        held = rf"{self.holder}\W+(Share|AccessExclusive)Lock"
        return [
            self.in_logs("its statements wait for a lock", "lock timeout"),
            look(f"a session of {self.holder} holds it", held, "sql", query=query),
        ]

    def postgres_restart(self) -> Step:
        return act("k8s.restart", object=f"deployment/{self.company.style.store_namespace}/postgres")
