"""`§` stands where a row's content is."""

import pytest

from daytwo.rca.redaction import Redactor
from tests.rca.samples import stamp, write

VALUE = "Ida Thorn (retired), 9 Elm Way"


@pytest.mark.parametrize(
    "text",
    [
        "DETAIL:  Failing row contains (§).",
        "DETAIL:  Failing row contains (§). STATEMENT:  INSERT INTO t (a) VALUES ($1)",
        '{"detail":"Failing row contains (§).","code":"23502"}',
        "Failing row contains (§",
        "Partition key of the failing row contains (name) = (§).",
        "Key (lower(name))=(§) already exists.",
        'Key (owner)=(§) is not present in table "people".',
        'invalid input syntax for type integer: "§"',
        'CONTEXT:  COPY people, line 3, column name: "§"',
        "DETAIL:  parameters: $1 = '§', $2 = NULL",
        "ERROR 1062 (23000): Duplicate entry '§' for key 'people.name'",
        "Incorrect date value: '§' for column 'born' at row 1",
        "Cannot insert duplicate key in object 'dbo.People'. The duplicate key value is (§).",
        "would be truncated in table 'People', column 'Name'. Truncated value: '§'.",
        "Conversion failed when converting the nvarchar value '§' to data type int.",
        "ORA-03301: (ORA-00001 details) row with column values (§) already exists",
        "ORA-01722: unable to convert string value containing '§' to a number",
        "DB::Exception: Cannot parse string '§' as UInt8",
        "Unique index or primary key violation: UK ON P(NAME) VALUES ( /* 1 */ '§' )",
        'Scan error: converting driver.Value type string ("§") to a int',
        "E11000 duplicate key error collection: shop.people index: name_1 dup key: { name: § }",
        "failed to parse field [age]. Preview of field's value: '§'",
        "[parameters: §] (Background on this error at: x)",
        "binding parameter [1] as [VARCHAR] - [§]",
        "Executed DbCommand [Parameters=[@p0='§' (Size = 40)]]",
        'INSERT INTO "people" ("name") VALUES ($1)  [["name", "§"]]',
        "Field error on field 'name': rejected value [§]; codes",
        "(Connection: mysql, SQL: insert into `people` (`name`) values (§))",
        "STATEMENT:  UPDATE people SET name = '§' WHERE id = 7",
        "SELECT id FROM people WHERE name LIKE '§' LIMIT 1",
    ],
)
def test_the_content_and_nothing_else_is_replaced(text):
    assert Redactor()(text.replace("§", VALUE)) == text.replace("§", "<DATA_1>")


def test_a_row_that_runs_over_lines_is_replaced_on_each():
    text = "DETAIL:  Failing row contains (7, {}\n\t{}).\n\tat a.B.c(B.java:1)"
    assert Redactor()(text.format("Ida", "9 Elm Way")) == text.format("<DATA_1>", "<DATA_2>").replace(
        "7, ", ""
    )


@pytest.mark.parametrize(
    "text",
    [
        'null value in column "region" of relation "people" violates not-null constraint',
        "INSERT INTO people (a, b) VALUES ($1, $2), (?, ?), (:a, %(b)s)",
        "Unknown column 'nick' in 'field list'",
        "could not select a node from the pool, reason='none is ready'",
    ],
)
def test_the_schema_and_the_statements_shape_survive(text):
    assert Redactor()(text) == text


def test_no_row_reaches_the_screen_or_a_model(rca, tmp_path):
    lines = [f"{stamp(second)} [7] LOG:  checkpoint complete" for second in range(0, 1200, 30)]
    for second in range(1200, 1500, 20):
        lines.append(f'{stamp(second)} [7] ERROR:  new row violates check constraint "adult"')
        lines.append(f"{stamp(second)} [7] DETAIL:  Failing row contains ({second}, {VALUE}, {'x ' * 400}).")
    log = write(tmp_path, "\n".join(lines))
    for options in ([], ["--dry-run"], ["--json", "-"]):
        out = rca("analyze", log, *options).out
        assert ("adult" in out, "Thorn" in out) == (True, False)
