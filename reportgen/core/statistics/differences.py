"""Whether two models differ on a metric."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.statistics.estimates import Estimate, item_variance, mean_of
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

    def items_to_settle(self, items: int, level: float) -> int | None:
        """How many items would show a gap of this size four times in five."""
        if abs(self.value) < 1e-12:
            return None
        return math.ceil(items * ((quantile(level) + quantile(2 * POWER - 1)) * self.error / self.value) ** 2)


def paired(a: Sequence[Measure], b: Sequence[Measure], groups: Coded | None, level: float) -> Difference:
    """Both sides' runs answered the same items, so what makes an item hard cancels out."""
    first, second = a[0], b[0]
    if len(a) == len(b) == 1 and groups is None and isinstance(first, Share) and isinstance(second, Share):
        only_a, only_b = first.disagreements(second)
        items = len(first.flags)
        low, high = tango(only_a, only_b, items, level)
        return Difference(
            (only_a - only_b) / items, low, high, mcnemar(only_a, only_b), (only_a + only_b) ** 0.5 / items
        )
    both = [*a, *b]
    variance, freedom = item_variance(mean_of([m.influence() for m in a]) - mean_of([m.influence() for m in b]), groups)
    swapped = [influence for m in both if (influence := m.null_influence(both)) is not None]
    if len(swapped) == len(both):
        variance = max(variance, item_variance(mean_of(swapped[: len(a)]) - mean_of(swapped[len(a) :]), groups)[0])
    terms = [(variance + max(m.guard for m in both), freedom)]
    terms += [
        (float(np.var([m.value for m in side], ddof=1)) / len(side), len(side) - 1) for side in (a, b) if side[1:]
    ]
    total = sum(term for term, _ in terms)
    gap = float(np.mean([m.value for m in a]) - np.mean([m.value for m in b]))
    if total < 1e-30:
        return Difference(gap, gap, gap, float(abs(gap) < 1e-12), 0.0)
    freedom = min(NORMAL, 1 / sum((term / total) ** 2 / own for term, own in terms))  # Satterthwaite (1946).
    error = math.sqrt(total)
    reach = quantile(level, freedom) * error
    return Difference(gap, gap - reach, gap + reach, p_value(gap / error, freedom), error)


def unpaired(a: Estimate, b: Estimate, level: float) -> Difference | None:
    """From the two intervals alone, by Zou and Donner's (2008) recovery of variances."""
    if a.value is None or a.low is None or a.high is None or b.value is None or b.low is None or b.high is None:
        return None
    gap = a.value - b.value
    down, up = math.hypot(a.value - a.low, b.high - b.value), math.hypot(a.high - a.value, b.value - b.low)
    error = (down if gap > 0 else up) / quantile(level)
    return Difference(gap, gap - down, gap + up, p_value(gap / error) if error else float(gap == 0), error)
