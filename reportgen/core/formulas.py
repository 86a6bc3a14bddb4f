"""Metrics of counts. Each formula returns the metric's value and its gradient in the counts.

The counts have the shape (3, classes + 1): TP, FP and FN for each class. With a third axis, of slices or folds, a
formula is evaluated for all of them at once. `lift` and `weighted_kappa` do not take that axis.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from reportgen.core.arrays import Array, Real, divide
from reportgen.core.outcomes.confusion_counts import FN, FP, TP
from reportgen.records import Record

Formula = Callable[[Array], tuple[Real, Array]]
IS_TP, IS_TRUE = (1, 0, 0), (1, 0, 1)  # For TP, FP and FN.


@cache
def _by_kind(factors: tuple[int, int, int], axes: int) -> Array:
    """Return one factor each for TP, FP and FN, in a shape that broadcasts against counts with this many axes."""
    return np.array(factors, float).reshape((3,) + (1,) * (axes - 1))


class Rate(Record):
    """Precision, recall or F1: weighted true positives over a weighted sum of TP, FP and FN."""

    weights: tuple[int, int, int]

    def trials(self, counts: Array) -> Array:
        """Return the unweighted sum of the counts in the denominator."""
        total: Array = sum(counts[kind] for kind in (FP, FN) if self.weights[kind]) + counts[TP]
        return total

    def is_defined(self, counts: Array) -> Array:
        """Return (classes,) whether the rate is defined. Recall and F1 need true items; precision needs predictions."""
        return (support(counts) if self.weights[FN] else self.trials(counts)) > 0

    def step(self, counts: Array, typical: Array) -> Array:
        """Return how far one more trial could move each class's share, if trials have these `typical` weights."""
        trials, error_weight = self.trials(counts), typical[1:][np.flatnonzero(self.weights[1:])].max(axis=0)
        share = divide(counts[TP], trials)
        return divide((1 - share) * typical[TP] + share * error_weight, trials, 1)

    def from_share(self, share: Array) -> Array:
        """Return the rate at which TP is this share of the trials. For F1, the share is the Jaccard index."""
        rate: Array = self.weights[TP] * share / (1 + (self.weights[TP] - 1) * share)
        return rate

    def per_class(self, counts: Array) -> tuple[Array, Array]:
        """Return each class's rate, which is 0 where it is undefined, and its gradient."""
        weights = _by_kind(self.weights, counts.ndim)
        total = (weights * counts).sum(axis=0)
        rates = divide(self.weights[TP] * counts[TP], total)
        return rates, divide(weights * (_by_kind(IS_TP, counts.ndim) - rates), total)

    def pooled(self, classes: slice, counts: Array) -> tuple[Real, Array]:
        """Return the rate of some classes' summed counts: one class's rate, or the micro average."""
        rates, slopes = self.per_class(counts[:, classes].sum(axis=1, keepdims=True))
        gradient = np.zeros_like(counts)
        gradient[:, classes] = slopes
        return rates[0], gradient

    def mean(self, counts: Array, squares: Array, *, by_support: bool) -> tuple[Real, Array]:
        """Return the mean over the classes in the truth. The gradient is the jackknife's: that of leaving an item out.

        `squares` are the counts of the squared weights, which give the weight of one item.
        """
        weights, sizes = _by_kind(self.weights, counts.ndim), support(counts)
        total = (weights * counts).sum(axis=0)
        rates = divide(self.weights[TP] * counts[TP], total)
        shares = sizes if by_support else sizes > 0
        shares = shares / shares.sum(axis=0)
        value, one = (rates * shares).sum(axis=0), divide(squares, counts)
        rest = total - weights * one
        effects = weights * (_by_kind(IS_TP, counts.ndim) - rates) / np.where(rest > 1e-9 * total, rest, np.inf)
        if not by_support:
            return value, effects * shares
        through_shares = _by_kind(IS_TRUE, counts.ndim) * (rates - one * effects - value) / sizes.sum(axis=0)
        return value, effects * shares + through_shares


