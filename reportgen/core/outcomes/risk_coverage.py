"""Selective classification: the error rate against the coverage, or share answered (El-Yaniv and Wiener, 2010)."""

from typing import NamedTuple

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array
from reportgen.core.sorting import order_of
from reportgen.core.weighting import Weighting
from reportgen.records import Record

POINTS = 100
TARGETS = 0.9, 0.95, 0.99, 0.999  # The accuracies for which the largest coverage is reported.


class CoverageCurve(NamedTuple):
    """The coverage and accuracy when only the items at or above each of some descending confidences are answered."""

    confidence: Array
    share: Array
    accuracy: Array


class ConfidenceRanking(Record):
    """The items with nonzero weight, most confident first. Tied items share their mean weight and mean error."""

    weighting: Weighting
    order: Array
    ends: Array  # The last position of each group of tied items.
    confidence: Array  # One per group of tied items.
    is_incorrect: Array
    mass: Array
    errors: Array  # The mass that is incorrect.

    @cached_property
    def _running(self) -> tuple[Array, Array]:
        """Return the cumulative mass and the cumulative error rate at each position."""
        mass = np.cumsum(self.mass)
        return mass, np.cumsum(self.errors) / mass

    @cached_property
    def area(self) -> float:
        return float((self.mass * self._running[1]).sum() / self.weighting.total)

    def influence(self) -> Array:
        """Return the (items,) influences on the area. An item adds its own error rate and changes all later ones."""
        mass, risk = self._running
        tail_share, tail_risk = (np.cumsum((self.mass / mass * values)[::-1])[::-1] for values in (1, risk))
        effects = np.zeros(self.weighting.count)
        if_correct, added_by_error = (_tie_means(values, self.ends) for values in (risk - tail_risk, tail_share))
        effects[self.order] = (if_correct + self.is_incorrect * added_by_error - self.area) / self.weighting.total
        return self.weighting.times(effects)

    def curve(self) -> CoverageCurve:
        """Return the curve at evenly spaced coverages, and at the largest coverage that reaches each of `TARGETS`."""
        mass, risk = (values[self.ends] for values in self._running)
        spread = mass.searchsorted(mass[-1] * np.arange(1, POINTS) / POINTS)
        at_targets = [np.flatnonzero(1 - risk >= target - 1e-12)[-1:] for target in TARGETS]
        chosen = np.unique(np.concatenate([spread, *at_targets, [len(mass) - 1]]))
        return CoverageCurve(self.confidence[chosen], mass[chosen] / mass[-1], 1 - risk[chosen])


def selection(confidence: Array, is_correct: Array, weighting: Weighting) -> ConfidenceRanking:
    order, weights = order_of(confidence)[::-1], weighting.times(np.ones(len(is_correct)))
    order = order[weights[order] > 0]
    falling, is_incorrect, mass = confidence[order], ~is_correct[order], weights[order]
    ends = np.flatnonzero(np.append(falling[1:] != falling[:-1], True))
    shared = _tie_means(mass, ends), _tie_means(mass * is_incorrect, ends)
    return ConfidenceRanking(weighting, order, ends, falling[ends], is_incorrect, *shared)


def _tie_means(values: Array, ends: Array) -> Array:
    """Replace each value by the mean of its group of tied items."""
    sizes = np.diff(ends, prepend=-1)
    return np.repeat(np.add.reduceat(values, ends - sizes + 1) / sizes, sizes)
