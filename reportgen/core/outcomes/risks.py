"""Logistic recalibration of a binary model: regression of the true label on the predicted log-odds (Cox, 1958)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, divide, pieces
from reportgen.core.scores import Kind, Scores
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record

CERTAIN = 700  # The log-odds that stand for a probability of exactly 1.
UNPOOLED = 20_000  # More items than this are pooled into narrow bins of the log-odds.
PER_UNIT, NARROW_RANGE = 1024, 40  # The bins per unit of log-odds, and the largest absolute log-odds with narrow bins.
KNOTS = (0.05, 0.35, 0.65, 0.95), (0.1, 0.5, 0.9)  # Quantiles, as Harrell (2015) places them.
NEWTON_STEPS = 40


class RiskBins(NamedTuple):
    """Bins of items with the same true label and nearly the same predicted log-odds. A bin may be a single item."""

    log_odds: Array
    y_true: Array
    mass: Array
    squared_mass: Array


class Regression(Record):
    """A logistic regression on terms of the predicted log-odds. With `has_offset`, the log-odds are an offset."""

    basis: Callable[[Array], Array]  # Maps (bins,) log-odds to (terms, bins).
    has_offset: bool
    coefficients: Array
    inverse_information: Array
    fitted_to: RiskBins

    def effects(self, bins: RiskBins, contrast: Array) -> Array:
        """Return the (bins,) effect of a unit of weight on `contrast @ coefficients`."""
        by_coefficient = self._fitted_effects if bins is self.fitted_to else self._effects(bins)
        return np.asarray(np.einsum("k,ki->i", contrast, by_coefficient))

    @cached_property
    def _fitted_effects(self) -> Array:
        return self._effects(self.fitted_to)

    def _effects(self, bins: RiskBins) -> Array:
        """Return the (coefficients, bins) effects, corrected for leverage (MacKinnon and White, 1985)."""
        basis = self.basis(bins.log_odds)
        fitted = _expit(np.einsum("k,ki->i", self.coefficients, basis) + self.has_offset * bins.log_odds)
        solved = np.einsum("jk,ki->ji", self.inverse_information, basis)
        leverage = divide(bins.squared_mass, bins.mass) * fitted * (1 - fitted) * np.einsum("ki,ki->i", basis, solved)
        return np.asarray(solved * ((bins.y_true - fitted) / (1 - leverage.clip(0, 0.9))))


class Risks(Record):
    """A binary model's predicted probabilities with the true labels, and the regressions that are fitted to them."""

    scores: Scores  # One column of probabilities or log-odds.
    y_true: Array
    weighting: Weighting
    workers: Workers

    @property
    def of_items(self) -> RiskBins:
        weights = self.weighting.times(np.ones(len(self.y_true)))
        squares = weights**2 if self.weighting.is_weighted else weights
        return RiskBins(_log_odds(self.scores.read()[:, 0], self.scores.kind), self.y_true, weights, squares)

    @cached_property
    def bins(self) -> RiskBins:
        """Return the bins whose mass is not zero."""
        if len(self.y_true) <= UNPOOLED:
            bins = self.of_items
        else:
            per_item = self.y_true, *self.weighting.per_item
            blocks = self.scores.each_block(self.workers, _bin_block, *per_item)
            sums, mass, squared_mass = sum(block_sums for _, block_sums in blocks)  # type: ignore[misc]
            bins = RiskBins(
                divide(sums, mass).clip(-CERTAIN, CERTAIN), np.arange(len(mass)) % 2 == 1, mass, squared_mass
            )
        return bins if bins.mass.all() else RiskBins(*(column[bins.mass > 0] for column in bins))

    @cached_property
    def has_impossible_item(self) -> bool:
        """Return whether the true class of some item was given probability 0."""
        return bool((np.where(self.bins.y_true, -1, 1) * self.bins.log_odds >= CERTAIN - 1e-6).any())

    @cached_property
    def shift(self) -> Regression | None:
        """Fit the calibration intercept, with the slope fixed at 1."""
        return _fit(self.bins, lambda log_odds: np.ones((1, len(log_odds))), has_offset=True)

    @cached_property
    def line(self) -> Regression | None:
        """Fit an intercept and the calibration slope."""
        return _fit(self.bins, partial(_spline, np.zeros(0)), has_offset=False)

    @cached_property
    def curve(self) -> Regression | None:
        """Fit a restricted cubic spline with four knots, or else three, or else fall back to the straight line.

        The knots are at quantiles of the information p(1 − p), since most items carry little of it if events are rare.
        """
        order = np.argsort(self.bins.log_odds, kind="stable")
        log_odds = self.bins.log_odds[order]
        information = np.cumsum(self.bins.mass[order] * _expit(log_odds) * _expit(-log_odds))
        for quantiles in KNOTS if self.line else ():
            knots = np.unique(log_odds[information.searchsorted(information[-1] * np.array(quantiles))])
            if len(knots) == len(quantiles) and (fit := _fit(self.bins, partial(_spline, knots), has_offset=False)):
                return fit
        return self.line


