"""Reads Excel workbooks by converting a worksheet to CSV text, which has the same kinds of headers and footers."""

import csv
import io
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.delimited import SAMPLE, read_text
from reportgen.inputs.formats.dialect import detect_dialect
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import check_xml_archive
from reportgen.inputs.table import InputTable
from reportgen.records import replace
from reportgen.wording import listed, quoted

EXCEL_ROWS = 1 << 20
WIDEST_GAP = 10  # A longer run of empty columns is shortened to this.
STRAY_SHARE = 0.01  # A column is stray if it has less than this share of the fullest column's cells.
Rows = dict[int, dict[int, str]]  # The filled cells, by row number and column number.


class SheetText(NamedTuple):
    """A worksheet as CSV text, and the addresses of the stray cells that the text leaves out."""

    text: str
    strays: list[str]


def read_xlsx(path: Path, settings: ReadSettings) -> InputTable:
    """Read the worksheet whose header names the most roles."""
    try:
        import openpyxl
    except ImportError:
        raise InputError(
            f"{path}: reading Excel files needs the xlsx extra. Install it with: pip install openpyxl"
        ) from None
    check_xml_archive(path)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # It warns of styles that it skips.
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            visible = {s.title: _filled_cells(s, path) for s in book.worksheets if s.sheet_state == "visible"}
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise ValueError(error) from None
    characters = sum(len(text) for rows in visible.values() for cells in rows.values() for text in cells.values())
    limits.check_expansion(characters, path.stat().st_size, str(path))  # Any number of cells can share one stored text.
    sheets = {title: sheet for title in list(visible) if (sheet := _as_text(visible.pop(title), path)).text.strip()}
    headers = {title: detect_dialect(s.text[:SAMPLE], settings, ",").header or [] for title, s in sheets.items()}
    roles = {title: min(2, sum(map(settings.marks_header, header))) for title, header in headers.items()}
    best = [title for title, count in roles.items() if count == max(roles.values())]
    if len(best) > 1:
        raise InputError(
            f"{path}: the sheets {quoted(best)} could each hold the results. Save each as a separate file."
        )
    text, strays = sheets[best[0]] if best else SheetText("", [])
    table = read_text(io.StringIO(text), str(path), settings, ",")
    note = f"the content of {listed(strays)}, which lies outside the table"
    return replace(table, skipped=[*table.skipped, note]) if strays else table


def _filled_cells(sheet: Any, path: Path) -> Rows:
    sheet.reset_dimensions()  # The size that a file declares is often wrong.
    sheet._get_row = lambda cells, *_: cells  # openpyxl would pad each row up to its last cell, which may be in XFD.
    rows: Rows = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        limits.check(number, EXCEL_ROWS, "rows", str(path))
        if filled := {cell["column"]: str(cell["value"]) for cell in cells if cell["value"] not in (None, "")}:
            rows[number] = filled
    return rows


def _table_columns(counts: Counter[int]) -> list[int]:
    """Return the table's columns, given the number of filled cells in each column.

    The table ends at the first empty column to the right of its last column that is more than barely filled.
    """
    fullest = max(counts.values())
    last = max(column for column, count in counts.items() if count == fullest or count > max(1, STRAY_SHARE * fullest))
    while last + 1 in counts:
        last += 1
    near_filled = {column - gap for column in counts if column <= last for gap in range(WIDEST_GAP + 1)}
    return sorted(near_filled.intersection(range(min(counts), last + 1)))


def _as_text(rows: Rows, path: Path) -> SheetText:
    """Write the table as CSV, in which each line has the number of its row."""
    from openpyxl.utils import get_column_letter

    if not rows:
        return SheetText("", [])
    counts = Counter(column for cells in rows.values() for column in cells)
    columns = _table_columns(counts)
    limits.check_density(len(columns) * len(rows), counts.total(), str(path))
    strays = [f"{get_column_letter(c)}{row}" for row, cells in rows.items() for c in cells if c > columns[-1]]
    kept = {row: cells for row, cells in rows.items() if min(cells) <= columns[-1]}
    lines = ([kept[row].get(c, "") for c in columns] if row in kept else [] for row in range(1, max(kept) + 1))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return SheetText(text.getvalue(), strays)
