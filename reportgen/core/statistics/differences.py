"""Whether two models differ on a metric."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.statistics.estimates import Estimate, caution, item_variance, mean_of
from reportgen.core.statistics.measures import Measure, Share
from reportgen.core.statistics.textbook import NORMAL, mcnemar, p_value, quantile, tango
from reportgen.core.study import Coded

POWER = 0.8


@dataclass(frozen=True)
class Difference:
    """The first model's value minus the second's."""

    value: float
    low: float
    high: float
    p_value: float
    error: float  # The standard error.
    method: str = "paired tests on each item's influence on the metric, of which DeLong's is one"

    def items_to_settle(self, items: int, level: float) -> int | None:
        """How many items would show a gap of this size four times in five."""
        if abs(self.value) < 1e-12:
            return None
        return math.ceil(items * ((quantile(level) + quantile(2 * POWER - 1)) * self.error / self.value) ** 2)


def paired(a: Sequence[Measure], b: Sequence[Measure], groups: Coded | None, level: float) -> Difference:
    """Both sides' runs answered the same items, so what makes an item hard cancels out."""
    first, second = a[0], b[0]
    if len(a) == len(b) == 1 and groups is None and isinstance(first, Share) and isinstance(second, Share):
        return _of_shares(*first.disagreements(second), len(first.flags), level)
    ours, theirs = (np.array([measure.value for measure in side]) for side in (a, b))
    gap = float(ours.mean() - theirs.mean())
    within, freedom = _variance_of_gap(a, b, groups)
    between = [(float(side.var(ddof=1)) / len(side), len(side) - 1) for side in (ours, theirs) if len(side) > 1]
    error = math.sqrt(within + sum(variance for variance, _ in between))
    if error < 1e-15:
        return Difference(gap, gap, gap, float(abs(gap) < 1e-12), 0.0)
    terms = [(within, freedom), *((caution(len(a) + len(b) - 2) * variance, own) for variance, own in between)]
    total = sum(term for term, _ in terms)
    freedom = min(NORMAL, 1 / sum((term / total) ** 2 / own for term, own in terms))  # Satterthwaite (1946).
    reach = quantile(level, freedom) * error
    return Difference(gap, gap - reach, gap + reach, p_value(gap / error, freedom), error)


def _of_shares(only_a: int, only_b: int, items: int, level: float) -> Difference:
    low, high = tango(only_a, only_b, items, level)
    method, error = "McNemar's test with Tango's interval for shares of items", math.sqrt(only_a + only_b) / items
    return Difference((only_a - only_b) / items, low, high, mcnemar(only_a, only_b), error, method)


def _variance_of_gap(a: Sequence[Measure], b: Sequence[Measure], groups: Coded | None) -> tuple[float, float]:
    """What the draw of items brings, and its degrees of freedom."""
    both = [*a, *b]
    variance, freedom = item_variance(mean_of([m.influence() for m in a]) - mean_of([m.influence() for m in b]), groups)
    swapped = [influence for m in both if (influence := m.null_influence(both)) is not None]
    if len(swapped) == len(both):
        variance = max(variance, item_variance(mean_of(swapped[: len(a)]) - mean_of(swapped[len(a) :]), groups)[0])
    return variance + max(m.guard for m in both), freedom


def unpaired(a: Estimate, b: Estimate, level: float) -> Difference | None:
    """From the two intervals alone, by Zou and Donner's (2008) recovery of variances."""
    if a.value is None or a.low is None or a.high is None or b.value is None or b.low is None or b.high is None:
        return None
    gap = a.value - b.value
    down, up = math.hypot(a.value - a.low, b.high - b.value), math.hypot(a.high - a.value, b.value - b.low)
    error = (down if gap > 0 else up) / quantile(level)
    p = p_value(gap / error) if error else float(gap == 0)
    return Difference(gap, gap - down, gap + up, p, error, "unpaired tests where items could not be matched")
