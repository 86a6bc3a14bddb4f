"""Whether a stated probability comes true as often as it says."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import BLOCK_CELLS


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
    def excess(self) -> float:
        """How far the stated probability lies above what came true, on average."""
        return float(np.average(self.stated - self.observed, weights=self.items))


def reliability(forecast: Array, happened: Array, bins: int) -> Reliability:
    """Equal-width, right-closed bins."""
    # A hair under `bins`, so that a value on an edge, such as 0.3, stays in the bin that it closes.
    scale = bins * (1 - 2 * float(np.finfo(forecast.dtype).eps))
    sums = np.zeros((4, bins))
    for start in range(0, len(forecast), BLOCK_CELLS):
        chance = forecast[start : start + BLOCK_CELLS].astype(np.float64).clip(0, 1)
        index = (chance * scale).astype(np.intp)
        weights = None, chance, happened[start : start + BLOCK_CELLS], chance * (1 - chance)
        sums += [np.bincount(index, weight, bins) for weight in weights]
    items, stated, observed, variance = sums[:, sums[0] > 0]
    ece = np.abs(stated - observed).sum() / len(forecast)
    floor = np.sqrt(2 * variance / np.pi).sum() / len(forecast)
    spread = np.sqrt((1 - 2 / np.pi) * variance.sum()) / len(forecast)  # Each bin's gap is half-normal.
    return Reliability(items.astype(np.int64), stated / items, observed / items, *map(float, (ece, floor, spread)))
