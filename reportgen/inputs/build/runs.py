"""Converts the predicted labels and scores of one run to a `Run` with class indices."""

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.study import Run, split_joined
from reportgen.inputs.ambiguity import with_option
from reportgen.inputs.build.encoding import class_of, counting_from_one, encode
from reportgen.inputs.build.run_context import RunContext
from reportgen.inputs.build.run_scores import read_confidence, with_scores
from reportgen.inputs.values.labels import Labels, is_index
from reportgen.records import replace
from reportgen.wording import quoted

MIN_ITEMS = 10
MAX_CLASSES = 100


def run_of(context: RunContext) -> Run:
    rows, task = context.rows, context.setup.task
    output = rows.output
    assert output is not None
    run = Run(rows.model, pairing=rows.pairing)
    labels = rows.predicted
    if labels and task.has_label_sets:
        labels = replace(labels, sets=True)
    if labels and not labels.sets and "" in labels.used():
        missing = labels.where("")
        case = "graded" if task.has_free_text and output.grade is not None else ""
        context.find("missing-answers", case, missing, items=int(missing.sum()))
        run = replace(run, unanswered=missing)
    if task.has_free_text:
        grades = {name: rows.values(values) for name, values in output.grades.items()}
        grade = None if output.grade is None else rows.values(output.grade)
        return replace(run, answers=labels, grade=grade, grades=grades)
    if labels:
        ranked = encode(rows.labels(output.ranked), context.setup.classes) if output.ranked else None
        run = replace(run, predicted=_predicted(context, labels), ranked=ranked)
        context.notes.extend([] if ranked is None else [f"top-{ranked.shape[1]} predictions"])
    if output.scores:
        return with_scores(context, output.scores, run)
    return replace(run, confidence=read_confidence(context, output.confidence, run)) if output.confidence else run


def _predicted(context: RunContext, labels: Labels) -> Array:
    classes = context.setup.classes
    found = class_of(labels, classes)
    unknown = [label for label, k in found.items() if k is None]
    if len(unknown) == len(found) and (found or not labels.sets):
        raise context.role_mismatch(
            f"no prediction is one of the classes. The model predicts {quoted(found) or 'nothing'}, but "
            f"the classes are {quoted(classes.names)}. If the predictions or the true labels are indices, give their "
            "names with --classes."
        )
    if normalized := {
        label: classes.names[k] for label, k in found.items() if k is not None and classes.is_normalized(label)
    }:
        context.find("labels-tidied", written=list(normalized), read=list(normalized.values()))
    predicted = encode(labels, classes)
    if unknown:
        _check_offset(context, labels, predicted)
        _check_synonyms(context, labels, predicted)
        lost = set(unknown)
        where = np.array([not lost.isdisjoint(split_joined(name)) for name in labels.names])[labels.codes]
        context.find("unknown-label", where=where, labels=unknown, items=int(where.sum()))
    return predicted


def _check_offset(context: RunContext, labels: Labels, predicted: Array) -> None:
    """Raise an error if the predictions fit far better when shifted by one.

    If the truth counts from 1 and the predictions from 0, a good model would otherwise look like a very bad one.
    """
    if labels.sets or not all(map(is_index, labels.members())):
        return
    classes, truth = context.setup.classes, context.truth
    for step in (1, -1):
        shifted = Labels(labels.codes, [str(int(name) + step) if is_index(name) else name for name in labels.names])
        fits = None not in class_of(shifted, classes).values()
        if fits and (encode(shifted, classes) == truth).mean() > 2 * (predicted == truth).mean():
            raise context.role_mismatch(
                f"the predictions fit the true labels only after adding {step}, so one of "
                "them counts from 0 and the other from 1. Renumber one of them. If the true labels count from 1, "
                "you can list them with --classes instead.",
                *counting_from_one(classes),
            )


def _check_synonyms(context: RunContext, labels: Labels, predicted: Array) -> None:
    """Raise an error if a class is never predicted, and most items of a class are given one unknown label."""
    classes, truth = context.setup.classes, context.truth
    if labels.sets or context.options.task != "auto":
        return
    sizes, is_unknown = np.bincount(truth, minlength=len(classes)), (predicted == len(classes)) & ~labels.where("")
    never = np.flatnonzero((np.bincount(predicted, minlength=len(classes))[: len(classes)] == 0) & (sizes >= MIN_ITEMS))
    pairs = [(k, k) for k in never[:MAX_CLASSES].tolist()]
    # Anomaly detectors predict 1 for normal.
    for k, true in pairs + [(k, 1 - k) for k, _ in pairs if len(classes) == 2]:
        counts = np.bincount(labels.codes[is_unknown & (truth == true)], minlength=1)
        if 2 * counts.max() > sizes[true]:
            listing = with_option("classes", ",".join(classes.names), is_guess=True)
            raise context.role_mismatch(
                f"the class {classes.names[k]!r} is never predicted, and most items of "
                f"{classes.names[true]!r} are predicted as {labels.names[int(counts.argmax())]!r}, which is not a "
                "class. If the predictions and the true labels name the classes differently, use the same names in "
                "both. If the predictions really are incorrect, add --task multiclass.",
                *([listing] if len(classes) <= MAX_CLASSES else []),
            )
