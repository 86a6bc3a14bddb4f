"""The core's one entry point."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.evaluation import Baseline, Evaluation
from reportgen.core.findings import Finding, gravest_first
from reportgen.core.items.found_slices import search_slices
from reportgen.core.items.listing import choose_items, every_item
from reportgen.core.items.suspects import panel_of, suspects_of, worth_reviewing
from reportgen.core.metrics import METRICS, Metric, metrics_for
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup
from reportgen.core.protocol import checks
from reportgen.core.protocol.changes import changes_of
from reportgen.core.protocol.gate import check_baseline, judge, judge_findings
from reportgen.core.protocol.looks import Ledger, Looks, count_looks, entries_of, look_findings
from reportgen.core.protocol.slices import slice_findings, slice_models
from reportgen.core.protocol.splits import SplitScores, find_leakage, score_split, split_findings
from reportgen.core.scores import Workers
from reportgen.core.scoring import Majority, Scored, majority, score_study
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import Items, Study
from reportgen.core.summaries.confusion import Confusion, Level, level_of, swaps
from reportgen.core.summaries.head_to_head import duels
from reportgen.core.summaries.leaderboard import Comparison, choose_metrics, comparable, compare, ranked
from reportgen.core.summaries.standing import Standing, standing_of

CURVE_POINTS = 150_000  # Thresholds over all the curves of a report.
SWAP_MODELS = 10


def evaluate_study(study: Study, settings: Settings, workers: Workers, ledger: Ledger | None) -> Evaluation:
    split, classes, level = study.splits[0], study.classes, settings.confidence
    if not settings.datasets:
        check_baseline(settings.gate, settings.baseline, study.models)
    setup, sizes = _setup(study, settings, workers), split.items.class_sizes(len(classes))
    scored = score_study(study, setup, settings.threshold)
    given = list(scored[split.name].values())
    _rank_scores(given, workers)

    metrics = metrics_for(setup, max(run.guesses for model in given for run in model.runs), settings.asked)
    metrics = comparable(metrics, given)
    rank_by, headline = choose_metrics(given, metrics, sizes, settings)
    metrics += [metric for metric in headline if metric not in metrics]
    rulings = judge(settings.gate, given, settings.baseline, split, classes, level)
    models = ranked(given, rank_by)
    comparisons = compare(models, rank_by, headline, settings)
    on_rank = [comparison for comparison in comparisons if comparison.metric == rank_by]
    tied = _tied_with_best(models, rank_by, on_rank)
    baseline = next((model for model in models if model.name == settings.baseline), None)
    standings = [
        standing_of(model, baseline, study, metrics, headline, settings, rank=rank, tied_with_best=model.name in tied)
        for rank, model in enumerate(workers.track("Measuring", models, len(models)), 1)
    ]
    commonest = None if split.has_dummy_truth else majority(split.items, classes, setup)
    findings = [*study.findings, *checks.saturation(models, on_rank, sizes)]
    findings += _score_findings(study, models, sizes, commonest, rank_by, settings)

    sliced = list(dict.fromkeys([rank_by, *headline, METRICS["accuracy"]]))
    wanted = sliced if settings.exports_numbers or settings.metrics else [rank_by]
    slices, slice_gaps = slice_models(models, split.slices, wanted, settings.baseline, level)
    findings += slice_findings(slices, models[0].name)
    search = search_slices(models, split.features, sliced, settings) if split.features else None
    panel = panel_of(models, classes)
    suspects = suspects_of(panel, split.identity) if panel else []
    best = max(standing.metrics["accuracy"].value or 0 for standing in standings)
    reviewed = worth_reviewing(suspects, best, (commonest and commonest.value(METRICS["accuracy"])) or 0)
    chosen = choose_items(study, models, {own.name: own.curves for own in standings}, reviewed, search, settings)
    findings += chosen.excerpts.findings if chosen else []

    splits, leakage, looks = [], None, None
    if study.splits[1:]:
        splits = _score_splits(study, scored, standings, metrics, rank_by, level)
        leakage = find_leakage(study.splits, models, rank_by, level)
        findings += split_findings(study.splits, splits, leakage, classes, rank_by, level)
    if ledger:
        looks = _looks(ledger, study, scored, models[0], metrics, rank_by, level)
        findings += look_findings(looks)

    return Evaluation(
        name=study.name,
        split=split.name,
        items=len(split.items),
        mass=split.items.weighting.total,
        effective_size=split.items.weighting.effective_size,
        terms=study.terms,
        groups=len(split.items.groups.used()) if split.items.groups else None,
        fingerprint=split.identity.fingerprint,
        task=study.task,
        classes=classes,
        class_sizes=sizes,
        class_items=sizes
        if split.items.weights is None
        else replace(split.items, weights=None).class_sizes(len(classes)),
        positive=study.positive,
        given_order=study.models,
        settings=settings,
        metrics=metrics,
        headline=headline,
        rank_by=rank_by,
        majority=_baseline(commonest, models[0], metrics, rank_by, level) if commonest else None,
        plain_costs=_plain_costs(split.items, study.positive),
        models=standings,
        comparisons=comparisons,
        duels=duels(models, settings.baseline),
        suspects=suspects,
        search=search,
        chosen=chosen,
        every_item=every_item(study, given, panel) if settings.lists_every_item else None,
        levels=_levels(models, study),
        swaps=_swaps(models, study),
        slices=slices,
        slice_gaps=slice_gaps,
        changes=changes_of(models, standings, settings.baseline, slices, rank_by, level),
        splits=splits,
        leakage=leakage,
        looks=looks,
        readings=study.readings,
        findings=gravest_first(findings),
        gate=rulings + judge_findings(settings.gate, findings),
    )


def _tied_with_best(models: Sequence[Model], rank_by: Metric, on_rank: Sequence[Comparison]) -> set[str]:
    behind = {comparison.b for comparison in on_rank if comparison.a == models[0].name and comparison.separated}
    return {model.name for model in models if model.value(rank_by) is not None} - behind


def _score_findings(
    study: Study, models: Sequence[Model], sizes: Array, commonest: Majority | None, rank_by: Metric, settings: Settings
) -> Iterator[Finding]:
    has_scores = any(run.scores is not None for model in models for run in model.runs)
    yield from checks.test_set_findings(models[0].items, study.classes, sizes, models[0].runs[0].setup, has_scores)
    yield from checks.top_k_findings(models, settings.asked_top_k)
    for model in models:
        yield from checks.model_findings(model, study, sizes)
        if commonest:
            yield from checks.majority_findings(model, commonest, rank_by)
        if settings.threshold:
            yield from checks.threshold_findings(model, settings.threshold, study)


def _score_splits(
    study: Study,
    scored: Scored,
    standings: list[Standing],
    metrics: list[Metric],
    rank_by: Metric,
    level: float,
) -> list[SplitScores]:
    first, *rest = study.splits
    headline = {standing.name: standing.metrics for standing in standings}
    others = [score_split(split, [*scored[split.name].values()], metrics, rank_by, level, headline) for split in rest]
    return [SplitScores(first.name, len(first.items), first.identity.fingerprint, headline, {}), *others]


def _looks(
    ledger: Ledger,
    study: Study,
    scored: Scored,
    leader: Model,
    metrics: Sequence[Metric],
    rank_by: Metric,
    level: float,
) -> Looks:
    """Showing a split's scores is a look at it. Of splits with one fingerprint, the first stands for all."""
    distinct = {split.identity.fingerprint: split for split in reversed(study.splits)}
    current, *others = (
        entries_of(ledger, list(scored[split.name].values()), split.identity, study.classes, metrics)
        for split in study.splits
        if distinct[split.identity.fingerprint] is split
    )
    return count_looks(ledger, current, others, leader, study.splits[0].identity, metrics, rank_by, level)


