"""Made-up items that keep a variance honest when a sample shows few errors. Counts are (3, classes + 1)."""

import math

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.formulas import support
from reportgen.core.outcomes.tally import ALARM, MISS

LARGEST_CLUMP = 4.0  # The labels that one made-up item gets wrong, at most.


def padding(counts: Array) -> Array:
    """Two right and two wrong items, spread over the classes."""
    present = support(counts) > 0
    return np.tile(2 * present / present.sum(), (3, 1))


def pulled(counts: Array) -> Array:
    """Each class drawn toward the pooled rates, as by four more items, so that none looks certain."""
    sizes = support(counts)
    drawn: Array = (counts + 4 * counts.sum(axis=1, keepdims=True) / sizes.sum()) * sizes / (sizes + 4)
    return drawn


def marks_variance(counts: Array, gradient: Array, one_class: bool) -> float:
    """The variance of made-up counts. With one class per item, each miss comes with an alarm elsewhere."""
    sums = (counts * gradient).sum(axis=1)
    together = 2 * sums[ALARM] * sums[MISS] / counts[MISS].sum() if one_class else 0
    return max(0.0, float((counts * gradient**2).sum() + together))


def clumping(hits: Array, trials: Array, weight: Array) -> float:
    """How many times the variance of a share exceeds the binomial one when each item holds several trials.

    One made-up item, wrong throughout, stands in for the clumps that a sample with few errors does not show.
    """
    total = float((weight * trials).sum())
    share = float((weight * hits).sum()) / total
    size = min(float(divide((weight * trials**2).sum(), total)), LARGEST_CLUMP)
    variance = float((weight * (hits - share * trials) ** 2).sum())
    return max(1.0, (variance + size**2) / (total * share * (1 - share) + size))


def unseen(level: float) -> float:
    """How many items of some rare sort a sample can be expected to hold and yet show none: the rule of three."""
    return -math.log(1 - level)
