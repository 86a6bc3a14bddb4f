"""A metric's value on one run, with what it takes to say how sure that value is.

Each item has an *influence*, its effect on the value, and their sum of squares is the variance. A sample with few
errors shows too little variance, so a measure also has a *step*: how far one more wrong item could move it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, squares_about_mean
from reportgen.core.statistics import corrections, methods
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.textbook import Bounds, clopper_pearson, korn_graubard


class Undefined(Exception):
    """A metric has no value here. The message says why."""


class Measure:
    @property
    def value(self) -> float:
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
        """How many scores `influence` has to search, where that is over one per item."""
        return 0

    @property
    def step(self) -> float:
        """How far one more wrong item could move the value."""
        raise NotImplementedError

    @property
    def bias(self) -> float:
        """By how much the value is estimated to overstate the truth."""
        return 0.0

    @property
    def variance(self) -> float:
        """If the items are independent."""
        return squares_about_mean(self.influence())

    def influence(self) -> Array:
        """(items,) each one's effect on the value."""
        raise NotImplementedError

    def null_influences(self, runs: Sequence["Measure"]) -> list[Array]:
        """Each run's influence if they could have swapped answers. There are none where that makes no difference."""
        return []

    def unseen_gap(self, level: float) -> float:
        """The gap to a rival that disagreements too rare to have been drawn could make: the rule of three."""
        return -math.log(1 - level) * self.step

    def bounds(self, level: float, design_effect: float) -> Bounds:
        """Korn and Graubard's interval, corrected. The variance is `design_effect` times that of independent items."""
        least, span = self.limits[0], self.limits[1] - self.limits[0]
        share = min(max((self.value - least) / span, 0), 1)
        published = korn_graubard(share, self.variance * design_effect / span**2, level)
        stretched = corrections.bias_stretch(published, self.bias / span)
        low, high = corrections.rule_of_three(stretched, share, self.step * design_effect / span, level)
        return least + span * low, least + span * high


class OfScores(Measure):
    """A measure whose errors come in all sizes, where a decision is wholly right or wrong."""

    def unseen_gap(self, level: float) -> float:
        """One step, since few disagreements between scores come near a whole one."""
        return self.step


@dataclass(frozen=True)
class PointOnly(Measure):
    """A value for which no interval is offered."""

    number: float
    why: str

    @property
    def value(self) -> float:
        return self.number

    @property
    def no_interval_reason(self) -> str:
        return self.why


@dataclass(frozen=True)
class Share(Measure):
    """The share of items that are flagged."""

    flags: Array
    method = methods.CLOPPER_PEARSON

    @cached_property
    def value(self) -> float:
        return int(np.count_nonzero(self.flags)) / len(self.flags)

    @property
    def step(self) -> float:
        return 1 / len(self.flags)

    def influence(self) -> Array:
        return (self.flags - self.value) / len(self.flags)

    def bounds(self, level: float, design_effect: float) -> Bounds:
        trials = len(self.flags) / design_effect
        low, high = clopper_pearson(self.value * trials, trials, level)
        return float(low), float(high)

    def disagreements(self, other: "Share") -> tuple[int, int]:
        """How many items only this one flags, and only the other."""
        return int(np.count_nonzero(self.flags > other.flags)), int(np.count_nonzero(other.flags > self.flags))
