"""Precision, recall and F1 of every class at once."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from reportgen.core.arrays import Array, divide
from reportgen.core.formulas import Rate
from reportgen.core.outcomes.confusion_counts import TP, ConfusionCounts
from reportgen.core.statistics.estimates import ONE_GROUP, Estimate, group_df
from reportgen.core.statistics.measures import one_share_bounds, share_bounds
from reportgen.core.statistics.standard import quantile
from reportgen.core.study import Categorical
from reportgen.records import Record

FEW_CLASSES = 6
CORRELATION_ITEMS = 100_000  # This many items are enough to estimate the correlation between runs.


class ClassEstimates(Record):
    """One metric's value and interval for each class. An entry is NaN where it is missing."""

    value: Array
    low: Array
    high: Array
    undefined: str  # The reason for a missing value.
    unbounded: str = ONE_GROUP  # The reason for a missing interval.

    def __getitem__(self, k: int) -> Estimate:
        value, low, high = float(self.value[k]), float(self.low[k]), float(self.high[k])
        if math.isnan(value):
            return Estimate(None, reason=self.undefined)
        return Estimate(value, reason=self.unbounded) if math.isnan(low) else Estimate(value, low, high)


def class_intervals(rate: Rate, confusion: ConfusionCounts, design_effect: Array | float, confidence: float) -> Array:
    """Return one run's (3, classes) values, lower bounds and upper bounds, NaN where the rate is undefined."""
    share, variance = _share_and_variance(rate, confusion)
    step = rate.step(confusion.counts, confusion.typical_weights)
    low, high = _bounds(share, variance * design_effect, step * design_effect, confidence)
    ends = [rate.per_class(confusion.counts)[0], rate.from_share(low), rate.from_share(high)]
    return np.where(rate.is_defined(confusion.counts), ends, np.nan)[:, :-1]


def _share_and_variance(rate: Rate, confusion: ConfusionCounts) -> tuple[Array, Array]:
    trials, tp_squares = rate.trials(confusion.counts), confusion.squares[TP]
    share = divide(confusion.counts[TP], trials)
    return share, divide(
        (1 - share) ** 2 * tp_squares + share**2 * (rate.trials(confusion.squares) - tp_squares), trials**2
    )


def _bounds(share: Array, variance: Array, step: Array, confidence: float) -> Array:
    """Return the (2, classes) bounds, NaN where the step is NaN. Equal inputs are solved once, to save time."""
    if len(share) <= FEW_CLASSES:
        rows = zip(share.tolist(), variance.tolist(), step.tolist(), strict=True)
        return np.array(
            [(math.nan,) * 2 if math.isnan(row[2]) else one_share_bounds(*row, confidence) for row in rows]
        ).T
    alike, index = np.unique(np.nan_to_num([share, variance, step], nan=1), axis=1, return_inverse=True)
    return np.where(np.isnan(step), np.nan, np.array(share_bounds(alike[0], alike[1], alike[2], confidence))[:, index])


def _residuals(rate: Rate, confusion: ConfusionCounts, groups: Categorical | None) -> tuple[Array, Array, Array]:
    """Return a key, the trials and the residual TP for each class in each group, or in each item without groups."""
    marks = [pair for pair, weight in zip(confusion.item_marks(), rate.weights, strict=True) if weight]
    keys = [
        (item if groups is None else groups.codes[item]) * np.int64(confusion.size) + label for item, label in marks
    ]
    cells, index = np.unique(np.concatenate(keys), return_inverse=True)
    trials = confusion.weighting.take(np.concatenate([item for item, _ in marks])).masses(index, len(cells))
    tp = confusion.weighting.take(marks[TP][0]).masses(index[: len(keys[TP])], len(cells))
    share = divide(confusion.counts[TP], rate.trials(confusion.counts))
    return cells[trials > 0], trials[trials > 0], (tp - share[cells % confusion.size] * trials)[trials > 0]


def class_design_effects(
    rate: Rate, confusion: ConfusionCounts, groups: Categorical | None, confidence: float
) -> Array | float:
    """Return the factor by which groups multiply each class's variance, NaN where one group holds all its trials."""
    if groups is None and not confusion.is_clustered:
        return 1.0
    cells, trials, residual = _residuals(rate, confusion, groups)
    label, total = cells % confusion.size, rate.trials(confusion.counts)
    squares = divide(residual, 1 - trials / total[label]) ** 2
    group_counts, grouped, fourths = (
        np.bincount(label, weight, confusion.size) for weight in (None, squares, squares**2)
    )
    plain = _share_and_variance(rate, confusion)[1] * total**2
    effect = np.where(
        plain > 0, divide(grouped, plain), divide(total**2, rate.trials(confusion.squares) * group_counts)
    )
    widening = (stdtrit(group_df(grouped, fourths, group_counts), 0.5 + confidence / 2) / quantile(confidence)) ** 2
    return np.where(group_counts > 1, np.maximum(effect, 1) * widening, np.nan)


def shared_variance(rate: Rate, confusions: Sequence[ConfusionCounts], groups: Categorical | None) -> Array:
    """Return the part of each class's item variance that is left in the mean of the runs."""
    size, runs, heads = (
        confusions[0].size,
        len(confusions),
        [confusion.head(CORRELATION_ITEMS) for confusion in confusions],
    )
    keys, _, residual = map(np.concatenate, zip(*(_residuals(rate, head, groups) for head in heads), strict=True))
    cells, index = np.unique(keys, return_inverse=True)
    together = np.bincount(cells % size, (np.bincount(index, residual) / runs) ** 2, size)
    apart = np.bincount(keys % size, residual**2, size) / runs
    return divide(together, apart, 1)
