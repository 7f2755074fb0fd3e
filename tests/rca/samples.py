"""Small logs for tests."""

from datetime import UTC, datetime, timedelta

from daytwo.rca.logs.reader import Window, read_logs

START = datetime(2026, 3, 14, 9, 0, tzinfo=UTC)
POOL_ERROR = "cannot load basket for ann@example.com: connection pool exhausted in BasketStore"


def stamp(seconds):
    return (START + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def incident_rows():
    """(seconds, level, message): twenty quiet minutes with old noise, then a new error from 09:20:00."""
    rows = [(second, "INFO", f"served café order {second} in 20ms") for second in range(0, 1800, 20)]
    rows += [(second, "ERROR", "legacy exporter rejected the batch") for second in range(7, 1800, 150)]
    rows += [(second, "ERROR", POOL_ERROR) for second in range(1200, 1800, 15)]
    return sorted(rows)


def text_of(rows):
    return "".join(f"{stamp(second)} {level} {message}\n" for second, level, message in sorted(rows))


def write(folder, content, name="api.log"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, **window):
    records = []
    [summary] = read_logs([str(path)], Window(**window), lambda _, record: records.append(record))
    return sorted(records, key=lambda record: record.line), summary
