"""Tables without their drawings, for the formats that are text."""

from itertools import pairwise

from reportgen.content.blocks import Cell, Column, Table


def text_columns(table: Table) -> list[tuple[Column, list[Cell]]]:
    return [
        (column, [row.cells[at] for row in table.rows])
        for at, column in enumerate(table.columns)
        if not column.is_drawing
    ]


def ranking_column(table: Table) -> Column | None:
    """The one whose intervals are drawn beside it."""
    return next((before for before, column in pairwise(table.columns) if column.axis), None)


def whole(cell: Cell) -> str:
    """A cell's text, with a name in full."""
    return cell.value if isinstance(cell.value, str) else cell.text


def remarks(cell: Cell) -> str:
    return " ".join(filter(None, [cell.aside, cell.badge]))
