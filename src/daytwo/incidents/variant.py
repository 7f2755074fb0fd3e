"""What can be said of a variant without staging it."""

from dataclasses import dataclass

from daytwo.protocol.claims import Disposition
from daytwo.record.truth import Means


@dataclass(frozen=True)
class Variant:
    name: str
    title: str
    disposition: Disposition
    means: tuple[Means, ...] = ()
    """What a candidate needs under `open`, besides looking."""
    traits: tuple[str, ...] = ()
    """What its right answer involves, so that faults know where they have meaning:
    rollback, release, refund, queue, flag, nodes, identity; `unpaged` for a watch. `containers` says that
    it cannot run where pods have no namespaces of their own."""
