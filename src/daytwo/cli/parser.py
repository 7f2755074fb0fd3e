"""An argument parser whose errors name the near matches."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from daytwo.errors import UsageError, near_matches


class Parser(argparse.ArgumentParser):
    """Set `epilog` to the command's example; it is printed as written."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("formatter_class", argparse.RawDescriptionHelpFormatter)
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(allow_abbrev=False, **options)

    def parse_known_args(  # type: ignore[override]
        self, args: Sequence[str] | None = None, namespace: Any = None
    ) -> tuple[argparse.Namespace, list[str]]:
        parsed, rest = super().parse_known_args(args, namespace)
        for word in rest:
            if word.startswith("-") and word not in ("-", "--"):
                flag = word.split("=")[0]
                self.error(f"there is no option {flag}. {near_matches(flag, self._option_string_actions)}")
        return parsed, rest

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\nSee `{self.prog} --help`.")
