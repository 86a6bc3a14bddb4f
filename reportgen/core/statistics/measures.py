"""A metric's value on one run, with what it takes to say how sure that value is.

Each item has an *influence*, its first-order effect on the value, and their sum of squares is the variance. That alone
collapses when there are few errors or tiny classes, so each kind of measure adds its own guard. `benchmarks.coverage`
checks them all.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array, sum_of_squares
from reportgen.core.formulas import PRECISION, Formula, Rate, support
from reportgen.core.ranking import Column, Ranking
from reportgen.core.statistics.guards import LARGEST_CLUMP, clumping, marks_variance, padding, pulled, unseen
from reportgen.core.statistics.textbook import Bounds, clopper_pearson, quantile
from reportgen.core.tally import ALARM, HIT, MISS, Tally

FEW_ERRORS = 5
FEW_PREDICTIONS = 5
LOG_LOSS_ERRORS = 10


class Undefined(Exception):
    """A metric has no value here. The message says why."""


class Measure:
    @property
    def value(self) -> float:
        raise NotImplementedError

    @property
    def doubt(self) -> str | None:
        """Why no interval can be trusted, if that is so."""
        return None

    @property
    def cells(self) -> int:
        """How many scores `influence` has to search, where that is over one per item."""
        return 0

    @property
    def guard(self) -> float:
        """Variance to add to a paired difference, for the disagreements that the sample happened not to show."""
        return 0.0

    def influence(self) -> Array:
        raise NotImplementedError

    def bounds(self, level: float, inflation: float) -> Bounds:
        """The interval when the variance is `inflation` times that of independent items."""
        raise NotImplementedError

    def null_influence(self, rivals: Sequence["Measure"]) -> Array | None:
        """The influence if this run and its rivals could have swapped answers, where that differs."""
        return None


@dataclass(frozen=True)
class Bare(Measure):
    """A value for which no interval is offered."""

    number: float
    why: str

    @property
    def value(self) -> float:
        return self.number

    @property
    def doubt(self) -> str:
        return self.why


@dataclass(frozen=True)
class Share(Measure):
    """The share of items that are flagged."""

    flags: Array

    @cached_property
    def value(self) -> float:
        return int(np.count_nonzero(self.flags)) / len(self.flags)

    @property
    def guard(self) -> float:
        return 2 / len(self.flags) ** 2

    def influence(self) -> Array:
        return (self.flags - self.value) / len(self.flags)

    def bounds(self, level: float, inflation: float) -> Bounds:
        return _exact(self.value, len(self.flags) / inflation, level)

    def disagreements(self, other: "Share") -> tuple[int, int]:
        """How many items only this one flags, and only the other."""
        return int(np.count_nonzero(self.flags > other.flags)), int(np.count_nonzero(other.flags > self.flags))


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

    def bounds(self, level: float, inflation: float) -> Bounds:
        counts = self.tally.counts[:, self.classes].sum(axis=1)
        trials = float(self.rate.trials(counts))
        if self.classes == slice(None):
            kinds = np.sign(self.rate.weights)[:, None] * np.ones(self.tally.size)
            sizes = self.tally.effect(kinds)
            hits = self.tally.effect(kinds * [[1], [0], [0]])
            inflation *= clumping(hits, sizes, self.tally.weight)
        low, high = self.rate.from_share(np.array(_exact(counts[HIT] / trials, trials / inflation, level)))
        return float(low), float(high)


@dataclass(frozen=True)
class Smooth(Counted):
    """MCC, kappa and the means over classes: a normal interval, taken after padding the counts."""

    rate: Rate | None = None  # What is averaged, for a mean over classes.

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


@dataclass(frozen=True)
class Area(Measure):
    """ROC AUC or average precision, as a mean over the classes that have both positives and negatives."""

    ranking: Ranking
    columns: Sequence[Column]
    roc: bool

    @cached_property
    def value(self) -> float:
        return float(np.mean([column.roc_auc if self.roc else column.average_precision for column in self.columns]))

    @property
    def cells(self) -> int:
        return len(self.ranking.scores) * len(self.columns) * (len(self.columns) > 1)

    @cached_property
    def _sizes(self) -> Array:
        """The items that each class's area rests on."""
        curves = [column.curve for column in self.columns]
        return np.array([min(c.positives, c.negatives) if self.roc else c.positives for c in curves], float)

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

    @property
    def guard(self) -> float:
        return 2 / (self.labels * len(self.losses)) ** 2

    def bounds(self, level: float, inflation: float) -> Bounds:
        ones = np.ones(len(self.losses))
        inflation *= clumping(self.losses * self.labels, ones * self.labels, ones)
        return _exact(min(self.value, 1), len(ones) * self.labels / inflation, level)


def _exact(share: float, trials: float, level: float) -> Bounds:
    low, high = clopper_pearson(share * trials, trials, level)
    return float(low), float(high)
