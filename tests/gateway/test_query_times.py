import pytest

from daytwo.gateway.transports.query_times import for_jaeger, for_prometheus

WALL = 1_800_000_030
AHEAD, BEHIND = WALL + 1170, WALL - 1230


def span(start, end, world):
    given = {"start": str(start), "end": str(end)}
    moved = given | for_prometheus("/api/v1/query_range", given, world, WALL)
    return float(moved["start"]), float(moved["end"])


@pytest.mark.parametrize("world", [AHEAD, BEHIND])
@pytest.mark.parametrize("end", [WALL, WALL + 0.7, WALL - 41, WALL + 86_400])
def test_a_range_that_ends_at_the_callers_present_keeps_its_length_and_ends_at_the_worlds(world, end):
    assert span(end - 900, end, world) == (world - 900, world)


@pytest.mark.parametrize("end", [WALL - 30, WALL + 30, WALL - 600, AHEAD - 7])
def test_a_time_that_was_read_from_the_world_stays(end):
    assert span(end - 900, end, AHEAD) == (end - 900, end)


def test_a_missing_time_is_the_worlds_and_a_written_date_is_read():
    present = {"time": f"{AHEAD}.000"}
    assert for_prometheus("/api/v1/query", {}, AHEAD, WALL) == present
    assert for_prometheus("/api/v1/query", {"time": "2027-01-15T08:00:30Z"}, AHEAD, WALL) == present


@pytest.mark.parametrize("time", ["soon", "nan", "1e999"])
def test_what_is_no_time_is_left_for_prometheus_to_refuse(time):
    assert for_prometheus("/api/v1/query", {"time": time}, AHEAD, WALL) == {}


def test_jaeger_counts_in_microseconds():
    given = {"start": str((WALL - 60) * 10**6), "end": str(WALL * 10**6)}
    moved = for_jaeger("/api/traces", given, AHEAD, WALL)
    assert moved == {"start": str((AHEAD - 60) * 10**6), "end": str(AHEAD * 10**6)}
    assert for_jaeger("/api/traces", {}, AHEAD, WALL)["end"] == str(AHEAD * 10**6)
