"""A compact table of models by data sets or slices, with one value in each cell, transposed if it is too wide."""

from collections.abc import Sequence

from reportgen.content.context import BaseContext
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import estimate_cell, model_column
from reportgen.core.metrics import Metric
from reportgen.core.statistics.estimates import Estimate
from reportgen.records import replace

LINE = 88  # About as many letters as fit across a paper's page.


def grid_cell(context: BaseContext, metric: Metric, estimate: Estimate, items: int | None = None) -> Cell:
    """Return a cell with the value and its standard deviation over folds or runs. The interval is only a tooltip."""
    cell = estimate_cell(context, metric, estimate, items)
    hint = f"{context.confidence} confidence interval {cell.interval}" if cell.interval else cell.hint
    spread = "" if estimate.spread is None else f" ± {context.number(metric, estimate.spread, items)}"
    return cell._replace(text=cell.text + spread, interval="", ends=None, hint=hint)


def transposed_if_wide(table: Table, corner: str, parts: int) -> Table:
    """Transpose a table if that makes it fit.

    `table` has a row for each model. Its columns are the name, then `parts` data sets or slices, then summaries.
    """
    names, *columns = ([row.cells[index] for row in table.rows] for index in range(len(table.columns)))
    headings = [Column(corner, "name"), *(model_column(c.model) if c.model else Column(c.text) for c in names)]
    rows = [
        Row([_row_heading(column), *cells], is_summary=index >= parts)
        for index, (column, cells) in enumerate(zip(table.columns[1:], columns, strict=True))
    ]
    turned = replace(table, columns=headings, rows=[*rows[parts:], *rows[:parts]], shown=20)
    return turned if letters(table) > max(LINE, letters(turned)) and parts >= len(names) - 1 else table


def _row_heading(column: Column) -> Cell:
    return Cell(column.heading, column.dataset or None, hint=column.hint, dataset=column.dataset)


def letters(table: Table) -> int:
    """Estimate a table's width in characters."""

    def width(column: Column, cells: Sequence[Cell]) -> int:
        return 2 + max(*map(len, column.title.split() or [""]), *(len(cell.text) for cell in cells))

    return sum(width(column, [row.cells[index] for row in table.rows]) for index, column in enumerate(table.columns))
