"""The smooth calibration curve of a binary model, with its confidence band and a histogram of the probabilities."""

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.risks import CERTAIN, RiskBins
from reportgen.core.statistics.estimates import design_effect, no_interval_reason
from reportgen.core.statistics.recalibration import Coefficient, curve_point
from reportgen.records import Record

BINS = 1000
POINTS = 20  # The curve has this many points evenly spaced in probability, and about as many in log-odds.
OUTLYING = 5  # The number of items at either end that the curve does not extend to.
EXTREME = 12  # The curve ends at these log-odds, where a probability is within 0.001% of 0 or 1.
EXTREME_SHARE, EXTREME_SIZE = 0.01, 10  # The least share and effective sample size for a point at 0 or 1.


class RiskProfile(Record):
    histogram: Array  # (BINS,) the share of the mass in each equal-width bin from 0 to 1.
    predicted_prob: Array  # (points,) ascending predicted probabilities. Empty if no curve can be fitted.
    observed: Array  # (3, points): the observed frequency, and the lower and upper bound of its interval.
    extremes: Array  # (2, up to 2): a predicted probability of 0 or 1, and the observed frequency there.


def risk_profile(run: Outcome, confidence: float) -> RiskProfile | None:
    if (risks := run.risks) is None:
        return None
    bins = risks.bins
    # Rounding keeps a probability on an edge, such as 0.3, from falling into the bin below through its log-odds.
    bin_index = (expit(bins.log_odds) * BINS).round(3).astype(np.intp).clip(max=BINS - 1)
    histogram = np.bincount(bin_index, bins.mass, BINS) / bins.mass.sum()
    predicted_prob, effect = curve_span(run), band_effect(run, confidence)
    if effect is None or not len(predicted_prob):
        return RiskProfile(histogram, np.zeros(0), np.zeros((3, 0)), _extremes(bins))
    points = [curve_point(risks, log_odds) for log_odds in predicted_prob.tolist()]
    return RiskProfile(
        histogram,
        expit(predicted_prob),
        expit([(point.value, *point.bounds(confidence, effect)) for point in points]).T,
        _extremes(bins),
    )


def _extremes(bins: RiskBins) -> Array:
    """Return the points for the probabilities of (nearly) 0 and 1, which the curve does not show."""
    points = []
    for predicted_prob, where in ((0, bins.log_odds < -EXTREME), (1, bins.log_odds > EXTREME)):
        mass, squared_mass = bins.mass[where].sum(), bins.squared_mass[where].sum()
        if mass >= EXTREME_SHARE * bins.mass.sum() and mass**2 >= EXTREME_SIZE * squared_mass:
            points.append((predicted_prob, bins.mass[where & bins.y_true].sum() / mass))
    return np.reshape(points, (-1, 2)).T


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
