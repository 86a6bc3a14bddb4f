"""Tables without their drawings, for the formats that are text."""

from reportgen.content.blocks import Cell, Column, Table


def text_columns(table: Table) -> list[tuple[Column, list[Cell]]]:
    return [
        (column, [row.cells[at] for row in table.rows])
        for at, column in enumerate(table.columns)
        if not column.is_drawing
    ]


def dagger(cell: Cell) -> str:
    return "†" * cell.is_tied


def whole(cell: Cell) -> str:
    """A cell's text, with a name in full."""
    return cell.value if isinstance(cell.value, str) and not cell.dataset else cell.text


def remarks(cell: Cell) -> str:
    return " ".join(filter(None, [cell.aside, cell.badge]))
