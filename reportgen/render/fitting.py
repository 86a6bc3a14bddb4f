"""Fitting tables to paper. Widths are set here because WeasyPrint's own take most of its time, and may overflow."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.records import replace
from reportgen.render.style import text_width
from reportgen.render.tables import BAR, STRIP, Size
from reportgen.wording import shortened

SIZE, SMALL, PADDING, SWATCH = 10.2, 8.2, 9, 15  # In CSS pixels, as paper.css has them.
AIR = 12  # What a column gets beyond its needs, where there is room.
WHOLE_ROWS = 25
DENSE_ROWS = 14
CELL_LETTERS = 300


class ColumnWidths(NamedTuple):
    """The widths at which a column can be set."""

    least: float
    unwrapped: float  # Its cells stay on one line.
    roomy: float  # Its heading also stays on one line.


class TablePart(NamedTuple):
    """The columns of a table that fit across the page together."""

    table: Table
    widths: list[float]
    strip: Size
    is_inline: bool  # Intervals stand after their values, not under them.

    @property
    def height(self) -> float:
        """Estimate the height, including the caption and headings."""
        is_stacked = not self.is_inline and any(cell.interval for cell in self.table.rows[0].cells)
        return 40 + len(self.table.rows) * (27 if is_stacked else 18)


def _paper_rows(table: Table) -> Sequence[Row]:
    """Return the rows to print: all for a table of models or means, and only the first for any other long table."""
    first = table.rows[0]
    return table.rows if len(table.rows) <= WHOLE_ROWS or first.model or first.is_summary else table.rows[: table.shown]


def fit(table: Table, width: float) -> list[TablePart]:
    """Return the rows to print, split into as many parts as are needed for the columns to fit."""
    rows = [
        row._replace(cells=[c._replace(text=shortened(c.text, CELL_LETTERS)) for c in row.cells])
        for row in _paper_rows(table)
    ]
    if len(rows) < len(table.rows):
        table = replace(
            table, caption=f"{table.caption} These are the first {len(rows)} rows out of {len(table.rows):,}."
        )
    table = replace(table, rows=rows)
    strip = next((index for index, column in enumerate(table.columns) if column.axis), None)
    if strip and len(rows) > DENSE_ROWS:  # So that a long leaderboard fits on one page, few intervals stay.
        rows = [
            row._replace(
                cells=[
                    c if column.keeps_intervals else c._replace(interval="")
                    for c, column in zip(row.cells, table.columns, strict=True)
                ]
            )
            for row in rows
        ]
        table = replace(table, rows=rows)
    is_inline = sum(need.unwrapped for need in _column_widths(table, width, is_inline=True)) <= width
    needs = _column_widths(table, width, is_inline=is_inline)
    if strip and width < sum(need.least for need in needs) <= width + needs[strip].least:  # The drawing gives way.
        return fit(_with_columns(table, [index for index in range(len(needs)) if index != strip]), width)
    groups = column_groups(table.columns, [need.least for need in needs], width)
    pieces = []
    for group in groups:
        part = replace(
            _with_columns(table, group), note=table.footnote * (group is groups[-1]), marks_best=False, legend=""
        )
        widths = _shared([needs[index] for index in group], width)
        drawn = widths[group.index(strip)] - PADDING if strip in group else 0
        pieces.append(TablePart(part, widths, (drawn, 14 if is_inline else 22), is_inline))
    return pieces


def column_groups(columns: Sequence[Column], widths: Sequence[float], room: float) -> list[list[int]]:
    """Return the columns of each part of a table that is too wide. Every part repeats the columns up to the names."""
    lead = list(range(next(index for index, column in enumerate(columns) if column.kind == "name") + 1))
    groups = [lead[:]]
    for index in range(len(lead), len(widths)):
        if groups[-1] != lead and sum(widths[other] for other in (*groups[-1], index)) > room:
            groups.append(lead[:])
        groups[-1].append(index)
    return groups


def _with_columns(table: Table, kept: Sequence[int]) -> Table:
    rows = [row._replace(cells=[row.cells[index] for index in kept]) for row in table.rows]
    return replace(table, columns=[table.columns[index] for index in kept], rows=rows)


def _column_widths(table: Table, room: float, *, is_inline: bool) -> list[ColumnWidths]:
    found = []
    for index, column in enumerate(table.columns):
        if column.is_drawing:
            found.append(ColumnWidths(80, 90, STRIP[0]) if column.axis else ColumnWidths(*[BAR + PADDING] * 3))
            continue
        mark, padding = SWATCH * bool(column.model), PADDING + 5 * (column.kind == "text")
        words = column.heading.replace(", %", ",_%").split()
        heading = min(max((text_width(word, SIZE) for word in words), default=0) + mark, 100)
        cells = [row.cells[index] for row in table.rows]
        longest = max((cell.interval for cell in cells), key=len)  # Every interval gets the room of the longest.
        whole = max(_width(cell._replace(interval=longest), column, is_inline=is_inline) for cell in cells)
        wrapped = {"number": whole, "name": min(whole, 150, 0.4 * room), "text": min(whole, 58)}[column.kind]
        least = max(heading, wrapped)
        unwrapped = max(least, min(whole, 260 if is_inline and whole > 260 else 420))
        roomy = max(unwrapped, min(whole, 420), text_width(column.heading, SIZE) + mark)
        found.append(ColumnWidths(least + padding, unwrapped + padding, roomy + padding))
    return found


def _width(cell: Cell, column: Column, *, is_inline: bool) -> float:
    """Estimate a cell's width. Remarks share the line in a text column, and elsewhere are set small, like intervals."""
    is_text = column.kind == "text"
    line = " ".join(filter(None, [cell.text + "†" * cell.is_tied, cell.aside * is_text, cell.badge * is_text]))
    width = text_width(line, SIZE * (1.06 if cell.strong else 1)) + SWATCH * (cell.model is not None)
    small = [
        text_width(text, SMALL) + 5 for text in (cell.interval, *([] if is_text else [cell.aside, cell.badge])) if text
    ]
    return width + sum(small) if is_inline else max([width, *small])


def _shared(needs: Sequence[ColumnWidths], width: float) -> list[float]:
    """Divide a width among columns.

    Each gets its minimum. Spare room first unwraps cells, starting with narrow columns, then unwraps headings, and then
    adds padding.
    """
    widths = [need.least for need in needs]
    for wishes in ([n.unwrapped for n in needs], [n.roomy for n in needs], [n.roomy + AIR for n in needs]):
        order = sorted(range(len(needs)), key=lambda index: wishes[index] - widths[index])
        for left, index in zip(range(len(order), 0, -1), order, strict=True):
            widths[index] += max(0, min(wishes[index] - widths[index], (width - sum(widths)) / left))
    return [share * min(1, width / sum(widths)) for share in widths]
