"""One class's scores against those of the other classes, and the two areas that follow from them.

A *step* is a distinct score of a positive item. ROC AUC and average precision need only the counts around the steps.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array
from reportgen.core.scores import Scores
from reportgen.core.sorting import SortedValues
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record

Area = Literal["roc_auc", "average_precision"]


class Cuts(NamedTuple):
    """Cuts of a score column. Every threshold with `below <= threshold < above` gives these TP and FP."""

    tp: Array
    fp: Array
    below: Array
    above: Array


class StepCounts(NamedTuple):
    """The weighted counts at some steps, from the lowest score up."""

    score_index: Array  # Indexes `ClassRanking.score_at` and `score_below`.
    mass: Array  # The positives with this score.
    tp: Array  # The positives with this score or a higher one.
    fp: Array  # The negatives with this score or a higher one.
    tied: Array  # The negatives with this score.

    @property
    def precision(self) -> Array:
        return np.asarray(self.tp / (self.tp + self.fp))


class Effects(NamedTuple):
    """How much a unit of weight changes an area, by where its score falls among the steps of a piece."""

    below: Array  # For a negative just below each step, and then for one above the piece's last step.
    tied: Array  # For a negative with the step's score.
    positives: Array  # For a positive with the step's score.

    def table(self) -> Array:
        """Return the effects in one array, in the order of their scores.

        For step i, entry 3i is for the negatives below it, 3i + 1 for the tied negatives and 3i + 2 for the positives.
        The last entry is for the negatives above the last step.
        """
        table = np.empty(3 * len(self.tied) + 1, np.float32)
        table[::3], table[1::3], table[2::3] = self.below, self.tied, self.positives
        return table


class ClassRanking(Record):
    """One class against the rest."""

    step_counts: Iterable[StepCounts]  # One for each piece, which may have no step. It is iterated several times.
    score_at: Array | SortedValues  # Gives the scores of steps, by `score_index`.
    score_below: Array | SortedValues  # Gives the next lower score of any item, or -inf.
    positives: float
    negatives: float
    typical: tuple[float, float]  # The weights of a positive and of a negative, as in `Weighting.typical`.
    thresholds: Array  # The thresholds whose counts are always needed: a grid, then the threshold in use.

    @property
    def defined(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    @property
    def effective_sizes(self) -> tuple[float, float]:
        """Return the effective numbers of positives and of negatives."""
        return self.positives / self.typical[0], self.negatives / self.typical[1]

    def _mean(self, function: Callable[[StepCounts], Array]) -> float:
        """Return the mean over the positives of a value per step."""
        return float(sum((function(counts) * counts.mass).sum() for counts in self.step_counts) / self.positives)

    def _placements(self, counts: StepCounts) -> Array:
        """Return the share of the negatives that each step outscores, counting a tie as half."""
        return np.asarray(1 - (counts.fp - counts.tied / 2) / self.negatives)

    @cached_property
    def roc_auc(self) -> float:
        return self._mean(self._placements)

    @cached_property
    def average_precision(self) -> float:
        return self._mean(lambda counts: counts.precision)

    @cached_property
    def optimism(self) -> float:
        """Return the bias of average precision: each positive counts itself, and heavy negatives are rarely sampled."""
        return self._mean(self._optimism)

    def _optimism(self, counts: StepCounts) -> Array:
        precision = counts.precision
        bias: Array = (1 - precision) / np.maximum((counts.tp + counts.fp) / self.typical[0] - 1, 1)
        return bias + (1 - precision) * (self._precision_less_one(counts) - precision) if self._excess else bias

    @property
    def _excess(self) -> float:
        """Return the weight by which a typical negative exceeds a typical positive."""
        return max(0.0, self.typical[1] - self.typical[0])

    def _precision_less_one(self, counts: StepCounts) -> Array:
        """Return the precision without one negative's excess weight, which changes it more than the slope predicts."""
        return np.asarray(counts.tp / np.maximum(counts.tp + counts.fp - self._excess, counts.tp))

    def effects(self, area: Area) -> Iterator[tuple[StepCounts, Effects]]:
        """Yield each piece with its effects on an area."""
        return self._roc_auc_effects() if area == "roc_auc" else self._average_precision_effects()

    def unweighted_variance(self, area: Area) -> float:
        """Return the variance of an area from the sizes of the groups, without going through the items."""
        total = squares = 0.0
        for effects, sizes in self._effects_and_sizes(area):
            if sizes.any():
                summed = effects * sizes.astype(np.float64)
                total, squares = total + summed.sum(), squares + (summed * effects).sum()
        return max(0.0, float(squares - total**2 / (self.positives + self.negatives)))

    def _effects_and_sizes(self, area: Area) -> Iterator[tuple[Array, Array]]:
        """Yield the effects and the sizes of groups of items, until every item has been in one group."""
        negatives_left = self.negatives  # Those above the steps of the earlier pieces.
        for counts, effects in self.effects(area):
            negatives_above = np.append(negatives_left, counts.fp - counts.tied)
            yield effects.below[:-1], negatives_above[:-1] - counts.fp
            yield effects.tied, counts.tied
            yield effects.positives, counts.mass
            negatives_left = negatives_above[-1]
        yield effects.below[-1:], np.array([negatives_left])

    def _roc_auc_effects(self) -> Iterator[tuple[StepCounts, Effects]]:
        """Yield the effects of DeLong (1988)."""
        per_positive, per_negative = (
            1 / weight / np.sqrt(size * max(size - 1, 1))
            for size, weight in zip(self.effective_sizes, self.typical, strict=True)
        )

        def of_negative(outscored_by: Array) -> Array:
            return np.asarray((outscored_by / self.positives - self.roc_auc) * per_negative, np.float32)

        positives_left = self.positives
        for counts in self.step_counts:
            positives_left -= counts.mass.sum()
            below = of_negative(np.append(counts.tp, positives_left))
            tied = of_negative(counts.tp - counts.mass / 2) if counts.tied.any() else below[:-1]  # Else it is unused.
            of_positive = (self._placements(counts) - self.roc_auc) * per_positive
            yield counts, Effects(below, tied, of_positive.astype(np.float32))

    def _average_precision_effects(self) -> Iterator[tuple[StepCounts, Effects]]:
        """Yield the infinitesimal jackknife's effects. An item changes the precision at every step up to its own."""
        lost = gained = np.zeros(1)  # Running sums over the steps. Their last entries carry into the next piece.
        for counts in self.step_counts:
            precision, share = counts.precision, counts.mass / (counts.tp + counts.fp) / self.positives
            losses = -share * (self._precision_less_one(counts) if self._excess else precision)
            lost, gained = np.append(lost[-1], losses).cumsum(), np.append(gained[-1], share * (1 - precision)).cumsum()
            of_negative = lost.astype(np.float32)
            of_positive = (precision - self.average_precision) / self.positives + gained[1:]
            yield counts, Effects(of_negative, of_negative[1:], of_positive.astype(np.float32))


