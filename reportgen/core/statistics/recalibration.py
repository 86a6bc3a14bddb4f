"""Measures of a binary model's calibration: its slope, its intercept, O:E, and the points of its smooth curve."""

import math

import numpy as np
from propcache import cached_property
from scipy.special import expit

from reportgen.core.arrays import Array
from reportgen.core.outcomes.risks import UNPOOLED, Regression, RiskBins, Risks
from reportgen.core.statistics import methods
from reportgen.core.statistics.estimates import group_df
from reportgen.core.statistics.measures import Measure
from reportgen.core.statistics.standard import Bounds, quantile

LARGEST_FACTOR = 1e9  # An interval of O:E that extends further than this factor is treated as unbounded.


class RiskMeasure(Measure):
    """A measure that is computed from the bins of a binary model's predicted probabilities."""

    risks: Risks

    def effects(self, bins: RiskBins) -> Array:
        """Return the (bins,) effect of a unit of weight on the value."""
        raise NotImplementedError

    def half_width(self, confidence: float, design_effect: float) -> float:
        """Return the half-width of the t interval, with fewer degrees of freedom if a few items dominate."""
        bins = self.risks.bins
        effects, sizes = self.effects(bins), bins.mass**2 / bins.squared_mass
        squares = bins.squared_mass * effects**2
        df = float(group_df(squares.sum(), (squares**2 / sizes).sum(), sizes.sum()))
        variance = self.risks.weighting.pooled_variance(effects, bins.mass, bins.squared_mass, bins.y_true)
        return quantile(confidence, df) * math.sqrt(variance * design_effect)

    def influence(self) -> Array:
        risks = self.risks
        is_unpooled = len(risks.bins.mass) == len(risks.y_true) <= UNPOOLED
        return risks.weighting.times(self.effects(risks.bins if is_unpooled else risks.of_items))

    def unseen_gap(self, confidence: float) -> float:
        return 0.0


class Coefficient(RiskMeasure):
    """A contrast of a regression's coefficients: one coefficient, or the fitted log-odds at a predicted risk."""

    regression: Regression
    contrast: Array
    limits, method = (-math.inf, math.inf), methods.SANDWICH

    @property
    def value(self) -> float:
        return float(self.contrast @ self.regression.coefficients)

    def effects(self, bins: RiskBins) -> Array:
        return self.regression.effects(bins, self.contrast)

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        half_width = self.half_width(confidence, design_effect)
        return self.value - half_width, self.value + half_width


def curve_point(risks: Risks, log_odds: float) -> Coefficient:
    """Return the fitted log-odds of the smooth calibration curve at the given predicted log-odds."""
    assert risks.curve is not None
    return Coefficient(risks, risks.curve, risks.curve.basis(np.array([log_odds]))[:, 0])


class ObservedOverExpected(RiskMeasure):
    """The O:E ratio: the observed positives divided by the sum of the predicted probabilities."""

    limits, method = (0.0, math.inf), methods.LOG_SCALE

    @cached_property
    def _probabilities(self) -> Array:
        return np.asarray(expit(self.risks.bins.log_odds))

    @cached_property
    def expected(self) -> float:
        return float((self.risks.bins.mass * self._probabilities).sum())

    @cached_property
    def value(self) -> float:
        return float((self.risks.bins.mass * self.risks.bins.y_true).sum()) / self.expected

    @property
    def no_interval_reason(self) -> str | None:
        return None if self.value else "no item is positive"

    def effects(self, bins: RiskBins) -> Array:
        probabilities = self._probabilities if bins is self.risks.bins else expit(bins.log_odds)
        effects: Array = (bins.y_true - self.value * probabilities) / self.expected
        return effects

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        log_factor = self.half_width(confidence, design_effect) / self.value
        if log_factor > math.log(LARGEST_FACTOR):
            return self.limits
        return self.value / math.exp(log_factor), self.value * math.exp(log_factor)
