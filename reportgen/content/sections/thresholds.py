"""Precision against recall, both against the threshold, and ROC."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.content import cross_fitting, decisions, periods
from reportgen.content.blocks import Block, Explorer, Section
from reportgen.content.charts import axis_over, share_axis
from reportgen.content.context import Context, capitalized
from reportgen.content.figure_blocks import LEADERS, Axis, Chart, Figure, Series, Stack
from reportgen.content.sections import averaged_curves, coverage, decision_curves
from reportgen.content.table_blocks import Cell, Column, Table
from reportgen.content.tables import count_cell, model_table, share_cell
from reportgen.content.text_blocks import Text
from reportgen.core.outcomes.curves import Curve
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.rounding import count, exact
from reportgen.wording import counted

PAGE_CURVES = 6_000  # Over all models and classes.
POOLED_CURVES = (
    "Each curve combines the predictions of the folds. The reported ROC AUC and average precision are means over "
    "folds, so they can differ from the areas under the curves."
)
ONE_VERSUS_REST = (
    "These counts can differ from the confusion matrix, which assigns each item to its highest-scoring class."
)
COUNTS = ("TP", "FN", "FP", "TN")


def section(context: Context) -> Section | None:
    result = context.result
    scored, room = [model for model in context.models if model.curves], int(PAGE_CURVES * result.settings.budget_share)
    offered = hardest_first(scored[0])[:room] if scored else []
    confident = [model for model in context.models if model.answered]
    if not offered:
        remarks = context.left_out(confident, "This needs a confidence for each prediction.")
        return Section("Thresholds", [*coverage.blocks(context, confident), *remarks]) if confident else None
    models, k = scored[: room // len(offered)], offered[0]
    why = "Curves need a score for every class."
    why = why if len(models) == len(scored) else f"The page holds curves for the {len(models)} leading models."
    data = {
        "classes": [_class_of(context, column) for column in offered],  # The hardest comes first.
        "sizes": [[models[0].curves[column].positives, models[0].curves[column].negatives] for column in offered],
        "models": [_curves(context, model, offered) for model in models],
        "origin": _origin(context, models),
        "opensOn": next(iter(decision_curves.asked_views(context)), "pr"),
        "isBinary": result.test_set.positive is not None,
        "assumedPositive": result.test_set.assumed_positive,
        "currency": result.test_set.metadata.currency,
        "plainCosts": result.test_set.trivial_costs,
    }
    lead = Text(_lead(context, models[0], k, is_hardest=len(offered) > 1))
    still: list[Block] = [
        lead,
        *decision_curves.figures(context, models[:LEADERS]),
        _figure(context, models[:LEADERS], k),
    ]
    still += [] if decisions.has_counts(context) else [_table(context, models, k)]
    still += coverage.blocks(context, confident) if confident and context.asks_for("aurc") else []
    explorer = Explorer("thresholds", still, data)
    remarks = [
        *context.left_out(models, why),
        *context.about_runs(models, "the curves and counts in this section use only the first {run}"),
    ]
    remarks += [Text(scale, "note")] if (scale := decisions.scale_of_thresholds(context)) else []
    remarks += [Text(ONE_VERSUS_REST, "note")] * result.test_set.task.ranks_classes
    remarks += [Text(POOLED_CURVES, "note")] if result.test_set.cross_validation else []
    return Section(
        "Thresholds", [*map(Text, _differences(context)), explorer, *remarks, *averaged_curves.blocks(context)]
    )


def _differences(context: Context) -> list[str]:
    """Return why this section's counts differ from the leaderboard's, if they do."""
    rule, reasons = context.result.settings.threshold, []
    if cross_fitting.models_of(context):
        reasons.append(
            f"In this section, {cross_fitting.subject(context, 'the curves and counts')} are in-sample: one threshold "
            "is applied to the items that it was chosen on. The leaderboard and the confusion matrix are cross-fitted, "
            "so their counts can differ."
        )
    if rule and rule.period:
        marked = " The marked threshold flags about as many items in total." * (not rule.has_one_value)
        reasons.append(
            f"Unlike the leaderboard, this section does not apply the capacity per {periods.name_of(context)}.{marked}"
        )
    return reasons


def hardest_first(model: ModelResult) -> list[int]:
    """Return a model's score columns that have both positives and negatives, lowest average precision first."""
    columns = [k for k, curve in enumerate(model.curves) if curve.positives and curve.negatives]
    over_runs = model.per_class.get("average_precision")  # Absent unless every run has scores.
    return sorted(columns, key=lambda k: over_runs.value[k] if over_runs else model.curves[k].average_precision)


