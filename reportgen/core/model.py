"""A model's runs on one set of items. Splits, slices and the majority baseline are all scored as a `Model`."""

from collections.abc import Sequence

from propcache import cached_property

from reportgen.core.arrays import Array
from reportgen.core.metrics import Metric
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.replication import Replication, replication_of
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate, Variance, mean_value, no_interval_reason
from reportgen.core.statistics.measures import Distance, Measure, UndefinedMetric
from reportgen.core.study import Items
from reportgen.records import Record, replace

# With more scores than this, an interval that searches every score is computed only on request.
FAST_CELLS = 2_000_000


class Model(Record):
    name: str
    runs: Sequence[Outcome]

    @cached_property
    def replication(self) -> Replication:
        return replication_of(self.runs)

    @property
    def items(self) -> Items:
        return self.runs[0].items

    def take(self, index: Array) -> "Model":
        return Model(self.name, [run.take(index) for run in self.runs])

    def is_paired_with(self, other: "Model") -> bool:
        """Return whether a row is the same item in every run of both models."""
        return self.replication.has_rows_of(other.replication)

    def is_tested_in_pairs_with(self, other: "Model") -> bool:
        """Return whether differences have a paired test, which in cross-validation takes the same folds."""
        return self.replication.is_paired_with(other.replication) and other.replication.is_paired_with(self.replication)

    def measures(self, metric: Metric) -> list[Measure]:
        """Return the metric's measure on each run, or raise `UndefinedMetric`."""
        return self.replication.measures(metric)

    def value(self, metric: Metric) -> float | None:
        try:
            return mean_value(self.measures(metric))
        except UndefinedMetric:
            return None

    def estimate(
        self, metric: Metric, confidence: float, *, allow_slow: bool = True, per_fold: bool = True
    ) -> Estimate:
        """Return a metric's value and interval. The two keywords can turn off slow work that a report does not show."""
        try:
            measures = self.measures(metric)
        except UndefinedMetric as error:
            return Estimate(None, reason=str(error))
        if not allow_slow and measures[0].cells > FAST_CELLS:
            reason = "the interval is slow to compute for this many scores (name the metric in --metrics to compute it)"
            estimate = Estimate(mean_value(measures), reason=reason)
        else:
            estimate = self.replication.estimate(metric, measures, confidence)
        if len(measures) > 1:
            estimate = replace(estimate, per_run=tuple(float(measure.value) for measure in measures))
        values = self.replication.per_fold(metric, measures) if per_fold else ()
        return replace(estimate, per_fold=values) if values else estimate

    def variance(self, metric: Metric) -> Variance:
        """Return the variance of the estimate of a metric that has an interval."""
        return self.replication.variance(metric)

    def merit(self, metric: Metric) -> float | None:
        """Return the metric's value, transformed so that higher is better."""
        return None if (value := self.value(metric)) is None else metric.merit(value)

    def minus(
        self, other: "Model", metric: Metric, confidence: float, target: float | None = None
    ) -> Difference | None:
        """Test this model's value minus the other's, or the difference of their distances from a `target`.

        Return None if the metric is undefined or has no test.
        """
        if not self.is_tested_in_pairs_with(other):
            a, b = (model.estimate(metric, confidence) for model in (self, other))
            if target is not None:
                a, b = a.distance_from(target), b.distance_from(target)
            return unpaired(a, b, confidence)
        try:
            ours, theirs = (_distances(model.measures(metric), target) for model in (self, other))
        except UndefinedMetric:
            return None
        if no_interval_reason([*ours, *theirs], self.items):
            return None
        return self.replication.difference(other.replication, metric, ours, theirs, confidence)

    def against(self, other: "Model", metric: Metric, confidence: float) -> Difference | None:
        """Test which model is better. The difference times `metric.sign` is positive if this model is better."""
        return self.minus(other, metric, confidence, metric.target)


def _distances(measures: Sequence[Measure], target: float | None) -> Sequence[Measure]:
    if target is None:
        return measures
    side = 1 if mean_value(measures) >= target else -1
    return [Distance(measure, target, side) for measure in measures]
