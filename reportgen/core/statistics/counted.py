"""Measures that are formulas of hits, false alarms and misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, divide, mean_of
from reportgen.core.formulas import F1, PRECISION, Formula, Rate, support
from reportgen.core.outcomes.tally import HIT, Tally
from reportgen.core.statistics import methods
from reportgen.core.statistics.measures import Measure
from reportgen.core.statistics.methods import Method
from reportgen.core.statistics.textbook import Bounds, clopper_pearson

FEW_PREDICTIONS = 5


@dataclass(frozen=True)
class Counted(Measure):
    """A formula of a tally's counts."""

    tally: Tally
    test = methods.WALD_AND_SCORE

    def solve(self, counts: Array) -> tuple[float, Array]:
        """The value at these (3, classes + 1) counts, and the effect on it of one mark of each kind and class."""
        raise NotImplementedError

    @cached_property
    def _solved(self) -> tuple[float, Array]:
        return self.solve(self.tally.counts)

    @property
    def value(self) -> float:
        return self._solved[0]

    @property
    def variance(self) -> float:
        effects = self.tally.effect(self._solved[1])
        return float(self.tally.weight @ (effects - np.average(effects, weights=self.tally.weight)) ** 2)

    def influence(self) -> Array:
        return self.tally.item_effects(self._solved[1])

    def null_influences(self, runs: Sequence[Measure]) -> list[Array]:
        tallies = [run.tally for run in runs if isinstance(run, Counted)]
        _, gradient = self.solve(mean_of([tally.counts for tally in tallies]))
        return [tally.item_effects(gradient) for tally in tallies]


@dataclass(frozen=True)
class Pooled(Counted):
    """A rate over several classes' counts added up. One item can hold several of its trials."""

    rate: Rate
    classes: slice

    def solve(self, counts: Array) -> tuple[float, Array]:
        return self.rate.pooled(self.classes, counts)

    @property
    def step(self) -> float:
        return 1 / float(self.rate.trials(self.tally.counts[:, self.classes]).sum())


class ClassRate(Pooled):
    """One class's rate: a share of independent trials."""

    @property
    def method(self) -> Method:
        return methods.JACCARD if self.rate == F1 else methods.CLOPPER_PEARSON

    def bounds(self, level: float, design_effect: float) -> Bounds:
        counts = self.tally.counts[:, self.classes].sum(axis=1) / design_effect
        low, high = self.rate.from_share(np.array(clopper_pearson(counts[HIT], self.rate.trials(counts), level)))
        return float(low), float(high)


@dataclass(frozen=True)
class ClassMean(Counted):
    """A rate's mean over the classes in the truth."""

    rate: Rate
    by_support: bool  # Each class counts by its true items, rather than once.
    method = methods.JACKKNIFE

    def solve(self, counts: Array) -> tuple[float, Array]:
        return self.rate.mean(counts, by_support=self.by_support)

    @property
    def no_interval_reason(self) -> str | None:
        counts = self.tally.counts
        if self.rate == PRECISION and PRECISION.trials(counts)[support(counts) > 0].min() < FEW_PREDICTIONS:
            return f"a class is predicted under {FEW_PREDICTIONS} times, so its precision could be anything"
        return None

    @property
    def step(self) -> float:
        """Of an item in the smallest class."""
        sizes = support(self.tally.counts)
        return 1 / float(sizes.sum() if self.by_support else np.count_nonzero(sizes) * sizes[sizes > 0].min())

    @property
    def bias(self) -> float:
        return -float((self.tally.counts * self._solved[1]).sum())


@dataclass(frozen=True)
class DeltaMethod(Counted):
    """MCC or kappa: agreement beyond chance."""

    formula: Formula
    limits = -1.0, 1.0

    def solve(self, counts: Array) -> tuple[float, Array]:
        return self.formula(counts)

    @property
    def step(self) -> float:
        """One over the errors that guessing would make."""
        sizes = support(self.tally.counts)
        return float(divide(1, sizes.sum() - (sizes**2).sum() / sizes.sum(), 1))