def _class_of(context: Context, column: int) -> int:
    """Return the class of a score column. A binary task has only the positive class's column."""
    return column if context.test_set.positive is None else context.test_set.positive


def _curves(context: Context, model: ModelResult, offered: Sequence[int]) -> dict[str, Any]:
    curves = [model.curves[k] for k in offered]
    return {
        "model": context.name(model).id,
        "areProbabilities": model.are_probabilities,
        "curves": [[curve.thresholds, curve.tp, curve.fp] for curve in curves],
        "costs": curves[0].costs,
        "answered": coverage.data(context, model),
        "starts": [_start(model, curve) for curve in curves],
        "slacks": [curve.slack for curve in curves],
        "bends": [[round(end, 2) for end in _bend(curve)] for curve in curves],
    }


def _start(model: ModelResult, curve: Curve) -> int:
    """Return the index of the threshold in use, or else of 0.5, or for raw scores of the highest F1."""
    if curve.in_use is not None:
        return curve.in_use
    return int(np.abs(curve.thresholds - 0.5).argmin() if model.are_probabilities else curve.f1.argmax())


def _bend(curve: Curve) -> tuple[float, float]:
    """Return the lowest precision and recall, and the highest false positive rate, that show a curve's bend.

    All are percentages. A good model's curve bends so close to the corner that full axes would hide it.
    """
    best = int(curve.f1.argmax())
    tp, fp = curve.tp[best].item(), curve.fp[best].item()
    shortfall = max(1 - tp / max(curve.positives, tp + fp), 1 / 60)  # Of the lower of recall and precision.
    if shortfall > 0.25:
        return 0, 100
    fp = curve.fp[curve.tp >= (1 - shortfall / 6) * curve.positives].min(initial=curve.negatives)
    return 100 - 300 * shortfall, min(max(200 * float(fp) / curve.negatives, 0.5), 100)


def _lead(context: Context, model: ModelResult, k: int, *, is_hardest: bool) -> str:
    curve = model.curves[k]
    index, name = _start(model, curve), context.class_phrase(_class_of(context, k))
    hardest = f"For {context.name(model)}, {name} has the lowest average precision. " * is_hardest
    found = f"{count(curve.tp[index])} of the {counted(curve.positives, 'item')} of {name}"
    threshold = exact(curve.thresholds[index]) + " (in-sample)" * bool(model.decisions.in_sample)
    condition = f"at threshold {threshold}"
    if context.test_set.task.ranks_classes:
        condition = f"if {name} is predicted whenever its score exceeds {threshold}"
    opening = capitalized(f"in the first {context.run_noun}, " * (model.runs > 1) + condition)
    false_positives = counted(curve.fp[index], "false positive")
    return f"{hardest}{opening}, {context.name(model)} finds {found}, with {false_positives}."


def _origin(context: Context, models: Sequence[ModelResult]) -> str:
    """Return a sentence on how the initially marked thresholds were chosen."""
    if origin := decisions.origin(context):
        in_sample = f" {cross_fitting.subject(context, 'These counts')} are in-sample."
        return origin + in_sample * bool(cross_fitting.models_of(context))
    if any(not model.are_probabilities and not model.thresholds for model in models):
        return "Raw scores have no natural threshold, so the one with the highest F1 on these items is marked."
    return ""


def _series(context: Context, models: Sequence[ModelResult], k: int, across: str, up: str) -> list[Series]:
    """Return each model's line and operating point. `across` and `up` name attributes of a curve."""
    series = []
    for model in models:
        curve, name = model.curves[k], context.name(model)
        x, y = getattr(curve, across) * (1 if across == "thresholds" else 100), 100 * getattr(curve, up)
        known, index = ~np.isnan(y), _start(model, curve)
        corner = [100] if across == "false_positive_rate" else []  # Where every item is flagged.
        series += [
            Series(corner + x[known].tolist(), corner + y[known].tolist(), name),
            *([Series([x[index]], [y[index]], name, "point")] if known[index] else []),
        ]
    return series


