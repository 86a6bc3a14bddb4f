"""Whether a stated probability comes true as often as it says."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import BLOCK_CELLS, Scores, Workers


@dataclass(frozen=True)
class Reliability:
    """The bins that hold an item."""

    items: Array
    stated: Array  # The mean probability.
    observed: Array  # The share that came true.
    ece: float
    noise_floor: float  # The ECE that a perfectly calibrated model would be expected to show on these items.
    noise_spread: float  # Its standard deviation.

    @property
    def is_beyond_noise(self) -> bool:
        return self.ece > self.noise_floor + 2.5 * self.noise_spread

    @property
    def mean_stated(self) -> float:
        return float(np.average(self.stated, weights=self.items))

    @property
    def mean_observed(self) -> float:
        return float(np.average(self.observed, weights=self.items))

    def merged(self, least: int) -> tuple[Array, Array, Array]:
        """Items, stated and observed again, with neighbouring bins joined until each holds `least` items."""
        starts, held = [0], 0
        for at, count in enumerate(self.items.tolist()):
            if held >= least and self.items[at:].sum() >= least:
                starts, held = [*starts, at], 0
            held += count
        items, stated, observed = (
            np.add.reduceat(self.items * each, starts) for each in (1, self.stated, self.observed)
        )
        return items, stated / items, observed / items

    def excess(self, where: Array) -> float:
        """The part of the ECE that some bins bring, counted positive where they state more than came true."""
        return float(((self.stated - self.observed) * self.items)[where].sum() / self.items.sum())


def reliability(forecast: Array, happened: Array, bins: int) -> Reliability:
    """Of one probability per item, in equal-width, right-closed bins."""
    blocks = (slice(start, start + BLOCK_CELLS) for start in range(0, len(forecast), BLOCK_CELLS))
    return _of_sums(np.sum([_bin_sums(forecast[at, None], happened[at, None], bins)[0] for at in blocks], axis=0))


def class_reliabilities(scores: Scores, truth: Array, bins: int, workers: Workers) -> list[Reliability]:
    """Of each class against the rest. `truth` holds each item's column, or (items, columns) flags."""
    sums = sum(own for _, own in scores.each_block(workers, partial(_class_block, bins), truth))
    return [_of_sums(own) for own in np.asarray(sums)]


def _class_block(bins: int, block: Scores, truth: Array) -> Array:
    happened = truth if truth.ndim == 2 else truth[:, None] == np.arange(block.width)
    return _bin_sums(block.as_thresholds(block.comparable()), happened, bins)


def _bin_sums(forecast: Array, happened: Array, bins: int) -> Array:
    """(columns, 4, bins) from (items, columns): the items, their probabilities, their events, and its variance."""
    # A hair under `bins`, so that a value on an edge, such as 0.3, stays in the bin that it closes.
    scale, columns = bins * (1 - 2 * float(np.finfo(forecast.dtype).eps)), forecast.shape[1]
    chance = forecast.astype(np.float64).clip(0, 1)
    index = (chance * scale).astype(np.intp)
    index += bins * np.arange(columns)
    weights = None, chance.ravel(), happened.ravel(), (chance * (1 - chance)).ravel()
    sums = [np.bincount(index.ravel(), weight, columns * bins).reshape(columns, bins) for weight in weights]
    return np.stack(sums, axis=1)


def _of_sums(sums: Array) -> Reliability:
    items, stated, observed, variance = sums[:, sums[0] > 0]
    ece = np.abs(stated - observed).sum() / items.sum()
    floor = np.sqrt(2 * variance / np.pi).sum() / items.sum()
    spread = np.sqrt((1 - 2 / np.pi) * variance.sum()) / items.sum()  # Each bin's gap is half-normal.
    return Reliability(items.astype(np.int64), stated / items, observed / items, *map(float, (ece, floor, spread)))
