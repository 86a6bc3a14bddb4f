"""Where the items are in a sheet of text: the separator, the header, and the rows around them that are no items."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from reportgen.inputs.names import SCORE_WORDS, key
from reportgen.inputs.table import Hints, Table
from reportgen.wording import shortened

Row = list[str]
SEPARATORS = ";\t,| "  # On equal evidence, the earlier one: a semicolon's file may have decimal commas.
SAMPLE_ROWS = 300
PREAMBLE_ROWS = 60
NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*%?|inf(inity)?|nan)", re.IGNORECASE)
UNIT = re.compile(
    r"[(\[].*[)\]]|[-–—%#]+|0\s?(-|–|\.\.|to)\s?1|units?|text|string|str|int(eger)?|float|number", re.IGNORECASE
)
TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|mean|average|avg|overall|all|count|summe|gesamt)(\s*[:(].*)?", re.IGNORECASE
)
MISSING = ("na", "n/a", "none", "null")
csv.field_size_limit(1 << 30)


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: Row | None
    skipped_lines: int  # Before the first item.
    sample: list[Row]  # The first items.
    notes: list[str]


def reader(text: str, separator: str) -> "csv._reader":
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def extent(row: Row) -> int:
    """How far a row's filled cells reach."""
    return next((len(row) - at for at, cell in enumerate(reversed(row)) if cell), 0)


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def find_layout(text: str, hints: Hints, separators: str = SEPARATORS) -> Layout:
    """Read the start of a file with each separator, and keep the reading that makes most sense."""
    present = [separator for separator in separators if separator in text or separator == separators[0]]
    readings = [_read_with(text, separator, hints) for separator in present]
    return max(readings, key=lambda reading: reading[0])[1]


