"""The results of one model on the headline split."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.compute import NO_TRIALS, ONE_CLASS_ONLY
from reportgen.core.formulas import RATES
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.history import History
from reportgen.core.metrics import METRICS, Metric, equal_by_definition, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.answers import AnswerSummary, summarise_answers
from reportgen.core.outcomes.averaged_curves import AveragedCurves, averaged_curves
from reportgen.core.outcomes.calibration import Reliability, class_reliabilities
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.outcomes.curves import Curve, curves_of, with_costs
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.risk_coverage import CoverageCurve
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import Estimate, Variance
from reportgen.core.statistics.per_class import ClassEstimates
from reportgen.core.study import Run, Study
from reportgen.core.summaries.calibration import RiskProfile, risk_profile
from reportgen.core.summaries.confusion import summed_cells
from reportgen.core.summaries.decisions import DecisionSummary, summarise_decisions
from reportgen.core.summaries.span_errors import SpanErrors, span_errors
from reportgen.records import Record, replace

T = TypeVar("T")
LARGEST_K = 10  # The largest k of the top-k accuracy curve, unless --top-k asks for a larger one.
CALIBRATED_CLASSES = 200
CALIBRATION_CURVES = 2_000  # Over all models and classes.


class HierarchyScores(Record):
    levels: Sequence[Estimate]  # Accuracy at each depth, from the top.
    near_misses: float | None  # The share of errors whose prediction lies under the true class's parent.


class Abstention(Record):
    """The results of a model that leaves items unanswered. With several runs, they are means."""

    missing: float  # The mass of the unanswered items.
    accuracy: Estimate  # On the answered items.


class ModelResult(Record):
    """One model's results. With several runs, metrics are means, counts are sums, and curves are the first run's."""

    name: str
    runs: int
    folds: Sequence[int]  # The number of folds in each run, in cross-validation.
    metrics: Mapping[str, Estimate]
    change: Mapping[str, Difference]  # Its metrics minus the baseline's, where the gap has a test.
    variances: Mapping[str, Variance]  # For the leaderboard's metrics, so that a suite can sum them.
    per_class: Mapping[str, ClassEstimates]  # By metric.
    counts: Array | None  # (3, classes) TP, FP and FN.
    confusion: Array | None  # As `Confusion.cells`.
    thresholds: Sequence[Threshold]  # One per run.
    decisions: DecisionSummary
    curves: Sequence[Curve]  # One per score column.
    are_probabilities: bool
    has_logits: bool  # The probabilities were computed from logits.
    averaged_curves: AveragedCurves | None
    reliability: Reliability | None
    class_reliabilities: Sequence[Reliability]  # One per score column, or none.
    noise_floor: float | None
    risks: RiskProfile | None
    answered: CoverageCurve | None  # The risk-coverage curve, in a multi-class task.
    top_k: Array | None  # Accuracy at k = 1, 2, …
    tree: HierarchyScores | None
    answers: AnswerSummary | None
    abstention: Abstention | None
    history: History | None
    spans: SpanErrors | None
    rank: int = 1  # These two are set once the models are compared.
    tied_with_best: bool = True


def model_result_of(
    model: Model,
    baseline: Model | None,
    study: Study,
    metrics: Sequence[Metric],
    headline: Sequence[Metric],
    settings: Settings,
) -> ModelResult:
    first, confidence = model.runs[0], settings.confidence
    given = [run for run in study.splits[0].runs if run.model == model.name]
    estimates = _estimates(model, metrics, headline, settings)
    with_intervals = [metric for metric in metrics if estimates[metric.key].low is not None]
    confusions = _all([run.confusion for run in model.runs])
    reliabilities = _all([run.reliability for run in model.runs])
    per_class = {key: _class_rates(model, confusions, key, confidence) for key in RATES if confusions}
    counts = (
        np.sum([confusion.counts[:, :-1] for confusion in confusions], axis=0).astype(confusions[0].mass.dtype)
        if confusions
        else None
    )
    selection = first.selection() if study.task.ranks_classes else None
    answers = None
    if study.task.has_free_text and first.answers is not None and first.is_correct is not None:
        graded = given[0].grade is not None
        answers = summarise_answers(model.items.given, first.answers, first.is_correct, first.weighting, graded=graded)
    return ModelResult(
        name=model.name,
        runs=len(model.runs),
        folds=_all([None if run.folds is None else len(run.partition) for run in model.runs]),
        metrics=estimates,
        change=_change(model, baseline, with_intervals, confidence) if baseline and baseline is not model else {},
        variances={m.key: model.variance(m) for m in with_intervals if settings.suite_size and m in headline},
        per_class=per_class | _class_areas(model),
        counts=counts,
        confusion=summed_cells(confusions),
        thresholds=_all([run.threshold for run in model.runs]),
        decisions=summarise_decisions(model, metrics),
        curves=_curves(first),
        are_probabilities=first.scores is not None and first.scores.kind != "raw",
        has_logits=first.scores is not None and first.scores.kind == "logits",
        averaged_curves=averaged_curves(first),
        reliability=first.reliability,
        class_reliabilities=_class_reliabilities(first, len(study.models)),
        noise_floor=float(np.mean([found.noise_floor for found in reliabilities])) if reliabilities else None,
        risks=risk_profile(first, confidence),
        answered=selection.curve() if selection else None,
        top_k=_top_k(model),
        tree=_tree(model, study.hierarchy, confidence) if study.hierarchy and confusions else None,
        answers=answers,
        abstention=_abstention(model, given, confidence),
        history=study.histories.get(model.name),
        spans=span_errors(model, study.splits[0], len(study.models)),
    )


def _all(values: Sequence[T | None]) -> list[T]:
    """Return the values, or an empty list if any is None."""
    found = [value for value in values if value is not None]
    return found if len(found) == len(values) else []


def _estimates(
    model: Model, metrics: Sequence[Metric], headline: Sequence[Metric], settings: Settings
) -> dict[str, Estimate]:
    """Return each metric's estimate. Two names for one metric are computed once."""
    same, found = equal_by_definition(model.runs[0].setup.task, np.zeros(0)), dict[str, Estimate]()
    shown = {same.get(metric.key, metric.key) for metric in headline}
    for metric in metrics:
        key = same.get(metric.key, metric.key)
        per_fold = settings.exports_numbers or bool(settings.suite_size) or key in shown
        found[metric.key] = found.get(key) or model.estimate(
            metric, settings.confidence, allow_slow=metric in headline, per_fold=per_fold
        )
    return found


