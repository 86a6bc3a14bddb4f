"""Rules for the columns that describe a row: its model, weight and group."""

import polars as pl

from reportgen.inputs import limits
from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.roles import PERSON, is_result_name, leaf, named_for, names_a_group
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.values.names import key


def plain_columns(schema: Schema, names: list[str]) -> list[ColumnProfile]:
    """Return the profiles of those columns that hold one value per row and are not named like a label or a score."""
    columns = (schema.profile[name] for name in names[: limits.EXAMINED_COLUMNS] if not is_result_name(name))
    return [column for column in columns if column.is_held]


def holds_scores(column: ColumnProfile) -> bool:
    """Return whether a column holds fractions or only 0 and 1, as it does if a class is called `file` or `model`."""
    return column.has_fractions or (len(column.sample) > 2 and column.is_indicator)


def model_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    columns = (schema.profile[name] for name in named_for("model", schema.free()))
    return [Field("model", (column.name,)) for column in columns if column.is_flat and not holds_scores(column)]


def weight_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a column of sample weights. Equal weights change nothing, so they are left unused."""
    columns = (schema.profile[name] for name in schema.free() if named_for("weight", [leaf(name)]))
    return [Field("weight", (column.name,)) for column in columns if column.is_flat and column.distinct > 1]


def group_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a person, or else another source, with several items. Among nested groups, take the largest."""
    profile, parts = schema.profile, schema.columns("model", "run", "repeat")
    columns = [
        column
        for column in plain_columns(schema, [name for name in schema.free() if names_a_group(name)])
        if _holds_sources(schema, column) and profile.combinations(*parts, id_column=column.name) < schema.table.height
    ]
    columns.sort(key=lambda column: (not PERSON.fullmatch(key(leaf(column.name))), column.distinct))
    return [Field("group", (column.name,), "it names a person or source, and repeats") for column in columns[:1]]


def _holds_sources(schema: Schema, column: ColumnProfile) -> bool:
    """Return False for a yes/no feature, a topic under `subject`, and the class itself, such as a speaker."""
    is_bare = not key(column.name).endswith("id")
    if column.distinct < 2 or column.has_fractions or (is_bare and column.is_indicator):
        return False
    if key(leaf(column.name)) == "subject" and not column.sample.cast(pl.String).str.contains(r"^\S{0,12}\d$").all():
        return False
    truths = [schema.profile[name] for name in schema.likely("truth")[:1] if schema.table.is_flat(name)]
    return not any(
        truth.distinct == column.distinct == schema.profile.combinations(truth.name, column.name) for truth in truths
    )
