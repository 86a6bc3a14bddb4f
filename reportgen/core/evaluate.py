"""The entry point of the core, which turns a `Study` into an `Evaluation`."""

from collections.abc import Sequence
from functools import partial

from reportgen.core.costs import CostMatrix, Costs
from reportgen.core.evaluation import Evaluation
from reportgen.core.findings import sort_by_severity
from reportgen.core.items.review import review_items
from reportgen.core.metrics import METRICS, Metric, metrics_for
from reportgen.core.protocol.audit import audit_study
from reportgen.core.protocol.changes import changes_of
from reportgen.core.protocol.checks import saturation, score_findings
from reportgen.core.protocol.folds import fold_findings
from reportgen.core.protocol.gate import check_baseline, check_findings, check_rules
from reportgen.core.protocol.grades import grade_findings, other_leaders
from reportgen.core.protocol.reuse import Ledger
from reportgen.core.protocol.slices import slice_findings, slice_models
from reportgen.core.protocol.splits import find_sharing
from reportgen.core.scoring import score_study
from reportgen.core.settings import Settings
from reportgen.core.study import Study
from reportgen.core.summaries.confusion import levels_of, swaps_of
from reportgen.core.summaries.head_to_head import mcnemar_tables
from reportgen.core.summaries.leaderboard import choose_metrics, comparable, compare, ranked, tied_with_best
from reportgen.core.summaries.majority import majority_of, score_majority
from reportgen.core.summaries.model_result import model_result_of
from reportgen.core.summaries.test_set import describe_test_set
from reportgen.core.workers import Workers
from reportgen.records import replace


def evaluate_study(study: Study, settings: Settings, workers: Workers, ledger: Ledger | None) -> Evaluation:
    """Score every run, rank and compare the models, and then break their scores down and check the protocol."""
    if not settings.suite_size:
        check_baseline(settings.gate, settings.baseline, study.models)
    split, confidence = study.splits[0], settings.confidence
    scored = score_study(study, settings, workers)
    unranked = list(scored[split.name].values())
    test_set = describe_test_set(study, unranked)
    setup, rank_depth = unranked[0].runs[0].setup, max(run.rank_depth for model in unranked for run in model.runs)

    metrics = comparable(metrics_for(setup, rank_depth, settings.asked), unranked)
    metrics = _with_class_names(metrics, test_set.assumed_positive, split.items.costs)
    metrics = [
        replace(entry, currency=study.metadata.currency) if entry.needs == "--cost" else entry for entry in metrics
    ]
    rank_by, headline = choose_metrics(unranked, metrics, test_set, settings)
    metrics += [metric for metric in headline if metric not in metrics]
    gate = settings.gate.for_positive(test_set.assumed_positive)
    sharing = find_sharing(study.splits, unranked)
    rule_results = check_rules(gate, unranked, settings.baseline, split, sharing.unshared, study.classes, confidence)

    models, baseline = ranked(unranked, rank_by), scored[split.name].get(settings.baseline or "")
    measure = partial(
        model_result_of, baseline=baseline, study=study, metrics=metrics, headline=headline, settings=settings
    )
    measured = workers.for_each("Measuring", measure, models, test_set.items)
    majority = None if split.has_dummy_truth else majority_of(split.items, study.classes, setup)
    by_slice = list(dict.fromkeys([rank_by, *headline, *[METRICS["accuracy"]] * study.task.grades_items]))
    make_review = partial(review_items, study, models, measured, majority, by_slice, settings)
    # A search for slices stays on this thread, where it can show its progress.
    wait_for_review = make_review if split.features else workers.start(make_review, test_set.items)
    wait_for_majority = workers.start(
        lambda: score_majority(majority, models[0], metrics, rank_by, confidence) if majority else None, test_set.items
    )
    comparisons = compare(models, rank_by, headline, settings)
    on_rank = [comparison for comparison in comparisons if comparison.metric == rank_by]
    tied = tied_with_best(models, rank_by, on_rank)
    model_results = [
        replace(entry, rank=rank, tied_with_best=entry.name in tied) for rank, entry in enumerate(measured, 1)
    ]

    slice_metrics = by_slice if settings.exports_numbers or settings.metrics else [rank_by]
    if settings.asks_for_risk_metrics and any(result.risks for result in model_results):
        slice_metrics = list(
            dict.fromkeys([*slice_metrics, *(metric for metric in metrics if metric.key == "oe_ratio")])
        )
    slices, slice_gaps = slice_models(models, split.slices, slice_metrics, settings.baseline, confidence)
    review = wait_for_review()
    audit = audit_study(study, scored, model_results, sharing, ledger, metrics, rank_by, confidence)
    leaders_by_grade = other_leaders(models, metrics)
    findings = [
        *study.findings,
        *grade_findings(leaders_by_grade, models[0].name, study.grades),
        *saturation(models, on_rank, test_set.class_sizes),
        *score_findings(study, models, test_set.class_sizes, majority, rank_by, settings),
        *slice_findings(slices, models[0].name),
        *review.findings,
        *audit.findings,
        *fold_findings(split, models, test_set.cross_validation),
    ]
    return Evaluation(
        test_set=test_set,
        readings=study.readings,
        settings=settings,
        metrics=metrics,
        headline=headline,
        rank_by=rank_by,
        given_order=study.models,
        models=model_results,
        majority=wait_for_majority(),
        comparisons=comparisons,
        mcnemar_tables=mcnemar_tables(models, settings.baseline, test_set, split.slices),
        other_leaders=leaders_by_grade,
        levels=levels_of(models, study),
        swaps=swaps_of(models, study),
        slices=slices,
        slice_gaps=slice_gaps,
        changes=changes_of(models, model_results, settings.baseline, slices, rank_by, confidence),
        review=review,
        audit=audit,
        findings=sort_by_severity(findings),
        gate=rule_results + check_findings(settings.gate, findings),
    )


def _with_class_names(metrics: Sequence[Metric], class_name: str, costs: Costs | None) -> list[Metric]:
    """Name an assumed positive class in the titles. A cost matrix gives the same cost for either positive class."""
    unaffected = {"cost"} if isinstance(costs, CostMatrix) else set()
    return [metric if metric.key in unaffected else metric.for_positive(class_name) for metric in metrics]
