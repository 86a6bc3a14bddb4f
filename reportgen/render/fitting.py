"""Fitting tables to paper. Widths are set here because WeasyPrint's own take most of its time, and may overflow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reportgen.content.blocks import Cell, Column, Table
from reportgen.render.markup import BAR, STRIP, Size
from reportgen.render.style import text_width

SIZE, SMALL, PADDING, SWATCH = 10.2, 8.2, 9, 15  # In CSS pixels, as paper.css has them.
DENSE_ROWS = 14


class Piece(NamedTuple):
    table: Table
    widths: list[float]
    strip: Size


def fit(table: Table, width: float) -> list[Piece]:
    """The rows that go on paper, in as many pieces as it takes for the columns to fit."""
    rows, note = table.rows[: table.shown], table.note
    if len(rows) < len(table.rows):
        note = f"{len(rows):,} of {len(table.rows):,} rows. {note}"
    drawn = next((at for at, column in enumerate(table.columns) if column.axis), None)
    is_dense = len(rows) > DENSE_ROWS and drawn is not None
    if is_dense and drawn:
        rows = [row._replace(cells=[_one_line(c, at == drawn - 1) for at, c in enumerate(row.cells)]) for row in rows]
    needs = [_needs(column, [row.cells[at] for row in rows], width) for at, column in enumerate(table.columns)]
    if drawn and width < sum(need[0] for need in needs) <= width + needs[drawn][0]:  # The drawing gives way first.
        columns = [column for column in table.columns if not column.axis]
        rows = [row._replace(cells=[*row.cells[:drawn], *row.cells[drawn + 1 :]]) for row in rows]
        return fit(replace(table, columns=columns, rows=rows, note=note, shown=None), width)
    lead = list(range(next(at for at, column in enumerate(table.columns) if column.kind == "name") + 1))
    groups = [lead[:]]
    for at in range(len(lead), len(needs)):
        if groups[-1] != lead and sum(needs[other][0] for other in (*groups[-1], at)) > width:
            groups.append(lead[:])
        groups[-1].append(at)
    pieces = []
    for group in groups:
        part = replace(
            table,
            columns=[table.columns[at] for at in group],
            rows=[row._replace(cells=[row.cells[at] for at in group]) for row in rows],
            note=note if group is groups[-1] else "",
        )
        widths = _shared([needs[at] for at in group], width)
        strip = widths[group.index(drawn)] - PADDING if drawn in group else 0
        pieces.append(Piece(part, widths, (strip, 16 if is_dense else 22)))
    return pieces


def _one_line(cell: Cell, keeps_interval: bool) -> Cell:
    """So that a long leaderboard still fits on the first page."""
    return cell._replace(interval="", aside=cell.interval if keeps_interval else cell.aside)


def _needs(column: Column, cells: Sequence[Cell], room: float) -> tuple[float, float, float]:
    """The least that a column can do with, what keeps its cells on one line, and what keeps its heading there too."""
    if column.kind == "drawing":
        return (80, 110, STRIP[0]) if column.axis else (BAR + PADDING,) * 3
    words = column.title.replace(", %", ",_%").split()
    heading = min(max((text_width(word, SIZE) for word in words), default=0), 92)
    whole = max((_width(cell, column) for cell in cells), default=0)
    least = max(
        heading, whole if column.kind == "number" else min(whole, min(150, 0.4 * room) if column.kind == "name" else 58)
    )
    roomy = max(least, min(whole, 420))
    padding = PADDING + 5 * (column.kind == "text")
    return least + padding, roomy + padding, max(roomy, text_width(column.title, SIZE)) + padding


def _width(cell: Cell, column: Column) -> float:
    is_stacked = column.kind == "name" and bool(cell.text)
    line = " ".join(filter(None, [cell.text, "" if is_stacked else cell.aside, cell.badge]))
    width = text_width(line, SIZE * (1.06 if cell.strong else 1)) + SWATCH * (cell.model is not None)
    return max(width, text_width(cell.aside if is_stacked else cell.interval, SMALL))


def _shared(needs: Sequence[tuple[float, float, float]], width: float) -> list[float]:
    """Every column gets its least. Spare room goes to unwrapping cells, narrow columns first, then headings."""
    widths = [need[0] for need in needs]
    for stage in (1, 2):
        order = sorted(range(len(needs)), key=lambda at: needs[at][stage] - widths[at])
        for left, at in zip(range(len(order), 0, -1), order, strict=True):
            widths[at] += max(0, min(needs[at][stage] - widths[at], (width - sum(widths)) / left))
    return [each * width / sum(widths) for each in widths]
