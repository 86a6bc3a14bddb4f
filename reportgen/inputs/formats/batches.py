"""Collects batches of rows into a table. Wide numeric data is streamed into a matrix as it arrives."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.inputs import limits
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import Column, InputTable, NoItemsError, normalize_names
from reportgen.inputs.values.cells import as_lists, numbers
from reportgen.inputs.values.matrices import MatrixWriter
from reportgen.records import Record

WIDE = 64  # From this many columns, numbers are streamed into one matrix.
CELL_BYTES = 16  # The memory that polars needs for a cell, besides its text.


class ColumnPlan(Record):
    """Where each column is stored. In a wide table, a column that may hold labels is both held and in the bulk."""

    held: Sequence[str]
    long_lists: Mapping[str, int]  # The length of the first list, by column.
    bulk: Sequence[str]
    bulk_type: type[pl.DataType]

    def columns(
        self, names: Sequence[str], held: Mapping[str, pl.Series], lists: Mapping[str, MatrixWriter]
    ) -> dict[str, Column]:
        found: dict[str, Column] = {name: index for index, name in enumerate(self.bulk)}
        found |= {name: _plain(column).alias(name) for name, column in held.items()}
        found |= {name: writer.matrix() for name, writer in lists.items()}
        return {name: found[name] for name in names}


def from_frames(frames: Iterable[pl.DataFrame], source: str, settings: ReadSettings) -> InputTable:
    batches = (frame for frame in frames if frame.height)
    if (first := next(batches, None)) is None:
        raise NoItemsError(source)
    names, unnamed = normalize_names(first.columns, source)
    plan = plan_for(dict(zip(names, first.get_columns(), strict=True)), source, settings)
    held: dict[str, list[pl.Series]] = {name: [] for name in plan.held}
    lists = {name: MatrixWriter(settings.scratch) for name in plan.long_lists}
    bulk, height, held_bytes = MatrixWriter(settings.scratch), 0, 0
    for frame in chain([first], batches):
        height += frame.height
        limits.check(height, limits.ITEMS, "rows", source)
        batch = dict(zip(names, frame.get_columns(), strict=True))
        for name, pieces in held.items():
            pieces.append(batch[name])
        held_bytes += sum(CELL_BYTES * frame.height + int(batch[name].estimated_size()) for name in held)
        for name, writer in lists.items():
            writer.add(block_of_lists(batch[name], plan.long_lists[name]))
        if plan.bulk:
            bulk.add(block_of_columns([batch[name] for name in plan.bulk], plan.bulk_type))
    limits.check_memory(held_bytes // 2)
    columns = plan.columns(names, {name: pl.concat(pieces) for name, pieces in held.items()}, lists)
    return InputTable(source, columns, height, unnamed, bulk.matrix() if plan.bulk else None, plan.bulk)


def plan_for(columns: dict[str, pl.Series], source: str, settings: ReadSettings) -> ColumnPlan:
    types = {name: column.dtype for name, column in columns.items()}
    long_lists = {name: len(column[0]) for name, column in columns.items() if _holds_long_lists(column)}
    numeric = {name for name, dtype in types.items() if dtype.is_numeric() or dtype == pl.Boolean}
    if len(numeric) < WIDE:
        return ColumnPlan([name for name in columns if name not in long_lists], long_lists, [], pl.Float64)
    limits.check(sum(not settings.is_usual(name) for name in numeric), limits.CLASSES, "classes", source)
    streamed = streamable(list(columns), numeric, {name for name in numeric if not types[name].is_float()}, settings)
    is_narrow = all(types[name] in (pl.Float32, pl.Float16, pl.Boolean) for name in streamed)
    return ColumnPlan(
        held=[name for name in columns if name not in streamed and name not in long_lists],
        long_lists=long_lists,
        bulk=[name for name, dtype in types.items() if name in numeric or dtype == pl.String],
        bulk_type=pl.Float32 if is_narrow else pl.Float64,
    )


def streamable(names: Sequence[str], numeric: set[str], whole: set[str], settings: ReadSettings) -> set[str]:
    """Return the numeric columns that can safely be parsed straight into floats.

    A few integer columns among many fractional ones may be ids, whose digits a float would lose.
    """
    return numeric - settings.kept_whole(names) - (whole if len(whole) < WIDE else set())


def _holds_long_lists(column: pl.Series) -> bool:
    dtype = column.dtype
    is_floats = isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_float()
    return is_floats and column[0] is not None and len(column[0]) >= WIDE


def block_of_lists(column: pl.Series, width: int) -> Array:
    """Convert lists to a matrix. A list of another length becomes NaN, which is an error only if it is used."""
    lists = as_lists(column)
    assert lists is not None
    fits = (lists.list.len() == width).fill_null(value=False)
    values = lists.filter(fits).explode().to_numpy() if fits.any() else np.empty(0)
    if fits.all():
        return values.reshape(-1, width)
    block = np.full((len(lists), width), np.nan)
    block[fits.to_numpy()] = values.reshape(-1, width)
    return block


def block_of_columns(
    columns: Sequence[pl.Series], dtype: type[pl.DataType], order: Literal["c", "fortran"] = "c"
) -> Array:
    floats = [column if column.dtype == dtype else numbers(column).cast(dtype) for column in columns]
    return pl.DataFrame(floats).to_numpy(order=order)


def _plain(column: pl.Series) -> pl.Series:
    """Convert categories, dates and other special types to text."""
    dtype = column.dtype
    is_plain = dtype.is_integer() or dtype.is_float() or dtype.is_nested()
    return column if is_plain or dtype in (pl.String, pl.Boolean, pl.Binary) else column.cast(pl.String)