def _log_odds(scores: Array, kind: Kind) -> Array:
    if kind != "logits":
        probabilities = scores.clip(0, 1, dtype=np.float64)
        with np.errstate(divide="ignore"):
            scores = np.log(probabilities / (1 - probabilities))
    clipped: Array = scores.clip(-CERTAIN, CERTAIN, dtype=np.float64)
    return clipped


def _expit(log_odds: Array) -> Array:
    """Return the logistic function, in two thirds of the time that scipy's takes."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-log_odds)))


def _bin_block(block: Scores, y_true: Array, weights: Array | None = None) -> Array:
    """Return (3, bins): the weighted sum of the log-odds, the mass and the squared mass. Odd bins hold positives."""
    scores, size = block.read()[:, 0], 4 * (NARROW_RANGE * PER_UNIT + CERTAIN + 1)
    sums = np.zeros((3, size))
    for piece in pieces(len(scores)):
        log_odds = _log_odds(scores[piece], block.kind)
        near = log_odds.clip(-NARROW_RANGE, NARROW_RANGE)  # Beyond these the bins are a unit wide.
        index = (near * (PER_UNIT - 1) + log_odds + size // 4).astype(np.intp)
        index += index + y_true[piece]
        weight = 1.0 if weights is None else weights[piece]
        np.add.at(sums[0], index, log_odds * weight)
        np.add.at(sums[1], index, weight)
        if weights is not None:
            np.add.at(sums[2], index, weight**2)
    return sums[[0, 1, 1]] if weights is None else sums  # Without weights, the squared mass equals the mass.


def _spline(knots: Array, log_odds: Array) -> Array:
    """Return the (terms, bins) basis: an intercept, a slope and knots − 2 cubic terms. It is 0 where p is 0 or 1."""
    beyond = (log_odds - knots[:, None]).clip(0)
    cubes = beyond * beyond * beyond  # Several times faster than a power.
    parts = [(cubes[knot] - cubes[-1]) / (knots[-1] - knots[knot]) for knot in range(len(knots) - 1)]
    bends = [(part - parts[-1]) / (knots[-1] - knots[0]) for part in parts[:-1]]
    basis: Array = np.array([np.ones(len(log_odds)), log_odds, *bends]) * (np.abs(log_odds) < CERTAIN - 1e-6)
    return basis


def _fit(bins: RiskBins, basis_of: Callable[[Array], Array], *, has_offset: bool) -> Regression | None:
    """Fit by Newton's method, halving each step until the loss falls. Return None if there is no finite optimum."""
    signs, shares = 2.0 * bins.y_true - 1, bins.mass / bins.mass.sum()
    basis = signs * basis_of(bins.log_odds)  # It gives the margins, which are the log-odds of the true class.

    def loss(margins: Array) -> float:
        return float((shares * (np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0))).sum())

    def overshoots(margins: Array, change: Array, error_after: Array) -> bool:
        """Return whether a step raises the loss. It cannot if it is short, or if the loss still falls at its end."""
        if np.abs(change).max() <= 1 or (shares * error_after * change).sum() >= 0:
            return False
        return loss(margins + change) > loss(margins) * (1 + 1e-12)

    coefficients, margins = np.zeros(len(basis)), has_offset * signs * bins.log_odds
    error = _expit(-margins)  # The fitted probability of the wrong class.
    for _ in range(NEWTON_STEPS):
        weighted_error = shares * error
        information = np.einsum("ji,ki->jk", basis * (weighted_error * (1 - error)), basis)
        values, vectors = np.linalg.eigh(information)
        if values[0] <= max(1e-13 * values[-1], 1e-15):
            return None
        inverse = vectors / values @ vectors.T
        step = inverse @ np.einsum("ki,i->k", basis, weighted_error)
        if np.abs(step).max() < 1e-7:
            return Regression(basis_of, has_offset, coefficients + step, inverse / bins.mass.sum(), bins)
        change = np.einsum("k,ki->i", step, basis)
        error = _expit(-margins - change)
        while overshoots(margins, change, error):
            step, change = step / 2, change / 2
            error = _expit(-margins - change)
        coefficients, margins = coefficients + step, margins + change
    return None
