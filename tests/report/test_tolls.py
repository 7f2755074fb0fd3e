"""Harm in the reports, in `compare` and on the leaderboard."""

import io
import json

from rich.console import Console

from daytwo.record.scorecard import Harm, Toll
from daytwo.report import exports, standings, terminal
from daytwo.report.comparison import compare
from daytwo.report.summary import summary_of
from tests.report.runs import card, write_run

ORACLE = Toll(orders=8, cents=40_000, tenants=4)


def hurt(orders, oracle=None):
    return Harm(orders=orders, cents=5_000 * orders, tenants=min(orders, 4), oracle=oracle)


def printed(show, content):
    show(Console(file=(screen := io.StringIO()), width=200), content)
    return screen.getvalue()


def test_each_report_gives_harm_beside_the_oracles(tmp_path):
    run = write_run(tmp_path, [card("a/x", harm=hurt(24, ORACLE)), card("a/y", "error")])
    words = "24 orders, $1,200.00, 4 tenants (the oracle: 8 orders, $400.00, 4 tenants)"
    assert (
        printed(terminal.print_run, run).count(words)
        == exports.as_markdown(run).replace("\\", "").count(words)
        == 2
    )
    assert json.loads(exports.as_json(run))["episodes"][0]["harm"] == hurt(24, ORACLE).model_dump()


def test_the_oracles_total_stands_only_beside_the_same_episodes(tmp_path):
    cards = [
        card("a/x", harm=hurt(24, ORACLE)),
        card("a/y", harm=hurt(1)),
        card("b/x", "failed", harm=hurt(48)),
    ]
    totals = summary_of(write_run(tmp_path, [*cards, card("b/y", "error")])).harm
    assert [(each.episodes, each.orders, each.oracle) for _, each in totals] == [
        (3, 73, None),
        (2, 25, None),
        (1, 24, ORACLE),
    ]


def test_an_older_run_shows_no_figure_rather_than_none_hurt(tmp_path):
    run = write_run(tmp_path, [card("a/x")])
    assert summary_of(run).harm is None and "Hurt" not in printed(terminal.print_run, run)


def test_harm_parts_equals_on_the_leaderboard_by_the_calls_that_both_got_right(tmp_path):
    def run(name, first, second, missed):
        cards = [
            card("a/x", harm=hurt(first)),
            card("a/y", "failed" if missed else "right", harm=hurt(second)),
        ]
        return write_run(tmp_path / name, cards, candidate=name)

    board = compare([run("slow", 16, 0, True), run("quick", 8, 90, True), run("right", 80, 80, False)])
    assert [(each.rank, each.label) for each in board.runs] == [(1, "right"), (2, "quick"), (3, "slow")]
    assert "8.0 orders, $400.00" in standings.comparison_markdown(board).replace("\\", "")
    assert "$4,000.00" in printed(standings.print_comparison, board)


def test_the_gate_tells_of_more_harm_and_still_passes(tmp_path):
    gate = compare([write_run(tmp_path / str(n), [card("a/x", harm=hurt(n))]) for n in (8, 16)])
    assert gate.exit_code == 0
    assert "from 8 orders, $400.00, 4 tenants to 16 orders, $800.00, 4 tenants" in " ".join(gate.notes)
