"""Measures that are the mean of a loss per item."""

import math

from reportgen.core.arrays import Array, Real, divide, sum_of_squares
from reportgen.core.statistics import methods
from reportgen.core.statistics.measures import Mean, ScoreMeasure
from reportgen.core.statistics.standard import Bounds, fay_feuer

LOG_LOSS_ERRORS = 10


class BoundedLoss(Mean):
    """The mean of a loss that has an upper limit."""

    upper_limit: float
    error_loss: float  # The loss of one error.

    @property
    def limits(self) -> Bounds:
        return 0.0, self.upper_limit

    @property
    def step(self) -> Real:
        return self.error_loss / self.weighting.effective_size


class Brier(BoundedLoss, ScoreMeasure):
    """The Brier score, which is a bounded loss of scores and not of decisions."""


class UnboundedLoss(Mean):
    """The mean of a non-negative loss without an upper limit, so a few items can make up most of the sum."""

    limits, method = (0.0, math.inf), methods.GAMMA

    @property
    def step(self) -> Real:
        """Return the share of the largest observed loss, since there is no worst possible loss."""
        return self.sums.largest / self.weighting.total

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        return fay_feuer(self.value, self.variance * design_effect, self.step, confidence)


class LogLoss(UnboundedLoss):
    has_few_errors: bool

    @property
    def no_interval_reason(self) -> str | None:
        few = self.has_few_errors or self.value == 0
        reason = f"the model makes fewer than {LOG_LOSS_ERRORS} errors, and log loss depends on rare, confident errors"
        return reason if few else None

    def unseen_gap(self, confidence: float) -> float:
        return 0.0


class Cost(UnboundedLoss):
    stakes: Array  # (items,) the highest cost that an error could have.

    @property
    def _typical_step(self) -> float:
        """Return the step of a typical error, where each item is weighted by what an error on it could cost."""
        stakes = self.weighting.times(self.stakes)
        return float(divide(sum_of_squares(stakes), stakes.sum()) / self.weighting.total)

    @property
    def step(self) -> float:
        return float(max(super().step, self._typical_step))

    def unseen_gap(self, confidence: float) -> float:
        return -math.log(1 - confidence) * self._typical_step
