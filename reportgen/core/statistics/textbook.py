"""Published intervals and tests, on plain numbers. A `level` is two-sided, such as 0.95."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtr, stdtrit

from reportgen.core.arrays import Array

Bounds = tuple[float, float]
NORMAL = 1e9  # Degrees of freedom at which t is the normal distribution.


@lru_cache(1024)
def quantile(level: float, freedom: float = NORMAL) -> float:
    return float(ndtri(0.5 + level / 2) if freedom >= NORMAL else stdtrit(freedom, 0.5 + level / 2))


def p_value(statistic: float, freedom: float = NORMAL) -> float:
    return float(2 * (ndtr(-abs(statistic)) if freedom >= NORMAL else stdtr(freedom, -abs(statistic))))


def clopper_pearson(hits: ArrayLike, trials: ArrayLike, level: float) -> tuple[Array, Array]:
    """Clopper and Pearson (1934). The counts need not be whole."""
    yes, no, tail = np.asarray(hits, float), np.subtract(trials, hits, dtype=float), (1 - level) / 2
    low = np.where(yes > 0, betaincinv(np.maximum(yes, 1e-9), no + 1, tail), 0.0)
    return low, np.where(no > 0, betaincinv(yes + 1, np.maximum(no, 1e-9), 1 - tail), 1.0)


def korn_graubard(share: float, variance: float, level: float) -> Bounds:
    """Korn and Graubard (1998): Clopper-Pearson, at the number of trials that would give a share this variance."""
    if variance < 1e-24 or not 0 < share < 1:
        return share, share
    trials = share * (1 - share) / variance
    low, high = clopper_pearson(share * trials, trials, level)
    return float(low), float(high)


def fay_feuer(total: float, variance: float, largest: float, level: float) -> Bounds:
    """Fay and Feuer's (1997) gamma interval for a positive sum. The upper end adds one more of the `largest` term."""

    def gamma_quantile(mean: float, variance: float, share: float) -> float:
        return float(gammaincinv(mean**2 / variance, share)) * variance / mean if variance > 1e-24 else mean

    tail = (1 - level) / 2
    return gamma_quantile(total, variance, tail), gamma_quantile(total + largest, variance + largest**2, 1 - tail)


def zou_donner(a: Bounds, b: Bounds, correlation: float = 0.0) -> Bounds:
    """How far the interval of a − b reaches down and up, from how far theirs do (Zou and Donner, 2008)."""
    down, up = (math.sqrt(max(0, x * x + y * y - 2 * correlation * x * y)) for x, y in zip(a, b[::-1], strict=True))
    return down, up


def _score_interval(value: float, beyond: Callable[[float], bool], ends: Bounds) -> Bounds:
    """The stretch around `value` that a test does not reject, found by bisection toward each end."""
    bounds = []
    for end in ends:
        inside, outside = value, end
        for _ in range(40):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if beyond(middle) else (middle, outside)
        bounds.append(outside)
    return bounds[0], bounds[1]


def mcnemar(only_a: float, only_b: float) -> float:
    """The p-value of McNemar's (1947) test, with no continuity correction."""
    return p_value((only_a - only_b) / math.sqrt(only_a + only_b)) if only_a + only_b else 1.0


def tango(only_a: float, only_b: float, items: int, level: float) -> Bounds:
    """Tango's (1998) interval for a difference of paired shares. It excludes 0 just when `mcnemar` rejects."""
    z = quantile(level)

    def beyond(gap: float) -> bool:
        slope = (2 * items - only_a + only_b) * gap - only_a - only_b
        share = (math.sqrt(max(0.0, slope**2 + 8 * items * only_b * gap * (1 - gap))) - slope) / (4 * items)
        return (only_a - only_b - items * gap) ** 2 > z * z * items * (2 * share + gap * (1 - gap))

    return _score_interval((only_a - only_b) / items, beyond, (-1.0, 1.0))


def holm(p_values: Sequence[float], untested: int = 0) -> list[float]:
    """Holm's (1979) step-down adjustment. The `untested` members of the family count as having p = 1."""
    order = np.argsort(p_values)
    adjusted, remaining = np.empty(len(order)), np.arange(len(order), 0, -1) + untested
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * remaining).clip(max=1)
    return [float(p) for p in adjusted]


def expected_maximum(draws: int) -> float:
    """Of standard normal draws, by Blom's (1958) approximation."""
    return float(ndtri((draws - 0.375) / (draws + 0.25)))
