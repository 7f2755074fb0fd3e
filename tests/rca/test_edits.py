import pytest

from daytwo.rca.edits import describe
from daytwo.rca.redaction import Redactor


@pytest.mark.parametrize(
    ("lines", "phrase"),
    [
        (["-  workers: 16", "+  workers: 4"], "lowers workers from 16 to 4"),
        (["-timeout = 2s", "+timeout = 300ms"], "lowers timeout from 2s to 300ms"),
        (["-const batch = 500;", "+const batch = 5_000;"], "raises batch from 500 to 5_000"),
        (["-urllib3==1.26.18", "+urllib3==2.0.0"], "upgrades urllib3 from 1.26.18 to 2.0.0"),
        (['-  "mode": "fast",', '+  "mode": "safe",'], "changes mode from fast to safe"),
        (["-  keepalive 32;"], "removes `keepalive 32;`"),
        (["-password: hunter22", "+password: hunter23"], "changes password from <SECRET_1> to <SECRET_2>"),
    ],
)
def test_a_changed_line_is_put_into_words(lines, phrase):
    assert describe(lines[:1], lines, Redactor()) == [phrase]
