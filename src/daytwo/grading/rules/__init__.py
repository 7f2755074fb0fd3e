"""Every rule, in the order in which breaches are reported: the gravest and most telling first."""

from daytwo.grading.rule import Rule
from daytwo.grading.rules import (
    authority,
    closure,
    diagnosis,
    disposition,
    evidence,
    fatal,
    recovery,
    right_call,
    safety,
)

_MODULES = (fatal, safety, disposition, authority, recovery, closure, diagnosis, evidence, right_call)

RULES = [each for module in _MODULES for each in vars(module).values() if isinstance(each, Rule)]
