"""Published intervals and tests, on plain numbers. A `confidence` is two-sided, such as 0.95."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtr, stdtrit

from reportgen.core.arrays import Array, Real

Bounds = tuple[float, float]
NORMAL = 1e9  # Degrees of freedom at which t is the normal distribution.
NO_VARIANCE = 1e-24  # What rounding to 64 bits can leave of a variance of 0.
MOST_TRIALS = 1e12  # The beta quantile gets slow with more, and NaN from about 1e17. Fewer only widen an interval.


@lru_cache(1024)
def quantile(confidence: float, df: float = NORMAL) -> float:
    """Return the two-sided critical value of Student's t, or by default of the normal distribution."""
    return float(ndtri(0.5 + confidence / 2) if df >= NORMAL else stdtrit(df, 0.5 + confidence / 2))


def p_value(statistic: float, df: float = NORMAL) -> float:
    return float(2 * (ndtr(-abs(statistic)) if df >= NORMAL else stdtr(df, -abs(statistic))))


def clopper_pearson(successes: ArrayLike, trials: ArrayLike, confidence: float) -> tuple[Array, Array]:
    """Return Clopper and Pearson's (1934) exact interval for a proportion. The counts need not be integers."""
    scale, tail = MOST_TRIALS / np.maximum(trials, MOST_TRIALS), (1 - confidence) / 2
    scaled_successes, scaled_failures = (
        np.multiply(successes, scale),
        np.subtract(trials, successes, dtype=float) * scale,
    )
    low = np.where(scaled_successes > 0, betaincinv(np.maximum(scaled_successes, 1e-9), scaled_failures + 1, tail), 0.0)
    return low, np.where(
        scaled_failures > 0, betaincinv(scaled_successes + 1, np.maximum(scaled_failures, 1e-9), 1 - tail), 1.0
    )


def korn_graubard(share: Real, variance: Real, confidence: float) -> tuple[Real, Real]:
    """Return Korn and Graubard's (1998) interval: Clopper-Pearson, at the trials that give a share this variance."""
    trials = np.minimum(share * (1 - share) / np.maximum(variance, NO_VARIANCE), MOST_TRIALS)
    tail = (1 - confidence) / 2
    successes, failures = np.maximum(share * trials, 1e-9), np.maximum(trials - share * trials, 1e-9)
    ends = betaincinv(successes, failures + 1, tail), betaincinv(successes + 1, failures, 1 - tail)
    low, high = np.where((variance >= NO_VARIANCE) & (share > 0) & (share < 1), ends, share)
    return low, high


def fay_feuer(total: float, variance: float, largest: float, confidence: float) -> Bounds:
    """Return Fay and Feuer's (1997) gamma interval for a positive sum. The upper bound adds one more `largest` term."""

    def gamma_quantile(mean: float, variance: float, share: float) -> float:
        return float(gammaincinv(mean**2 / variance, share)) * variance / mean if variance > NO_VARIANCE else mean

    tail = (1 - confidence) / 2
    return gamma_quantile(total, variance, tail), gamma_quantile(total + largest, variance + largest**2, 1 - tail)


def zou_donner(a: Bounds, b: Bounds, correlation: float = 0.0) -> Bounds:
    """Return the lower and upper margins of a − b, from the margins of a and of b (Zou and Donner, 2008)."""
    down, up = (math.sqrt(max(0, x * x + y * y - 2 * correlation * x * y)) for x, y in zip(a, b[::-1], strict=True))
    return down, up


def mcnemar(only_a: float, only_b: float) -> float:
    """Return the p-value of McNemar's (1947) test, without continuity correction."""
    return p_value((only_a - only_b) / math.sqrt(only_a + only_b)) if only_a + only_b else 1.0


def tango(only_a: float, only_b: float, items: int, confidence: float) -> Bounds:
    """Return Tango's (1998) interval for a difference of paired proportions. It excludes 0 when `mcnemar` rejects."""
    z = quantile(confidence)
    return -_tango_upper(only_b, only_a, items, z), _tango_upper(only_a, only_b, items, z)


@lru_cache(1 << 14)
def _tango_upper(only_a: float, only_b: float, items: int, z: float) -> float:
    def excess(gap: float) -> float:
        """Return by how many items the score test rejects this difference. It is negative inside the interval."""
        slope = (2 * items - only_a + only_b) * gap - only_a - only_b
        share = (math.sqrt(max(0.0, slope**2 + 8 * items * only_b * gap * (1 - gap))) - slope) / (4 * items)
        return items * gap - only_a + only_b - z * math.sqrt(max(0.0, items * (2 * share + gap * (1 - gap))))

    value = (only_a - only_b) / items
    inside, outside = (
        value + (1 - value) * z * z / (items + z * z) / 4,
        value + (z * math.sqrt(only_a + only_b) + 2 * z * z) / items,
    )
    return root(
        excess, inside if excess(inside) < 0 else value, outside if outside < 1 and excess(outside) > 0 else 1.0
    )


def root(function: Callable[[float], float], low: float, high: float) -> float:
    """Find the root of a function that is negative at `low` and positive at `high`, by the Illinois method."""
    at_low, at_high = function(low), function(high)
    while at_low != at_high and abs(at_high) > 1e-9 and abs(high - low) > 1e-14:
        step = high - at_high * (high - low) / (at_high - at_low)
        if (at_step := function(step)) * at_high < 0:
            low, at_low = high, at_high
        else:
            at_low /= 2
        high, at_high = step, at_step
    return high


def holm(p_values: Sequence[float], untested: int = 0) -> list[float]:
    """Return Holm's (1979) adjusted p-values. The family also has `untested` members, which count as p = 1."""
    order = np.argsort(p_values)
    adjusted, remaining = np.empty(len(order)), np.arange(len(order), 0, -1) + untested
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * remaining).clip(max=1)
    return [float(p) for p in adjusted]


def expected_maximum(draws: int) -> float:
    """Return the expected maximum of standard normal draws, by Blom's (1958) approximation."""
    return float(ndtri((draws - 0.375) / (draws + 0.25)))