def _read_with(text: str, separator: str, hints: Hints) -> tuple[tuple[float, ...], Layout]:
    source = reader(text, separator)
    rows, ends = [], []
    for row in islice(source, SAMPLE_ROWS):
        rows.append([cell.strip() for cell in row])
        ends.append(source.line_num)
    filled = [at for at, row in enumerate(rows) if any(row)]
    if not filled:
        return (0,), Layout(separator, 1, None, 0, [], [])
    late = [rows[at] for at in filled[len(filled) // 2 :]]
    cells, agreeing = max(
        Counter(len(row) if separator != " " else extent(row) for row in late).items(), key=lambda c: c[::-1]
    )
    reach = max(extent(row) for row in late if separator == " " or len(row) == cells)
    start, roles = _find_header(rows, filled, min(reach, cells), hints)
    header, body = rows[start], [at for at in filled if at > start]
    header = [header[0].removeprefix("#").strip(), *header[1:]]
    if separator == " " and rows[start][0] == "#":
        header = header[1:]
    is_header = roles > 0 or _is_header(header, [rows[at] for at in body])
    if (
        is_header
        and extent(header) == len(header) == reach - 1 > 1
        and all(extent(rows[at]) > len(header) for at in body)
    ):
        header = ["", *header]  # R leaves out the cell above the row names.
    notes, skipped = [], ends[start] if is_header else ([0, *ends])[start]
    sample = [rows[at] for at in body if rows[at] != rows[start]] if is_header else [rows[at] for at in (start, *body)]
    if is_header and sample[1:] and sample[0] is rows[body[0]] and _is_units(sample[0], sample[1:]):
        notes.append(f"line {ends[body[0]]}, which holds units")
        skipped, sample = ends[body[0]], sample[1:]
    width = max([extent(header), *(extent(row) for row in sample if not is_header or len(row) == len(header))])
    steady = agreeing / len(late)
    splits = width > 1 and steady >= 0.5 and (separator not in " |" or roles > 1 or _has_values(sample, steady))
    merit = (roles if splits or width == 1 else -1, splits, steady if splits else -width)
    return merit, Layout(
        separator, width, (header + [""] * width)[:width] if is_header else None, skipped, sample, notes
    )


def _has_values(rows: Sequence[Row], steady: float) -> bool:
    """Spaces and bars also occur inside names. They separate where they leave numbers, after a number or an id."""
    firsts = [row[0] for row in rows]
    keyed = all(map(is_number, firsts)) or len(set(firsts)) > 0.8 * len(firsts)
    return (
        steady > 0.9
        and keyed
        and bool(rows)
        and (all(is_number(row[extent(row) - 1]) for row in rows) or all("." in first for first in firsts))
    )


def _find_header(rows: list[Row], filled: list[int], reach: int, hints: Hints) -> tuple[int, int]:
    """The row that the table starts on, and how many role names it holds."""
    shortfall = 1 if reach > 2 else 0
    wide = [at for at in filled[:PREAMBLE_ROWS] if extent(rows[at]) >= reach - shortfall] or filled[:1]
    full = [at for at in wide if extent(rows[at]) >= reach] or wide
    best, most = (
        next((at for at in full if not _is_remark(rows[at], rows[at + 1 : at + 2], at == full[-1])), full[0]),
        0,
    )
    for at in wide:
        row = rows[at]
        if sum(map(is_number, row[:50])) > 0 and at > full[0] and reach > 50:
            continue
        later = [other for other in rows[at + 1 :] if other != row or len(set(row)) == 1]
        # A class may be called "file" or "y". Unlike a column's name, it comes up again.
        roles = sum(
            hints.marks_header(cell) and not any(other[column : column + 1] == [cell] for other in later)
            for column, cell in enumerate(row)
            if cell and not is_number(cell)
        )
        above = [rows[other] for other in filled if other < at]
        apart = at > 0 and not any(rows[at - 1])
        is_first = (
            apart
            or roles > 1
            or all(extent(other) < reach or _is_remark(other) or (reach == 1 and " " in other[0]) for other in above)
        )
        if (
            is_first
            and roles > 0
            and (roles > most or (roles == most and row != rows[best]))
            and not row[0].endswith(":")
        ):
            best, most = at, roles
    return best, most


def _is_remark(row: Row, following: Sequence[Row] = (), is_last: bool = False) -> bool:
    """`Exported: today`, or a comment that is not numpy's header right above the numbers."""
    if is_last:
        return False
    is_numpy_header = any(
        other and not other[0].startswith("#") and extent(other) >= extent(row) - 1 > 0 for other in following
    )
    return row[0].endswith(":") or (row[0].startswith("#") and not is_numpy_header)


def _is_header(first: Row, rest: Sequence[Row]) -> bool:
    """For a row with no role's name: text above numbers, names of scores, or pandas' `0, 1, 2` above scores."""
    if not rest:
        return False
    cells = first[: extent(first)]
    columns = [[row[at] for row in rest if at < len(row) and row[at]] for at in range(len(cells))]
    for cell, column in zip(cells, columns, strict=True):
        if cell and column and not is_number(cell) and cell.lower() not in MISSING and cell not in column:
            typed = [is_number(value) or value.lower() in ("true", "false") or value[0] == "[" for value in column]
            is_value = cell.lower() in ("true", "false") or cell[0] == "["
            if (all(typed[1:-1] or typed) and not is_value) or (
                key(cell).endswith(("name", "label", "class", "category")) and len(cells) > 1
            ):
                return True
    counting = [cell for cell in cells if cell] == [str(at) for at in range(len(cells) - (cells[0] == ""))]
    fractions = any(not value.lstrip("-").isdigit() for column in columns for value in column)
    is_corner = len(cells) > 1 and not cells[0] and all(row[0] for row in rest)
    return is_corner or (counting and len(cells) > 1 and fractions)


def _is_units(row: Row, rest: Sequence[Row]) -> bool:
    """A row that is unlike those below it: no numbers, nothing that comes up again, and units or text above numbers."""
    filled = [
        (cell, [other[at] for other in rest if at < len(other) and other[at]]) for at, cell in enumerate(row) if cell
    ]
    if any(is_number(cell) or cell in column or cell.lower() in MISSING for cell, column in filled):
        return False
    units = [bool(UNIT.fullmatch(cell)) and not any(map(UNIT.fullmatch, column)) for cell, column in filled]
    above_numbers = [bool(column) and all(map(is_number, column)) for _, column in filled]
    if len(filled) == 1 and len(row) == 1:
        return units[0]
    worded = [bool(SCORE_WORDS.search(cell.lower())) or unit for (cell, _), unit in zip(filled, units, strict=True)]
    return (
        all(units) or (all(above_numbers) and len(filled) > 1) or any(map(min, zip(worded, above_numbers, strict=True)))
    )


def without_footer(table: Table) -> Table:
    """Drop the totals and remarks that follow the last item."""
    while table.height > 1 and (footer := _footer(table)):
        place = table.place(table.height - 1).removeprefix(f"{table.source}, ")
        cut_short = {
            name: line
            for name, line in table.cut_short.items()
            if table.lines is not None and line < table.lines[table.height - 1]
        }
        table = replace(
            table.head(table.height - 1),
            skipped=[*table.skipped, f"{place}, which holds {footer}"],
            cut_short=cut_short,
        )
    return table


def _footer(table: Table) -> str | None:
    columns = [
        column for column in table.columns.values() if isinstance(column, pl.Series) and column.dtype == pl.String
    ]
    filled = [(column, cell) for column in columns if (cell := (column[-1] or "").strip())]
    words = [(column, cell) for column, cell in filled if not is_number(cell) and not cell.startswith("=")]
    if len(words) != 1 or (words[0][0] == words[0][0][-1]).sum() > 1:
        return None
    word = words[0][1]
    if TOTAL.fullmatch(word):
        names = list(table.columns)
        is_class = any(key(name).endswith(key(word)) for name in names) and key(names[-1]) != key(word)
        is_class |= key(names[-1]) == key(word) and any("." in cell for _, cell in filled)
        return None if is_class or (len(names) == 1 and key(word) in ("all", "average", "count", "mean")) else "totals"
    after_gap = table.lines is not None and table.lines[table.height - 1] - table.lines[table.height - 2] > 1
    is_alone = len(filled) == 1 and len(table.columns) > 1 and words[0][0] is columns[0] and table.bulk is None
    is_remark = word.startswith("#") or (" " in word and (after_gap or ":" in word))
    return f"the remark {shortened(word, 40)!r}" if is_alone and is_remark else None
