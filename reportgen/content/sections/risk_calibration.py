"""A binary model's calibration: its slope, intercept and O:E, and a smooth curve over a histogram of its risks."""

from collections.abc import Sequence

import numpy as np

from reportgen.content import risks
from reportgen.content.blocks import Beside, Block
from reportgen.content.charts import share_axis
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Axis, Chart, Figure, Series, Stack
from reportgen.content.tables import missing_note, model_table
from reportgen.core.arrays import Array
from reportgen.core.summaries.calibration import BINS, RiskProfile
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.rounding import percent

BANDS = 3  # More bands would hide each other.
BARS = 40
KEYS = "oe_ratio", "calibration_intercept", "calibration_slope", "brier"
TITLES = {"calibration_intercept": "Intercept", "calibration_slope": "Slope", "oe_ratio": "O:E", "brier": "Brier score"}
LEGEND = (
    "O:E is the number of observed positives divided by the number that the probabilities predict. Ideally, O:E and "
    "the slope are 1, and the intercept is 0. A negative intercept means that the probabilities are too high. A slope "
    "below 1 means that the model is overconfident."
)


def blocks(context: Context, models: Sequence[ModelResult], remarks: Sequence[Block]) -> list[Block]:
    metrics = [context.result.metric(key) for key in KEYS]
    caption = f"Calibration, with {context.confidence} confidence intervals."
    short = [replace(metric, name=TITLES[metric.key]) for metric in metrics]
    table = model_table(
        context, caption, models, metrics=short, note=f"{LEGEND} {missing_note(context, metrics, models)}".strip()
    )
    lead = context.lead(models, lambda model: _lead(context, model), "This model gives no probabilities.")
    return [Beside([[lead, table, *remarks], [_figure(context, models)]], [0.56, 0.44])]


def _lead(context: Context, model: ModelResult) -> str:
    assert model.reliability and context.test_set.positive is not None
    reliability, items = model.reliability, context.test_set.items
    return (
        f"{risks.overall(context, model)} "
        f"The mean predicted probability is {percent(reliability.mean_predicted, items)}%, and the observed rate is "
        f"{percent(reliability.mean_observed, items)}%. {risks.between_slices(context, model)}"
    ).strip()


def _figure(context: Context, models: Sequence[ModelResult]) -> Figure:
    profiles = {context.name(model): model.risks for model in models if model.risks}
    leaders, is_alone = list(profiles.values())[:BANDS], len(profiles) == 1
    across = replace(share_axis(context.of_positive("Predicted probability"), [0, *map(_top, leaders)]), is_fixed=True)
    curves, bars = [Series([0, across.high], [0, across.high])], []
    for name, profile in profiles.items():
        x, (y, low, high) = (100 * profile.predicted_prob).tolist(), (100 * profile.observed).tolist()
        curves += [Series(x, y, name), Series(x + x[::-1], low + high[::-1], name, "band")]
        dots = 100 * _dots(profile, context.test_set.items, is_alone=is_alone)
        if dots.size:
            curves.append(Series(dots[0].tolist(), dots[1].tolist(), name, "dots"))
        bars.append(Series(*_histogram(profile, across.high), name, "band"))
    tallest = max(max(outline.y) for outline in bars[:BANDS])
    items = Axis("Items", 0, tallest, [], is_fixed=True)
    up = replace(across, title=context.of_positive("Observed rate"))
    charts = [
        Chart("curve", "Observed", across, up, curves, BANDS, height=13),
        Chart("risks", "Risks", across, items, bars, BANDS, height=3),
    ]
    return Figure(_caption(context, leaders, is_alone=is_alone), [Stack("calibration", "Calibration", charts)])


def _top(profile: RiskProfile) -> float:
    """Return the highest percentage that the axes must show for a model."""
    shown = *profile.predicted_prob, *profile.observed[0], *profile.extremes.flat
    return 100 * float(max(shown)) if profile.has_curve else 100


def _dots(profile: RiskProfile, items: int, *, is_alone: bool) -> Array:
    """Return the (2, dots) points at 0 and 1. Add the bins in between, unless they would crowd several curves."""
    if profile.between is None or (profile.has_curve and not is_alone):
        return profile.extremes
    _, predicted_prob, observed = profile.between.merged(max(10, items // 100))
    dots = np.hstack([profile.extremes, [predicted_prob, observed]])
    return dots[:, dots[0].argsort()]


def _caption(context: Context, leaders: Sequence[RiskProfile], *, is_alone: bool) -> str:
    marks = f"Smoothed calibration curve with its {context.confidence} confidence band"
    if not any(profile.has_curve for profile in leaders):
        marks = "Observed rate for binned probabilities"
    elif is_alone or not all(profile.has_curve for profile in leaders):
        marks += ", and dots for binned probabilities"
    elif any(profile.extremes.size for profile in leaders):
        marks += ", and dots for probabilities of 0% and 100%, which the curve leaves out"
    return (
        f"{marks}. Below the diagonal, the predicted probability is too high. The histogram of the probabilities has a "
        "square-root scale."
    )


def _histogram(profile: RiskProfile, top: float) -> tuple[list[float], list[float]]:
    """Return the outline of about `BARS` bars up to a percentage. A bar's height is the square root of its share."""
    step = max(1, round(top / 100 * BINS / BARS))
    starts = np.arange(0, min(BINS, top / 100 * BINS), step).astype(int)
    heights = np.sqrt(np.add.reduceat(profile.histogram[: starts[-1] + step], starts))
    edges = np.append(starts, min(BINS, starts[-1] + step)) * 100 / BINS
    return np.repeat(edges, 2).tolist(), [0, *np.repeat(heights, 2).tolist(), 0]
