"""Measures that are the mean of a loss per item."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, squares_about_mean
from reportgen.core.statistics import methods
from reportgen.core.statistics.measures import Measure, OfScores
from reportgen.core.statistics.textbook import Bounds, fay_feuer

LOG_LOSS_ERRORS = 10


@dataclass(frozen=True)
class Loss(Measure):
    """The mean of a loss per item."""

    losses: Array
    method = methods.SAMPLE_VARIANCE

    @cached_property
    def value(self) -> float:
        return float(self.losses.mean(dtype=np.float64))

    @property
    def variance(self) -> float:
        return squares_about_mean(self.losses) / len(self.losses) ** 2

    def influence(self) -> Array:
        effects: Array = self.losses - self.value
        effects /= len(effects)
        return effects


@dataclass(frozen=True)
class Brier(Loss, OfScores):
    worst: float

    @property
    def limits(self) -> Bounds:
        return 0.0, self.worst

    @property
    def step(self) -> float:
        return self.worst / len(self.losses)


@dataclass(frozen=True)
class Hamming(Loss):
    labels: int

    @property
    def step(self) -> float:
        return 1 / self.labels / len(self.losses)


@dataclass(frozen=True)
class LogLoss(Loss):
    errors: int
    limits, method = (0.0, math.inf), methods.GAMMA

    @property
    def no_interval_reason(self) -> str | None:
        few = self.errors < LOG_LOSS_ERRORS or self.value == 0
        return f"log loss hangs on rare confident mistakes, and there are under {LOG_LOSS_ERRORS}" if few else None

    @property
    def step(self) -> float:
        """No loss is the worst, so the largest that was seen stands in."""
        return float(self.losses.max()) / len(self.losses)

    def unseen_gap(self, level: float) -> float:
        return 0.0

    def bounds(self, level: float, design_effect: float) -> Bounds:
        return fay_feuer(self.value, self.variance * design_effect, self.step, level)
