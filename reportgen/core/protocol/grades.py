"""A check of whether the choice among a harness's grades changes which model is best."""

from collections.abc import Sequence

from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.summaries.leaderboard import ranked
from reportgen.records import Record


class OtherLeader(Record):
    """A model that is ahead of the leader by another grade."""

    metric: Metric
    model: str


def other_leaders(models: Sequence[Model], metrics: Sequence[Metric]) -> list[OtherLeader]:
    """Find the grades by which a model other than the first one leads. A tie does not change the leader."""
    leaders = ((metric, ranked(models, metric)[0]) for metric in metrics if metric.grade)
    return [OtherLeader(metric, leader.name) for metric, leader in leaders if leader is not models[0]]


def grade_findings(others: Sequence[OtherLeader], leader: str, grades: Sequence[str]) -> list[Finding]:
    facts = {"leader": leader, "grade": grades[0]} if others else {}
    return [Finding("other-grades", facts=facts | {"other": o.model, "other_grade": o.metric.grade}) for o in others]
