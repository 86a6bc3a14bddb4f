"""The majority baseline, which always predicts the most common answer."""

from collections.abc import Mapping, Sequence

from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup, outcome_of
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import Items
from reportgen.records import Record


class Majority(Record):
    """The model that always predicts the most common answer."""

    label: str
    model: Model

    def value(self, metric: Metric) -> float | None:
        """Return a metric's value. A constant score has a ROC AUC of 0.5."""
        return 0.5 if metric.key == "roc_auc" else self.model.value(metric)


def majority_of(items: Items, classes: Sequence[str], setup: Setup) -> Majority | None:
    """Return the majority baseline, or None if the task or its truth has no most common answer."""
    if (found := setup.task.majority(items, classes)) is None:
        return None
    label, run = found
    return Majority(label, Model("", [outcome_of(run, items, setup)]))


class MajorityScores(Record):
    """The metrics of the majority baseline."""

    label: str
    metrics: Mapping[str, float | None]
    lead: Difference | None  # The leader minus the baseline, on the ranking metric.


def score_majority(
    majority: Majority, leader: Model, metrics: Sequence[Metric], rank_by: Metric, confidence: float
) -> MajorityScores:
    values = {metric.key: majority.model.value(metric) for metric in metrics}
    if rank_by.key == "roc_auc":
        values["roc_auc"] = majority.value(rank_by)
        lead = unpaired(leader.estimate(rank_by, confidence), Estimate(0.5, 0.5, 0.5), confidence)
    else:
        lead = leader.minus(Model("", leader.replication.like(majority.model.runs[0])), rank_by, confidence)
    return MajorityScores(majority.label, values, lead)
