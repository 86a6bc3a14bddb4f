"""Reliability diagrams and the expected calibration error (ECE)."""

from functools import partial

import numpy as np

from reportgen.core.arrays import Array, divide, pieces
from reportgen.core.scores import Scores
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record


class Reliability(Record):
    """A reliability diagram. Each array has an entry per bin that is not empty."""

    mass: Array
    sizes: Array  # The effective sample size.
    predicted_prob: Array  # The mean predicted probability.
    observed: Array  # The observed frequency.
    ece: float
    noise_floor: float  # The ECE that a perfectly calibrated model would be expected to show on these items.
    noise_sd: float  # The standard deviation of that ECE.

    @property
    def is_beyond_noise(self) -> bool:
        return self.ece > self.noise_floor + 2.5 * self.noise_sd

    @property
    def mean_predicted(self) -> float:
        return float(np.average(self.predicted_prob, weights=self.mass))

    @property
    def mean_observed(self) -> float:
        return float(np.average(self.observed, weights=self.mass))

    def merged(self, least: int) -> tuple[Array, Array, Array]:
        """Return the mass, predicted probability and observed frequency, with bins merged to at least `least` items."""
        starts, held = [0], 0
        for position, count in enumerate(self.sizes.tolist()):
            if held >= least and self.sizes[position:].sum() >= least:
                starts, held = [*starts, position], 0
            held += count
        mass, predicted_prob, observed = (
            np.add.reduceat(self.mass * factor, starts) for factor in (1, self.predicted_prob, self.observed)
        )
        return mass, predicted_prob / mass, observed / mass

    def excess(self, where: Array) -> float:
        """Return the signed part of the ECE from the selected bins. It is positive if probabilities are too high."""
        return float(((self.predicted_prob - self.observed) * self.mass)[where].sum() / self.mass.sum())


def reliability(y_prob: Array, y_true: Array, weighting: Weighting, bins: int) -> Reliability:
    """Compute the reliability diagram of (items,) probabilities, with equal-width, right-closed bins."""
    columns = [y_prob[:, None], y_true[:, None], *weighting.per_item]
    blocks = pieces(len(y_prob))
    return _of_sums(np.sum([_bin_sums(bins, *(column[piece] for column in columns))[0] for piece in blocks], axis=0))


def pooled_reliability(y_prob: Array, y_true: Array, mass: Array, squared_mass: Array, bins: int) -> Reliability:
    """Compute the reliability diagram of pooled items, given each pool's sums of weights and of squared weights."""
    return _of_sums(_bin_sums(bins, y_prob[:, None], y_true[:, None], mass, squared_mass)[0])


def class_reliabilities(
    scores: Scores, truth: Array, weighting: Weighting, bins: int, workers: Workers
) -> list[Reliability]:
    """Compute each class's one-vs-rest diagram. `truth` is (items,) column indices or (items, columns) flags."""
    blocks = scores.each_block(workers, partial(_class_block, bins), truth, *weighting.per_item)
    sums = sum(block_sums for _, block_sums in blocks)
    return [_of_sums(class_sums) for class_sums in np.asarray(sums)]


def _class_block(bins: int, block: Scores, truth: Array, weights: Array | None = None) -> Array:
    y_true = truth if truth.ndim == 2 else truth[:, None] == np.arange(block.width)
    return _bin_sums(bins, block.on_threshold_scale(), y_true, weights)


def _bin_sums(
    bins: int, y_prob: Array, y_true: Array, weights: Array | None = None, squares: Array | None = None
) -> Array:
    """Return (columns, 4, 2, bins) sums from (items, columns) arrays. The third axis is negatives, then positives.

    The four sums are of the weights, their squares, and the weighted probabilities and their squares.
    If a row pools several items, `squares` gives the sum of their squared weights.
    """
    # The scale is just under `bins`, so that a value on an edge, such as 0.3, stays in the lower bin.
    scale, columns = bins * (1 - 2 * float(np.finfo(y_prob.dtype).eps)), y_prob.shape[1]
    probability = y_prob.clip(0, 1, dtype=np.float64)
    index = (probability * scale).astype(np.intp)
    index += bins * np.arange(columns)
    index += index + y_true

    def sums(amounts: Array | None) -> Array:
        flat = None if amounts is None else np.broadcast_to(amounts, index.shape).ravel()
        return np.bincount(index.ravel(), flat, 2 * columns * bins).reshape(columns, bins, 2).swapaxes(1, 2)

    item_weights = None if weights is None else weights[:, None]
    mass, predicted_prob = sums(item_weights), probability if item_weights is None else probability * item_weights
    return np.stack(
        [
            mass,
            mass if item_weights is None else sums(item_weights**2 if squares is None else squares[:, None]),
            sums(predicted_prob),
            sums(predicted_prob * probability),
        ],
        axis=1,
    )


def _of_sums(sums: Array) -> Reliability:
    """Build a diagram from (4, 2, bins) sums. The noise uses each class's own weight, since the two can differ."""
    sums = sums[..., sums[0].sum(axis=0) > 0]
    (mass, squares, predicted_prob, prob_squares), observed = sums.sum(axis=1), sums[0, 1]
    of_others, of_events = np.where(sums[0] > 0, divide(sums[1], sums[0]), _typical(sums))
    variance = (predicted_prob - prob_squares).clip(0) * (of_events + (of_others - of_events) * predicted_prob / mass)
    ece = np.abs(predicted_prob - observed).sum() / mass.sum()
    floor = np.sqrt(2 * variance / np.pi).sum() / mass.sum()
    spread = np.sqrt((1 - 2 / np.pi) * variance.sum()) / mass.sum()  # Each bin's gap is half-normal.
    return Reliability(
        mass, mass**2 / squares, predicted_prob / mass, observed / mass, *map(float, (ece, floor, spread))
    )


def _typical(sums: Array) -> Array:
    """Return the (2, 1) typical weight of a negative and of a positive, or of any item if that class is absent."""
    return divide(sums[1].sum(axis=1), sums[0].sum(axis=1), sums[1].sum() / sums[0].sum())[:, None]
