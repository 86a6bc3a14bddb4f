"""Statistics of a table's columns, from which roles are inferred. Each is computed once, when first needed."""

from functools import cached_property

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Matrix
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.amounts import as_counts
from reportgen.inputs.values.cells import are_counts, are_indicators, has_fractions, numbers
from reportgen.inputs.values.ids import (
    combinations,
    counts_rows,
    distinct_count,
    is_rising,
    normalize_ids,
    with_integers,
)
from reportgen.inputs.values.labels import Labels, coded, without_case
from reportgen.inputs.values.matrices import read_rows
from reportgen.records import Record

MAX_ROWS, MIN_ROWS, MAX_CELLS = 20_000, 200, 4 << 20
FEW_LABELS = 10  # A short column may have this many distinct values and still hold labels.


def sample_rows(height: int, width: int = 1) -> Array:
    """Return sorted, seeded random row indices. The first rows would be biased, since files are often sorted."""
    size = min(height, MAX_ROWS, max(MIN_ROWS, MAX_CELLS // width))
    return (
        np.arange(height) if size == height else np.sort(np.random.default_rng(0).choice(height, size, replace=False))
    )


class _Sample(Record):
    table: InputTable
    rows: Array

    @cached_property
    def bulk(self) -> Array:
        assert self.table.bulk is not None
        return read_rows(self.table.bulk, self.rows)


class TableProfile:
    """The profiles of a table's columns. They share one sample of rows, so that two columns can be compared."""

    def __init__(self, table: InputTable, rows: Array | None = None) -> None:
        self.table = table
        self.rows = sample_rows(table.height, len(table.columns)) if rows is None else rows
        self._sample, self._columns = _Sample(table, self.rows), dict[str, ColumnProfile]()
        self._combinations: dict[tuple[frozenset[str], str | None], int] = {}

    def __getitem__(self, name: str) -> "ColumnProfile":
        if name not in self._columns:
            self._columns[name] = ColumnProfile(self._sample, name)
        return self._columns[name]

    def combinations(self, *names: str, id_column: str | None = None) -> int:
        """Count the distinct rows that some columns have together. In an `id_column`, `7` and `7.0` are equal."""
        if len(names) == 1 and id_column is None:
            return self[names[0]].distinct
        if (key := (frozenset(names), id_column)) not in self._combinations:
            columns = [self[name].values for name in names] + ([self[id_column].ids] if id_column else [])
            self._combinations[key] = combinations(columns) if columns else 1
        return self._combinations[key]

    def sampled(self, matrix: Matrix) -> Array:
        """Read the sampled rows of a matrix."""
        return read_rows(matrix, self.rows)


class ColumnProfile:
    """The statistics of one column. Those under "Sample" describe the sampled rows, and the others all rows."""

    def __init__(self, sample: _Sample, name: str) -> None:
        self._sample, self._table, self.name = sample, sample.table, name
        self.is_flat = self._table.is_flat(name)
        self.is_held = self.is_flat and isinstance(self._table.column(name), pl.Series)  # It is cheap to read whole.

    # Type

    @cached_property
    def is_numeric(self) -> bool:
        return self._table.holds_numbers(self.name)

    @cached_property
    def has_fractions(self) -> bool:
        if not self.is_numeric or has_fractions(self.sample):
            return self.is_numeric
        return self.is_held and len(self.sample) < self._table.height and has_fractions(self.values)

    @cached_property
    def holds_counts(self) -> bool:
        """Return whether the numbers are whole and not negative. Cells without a number are reported later."""
        values = as_counts(self._table.series(self.name)).to_numpy() if self.is_flat else np.zeros(0)
        return 2 * np.isfinite(values).sum() > len(values) and are_counts(values[np.isfinite(values)])

    # Distinct values and order

    @cached_property
    def values(self) -> pl.Series:
        return with_integers(self._table.series(self.name))

    @cached_property
    def ids(self) -> pl.Series:
        return normalize_ids(self.values)

    @cached_property
    def distinct(self) -> int:
        return distinct_count(self.values)

    @cached_property
    def coded(self) -> Labels:
        return coded(self.values)

    @cached_property
    def counts_rows(self) -> bool:
        """Return whether the column holds consecutive integers from 0 or 1, in any order."""
        return self.is_flat and counts_rows(self.ids)

    @cached_property
    def is_row_number(self) -> bool:
        return self.counts_rows and is_rising(self.ids)

    # Sample

    @cached_property
    def sample(self) -> pl.Series:
        column = self._table.columns[self.name]
        if isinstance(column, int):
            return pl.Series(self.name, self._sample.bulk[:, column])
        whole, rows = self._table.series(self.name), self._sample.rows
        is_every_row = len(rows) == len(whole) and (rows == np.arange(len(rows))).all()
        return whole if is_every_row else whole[rows]

    @cached_property
    def sample_distinct(self) -> int:
        return self.sample.n_unique()

    @cached_property
    def numbers(self) -> Array | None:
        """Return the sampled values if all of them are finite numbers."""
        values = numbers(self.sample).to_numpy().astype(float) if self.is_numeric else None
        return values if values is not None and np.isfinite(values).all() else None

    @cached_property
    def is_indicator(self) -> bool:
        return self.numbers is not None and are_indicators(self.numbers)

    @cached_property
    def is_in_unit_range(self) -> bool:
        return self.numbers is not None and bool(self.numbers.min() >= 0 and self.numbers.max() <= 1)

    @cached_property
    def labels(self) -> Labels | None:
        """Return the sampled values as lower-case labels, if they repeat and have no fractions."""
        fits = self.is_flat and self.sample_distinct <= max(FEW_LABELS, 0.8 * len(self.sample))
        return without_case(coded(self.sample)) if fits and not self.has_fractions else None
