"""Precision against recall, both against the threshold, and ROC."""

from collections.abc import Sequence

import numpy as np

from reportgen.content.blocks import Block, Cell, Chart, Column, Dots, Explorer, Figure, Line, Row, Section, Table, Text
from reportgen.content.context import LEADERS, Context, first_run_note, lacking
from reportgen.content.numbers import axis_over, percent, unit_axis
from reportgen.core.ranking import Curve
from reportgen.core.standing import Standing
from reportgen.wording import counted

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
        "models": [
            {
                "model": context.index[model.name],
                "curves": [
                    [c.thresholds.tolist(), c.hits.tolist(), c.alarms.tolist()]
                    for c in (model.curves[k] for k in offered)
                ],
                "start": [_start(model, k) for k in offered],
            }
            for model in scored
        ],
    }
    figure = _figure(context, scored, opening, names[opening])
    curve, at = first.curves[opening], _start(first, opening)
    lead = (
        f"Above {curve.thresholds[at]:.6g}, {first.name} catches {curve.hits[at]:,} "
        f"of the {curve.positives:,} items of "
        f"{names[opening]}{', its hardest class,' * (len(offered) > 1)} and raises "
        f"{counted(int(curve.alarms[at]), 'false alarm')}."
    )
    blocks: list[Block] = [
        Explorer("thresholds", [figure, _table(context, scored[:LEADERS], opening, names[opening])], figure, data)
    ]
    notes = [
        lacking(
            context,
            scored,
            ADVICE
            if len(scored) == sum(bool(m.curves) for m in result.models)
            else "The page holds the leaders' curves.",
        ),
        first_run_note(scored, "curves are"),
        _chosen(context, first),
    ]
    return Section("Thresholds", lead, blocks + [Text(note, "note") for note in notes if note])


def _chosen(context: Context, model: Standing) -> str:
    rule, source = context.result.settings.threshold, model.thresholds and model.thresholds[0].chosen_on
    return f"Thresholds were chosen on {source} by {rule.text}." if rule and source else ""


def _start(model: Standing, k: int) -> int:
    """The threshold in use, or else one half. Raw scores start in the middle."""
    thresholds = model.curves[k].thresholds
    if not model.thresholds and not model.are_probabilities:
        return len(thresholds) // 2
    return int(np.abs(thresholds - (model.thresholds[0].values[k] if model.thresholds else 0.5)).argmin())


def _figure(context: Context, models: Sequence[Standing], k: int, name: str) -> Figure:
    marks: dict[str, list[Line | Dots]] = {"pr": [], "cut": [], "roc": []}
    for model in models:
        curve, index, at = model.curves[k], context.index[model.name], _start(model, k)
        precision, recall, fallout = curve.rates()
        lines = {
            "pr": (recall, precision),
            "precision": (curve.thresholds, precision),
            "recall": (curve.thresholds, recall),
            "roc": (fallout, recall),
        }
        for role, (x, y) in lines.items():
            known = np.flatnonzero(~np.isnan(y))
            start, end = ([(1.0, 1.0)], [(0.0, 0.0)]) if role == "roc" else ([], [])
            points = [*start, *zip(x[known].tolist(), y[known].tolist(), strict=True), *end]
            own = [] if np.isnan(y[at]) else [at]
            marks[role if role in marks else "cut"] += [
                Line([p[0] for p in points], [p[1] for p in points], index, role == "recall", role),
                Dots(x[own].tolist(), y[own].tolist(), index, role=role),
            ]
    curve = models[0].curves[k]
    chance, cuts = (
        curve.positives / (curve.positives + curve.negatives),
        np.concatenate([m.curves[k].thresholds for m in models]),
    )
    across = (
        unit_axis("Threshold")
        if all(m.are_probabilities for m in models)
        else axis_over("Threshold", cuts.min(), cuts.max())
    )
    charts = [
        Chart(
            "precision-recall",
            "Precision against recall",
            unit_axis("Recall"),
            unit_axis("Precision"),
            [Line([0, 1], [chance] * 2, thin=True, role="chance"), *marks["pr"]],
        ),
        Chart(
            "threshold",
            "Both against the threshold",
            across,
            unit_axis("Precision (thick), recall (thin)"),
            marks["cut"],
        ),
        Chart(
            "roc",
            "ROC",
            unit_axis("False positive rate"),
            unit_axis("Recall"),
            [Line([0, 1], [0, 1], thin=True), *marks["roc"]],
        ),
    ]
    rest = " against the rest" * (context.result.positive is None)
    caption = (
        f"Flagging {name}{rest} when its score exceeds a threshold. Marks show the "
        "table's thresholds; the grey line is guessing."
    )
    return Figure(caption, charts, [context.index[model.name] for model in models[:LEADERS]])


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
    rates = [*(rate[at] for rate in curve.rates()[:2]), curve.f1()[at]]
    return [
        Cell(f"{curve.thresholds[at]:.15g}"),
        *(Cell(f"{n:,}") for n in counts),
        *(Cell("–" if np.isnan(r) else percent(r)) for r in rates),
    ]
