"""Reads arrays, tensors and data frames that are passed in Python, without importing pandas or torch."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.arrays import ArrayColumn, columns_of, labels_in, of_arrays
from reportgen.inputs.formats.batches import from_frames
from reportgen.inputs.formats.columnar import flattened
from reportgen.inputs.formats.records import of_document
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import Conventions, InputTable, positional
from reportgen.inputs.values.names import key
from reportgen.records import Record, field, replace


class DescribedData(Record):
    """Results in memory, with the metadata that the caller has about them."""

    data: Any
    layout: Conventions = field(default_factory=Conventions)
    # The class names of each score matrix's columns.
    class_names: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    index: Any = None  # The pandas index of the items.
    features: Any = None  # If it is a data frame, options may name its columns. They get no role otherwise.
    feature_rows: Array | None = None  # Each item's row of the features, unless they are in the same order.
    keeps_all_features: bool = False  # Keep the features that no option names, too.


def as_array(data: Any) -> Array:
    """Convert a tensor of any library, device and floating-point type, or a list of them."""
    if hasattr(data, "detach"):
        data = data.detach().cpu()
        data = data.to_dense() if getattr(data, "is_sparse", False) else data
        data = data.float() if "float" in str(data.dtype) and "64" not in str(data.dtype) else data
    elif isinstance(data, list | tuple) and any(hasattr(element, "detach") for element in data[:1]):
        data = list(map(as_array, data))
    array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    return array.astype(np.float32) if array.dtype.name.startswith(("bfloat", "float8", "float16")) else array


def table_of(data: Any, source: str, settings: ReadSettings) -> InputTable:
    if isinstance(data, DescribedData):
        return _of_described(data, source, settings)
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return from_frames([flattened(data.lazy()).collect()], source, settings)
    if hasattr(data, "iloc"):
        return _of_pandas(data, source, settings)
    if hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):
        return table_of(pl.DataFrame(data), source, settings)
    if hasattr(data, "toarray"):  # A sparse matrix, as scikit-learn's multi-label tools give.
        limits.check(math.prod(data.shape), limits.LABEL_CELLS, "cells", source)
        return table_of(data.toarray(), source, settings)
    if isinstance(data, Mapping) and all(
        hasattr(v, "__array__") or isinstance(v, list | tuple | range) for v in data.values()
    ):
        parts = [_columns(column, source, str(name), settings) for name, column in data.items()]
        return of_arrays({name: column for part in parts for name, column in part.items()}, source, settings)
    if hasattr(data, "__array__"):
        return of_arrays(_columns(data, source, positional(0), settings), source, settings)
    if isinstance(data, Mapping | list | tuple | range):
        return of_document(data if isinstance(data, Mapping) else _plain(data), source, settings)
    raise InputError(f"{source} cannot be read. Give a path, an array, a list or a data frame.")


def _of_described(given: DescribedData, source: str, settings: ReadSettings) -> InputTable:
    table = table_of(given.data, source, settings)
    features = {
        name: column for name, column in _features(given, source, settings).items() if name not in table.columns
    }
    index = {} if given.index is None else _index(given.index)
    added = {name: _columns(_of_pandas_column(column), source, name, settings)[name] for name, column in index.items()}
    if lengths := [
        column.shape[0] for column in (*features.values(), *added.values()) if column.shape[0] != table.height
    ]:
        other = "X" if features else "truth"
        raise InputError(
            f"{source} has {table.height:,} rows, but {other} has {lengths[0]:,}. Give one row per item in both."
        )
    ids = of_arrays(added, source, settings) if added else None
    layout = given.layout if given.layout.producer else table.layout
    return replace(
        table,
        columns={**(ids.columns if ids else {}), **table.columns, **features},
        unnamed=table.unnamed | (ids.unnamed if ids else frozenset()),
        layout=replace(layout, ignored=[*layout.ignored, *features]),
        class_names={name: labels_in(pl.Series(names)) for name, names in given.class_names.items()},
    )


def _features(given: DescribedData, source: str, settings: ReadSettings) -> dict[str, pl.Series]:
    frame, found = given.features, {}
    for name in getattr(frame, "columns", ()):
        if given.keeps_all_features or settings.is_mentioned(str(name)):
            column = frame[name]
            if not isinstance(column, pl.Series):
                column = _columns(_of_pandas_column(column), source, str(name), settings)[str(name)]
            found[str(name)] = column if given.feature_rows is None else column[given.feature_rows]
    return found


def _index(index: Any) -> dict[str, Any]:
    """Return a pandas index as a column, as `to_csv` would write it, unless it merely counts the rows."""
    if index.name is None and np.array_equal(index, np.arange(len(index))):
        return {}
    return {str(index.name or "Unnamed: 0"): index.map(str) if index.nlevels > 1 else index}


def _of_pandas(data: Any, source: str, settings: ReadSettings) -> InputTable:
    """Convert a frame or series. Its index is the first column, unless it is unnamed and a column is called `id`."""
    columns = [(str(name), column) for name, column in data.items()] if data.ndim == 2 else [("0", data)]
    if data.index.name is not None or not any(key(name) == "id" for name, _ in columns):
        columns = [*_index(data.index).items(), *columns]
    arrays: dict[str, ArrayColumn] = {}
    for name, column in columns:
        while name in arrays:
            name += "."
        arrays |= _columns(_of_pandas_column(column), source, name, settings)
    return of_arrays(arrays, source, settings)


def _of_pandas_column(column: Any) -> Any:
    """Return a column's values, with None for every kind of missing value that pandas has."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        return column.to_numpy()
    return [None if is_missing else value for value, is_missing in zip(column, column.isna(), strict=True)]


def _columns(data: Any, source: str, name: str, settings: ReadSettings) -> dict[str, ArrayColumn]:
    if not isinstance(data, list):
        data = as_array(data)
        if data.ndim == 0:
            raise InputError(f"{source} is a single value. Give a row for each test item.")
        if data.dtype.kind not in "OT":
            return columns_of(data, source, name)
    (column,) = of_document(
        [[v] if isinstance(v, Mapping) else v for v in _plain(data)], source, settings
    ).columns.values()
    assert not isinstance(column, int)
    return {name: column}


def _plain(values: Any) -> list[Any]:
    """Convert numpy scalars and arrays to Python values, and sets to sorted lists."""
    return [v.tolist() if hasattr(v, "tolist") else sorted(v) if isinstance(v, set | frozenset) else v for v in values]
