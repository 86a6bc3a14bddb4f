"""Measures that are functions of the TP, FP and FN counts."""

import math
from collections.abc import Sequence

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, Real, divide, mean_of
from reportgen.core.formulas import F1, JACCARD, PRECISION, Formula, Rate, lift, support, weighted_kappa
from reportgen.core.ordinal import OrdinalScale
from reportgen.core.outcomes.confusion_counts import FP, INFLUENCE_TYPE, TP, ConfusionCounts
from reportgen.core.statistics import methods
from reportgen.core.statistics.measures import Measure, share_bounds
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.standard import Bounds, fay_feuer, zou_donner
from reportgen.core.weighting import WeightingByPart
from reportgen.records import replace

FEW_PREDICTIONS = 5


class CountMeasure(Measure):
    """A measure that is computed from `ConfusionCounts`."""

    confusion: ConfusionCounts
    test = methods.WALD_AND_SCORE

    @cached_property
    def effects(self) -> Array:
        """Return the (patterns,) effect of a unit of weight on the value."""
        raise NotImplementedError

    @cached_property
    def variance(self) -> Real:
        return self.confusion.variance(self.effects)

    def influence(self) -> Array:
        return self.confusion.influence(self.effects)

    @property
    def influence_variance(self) -> float:
        """Return the variance of `influence` for unweighted, independent items, from the counts alone."""
        return float(self.confusion.variance(self.effects.astype(INFLUENCE_TYPE)))  # Rounded as in `influence`.

    def null_influences(self, runs: Sequence[Measure]) -> list[Array]:
        counted = [run for run in runs if isinstance(run, CountMeasure)]
        return [
            run.confusion.influence(effects) for run, effects in zip(counted, self.null_effects(counted), strict=True)
        ]

    def null_effects(self, runs: Sequence["CountMeasure"]) -> list[Array]:
        """Return each run's (patterns,) effects at the mean of all the runs' counts, as under the null hypothesis."""
        raise NotImplementedError

    def variance_against(self, other: "CountMeasure") -> tuple[float, float]:
        """Return the variance of the difference and the largest influence on it, for unweighted, independent items.

        Items with the same pair of patterns have the same influence, so only the pairs are counted.
        """
        ours, theirs, repeats = self.confusion.paired_with(other.confusion)
        sides = (self.effects, other.effects), self.null_effects([self, other])
        wald, score = (a[ours] - b[theirs] for a, b in sides)
        variances = (self.confusion.weighting.pooled_variance(gaps, repeats, repeats, None) for gaps in (wald, score))
        return float(max(variances)), float(np.abs(wald).max())


