"""Detects the dialect of delimited text: its separator, its width, and the line on which the items start."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from reportgen.inputs.formats.header import Row, extent, find_start, has_row_names, holds_units, looks_like_header
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.values.cells import is_number
from reportgen.records import Record, replace

SEPARATORS = ";\t,| "  # A tie goes to the earlier one, since a file with semicolons may have decimal commas.
ALSO_IN_NAMES = " |"
SAMPLE_ROWS = 300
csv.field_size_limit(1 << 30)


class Dialect(Record):
    separator: str
    width: int
    header: Row | None
    skipped_lines: int  # The number of lines before the first item.
    sample: list[Row]  # The first items.
    notes: list[str]
    is_r_table: bool = False  # R's `write.table` wrote it, with row names.


class _Plausibility(NamedTuple):
    """How plausible a separator is for a file. The fields are compared in order."""

    clarity: float  # Higher for a header nearer the top that names a role and fits every row. Otherwise -inf.
    roles: int
    splits: bool
    steadiness: float


def numbered_rows(text: str, separator: str) -> Iterator[tuple[Row, int]]:
    """Yield each row with the number of its last line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return ((row, reader.line_num) for row in reader)


def detect_dialect(text: str, settings: ReadSettings, separators: str = SEPARATORS) -> Dialect:
    """Read the start of a file with each separator, and return the most plausible dialect."""
    readings = {separator: _read_with(text, separator, settings) for separator in separators if separator in text}
    absent = [separator for separator in separators if separator not in text]
    if absent and not any(merit.clarity > -inf for merit, _ in readings.values()):
        readings[absent[0]] = _read_with(text, absent[0], settings)  # As one column.
    in_order = (readings[separator] for separator in separators if separator in readings)
    return max(in_order, key=lambda reading: reading[0])[1]


def _read_with(text: str, separator: str, settings: ReadSettings) -> tuple[_Plausibility, Dialect]:
    numbered = list(islice(numbered_rows(text, separator), SAMPLE_ROWS))
    rows = [list(map(str.strip, row)) for row, _ in numbered]
    if not any(map(any, rows)):
        return _Plausibility(-inf, 0, splits=False, steadiness=-1), Dialect(separator, 1, None, 0, [], [])
    usual_width, steadiness = _usual_width([row for row in rows if any(row)], separator)
    start, roles = find_start(rows, usual_width, settings)
    is_r_table = not (start and roles) and has_row_names(rows, text)
    if is_r_table:
        start, rows[0] = 0, ["", *rows[0]]
    lines = [0, *(end for _, end in numbered)]
    dialect = _from_row(start, rows, lines, separator, usual_width, is_header=roles > 0 or is_r_table)
    dialect = replace(dialect, is_r_table=is_r_table)
    is_evident = separator not in ALSO_IN_NAMES or roles > 1 or is_r_table
    is_likely = is_evident or (steadiness > 0.9 and _separates_cells(dialect.sample))
    joins_a_set = settings.empty_sets and separator in ";|" and not roles and len(set(map(len, dialect.sample))) > 1
    if dialect.width > 1 and steadiness >= 0.5 and is_likely and not joins_a_set:
        # The sample may cut the last row short. With a wrong separator, no other row fits a header.
        fits = all(len(row) == len(rows[start]) for row in rows[start:-1] if any(row))
        is_clear = dialect.header is not None and fits and (roles > 0 or start == 0) and separator != " "
        clarity = -dialect.skipped_lines if is_clear or is_r_table else -inf
        return _Plausibility(clarity, roles, splits=True, steadiness=steadiness), dialect
    return _Plausibility(-inf, roles if dialect.width == 1 else -1, splits=False, steadiness=-dialect.width), dialect


def _usual_width(rows: Sequence[Row], separator: str) -> tuple[int, float]:
    """Return the usual width of the later rows, since the first may be a title, and the share of them that have it."""
    size = extent if separator == " " else len
    late = rows[len(rows) // 2 :]
    among_late, among_all = Counter(map(size, late)), Counter(map(size, rows))
    usual = max(among_late, key=lambda cells: (among_late[cells], among_all[cells], cells))
    return max(extent(row) for row in late if size(row) == usual), among_late[usual] / len(late)


def _from_row(
    start: int, rows: list[Row], lines: list[int], separator: str, usual_width: int, *, is_header: bool
) -> Dialect:
    """Return the dialect of a table that starts at a row. `lines` holds the number of lines above each row."""
    below = [index for index in range(start + 1, len(rows)) if any(rows[index])]
    body, header = [rows[index] for index in below], _uncommented(rows[start], separator)
    if not is_header and not looks_like_header(header, body):
        items = [rows[start], *body]
        return Dialect(separator, max(map(extent, items)), None, lines[start], items, [])
    if extent(header) == len(header) == usual_width - 1 > 1 and all(extent(row) > len(header) for row in body):
        header = ["", *header]  # R leaves out the cell above the row names.
    items, skipped, notes = [row for row in body if row != rows[start]], lines[start + 1], []
    if len(items) > 1 and items[0] is body[0] and holds_units(items[0], items[1:]):
        items, skipped = items[1:], lines[below[0] + 1]
        notes.append(f"line {skipped}, which holds units")
    width = len(header) if header[-1] else max(extent(row) for row in (header, *items) if len(row) == len(header))
    return Dialect(separator, width, header[:width], skipped, items, notes)


def _uncommented(row: Row, separator: str) -> Row:
    """Remove the `#` with which numpy starts its header."""
    return row[1:] if separator == " " and row[0] == "#" else [row[0].removeprefix("#").strip(), *row[1:]]


def _separates_cells(rows: Sequence[Row]) -> bool:
    """Return whether a space or bar separates cells. It does after a file name, or between an id and a number."""
    firsts = [row[0] for row in rows]
    is_keyed = all(map(is_number, firsts)) or len(set(firsts)) > 0.8 * len(firsts)
    ends_in_numbers = all(is_number(row[extent(row) - 1]) for row in rows)
    return bool(rows) and is_keyed and (ends_in_numbers or all("." in first for first in firsts))
