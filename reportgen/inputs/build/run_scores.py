"""Converts a run's scores to a column per class, or to its confidence in the predicted label."""

from collections import Counter

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Scores
from reportgen.core.study import Run
from reportgen.errors import InputError
from reportgen.inputs.ambiguity import RoleMismatchError
from reportgen.inputs.build.encoding import counting_from_one
from reportgen.inputs.build.outputs import ScoreColumns
from reportgen.inputs.build.run_context import RunContext
from reportgen.inputs.resolve.score_kinds import SLACK
from reportgen.records import replace
from reportgen.wording import quoted


def read_confidence(context: RunContext, columns: ScoreColumns, run: Run) -> Array | None:
    assert run.predicted is not None
    rows, name = context.rows, columns.columns[0]
    values = Scores(columns.matrix, "raw", rows.indices).read()[:, 0]
    values = np.where(np.isnan(values) & (run.predicted == len(context.setup.classes)), 0, values)
    if not np.isfinite(values).all():
        item = int(np.isfinite(values).argmin())
        problem = "NaN or empty" if np.isnan(values[item]) else "infinite"
        raise InputError(f"{rows.place(item)}: the confidence in {name!r} is {problem}. Correct it, or drop the row.")
    if values.min() < -SLACK or values.max() > 1 + SLACK:
        if context.options.scores != "probabilities" or values.min() < 0 or values.max() > 100:
            context.find("not-probabilities", "confidence")
            return None
        values = values / 100
    context.notes.append(f"{name} is the probability of the predicted class")
    return values


def with_scores(context: RunContext, columns: ScoreColumns, run: Run) -> Run:
    setup = context.setup
    scores = Scores(columns.matrix, columns.kind, context.rows.indices, scale=columns.values.scale)
    if columns.width > 1:
        scores = replace(scores, columns=_column_of_each_class(context, columns))
    elif setup.positive is None:
        raise context.role_mismatch(
            f"there is one score column, but the task is {setup.task}. A single score suits only two classes. "
            "Save a score per class, or the predicted label."
        )
    elif columns.labels and setup.classes.find_all(columns.labels)[0] != setup.positive:
        values = scores.read()
        scores = Scores(InMemory((1 - values).round(15) if columns.kind == "probabilities" else -values), columns.kind)
        context.notes.append("the score is for the negative class, so it was reversed")
    if setup.task.has_label_sets and run.predicted is None and columns.values.are_indicators:
        context.notes.append("scores of 0 and 1 read as predicted labels")
        return replace(run, predicted=scores.per_item(context.workers, _decisions_block)[0])
    context.notes.append(f"scores read as {'percentages' if columns.values.scale != 1 else columns.kind}")
    if columns.values.is_assumed:
        context.find("assumed-logits", function="sigmoid" if setup.task.has_label_sets else "softmax")
    if columns.kind == "raw":
        context.find("not-probabilities", "" if context.options.scores == "auto" else "stated")
    return replace(run, scores=scores)


def _decisions_block(block: Scores) -> list[Array]:
    return [np.pad(block.read() == 1, ((0, 0), (0, 1)))]


def _column_of_each_class(context: RunContext, columns: ScoreColumns) -> Array | None:
    """Return each class's column, or -1 if it has no column and no true item. Return None if they are in order."""
    classes, truth = context.setup.classes, context.truth
    position = np.full(len(classes), -1)
    position[_class_of_each_column(context, columns)] = np.arange(columns.width)
    if (position < 0).any():
        present = np.flatnonzero(truth.any(axis=0) if truth.ndim == 2 else np.bincount(truth))
        if lost := [classes.names[k] for k in present if position[k] < 0]:
            raise _no_column(context, columns, lost)
    return None if np.array_equal(position, np.arange(columns.width)) else position


def _no_column(context: RunContext, columns: ScoreColumns, lost: list[str]) -> RoleMismatchError:
    source, width = context.rows.source, columns.width
    if columns.labels is not None:
        message = f"{source} has no score column for the true label {quoted(lost)}. Save one for every class."
        return RoleMismatchError(message, source=source)
    message = (
        f"{source} has {width:,} unnamed score columns, which are read as the classes 0 to {width - 1}. No column is "
        f"left for the true label {quoted(lost)}. Name the columns in order with --classes."
    )
    return RoleMismatchError(message, *counting_from_one(context.setup.classes), source=source)


def _class_of_each_column(context: RunContext, columns: ScoreColumns) -> list[int]:
    classes, source = context.setup.classes, context.rows.source
    if columns.labels is None and classes.declared:
        if columns.width != len(classes):
            raise InputError(
                f"{source} has {columns.width:,} score columns, but --classes has {len(classes):,} names. Give one "
                "name for each column, in order."
            )
        return list(range(columns.width))
    labels = columns.labels_or(context.setup.class_order)
    found = classes.find_all(labels)
    counts = Counter(found)
    if stray := [label for label, k in zip(labels, found, strict=True) if k is None or counts[k] > 1]:
        raise InputError(
            f"{source}: the score column for {quoted(stray)} matches no class, or the same class as another column. "
            "Give each class one column that is named after it, or list all classes with --classes."
        )
    return [k for k in found if k is not None]
