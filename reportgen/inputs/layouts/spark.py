"""Spark's vectors, which arrive as the columns `NAME.type`, `NAME.size`, `NAME.indices` and `NAME.values`."""

import numpy as np
import polars as pl

from reportgen.inputs import limits
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import Column, InputTable
from reportgen.inputs.values.cells import numbers
from reportgen.records import replace

FIELDS = ("type", "size", "indices", "values")


def _with_vectors(table: InputTable, settings: ReadSettings) -> InputTable:
    """Convert each needed vector to a column of lists. Features may be sparse and huge, and are left unchanged."""
    columns = dict(table.columns)
    for name in [name.removesuffix(".values") for name in columns if name.endswith(".values")]:
        if f"{name}.type" in columns and settings.is_needed(name):
            fields = {f"{name}.{field}" for field in FIELDS}
            columns = {
                name if column_name in fields else column_name: column for column_name, column in columns.items()
            }
            columns[name] = _dense(table, name)
    return table if columns.keys() == table.columns.keys() else replace(table, columns=columns)


def _dense(table: InputTable, name: str) -> Column:
    """Return a vector's dense values. A dense row has no indices, and a sparse row has values at its indices."""
    indices = table.columns.get(f"{name}.indices")
    if not isinstance(indices, pl.Series) or not indices.count():
        return table.columns[f"{name}.values"]
    width = int(np.nanmax(numbers(table.series(f"{name}.size")).to_numpy()))
    limits.check(width, limits.CLASSES, "classes", table.source)
    rows = np.zeros((table.height, width))
    values = table.series(f"{name}.values").cast(pl.List(pl.Float64)).to_list()
    for row, positions, entries in zip(rows, indices.cast(pl.List(pl.Int64)).to_list(), values, strict=True):
        row[slice(None) if positions is None else positions] = entries
    return pl.Series(name, rows)


LAYOUT = Layout(producer="Spark ML", signature=["*.type", "*.values"], prepare=_with_vectors)
