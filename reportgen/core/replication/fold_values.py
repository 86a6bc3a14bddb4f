"""A metric's value on each fold of one repeat of cross-validation."""

from contextlib import suppress

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.metrics import Metric
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.partition import MOST_FOLDS
from reportgen.core.statistics.areas import FoldMean, OneFoldArea
from reportgen.core.statistics.measures import Mean, Measure, UndefinedMetric

ONE_CLASS_FOLDS = (
    "too few folds have both positive and negative items, and scores from different folds are not comparable "
    "(to pool the folds anyway, give --column fold=)"
)


def fold_mean(metric: Metric, run: Outcome) -> FoldMean:
    """Return the mean of an area over the folds in which it is defined, or raise `UndefinedMetric`."""
    areas: dict[int, Measure] = {}
    if (rankable := run.partition.rankable) and run.fold_areas:
        areas = {fold: OneFoldArea(run.fold_areas[metric.key], fold, run.partition.members[fold]) for fold in rankable}
    else:
        for fold in rankable:
            with suppress(UndefinedMetric):
                areas[fold] = _on_fold(metric, run, fold)
    if not areas:
        metric.measure(run)  # If even the pooled folds have no value, this raises with the more basic reason.
        raise UndefinedMetric(ONE_CLASS_FOLDS)
    return FoldMean(run.weighting, areas, run.partition.members)


def _on_fold(metric: Metric, run: Outcome, fold: int) -> Measure:
    if not run.partition.masses[fold]:
        raise UndefinedMetric("every item has a weight of 0")
    return metric.measure(run.fold(fold))


def observed_values(metric: Metric, run: Outcome, measure: Measure) -> Array:
    """Return the metric on each fold alone, given its measure on the run. It is NaN where undefined or too costly."""
    partition = run.partition
    values = np.full(len(partition), np.nan)
    if isinstance(measure, FoldMean):
        values[list(measure.areas)] = [area.value for area in measure.areas.values()]
    elif isinstance(measure, Mean):
        values = divide(partition.sums(run.weighting.times(measure.values[:])), partition.masses, np.nan)
    elif len(partition) <= MOST_FOLDS:
        if together := measure.by_part(partition.weighting):
            with np.errstate(divide="ignore", invalid="ignore"):  # Only in the folds that are not regular.
                values = np.where(together.is_regular, together.value, np.nan)
        for fold in np.flatnonzero(np.isnan(values)).tolist():
            with suppress(UndefinedMetric):
                values[fold] = _on_fold(metric, run, fold).value
    return values


def linearized_values(run: Outcome, measure: Measure) -> Array:
    """Return each fold's pseudo-value: the pooled value, plus k times the sum of the influences of the fold's items.

    For a mean over items and folds of equal size, this is the fold's own value. It exists for a fold of any size and
    with any classes, and a small fold moves it only as far as that fold moves the pooled value.
    """
    partition = run.partition
    sums = partition.sums(run.weighting.within_strata(measure.influence()))
    values: Array = measure.value + len(partition) * (sums - sums.sum() * partition.masses / run.weighting.total)
    return values


def fold_counts(run: Outcome, confusion: ConfusionCounts) -> Array:
    """Return the (3, folds, classes + 1) mass of true positives, false positives and false negatives."""
    if by_fold := confusion.by_part(run.partition.weighting):
        return by_fold.counts.swapaxes(1, 2)
    codes, shape = run.partition.codes.astype(np.int64), (len(run.partition), confusion.size)
    counts = [
        run.weighting.take(item).masses(codes[item] * confusion.size + label, shape[0] * shape[1])
        for item, label in confusion.item_marks()
    ]
    return np.array(counts, np.float64).reshape(3, *shape)
