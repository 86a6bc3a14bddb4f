"""The smooth calibration curve of a binary model, with its confidence band, binned points and a histogram."""

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.calibration import Reliability, pooled_reliability
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.risks import CERTAIN, RiskBins
from reportgen.core.statistics.estimates import design_effect, no_interval_reason
from reportgen.core.statistics.recalibration import Coefficient, curve_point
from reportgen.records import Record

BINS = 1000
POINTS = 20  # The curve has this many points evenly spaced in probability, and about as many in log-odds.
OUTLYING = 5  # The number of items at either end that the curve does not extend to.
EXTREME = 12  # The curve ends at these log-odds, where a probability is about 6e-6 from 0 or 1.
EXTREME_ITEMS = 10  # The effective sample size that the items beyond one end need for a point of their own.


class RiskProfile(Record):
    histogram: Array  # (BINS,) the share of the mass in each equal-width bin from 0 to 1.
    predicted_prob: Array  # (points,) ascending predicted probabilities. Empty if no curve can be fitted.
    observed: Array  # (3, points): the observed frequency, and the lower and upper bound of its interval.
    extremes: Array  # (2, up to 2): a predicted probability of 0 or 1, and the observed frequency there.
    between: Reliability | None  # The binned probabilities of the items that are not in `extremes`.

    @property
    def has_curve(self) -> bool:
        return len(self.predicted_prob) > 0


def risk_profile(run: Outcome, confidence: float) -> RiskProfile | None:
    if (risks := run.risks) is None:
        return None
    bins = risks.bins
    y_prob = expit(bins.log_odds)
    # Rounding keeps a probability on an edge, such as 0.3, from falling into the bin below through its log-odds.
    bin_index = (y_prob * BINS).round(3).astype(np.intp).clip(max=BINS - 1)
    histogram = np.bincount(bin_index, bins.mass, BINS) / bins.mass.sum()
    extremes, is_between = _extremes(bins)
    y_true, mass, squares = bins.y_true[is_between], bins.mass[is_between], bins.squared_mass[is_between]
    between = pooled_reliability(y_prob[is_between], y_true, mass, squares, run.setup.ece_bins) if len(mass) else None
    return RiskProfile(histogram, *_curve(run, confidence), extremes, between)


def _curve(run: Outcome, confidence: float) -> tuple[Array, Array]:
    """Return the curve's predicted probabilities, and the observed frequencies with their bounds."""
    assert run.risks is not None
    span, effect = curve_span(run), band_effect(run, confidence)
    if effect is None or not len(span):
        return np.zeros(0), np.zeros((3, 0))
    points = [curve_point(run.risks, log_odds) for log_odds in span.tolist()]
    return expit(span), expit([(point.value, *point.bounds(confidence, effect)) for point in points]).T


def _extremes(bins: RiskBins) -> tuple[Array, Array]:
    """Return the points at probabilities of (nearly) 0 and 1, which the curve does not show, and the bins left over."""
    points, is_between = [], np.ones(len(bins.mass), bool)
    for predicted_prob, where in ((0, bins.log_odds < -EXTREME), (1, bins.log_odds > EXTREME)):
        mass = bins.mass[where].sum()
        if mass and round(mass**2 / bins.squared_mass[where].sum()) >= EXTREME_ITEMS:
            points.append((predicted_prob, bins.mass[where & bins.y_true].sum() / mass))
            is_between &= ~where
    return np.reshape(points, (-1, 2)).T, is_between


def curve_span(run: Outcome) -> Array:
    """Return the predicted log-odds at which the curve is drawn."""
    assert run.risks is not None
    bins = run.risks.bins
    order = np.argsort(bins.log_odds)
    order = order[np.abs(bins.log_odds[order]) < CERTAIN - 1]
    running = np.cumsum(divide(bins.mass**2, bins.squared_mass)[order])
    if not len(order) or running[-1] <= 4 * OUTLYING:
        return np.zeros(0)
    ends = order[running.searchsorted([OUTLYING, running[-1] - OUTLYING])]
    low, high = bins.log_odds[ends].clip(-EXTREME, EXTREME)
    return np.union1d(np.linspace(low, high, POINTS), logit(np.linspace(expit(low), expit(high), POINTS)[1:-1]))


def band_effect(run: Outcome, confidence: float) -> float | None:
    """Return the larger of the intercept's and the slope's design effects, or None if there is no band."""
    assert run.risks is not None
    line = run.risks.line
    if line is None or no_interval_reason([], run.items):
        return None
    return max(design_effect(Coefficient(run.risks, line, contrast), run.items, confidence) for contrast in np.eye(2))
