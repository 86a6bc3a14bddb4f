"""Measures that are formulas of hits, false alarms and misses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.formulas import PRECISION, Formula, Rate, support
from reportgen.core.outcomes.tally import ALARM, HIT, MISS, Tally
from reportgen.core.statistics.guards import LARGEST_CLUMP, clumping, marks_variance, padding, pulled
from reportgen.core.statistics.measures import Measure, share_bounds
from reportgen.core.statistics.textbook import Bounds, quantile

FEW_PREDICTIONS = 5


@dataclass(frozen=True)
class Counted(Measure):
    """A formula of a tally's counts."""

    tally: Tally
    formula: Formula

    @cached_property
    def _solved(self) -> tuple[float, Array]:
        return self.formula(self.tally.counts)

    @property
    def value(self) -> float:
        return self._solved[0]

    @cached_property
    def _padding(self) -> Array:
        return padding(self.tally.counts)

    @property
    def _clump(self) -> float:
        """How many labels one wrong item is taken to cost."""
        return min(max(1.0, float(support(self.tally.counts).sum()) / len(self.tally.pattern)), LARGEST_CLUMP)

    @cached_property
    def guard(self) -> float:
        """Twice the squared effect of turning one item's hits into misses."""
        gradient = self.formula(self.tally.counts + self._padding)[1][:, self._padding[HIT] > 0]
        effects = (gradient[HIT] - gradient[MISS]) ** 2 + gradient[ALARM] ** 2
        return 2 * float(effects.max() + (self._clump - 1) * effects.mean())

    def influence(self) -> Array:
        return self._per_item(self._solved[1])

    def null_influence(self, rivals: Sequence[Measure]) -> Array:
        counts = np.mean([rival.tally.counts for rival in rivals if isinstance(rival, Counted)], axis=0)
        return self._per_item(self.formula(counts)[1])

    def _per_item(self, gradient: Array) -> Array:
        effects: Array = self.tally.effect(gradient).astype(np.float32)[self.tally.pattern]
        return effects

    def _variance(self, gradient: Array) -> float:
        return float((self.tally.weight * self.tally.effect(gradient) ** 2).sum())


@dataclass(frozen=True)
class Pooled(Counted):
    """A rate over one class's counts, or all classes' added up. It is a share of trials, which may come in clumps."""

    rate: Rate
    classes: slice
    method = "Clopper-Pearson intervals on hits among trials"

    def bounds(self, level: float, inflation: float) -> Bounds:
        counts = self.tally.counts[:, self.classes].sum(axis=1)
        trials = float(self.rate.trials(counts))
        if self.classes == slice(None):
            kinds = np.sign(self.rate.weights)[:, None] * np.ones(self.tally.size)
            sizes = self.tally.effect(kinds)
            hits = self.tally.effect(kinds * [[1], [0], [0]])
            inflation *= clumping(hits, sizes, self.tally.weight)
        low, high = self.rate.from_share(np.array(share_bounds(counts[HIT] / trials, trials / inflation, level)))
        return float(low), float(high)


@dataclass(frozen=True)
class Smooth(Counted):
    """MCC, kappa and the means over classes: a normal interval, taken after padding the counts."""

    rate: Rate | None = None  # What is averaged, for a mean over classes.
    method = "delta-method intervals on padded counts"

    @property
    def doubt(self) -> str | None:
        counts = self.tally.counts
        if self.rate == PRECISION and PRECISION.trials(counts)[support(counts) > 0].min() < FEW_PREDICTIONS:
            return f"a class is predicted under {FEW_PREDICTIONS} times, so its precision could be anything"
        return None

    def bounds(self, level: float, inflation: float) -> Bounds:
        counts, one_class = self.tally.counts, self.tally.cells is not None
        centre, gradient = self.formula(counts + self._padding)
        variance = self._variance(gradient) + self._clump * marks_variance(self._padding, gradient, one_class)
        centres = [centre]
        if self.rate:
            drawn = pulled(counts + self._padding)
            variance = max(variance, marks_variance(drawn, self.formula(drawn)[1], one_class))
            centres.append(centre - self.rate.bias(counts, weighted=self.formula == self.rate.weighted))
        reach = quantile(level) * math.sqrt(variance * inflation)
        return min(min(centres) - reach, self.value), max(max(centres) + reach, self.value)
