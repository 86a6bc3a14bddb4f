"""Rules for the columns that hold a model's scores or its confidence."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.inputs import limits
from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.resolve.class_columns import class_columns, named_after_classes
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.predictions import named_as_prediction, role_of_values, unnamed_output
from reportgen.inputs.roles import SINGLE_SCORE, named_for, names_an_output
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.table import first_rows
from reportgen.inputs.values.agreement import follows_from, is_threshold_on
from reportgen.inputs.values.classes import Classes, usual_positive
from reportgen.inputs.values.labels import Labels
from reportgen.inputs.values.names import key
from reportgen.records import replace

RANK_SCORE = re.compile(r"(?:(?:pred|prediction|top|guess)(\d+))?(?:score|prob|probability|conf|confidence)(\d+)?")
MIN_SURE = 20  # With this many rows, a score that never falls below 0.5 is not a coincidence.


def by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a column per class, one column of lists, or one score. Probabilities are preferred to their logits."""
    table, free = schema.table, schema.free()
    per_class = [
        Field("score", tuple(group), "named after classes", tuple(group.values()))
        for group in named_after_classes(schema, context)
    ]
    if per_class and len(per_class[0].columns) > 1:
        return _without_logits(per_class)
    confidences = named_for("confidence", free)
    usual = [Field("score", (name,)) for name in free if SINGLE_SCORE.fullmatch(key(name)) and name not in confidences]
    if lists := [field for field in usual if table.nested(field.columns[0]) or not table.is_flat(field.columns[0])]:
        return _without_logits(lists)
    named = [*per_class, *(field for field in usual if table.holds_numbers(field.columns[0]))]
    named = _without_logits(named) or _numbered(schema) or named_as_prediction("score", schema, context)
    is_single = all(len(field.columns) == 1 and table.is_flat(field.columns[0]) for field in named)
    return _best_single_scores(schema, context, named) if named and is_single and context.is_binary else named


def by_values(schema: Schema, context: RuleContext) -> list[Field]:
    """Find the only output, a matrix with a column per class, or the score on which the prediction is a threshold."""
    if found := unnamed_output("score", schema, context):
        return found
    table, has_labels = schema.table, schema.has("predicted", "ranked")
    matrices = [
        Field("score", (name,), "a matrix with a row per item")
        for name in filter(table.is_matrix, schema.free())
        if (not has_labels or table.matrix([name]).shape[1] == len(context.classes))
        and role_of_values(schema, context, name) == "score"
    ]
    if matrices or not (context.is_binary and has_labels) or schema.has("confidence"):
        return matrices
    return _best_single_scores(schema, context, [])


def confidence_by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a usual name, or the scores of top-k predictions such as `pred1_score`."""
    if not schema.has("predicted", "ranked") or context.is_multilabel:
        return []
    if names := [name for name in named_for("confidence", schema.free()) if schema.table.holds_numbers(name)]:
        return [Field("confidence", (name,)) for name in names]
    matches = {name: RANK_SCORE.fullmatch(key(name)) for name in schema.free() if schema.table.is_flat(name)}
    ranks = {name: int(rank) for name, match in matches.items() if match and (rank := match[1] or match[2])}
    stated = sorted(ranks, key=ranks.__getitem__)
    if not schema.has("ranked") or len(stated) not in (1, len(schema.columns("ranked"))):
        return []
    is_sorted = not (np.diff(first_rows(schema.table.head().matrix(stated))) > 0).any()
    return [Field("confidence", tuple(stated), "the scores of the top-k predictions")] if is_sorted else []


def looks_like_confidence(column: ColumnProfile) -> bool:
    """Return whether a column stays between 0.5 and 1, as the probability of the likelier of two classes does."""
    return column.numbers is not None and bool(column.numbers.min() >= 0.5 and column.numbers.max() <= 1.001)


def rise_together(schema: Schema, context: RuleContext, names: Sequence[str]) -> bool:
    """Return whether probabilities are all positively correlated, which those of two classes cannot be."""
    if not context.is_binary or context.options.scores == "raw" or not 1 < len(names) <= limits.MODELS:
        return False
    columns = [schema.profile[name] for name in names]
    values = [column.numbers for column in columns if column.is_in_unit_range and column.sample_distinct > 2]
    if len(values) < len(names) or len(columns[0].sample) < MIN_SURE:
        return False
    is_distribution = np.array(values).sum(axis=0).max() <= 1.02  # Of more classes than the truth has.
    return not is_distribution and bool(np.corrcoef(np.array(values)).min() > 0)


def predicted_labels(schema: Schema) -> Labels | None:
    """Return the sampled labels of the table's one prediction."""
    names = schema.columns("predicted")
    return schema.profile[names[0]].labels if len(names) == 1 else None


