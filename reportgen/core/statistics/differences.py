"""Tests and intervals for the difference between two models on a metric."""

import math
from collections.abc import Sequence

from reportgen.core.arrays import mean_of
from reportgen.core.statistics import cochran_cox, corrections, methods
from reportgen.core.statistics.count_measures import CountMeasure
from reportgen.core.statistics.estimates import Estimate, Variance, item_variance, mean_value
from reportgen.core.statistics.measures import Measure, Proportion
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.standard import mcnemar, p_value, quantile, tango, zou_donner
from reportgen.core.study import Items
from reportgen.records import Record, replace

POWER = 0.8


class Difference(Record):
    """The first model's value minus the second's."""

    value: float
    low: float
    high: float
    p_value: float
    error: float  # The standard error that the test uses.
    method: Method
    variance: Variance  # The variance that a suite sums over data sets.

    def __neg__(self) -> "Difference":
        return replace(self, value=-self.value, low=-self.high, high=-self.low)

    def items_needed(self, items: int, confidence: float) -> int | None:
        """Return the number of items that would detect a difference of this size with 80% power."""
        if abs(self.value) < 1e-12:
            return None
        return math.ceil(items * ((quantile(confidence) + quantile(2 * POWER - 1)) * self.error / self.value) ** 2)


def paired(
    a: Sequence[Measure], b: Sequence[Measure], items: Items, confidence: float, between: Variance | None = None
) -> Difference:
    """Compare two models whose runs predicted the same items, so that the difficulty of an item cancels out.

    `between` is the variance of the difference that is due to the runs. It is added to the variance due to the items.
    """
    first, second = a[0], b[0]
    if _is_plain(a, b, items) and isinstance(first, Proportion) and isinstance(second, Proportion):
        return of_proportions(*first.disagreements(second), len(items), confidence)
    gap, (within, largest) = mean_value(a) - mean_value(b), _variance_from_items(a, b, items)
    parts = [within, between] if between else [within]
    variance, t = cochran_cox.total(parts, confidence), cochran_cox.critical_value(parts, confidence)
    error, unseen = math.sqrt(variance.value), max(measure.unseen_gap(confidence) for measure in (*a, *b))
    has_variance = error > 1e-15
    error = error if has_variance else unseen / t
    near = t * error
    if has_variance and abs(gap) <= near and (shortfall := _largest_shortfall([*a, *b], confidence)) is not None:
        unseen = corrections.minimum_width(unseen, shortfall)
        near = max(near, unseen)  # The interval contains 0 already, so widening it cannot contradict the test.
    far = corrections.skewness(largest, error, t, unseen)
    down, up = near if gap > 1e-12 else far, near if gap < -1e-12 else far
    span = first.limits[1] - first.limits[0]
    p = cochran_cox.p_value(gap / error, parts) if error else 1.0
    return Difference(gap, max(gap - down, -span), min(gap + up, span), p, error, first.test, variance)


def _largest_shortfall(measures: Sequence[Measure], confidence: float) -> float | None:
    return max((bound for measure in measures if (bound := measure.shortfall(confidence)) is not None), default=None)


def _is_plain(a: Sequence[Measure], b: Sequence[Measure], items: Items) -> bool:
    """Return whether each model has one run, and there are neither groups nor weights."""
    return len(a) == len(b) == 1 and items.groups is None and items.weights is None


def _variance_from_items(a: Sequence[Measure], b: Sequence[Measure], items: Items) -> tuple[Variance, float]:
    """Return the variance of a difference that is due to the items, and the largest influence of one item."""
    first, second = a[0], b[0]
    if (
        _is_plain(a, b, items)
        and isinstance(first, CountMeasure)
        and isinstance(second, CountMeasure)
        and len(first.confusion.repeats) * len(second.confusion.repeats) <= len(items)
    ):
        variance, largest = first.variance_against(second)
        return Variance(variance), largest
    if len(a) == len(b) == 1:
        influence = first.influence_minus(second)
    else:
        influence = mean_of([m.influence() for m in a]) - mean_of([m.influence() for m in b])
    within, df = item_variance(influence, items)
    largest = max(float(influence.max()), -float(influence.min()))
    return Variance(max(within, _null_variance(a, b, items)), df), largest


def of_proportions(only_a: float, only_b: float, items: int, confidence: float) -> Difference:
    """Test two paired proportions, from the numbers of items that only one side has."""
    low, high = tango(only_a, only_b, items, confidence)
    error = math.sqrt(only_a + only_b) / items
    gap, df = (only_a - only_b) / items, max(1, items - 1)
    variance = Variance(((only_a + only_b) / items - gap**2) / df or error**2, df)
    return Difference(gap, low, high, mcnemar(only_a, only_b), error, methods.MCNEMAR, variance)


def _null_variance(a: Sequence[Measure], b: Sequence[Measure], items: Items) -> float:
    """Return the score test's variance, which assumes equally good models, or 0 if the measure has no score test."""
    swapped = a[0].null_influences([*a, *b])
    return item_variance(mean_of(swapped[: len(a)]) - mean_of(swapped[len(a) :]), items).value if swapped else 0.0


def unpaired(a: Estimate, b: Estimate, confidence: float) -> Difference | None:
    """Test a difference from two independent intervals, by Zou and Donner's (2008) variance recovery (MOVER)."""
    if a.value is None or a.low is None or a.high is None or b.value is None or b.low is None or b.high is None:
        return None
    gap = a.value - b.value
    down, up = zou_donner((a.value - a.low, a.high - a.value), (b.value - b.low, b.high - b.value))
    error = (down if gap > 0 else up) / quantile(confidence)
    p = p_value(gap / error) if error else float(gap == 0)
    return Difference(gap, gap - down, gap + up, p, error, methods.UNPAIRED, Variance(error**2))
