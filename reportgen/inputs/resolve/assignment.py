"""Assigns roles to columns, trying four tiers of evidence in order."""

from collections.abc import Callable, Sequence

from reportgen.inputs.resolve import counts, folds, ids, keys, predictions, ranked, repeats, scores, splits, truth
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.schema import ROW_NUMBERS, Field, Schema, Tier
from reportgen.records import replace

RoleRule = Callable[[Schema, RuleContext], list[Field]]  # Returns a field for each way in which a role could be filled.

RULES: dict[Tier, dict[str, RoleRule]] = {
    "name": {
        "split": splits.by_name,
        "model": keys.model_by_name,
        "fold": folds.fold_by_name,
        "weight": keys.weight_by_name,
        "id": ids.id_by_name,
        "group": keys.group_by_name,
        "truth": truth.by_name,
        "correct": predictions.grade_by_name,
        "ranked": ranked.by_name,
        "predicted": predictions.by_name,
        "score": scores.by_name,
        "confidence": scores.confidence_by_name,
    },
    "values": {
        "split": splits.by_values,
        "model": repeats.model_by_blocks,
        "fold": folds.fold_by_values,
        "repeat": repeats.repeat_by_blocks,
        "run": repeats.run_by_blocks,
        "id": ids.id_by_values,
        ROW_NUMBERS: ids.row_numbers,
        "count": counts.by_values,
        "truth": truth.by_values,
        "ranked": ranked.by_values,
        "predicted": predictions.by_values,
        "score": scores.by_values,
    },
}


def assign(schema: Schema, roles: Sequence[str], context: RuleContext) -> Schema:
    """Assign some roles in four tiers: a flag, the table's layout, a usual name, and the values.

    A role goes to the first tier that finds columns for it, and a lower tier sees only the columns that are still free.
    If one tier finds several ways to fill a role, the schema takes the first and records the conflict.
    """
    explicit = [given for given in schema.explicit if given.role in roles]
    schema = schema.adding(*(given for tier in ("flag", "layout") for given in explicit if given.tier == tier))
    for tier, rules in RULES.items():
        for role in roles:
            if role not in rules or role in schema.disabled or schema.has(role):
                continue
            found = _without_copies(schema, [replace(field, tier=tier) for field in rules[role](schema, context)])
            schema = schema.adding(*found[:1])
            if len(found) > 1:
                schema = replace(schema, conflicts=(*schema.conflicts, found))
    return schema


def _without_copies(schema: Schema, fields: list[Field]) -> list[Field]:
    """Keep only the first field if all are single columns with the same values."""
    table = schema.table
    if len(fields) < 2 or not all(len(field.columns) == 1 and table.is_flat(field.columns[0]) for field in fields):
        return fields
    first, *others = (table.series(field.columns[0]) for field in fields)
    return fields[:1] if all(first.equals(other) for other in others) else fields