def _figure(context: Context, models: Sequence[ModelResult], k: int) -> Figure:
    curve, points = models[0].curves[k], _series(context, models, k, "recall", "precision")
    roc = [Series([0, 100], [0, 100]), *_series(context, models, k, "false_positive_rate", "recall")]
    floors, reaches = zip(*(_bend(model.curves[k]) for model in models), strict=True)
    floor = min([*floors, *(value for line in points if line.style == "point" for value in (*line.x, *line.y))])
    reach = max([*reaches, *(line.x[0] for line in roc if line.style == "point")])
    precision, recall = (_axis_from(context.of_positive(title), floor) for title in ("Precision", "Recall"))
    fpr_axis = share_axis(context.of_positive("False positive rate"), [0, reach])
    chance = 100 * curve.positives / (curve.positives + curve.negatives)
    name = context.class_in_sentence(_class_of(context, k)) + " against the rest" * (context.test_set.positive is None)
    caption = f"Precision, recall and ROC curves for {name}. Markers show each model's threshold."
    caption += " The axes are zoomed in." if floor else " Grey lines are chance level."
    caption += f" {context.synonyms}".rstrip()
    if len({model.are_probabilities for model in models}) > 1:
        caption += " The middle panel omits the models whose scores are not probabilities."
    return Figure(
        caption,
        [
            Chart(
                "precision-recall",
                "Precision-recall curve",
                recall,
                precision,
                [Series([0, 100], [chance] * 2), *points],
            ),
            _by_threshold(context, models, k, precision),
            Chart("roc", "ROC curve", fpr_axis, recall, roc),
        ],
    )


def _axis_from(title: str, floor: float) -> Axis:
    """Return a percentage axis from `floor` to 100."""
    axis = share_axis(title, [floor, 100])
    return replace(axis, low=floor, ticks=[tick for tick in axis.ticks if tick[0] >= floor])


def _by_threshold(context: Context, models: Sequence[ModelResult], k: int, rate: Axis) -> Stack:
    """Return charts of precision and recall against the threshold, for class `k`.

    Raw scores would squash the range of probabilities, so they are drawn only if no model has probabilities.
    """
    models = [model for model in models if model.are_probabilities] or models
    ends = [float(end) for model in models for end in model.curves[k].thresholds[[0, -1]]]
    title = context.of_positive("Threshold")  # The two vertical axes are too short for a class's name.
    x = axis_over(title, [0, 1] if models[0].are_probabilities else ends)
    y = replace(rate, ticks=rate.ticks[::-1][:: 2 if len(rate.ticks) > 4 else 1])
    axes = {key: replace(y, title=key.capitalize()) for key in ("precision", "recall")}
    charts = [
        Chart(key, key, x, axis, _series(context, models, k, "thresholds", key), height=7.7)
        for key, axis in axes.items()
    ]
    return Stack("threshold", "Precision and recall by threshold", charts)


def _table(context: Context, models: Sequence[ModelResult], k: int) -> Table:
    def cells(model: ModelResult) -> list[Cell]:
        curve = model.curves[k]
        index = _start(model, curve)
        tp, fp, threshold = curve.tp[index].item(), curve.fp[index].item(), float(curve.thresholds[index])
        counts = tp, curve.positives - tp, fp, curve.negatives - fp
        rates = (share_cell(rate[index]) for rate in (curve.precision, curve.recall, curve.f1))
        return [Cell(exact(threshold), threshold), *map(count_cell, counts), *rates]

    columns = [
        *map(Column, ("Threshold", *COUNTS)),
        *(Column(context.of_positive(rate), unit="%") for rate in ("Precision", "Recall", "F1")),
    ]
    caption = (
        f"True positives (TP), false negatives (FN), false positives (FP) and true negatives (TN) for "
        f"{context.class_in_sentence(_class_of(context, k))}, at the marked thresholds."
    )
    return model_table(context, caption, models, columns, cells, note=_origin(context, models))
