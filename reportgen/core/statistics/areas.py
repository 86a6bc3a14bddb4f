"""Measures that are areas under curves: ROC AUC, average precision, and the area under the risk-coverage curve."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import ClassVar

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, Real
from reportgen.core.outcomes.risk_coverage import ConfidenceRanking
from reportgen.core.ranking import Area, ClassRanking, Ranking
from reportgen.core.ranking.folds import FoldAreas
from reportgen.core.statistics import corrections, methods
from reportgen.core.statistics.estimates import item_df
from reportgen.core.statistics.measures import Measure, ScoreMeasure
from reportgen.core.statistics.standard import Bounds, korn_graubard, quantile
from reportgen.core.weighting import Weighting


class AreaMeasure(ScoreMeasure):
    """The mean of an area over the classes that have both positives and negatives."""

    ranking: Ranking
    columns: Sequence[ClassRanking]
    area: ClassVar[Area]

    @cached_property
    def value(self) -> float:
        return fmean([getattr(column, self.area) for column in self.columns])

    @property
    def cells(self) -> int:
        return len(self.ranking.scores) * len(self.columns) * (len(self.columns) > 1)

    @cached_property
    def variance(self) -> float:
        return self.ranking.variance(self.area)

    def influence(self) -> Array:
        return self.ranking.influence(self.area)

    def influence_minus(self, other: Measure) -> Array:
        if isinstance(other, AreaMeasure):
            return self.ranking.influence_minus(other.ranking, self.area)
        return super().influence_minus(other)

    def shortfall(self, confidence: float) -> float:
        return float(1 - korn_graubard(self.value, self.variance, confidence)[0])

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        low, high = super().bounds(confidence, design_effect)
        variance, step = self.variance * design_effect, self.step * design_effect
        return corrections.pseudo_count(low, self.value, variance, step, confidence), high

    def _one_item(self, sizes: Sequence[float]) -> float:
        """Return the share of the mean area that one item of an average class accounts for, given the class sizes."""
        return max(fmean(1 / size for size in sizes) / len(sizes), 1 / float(self.ranking.weighting.effective_size))


class RocAuc(AreaMeasure):
    method, test = methods.DELONG, methods.DELONG_TEST
    area = "roc_auc"

    @cached_property
    def step(self) -> float:
        """Return half an item's share, since a mislabelled item is still ordered correctly in half of its pairs."""
        return self._one_item([min(column.effective_sizes) for column in self.columns]) / 2


class AveragePrecision(AreaMeasure):
    method, test = methods.INFINITESIMAL_JACKKNIFE, methods.AREA_TEST
    area = "average_precision"

    @cached_property
    def step(self) -> float:
        return self._one_item([column.effective_sizes[0] for column in self.columns])

    @cached_property
    def bias(self) -> float:
        return fmean([column.optimism for column in self.columns])

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        """Return the interval. With weights it uses Student's t, as a few heavy negatives can dominate."""
        if self.ranking.weighting.is_weighted:
            df = item_df(self.influence(), self.ranking.weighting)
            design_effect *= (quantile(confidence, df) / quantile(confidence)) ** 2
        return super().bounds(confidence, design_effect)


class OneFoldArea(ScoreMeasure):
    """One fold's entry in `FoldAreas`."""

    areas: FoldAreas
    fold: int
    members: Array

    @property
    def value(self) -> float:
        return float(self.areas.values[self.fold])

    @property
    def step(self) -> float:
        return float(self.areas.steps[self.fold])

    @property
    def bias(self) -> float:
        return float(self.areas.biases[self.fold])

    def influence(self) -> Array:
        return np.asarray(self.areas.influence[self.members])


class FoldMean(ScoreMeasure):
    """The mean of an area over the folds in which it is defined (Forman and Scholz, 2010)."""

    weighting: Weighting
    areas: Mapping[int, Measure]  # By fold.
    members: Sequence[Array]  # Each fold's items.

    @property
    def method(self) -> methods.Method:
        return methods.BIASED_INFLUENCE if self.bias else methods.INFLUENCE

    @cached_property
    def value(self) -> float:
        return fmean(area.value for area in self.areas.values())

    @property
    def cells(self) -> int:
        return sum(area.cells for area in self.areas.values())

    @cached_property
    def step(self) -> float:
        return fmean(area.step for area in self.areas.values()) / len(self.areas)

    @cached_property
    def bias(self) -> float:
        return fmean(area.bias for area in self.areas.values())

    @property
    def variance(self) -> float:
        return self.weighting.variance(self.influence())

    def influence(self) -> Array:
        return self._influence

    @cached_property
    def _influence(self) -> Array:
        influence = np.zeros(self.weighting.count)
        items = np.concatenate([self.members[fold] for fold in self.areas])
        influence[items] = np.concatenate([area.influence() for area in self.areas.values()]) / len(self.areas)
        return influence


class RiskArea(ScoreMeasure):
    """The area under the risk-coverage curve (AURC)."""

    selection: ConfidenceRanking
    method = methods.INFLUENCE

    @property
    def value(self) -> float:
        return self.selection.area

    @cached_property
    def step(self) -> Real:
        return 1 / self.selection.weighting.effective_size

    @property
    def variance(self) -> float:
        return self.selection.weighting.variance(self.influence())

    def influence(self) -> Array:
        return self.selection.influence()
