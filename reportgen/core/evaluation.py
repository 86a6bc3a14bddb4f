"""The result that the core returns."""

from collections.abc import Mapping, Sequence

from propcache import cached_property

from reportgen.core.findings import Finding
from reportgen.core.items.review import ItemReview
from reportgen.core.metrics import Metric
from reportgen.core.protocol.audit import Audit
from reportgen.core.protocol.changes import Change
from reportgen.core.protocol.gate import RuleResult
from reportgen.core.protocol.grades import OtherLeader
from reportgen.core.protocol.slices import Slice, SliceGap
from reportgen.core.settings import Settings
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import FileReading
from reportgen.core.summaries.confusion import Confusion, ConfusionLevel
from reportgen.core.summaries.head_to_head import McNemarTable
from reportgen.core.summaries.leaderboard import Comparison
from reportgen.core.summaries.majority import MajorityScores
from reportgen.core.summaries.model_result import ModelResult
from reportgen.core.summaries.test_set import TestSet
from reportgen.records import Record


class Evaluation(Record):
    """Every number in a report. Only the optional `review.every_item` grows with the number of items."""

    test_set: TestSet
    readings: Sequence[FileReading]
    settings: Settings

    metrics: Sequence[Metric]
    headline: Sequence[Metric]  # The columns of the leaderboard.
    rank_by: Metric

    given_order: Sequence[str]  # The models' names.
    models: Sequence[ModelResult]  # Best first.
    majority: MajorityScores | None
    comparisons: Sequence[Comparison]
    mcnemar_tables: Sequence[McNemarTable]
    other_leaders: Sequence[OtherLeader]

    levels: Sequence[ConfusionLevel]  # Confusion among the classes, then at the hierarchy's levels from the top.
    swaps: Sequence[Confusion]
    slices: Sequence[Slice]
    slice_gaps: Sequence[SliceGap]
    changes: Mapping[str, Sequence[Change]]  # By candidate model, with the most serious regression first.
    review: ItemReview

    audit: Audit
    findings: Sequence[Finding]
    gate: Sequence[RuleResult]

    @cached_property
    def model_results(self) -> dict[str, ModelResult]:
        return {model.name: model for model in self.models}

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.gate)

    @property
    def is_matched_by_position(self) -> bool:
        return any(reading.is_by_position for reading in self.readings)

    def metric(self, key: str) -> Metric:
        """Return a metric with the title that it has in this evaluation."""
        return next(metric for metric in self.metrics if metric.key == key)

    def saving(self, model: ModelResult) -> Estimate | None:
        """Return the baseline's total cost minus a model's, or None if there is no such pair of costs."""
        baseline = self.model_results.get(self.settings.baseline or "")
        if baseline is None or baseline is model or "cost" not in model.metrics:
            return None
        ours, theirs, mass = model.metrics["cost"].value, baseline.metrics["cost"].value, self.test_set.mass
        if ours is None or theirs is None:
            return None
        gap = model.change.get("cost")
        low, high = (-mass * gap.high, -mass * gap.low) if gap else (None, None)
        return Estimate(mass * (theirs - ours), low, high)

    def comparisons_on(self, metric: Metric) -> dict[tuple[str, str], Comparison]:
        return {(c.a, c.b): c for c in self.comparisons if c.metric.key == metric.key}
