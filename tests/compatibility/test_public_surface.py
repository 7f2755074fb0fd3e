import argparse

import pytest

from tests.compatibility import surface


def test_nothing_that_was_released_is_broken():
    assert surface.broken(surface.released(), surface.current()) == []


def test_all_that_is_public_is_in_the_snapshot():
    new = surface.current() - surface.released()
    assert not new, "run `python -m tests.compatibility.surface` if these are meant to be public for good"


@pytest.mark.parametrize(
    ("now", "is_broken"),
    [
        ({"t needs: a", "t.a: string", "t.b: string", "t.c: string"}, False),
        ({"t needs:", "t.a: string", "t.b: string"}, False),
        ({"t needs: a b", "t.a: string", "t.b: string"}, True),
        ({"t needs: a", "t.a: string"}, True),
        ({"t needs: a", "t.a: integer", "t.b: string"}, True),
    ],
    ids=["new option", "fewer needs", "new need", "option gone", "other type"],
)
def test_a_break_is_told_from_an_addition(now, is_broken):
    assert bool(surface.broken({"t needs: a", "t.a: string", "t.b: string"}, now)) == is_broken


def test_every_help_has_an_example():
    waiting = list(surface.parsers())
    while waiting:
        path, parser = waiting.pop()
        assert "example" in (parser.epilog or "").lower(), path
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                waiting += [(f"{path} {name}", child) for name, child in action.choices.items()]
