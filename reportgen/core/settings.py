"""The options that affect the computation. All of them can be validated before any file is read."""

from reportgen.core.metrics import Metric
from reportgen.core.outcomes.thresholds import ThresholdRule
from reportgen.core.protocol.gate import Gate
from reportgen.records import Record

RISK_METRICS = ("net_benefit", "npv", "specificity", "brier", "calibration_slope", "calibration_intercept")


class Settings(Record):
    asked_top_k: tuple[int, ...] = ()
    ece_bins: int = 15
    confidence: float = 0.95
    rank_by: Metric | None = None
    ranks_by_cost: bool = False  # Ignored if `rank_by` is given.
    metrics: tuple[Metric, ...] = ()
    threshold: ThresholdRule | None = None
    baseline: str | None = None
    gate: Gate = Gate()
    lists_every_item: bool = False
    exports_numbers: bool = True  # Otherwise slices and folds get only the metrics that a report shows.
    suite_size: int = 0  # The number of data sets in the suite, or 0 outside a suite.

    @property
    def budget_share(self) -> float:
        """Return this data set's share of the report's size budgets for curves and items."""
        return min(1, 2 / max(1, self.suite_size))

    @property
    def top_k(self) -> tuple[int, ...]:
        return self.asked_top_k or (1, 5)

    @property
    def asked(self) -> list[Metric]:
        """Return every metric that the user named in `--rank-by`, `--metrics` or a gate rule without a class."""
        return [*filter(None, [self.rank_by]), *self.metrics, *(r.metric for r in self.gate.rules if r.label is None)]

    @property
    def asks_for_risk_metrics(self) -> bool:
        """Return whether the user asked for a metric that is typical of a clinical risk model."""
        return any(metric.key in RISK_METRICS for metric in self.asked)
