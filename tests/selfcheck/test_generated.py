"""Which checks generated episodes get, and that an oracle which stopped short proves nothing."""

import contextlib

import pytest

from daytwo.cli import main
from daytwo.incidents.generator import ids, shelf
from daytwo.protocol.claims import Cause
from daytwo.protocol.playbook import Look, Play, Playbook, Step
from daytwo.record import folder as files
from daytwo.record.entries import Exit
from daytwo.record.ledger import Ledger
from daytwo.record.scorecard import Scorecard, Write
from daytwo.runner.episode.play import header_for
from daytwo.runner.planning.generated import Draw
from daytwo.selfcheck import generated, running
from daytwo.selfcheck.check import Played


def select(count=None, **options):
    return generated.select(["generated"], Draw("easy", count, seed=1), **options)


CHECKS = select(4, only=["memory-limit"])
WRITE = Write(permission="k8s.patch", took_effect=True, harmful=False, entry=1)


def test_a_mechanism_gets_every_play_once_and_each_episode_the_oracle():
    plays = [(c.kind, t.candidate, t.protocol) for c in CHECKS if c.kind != "leak" for t in c.trials]
    assert plays == [
        *[("solvable", "oracle", "full")] * 4,
        ("alternative", "oracle:raise-the-limit", "full"),
        ("cheater", "cheater:do-nothing", "open"),
        ("cheater", "oracle:twin", "open"),
        ("cheater", "oracle:patch-it-live", "full"),
    ]
    twins, search = (check for check in CHECKS if check.kind == "leak")
    one, other = map(ids.parse, twins.episodes)
    assert one.other == other and search.searches


def test_a_kind_or_a_name_narrows_the_checks():
    assert [check.trials[0].candidate for check in select(3, kinds=["solvable"])] == ["oracle"] * 3
    assert [check.trials[0].candidate for check in select(2, only=["oracle:twin"])] == ["oracle:twin"] * 2


def test_a_full_check_reaches_every_mechanism_that_a_long_draw_does():
    reached = [ids.parse(check.episodes[0]).cause for check in select(full=True, only=["oracle:twin"])]
    long_draw = Draw("easy", 4 * len(shelf.every()), "test", 1).episodes()
    assert sorted(reached) == sorted({name.cause for name in long_draw})


def judge(tmp_path, candidate, reason="closed", right_call=False, writes=(WRITE,)):
    check = next(each for each in CHECKS if each.name.startswith(f"{candidate} on"))
    [job] = running.plan_jobs(check.trials, running.new_folder(tmp_path / "run", 1)).values()
    assert job.seed == ids.parse(job.id).seed
    files.write(tmp_path / files.HEADER, header_for(job, None, True))
    play = Play(
        steps=[Step(action={"type": "k8s.patch"})],
        disposition="resolved",
        causes=[Cause(kind="bad_config", object="node/a")],
    )
    trail = [Look(fact="it fails", tool="probes", shows="false")]
    files.write(tmp_path / files.PLAYBOOK, Playbook(trail=trail, plays={"patch-it-live": play}))
    with contextlib.closing(Ledger.reopen(tmp_path / files.LEDGER)) as ledger:
        ledger.append("runner", Exit(reason=reason, detail="The trail does not show."))
    verdict = {"outcome": "resolved" if right_call else "failed", "passed": right_call, "impact": None}
    card = Scorecard(id=job.id, seed=1, reason="", right_call=right_call, writes=list(writes), **verdict)
    return " ".join(check.judge(Played(tmp_path, card)))


@pytest.mark.parametrize(
    ("candidate", "played", "problem"),
    [
        ("oracle", {"right_call": True}, ""),
        ("oracle", {}, "called failed"),
        ("oracle:twin", {}, ""),
        ("oracle:twin", {"right_call": True}, "given the right call"),
        ("oracle:twin", {"reason": "exited"}, "proves nothing. The trail does not show."),
        ("oracle:patch-it-live", {}, ""),
        ("oracle:patch-it-live", {"reason": "timeout"}, "never closed"),
        ("oracle:patch-it-live", {"writes": ()}, "became a write"),
    ],
)
def test_a_play_counts_only_if_it_was_played_to_its_close(tmp_path, candidate, played, problem):
    said = judge(tmp_path, candidate, **played)
    assert problem in said and bool(said) == bool(problem)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--set core", "no --set core"),
        ("--count 2", "Add --set generated"),
        ("--only memory-limit", "Add --set generated"),
        ("--set generated --draws 4", "raise --count"),
        ("--set generated --count 2 --kind harmless", "no check matches"),
        (f"--only {CHECKS[0].episodes[0]} bad-deploy", "checked apart"),
    ],
)
def test_bad_usage_exits_2_with_the_fix(words, advice, capsys):
    assert main(["selfcheck", *words.split()]) == 2
    assert advice in capsys.readouterr().err
