"""Reads the columns of a file that its schema names: ids, splits, models, runs, folds, counts and outputs."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.build.outputs import ModelOutput, read_outputs
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.schema import BLOCK_ROLES, PART_ROLES, Schema
from reportgen.inputs.sources.source import Source
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.amounts import as_counts
from reportgen.inputs.values.ids import positions, side_by_side
from reportgen.inputs.values.labels import Labels
from reportgen.records import Record, replace


class ParsedFile(Record):
    """The values of a file's columns, by role."""

    source: Source
    schema: Schema
    ids: pl.Series | None
    split: Labels | None
    model: Labels | None
    run: Labels | None
    repeat: Labels | None
    fold: Labels | None
    counts: Array | None  # How many items each row stands for.
    outputs: Sequence[ModelOutput]  # One for each model that has separate columns. A truth file has none.

    @property
    def table(self) -> InputTable:
        return self.schema.table

    @property
    def id_is_index(self) -> bool:
        """Return whether the ids are only an unnamed pandas index."""
        return not self.schema.is_flagged("id") and any(
            name in self.table.unnamed for name in self.schema.columns("id")
        )


def read_file(source: Source, schema: Schema, options: ReadOptions) -> ParsedFile:
    counts = _counts(schema)
    ids = _ids(schema) if counts is None else None
    split, model, run, repeat, fold = map(schema.labels, BLOCK_ROLES)
    return ParsedFile(source, schema, ids, split, model, run, repeat, fold, counts, read_outputs(schema, options))


def _counts(schema: Schema) -> Array | None:
    table = schema.table
    for name in schema.columns("count"):
        values = as_counts(table.series(name)).to_numpy()
        if (is_bad := ~(np.isfinite(values) & (values >= 0) & (values == np.floor(values)))).any():
            row = int(is_bad.argmax())
            cell = table.series(name)[row]
            raise InputError(
                f"{table.place(row)}: the count in column {name!r} is {'empty' if cell is None else repr(cell)}. "
                "It must be a whole number, and not negative."
            )
        if not values.any():
            raise InputError(
                f"{table.source}: every count in column {name!r} is 0, so there are no items. Check the counts."
            )
        limits.check(int(min(values.sum(), 1e18)), limits.COUNTED_ITEMS, "counted items", table.source)
        return values.astype(np.int64)
    return None


def _ids(schema: Schema) -> pl.Series | None:
    """Read the ids. If the id is also the group, an id may repeat, and its occurrences are numbered."""
    names = schema.columns("id")
    ids = schema.ids if names else None
    if ids is None or names != schema.columns("group"):
        return ids
    frame = side_by_side([ids, *schema.codes(*PART_ROLES)])
    turn = frame.select(pl.int_range(1, pl.len() + 1).over(frame.columns)).to_series()
    return ids.cast(pl.String) + " #" + turn.cast(pl.String) if (turn > 1).any() else ids


def with_borrowed_splits(files: Sequence[ParsedFile], others: Sequence[ParsedFile]) -> list[ParsedFile]:
    """Give each file without a split column the splits of the matching rows in one of the `others`."""
    donors = [other for other in others if other.split and len(other.split.names) > 1 and not other.source.split]
    found = []
    for file in files:
        has_split = file.split is not None or file.source.split is not None
        split = None if has_split else next(filter(None, (_borrowed_split(file, donor) for donor in donors)), None)
        found.append(replace(file, split=split) if split else file)
    return found


def _borrowed_split(file: ParsedFile, donor: ParsedFile) -> Labels | None:
    assert donor.split is not None
    if file.ids is None or donor.ids is None or file.id_is_index or donor.id_is_index:
        return donor.split if file.table.height == donor.table.height else None
    first = donor.ids.arg_unique().to_numpy()
    index = positions(file.ids, donor.ids.gather(first))
    has_one_split_per_id = len(first) == donor.table.height or donor.model is not None
    return donor.split.take(first[index]) if has_one_split_per_id and (index >= 0).all() else None
