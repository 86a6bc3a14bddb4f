"""A confusion matrix of counts, unrolled into the items that it stands for."""

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.containers.footer import TOTAL
from reportgen.inputs.labels import canonical
from reportgen.inputs.names import named_for
from reportgen.inputs.table import Table


def square_of(table: Table) -> tuple[list[str], list[str], Array] | None:
    """Row names, column names and counts, if the table has the same names on both edges and whole numbers inside."""
    corner, *columns = table.columns
    if len(columns) == table.height + 1 and TOTAL.fullmatch(columns[-1]):
        columns.pop()
    is_square = table.height > 1 and table.height - len(columns) in (0, 1)  # The last row may hold totals.
    if not is_square or not all(map(table.is_flat, table.columns)):
        return None
    rows, names = [canonical(cell) for cell in table.series(corner)], [canonical(name) for name in columns]
    if TOTAL.fullmatch(rows[-1]) and (rows[-1] not in names or rows[-1] == names[-1]):
        counts = table.matrix(columns).read()
        if np.array_equal(counts[:-1].sum(axis=0), counts[-1]):
            rows, names, columns = rows[:-1], names[: len(rows) - 1], columns[: len(rows) - 1]
    if sorted(rows) != sorted(names) or len(set(rows)) < len(rows):
        return None
    counts = np.nan_to_num(table.head(len(rows)).matrix(columns).read(), nan=-1, posinf=-1)
    are_counts = (counts >= 0).all() and (counts == np.floor(counts)).all() and counts.any()
    return (rows, names, counts) if are_counts else None


def could_be_scores(table: Table, counts: Array) -> bool:
    """Under a heading such as `label`, rows that sum to 1 or 100 are items with their scores."""
    return bool(named_for("truth", list(table.columns)[:1])) and set(counts.sum(axis=1).tolist()) in ({1}, {100})


def unrolled(table: Table, rows: list[str], names: list[str], counts: Array) -> Table:
    corner = next(iter(table.columns))
    if named_for("predicted", [corner]):
        raise InputError(
            f"{table.source} looks like a confusion matrix, but {corner!r} heads its rows. Rows must be the true "
            "classes: transpose it, or empty the corner cell if they already are."
        )
    limits.check(int(counts.sum()), limits.COUNTED_ITEMS, "items in a confusion matrix", table.source)
    true, said = np.divmod(np.repeat(np.arange(counts.size), counts.ravel().astype(np.int64)), len(names))
    columns = {"truth": pl.Series(rows).gather(true), "predicted": pl.Series(names).gather(said)}
    return Table(table.source, columns, len(true), counted=names)
