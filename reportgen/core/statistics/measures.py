"""Measures: a metric's value on one run, with what is needed for its interval and its tests.

The variance is the sum of the squared influences. A sample with few errors understates that variance, so a measure also
has a step. `reportgen.core` defines these terms.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from reportgen.core.arrays import Array, Computed, Real, divide, pieces, sum_of_squares
from reportgen.core.statistics import corrections, methods
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.standard import NO_VARIANCE, Bounds, clopper_pearson, korn_graubard
from reportgen.core.weighting import Weighting, WeightingByPart
from reportgen.records import Record, replace


class UndefinedMetric(Exception):
    """The exception for a metric that has no value on some outcome. The message gives the reason."""


class Measure(Record):
    """The base class of measures. Its default interval is Korn and Graubard's, for a metric between two limits."""

    @property
    def value(self) -> Real:
        raise NotImplementedError

    @property
    def limits(self) -> Bounds:
        return 0.0, 1.0

    @property
    def method(self) -> Method:
        return methods.DELTA_METHOD

    @property
    def test(self) -> Method:
        return methods.PAIRED_TEST

    @property
    def no_interval_reason(self) -> str | None:
        return None

    @property
    def cells(self) -> int:
        """Return the number of scores that `influence` must search, or 0 if that is at most one per item."""
        return 0

    @property
    def step(self) -> Real:
        """Return how far one more error could move the value."""
        raise NotImplementedError

    @property
    def bias(self) -> Real:
        """Return the estimated amount by which the value exceeds the population value."""
        return 0.0

    @property
    def variance(self) -> Real:
        """Return the variance of the value if the items are independent."""
        raise NotImplementedError

    def influence(self) -> Array:
        """Return the (items,) influence of each item on the value."""
        raise NotImplementedError

    def influence_minus(self, other: "Measure") -> Array:
        """Return the influences minus those of the same metric's measure on another run."""
        return np.asarray(self.influence() - other.influence())

    def by_part(self, parts: WeightingByPart) -> "Measure | None":
        """Return this measure with an entry per slice or fold, or None if each part must be measured on its own."""
        return None

    @property
    def is_regular(self) -> Array:
        """Return, for a measure `by_part`, the parts in which the metric is sure to have a value and an interval."""
        raise NotImplementedError

    def null_influences(self, runs: Sequence["Measure"]) -> list[Array]:
        """Return each run's influences if the runs were equally good, or an empty list if they would be the same."""
        return []

    def unseen_gap(self, confidence: float) -> float:
        """Return the difference that disagreements too rare to be in the sample could cause (the rule of three)."""
        return float(-math.log(1 - confidence) * self.step)

    def shortfall(self, confidence: float) -> float | None:
        """Return an upper confidence bound on the distance to a perfect score, where that can be far under a step."""
        return None

    def bounds(self, confidence: float, design_effect: float) -> tuple[Real, Real]:
        """Return the corrected Korn-Graubard interval, at `design_effect` times the variance for independent items."""
        least, span = self.limits[0], self.limits[1] - self.limits[0]
        share = np.minimum(np.maximum((self.value - least) / span, 0), 1)
        published = korn_graubard(share, self.variance * design_effect / span**2, confidence)
        stretched = corrections.bias_stretch(published, self.bias / span)
        low, high = corrections.rule_of_three(stretched, share, self.step * design_effect / span, confidence)
        return least + span * low, least + span * high


class ScoreMeasure(Measure):
    """A measure of scores, whose errors vary in size. A decision, in contrast, is either correct or incorrect."""

    def unseen_gap(self, confidence: float) -> float:
        """Return one step, since few disagreements between scores are as large as a whole error."""
        return float(self.step)


class PointEstimate(Measure):
    """A value for which no interval is offered."""

    number: float
    reason: str

    @property
    def value(self) -> float:
        return self.number

    @property
    def no_interval_reason(self) -> str:
        return self.reason


