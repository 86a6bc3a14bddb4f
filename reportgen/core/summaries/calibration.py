"""What a report draws of a binary model's risks: a smooth calibration curve with its band, and their histogram."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.risks import CERTAIN
from reportgen.core.statistics.estimates import design_effect, no_interval_reason
from reportgen.core.statistics.recalibration import Coefficient, curve_point

BINS = 1000
POINTS = 20  # Of the curve, evenly spread in the risk, and as many in its log-odds.
OUTLYING = 5  # The items at either end that the curve does not reach out to.


@dataclass(frozen=True)
class RiskProfile:
    histogram: Array  # The share of the mass in each of some equal bins from 0 to 1.
    stated: Array  # Rising risks, or none where no curve can be fitted,
    observed: Array  # and (3, risks): the share that happens at each, and the two ends of its interval.


def risk_profile(run: Outcome, confidence: float) -> RiskProfile | None:
    if (risks := run.risks) is None:
        return None
    pools = risks.pools
    bins = (expit(pools.log_odds) * BINS).astype(np.intp).clip(max=BINS - 1)
    histogram = np.bincount(bins, pools.mass, BINS) / pools.mass.sum()
    stated, effect = curve_span(run), band_effect(run, confidence)
    if effect is None or not len(stated):
        return RiskProfile(histogram, np.zeros(0), np.zeros((3, 0)))
    points = [curve_point(risks, log_odds) for log_odds in stated.tolist()]
    return RiskProfile(
        histogram, expit(stated), expit([(own.value, *own.bounds(confidence, effect)) for own in points]).T
    )


def curve_span(run: Outcome) -> Array:
    """The stated log-odds at which the curve is drawn."""
    assert run.risks is not None
    pools = run.risks.pools
    order = np.argsort(pools.log_odds)
    order = order[np.abs(pools.log_odds[order]) < CERTAIN - 1]
    running = np.cumsum(divide(pools.mass**2, pools.squared_mass)[order])
    if not len(order) or running[-1] <= 4 * OUTLYING:
        return np.zeros(0)
    low, high = pools.log_odds[order[running.searchsorted([OUTLYING, running[-1] - OUTLYING])]].clip(-12, 12)
    return np.union1d(np.linspace(low, high, POINTS), logit(np.linspace(expit(low), expit(high), POINTS)[1:-1]))


def band_effect(run: Outcome, confidence: float) -> float | None:
    """What groups do to the band's variance: the most that they do to a straight line's. None if there is no band."""
    assert run.risks is not None
    line = run.risks.line
    if line is None or no_interval_reason([], run.items):
        return None
    return max(design_effect(Coefficient(run.risks, line, contrast), run.items, confidence) for contrast in np.eye(2))
