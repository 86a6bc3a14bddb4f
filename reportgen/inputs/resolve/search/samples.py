"""Samples the same items from the table that should hold the truth and from a model's table."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array
from reportgen.inputs.columns import read_top_k
from reportgen.inputs.profile import MAX_ROWS, TableProfile, sample_rows
from reportgen.inputs.roles import has_keyword, named_for
from reportgen.inputs.schema import OUTPUT_ROLES, Resolution, Schema
from reportgen.inputs.values.cells import are_counts, numbers
from reportgen.inputs.values.ids import positions
from reportgen.inputs.values.labels import Labels, without_case
from reportgen.inputs.values.names import words
from reportgen.records import Record

EDGE_COLUMNS = 200  # In a wider table, only this many at each end and those with suggestive names are examined.
ENDS = (slice(1), slice(-1, None))  # A name's first word, and its last.


class TableSample(Record):
    """A table's schema, with a profile of the sampled rows."""

    schema: Schema
    profile: TableProfile

    @cached_property
    def names(self) -> list[str]:
        """Return the columns that could be a truth or a model's output. A `speaker` may be the group or the class."""
        schema = self.schema
        fixed = (
            f for f in schema.fields if f.role not in ("truth", *OUTPUT_ROLES) and (f.role, f.tier) != ("group", "name")
        )
        taken = {*(name for field in fixed for name in field.columns), *schema.reserved, *schema.table.layout.ignored}
        names = [name for name in schema.table.columns if name not in taken]
        edges = {*names[:EDGE_COLUMNS], *names[-EDGE_COLUMNS:]}
        return [name for name in names if name in edges or has_keyword("truth", name) or has_keyword("predicted", name)]

    @cached_property
    def scores(self) -> dict[str, Array]:
        """Return the columns with fractions and, beside them, any probability column that is always 0 or 1."""
        columns = [self.profile[name] for name in self.names]
        has_any = any(column.has_fractions for column in columns)
        return {
            column.name: column.numbers
            for column in columns
            if column.numbers is not None
            and (
                column.has_fractions or (has_any and column.is_indicator and re.search("(?i)prob(?!lem)", column.name))
            )
        }

    @cached_property
    def labels(self) -> dict[str, Labels]:
        return {name: found for name in self.names if name not in self.scores and (found := self.profile[name].labels)}

    @cached_property
    def probabilities(self) -> list[str]:
        return [name for name in self.scores if self.profile[name].is_in_unit_range]

    @cached_property
    def distribution(self) -> list[str]:
        """Return the similarly named columns that sum to 1, as class probabilities do, or an empty list."""
        unit = self.probabilities
        families = [[name for name in unit if words(name)[end] == words(other)[end]] for other in unit for end in ENDS]
        sums_to_one = (
            n for n in (unit, *families) if len(n) > 1 and np.abs(sum(map(self.scores.__getitem__, n)) - 1).max() < 0.02
        )
        return next(sums_to_one, [])

    def best_of(self, columns: Sequence[str], labels: Sequence[str] | None = None) -> Labels | None:
        """Return each row's label, or else position, with the highest score. Return None for a single score."""
        values = self.profile.sampled(self.schema.table.matrix(columns))
        names = labels or [str(k) for k in range(values.shape[1])]
        return without_case(Labels(values.argmax(axis=1), names)) if values.shape[1] > 1 else None

    def top_ranked(self) -> Labels | None:
        """Return the first of the top-k predictions, if the table has any."""
        if not (field := self.schema.field("ranked")):
            return None
        ranked = read_top_k(self.schema.table, field.columns)
        return without_case(Labels(ranked.codes[self.profile.rows, 0], ranked.names))


class SamplePair(Record):
    """The samples of the truth's table and of the model's table, which may be the same table."""

    truth: TableSample
    output: TableSample

    @property
    def is_one_table(self) -> bool:
        return self.truth is self.output


def sample_pair(resolution: Resolution, source: str) -> SamplePair:
    """Return the table `source` together with the truth file, or with the first result file."""
    result = next((schema for schema in resolution.results if schema.table.source == source), resolution.results[0])
    width = max(len(schema.table.columns) for schema in resolution.schemas)
    if not resolution.truths:
        sample = TableSample(result, TableProfile(result.table, _item_rows(result, width)))
        return SamplePair(sample, sample)
    truth = next((schema for schema in resolution.truths if schema.table.source == source), resolution.truths[0])
    rows, true_rows = _matched_rows(result, truth, sample_rows(result.table.height, width))
    return SamplePair(
        TableSample(truth, TableProfile(truth.table, true_rows)), TableSample(result, TableProfile(result.table, rows))
    )


def _item_rows(schema: Schema, width: int) -> Array:
    """Sample the rows. In a small table of counts, each row comes about as often as it is counted."""
    table = schema.table
    for name in schema.explicit_columns("count") or named_for(
        "count", table.columns if len(table.columns) <= 4 else []
    ):
        if table.is_flat(name) and are_counts(counts := numbers(table.series(name)).to_numpy()):
            scaled = np.ceil(counts * min(1, MAX_ROWS / counts.sum())).astype(np.int64)
            return np.repeat(np.arange(table.height), scaled)
    return sample_rows(table.height, width)


def _matched_rows(result: Schema, truth: Schema, rows: Array) -> tuple[Array, Array]:
    """Match rows by id where most are found, and else by position. Rows that do not match then show no relation."""
    if result.has("id") and truth.has("id"):
        ids, true_ids = (schema.ids for schema in (result, truth))
        first = true_ids.arg_unique().to_numpy()
        index = positions(ids.gather(rows), true_ids.gather(first))
        if 2 * (index >= 0).sum() >= min(len(rows), len(first)) > 0:
            return rows[index >= 0], first[index[index >= 0]]
    return rows, rows % truth.table.height
