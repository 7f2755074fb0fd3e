import json
import traceback

import pytest

from tests.rca.samples import read, write

T = "2026-03-14T09:00:00Z"


def raised(error, cause=None, context=None):
    """The error as Python has it once it was raised."""
    try:
        raise error
    except Exception:
        error.__cause__, error.__context__, error.__suppress_context__ = cause, context, bool(cause)
        return error


def printed(error):
    return "".join(traceback.format_exception(error)).rstrip()


FRAMES = "\n\tat a.B.c(B.java:1)" * 40
TRACES = {
    "java": f"a.OuterException: wrapper{FRAMES}\nCaused by: a.IOException: the root{FRAMES}\n\t... 3 more",
    "java, with a suppressed one": "a.OuterException: wrapper\nCaused by: a.IOException: the root\n"
    "\tSuppressed: a.CloseException: wrapper\n\t\tat a.B.c(B.java:1)\n\tCaused by: a.BError: wrapper",
    "java, a message of several lines": f"a.OuterException: wrapper\n\nand more of it{FRAMES}\n"
    f"Caused by: a.IOException: the root{FRAMES}",
    "java, root first": f"a.IOException: the root{FRAMES}\nWrapped by: a.OuterException: wrapper{FRAMES}",
    "spring": f"a.BeanException: wrapper; nested exception is a.SqlException: the root{FRAMES}",
    ".net": "System.OuterException: wrapper\n ---> System.MiddleException: wrapper\n"
    " ---> System.IO.IOException (28): the root\n   at A.B()\n   --- End of inner exception stack trace ---",
    ".net framework": "System.OuterException: wrapper ---> System.IO.IOException: the root\n   at A.B()",
    "python, from": printed(raised(RuntimeError("wrapper"), cause=raised(OSError("the root")))),
    "python, after a lookup": printed(raised(OSError("the root"), context=raised(KeyError("wrapper")))),
    "python, a group": printed(raised(ExceptionGroup("wrapper", [raised(OSError("the root"))]))),
    "python, groups in a group": printed(
        raised(
            ExceptionGroup(
                "wrapper",
                [
                    ExceptionGroup(
                        "wrapper", [raised(ValueError("wrapper"), cause=raised(OSError("the root")))]
                    )
                ],
            )
        )
    ),
    "python, a long group": printed(
        raised(ExceptionGroup("wrapper", [raised(ValueError("wrapper"), cause=raised(OSError("the root")))]))
    ).replace("    raise error", "    raise error" + '\n    |   File "a.py", line 1, in f' * 20),
    "node": "TypeError: wrapper\n    at f (/a.js:1:2) {\n  [cause]: Error: the root\n"
    "      at g (/a.js:3:4) {\n    code: 'E'\n  }\n}",
    "node, a group": "AggregateError [EFAIL]: wrapper\n    at f (/a.js:1:2) {\n  [errors]: [\n"
    "    Error: the root\n        at g (/a.js:3:4)\n  ]\n}",
    "ruby": "a.rb:4:in 'Pay#run': wrapper (RuntimeError)\n\tfrom a.rb:1:in '<main>'\n"
    "a.rb:2:in 'IO#write': the root (Errno::EIO)\n\tfrom a.rb:1:in '<main>'",
    "php": "PDOException: the root in /a.php:3\nStack trace:\n#0 /a.php(9): f()\n#1 {main}\n\n"
    "Next App\\QueryException: wrapper in /a.php:5\nStack trace:\n#0 {main}",
    "laravel": "[stacktrace]\n#0 {main}\n\n[previous exception] [object] (PDOException(code: 7): the root)\n"
    '[stacktrace]\n#0 {main}\n"}',
    "rust": "\nCaused by:\n    0: wrapper\n    1: the root\n\nStack backtrace:\n   0: main",
    "elixir": "** (DBConnection.ConnectionError) the root\n    (db 2.0) lib/db.ex:1: DB.run/1",
}
WRAPPERS = {
    "none": lambda line: line,
    "cri": lambda line: f"{T} stderr F {line}",
    "docker": lambda line: json.dumps({"log": line + "\n", "stream": "stderr", "time": T}),
    "journald": lambda line: json.dumps({"PRIORITY": "6", "MESSAGE": line, "SYSLOG_IDENTIFIER": "pay"}),
    "syslog": lambda line: f"Mar 14 09:00:00 vm pay[7]: {line}" if line else "",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("runtime", TRACES)
def test_a_trace_is_one_record_whose_cause_is_the_innermost_exception(tmp_path, runtime, wrapper):
    lines = f"ERROR request failed\n{TRACES[runtime]}\nINFO next".split("\n")
    records, _ = read(write(tmp_path, "\n".join(map(WRAPPERS[wrapper], lines))))
    assert [each.level for each in records] == ["error", "info"]
    assert "the root" in records[0].cause
    assert "wrapper" not in records[0].cause


@pytest.mark.parametrize("field", ["exception", "stack_trace", "exc_info"])
@pytest.mark.parametrize("runtime", ["java", ".net", "python, from", "python, a group", "node"])
def test_a_trace_in_a_field_gives_its_cause_too(tmp_path, runtime, field):
    [record], _ = read(write(tmp_path, json.dumps({"level": "error", "msg": "no", field: TRACES[runtime]})))
    assert record.cause.endswith("the root")


@pytest.mark.parametrize(
    "trace",
    [
        printed(raised(ExceptionGroup("both", [raised(OSError("first")), raised(ValueError("second"))]))),
        printed(raised(ValueError("second"), context=raised(OSError("first")))),
        "System.AggregateException: both\n ---> System.IOException: first\n   at A.B()\n"
        " ---> (Inner Exception #1) System.TimeoutException: second<---",
    ],
)
def test_each_member_of_a_group_is_named(tmp_path, trace):
    [record], _ = read(write(tmp_path, f"{T} ERROR request failed\n{trace}\n"))
    assert [part.split()[-1] for part in record.cause.split("; ")] == ["first", "second"]


@pytest.mark.parametrize(
    "crash",
    [
        TRACES["python, a group"],
        TRACES["ruby"],
        "thread 'main' panicked at src/main.rs:2:5:\nthe root\nnote: run with `RUST_BACKTRACE=1`",
        "Error: wrapper\n" + TRACES["rust"],
    ],
)
def test_a_crash_after_a_routine_line_is_an_error_of_its_own(tmp_path, crash):
    records, _ = read(write(tmp_path, f"{T} INFO serving\n{crash}\n"))
    assert [each.level for each in records] == ["info", "error"]
    assert "the root" in records[1].cause


@pytest.mark.parametrize(
    "fields",
    [
        {"err": {"message": "wrapper", "cause": {"message": "wrapper", "cause": {"message": "the root"}}}},
        {"err": {"message": "wrapper", "aggregateErrors": [{"message": "the root"}]}},
        {"Exception": {"Message": "wrapper", "InnerException": {"Message": "the root"}}},
        {"context": {"exception": {"message": "wrapper", "previous": {"message": "the root"}}}},
    ],
)
def test_errors_nested_as_objects_give_the_innermost(tmp_path, fields):
    [record], _ = read(write(tmp_path, json.dumps({"level": "error", "msg": "no"} | fields)))
    assert record.cause == "the root"
