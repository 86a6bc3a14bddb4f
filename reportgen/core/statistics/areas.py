"""ROC AUC and average precision as measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array, sum_of_squares
from reportgen.core.outcomes.ranking import Column, Ranking
from reportgen.core.statistics.guards import unseen
from reportgen.core.statistics.measures import Measure
from reportgen.core.statistics.textbook import Bounds, quantile

FEW_ERRORS = 5


@dataclass(frozen=True)
class Area(Measure):
    """ROC AUC or average precision, as a mean over the classes that have both positives and negatives."""

    ranking: Ranking
    columns: Sequence[Column]
    roc: bool
    method = "DeLong-type intervals on the logit scale"

    @cached_property
    def value(self) -> float:
        return float(np.mean([column.roc_auc if self.roc else column.average_precision for column in self.columns]))

    @property
    def cells(self) -> int:
        return len(self.ranking.scores) * len(self.columns) * (len(self.columns) > 1)

    @cached_property
    def _sizes(self) -> Array:
        """The items that each class's area rests on."""
        return np.array([min(c.positives, c.negatives) if self.roc else c.positives for c in self.columns], float)

    @cached_property
    def size(self) -> float:
        """Those of one class whose area would be as sure as this mean."""
        return min(len(self._sizes) ** 2 / float((1 / self._sizes).sum()), len(self.ranking.scores))

    @property
    def guard(self) -> float:
        """Nothing for one class with errors enough, which leaves DeLong's test as published."""
        guard = 0.5 / self.size**2 if self.size * min(self.value, 1 - self.value) < FEW_ERRORS else 0.0
        if len(self.columns) > 1:  # A class of one or two items shows none of its variance.
            guard += 2 * self.value * (1 - self.value) * float(np.mean(self._sizes**-2)) / len(self.columns)
        return guard

    def influence(self) -> Array:
        return self.ranking.influences[:, 0 if self.roc else 1]

    def bounds(self, level: float, inflation: float) -> Bounds:
        """On the logit scale, with room for badly placed items that are too rare to have been drawn."""
        value = low = high = min(self.value, 1.0)
        if 1e-12 < value < 1 - 1e-12:
            reach = quantile(level) * math.sqrt(sum_of_squares(self.influence()) * inflation) / (value * (1 - value))
            low, high = (float(expit(logit(value) + side * reach)) for side in (-1, 1))
        # Such an item still wins half its pairs. For precision it is a lost hit, and an alarm in any rival class.
        cost = 0.5 if self.roc else 2 if self.ranking.truth.ndim == 1 else 1
        rare = unseen(level) * cost * inflation / self.size
        low, high = value - math.hypot(value - low, rare * value), value + math.hypot(high - value, rare * (1 - value))
        # Each class's optimism is small beside its own noise, but a mean over classes sheds the noise and keeps it.
        optimism = 0.0 if self.roc or len(self.columns) == 1 else np.mean([column.optimism for column in self.columns])
        return low - float(optimism), high
