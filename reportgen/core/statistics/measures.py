"""A metric's value on one run, with what it takes to say how sure that value is.

Each item has an *influence*, its first-order effect on the value, and their sum of squares is the variance. That alone
collapses when there are few errors or tiny classes, so each kind of measure adds its own guard. `benchmarks.coverage`
checks them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.statistics.textbook import Bounds, clopper_pearson


class Undefined(Exception):
    """A metric has no value here. The message says why."""


class Measure:
    method = ""  # What its interval is called in the report's methods.

    @property
    def value(self) -> float:
        raise NotImplementedError

    @property
    def doubt(self) -> str | None:
        """Why no interval can be trusted, if that is so."""
        return None

    @property
    def cells(self) -> int:
        """How many scores `influence` has to search, where that is over one per item."""
        return 0

    @property
    def guard(self) -> float:
        """Variance to add to a paired difference, for the disagreements that the sample happened not to show."""
        return 0.0

    def influence(self) -> Array:
        raise NotImplementedError

    def bounds(self, level: float, inflation: float) -> Bounds:
        """The interval when the variance is `inflation` times that of independent items."""
        raise NotImplementedError

    def null_influence(self, rivals: Sequence["Measure"]) -> Array | None:
        """The influence if this run and its rivals could have swapped answers, where that differs."""
        return None


@dataclass(frozen=True)
class Bare(Measure):
    """A value for which no interval is offered."""

    number: float
    why: str

    @property
    def value(self) -> float:
        return self.number

    @property
    def doubt(self) -> str:
        return self.why


@dataclass(frozen=True)
class Share(Measure):
    """The share of items that are flagged."""

    flags: Array
    method = "Clopper-Pearson intervals"

    @cached_property
    def value(self) -> float:
        return int(np.count_nonzero(self.flags)) / len(self.flags)

    @property
    def guard(self) -> float:
        return 2 / len(self.flags) ** 2

    def influence(self) -> Array:
        return (self.flags - self.value) / len(self.flags)

    def bounds(self, level: float, inflation: float) -> Bounds:
        return share_bounds(self.value, len(self.flags) / inflation, level)

    def disagreements(self, other: "Share") -> tuple[int, int]:
        """How many items only this one flags, and only the other."""
        return int(np.count_nonzero(self.flags > other.flags)), int(np.count_nonzero(other.flags > self.flags))


def share_bounds(share: float, trials: float, level: float) -> Bounds:
    low, high = clopper_pearson(share * trials, trials, level)
    return float(low), float(high)
