"""Checks that the test set is independent: no leakage from other splits, and no repeated evaluation."""

from collections.abc import Sequence

from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.protocol.reuse import Ledger, ReuseSummary, entries_of, reuse_findings, summarise_reuse
from reportgen.core.protocol.splits import Leakage, SharedIds, SplitScores, measure_leakage, score_split, split_findings
from reportgen.core.scoring import Scored
from reportgen.core.study import Study
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import Record, replace


class Audit(Record):
    splits: Sequence[SplitScores]  # Empty unless there are several. The headline split comes first.
    leakage: Leakage | None
    reuse: ReuseSummary | None
    findings: Sequence[Finding]


def audit_study(
    study: Study,
    scored: Scored,
    model_results: Sequence[ModelResult],
    sharing: SharedIds,
    ledger: Ledger | None,
    metrics: Sequence[Metric],
    rank_by: Metric,
    confidence: float,
) -> Audit:
    """Run each check whose input was given. `model_results` must be sorted best first."""
    models = [scored[study.splits[0].name][result.name] for result in model_results]
    splits, leakage, reuse, findings = [], None, None, list[Finding]()
    if len(study.splits) > 1:
        splits = _score_splits(study, scored, model_results, metrics, rank_by, confidence)
        leakage = measure_leakage(sharing, models, rank_by, confidence)
        findings += split_findings(study.splits, splits, leakage, study.classes, rank_by, confidence)
    if ledger:
        reuse = _reuse(ledger, study, scored, models[0], metrics, rank_by, confidence)
        findings += reuse_findings(reuse, is_routine=bool(ledger.label))
    return Audit(splits, leakage, reuse, findings)


def _score_splits(
    study: Study,
    scored: Scored,
    model_results: Sequence[ModelResult],
    metrics: Sequence[Metric],
    rank_by: Metric,
    confidence: float,
) -> list[SplitScores]:
    first, *rest = study.splits
    headline = {result.name: result.metrics for result in model_results}
    others = [
        score_split(split, [*scored[split.name].values()], metrics, rank_by, confidence, headline) for split in rest
    ]
    return [SplitScores(first.name, len(first.items), first.identity.fingerprint, headline, {}), *others]


def _reuse(
    ledger: Ledger,
    study: Study,
    scored: Scored,
    leader: Model,
    metrics: Sequence[Metric],
    rank_by: Metric,
    confidence: float,
) -> ReuseSummary:
    """Summarize the reuse of the test set. Every reported split is recorded, but only once per fingerprint.

    An entry that was recorded without the items' content counts for the split with the same ids and labels.
    """
    renamed = {split.identity.plain_fingerprint: split.identity.fingerprint for split in study.splits}
    ledger = replace(ledger, entries=[replace(e, test_set=renamed.get(e.test_set, e.test_set)) for e in ledger.entries])
    distinct = {split.identity.fingerprint: split for split in reversed(study.splits)}
    current, *others = (
        entries_of(ledger, list(scored[split.name].values()), split.identity, study.classes, metrics)
        for split in study.splits
        if distinct[split.identity.fingerprint] is split
    )
    return summarise_reuse(ledger, current, others, leader, study.splits[0].identity, metrics, rank_by, confidence)
