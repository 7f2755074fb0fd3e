"""CSV as people export it, read into rows that look like JSON objects."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from daytwo.rca.source import Place, Source, Tree

TIME = "timestamp time ts datetime date at createdat updatedat updated"
_SPREADSHEET_DAYS = re.compile(r"[345]\d{4}(?:[.,]\d+)?")
_NO_COLUMN = re.compile(r'\{"|\d+\W\d+\W\d+\b(?!\.)')
_NUMBER = re.compile(r"([-+\u2212]?)([\d.,' \xa0\u202f]*\d)((?:[eE][-+]?\d+)?) ?([^\W\d]{0,6}|%)(?:/s)?")
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?(?:[\d.' ]*,(?:\d\d?|\d{4,})|0,\d+)(?:[eE][-+]?\d+)?\D{0,7}")
# Grafana's formatted export changes the unit from row to row.
_UNITS = {"ns": 1e-6, "µs": 1e-3, "us": 1e-3, "s": 1e3, "min": 6e4, "K": 1e3, "k": 1e3, "Mil": 1e6}
_UNITS |= {"kB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    columns: list[str]

    def row(self, cells: list[str]) -> Tree:
        return Tree(dict(zip(self.columns, (cell.strip() for cell in cells), strict=False)))


def first_rows(head: str) -> Iterator[tuple[Header, Tree]]:
    """Each of the first lines that could be a header, with each next row: the first may hold units."""
    numbered = enumerate(head.split("\n", 30)[:30], 1)
    lines = [(number, line) for number, line in numbered if line.strip(',;\t" ')]
    for place, (number, line) in enumerate(lines[:10]):
        separator = max(",;\t|", key=line.count)
        texts = [text for _, text in lines[place : place + 4]]
        try:
            columns, *rows = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        except csv.Error:
            continue
        header = Header(number, separator, [each.strip() for each in columns])
        if len(columns) > 1 and not any(len(each) > 500 or _NO_COLUMN.match(each) for each in header.columns):
            yield from ((header, header.row(cells)) for cells in rows)


def read_rows(header: Header, source: Source) -> Iterator[tuple[Tree, Place]]:
    lines = (f"{line}\n" for line in source.text.split("\n")[header.line :])
    rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    try:
        for cells in rows:
            cells = [cell.replace("\n", " ").strip() for cell in cells]
            if any(cells) and cells not in (header.columns, ["```"]):
                yield header.row(cells), source.at(header.line + rows.line_num)
    except csv.Error as error:
        source.note(f"the table was read only up to line {header.line + rows.line_num} ({error})")


def time_in(cell: Tree, source: Source) -> float | None:
    if _SPREADSHEET_DAYS.fullmatch(cell.text):
        days = timedelta(seconds=round(float(cell.text.replace(",", ".")) * 86400))
        return source.time(str(datetime(1899, 12, 30) + days))
    return source.time(cell)


def has_decimal_comma(cells: list[str]) -> bool:
    """One number that cannot be read another way settles it for the whole file."""
    return any("," in cell and _DECIMAL_COMMA.fullmatch(cell) for cell in cells)


def number_in(cell: str, decimal_comma: bool = False) -> float | None:
    found = _NUMBER.fullmatch(cell)
    if not found:
        return None
    sign, digits, exponent, unit = found.groups()
    digits = re.sub(r"[^\d,]" if decimal_comma else r"[^\d.]", "", digits).replace(",", ".")
    value = Tree(f"{'-' if sign.strip('+') else ''}{digits}{exponent}").number
    return None if value is None else value * _UNITS.get(unit, 1)
