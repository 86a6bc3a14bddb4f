"""Precision against recall, both against the threshold, and ROC."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from reportgen.content.blocks import (
    LEADERS,
    Cell,
    Chart,
    Column,
    Dots,
    Explorer,
    Figure,
    Line,
    Row,
    Section,
    Table,
)
from reportgen.content.context import Context, figure_of, first_run_note, lacking, notes
from reportgen.content.numbers import axis_over, percent, unit_axis
from reportgen.core.outcomes.curves import Curve
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, listed

PAGE_CURVES = 6_000  # Over all models and classes.
ADVICE = "Save a score for every class to get threshold curves."
COLUMNS = ("Threshold", "Caught", "Missed", "False alarms", "Rightly passed", "Precision, %", "Recall, %", "F1, %")


def section(context: Context) -> Section | None:
    result = context.result
    scored = [model for model in result.models if model.curves]
    if result.task == "exact-match":
        return None
    if not scored:
        return Section("Thresholds", ADVICE)
    first, names = scored[0], context.classes if result.positive is None else [context.classes[result.positive]]
    offered = [k for k, curve in enumerate(first.curves) if curve.positives and curve.negatives]
    if not offered:
        return Section("Thresholds", "Curves need both positive and negative items, and this test set has one kind.")
    weakest = sorted(offered, key=lambda k: first.per_class["average_precision"].value[k]) if offered[1:] else offered
    offered, opening = sorted(weakest[:PAGE_CURVES]), weakest[0]
    scored = scored[: max(1, PAGE_CURVES // len(offered))]
    data = {
        "classes": [names[k] for k in offered],
        "opening": offered.index(opening),
        "sizes": [[first.curves[k].positives, first.curves[k].negatives] for k in offered],
        "columns": COLUMNS,
        "models": [_curves(context, model, offered) for model in scored],
    }
    name = context.spoken(opening if result.positive is None else result.positive)
    figure, table = _figure(context, scored, opening, name), _table(context, scored[:LEADERS], opening, name)
    are_all = len(scored) == sum(bool(model.curves) for model in result.models)
    missing = lacking(context, scored, ADVICE if are_all else "Curves are kept for the leading models.")
    remarks = notes(missing, first_run_note(scored, "curves are"), _chosen(context, scored))
    lead = _lead(first, opening, f"{name}, its hardest class," if offered[1:] else name)
    return Section("Thresholds", lead, [Explorer("thresholds", [table, figure], figure, data), *remarks])


def _curves(context: Context, model: Standing, offered: Sequence[int]) -> dict[str, Any]:
    curves = [model.curves[k] for k in offered]
    return {
        "model": context.index[model.name],
        "probabilities": model.are_probabilities,
        "curves": [[curve.thresholds.tolist(), curve.hits.tolist(), curve.alarms.tolist()] for curve in curves],
        "start": [_start(model, k) for k in offered],
    }


def _lead(model: Standing, k: int, name: str) -> str:
    curve, at = model.curves[k], _start(model, k)
    return (
        f"Above {curve.thresholds[at]:.6g}, {model.name} catches {curve.hits[at]:,} of the "
        f"{counted(curve.positives, 'item')} of {name} and raises {counted(int(curve.alarms[at]), 'false alarm')}."
    )


def _chosen(context: Context, models: Sequence[Standing]) -> str:
    rule = context.result.settings.threshold
    if rule and (sources := dict.fromkeys(t.chosen_on for model in models for t in model.thresholds if t.chosen_on)):
        return f"Thresholds were chosen on {listed(sources)} by {rule.text}."
    if raw := [model.name for model in models if not model.are_probabilities and not model.thresholds]:
        return f"The raw scores of {listed(raw)} have no natural threshold, so the one with the best F1 here is marked."
    return ""


def _start(model: Standing, k: int) -> int:
    """The threshold in use, or else one half, or for raw scores the best F1."""
    curve = model.curves[k]
    if not model.thresholds and not model.are_probabilities:
        return int(curve.f1.argmax())
    return int(np.abs(curve.thresholds - (model.thresholds[0].values[k] if model.thresholds else 0.5)).argmin())


def _marks(context: Context, models: Sequence[Standing], k: int, *roles: str) -> list[Line | Dots]:
    """For each model and role, its line and its operating point."""
    marks: list[Line | Dots] = []
    for model, role in product(models, roles):
        curve, index, at = model.curves[k], context.index[model.name], _start(model, k)
        precision, recall, fallout = curve.precision, curve.recall, curve.false_positive_rate
        x = {"pr": recall, "roc": fallout}.get(role, curve.thresholds)
        y = precision if role in ("pr", "precision") else recall
        known, own = ~np.isnan(y), [] if np.isnan(y[at]) else [at]
        line = ([1.0, *each[known].tolist(), 0.0] if role == "roc" else each[known].tolist() for each in (x, y))
        marks.append(Line(next(line), next(line), index, role == "recall", role))
        marks.append(Dots(x[own].tolist(), y[own].tolist(), index, role=role))
    return marks


def _figure(context: Context, models: Sequence[Standing], k: int, name: str) -> Figure:
    curve = models[0].curves[k]
    chance = curve.positives / (curve.positives + curve.negatives)
    on_one_scale = [model for model in models if model.are_probabilities]  # Raw scores would squash them.
    cuts = np.concatenate([model.curves[k].thresholds for model in models])
    threshold = unit_axis("Threshold") if on_one_scale else axis_over("Threshold", cuts.min(), cuts.max())
    precision, recall, fallout = map(unit_axis, ("Precision", "Recall", "False positive rate"))
    pr = [Line([0, 1], [chance, chance], thin=True, role="chance"), *_marks(context, models, k, "pr")]
    both = _marks(context, on_one_scale or models, k, "precision", "recall")
    roc = [Line([0, 1], [0, 1], thin=True), *_marks(context, models, k, "roc")]
    flagged = f"{name} against the rest" if context.result.positive is None else name
    return figure_of(
        f"Flagging {flagged} when its score exceeds a threshold. Marks show the table's; the grey line is guessing.",
        Chart("precision-recall", "Precision against recall", recall, precision, pr),
        Chart(
            "threshold", "Both against the threshold", threshold, unit_axis("Precision (thick), recall (thin)"), both
        ),
        Chart("roc", "ROC", fallout, recall, roc),
    )


def _table(context: Context, models: Sequence[Standing], k: int, name: str) -> Table:
    rows = [
        Row([context.name_cell(m.name), *_counts(m.curves[k], _start(m, k))], context.index[m.name]) for m in models
    ]
    return Table(
        f"Exact counts for {name} at the marked thresholds.", [Column("Model", "name"), *map(Column, COLUMNS)], rows
    )


def _counts(curve: Curve, at: int) -> list[Cell]:
    hits, alarms = int(curve.hits[at]), int(curve.alarms[at])
    counts = hits, curve.positives - hits, alarms, curve.negatives - alarms
    rates = [*(rate[at] for rate in (curve.precision, curve.recall)), curve.f1[at]]
    return [
        Cell(f"{curve.thresholds[at]:.15g}"),
        *(Cell(f"{n:,}") for n in counts),
        *(Cell("–" if np.isnan(r) else percent(r)) for r in rates),
    ]
