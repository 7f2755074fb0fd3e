from datetime import UTC, datetime, timedelta

import pytest

from daytwo.platform.delivery.cron import minutes_since_due

WEDNESDAY_THE_16TH = datetime(2026, 12, 16, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("schedule", "due"),
    [
        ("0 2 * * *", []),
        ("*/4 * * * *", [0, 4, 8]),
        ("1,5-6 14 * * *", [1, 5, 6]),
        ("3/5 * * * *", [3, 8]),
        ("0, 14 * * *", [0]),
        (",+2 ? ? * ?", [2]),
        (", * * * *", []),
        ("1 14 * * wed", [1]),
        ("1 14 * * MON-TUE", []),
        ("1 14 16 dec *", [1]),
        ("1 14 17 * *", []),
        ("1 14 17 * 3", [1]),
        ("1 14 */2 * 3", [1]),
        ("* * 30 2 *", []),
        ("@hourly", [0]),
        ("@daily", []),
        ("@every 1m30s", [0, 2, 4, 6, 8]),
        ("@every -1ns", list(range(10))),
    ],
)
def test_a_schedule_falls_due_when_it_would_in_kubernetes(schedule, due):
    minutes = {tick: WEDNESDAY_THE_16TH + timedelta(minutes=tick) for tick in range(10)}
    assert [tick for tick, now in minutes.items() if minutes_since_due(schedule, None, now) == 0] == due


@pytest.mark.parametrize(
    ("schedule", "zone", "hours"),
    [("0 2 * * *", None, 12), ("0 9 * * *", "America/New_York", 0), ("@weekly", "Asia/Tokyo", 95)],
)
def test_the_last_run_is_found_in_its_own_time_zone(schedule, zone, hours):
    assert minutes_since_due(schedule, zone, WEDNESDAY_THE_16TH) == hours * 60
