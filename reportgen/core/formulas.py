"""Metrics of counts. Each takes (3, classes + 1) hits, alarms and misses, and gives its value and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.tally import ALARM, HIT, MISS

Formula = Callable[[Array], tuple[float, Array]]
IS_HIT, IS_TRUE = np.array([[1], [0], [0]]), np.array([[1], [0], [1]])  # For each kind of mark.


@dataclass(frozen=True)
class Rate:
    """Hits as a share of a weighted sum of hits, alarms and misses."""

    weights: tuple[int, int, int]

    def trials(self, counts: Array) -> Array:
        """The marks that count for it, each once."""
        total: Array = counts[np.flatnonzero(self.weights)].sum(axis=0)
        return total

    def is_defined(self, counts: Array) -> Array:
        """For each class. A rate that counts misses means nothing without true items to miss."""
        return (support(counts) if self.weights[MISS] else self.trials(counts)) > 0

    def from_share(self, share: Array) -> Array:
        """The rate at which hits are this share of the trials. For F1, the share is the Jaccard index."""
        rate: Array = self.weights[HIT] * share / (1 + (self.weights[HIT] - 1) * share)
        return rate

    def per_class(self, counts: Array) -> tuple[Array, Array]:
        """An undefined rate is 0 here."""
        weights = np.array(self.weights)[:, None]
        total = (weights * counts).sum(axis=0)
        rates = divide(weights[HIT] * counts[HIT], total)
        return rates, divide(weights * (IS_HIT - rates), total)

    def pooled(self, classes: slice, counts: Array) -> tuple[float, Array]:
        """Of some classes' counts added up: one class's rate, or the micro mean."""
        rates, slopes = self.per_class(counts[:, classes].sum(axis=1, keepdims=True))
        gradient = np.zeros_like(counts)
        gradient[:, classes] = slopes
        return float(rates[0]), gradient

    def mean(self, counts: Array, *, by_support: bool) -> tuple[float, Array]:
        """Over the classes in the truth. For a gradient it gives the jackknife: what leaving a mark out costs."""
        weights, rates, sizes = np.array(self.weights)[:, None], self.per_class(counts)[0], support(counts)
        shares = sizes / sizes.sum() if by_support else (sizes > 0) / np.count_nonzero(sizes)
        value = float(rates @ shares)
        rest = ((weights * counts).sum(axis=0) - weights).clip(0)
        effects = divide(weights * (IS_HIT - rates), rest)
        return value, effects * shares + by_support * IS_TRUE * (rates - effects - value) / sizes.sum()


PRECISION, RECALL, F1 = Rate((1, 1, 0)), Rate((1, 0, 1)), Rate((2, 1, 1))
RATES = {"precision": PRECISION, "recall": RECALL, "f1": F1}


def support(counts: Array) -> Array:
    """The items that truly are of each class."""
    total: Array = counts[HIT] + counts[MISS]
    return total


def _agreement(counts: Array) -> tuple[Array, Array, float, float, Array]:
    """True and predicted totals, the items, and agreement beyond chance times items², with its gradient."""
    true, said = support(counts), counts[HIT] + counts[ALARM]
    items, right = float(true.sum()), float(counts[HIT].sum())
    gradient = _chain(by_true=right - said, by_said=-true)
    gradient[HIT] += items
    return true, said, items, right * items - float((true * said).sum()), gradient


def _chain(by_true: Array, by_said: Array) -> Array:
    """From a gradient in the true and predicted totals to one in hits, alarms and misses."""
    return np.array([by_true + by_said, by_said, by_true])


def mcc(counts: Array) -> tuple[float, Array]:
    """Gorodkin (2004). It is 0 when either side is constant."""
    true, said, items, excess, slope = _agreement(counts)
    true_spread, said_spread = (float((side * (items - side)).sum()) for side in (true, said))
    if min(true_spread, said_spread) <= 0:
        return 0.0, np.zeros_like(counts)
    scale = (true_spread * said_spread) ** 0.5
    growth = _chain((items - true) / true_spread + items / said_spread, -said / said_spread)
    return excess / scale, (slope - excess * growth) / scale


def kappa(counts: Array) -> tuple[float, Array]:
    """Cohen (1960). It is NaN when chance alone would agree on every item."""
    true, said, items, excess, slope = _agreement(counts)
    room = items**2 - float((true * said).sum())
    if room <= 0:
        return float("nan"), np.zeros_like(counts)
    return excess / room, (slope - excess / room * _chain(2 * items - said, -true)) / room
