"""Sampling weights. Every total, mean and variance over items is computed here, so that none ignores the weights."""

import math

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from reportgen.core.arrays import Array, Real, count_codes, divide, pieces, squares_about_mean, sum_of_squares
from reportgen.records import Record


def summable(weights: Array) -> Array:
    """Round weights to the 50th bit of their total, so that every sum of them is exact in floating point."""
    unit = 2.0 ** (math.frexp(float(weights.sum()))[1] - 50)
    rounded: Array = weights / unit
    np.rint(rounded, out=rounded)
    rounded *= unit
    return rounded


class Weighting(Record):
    """The weights of some items. Without weights, every mass is an integer count."""

    count: Real
    weights: Array | None = None
    strata: Array | None = None  # Each item's class, if the class proportions are fixed and not sampled.

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None

    @cached_property
    def total(self) -> Real:
        return self.count if self.weights is None else float(self.weights.sum())

    @cached_property
    def squares(self) -> Real:
        return self.count if self.weights is None else sum_of_squares(self.weights)

    @property
    def effective_size(self) -> Real:
        """Return the effective sample size (Kish, 1965): (sum of weights)² / sum of squared weights."""
        return self.total**2 / self.squares if self.squares else 0

    @property
    def typical(self) -> Real:
        """Return the weighted mean of the weights, which is the weight of a typical item."""
        return self.squares / self.total

    def typical_of_rest(self, mass: ArrayLike, squares: ArrayLike) -> Array:
        """Return `typical` for the items outside a part that has this mass and sum of squared weights.

        Rounding can cancel the other items' squares if the part is heavy, so the result is clipped to its valid range.
        """
        rest = np.subtract(self.total, mass)
        typical = divide(np.subtract(self.squares, squares), rest).clip(rest / self.count, rest)
        return np.where(rest > 0, typical, self.typical)

    @property
    def per_item(self) -> list[Array]:
        """Return the weights as optional arguments for `Scores.each_block`: one array, or none without weights."""
        return [] if self.weights is None else [self.weights]

    def take(self, index: Array | slice) -> "Weighting":
        """Return the weighting of the items at `index`. It has no strata, since a subset's proportions are random."""
        count = len(range(self.count)[index]) if isinstance(index, slice) else len(index)
        return Weighting(count, None if self.weights is None else self.weights[index])

    def by_part(self, codes: Array, size: int) -> "WeightingByPart":
        """Return the weighting of `size` slices or folds, given the one that each item is in."""
        return WeightingByPart(count_codes(codes, size), self.weights, codes=codes)

    def times(self, values: Array) -> Array:
        """Return each item's value, or row of values, times the item's weight."""
        return values if self.weights is None else (values.T * self.weights).T

    def scale(self, effects: Array) -> Array:
        """Multiply each item's effect by its weight, in place."""
        if self.weights is not None:
            np.multiply(effects.T, self.weights, out=effects.T)
        return effects

    def sum(self, values: Array) -> Real:
        if self.weights is not None:
            return float(np.einsum("i,i->", values, self.weights, dtype=np.float64))
        return int(np.count_nonzero(values)) if values.dtype == bool else float(values.sum(dtype=np.float64))

    def mean(self, values: Array) -> Real:
        return self.sum(values) / self.total

    def masses(self, labels: Array, size: int, power: int = 1) -> Array:
        """Return the (size,) sum of `weights ** power` by label. `labels` is (items,) codes or (items, size) flags."""
        if self.weights is None:
            return count_codes(labels, size) if labels.ndim == 1 else np.asarray(labels.sum(axis=0))
        sums = np.zeros(size)
        for piece in pieces(self.count, 4 * size):
            piece_labels, weights = labels[piece], self.weights[piece] if power == 1 else self.weights[piece] ** power
            sums += (
                np.bincount(piece_labels, weights, size)
                if piece_labels.ndim == 1
                else np.einsum("ij,i->j", piece_labels, weights)
            )
        return sums

    def within_strata(self, influence: Array) -> Array:
        """Centre the (items,) influences within each class, if the class proportions are fixed."""
        if self.strata is None:
            return influence
        means = divide(self._by_stratum(influence), self._strata_masses)
        centred: Array = influence - self.times(means[self.strata])
        return centred

    @cached_property
    def _strata_masses(self) -> Array:
        assert self.strata is not None
        return self.masses(self.strata, 2)

    @cached_property
    def _strata_squares(self) -> Array:
        assert self.strata is not None
        return self.masses(self.strata, 2, power=2)

    def variance(self, influence: Array) -> float:
        """Return the variance of an estimate, from the (items,) influences of independent items."""
        if self.strata is None or self.weights is None:
            return squares_about_mean(influence)
        # This is the sum of squares of `within_strata`, expanded to avoid another array of the items' length.
        means = divide(self._by_stratum(influence), self._strata_masses)
        cross_terms = 2 * self._by_stratum(influence, self.weights) - means * self._strata_squares
        return max(0.0, sum_of_squares(influence) - float(means @ cross_terms))

    def _by_stratum(self, *factors: Array) -> Array:
        """Return the (2,) sum of the product of the factors within each class."""
        assert self.strata is not None
        sums = np.zeros(2)
        for piece in pieces(self.count):
            product = math.prod(factor[piece] for factor in factors)
            sums += np.sum(product, dtype=np.float64), np.sum(product * self.strata[piece], dtype=np.float64)
        return np.array([sums[0] - sums[1], sums[1]])

    def share_variance(self, flags: Array, share: Real) -> Real:
        """Return the variance of the weighted proportion of flagged items, which is `share`."""
        if self.weights is None:
            return share * (1 - share) / self.count
        bins, numbers = flags.view(np.int8) + (0 if self.strata is None else 2 * self.strata), np.arange(4)
        mass, squared_mass = (self.masses(bins, 4, power) for power in (1, 2))
        return self.pooled_variance(np.divide.outer(numbers % 2, self.total), mass, squared_mass, numbers // 2)

    def pooled_variance(self, effects: Array, mass: Array, squared_mass: Array, classes: Array | None) -> Real:
        """Return `variance` from bins of items, where the items of a bin have the same class and the same effect."""
        if self.strata is None or classes is None:
            mean = divide((mass * effects).sum(axis=0), mass.sum(axis=0))
            return (squared_mass * (effects - mean) ** 2).sum(axis=0)
        strata = classes.astype(np.intp)
        means = divide(np.bincount(strata, mass * effects), np.bincount(strata, mass))
        return float((squared_mass * (effects - means[strata]) ** 2).sum())


class WeightingByPart(Weighting, kw_only=True):
    """The weighting of items that are divided into slices or folds. Every total has a last axis of those parts."""

    codes: Array  # Each item's part.

    @property
    def size(self) -> int:
        return len(self.count)

    @cached_property
    def _whole(self) -> Weighting:
        return Weighting(len(self.codes), self.weights)

    @cached_property
    def total(self) -> Real:
        return self._whole.masses(self.codes, self.size)

    @cached_property
    def squares(self) -> Real:
        return self._whole.masses(self.codes, self.size, power=2)

    @property
    def effective_size(self) -> Real:
        return self.total**2 / self.squares

    def sum(self, values: Array) -> Real:
        """Return each part's mass of flagged items."""
        return self.masses(values, 2)[1]

    def masses(self, labels: Array, size: int, power: int = 1) -> Array:
        cells = labels.astype(np.min_scalar_type(-size * self.size - 1)) * self.size + self.codes
        return self._whole.masses(cells, size * self.size, power).reshape(size, self.size)
