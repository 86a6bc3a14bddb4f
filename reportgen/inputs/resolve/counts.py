"""Rules for a column that says how many items each row stands for, and a check for an unrecognized one."""

import numpy as np
import polars as pl

from reportgen.inputs.ambiguity import AmbiguousInputError, role_or_none
from reportgen.inputs.profile import TableProfile
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.keys import plain_columns
from reportgen.inputs.roles import has_keyword, is_usual_name, named_for
from reportgen.inputs.schema import PART_ROLES, ROW_NUMBERS, Field, Schema
from reportgen.inputs.values.amounts import as_counts
from reportgen.inputs.values.ids import side_by_side
from reportgen.inputs.values.names import key
from reportgen.records import replace

FEW_ROWS = 10
MAX_CELLS = 1_000_000  # A longer table lists items.
MAX_REPEATS = 10  # How often a cell may repeat, as when the tables of several sites are concatenated.
FULL_GRID = 0.75  # The share of all combinations that a table of counts has. Items' features fill far fewer.
MARGIN = "(?i)^(sum|totals?|all)$"


def by_values(schema: Schema, context: RuleContext) -> list[Field]:
    named = [name for name in named_for("count", schema.free()) if _counts_cells(schema, name)]
    has_fractions = named and any(schema.profile[name].has_fractions for name in schema.free() if name not in named)
    reason = "a usual name, and each combination of the other columns occurs once"
    return [] if has_fractions else [Field("count", (name,), reason) for name in named]


def _counts_cells(schema: Schema, name: str) -> bool:
    """Return whether a column holds whole numbers in a table with a row per distinct cell."""
    if (keys := _cell_columns(schema, name)) is None or not schema.profile[name].holds_counts:
        return False
    return schema.profile.combinations(*keys) == schema.table.height


def _cell_columns(schema: Schema, name: str) -> list[str] | None:
    """Return the columns that would identify a cell, if the table could hold counts: it has no id, score or item."""
    profile, height = schema.profile, schema.table.height
    pair = [*schema.likely("truth"), *schema.likely("predicted")]
    if schema.is_truth_file or schema.is_graded or len(pair) != 2 or name in pair:
        return None
    if not all(map(schema.table.is_flat, schema.table.columns)):
        return None
    others = [other for other in schema.unused() if other not in (name, *pair)]
    has_ids = not all(profile[other].counts_rows for other in schema.columns("id"))
    if has_ids or any(profile[n].has_fractions and (n in pair or has_keyword("score", n)) for n in (*others, *pair)):
        return None
    strata = [other for other in others if not profile[other].has_fractions]
    keys = [
        other for other in schema.columns(*{f.role for f in schema.fields} - {"id", ROW_NUMBERS}) if other not in pair
    ]
    describes_items = height >= FEW_ROWS and profile.combinations(*strata) >= 0.8 * height
    return None if describes_items else [*pair, *strata, *keys]


def possible_counts(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect a column that is named like a count or looks like one, in a table whose rows may be cells."""
    if schema.has("count") or "count" in schema.disabled or schema.table.height > MAX_CELLS:
        return None
    for name in named_for("count", schema.rest()) if _is_histogram(schema) else []:
        return role_or_none(schema.table.source, "count", name, "each row may stand for several items")
    for column in [] if schema.has("score", "confidence") else plain_columns(schema, schema.rest()):
        name = column.name
        if not column.is_numeric or column.is_indicator or (keys := _cell_columns(schema, name)) is None:
            continue
        cells = schema.profile.combinations(*keys)
        repeats = side_by_side(list(map(schema.table.series, keys))).group_by(pl.all()).len()["len"]
        is_even = repeats.n_unique() == 1 and repeats[0] <= MAX_REPEATS  # Items would fill the cells unevenly.
        is_named = bool(named_for("count", [name])) and is_even
        is_full = cells >= FULL_GRID * schema.profile.combinations(*keys[:2]) * schema.profile.combinations(*keys[2:])
        is_suggestive = has_keyword("count", name) or (is_full and _favours_the_diagonal(schema, name))
        if is_named or (is_suggestive and _counts_cells(schema, name)):
            return role_or_none(schema.table.source, "count", name, "each row may stand for several items")
    return None


def _is_histogram(schema: Schema) -> bool:
    """Return whether the table has one row for each score and true label, so that most scores come twice."""
    scores, cells = schema.columns("score"), schema.columns("truth", "score", *PART_ROLES)
    if len(scores) != 1 or schema.has("id") or not all(schema.profile[name].is_held for name in cells):
        return False
    return schema.profile[scores[0]].distinct / 0.75 <= schema.table.height == schema.profile.combinations(*cells)


def _favours_the_diagonal(schema: Schema, name: str) -> bool:
    """Return whether a column with no other meaning is larger where the prediction is correct, as counts would be."""
    labels = [schema.profile[column].labels for column in schema.columns("truth", "predicted")]
    values = schema.profile[name].numbers
    if values is None or len(values) < 3 or len(labels) != 2 or is_usual_name(name) or "weight" in key(name):
        return False
    true, predicted = (np.array(side.names)[side.codes] if side else np.zeros(0) for side in labels)
    is_correct = true == predicted if len(true) == len(predicted) == len(values) else np.zeros(len(values), bool)
    has_ids = not schema.table.unnamed.issuperset(schema.columns("id"))
    return not has_ids and bool(
        is_correct.any() and (is_correct.all() or values[is_correct].mean() > values[~is_correct].mean())
    )


def without_margins(schema: Schema) -> Schema:
    """Drop the rows of a table of counts that add up the other rows, as R's `addmargins` writes them."""
    table = schema.table
    if not schema.has("count") or not all(schema.profile[name].is_held for name in table.columns):
        return schema
    counts, kept = as_counts(table.series(schema.columns("count")[0])), np.ones(table.height, bool)
    for name in schema.unused():
        is_margin = table.series(name).cast(pl.String).str.contains(MARGIN).fill_null(value=False)
        if is_margin.any() and counts.filter(is_margin).sum() == counts.filter(~is_margin).sum():
            kept &= ~is_margin.to_numpy()
    if kept.all() or not kept.any():
        return schema
    return replace(schema, profile=TableProfile(table.take(np.flatnonzero(kept))))
