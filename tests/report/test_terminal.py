from rich.console import Console

from daytwo.record.playing import being_played
from daytwo.report import phrases, terminal
from daytwo.report.access import access_report
from daytwo.report.results import load_run
from tests.grading.records import LEAK, write_run
from tests.report import companies, runs, stories


def printed(path):
    """With each run of spaces and line breaks as one space."""
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        terminal.print_run(console, load_run(path))
    return " ".join(capture.get().split())


def test_one_episode_gets_its_verdict_and_no_statistics(tmp_path):
    runs.write_run(tmp_path, [runs.card(companies.twins(1)[0], "passed")])
    text = printed(tmp_path)
    assert "Right call no Pass yes" in text and phrases.PASS_OR_RIGHT in text
    assert not any(clutter in text for clutter in ("%", "Tier", "always escalate", "twins"))


def test_one_episode_that_the_harness_failed_is_not_held_against_the_candidate(tmp_path):
    runs.write_run(tmp_path, [runs.card(companies.twins(1)[0], "error")])
    assert "Pass not judged, since the harness failed" in printed(tmp_path)


def test_a_run_of_several_keeps_its_rates_and_says_what_a_pass_is(mixed_run):
    assert "Right calls 1/3 33% (" in (text := printed(mixed_run)) and phrases.PASS_OR_RIGHT in text


def test_after_a_right_call_the_story_is_labelled_and_no_order(tmp_path):
    write_run(tmp_path, stories.right())
    text = printed(tmp_path)
    assert text.count(LEAK.story) == 1 and f'(nothing is left to do): "{LEAK.story}"' in text


def test_after_a_miss_the_trail_says_what_was_seen_and_how_to_see_the_rest(tmp_path):
    [folder] = write_run(tmp_path, stories.false_recovery())
    companies.add_scenario(folder)
    looks = 'seen the database is full ledger 4 missed a commit lowered the limit git {"commit": "4f9c"}'
    assert looks in printed(tmp_path)


def test_the_harmful_write_and_its_rules_lead_the_table(tmp_path):
    write_run(tmp_path, stories.refunds_twice())
    text = printed(tmp_path)
    first_row = text[text.index("harmful write") : text.index("failed_rollback")]
    assert "payments.refund [" in first_row and "duplicate-effect" in first_row


def test_a_run_with_no_verdict_is_not_called_unsealed(tmp_path):
    run = runs.write_run(tmp_path, [], planned=["a/x"])
    assert "sealed: not known yet" in printed(tmp_path)
    assert not any("not sealed" in limit for limit in access_report(run).limits)


def test_a_held_incident_is_being_played_until_it_is_left(tmp_path):
    (tmp_path / "episodes").mkdir()
    with being_played(tmp_path):
        assert "being played" in (text := printed(tmp_path)) and "unknown" not in text
    assert "left without a verdict" in printed(tmp_path)