class SolvedMeasure(CountMeasure):
    """A measure that gives each pattern's effect directly."""

    def solve(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        """Return the value at the mean of some runs' counts, and this run's (patterns,) effects at that point."""
        raise NotImplementedError

    @cached_property
    def _solved(self) -> tuple[Real, Array]:
        return self.solve([self.confusion])

    @property
    def value(self) -> Real:
        return self._solved[0]

    @cached_property
    def effects(self) -> Array:
        return self._solved[1]

    def null_effects(self, runs: Sequence[CountMeasure]) -> list[Array]:
        confusions = [run.confusion for run in runs]
        return [run.solve(confusions)[1] for run in runs if isinstance(run, SolvedMeasure)]


class GradientMeasure(CountMeasure):
    """A measure whose effects follow from a gradient in the counts alone."""

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        """Return the value at the mean of some runs' counts, and the (3, classes + 1) gradient at that point."""
        raise NotImplementedError

    @cached_property
    def _value_and_gradient(self) -> tuple[Real, Array]:
        return self.gradient([self.confusion])

    @property
    def value(self) -> Real:
        return self._value_and_gradient[0]

    @cached_property
    def effects(self) -> Array:
        return self.confusion.effect(self._value_and_gradient[1])

    def null_effects(self, runs: Sequence[CountMeasure]) -> list[Array]:
        _, gradient = self.gradient([run.confusion for run in runs])
        return [run.confusion.effect(gradient) for run in runs]

    def by_part(self, parts: WeightingByPart) -> Measure | None:
        confusion = self.confusion.by_part(parts)
        return replace(self, confusion=confusion) if confusion else None

    @property
    def is_regular(self) -> Array:
        return np.asarray((support(self.confusion.counts) > 0).sum(axis=0) > 1)


def _mean_counts(confusions: Sequence[ConfusionCounts]) -> Array:
    return mean_of([confusion.counts for confusion in confusions])


class MicroAverage(GradientMeasure):
    """A rate of the summed counts of several classes. One item can contribute several trials."""

    rate: Rate
    classes: slice

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        return self.rate.pooled(self.classes, _mean_counts(confusions))

    @cached_property
    def step(self) -> Real:
        return self.confusion.weighting.typical / self.rate.trials(self.confusion.counts[:, self.classes]).sum(axis=0)

    @property
    def is_regular(self) -> Array:
        return np.asarray(super().is_regular & self.rate.is_defined(self.confusion.counts[:, self.classes]).any(axis=0))


class ClassRate(MicroAverage):
    """One class's rate, which is a proportion of independent trials."""

    @property
    def method(self) -> Method:
        if self.confusion.weighting.is_weighted:
            return methods.EFFECTIVE_SIZE
        return methods.JACCARD if self.rate == F1 else methods.CLOPPER_PEARSON

    @cached_property
    def step(self) -> Real:
        return self.rate.step(self.confusion.counts[:, self.classes], self.confusion.typical_weights[:, self.classes])[
            0
        ]

    def bounds(self, confidence: float, design_effect: float) -> tuple[Real, Real]:
        """Return the interval. F1 is not a proportion, so its interval is converted from that of the Jaccard index."""
        share = MicroAverage(self.confusion, JACCARD, self.classes) if self.rate == F1 else self
        ends = share_bounds(share.value, share.variance * design_effect, self.step * design_effect, confidence)
        low, high = self.rate.from_share(np.array(ends))
        return low, high


class ErrorRate(ClassRate):
    """One minus a class's rate."""

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        value, gradient = super().gradient(confusions)
        return 1 - value, -gradient


class MacroAverage(GradientMeasure):
    """The mean of a rate over the classes that have true items."""

    rate: Rate
    by_support: bool  # Each class is weighted by its true items, and not equally.
    method = methods.JACKKNIFE

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        squares = mean_of([confusion.squares for confusion in confusions])
        return self.rate.mean(_mean_counts(confusions), squares, by_support=self.by_support)

    @property
    def _has_few_predictions(self) -> Real:
        """Return whether this is a mean of precisions, of which one rests on too few predictions."""
        if self.rate != PRECISION:
            return np.False_
        counts = self.confusion.counts
        predictions = divide(PRECISION.trials(counts) ** 2, PRECISION.trials(self.confusion.squares))
        return ((support(counts) > 0) & (predictions < FEW_PREDICTIONS - 1e-9)).any(axis=0)

    @property
    def no_interval_reason(self) -> str | None:
        reason = f"a class is predicted fewer than {FEW_PREDICTIONS} times, which is too few to estimate its precision"
        return reason if self._has_few_predictions else None

    @property
    def is_regular(self) -> Array:
        return np.asarray(super().is_regular & ~self._has_few_predictions)

    @cached_property
    def step(self) -> Real:
        """Return the step of an item in the smallest class, or with `by_support` of any item."""
        sizes = support(self.confusion.counts)
        if self.by_support:
            return self.confusion.weighting.typical / sizes.sum(axis=0)
        return divide(self.confusion.typical_weights[TP], sizes).max(axis=0) / (sizes > 0).sum(axis=0)

    @property
    def bias(self) -> Real:
        return -(self.confusion.mass * self.effects).sum(axis=0)


class Agreement(GradientMeasure):
    """MCC or kappa: agreement beyond chance."""

    formula: Formula
    limits = -1.0, 1.0

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[Real, Array]:
        return self.formula(_mean_counts(confusions))

    @cached_property
    def step(self) -> Real:
        """Return a typical item's weight divided by the errors that are expected at chance level."""
        sizes, typical = support(self.confusion.counts), self.confusion.weighting.typical
        return divide(typical * sizes.sum(axis=0), (sizes * (sizes.sum(axis=0) - sizes)).sum(axis=0), 1)


class WeightedKappa(SolvedMeasure):
    """Weighted kappa for ordered classes. The loss of an error is a power of its distance from the true class."""

    scale: OrdinalScale
    power: int
    limits, method = (-1.0, 1.0), methods.FLEISS_COHEN_EVERITT

    def solve(self, confusions: Sequence[ConfusionCounts]) -> tuple[float, Array]:
        assert self.confusion.cells is not None
        losses = self.scale.distances**self.power
        lost = [
            (confusion.mass * losses[tuple(confusion.cells.T)]).sum()
            for confusion in confusions
            if confusion.cells is not None
        ]
        return weighted_kappa(_mean_counts(confusions), float(np.mean(lost)), losses, self.confusion.cells)

    @cached_property
    def step(self) -> Real:
        """Return the step of an error with the loss that is expected by chance."""
        return 1 / self.confusion.weighting.effective_size


class Lift(GradientMeasure):
    positive: int
    limits, method = (0.0, math.inf), methods.GAMMA

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[float, Array]:
        return lift(self.positive, _mean_counts(confusions))

    def by_part(self, parts: WeightingByPart) -> None:
        return None

    @cached_property
    def step(self) -> float:
        """Return the step of precision, converted to the scale of lift."""
        sizes = support(self.confusion.counts)
        step = PRECISION.step(self.confusion.counts, self.confusion.typical_weights)[self.positive]
        return float(step * sizes.sum() / sizes[self.positive])

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        return fay_feuer(self.value, self.variance * design_effect, self.step, confidence)


class NetBenefit(SolvedMeasure):
    """Net benefit: the share of true positives, minus `odds` times the share of false positives."""

    positive: int
    odds: float
    method, test = methods.TWO_SHARES, methods.PAIRED_TEST

    @property
    def limits(self) -> Bounds:
        return -self.odds, 1.0

    def _share(self, mark: int) -> tuple[float, Array]:
        """Return the share of items that are a TP, or an FP, and the (patterns,) effects on that share."""
        gradient, total = np.zeros_like(self.confusion.counts), self.confusion.weighting.total
        gradient[mark, self.positive] = 1
        share = float(self.confusion.counts[mark, self.positive]) / total
        return share, (self.confusion.effect(gradient) - share) / total

    def solve(self, confusions: Sequence[ConfusionCounts]) -> tuple[float, Array]:
        """Return the value and the effects. The effects of a mean are the same at any counts."""
        (tp, tp_effects), (fp, fp_effects) = self._share(TP), self._share(FP)
        return tp - self.odds * fp, tp_effects - self.odds * fp_effects

    def _step(self, mark: int) -> float:
        return float(self.confusion.typical_weights[mark, self.positive] / self.confusion.weighting.total)

    @property
    def step(self) -> float:
        return max(self._step(TP), self.odds * self._step(FP))

    def bounds(self, confidence: float, design_effect: float) -> Bounds:
        sides, variances = [], []
        for mark, scale in ((TP, 1), (FP, self.odds)):
            share, effects = self._share(mark)
            variance = self.confusion.variance(effects)
            low, high = share_bounds(share, variance * design_effect, self._step(mark) * design_effect, confidence)
            sides.append((scale * (share - float(low)), scale * (float(high) - share)))
            variances.append(scale**2 * variance)
        correlation = float(divide(sum(variances) - self.variance, 2 * math.sqrt(math.prod(variances))).clip(-1, 1))
        down, up = zou_donner(sides[0], sides[1], correlation)
        return self.value - down, self.value + up
