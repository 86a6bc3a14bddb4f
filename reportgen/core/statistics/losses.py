"""Measures that are the mean of a loss per item."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, sum_of_squares
from reportgen.core.statistics.guards import clumping
from reportgen.core.statistics.measures import Measure, share_bounds
from reportgen.core.statistics.textbook import Bounds, quantile

LOG_LOSS_ERRORS = 10


@dataclass(frozen=True)
class Loss(Measure):
    """The mean of a loss per item."""

    losses: Array

    @cached_property
    def value(self) -> float:
        return float(self.losses.mean(dtype=np.float64))

    def influence(self) -> Array:
        effects: Array = self.losses - self.value
        effects /= len(effects)
        return effects

    @cached_property
    def _squares(self) -> float:
        """Around the mean."""
        return max(0.0, sum_of_squares(self.losses) - len(self.losses) * self.value**2)


@dataclass(frozen=True)
class Brier(Loss):
    worst: float
    method = "normal intervals on padded losses"

    @property
    def guard(self) -> float:
        return (self.worst / len(self.losses)) ** 2

    def bounds(self, level: float, inflation: float) -> Bounds:
        """A normal interval, after adding two losses of nothing and two of the worst."""
        items, value = len(self.losses) / inflation, self.value
        centre = (items * value + 2 * self.worst) / (items + 4)
        squares = self._squares / inflation + items * (value - centre) ** 2
        squares += 2 * centre**2 + 2 * (self.worst - centre) ** 2
        reach = quantile(level) * math.sqrt(squares / (items + 3) / (items + 4))
        return min(centre - reach, value), max(min(centre + reach, self.worst), value)


@dataclass(frozen=True)
class LogLoss(Loss):
    errors: int
    method = "t intervals on the log scale"

    @property
    def doubt(self) -> str | None:
        few = self.errors < LOG_LOSS_ERRORS or self.value == 0
        return f"log loss hangs on rare confident mistakes, and there are under {LOG_LOSS_ERRORS}" if few else None

    def bounds(self, level: float, inflation: float) -> Bounds:
        """On the log scale, since the losses are skewed."""
        items = len(self.losses)
        error = math.sqrt(self._squares * inflation / items / (items - 1))
        factor = math.exp(min(50, quantile(level, self.errors - 1) * error / self.value))
        return self.value / factor, self.value * factor


@dataclass(frozen=True)
class Hamming(Loss):
    labels: int
    method = "Clopper-Pearson intervals at the effective sample size"

    @property
    def guard(self) -> float:
        return 2 / (self.labels * len(self.losses)) ** 2

    def bounds(self, level: float, inflation: float) -> Bounds:
        ones = np.ones(len(self.losses))
        inflation *= clumping(self.losses * self.labels, ones * self.labels, ones)
        return share_bounds(min(self.value, 1), len(ones) * self.labels / inflation, level)
