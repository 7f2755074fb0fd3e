from daytwo.rca.bench.lock import Lock
from tests.rca.samples import write


def test_the_held_out_files_are_the_locked_ones():
    assert Lock().changes("held_out") == [], (
        "If this is meant, run `python -m daytwo.rca.bench.lock` and say why."
    )


def test_a_lock_sees_changes_and_never_forgets_that_the_analysis_changed(tmp_path):
    lock = Lock(tmp_path / "held", tmp_path / "code", tmp_path / "lock.json")
    for name in ("held/h01/a.log", "held/h01/b.log", "code/rules.py", "code/bench/checks.py"):
        write(tmp_path, "one\n", name)
    assert lock.changes("held_out") == ["h01/a.log", "h01/b.log"]
    lock.write()
    write(tmp_path, "one\r\n", "held/h01/a.log")
    assert (lock.changes("held_out"), lock.changes("analysis")) == ([], [])

    for name in ("held/h01/a.log", "code/rules.py", "code/bench/checks.py"):
        write(tmp_path, "two\n", name)
    (tmp_path / "held/h01/b.log").unlink()
    assert lock.changes("held_out") == ["h01/a.log", "h01/b.log"]
    lock.write()
    assert (lock.changes("held_out"), lock.changes("analysis")) == ([], ["rules.py"])
    lock.write(freeze=True)
    assert lock.changes("analysis") == []
