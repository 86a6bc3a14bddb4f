"""Detects scores that may not belong to the classes that they are assigned to."""

import numpy as np

from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate, RoleMismatchError, with_option, with_role
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.score_meaning import SORTED_ROWS, is_sorted_throughout
from reportgen.inputs.resolve.scores import looks_like_confidence, predicted_labels, rise_together
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.values.agreement import separation
from reportgen.inputs.values.classes import usual_positive
from reportgen.records import replace
from reportgen.wording import quoted

MIN_ROWS = 20


def scores_without_classes(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect scores without a prediction column that seem to belong to the predicted labels, not to the classes."""
    field, source = schema.field("score"), schema.table.source
    if field is None or schema.has("predicted", "ranked") or context.is_multilabel:
        return None
    matrix, column = schema.table.matrix(field.columns), schema.profile[field.columns[0]]
    if matrix.shape[1] == 1 and len(context.classes) > 2:
        return RoleMismatchError(
            f"{source}: there is one score column, but there are {len(context.classes):,} classes. A single score "
            "suits only two classes. Save a score per class, or name the predicted label with --column "
            "predicted=NAME. If the prediction is continuous, the task is regression, which is out of scope."
        )
    if schema.is_flagged("score"):
        return None
    as_they_are = Candidate([field], is_guess=True)
    if is_sorted_throughout(matrix):
        return RoleMismatchError(
            f"{source}: the scores are sorted in every row, so their classes are unknown. Save them in the order of "
            "the classes, or save the labels that they belong to. If they are already in the order of the classes, "
            "add --column score=NAME.",
            as_they_are,
        )
    are_probabilities = "logit" not in column.name.lower() and context.options.scores in ("auto", "probabilities")
    if matrix.shape[1] > 1 or field.classes or not (are_probabilities and looks_like_confidence(column)):
        return None
    labels = [schema.profile[name] for name in schema.rest()[:50] if context.class_share(schema.profile[name]) == 1]
    predicted = next((candidate.name for candidate in labels if candidate.sample_distinct > 1), None)
    if predicted is None and column.sample_distinct < SORTED_ROWS:
        return None
    return RoleMismatchError(
        f"{source}: the score never falls below 0.5, so it may be the probability of the predicted class. If it is, "
        f"add --column predicted={predicted or 'NAME'}. If it is the positive class's probability, add --column "
        f"score={column.name}.",
        as_they_are,
    )


def scores_of_several_models(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect columns such as `pred_0` and `pred_1` that are named after classes, but behave like models."""
    field, source = schema.field("score"), schema.table.source
    if field is None or field.tier in ("flag", "layout") or not rise_together(schema, context, field.columns):
        return None
    return AmbiguousInputError(
        f"{source}: {quoted(field.columns)} are named after classes, but they are positively correlated, so each may "
        "be one model's score. If so, name them with --column score=NAME. If they are the classes' scores, add "
        "--scores raw.",
        with_role("score", *field.columns, reason="one for each model"),
        with_option("scores", "raw"),
    )


def contradicting_scores(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect a prediction that cannot have come from the scores, which means that one of them has another role."""
    predicted, source = predicted_labels(schema), schema.table.source
    field = schema.field("score") or schema.field("confidence")
    if predicted is None or field is None or field.tier in ("flag", "layout") or context.is_multilabel:
        return None
    classes = np.array([-1 if k is None else k for k in context.classes.find_all(predicted.names)])[predicted.codes]
    values = schema.profile.sampled(schema.table.matrix(field.columns))
    if field.role == "confidence":
        positive = usual_positive(context.classes) if context.is_binary else None
        against = values[classes == 1 - positive, 0] if positive is not None else values[:0, 0]
        if not len(against) or not (against.max() <= 0.5 and against.min() < 0.5):
            return None
        return AmbiguousInputError(
            f"{source}: {field.columns[0]!r} is under 0.5 wherever the negative class is predicted. If it is the "
            "positive class's probability, add --column score=NAME. If it is the probability of the predicted "
            "class, add --column confidence=NAME.",
            *(Candidate([replace(field, role=role)]) for role in ("score", "confidence")),
        )
    if (classes >= 0).sum() < MIN_ROWS or _agree(field, values[classes >= 0], classes[classes >= 0], context):
        return None
    return AmbiguousInputError(
        f"{source}: the prediction in {schema.columns('predicted')[0]!r} does not agree with the scores in "
        f"{field.columns[0]!r}, so they may come from different models. To use both, name the scores with --column "
        "score=NAME. To ignore one of them, add --column score= or --column predicted= (an empty value).",
        with_role("score"),
        with_role("predicted", is_guess=True),
        Candidate([field], is_guess=True),
    )


def _agree(field: Field, values: np.ndarray, predicted: np.ndarray, context: RuleContext) -> bool:
    """Return whether most predictions have the top score or, with two classes, rise with the score."""
    named = context.classes.find_all(field.classes) if field.classes else list(range(values.shape[1]))
    if not np.isfinite(values).all() or None in named:
        return True  # These problems are reported elsewhere.
    if not context.is_binary:
        is_comparable = field.classes is not None or context.classes.declared or context.are_classes(["0"])
        return not is_comparable or bool((np.array(named)[values.argmax(axis=1)] == predicted).mean() >= 0.5)
    is_known = field.classes is not None or (values.shape[1] > 1 and context.classes.declared)
    margin = values[:, -1] - (values[:, 0] if values.shape[1] > 1 else 0)
    fit = separation(predicted == (named[-1] if is_known else 1), margin)
    return fit is None or np.ptp(margin) == 0 or (fit.strength if is_known else abs(fit.strength)) >= 0.5
