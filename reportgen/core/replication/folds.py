"""Cross-validation, in which each run is a repeat and each fold was predicted by another fitted model."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, divide
from reportgen.core.formulas import Rate
from reportgen.core.metrics import Metric
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.replication.fold_values import (
    fold_counts,
    fold_mean,
    linearized_values,
    observed_values,
)
from reportgen.core.replication.replication import Replication
from reportgen.core.statistics import corrections
from reportgen.core.statistics.count_measures import CountMeasure
from reportgen.core.statistics.differences import Difference, paired
from reportgen.core.statistics.estimates import (
    Variance,
    design_effect,
    independent_variance,
    item_variance,
    mean_value,
)
from reportgen.core.statistics.measures import Measure
from reportgen.core.statistics.per_class import class_design_effects, class_intervals
from reportgen.core.statistics.resampled import corrected_difference, corrected_variance, half_width, wider
from reportgen.core.statistics.standard import NO_VARIANCE, Bounds, quantile
from reportgen.core.study import Items
from reportgen.records import replace


class Folds(Replication):
    """Repeats of cross-validation. The folds' models share training data, which the corrected variance allows for."""

    @cached_property
    def _test_train_ratio(self) -> float:
        return max(run.test_train_ratio for run in self.runs)

    @cached_property
    def _distinct_folds(self) -> int:
        return sum(len(self.runs[first].partition) for first, *_ in self._by_partition.values())

    @cached_property
    def _floor(self) -> float:
        """Return the least factor by which the variance of a difference exceeds that for independent items."""
        return corrections.fold_floor(self._distinct_folds, len(self._by_partition), self._test_train_ratio)

    @cached_property
    def _by_partition(self) -> dict[tuple[str, bytes], list[int]]:
        """Return the positions of the runs that use each distinct set of folds."""
        found: dict[tuple[str, bytes], list[int]] = {}
        for position, run in enumerate(self.runs):
            found.setdefault((run.pairing, run.partition.digest), []).append(position)
        return found

    @cached_property
    def _observed(self) -> dict[Metric, list[Array]]:
        return {}

    def _measure(self, metric: Metric) -> list[Measure]:
        return [fold_mean(metric, run) for run in self.runs] if metric.is_fold_mean else super()._measure(metric)

    def fits(self) -> list[Outcome]:
        return [run.fold(fold) for run in self.runs for fold in run.partition.rankable]

    def like(self, outcome: Outcome) -> list[Outcome]:
        return [replace(outcome.in_folds_of(run), pairing=run.pairing) for run in self.runs]

    def per_fold(self, metric: Metric, measures: Sequence[Measure]) -> tuple[float | None, ...]:
        values = np.concatenate(self._observed_values(metric, measures))
        return () if np.isnan(values).all() else tuple(None if math.isnan(v) else v for v in values.tolist())

    def _observed_values(self, metric: Metric, measures: Sequence[Measure]) -> list[Array]:
        if metric not in self._observed:
            self._observed[metric] = [observed_values(metric, *pair) for pair in zip(self.runs, measures, strict=True)]
        return self._observed[metric]

    def _can_score_folds_alone(self, metric: Metric) -> bool:
        """Return whether the metric's value on one fold estimates the same quantity as its reported value."""
        if metric.is_fold_mean:
            return True
        is_stable = metric.is_item_mean or np.isfinite(metric.limits).all()  # A slope on 20 items can be anything.
        if not is_stable or not all(run.partition.is_regular for run in self.runs):
            return False
        return not np.isnan(np.concatenate(self._observed_values(metric, self.measures(metric)))).any()

    def _tested_values(self, metric: Metric, measures: Sequence[Measure], *, are_observed: bool) -> list[Array]:
        """Return for each run the per-fold values that the t-test takes, in an order that models share."""
        values = (
            self._observed_values(metric, measures) if are_observed else map(linearized_values, self.runs, measures)
        )
        return [run_values[run.partition.order] for run, run_values in zip(self.runs, values, strict=True)]

    def _corrected(self, by_run: Iterable[tuple[int, Array]]) -> Variance:
        """Return the corrected variance from runs' positions and per-fold values, of which NaNs are left out."""
        known = [(position, values[~np.isnan(values)]) for position, values in by_run]
        sizes = {position: len(values) for position, values in known}
        folds = sum(sizes[first] for first, *_ in self._by_partition.values())
        values = np.concatenate([values for _, values in known])
        return Variance(float(corrected_variance(values, folds, self._test_train_ratio)), max(1, folds - 1))

    def _corrected_for(self, metric: Metric, measures: Sequence[Measure]) -> Variance:
        values = self._tested_values(metric, measures, are_observed=self._can_score_folds_alone(metric))
        return self._corrected(enumerate(values))

    def _bounds(self, metric: Metric, measures: Sequence[Measure], confidence: float) -> Bounds:
        """Return the metric's usual interval, at the design effect that gives it the corrected t interval's width.

        It is never narrower than the interval for independent items.
        """
        items, width = self.items, half_width(self._corrected_for(metric, measures), confidence)
        independent = fmean(_independent_variance(measure, items) for measure in measures)
        effect = (width / quantile(confidence)) ** 2 / independent if independent else 1.0
        floors = (design_effect(measure, items, confidence) for measure in measures)
        intervals = [
            measure.bounds(confidence, max(effect, floor)) for measure, floor in zip(measures, floors, strict=True)
        ]
        low, high = np.mean(intervals, axis=0).tolist()
        if independent:
            return low, high
        return min(low, mean_value(measures) - width), max(high, mean_value(measures) + width)

    def variance(self, metric: Metric) -> Variance:
        measures = self.measures(metric)
        values, dfs = zip(*(item_variance(measure.influence(), self.items) for measure in measures), strict=True)
        floor = Variance(fmean(values), min(dfs))
        return wider(self._corrected_for(metric, measures), floor)

    def class_rates(self, rate: Rate, confusions: Sequence[ConfusionCounts], confidence: float) -> Array:
        observed, linearized, independent = [], [], []
        for run, confusion in zip(self.runs, confusions, strict=True):
            counts, (pooled, gradient) = fold_counts(run, confusion), rate.per_class(confusion.counts)
            weighted = np.tensordot(rate.weights, counts, 1)
            observed.append(np.where(rate.is_defined(counts), divide(rate.weights[0] * counts[0], weighted), np.nan))
            linearized.append(pooled + len(run.partition) * np.einsum("mfc,mc->fc", counts, gradient))
            independent.append((gradient**2 * confusion.squares).sum(axis=0))
        values, is_regular = np.concatenate(observed), all(run.partition.is_regular for run in self.runs)
        values = np.where(is_regular & ~np.isnan(values).any(axis=0), values, np.concatenate(linearized))
        folds = self._distinct_folds
        variance = corrected_variance(values, folds, self._test_train_ratio)
        widening = (quantile(confidence, max(1, folds - 1)) / quantile(confidence)) ** 2
        effects = divide(variance * widening, np.mean(independent, axis=0))
        floors = (class_design_effects(rate, confusion, self.items.groups, confidence) for confusion in confusions)
        intervals = [
            class_intervals(rate, confusion, np.maximum(effects, floor), confidence)
            for confusion, floor in zip(confusions, floors, strict=True)
        ]
        return np.asarray(np.mean(intervals, axis=0))

    def is_paired_with(self, other: Replication) -> bool:
        return isinstance(other, Folds) and self._by_partition.keys() == other._by_partition.keys()

    def difference(
        self, other: Replication, metric: Metric, ours: Sequence[Measure], theirs: Sequence[Measure], confidence: float
    ) -> Difference:
        assert isinstance(other, Folds)
        are_observed = self._can_score_folds_alone(metric) and other._can_score_folds_alone(metric)
        a, b = (
            side._tested_values(metric, measures, are_observed=are_observed)
            for side, measures in ((self, ours), (other, theirs))
        )
        pairs = [pair for key, runs in self._by_partition.items() for pair in _pairs(runs, other._by_partition[key])]
        corrected = self._corrected((i, a[i] - b[j]) for i, j in pairs)
        by_item = [paired([ours[i]], [theirs[j]], self.items, confidence) for i, j in pairs]
        gap, (least, most) = mean_value(ours) - mean_value(theirs), ours[0].limits
        return corrected_difference(gap, corrected, by_item, self._floor, most - least, confidence)


def _independent_variance(measure: Measure, items: Items) -> float:
    if isinstance(measure, CountMeasure) and not items.weighting.is_weighted:
        return variance if (variance := measure.influence_variance) > NO_VARIANCE else 0.0
    return independent_variance(measure.influence(), items)


def _pairs(ours: Sequence[int], theirs: Sequence[int]) -> list[tuple[int, int]]:
    """Pair two models' runs on one set of folds. The model with fewer runs has them used again."""
    return [(ours[i % len(ours)], theirs[i % len(theirs)]) for i in range(max(len(ours), len(theirs)))]
