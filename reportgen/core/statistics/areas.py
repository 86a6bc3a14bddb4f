"""ROC AUC and average precision as measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.outcomes.ranking import Column, Ranking
from reportgen.core.statistics import methods
from reportgen.core.statistics.measures import OfScores


@dataclass(frozen=True)
class Area(OfScores):
    """A mean over the classes that have both positives and negatives."""

    ranking: Ranking
    columns: Sequence[Column]

    @property
    def cells(self) -> int:
        return len(self.ranking.scores) * len(self.columns) * (len(self.columns) > 1)

    def _one_item(self, sizes: Sequence[float]) -> float:
        """What an item of an average class is worth, where each class's area rests on so many items."""
        return max(float(np.mean(np.divide(1, sizes))) / len(sizes), 1 / len(self.ranking.scores))


class RocAuc(Area):
    method, test = methods.DELONG, methods.DELONG_TEST

    @cached_property
    def value(self) -> float:
        return float(np.mean([column.roc_auc for column in self.columns]))

    @property
    def step(self) -> float:
        """An item with the wrong label still wins half of its pairs."""
        return self._one_item([min(column.positives, column.negatives) for column in self.columns]) / 2

    def influence(self) -> Array:
        return self.ranking.influences[:, 0]


class AveragePrecision(Area):
    method = methods.INFINITESIMAL_JACKKNIFE

    @cached_property
    def value(self) -> float:
        return float(np.mean([column.average_precision for column in self.columns]))

    @property
    def step(self) -> float:
        return self._one_item([column.positives for column in self.columns])

    @property
    def bias(self) -> float:
        return float(np.mean([column.optimism for column in self.columns]))

    def influence(self) -> Array:
        return self.ranking.influences[:, 1]
