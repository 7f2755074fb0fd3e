"""CSV exports, with any usual separator and perhaps a title above the header."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from daytwo.rca.logs.fields import layout_of, plain_name
from daytwo.rca.logs.lines import LineReader
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.sources import LINE_LIMIT

_SPREADSHEET_DAYS = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_DIRECTIVES = ("#Software:", "#Version:", "#Date:", "#Fields:")
_COLUMN_NAME = re.compile(r"(?:[^\W\d]|[@#])[\w@#. ()\[\]/-]{0,60}|")
_POSTGRES_ROW = re.compile(r"\d{4}-\d\d-\d\d [\d:.]+ [\w+-]+,(?:[^,]*,){4}[\da-f]+\.[\da-f]+,\d+,")
# Of csvlog's columns, those without a name here are of no use to the analysis.
_POSTGRES_COLUMNS = [
    "time",
    *[""] * 10,
    "level",
    "sqlstate",
    "message",
    "detail",
    "hint",
    *[""] * 3,
    "query",
    "",
]


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    columns: list[str]
    named: bool = True
    """False where the columns are fixed, and `line` is the first row."""


def find_header(head: str) -> Header | None:
    for number, line in enumerate(head.split("\n", 10)[:10], 1):
        if line.startswith("#Fields: "):  # W3C, as IIS and CloudFront write it
            rows = head.partition(line)[2][:2000]
            return Header(number, "\t" if "\t" in rows else " ", line.split()[1:])
        if number == 1 and _POSTGRES_ROW.match(line):
            return Header(number, ",", _POSTGRES_COLUMNS, named=False)
        for separator in ",;\t|" if len(line) < 20_000 else "":
            columns = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            if len(columns) > 1 and all(map(_COLUMN_NAME.fullmatch, columns)):
                layout = layout_of(tuple(columns))
                if sum(map(bool, (layout.message, layout.time, layout.level, layout.service))) > 1:
                    return Header(number, separator, columns)
    return None


def _unquoted(cell: str) -> str:
    """Datadog writes each cell as JSON, so its quotes outlast those of the CSV."""
    if len(cell) > 1 and cell[0] == '"' == cell[-1]:
        with suppress(ValueError):
            return str(json.loads(cell, strict=False))
    return cell


def read_table(header: Header, text: Iterator[str], lines: LineReader, summary: FileSummary) -> None:
    for _, title in zip(range(header.line - 1), text, strict=False):
        if title.strip(header.separator + ' "') and not title.startswith(_DIRECTIVES):
            summary.notes["a line above the table's header was left out"] += 1
    if header.named:
        next(text)
    csv.field_size_limit(max(csv.field_size_limit(), 4 * LINE_LIMIT))
    names = {plain_name(column): column for column in header.columns}
    time_parts = [
        names[part] for part in ("month", "date", "day", "time") if part in names and "time" in names
    ]
    rows = csv.reader((line + "\n" for line in text), delimiter=header.separator, skipinitialspace=True)
    while True:
        number = header.line + rows.line_num + header.named
        try:
            row = [_unquoted(cell.strip()) for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            summary.notes[f"a row could not be read ({error})"] += 1
            continue
        if (
            not any(cell.strip("-:") for cell in row)
            or row in (header.columns, ["```"])
            or row[0].startswith(_DIRECTIVES)
        ):
            continue
        if number < header.line + rows.line_num - 200:
            summary.notes[f"the row at line {number} runs over 200 lines; a quote may be left open"] = 1
        last = len(header.columns) - 1
        if len(row) > last:
            row[last:] = [header.separator.join(row[last:]).rstrip(header.separator)]
        fields = {column: cell for column, cell in zip(header.columns, row, strict=False) if column}
        if len(time_parts) > 1:
            fields[time_parts[-1]] = " ".join(fields.pop(part, "") for part in time_parts)
        for column in layout_of(tuple(fields)).time:
            if _SPREADSHEET_DAYS.fullmatch(fields[column]):
                days = timedelta(seconds=round(float(fields[column].replace(",", ".")) * 86400))
                fields[column] = str(datetime(1899, 12, 30) + days)
        lines.fields(number, fields)