class Sums(NamedTuple):
    """The sum, the sum of squares and the largest of the items' weighted values."""

    total: float
    squares: float
    largest: float


class Mean(Measure):
    """The mean of a value per item."""

    weighting: Weighting
    values: Array | Computed

    @property
    def method(self) -> Method:
        return methods.SAMPLE_VARIANCE

    @cached_property
    def sums(self) -> Sums:
        total, squares, largest = 0.0, 0.0, -math.inf
        for piece in pieces(self.weighting.count):
            weighted = self.weighting.take(piece).times(self.values[piece])
            total, squares = total + float(weighted.sum(dtype=np.float64)), squares + sum_of_squares(weighted)
            largest = max(largest, float(weighted.max()))
        return Sums(total, squares, largest)

    @cached_property
    def value(self) -> Real:
        return self.sums.total / self.weighting.total

    @property
    def step(self) -> Real:
        return 1 / self.weighting.effective_size

    @cached_property
    def variance(self) -> Real:
        if self.weighting.is_weighted:
            return self.weighting.variance(self.influence())
        return max(0.0, self.sums.squares - self.sums.total * self.value) / self.weighting.count**2

    def influence(self) -> Array:
        effects: Array = self.values[:] - self.value
        effects /= self.weighting.total
        return self.weighting.scale(effects)


class Proportion(Mean):
    """The share of items that are flagged."""

    values: Array

    @cached_property
    def value(self) -> Real:
        return self.weighting.mean(self.values)

    @property
    def method(self) -> Method:
        return methods.EFFECTIVE_SIZE if self.weighting.is_weighted else methods.CLOPPER_PEARSON

    @cached_property
    def variance(self) -> Real:
        return self.weighting.share_variance(self.values, self.value)

    def bounds(self, confidence: float, design_effect: float) -> tuple[Real, Real]:
        solve = share_bounds if np.ndim(self.value) else one_share_bounds
        return solve(self.value, self.variance * design_effect, self.step * design_effect, confidence)

    def by_part(self, parts: WeightingByPart) -> Measure:
        return replace(self, weighting=parts)

    @property
    def is_regular(self) -> Array:
        return np.asarray(self.weighting.total > 0)

    def disagreements(self, other: "Proportion") -> tuple[Real, Real]:
        """Return the mass that only this proportion counts, and the mass that only the other counts."""
        return self.weighting.sum(self.values > other.values), self.weighting.sum(other.values > self.values)


def share_bounds(share: ArrayLike, variance: ArrayLike, step: ArrayLike, confidence: float) -> tuple[Array, Array]:
    """Return the Clopper-Pearson interval at the number of trials that gives this variance, or else 1 / `step`.

    Without weights, that is the actual number of trials, and `rule_of_three` does not widen the interval.
    """
    shares = np.asarray(share)
    trials = divide(shares * (1 - shares), np.where(np.greater(variance, NO_VARIANCE), variance, 0))
    trials = np.where(trials > 0, trials, np.divide(1, step))
    return corrections.rule_of_three(clopper_pearson(shares * trials, trials, confidence), shares, step, confidence)


@lru_cache(1 << 14)
def one_share_bounds(share: float, variance: float, step: float, confidence: float) -> Bounds:
    """Return `share_bounds` for one proportion. It is cached, since small slices repeat the same values."""
    low, high = share_bounds(share, variance, step, confidence)
    return float(low), float(high)


class Distance(Measure):
    """The distance of a measure from its target, signed to be positive on the side of the model's mean over runs."""

    measure: Measure
    target: float
    side: int
    limits = 0.0, math.inf

    @property
    def value(self) -> Real:
        return self.side * (self.measure.value - self.target)

    @property
    def no_interval_reason(self) -> str | None:
        return self.measure.no_interval_reason

    def unseen_gap(self, confidence: float) -> float:
        return self.measure.unseen_gap(confidence)

    def influence(self) -> Array:
        return self.side * self.measure.influence()
