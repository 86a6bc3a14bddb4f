"""Divides a table into the rows of each run on each split."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, members
from reportgen.core.study import Categorical
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, with_role
from reportgen.inputs.build.files import ParsedFile
from reportgen.inputs.build.outputs import ModelOutput, ScoreColumns
from reportgen.inputs.schema import Schema
from reportgen.inputs.sources.source import Source
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.labels import Labels
from reportgen.inputs.values.names import matching
from reportgen.records import Record, replace
from reportgen.wording import natural_order

DEFAULT_SPLIT = "test"


class RunRows(Record):
    """The rows of a file that belong to one run, or to the truth, on one split. Each item occurs once."""

    file: ParsedFile
    output: ModelOutput | None  # None for a truth file.
    model: str
    split: str
    is_explicit: bool  # The user named the split.
    indices: Array | None = None  # Indices into the table, or None for all its rows in order.
    pairing: str = ""
    matched_by: Literal["id", "position", "class"] | None = None  # How the rows were matched to the test set.
    ignored: int = 0  # The number of items that were left out because of their true label.
    has_folds: bool = False  # The rows are one repeat of cross-validation, with their folds in `file.fold`.
    repeats_ids: bool = False  # Some items are in several folds, and their later rows have marked ids.

    def __len__(self) -> int:
        return self.table.height if self.indices is None else len(self.indices)

    @property
    def schema(self) -> Schema:
        return self.file.schema

    @property
    def table(self) -> InputTable:
        return self.file.table

    @property
    def source(self) -> str:
        return self.table.source

    def row(self, item: int) -> int:
        return item if self.indices is None else int(self.indices[item])

    def file_rows(self, items: Array) -> Array:
        return self.table.file_rows(items if self.indices is None else self.indices[items])

    def place(self, item: int) -> str:
        return self.table.place(self.row(item))

    def take(self, index: Array) -> "RunRows":
        return replace(self, indices=index if self.indices is None else self.indices[index])

    def values(self, column: Array) -> Array:
        return column if self.indices is None else column[self.indices]

    def labels(self, column: Labels) -> Labels:
        return column if self.indices is None else column.take(self.indices)

    def series(self, column: pl.Series) -> pl.Series:
        return column if self.indices is None else column[self.indices]

    def column(self, name: str) -> pl.Series:
        return self.series(self.table.series(name))

    @cached_property
    def ids(self) -> pl.Series | None:
        return None if self.file.ids is None else self.series(self.file.ids)

    @cached_property
    def truth(self) -> Labels | None:
        return self.schema.truth and self.labels(self.schema.truth)

    @cached_property
    def content_hashes(self) -> pl.Series | None:
        """Return a hash of each item's content, if the file's producer writes one."""
        name = self.table.layout.content_hash
        return self.column(name).cast(pl.String).fill_null("") if name and name in self.table.columns else None

    @property
    def predicted(self) -> Labels | None:
        return self.labels(self.output.predicted) if self.output and self.output.predicted else None

    @property
    def scores(self) -> ScoreColumns | None:
        return self.output.scores if self.output else None

    @property
    def title(self) -> str:
        """Return the name of the file and of this part of it, for messages."""
        return self.source if self.indices is None or not self.model else f"{self.source} ({self.model}, {self.split})"


def find_column(row_sets: Sequence[RunRows], pattern: str) -> tuple[RunRows, str] | None:
    """Return the first rows that have a scalar column which matches a pattern, and that column's name."""
    found = ((rows, name) for rows in row_sets for name in matching(pattern, rows.table.columns))
    return next(((rows, name) for rows, name in found if rows.table.is_flat(name)), None)


def row_sets_of(file: ParsedFile) -> Iterator[RunRows]:
    """Yield the rows of each model, run, repeat and split. A row with a count is repeated that many times."""
    source = file.source
    indices = file.schema.rows if file.counts is None else np.repeat(np.arange(file.table.height), file.counts)
    outputs: Sequence[ModelOutput | None] = file.outputs or [None]
    for output in outputs:
        whole = RunRows(file, output, source.name, source.split or DEFAULT_SPLIT, source.split is not None, indices)
        if output and output.name:
            whole = replace(whole, model=f"{source.name} ({output.name})" if source.is_named else output.name)
        for rows in _by_model(whole, source):
            for run in [rows] if file.run is None else (part for _, part in _parts(rows, file.run, "run")):
                for repeat in _by_repeat(run):
                    yield from _by_split(repeat, source)


def _by_repeat(rows: RunRows) -> list[RunRows]:
    if rows.file.repeat is None:
        return [rows]
    found = _parts(rows, rows.file.repeat, "repeat")
    return [part for _, part in sorted(found, key=lambda pair: natural_order(pair[0]))]


def _parts(rows: RunRows, column: Categorical, role: str) -> list[tuple[str, RunRows]]:
    """Divide the rows by a column's values, in order of first appearance."""
    codes = rows.values(column.codes)
    found = sorted(
        (index[0], name, index)
        for name, index in zip(column.names, members(codes, len(column.names)), strict=True)
        if len(index)
    )
    for first, name, _ in found:
        if not name:
            message = f"{rows.place(first)}: the {role} is empty. Fill it in, or ignore it with --column {role}="
            # Ignoring the split would score the training rows.
            raise AmbiguousInputError(message, *[with_role(role)] * (role != "split"))
    return [(name, rows if len(found) == 1 else rows.take(index)) for _, name, index in found]


def _by_model(rows: RunRows, source: Source) -> list[RunRows]:
    column = rows.file.model
    if column is None or len(column.names) == 1:
        return [rows]
    limits.check(
        len(column.names), limits.MODELS, "models", f"{rows.source}, column {rows.schema.columns('model')[0]!r}"
    )
    qualifies = source.is_named or rows.model != source.name or rows.table.layout.models_are_variants
    return [
        replace(part, model=f"{rows.model} ({name})" if qualifies else name)
        for name, part in _parts(rows, column, "model")
    ]


def _by_split(rows: RunRows, source: Source) -> list[RunRows]:
    """Divide the rows by split. If the argument names a split, return only the rows of that split."""
    if (column := rows.file.split) is None:
        return [rows]
    limits.check(len(column.names), limits.MODELS, "splits", rows.source)
    found = _parts(rows, column, "split")
    if source.split is None:
        return [replace(part, split=name) for name, part in found]
    chosen = [part for name, part in found if name == source.split or len(found) == 1]
    if not chosen:
        raise InputError(
            f"{rows.source} has no rows of the split {source.split!r}, only of {', '.join(column.names)}. Name one "
            "of these splits."
        )
    return chosen