def _change(model: Model, baseline: Model, metrics: Sequence[Metric], confidence: float) -> dict[str, Difference]:
    return {metric.key: gap for metric in metrics if (gap := model.minus(baseline, metric, confidence))}


def _abstention(model: Model, given: Sequence[Run], confidence: float) -> Abstention | None:
    if all(run.unanswered is None for run in given):
        return None
    flags = [np.zeros(len(model.items), bool) if run.unanswered is None else run.unanswered for run in given]
    answered = (
        Model(model.name, [run.take(np.flatnonzero(~is_unanswered))])
        for run, is_unanswered in zip(model.runs, flags, strict=True)
    )
    estimates = [part.estimate(METRICS["accuracy"], confidence) for part in answered]
    values = _all([estimate.value for estimate in estimates])
    over_runs = Estimate(float(np.mean(values)) if values else None, reason="the model's runs answer different items")
    missing = float(np.mean(list(map(model.items.weighting.sum, flags))))
    return Abstention(missing, estimates[0] if len(estimates) == 1 else over_runs)


def _class_rates(model: Model, confusions: Sequence[ConfusionCounts], key: str, confidence: float) -> ClassEstimates:
    """Return a rate for every class.

    A binary task with groups or a fixed prevalence is computed class by class, so that it matches the headline metrics.
    """
    if model.runs[0].setup.positive is None or not (model.items.is_stratified or model.items.groups):
        values, lows, highs = model.replication.class_rates(RATES[key], confusions, confidence).clip(0, 1)
    else:
        estimates = [model.estimate(of_class(key, k), confidence) for k in range(2)]
        values, lows, highs = np.array(
            [(estimate.value, estimate.low, estimate.high) for estimate in estimates], float
        ).T
    return ClassEstimates(values, lows, highs, NO_TRIALS[key])


def _curves(run: Outcome) -> list[Curve]:
    curves = curves_of(run.ranking, run.threshold, run.setup.curve_points) if run.ranking else []
    is_priced = curves and run.items.costs and run.setup.positive is not None
    return list(map(with_costs, curves, run.sweeps())) if is_priced else curves


def _class_areas(model: Model) -> dict[str, ClassEstimates]:
    if model.runs[0].setup.positive is not None or any(run.scores is None for run in model.runs):
        return {}
    if not (rankings := _all([fit.ranking for fit in model.replication.fits() if fit.weighting.total])):
        return {}
    areas = {}
    for key in ("roc_auc", "average_precision"):
        by_fit = np.array([[getattr(c, key) if c.defined else np.nan for c in r.columns] for r in rankings])
        values = divide(np.nansum(by_fit, axis=0), (~np.isnan(by_fit)).sum(axis=0), np.nan)
        none = np.full(len(values), np.nan)
        no_interval = "an interval is computed only for the mean over classes"
        areas[key] = ClassEstimates(values, none, none, ONE_CLASS_ONLY, no_interval)
    return areas


def _class_reliabilities(run: Outcome, models: int) -> list[Reliability]:
    """Return each class's reliability diagram. With very many classes, they are not worth another pass."""
    scores, setup = run.scores, run.setup
    if scores is None or scores.kind == "raw" or setup.positive is not None:
        return []
    if setup.classes > min(CALIBRATED_CLASSES, CALIBRATION_CURVES * setup.budget_share // models):
        return []
    return class_reliabilities(scores, run.positives, run.weighting, setup.ece_bins, setup.workers)


def _top_k(model: Model) -> Array | None:
    ranks, setup = _all([run.rank for run in model.runs]), model.runs[0].setup
    depth = min(max(LARGEST_K, *setup.top_k), setup.classes - 1, *(run.rank_depth for run in model.runs))
    if not ranks or depth < 2 or not setup.task.ranks_classes:
        return None
    weighting = model.items.weighting
    masses = [weighting.masses(np.minimum(rank, depth), depth + 1)[:depth] for rank in ranks]
    shares: Array = np.mean(masses, axis=0).cumsum() / weighting.total
    shares[0] = model.value(METRICS["accuracy"])
    return shares


def _tree(model: Model, hierarchy: Hierarchy, confidence: float) -> HierarchyScores:
    items, runs = model.items, [(run, run.predicted) for run in model.runs if run.predicted is not None]
    levels = []
    for depth in range(1, hierarchy.depth + 1):
        merge = hierarchy.level(depth)[1]
        merged = replace(items, truth=merge[items.truth])
        coarse = Model(
            model.name,
            [Outcome(run.setup, merged, run.pairing, merge[predicted]).in_folds_of(run) for run, predicted in runs],
        )
        levels.append(coarse.estimate(METRICS["accuracy"], confidence))
    near, errors = np.sum([hierarchy.near_misses(run.confusion) for run, _ in runs if run.confusion], axis=0).tolist()
    return HierarchyScores(levels, near / errors if errors else None)