def _swaps(models: Sequence[Model], study: Study) -> list[Confusion]:
    leaders = models[:SWAP_MODELS] if study.task == "multilabel" else []
    return list(filter(None, (swaps(model, len(study.classes)) for model in leaders)))


def _setup(study: Study, settings: Settings, workers: Workers) -> Setup:
    scored = {run.model for run in study.splits[0].runs if run.scores is not None}
    curves = max(1, len(scored)) * (1 if study.positive is not None else max(1, len(study.classes)))
    points = min(5000, max(12, int(CURVE_POINTS * settings.room) // curves))
    classes = len(study.classes)
    return Setup(
        study.task,
        classes,
        study.positive,
        study.hierarchy,
        settings.top_k,
        settings.ece_bins,
        points,
        workers,
        study.terms,
        settings.room,
    )


def _rank_scores(models: Sequence[Model], workers: Workers) -> None:
    """The slowest pass, made here so that its progress shows."""
    runs = [run for model in models for run in model.runs if run.scores is not None]
    for run in workers.track("Ranking scores", runs, len(runs)):
        _ = run.ranking


def _levels(models: Sequence[Model], study: Study) -> list[Level]:
    if study.task not in ("binary", "multiclass"):
        return []
    tree = study.hierarchy
    merged = [(depth, *tree.level(depth)) for depth in range(1, tree.depth)] if tree else []
    levels = [(None, study.classes, None), *merged]
    return [level_of(models, names, depth, merge, len(levels)) for depth, names, merge in levels]


def _plain_costs(items: Items, positive: int | None) -> Array | None:
    if items.costs is None or positive is None:
        return None
    is_positive = items.truth == positive
    flagged, passed = items.costs.either_way(is_positive, positive)
    return np.array(
        [[items.weighting.sum(c * side) for side in (is_positive, ~is_positive)] for c in (passed, flagged)]
    )


def _baseline(commonest: Majority, leader: Model, metrics: Sequence[Metric], rank_by: Metric, level: float) -> Baseline:
    values = {metric.key: commonest.model.value(metric) for metric in metrics}
    if rank_by.key == "roc_auc":
        values["roc_auc"] = commonest.value(rank_by)
        lead = unpaired(leader.estimate(rank_by, level), Estimate(0.5, 0.5, 0.5), level)
    else:
        # It gives every item the same answer, so it pairs with rows in any order.
        constant = Model("", [replace(commonest.model.runs[0], pairing=leader.runs[0].pairing)])
        lead = leader.minus(constant if leader.runs[0].pairing else commonest.model, rank_by, level)
    return Baseline(commonest.label, values, lead)