class Ranking(Record):
    """The rankings of all the columns of one run's scores."""

    scores: Scores
    weighting: Weighting
    columns: Sequence[ClassRanking]
    workers: Workers

    @abstractmethod
    def cuts(self) -> Sequence[Cuts]:
        """Return each column's cuts at its `cut_scores`."""

    @abstractmethod
    def influence(self, area: Area) -> Array:
        """Return each item's influence on the mean of an area over the columns for which it is defined."""

    def influence_minus(self, other: "Ranking", area: Area) -> Array:
        """Return the influences minus those of another ranking of the same items."""
        return np.asarray(self.influence(area) - other.influence(area))

    def variance(self, area: Area) -> float:
        """Return the variance of that mean, if the items are independent."""
        return self.weighting.variance(self.influence(area))


def evenly_spaced(values: Array, count: int) -> Array:
    """Return up to `count` of the values, at equal distances from the first."""
    return values[:: max(1, -(-len(values) // count))]


def cut_scores(thresholds: Array, steps: Array) -> Array:
    """Return where a column is cut: at some thresholds, at some of its steps, and above every score."""
    return np.concatenate([thresholds, steps, [np.inf]]).astype(steps.dtype)


def typical_weights(weighting: Weighting, positives: float, squares: float) -> tuple[float, float]:
    """Return the typical weights of a positive and of a negative, from the positives' mass and squared weights."""
    if not weighting.is_weighted:
        return 1.0, 1.0
    of_positive = squares / positives if positives else weighting.typical
    return of_positive, float(weighting.typical_of_rest(positives, squares))