def _without_logits(fields: list[Field]) -> list[Field]:
    return [field for field in fields if "logit" not in field.columns[0].lower()] or fields


def _numbered(schema: Schema) -> list[Field]:
    """Find `prob_0, prob_1, …` where the truth has other names for the classes: a matrix that needs `--classes`."""
    if schema.likely("predicted"):
        return []
    indices = [str(k) for k in range(len(schema.free()))]
    groups = class_columns(schema.table, schema.free(), Classes(indices))
    counting = (group for group in groups if len(group) > 1 and list(group.values()) == indices[: len(group)])
    return [Field("score", tuple(group), "numbered like classes") for group in counting]


def _best_single_scores(schema: Schema, context: RuleContext, named: Sequence[Field]) -> list[Field]:
    """Choose among the columns that could each be the score of a binary task.

    The score is the column that varies and on which the prediction is a threshold. If there is none, all compete.
    """
    profile, predicted = schema.profile, predicted_labels(schema)
    taken = {field.columns[0] for field in named}
    others = [
        Field("score", (name,), "named like a score")
        for name in schema.rest()
        if name not in taken and names_an_output(name)
        if profile[name].is_in_unit_range and profile[name].has_fractions and profile[name].sample_distinct > 1
    ]
    if len(named) == 1 and not others:
        return list(named)
    varying = [field for field in named if profile[field.columns[0]].sample_distinct > 1]
    explaining = [
        [
            replace(field, reason="the prediction is a threshold on it")
            for field in group
            if _explains(field, schema, context)
        ]
        for group in (varying, others)
        if predicted
    ]
    if found := next(filter(None, explaining), None):
        return _distinct(schema, found)
    if predicted and varying:
        return _distinct(schema, varying)
    competitors = [field for field in others if not looks_like_confidence(profile[field.columns[0]])]
    found = _distinct(schema, [*(varying or named), *competitors])
    return found if named or len(found) > 1 else []


def _explains(field: Field, schema: Schema, context: RuleContext) -> bool:
    """Return whether the prediction is a threshold on a score. A few rows show that only in the usual direction."""
    predicted, values = predicted_labels(schema), schema.profile[field.columns[0]].numbers
    if predicted is None or values is None or not is_threshold_on(predicted, values):
        return False
    favoured = context.classes.find_all([predicted.names[predicted.codes[values.argmax()]]])[0]
    return follows_from(predicted, values) or favoured == usual_positive(context.classes)


def _distinct(schema: Schema, fields: Sequence[Field]) -> list[Field]:
    """Drop each score that restates a probability: as a percentage, a logit, a complement or under a rarer name."""
    kept: list[Field] = []
    for field in sorted(fields, key=lambda field: not schema.profile[field.columns[0]].is_in_unit_range):
        if not any(_restates(schema.profile[field.columns[0]], schema.profile[other.columns[0]]) for other in kept):
            kept.append(field)
    return kept


def _restates(column: ColumnProfile, other: ColumnProfile) -> bool:
    values, other_values = column.numbers, other.numbers
    if values is None or other_values is None or not (np.ptp(values) and np.ptp(other_values)):
        return False
    are_equals = column.is_in_unit_range and bool(SINGLE_SCORE.fullmatch(key(other.name))) <= bool(
        SINGLE_SCORE.fullmatch(key(column.name))
    )
    if not are_equals:
        values, other_values = (
            profile.sample.cast(float, strict=False).rank().to_numpy() for profile in (column, other)
        )
    return bool(abs(np.corrcoef(values, other_values)[0, 1]) > 0.9999)
