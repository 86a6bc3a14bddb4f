"""Rules for the column that holds the items' ids, and for one that only numbers the rows."""

import polars as pl

from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.folds import restarts_in_each_fold
from reportgen.inputs.resolve.keys import holds_scores
from reportgen.inputs.roles import ROLE_OF_KEY, is_id_like, named_for, names_a_group
from reportgen.inputs.schema import BLOCK_ROLES, PART_ROLES, ROW_NUMBERS, Field, Schema
from reportgen.inputs.table import InputTable, positional
from reportgen.inputs.values.ids import counts_rows, positions
from reportgen.inputs.values.names import key

MOSTLY_DISTINCT = 0.9
MANY_IDS = 20  # With this many ids, it is no coincidence if every row has an exact copy.


def id_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Choose the best named column: one that never repeats, is more than a row number, and is in the other file too."""
    profile, free, first = schema.profile, schema.free(), next(iter(schema.table.columns))
    tables = [other.table for other in context.others]
    shared = {key(name) for table in tables for name in table.columns if name not in table.unnamed}
    leading = {key(next(iter(table.columns))) for table in (schema.table, *tables)} & shared

    def fits(name: str) -> bool:
        leads_both = name == first and key(name) in shared and profile[name].is_flat  # Then `3.1` is not a score.
        return (leads_both and len(schema.table.columns) > 1) or _could_be_ids(schema, profile[name])

    usual = named_for("id", [name for name in free if ROLE_OF_KEY.get(key(name)) == "id" and fits(name)])
    reasons = dict.fromkeys(usual, "a usual name")
    labels = {*named_for("truth", free), *named_for("predicted", free), *schema.table.unnamed}
    for name in (name for name in free if (is_id_like(name) or key(name) in leading) and name not in labels):
        if name not in usual and _could_be_ids(schema, profile[name]) and _identifies_rows(schema, name):
            why = "its name ends in id" if is_id_like(name) else "a first column that both files have"
            reasons[name] = f"{why}, and it identifies the rows"

    def drawbacks(name: str) -> tuple[bool, ...]:
        is_counter = key(name) != "id" and not is_id_like(name) and profile[name].counts_rows
        return (
            not _never_repeats(schema, name),
            is_counter,
            key(name) not in shared,
            key(name) != "id",
            name not in usual,
        )

    best = [min(reasons, key=drawbacks)] if len(reasons) > 1 else list(reasons)
    return [Field("id", (name,), reasons[name]) for name in best]


def id_by_values(schema: Schema, context: RuleContext) -> list[Field]:
    """Find the unnamed first column that pandas and R write, or the first column of a file with no header."""
    first = next(iter(schema.table.columns))
    if first not in schema.free() or not _could_be_ids(schema, schema.profile[first]):
        return []
    if _has_index(schema.table):
        return [Field("id", (first,), "an unnamed first column that never repeats")] * _never_repeats(schema, first)
    is_id = not schema.table.has_header and _leads_with_ids(schema, schema.profile[first], context)
    return [Field("id", (first,), "the first column of a file with no header")] * is_id


def row_numbers(schema: Schema, context: RuleContext) -> list[Field]:
    """Find the index that pandas writes, unnamed or as `index`, when another column is the id."""
    free, first = schema.free(), next(iter(schema.table.columns))
    names = [name for name in free if key(name) == "index" and schema.profile[name].is_row_number]
    names += [name for name in named_for("id", free) if name not in names and _restarts(schema, name)]
    names += [first] if first in free and _has_index(schema.table) else []
    return [Field(ROW_NUMBERS, tuple(names), "row numbers")] if names else []


def _restarts(schema: Schema, name: str) -> bool:
    return schema.profile[name].is_held and restarts_in_each_fold(schema, schema.profile[name])


def _has_index(table: InputTable) -> bool:
    first, *rest = table.columns
    return first == positional(0) and bool(rest) and rest[0] != positional(1) and table.is_flat(first)


def _could_be_ids(schema: Schema, column: ColumnProfile) -> bool:
    """Return False for scores, and for row numbers that start again in each shard or fold."""
    if len(schema.table.columns) < 2 or not column.is_flat or holds_scores(column):
        return False
    if restarts_in_each_fold(schema, column):
        return False
    spans = schema.table.shard_spans
    return len(spans) < 2 or not all(counts_rows(column.ids[span]) for span in spans)


def _never_repeats(schema: Schema, name: str) -> bool:
    is_complete = not schema.table.series(name).has_nulls()
    roles = PART_ROLES if names_a_group(name) else BLOCK_ROLES  # A person in several folds is a group, and a leak.
    return is_complete and schema.profile.combinations(*schema.columns(*roles), id_column=name) == schema.table.height


def _identifies_rows(schema: Schema, name: str) -> bool:
    """Return whether a column never repeats, except in exact duplicates: a few rows, or a file written twice."""
    if _never_repeats(schema, name):
        return True
    table, distinct = schema.table, schema.profile.combinations(*schema.columns(*PART_ROLES), id_column=name)
    fewest = min(MOSTLY_DISTINCT * table.height, max(MANY_IDS, table.height / 2))
    if names_a_group(name) or distinct < fewest or table.series(name).has_nulls():
        return False
    others = [other for other in list(table.columns)[_has_index(table) :] if schema.profile[other].is_held]
    return schema.profile.combinations(*(other for other in others if other != name), id_column=name) == distinct


def _leads_with_ids(schema: Schema, column: ColumnProfile, context: RuleContext) -> bool:
    """Return whether the first of several unnamed columns holds ids, rather than a top prediction or a flag."""
    ids = column.ids
    is_text, is_unique = ids.dtype == pl.String, column.distinct == len(ids)
    if schema.is_truth_file:
        return is_text or is_unique
    true_ids = (other.profile[name].ids.unique() for other in context.others for name in other.columns("id"))
    if column.distinct > 0.75 * len(ids) and any((positions(ids, true) >= 0).mean() > 0.9 for true in true_ids):
        return True
    true_labels = [label for other in context.others if other.truth for label in other.truth.members()]
    if not true_labels:
        return is_text and is_unique
    if ids.cast(pl.String).is_in(true_labels).sum() >= 0.75 * len(ids):
        return False
    second = schema.profile[list(schema.table.columns)[1]]
    return is_text or (is_unique and (column.counts_rows or second.has_fractions))
