"""The cost, gains and decision curves, which the PDF shows when an option calls for them."""

from collections.abc import Sequence

import numpy as np

from reportgen.content.charts import axis_over, share_axis
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Chart, Figure, Series
from reportgen.core.arrays import Array
from reportgen.core.outcomes.curves import Curve
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace

HEIGHT = 11
TREATING = "Treat all (falling line), treat none (horizontal line)"


def asked_views(context: Context) -> list[str]:
    """Return the charts that the options call for, by the names that the page's explorer uses."""
    result, rule = context.result, context.result.settings.threshold
    wanted = {
        "cost": bool(result.test_set.trivial_totals),
        "gains": context.asks_for("lift") or (rule is not None and rule.capacity is not None),
        "benefit": context.asks_for("net_benefit") and any(model.are_probabilities for model in result.models),
    }
    return [view for view, is_wanted in wanted.items() if is_wanted and result.test_set.positive is not None]


def figures(context: Context, models: Sequence[ModelResult]) -> list[Figure]:
    alike = [model for model in models if model.are_probabilities] or models
    made = {"cost": (_cost, alike), "gains": (_gains, models), "benefit": (_benefit, alike)}
    drawn = [chart(context, charted) for chart, charted in map(made.__getitem__, asked_views(context))]
    caveat = " Models whose scores are not probabilities are omitted." * (len(alike) < len(models))
    drawn.sort(
        key=lambda captioned: captioned[1].name != "decision-curve"
    )  # A figure's legend is that of its first chart.
    return [Figure(" ".join(caption for caption, _ in drawn) + caveat, [chart for _, chart in drawn])] if drawn else []


def _series(context: Context, model: ModelResult, x: Array, y: Array) -> list[Series]:
    """Return a model's line, and its point at the threshold in use."""
    name, index, known = context.name(model), model.curves[0].in_use, ~np.isnan(y)
    point = [] if index is None or not known[index] else [Series([float(x[index])], [float(y[index])], name, "point")]
    return [Series(x[known].tolist(), y[known].tolist(), name), *point]


def _reach(curve: Curve) -> float:
    """Return the threshold past which most positives are missed, or the one in use if that is higher."""
    last = max(int(np.count_nonzero(curve.recall > 0.4)) - 1, curve.in_use or 0)
    return float(curve.thresholds[last])


def _cost(context: Context, models: Sequence[ModelResult]) -> tuple[str, Chart]:
    curves, plain = [model.curves[0] for model in models], min(context.test_set.trivial_totals)
    totals = [curve.costs.sum(axis=0) for curve in curves if curve.costs is not None]
    first = 0 if models[0].are_probabilities else min(float(curve.thresholds[0]) for curve in curves)
    x = axis_over("Threshold", [first, *map(_reach, curves)])
    series = [Series([x.low, x.high], [plain] * 2)]
    for model, curve, total in zip(models, curves, totals, strict=True):
        series += _series(context, model, curve.thresholds, total)
    title = ", ".join(filter(None, ["Total cost", context.test_set.metadata.currency]))
    y = axis_over(title, [0, 1.2 * plain, *(line.y[0] for line in series if line.style == "point")])
    cheaper = "none" if plain == context.test_set.trivial_totals[0] else "all"
    caption = "Total cost at each threshold. Markers show the thresholds in use. "
    caption += f"The grey line is the cost of flagging {cheaper}."
    return caption, Chart("cost", "Cost", x, y, series, height=HEIGHT)


def _gains(context: Context, models: Sequence[ModelResult]) -> tuple[str, Chart]:
    series = [Series([0, 100], [0, 100])]
    for model in models:
        line, *point = _series(context, model, 100 * model.curves[0].flagged, 100 * model.curves[0].recall)
        series += [replace(line, x=[100, *line.x], y=[100, *line.y]), *point]
    reaches = [100 * float(m.curves[0].flagged[m.curves[0].recall >= 0.8].min(initial=1)) for m in models]
    marks = [line.x[0] for line in series if line.style == "point"]
    x = share_axis(context.of_positive("Share flagged"), [0, min(100, 2 * max(min(reaches), *marks, 0))])
    caption = "Recall against the share of items that are flagged. The grey line is chance level."
    return caption, Chart(
        "gains", "Cumulative gains", x, share_axis(context.of_positive("Recall"), [0, 100]), series, height=HEIGHT
    )


def _benefit(context: Context, models: Sequence[ModelResult]) -> tuple[str, Chart]:
    first = models[0].curves[0]
    prevalence = first.positives / (first.positives + first.negatives)
    x = axis_over("Threshold", [0, *(_reach(model.curves[0]) for model in models)], limits=(0, 1))
    risks = np.linspace(0, min(2 * prevalence, (1 + prevalence) / 2), 30)
    everyone = prevalence - (1 - prevalence) * risks / (1 - risks)
    series = [Series([0, 1], [0, 0]), Series(risks.tolist(), everyone.tolist(), label=TREATING)]
    for model in models:
        series += _series(context, model, model.curves[0].thresholds, model.curves[0].net_benefit)
    y = axis_over(context.of_positive("Net benefit"), [0, prevalence])
    caption = (
        "Decision curve: net benefit at each threshold probability. A model is useful where its curve is "
        "above both grey lines."
    )
    return caption, Chart("decision-curve", "Decision curve", x, replace(y, low=-y.high / 8), series, height=HEIGHT)
