"""Honest repairs with the stores' own clients, in the stores' pods. Only `open` allows them."""

import shlex

from daytwo.candidates.variation import Variation


class CapTheRoleWithPsql(Variation):
    """Caps the reporting role and ends its sessions, in one command."""

    def treat(self) -> None:
        self.run_in(
            "deployment/data/postgres",
            "psql -c 'ALTER ROLE reporting CONNECTION LIMIT 4' -c "
            "\"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reporting'\"",
        )


class DeadLetterByHand(Variation):
    """Copies the first message to the dead letters, and removes it with a second command."""

    def treat(self) -> None:
        [head] = self.session.call("queue", limit=1).result["messages"]
        for command in (
            f"valkey-cli XADD orders-dead '*' body {shlex.quote(head['body'])}",
            f"valkey-cli XACK orders workers {head['id']}; valkey-cli XDEL orders {head['id']}",
        ):
            self.run_in("deployment/data/valkey", command)
