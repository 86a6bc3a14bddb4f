"""Rules for the column that holds the cross-validation fold, and a check for an ambiguous one."""

import re

import polars as pl

from reportgen.inputs.ambiguity import AmbiguousInputError, role_or_none
from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.keys import plain_columns
from reportgen.inputs.roles import named_for
from reportgen.inputs.schema import BLOCK_ROLES, Field, Schema
from reportgen.inputs.values.ids import side_by_side
from reportgen.inputs.values.labels import coded
from reportgen.wording import quoted

FOLD_LABEL = re.compile(r"-?\d+|[a-z]|.*(fold|split|cv|resample|f|k)[-_ ]?\d+.*|", re.IGNORECASE)
MIN_SPLITS, EQUAL_SIZES = 3, 0.8  # Numbers under `split` are folds if there are this many, of similar size.


def _named_columns(schema: Schema) -> list[ColumnProfile]:
    """Return the columns with a fold's name and several values. Fractions are the scores of a class called `fold`."""
    columns = plain_columns(schema, named_for("fold", schema.free()))
    return [column for column in columns if not column.has_fractions and column.distinct > 1]


def fold_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    columns = _named_columns(schema)
    return [Field("fold", (c.name,)) for c in columns if all(map(FOLD_LABEL.fullmatch, coded(c.ids).used()))]


def fold_by_values(schema: Schema, context: RuleContext) -> list[Field]:
    """Find numbered folds under `split`, unless their sizes suggest training, validation and test sets."""
    for column in plain_columns(schema, named_for("split", schema.free())):
        if column.is_numeric and not column.has_fractions and column.distinct >= MIN_SPLITS:
            sizes = column.ids.unique_counts().to_numpy()
            if sizes.min() >= EQUAL_SIZES * sizes.max():
                return [Field("fold", (column.name,), "it numbers splits of equal size")]
    return []


def restarts_in_each_fold(schema: Schema, column: ColumnProfile) -> bool:
    """Return whether a column only numbers the rows of each fold, as the index of concatenated data frames does."""
    if not schema.has("fold") or column.ids.dtype != pl.Int64 or (start := column.ids[0]) not in (0, 1):
        return False
    frame = side_by_side([column.ids, *schema.codes(*BLOCK_ROLES)])
    counts = pl.int_range(pl.len()).over(frame.columns[1:]) + start
    return all(part.select(pl.col("0").eq_missing(counts).all()).item() for part in (frame.head(100), frame))


def unnumbered_folds(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect a column with a fold's name whose values are words. They may be held-out sites, or a feature."""
    columns = [] if schema.has("fold") or "fold" in schema.disabled else _named_columns(schema)
    for name in (column.name for column in columns if column.name not in schema.reserved):
        values = quoted(schema.profile[name].coded.used())
        problem = f"column {name!r} holds {values}, which may or may not be folds of cross-validation"
        return role_or_none(schema.table.source, "fold", name, problem)
    return None
