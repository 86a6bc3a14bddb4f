"""Estimates with confidence intervals, and their variances for independent or grouped items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reportgen.core.arrays import Array, divide, pieces, sum_of_squares
from reportgen.core.statistics.measures import Measure
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.standard import NO_VARIANCE, NORMAL, quantile
from reportgen.core.study import Items
from reportgen.core.weighting import Weighting
from reportgen.records import Record

ONE_GROUP = "all items are in one group"
UNBOUNDED = "there are too few independent items to compute an upper bound"
ROUNDING = 1e-6  # The share of the influences' squares that rounding to 32 bits can leave as a variance.


class Variance(NamedTuple):
    value: float
    df: float = NORMAL  # Its degrees of freedom.


def summed(variances: Sequence[Variance]) -> Variance:
    """Return the variance of a sum of independent terms, with Satterthwaite's (1946) degrees of freedom."""
    total = sum(variance.value for variance in variances)
    if not total:
        return Variance(0.0)
    return Variance(total, min(NORMAL, 1 / sum((value / total) ** 2 / df for value, df in variances)))


class Estimate(Record):
    """A metric's value and its confidence interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None  # Why there is no value or no interval. It completes a sentence after "because".
    per_run: tuple[float, ...] = ()
    method: Method | None = None
    per_fold: tuple[float | None, ...] = ()  # By repeat and then by fold. None where the metric is undefined.

    @property
    def fold_mean(self) -> float | None:
        known = [value for value in self.per_fold if value is not None]
        return float(np.mean(known)) if known else None

    @property
    def fold_sd(self) -> float | None:
        known = [value for value in self.per_fold if value is not None]
        return float(np.std(known, ddof=1)) if len(known) > 1 else None

    @property
    def spread(self) -> float | None:
        """Return the standard deviation between folds or, without folds, between runs."""
        if self.per_fold:
            return self.fold_sd
        return float(np.std(self.per_run, ddof=1)) if self.per_run else None

    def distance_from(self, target: float) -> "Estimate":
        """Return the distance from the target, with an interval that is measured on the value's side of the target."""
        if self.value is None or self.low is None or self.high is None:
            return Estimate(None, reason=self.reason)
        side = 1 if self.value >= target else -1
        low, high = sorted(side * (end - target) for end in (self.low, self.high))
        return Estimate(abs(self.value - target), low, high)


def item_variance(influence: Array, items: Items) -> Variance:
    """Return the variance from (items,) influences. With groups, it is the leave-one-group-out jackknife variance."""
    groups, weighting = items.groups, items.weighting
    if groups is None:
        return Variance(weighting.variance(influence), item_df(influence, weighting))
    sizes = weighting.masses(groups.codes, len(groups.names))
    sums = np.bincount(groups.codes, weighting.within_strata(influence), len(sizes))
    shares = sizes / weighting.total
    squares = divide(sums - shares * sums.sum(), 1 - shares) ** 2
    variance = float(squares.sum())
    return Variance(variance, float(group_df(variance, sum_of_squares(squares), int(np.count_nonzero(sizes)))))


def item_df(influence: Array, weighting: Weighting) -> float:
    """Return the degrees of freedom for independent items, which are fewer if a few heavy items dominate."""
    if not weighting.is_weighted:
        return NORMAL
    squares = (np.square(influence[piece], dtype=np.float64) for piece in pieces(len(influence)))
    seconds, fourths = np.sum([(values.sum(), sum_of_squares(values)) for values in squares], axis=0)
    return float(group_df(seconds, fourths, len(influence)))


def group_df(squares: ArrayLike, fourths: ArrayLike, groups: ArrayLike) -> Array:
    """Return groups − 1 degrees of freedom, or fewer if a few groups dominate the variance (Pan and Wall, 2002)."""
    most = np.maximum(np.subtract(groups, 1), 1)
    matched = divide(2 * np.square(squares), np.maximum(fourths - divide(np.square(squares), groups), 0), NORMAL)
    df: Array = np.minimum(matched, most)
    return df


def _group_count(items: Items) -> int:
    assert items.groups is not None
    return int(np.count_nonzero(items.weighting.masses(items.groups.codes, len(items.groups.names))))


def independent_variance(influence: Array, items: Items) -> float:
    """Return the variance if the items were independent, or 0 if it is no more than a rounding error."""
    variance = items.weighting.variance(influence)
    return variance if variance > max(NO_VARIANCE, ROUNDING * sum_of_squares(influence)) else 0.0


def design_effect(measure: Measure, items: Items, confidence: float) -> float:
    """Return the factor by which groups multiply the variance (Korn and Graubard, 1998).

    It includes the widening from z to Student's t. If the influences do not vary, each group counts as one item.
    """
    if items.groups is None:
        return 1.0
    influence = measure.influence()
    (grouped, df), plain = item_variance(influence, items), independent_variance(influence, items)
    effect = grouped / plain if plain else items.weighting.effective_size / _group_count(items)
    return max(1.0, effect) * (quantile(confidence, df) / quantile(confidence)) ** 2


def no_interval_reason(measures: Sequence[Measure], items: Items) -> str | None:
    if items.groups is not None and _group_count(items) < 2:
        return ONE_GROUP
    return next(filter(None, (measure.no_interval_reason for measure in measures)), None)


def mean_value(measures: Sequence[Measure]) -> float:
    return float(sum(measure.value for measure in measures)) / len(measures)
