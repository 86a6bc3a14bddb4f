"""The interface of a replication."""

import math
from abc import abstractmethod
from collections.abc import Sequence

from reportgen.core.arrays import Array
from reportgen.core.formulas import Rate
from reportgen.core.metrics import Metric
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import UNBOUNDED, Estimate, Variance, mean_value, no_interval_reason
from reportgen.core.statistics.measures import Measure, UndefinedMetric
from reportgen.core.statistics.standard import Bounds
from reportgen.core.study import Items
from reportgen.records import Record, field, replace

KEPT_ITEMS = 1_000_000  # With more items than this, measures are recomputed and not cached, to save memory.


class Replication(Record):
    """One model's runs on one set of items, and the way in which they vary."""

    runs: Sequence[Outcome]
    _measures: dict[Metric, list[Measure]] = field(default_factory=dict)

    @property
    def items(self) -> Items:
        return self.runs[0].items

    def has_rows_of(self, other: "Replication") -> bool:
        """Return whether a row is the same item in every run of both sides."""
        return len({run.pairing for run in (*self.runs, *other.runs)}) == 1

    def measures(self, metric: Metric) -> list[Measure]:
        """Return the metric's measure on each run, or raise `UndefinedMetric`."""
        if not self.items.weighting.total:
            raise UndefinedMetric("every item has a weight of 0")
        found = self._measures.get(metric) or self._measure(metric)
        if len(self.items) <= KEPT_ITEMS:
            self._measures[metric] = found
        return found

    def _measure(self, metric: Metric) -> list[Measure]:
        return [metric.measure(run) for run in self.runs]

    def fits(self) -> Sequence[Outcome]:
        """Return the outcome of each fitted model, within which the scores of different items can be compared."""
        return self.runs

    def like(self, outcome: Outcome) -> list[Outcome]:
        """Return runs that can be paired with these, for an outcome that gives every item the same answer."""
        return [replace(outcome, pairing=self.runs[0].pairing)] if self.runs[0].pairing else [outcome]

    def per_fold(self, metric: Metric, measures: Sequence[Measure]) -> tuple[float | None, ...]:
        """Return the metric's value on each fold, if there are folds."""
        return ()

    def estimate(self, metric: Metric, measures: Sequence[Measure], confidence: float) -> Estimate:
        """Return the mean over runs with its confidence interval."""
        value = mean_value(measures)
        if reason := no_interval_reason(measures, self.items):
            return Estimate(value, reason=reason)
        low, high = self._bounds(metric, measures, confidence)
        if high == math.inf:
            return Estimate(value, reason=UNBOUNDED)
        least, most = measures[0].limits
        low, high = float(min(max(low, least), value)), float(max(min(high, most), value))
        return Estimate(value, low, high, method=measures[0].method)

    @abstractmethod
    def _bounds(self, metric: Metric, measures: Sequence[Measure], confidence: float) -> Bounds:
        """Return the confidence interval of the mean over runs, which may pass the metric's limits."""

    @abstractmethod
    def variance(self, metric: Metric) -> Variance:
        """Return the variance of the estimate of a metric that has an interval."""

    @abstractmethod
    def class_rates(self, rate: Rate, confusions: Sequence[ConfusionCounts], confidence: float) -> Array:
        """Return the (3, classes) values, lower bounds and upper bounds of a rate, from each run's counts."""

    def is_paired_with(self, other: "Replication") -> bool:
        """Return whether `difference` can compare the two sides, as far as this side can tell."""
        return self.has_rows_of(other)

    @abstractmethod
    def difference(
        self,
        other: "Replication",
        metric: Metric,
        ours: Sequence[Measure],
        theirs: Sequence[Measure],
        confidence: float,
    ) -> Difference:
        """Test this side's measures of a metric, or their distances from its target, against the other side's."""
