"""Reads Parquet and Arrow files with polars, a few whole columns at a time, since the files store columns."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Matrix
from reportgen.inputs import limits
from reportgen.inputs.formats.batches import CELL_BYTES, block_of_columns, block_of_lists, plan_for
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import InputTable, NoItemsError, normalize_names
from reportgen.inputs.values.matrices import MatrixWriter, OnDisk

T = TypeVar("T")
PANDAS_INDEX = "__index_level_0__"
RANGE_INDEX = re.compile(r'"index_columns": ?\[(\{"kind": ?"range".*?"step": ?-?\d+\})\]')
SCHEMA_BYTES = 1 << 20  # An Arrow file starts with its schema.
BATCH_CELLS = 8 << 20
TALL_ROWS = BATCH_CELLS // 2  # A column of numbers with more rows is read in batches.
# The type in which a tall column starts. Integers are widened only as needed, so labels take one byte each.
STORAGE: dict[pl.DataType, type] = {
    pl.Float32(): np.float32,
    pl.Float64(): np.float64,
    pl.Int16(): np.uint8,
    pl.Int32(): np.uint8,
    pl.UInt32(): np.uint8,
    pl.Int64(): np.uint8,
}
MAX_SLICES = 32  # Each slice of a row group skips through all that comes before it.


def read_parquet(path: Path, settings: ReadSettings) -> InputTable:
    with path.open("rb", buffering=0) as file:  # Given a path, polars would take it for a pattern or a URL.
        written_by_pandas = pl.read_parquet_metadata(file).get("pandas", "{}")
        file.seek(0)
        return _gather(_with_range_index(pl.scan_parquet(file), written_by_pandas), path, settings)


def read_arrow(path: Path, settings: ReadSettings) -> InputTable:
    """Read the Arrow file format (Feather), or the stream format in which Hugging Face saves data sets."""
    with path.open("rb", buffering=0) as file:  # polars starts reading at the descriptor's position.
        start = file.read(SCHEMA_BYTES)
        file.seek(0)
        scan = pl.scan_ipc(file) if start.startswith(b"ARROW1") else pl.read_ipc_stream(file).lazy()
        written_by_pandas = start[start.find(b'{"index_columns"') :].decode("utf-8", "replace")  # polars skips it.
        return _gather(_with_range_index(scan, written_by_pandas), path, settings)


def _with_range_index(scan: pl.LazyFrame, metadata: str) -> pl.LazyFrame:
    """Restore a pandas RangeIndex from the metadata, unless it is the unnamed default that only numbers the rows."""
    if not (found := RANGE_INDEX.search(metadata)):
        return scan
    index = json.loads(found[1])
    if (index["name"], index["start"], index["step"]) == (None, 0, 1) or index["name"] in scan.collect_schema():
        return scan
    numbers = pl.int_range(pl.len(), dtype=pl.Int64) * int(index["step"]) + int(index["start"])
    return scan.select(numbers.alias(PANDAS_INDEX if index["name"] is None else str(index["name"])), pl.all())


def _gather(scan: pl.LazyFrame, path: Path, settings: ReadSettings) -> InputTable:
    schema = scan.collect_schema()
    limits.check(len(schema), limits.COLUMNS, "columns", str(path))
    limits.check(rows := scan.select(pl.len()).collect().item(), limits.ITEMS, "rows", str(path))
    limits.check_expansion(rows * len(schema), path.stat().st_size * 8, str(path))
    if not rows or not schema:
        raise NoItemsError(str(path))
    scan = _index_first(flattened(scan))
    stored = scan.collect_schema()
    names, unnamed = normalize_names(stored.names(), str(path))
    nth = {name: pl.nth(i).alias(name) for i, name in enumerate(names)}
    first_row = {
        name: scan.select(nth[name]).head(1).collect().to_series() if dtype.is_nested() else pl.Series(dtype=dtype)
        for name, dtype in zip(names, stored.dtypes(), strict=True)
    }
    plan = plan_for(first_row, str(path), settings)
    held: dict[str, pl.Series] = {}
    for group in _groups(plan.held, rows):
        limits.check_memory(rows * len(group) * CELL_BYTES)
        held |= {series.name: series for series in _read_whole(scan.select(nth[name] for name in group), rows)}
    lists = {name: _lists(scan.select(nth[name]), rows, width, settings) for name, width in plan.long_lists.items()}
    bulk = _bulk(scan, [nth[name] for name in plan.bulk], plan.bulk_type, rows, settings) if plan.bulk else None
    return InputTable(str(path), plan.columns(names, held, lists), rows, unnamed, bulk, plan.bulk)


def _read_whole(columns: pl.LazyFrame, rows: int) -> list[pl.Series]:
    """Read some columns. A tall column of numbers is read in batches, which saves a copy of it."""
    (name, dtype), *others = columns.collect_schema().items()
    if others or rows <= TALL_ROWS or dtype not in STORAGE:
        return [series.rechunk() for series in columns.collect()]
    values: Array = np.empty(rows, STORAGE[dtype])
    start, nulls = 0, []
    for batch in (frame.to_series() for frame in columns.collect_batches()):
        if batch.has_nulls():
            nulls.append(batch.is_null().arg_true() + start)
            batch = batch.fill_null(0)
        numbers = batch.to_numpy()
        values = _with_room_for(numbers, values) if dtype.is_integer() else values
        values[start : start + len(batch)] = numbers
        start += len(batch)
    series = pl.Series(name, values)
    return [series.scatter(pl.concat(nulls), None) if nulls else series]


def _with_room_for(integers: Array, values: Array) -> Array:
    """Return the values, converted to a wider type if theirs cannot hold the integers."""
    lowest, highest = int(integers.min(initial=0)), int(integers.max(initial=0))
    wider = (np.iinfo(kind) for kind in (np.uint8, np.int16, np.int32, np.int64) if np.can_cast(values.dtype, kind))
    return values.astype(next(kind.dtype for kind in wider if kind.min <= lowest and highest <= kind.max), copy=False)


def _index_first(scan: pl.LazyFrame) -> pl.LazyFrame:
    """Move an unnamed pandas index from the last column to the first, where it would be in a CSV file."""
    has_index = PANDAS_INDEX in scan.collect_schema()
    return scan.select(PANDAS_INDEX, pl.exclude(PANDAS_INDEX)) if has_index else scan


def _groups(columns: Sequence[T], rows: int) -> list[Sequence[T]]:
    step = max(1, BATCH_CELLS // rows)
    return [columns[start : start + step] for start in range(0, len(columns), step)]


def _bulk(
    scan: pl.LazyFrame, columns: Sequence[pl.Expr], dtype: type[pl.DataType], rows: int, settings: ReadSettings
) -> Matrix:
    with tempfile.NamedTemporaryFile(dir=settings.scratch, delete=False) as file:
        for group in _groups(columns, rows):
            block = block_of_columns(scan.select(group).collect().get_columns(), dtype, "fortran")
            file.write(np.ascontiguousarray(block.T).data)
    return OnDisk(file.name, 0, block.dtype.str, (rows, len(columns)), by_column=True)


def _lists(column: pl.LazyFrame, rows: int, width: int, settings: ReadSettings) -> MatrixWriter:
    writer, step = MatrixWriter(settings.scratch), max(BATCH_CELLS // width, rows // MAX_SLICES, 1)
    for start in range(0, rows, step):
        writer.add(block_of_lists(column.slice(start, step).collect().to_series(), width))
    return writer


def flattened(scan: pl.LazyFrame) -> pl.LazyFrame:
    """Turn a struct's fields into columns named `struct.field`, as the JSON reader does."""
    structs = [name for name, dtype in scan.collect_schema().items() if isinstance(dtype, pl.Struct)]
    return scan.unnest(structs, separator=".") if structs else scan
