"""CSV exports, with any usual separator and perhaps a title above the header."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from daytwo.rca.logs.fields import layout_of, plain_name
from daytwo.rca.logs.lines import LineReader
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.sources import LINE_LIMIT

_SPREADSHEET_DAYS = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_COLUMN_NAME = re.compile(r"(?:[^\W\d]|[@#])[\w@#. ()/-]{0,60}|")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    columns: list[str]


def find_header(head: str) -> Header | None:
    for number, line in enumerate(head.split("\n", 10)[:10], 1):
        for separator in ",;\t|" if len(line) < 20_000 else "":
            columns = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            if len(columns) > 1 and all(map(_COLUMN_NAME.fullmatch, columns)):
                layout = layout_of(tuple(columns))
                if sum(map(bool, (layout.message, layout.time, layout.level, layout.service))) > 1:
                    return Header(number, separator, columns)
    return None


def read_table(header: Header, text: Iterator[str], lines: LineReader, summary: FileSummary) -> None:
    for _, title in zip(range(header.line - 1), text, strict=False):
        if title.strip(header.separator + ' "'):
            summary.notes["a line above the table's header was left out"] += 1
    next(text)
    csv.field_size_limit(max(csv.field_size_limit(), 4 * LINE_LIMIT))
    names = {plain_name(column): column for column in header.columns}
    time_parts = [
        names[part] for part in ("month", "date", "day", "time") if part in names and "time" in names
    ]
    rows = csv.reader((line + "\n" for line in text), delimiter=header.separator, skipinitialspace=True)
    while True:
        number = header.line + rows.line_num + 1
        try:
            row = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            summary.notes[f"a row could not be read ({error})"] += 1
            continue
        if not any(row) or row in (header.columns, ["```"]):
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
