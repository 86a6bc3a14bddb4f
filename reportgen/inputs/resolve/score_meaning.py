"""Decides whether score columns hold a score per class, or the confidence in the predicted labels."""

from collections.abc import Iterator

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import Matrix, Scores
from reportgen.core.workers import Workers
from reportgen.inputs.columns import read_top_k
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.ranked import repeats_a_class
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.table import first_rows
from reportgen.inputs.values.agreement import follows_from, is_threshold_on
from reportgen.inputs.values.cells import as_lists, holds_lists_of_lists
from reportgen.records import replace

SORTED_ROWS = 20  # With this many distinct rows, scores are not all sorted by chance.


def with_scores_interpreted(schema: Schema, context: RuleContext) -> Schema:
    """Turn scores into a confidence, or the reverse, where their values and the prediction leave no doubt."""
    if not schema.has("predicted", "ranked") or context.is_multilabel:
        schema = replace(schema, fields=tuple(field for field in schema.fields if field.role != "confidence"))
    for field in [] if context.is_multilabel else schema.fields:
        if field.role == "score" or (field.role == "confidence" and field.tier == "name" and not schema.has("score")):
            matrix = schema.table.matrix(field.columns)
            if matrix.shape[1] == 1:
                found = [_single_score(schema, context, field)]
            elif names := schema.table.class_names.get(field.columns[0]):
                found = [replace(field, classes=tuple(names))]
            else:
                found = _sorted_scores(schema, context, field, matrix)
            schema = schema.replacing(field, *found)
    return schema


def _single_score(schema: Schema, context: RuleContext, field: Field) -> Field:
    """Decide whether one score beside a prediction is a class's score or a confidence. A threshold shows the class."""
    labels = [f.columns[0] for f in schema.fields if f.role in ("predicted", "ranked") and f.model == field.model]
    confidence = replace(field, role="confidence", classes=None)
    if not labels or not context.is_binary or context.options.task == "multiclass":
        return confidence if labels else field
    column = schema.profile[field.columns[0]]
    predicted, values = schema.profile[labels[0]].labels, column.numbers
    if predicted is None or values is None or field.classes:
        return field
    favoured = predicted.names[predicted.codes[values.argmax()]]
    if follows_from(predicted, values) and context.are_classes(predicted.members()):
        return replace(field, role="score", classes=(favoured,))
    if "logit" in column.name.lower() or context.options.scores in ("logits", "raw"):
        return field
    is_percentage = values.min() >= 50 and values.max() <= 100 and not is_threshold_on(predicted, values)
    is_confidence = (values.min() >= 0.5 and values.max() <= 1.001) or (is_percentage and len(predicted.used()) > 1)
    return confidence if is_confidence else field


def _sorted_scores(schema: Schema, context: RuleContext, field: Field, matrix: Matrix) -> list[Field]:
    """Recognize scores that decrease along every row, as `topk` gives them. They belong to ranks, not to classes."""
    width = matrix.shape[1]
    if field.role != "score" or field.model or not _decrease(first_rows(matrix)).all():
        return [field]
    reason = "the scores decrease along every row, so the first belongs to the top prediction"
    confidence = replace(field, role="confidence", classes=None, reason=reason)
    if not schema.has("ranked") and (names := next(_unused_rankings(schema, context, width), None)):
        return [Field("ranked", tuple(names), "a label for each of the sorted scores", tier="values"), confidence]
    if field.classes is None and schema.has("ranked"):
        ranks = read_top_k(schema.table.head(), schema.columns("ranked")).codes.shape[1]
        return [confidence if ranks == width or (ranks == 1 and width > 2) else field]
    # If the columns were classes, the first class would always be predicted.
    varies = any(schema.profile[name].sample_distinct > 1 for name in schema.columns("predicted"))
    return [confidence if field.classes is None and width > 2 and varies else field]


def _decrease(values: Array) -> Array:
    """Return for each row whether no score is above the one before it."""
    return np.asarray(~(values[:, 1:] > values[:, :-1]).any(axis=1))


def is_sorted_throughout(matrix: Matrix) -> bool:
    """Return whether three or more scores fall along every row, in too many rows for chance."""
    head = first_rows(matrix)
    if matrix.shape[1] < 3 or not _decrease(head).all() or len(np.unique(head, axis=0)) < SORTED_ROWS:
        return False
    return bool(Scores(matrix, "raw").per_item(Workers(), lambda block: [_decrease(block.read())])[0].all())


def _unused_rankings(schema: Schema, context: RuleContext, width: int) -> Iterator[list[str]]:
    """Yield the free columns that name this many classes per item: `index_0, index_1, …`, or one column of lists."""
    head = schema.table.head()
    families: dict[str, list[str]] = {}
    for name in schema.rest():
        families.setdefault(name.rstrip("0123456789"), []).append(name)
    for names in families.values():
        if len(names) != width or not all(map(head.is_flat, names)):
            names, lists = names[:1], as_lists(head.series(names[0]))
            if lists is None or holds_lists_of_lists(lists):
                continue
        labels = read_top_k(head, names)
        names_classes = any(k is not None for k in context.classes.find_all(labels.names))
        are_scores = any(label.replace(".", "", 1).isdigit() and "." in label for label in labels.names)
        fits = labels.codes.shape[1] == width and names_classes and not are_scores
        if fits and not repeats_a_class(schema, context, names):
            yield names
