"""Every way to cut one column of scores, with the TP, FP and cost of each cut."""

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array
from reportgen.core.sorting import order_of
from reportgen.core.weighting import Weighting
from reportgen.records import Record


class ThresholdSweep(Record):
    """All cuts of a column. Cut i flags the scores from `steps[i]` up, and the last cut flags only infinite scores."""

    scores: Array
    is_positive: Array
    weighting: Weighting
    prices: tuple[Array, Array] | None = None  # Each item's cost if it is flagged, and if it is not.
    is_sorted: bool = False  # The scores are already in rising order.

    def take(self, index: Array, *, is_sorted: bool = False) -> "ThresholdSweep":
        """Return the sweep of some of the items."""
        prices = self.prices and (self.prices[0][index], self.prices[1][index])
        return ThresholdSweep(
            self.scores[index], self.is_positive[index], self.weighting.take(index), prices, is_sorted
        )

    def flags(self, thresholds: Array) -> Array:
        """Return whether each score exceeds a threshold, or its own one, in the scores' precision."""
        return self.scores > thresholds.astype(self.scores.dtype)

    @cached_property
    def _sorted(self) -> tuple[Array | slice, Array, Array]:
        """Return the items' order, the steps, and the number of items below each cut."""
        order = slice(None) if self.is_sorted else order_of(self.scores)
        rising = self.scores[order]
        starts = np.flatnonzero(np.append(True, rising[1:] != rising[:-1]) & np.isfinite(rising))
        return order, rising[starts], np.append(starts, rising.searchsorted(np.inf))

    @property
    def steps(self) -> Array:
        """Return the distinct finite scores in ascending order."""
        return self._sorted[1]

    def _sums_below(self, amounts: Array) -> Array:
        """Return the (cuts,) weighted sum of an amount per item, over the items below each cut."""
        order, _, starts = self._sorted
        sums: Array = np.append(0, np.cumsum(self.weighting.times(amounts)[order]))[starts]
        return sums

    @cached_property
    def positives(self) -> float:
        positives: float = self.weighting.sum(self.is_positive)
        return positives

    @cached_property
    def tp(self) -> Array:
        return self.positives - self._sums_below(self.is_positive)

    @cached_property
    def fp(self) -> Array:
        return np.asarray(self.weighting.total - self.positives - self._sums_below(~self.is_positive))

    @cached_property
    def costs(self) -> Array:
        """Return the (2, cuts) total cost of the positives and of the negatives."""
        assert self.prices is not None
        sides = ([price * side for price in self.prices] for side in (self.is_positive, ~self.is_positive))
        sums = [self.weighting.sum(flagged) + self._sums_below(unflagged - flagged) for flagged, unflagged in sides]
        return np.array(sums).clip(0)

    def cut_at(self, thresholds: Array) -> Array:
        """Return the cut that each threshold makes, when compared in the scores' own precision."""
        return self.steps.searchsorted(thresholds.astype(self.steps.dtype), "right")

    def either_side(self, cut: int) -> Array:
        """Return the highest score below a cut and the lowest score above it. Past either end they are infinite."""
        steps = self.steps
        return np.array([steps[cut - 1] if cut else -np.inf, steps[cut] if cut < len(steps) else np.inf], steps.dtype)

    def threshold_of(self, cut: int, *, are_probabilities: bool) -> float:
        """Return the midpoint of the scores around a cut, or the lower score if the midpoint rounds to the upper."""
        steps = self.steps
        if cut == len(steps):
            return float(steps[-1])
        upper = float(steps[cut])
        if cut:
            lower = float(steps[cut - 1])
        elif are_probabilities:
            lower = 0.0 if upper > 0 else upper - 2e-6
        else:
            lower = upper - max(2, abs(upper))
        middle = (lower + upper) / 2
        return middle if steps.dtype.type(middle) < upper else lower


def are_best(merit: Array) -> Array:
    """Return which cuts have the highest merit, up to rounding."""
    flags: Array = merit >= merit.max() - 1e-12 * abs(merit.max())
    return flags


def best_cut(merit: Array) -> int:
    """Return the highest of the cuts that have the highest merit."""
    return int(np.flatnonzero(are_best(merit))[-1])
