"""Precision, recall and F1 of every class at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.core.arrays import Array, divide
from reportgen.core.formulas import Rate
from reportgen.core.statistics.estimates import ONE_GROUP, Estimate, over_runs
from reportgen.core.statistics.textbook import clopper_pearson, quantile
from reportgen.core.study import Coded
from reportgen.core.tally import HIT, Tally


@dataclass(frozen=True)
class ClassEstimates:
    """An entry per class, NaN where there is none."""

    value: Array
    low: Array
    high: Array
    undefined: str  # Why a value can be missing.
    unbounded: str = ONE_GROUP  # Why an interval can be.

    def __getitem__(self, k: int) -> Estimate:
        value, low, high = float(self.value[k]), float(self.low[k]), float(self.high[k])
        if value != value:
            return Estimate(None, reason=self.undefined)
        return Estimate(value, low, high) if low == low else Estimate(value, reason=self.unbounded)


def class_rates(rate: Rate, tallies: Sequence[Tally], groups: Coded | None, level: float, why: str) -> ClassEstimates:
    """The mean over runs, with Clopper-Pearson intervals on hits among trials."""
    runs = []
    for tally in tallies:
        hits, trials = tally.counts[HIT], rate.trials(tally.counts)
        inflation = 1.0 if groups is None else _inflation(rate, tally, groups, level)
        # Classes often have equal counts, and the beta quantile is slow.
        pairs, index = np.unique((hits + 1j * trials) / inflation, return_inverse=True, equal_nan=False)
        low, high = (
            np.where(np.isnan(pairs), np.nan, end)[index] for end in clopper_pearson(pairs.real, pairs.imag, level)
        )
        ends = [rate.per_class(tally.counts)[0], rate.from_share(low), rate.from_share(high)]
        runs.append(np.where(trials > 0, ends, np.nan)[:, :-1])
    values, lows, highs = np.swapaxes(runs, 0, 1)
    low, high = np.clip(over_runs(values, lows, highs, level), 0, 1)
    return ClassEstimates(values.mean(axis=0), low, high, why)


def _inflation(rate: Rate, tally: Tally, groups: Coded, level: float) -> Array:
    """What groups do to each class's variance. NaN where one group holds all its trials."""
    marks = [pair for pair, weight in zip(tally.item_marks(), rate.weights, strict=True) if weight]
    keys = np.concatenate([groups.codes[item] * np.int64(tally.size) + label for item, label in marks])
    cells, index = np.unique(keys, return_inverse=True)
    label = cells % tally.size
    trials, hits = np.bincount(index), np.bincount(index[: len(marks[HIT][0])], minlength=len(cells))
    total = rate.trials(tally.counts)
    share = divide(tally.counts[HIT], total)
    sums = divide(hits - share[label] * trials, 1 - trials / total[label])
    held = np.bincount(label, minlength=tally.size)
    plain = total * share * (1 - share)
    effect = np.where(plain > 0, divide(np.bincount(label, sums**2, tally.size), plain), divide(total, held))
    widening = (stdtrit(np.maximum(held - 1, 1), 0.5 + level / 2) / quantile(level)) ** 2
    return np.where(held > 1, np.maximum(effect, 1) * widening, np.nan)