PRECISION, RECALL, F1 = Rate((1, 1, 0)), Rate((1, 0, 1)), Rate((2, 1, 1))
JACCARD = Rate((1, 1, 1))
RATES = {"precision": PRECISION, "recall": RECALL, "f1": F1}


def support(counts: Array) -> Array:
    """Return the mass of each class's true items."""
    total: Array = counts[TP] + counts[FN]
    return total


def _agreement(counts: Array) -> tuple[Array, Array, Real, Real, Array]:
    """Return the true and predicted totals, the items, and agreement beyond chance times items², with its gradient."""
    true, predicted = support(counts), counts[TP] + counts[FP]
    items, correct = true.sum(axis=0), counts[TP].sum(axis=0)
    gradient = _chain(by_true=correct - predicted, by_predicted=-true)
    gradient[TP] += items
    return true, predicted, items, correct * items - (true * predicted).sum(axis=0), gradient


def _chain(by_true: Array, by_predicted: Array) -> Array:
    """Convert a gradient in the true and predicted totals to one in TP, FP and FN."""
    return np.array([by_true + by_predicted, by_predicted, by_true])


def mcc(counts: Array) -> tuple[Real, Array]:
    """Return the Matthews correlation (Gorodkin, 2004). It is 0 if the truth or the predictions are constant."""
    true, predicted, items, excess, slope = _agreement(counts)
    spreads = np.array([(side * (items - side)).sum(axis=0) for side in (true, predicted)])
    per_true, per_predicted = divide(1, spreads.clip(0))
    growth = _chain((items - true) * per_true + items * per_predicted, -predicted * per_predicted)
    scale = np.sqrt(spreads.clip(0).prod(axis=0))
    return divide(excess, scale)[()], divide(slope - excess * growth, scale)


def kappa(counts: Array) -> tuple[Real, Array]:
    """Return Cohen's (1960) kappa. It is NaN if chance alone would agree on every item."""
    true, predicted, items, excess, slope = _agreement(counts)
    by_chance = (true * (items - predicted)).sum(axis=0).clip(0)
    value = divide(excess, by_chance, np.nan)[()]
    return value, divide(slope - value * _chain(2 * items - predicted, -true), by_chance)


def lift(positive: int, counts: Array) -> tuple[float, Array]:
    """Return the positive class's precision over its share of the items."""
    true, gradient = support(counts), np.zeros_like(counts)
    tp, items, positives = counts[TP, positive], true.sum(), true[positive]
    flagged = tp + counts[FP, positive]
    value = tp * items / (flagged * positives)
    gradient[:, positive] = _chain(-value / positives, -value / flagged)
    gradient[TP, positive] += items / (flagged * positives)
    return float(value), gradient + _by_kind(IS_TRUE, counts.ndim) * value / items


def weighted_kappa(counts: Array, lost: float, losses: Array, cells: Array) -> tuple[float, Array]:
    """Return Cohen's (1968) weighted kappa, and each cell's effect on it (Fleiss, Cohen and Everitt, 1969).

    `losses` are (classes, classes + 1), and `lost` is their sum over the items. `cells` are (cells, 2) true and
    predicted classes. The value is NaN if chance would lose nothing.
    """
    true, predicted = support(counts)[:-1], counts[TP] + counts[FP]
    by_true, by_predicted = np.einsum("ij,j->i", losses, predicted), np.einsum("ij,i->j", losses, true)
    if (by_chance := float((true * by_true).sum())) <= 0:
        return float("nan"), np.zeros(len(cells))
    items, (rows, columns) = true.sum(), cells.T
    ratio = items * lost / by_chance
    effects = ratio * (by_true[rows] + by_predicted[columns]) - lost - items * losses[rows, columns]
    return float(1 - ratio), effects / by_chance
