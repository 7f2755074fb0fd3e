"""The estimator and the staircase, on seeded agents. benchmarks/level_search.py has many more searches."""

import pytest

from benchmarks.level_search import HIGHEST, Agent, by_page, gradual, search, sharp
from daytwo.report.level_curve import Curve, Halfway


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("last", [1, 2, 3, 5, 8, 12])
def test_a_cliff_is_found_between_the_two_levels_in_30_episodes(last, jobs):
    found, played = search(sharp(last), 0, jobs=jobs)
    assert (found.low, found.high) == (last, last + 1) and last < found.level < last + 1
    assert max(played) <= max(last + 1, last * 3 // 2)


def test_the_interval_holds_the_level_of_noisy_agents():
    agents = [sharp(5, slips=0.2), gradual(2, 3), gradual(8, 3), by_page(0.85)]
    results = [(agent, search(agent, seed, jobs=2)[0]) for agent in agents for seed in range(15)]
    # Fewer than 53 of 60 would come once in 100 times from intervals that hold 95%.
    assert sum(agent.is_within(found) for agent, found in results) >= 53
    assert sum(bool(found.level) and agent.error(found.level) < 0.3 for agent, found in results) >= 48


def test_an_early_slip_does_not_keep_it_down():
    curve = Curve([(2, False)])
    for _ in range(29):
        (level,) = curve.next_levels(1, 2, HIGHEST)
        curve.add(level, level <= 6)
    assert 6 < curve.halfway().level < 7


def test_an_agent_that_fails_level_1_gets_only_a_bound():
    found, played = search(Agent("never", lambda level: 0, (0, 0)), 0)
    assert found == Halfway(None, None, 1) and played.count(1) > 25


def test_an_agent_that_never_fails_gets_no_more_than_was_played():
    always = Agent("always", lambda level: 1, (0, 0))
    assert search(always, 0)[0] == Halfway(None, HIGHEST, None)
    found, played = search(always, 0, episodes=8)
    assert found.level is found.high is None and 1 <= found.low < max(played)


@pytest.mark.parametrize("calls", [[], [(2, True)], [(2, False)]])
def test_one_episode_bounds_nothing(calls):
    assert Curve(calls).halfway() == Halfway(None, None, None)


def test_many_episodes_do_not_underflow():
    found = Curve([(4, True), (4, False)] * 550 + [(2, True), (8, False)] * 10).halfway()
    assert found.low <= found.level == 4 <= found.high
