"""The core's one entry point, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.core import checks
from reportgen.core.arrays import Array
from reportgen.core.confusion import Confusion, ItemNote, Level, item_notes, level_of, swaps
from reportgen.core.findings import KINDS, Finding
from reportgen.core.gate import Ruling, judge, judge_findings
from reportgen.core.head_to_head import Duel, Suspects, duels, suspects
from reportgen.core.leaderboard import Comparison, choose_metrics, compare, ranked
from reportgen.core.looks import Look, Looks, count_looks, look_findings
from reportgen.core.metrics import METRICS, Metric, metrics_for
from reportgen.core.model import Model
from reportgen.core.outcome import Setup
from reportgen.core.scores import Workers
from reportgen.core.scoring import Majority, majority, score_study
from reportgen.core.settings import Settings
from reportgen.core.slices import Slice, slice_findings, slice_models
from reportgen.core.splits import Leakage, SplitScores, class_sizes, find_leakage, score_split, split_findings
from reportgen.core.standing import Standing, standing_of
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import Reading, Study, Task
from reportgen.errors import InputError
from reportgen.wording import suggestion

CURVE_POINTS = 100_000  # Thresholds over all the curves of a report.


@dataclass(frozen=True)
class Baseline:
    """How always giving the commonest answer does."""

    label: str
    metrics: Mapping[str, float | None]
    lead: Difference | None  # The leader's, on the ranking metric.


@dataclass(frozen=True)
class Evaluation:
    """Every number in a report. It holds nothing with a row per item."""

    name: str
    split: str
    items: int
    groups: int | None
    fingerprint: str
    task: Task
    classes: Sequence[str]
    class_sizes: Array
    positive: int | None
    settings: Settings
    metrics: Sequence[Metric]
    headline: Sequence[Metric]
    rank_by: Metric
    majority: Baseline | None
    models: Sequence[Standing]  # Best first.
    comparisons: Sequence[Comparison]
    duels: Sequence[Duel]
    suspects: Suspects | None
    levels: Sequence[Level]  # The classes, then the hierarchy's levels from the top.
    item_notes: Mapping[int, ItemNote]
    swaps: Sequence[Confusion]
    slices: Sequence[Slice]
    splits: Sequence[SplitScores]  # Empty unless there are several. The headline split comes first.
    leakage: Leakage | None
    looks: Looks | None
    readings: Sequence[Reading]
    findings: Sequence[Finding]
    gate: Sequence[Ruling]

    @property
    def passed(self) -> bool:
        return all(ruling.passed for ruling in self.gate)

    @property
    def is_matched_by_position(self) -> bool:
        return any("by position" in note for reading in self.readings for note in reading.notes)

    def comparisons_on(self, metric: Metric) -> dict[tuple[str, str], Comparison]:
        return {(c.a, c.b): c for c in self.comparisons if c.metric == metric}


def evaluate_study(study: Study, settings: Settings, workers: Workers, earlier: Sequence[Look] | None) -> Evaluation:
    """`earlier` holds the ledger's looks at this test set, if there is a ledger."""
    split, classes, level = study.splits[0], study.classes, settings.confidence
    names = list(dict.fromkeys(run.model for run in split.runs))
    if settings.baseline is not None and settings.baseline not in names:
        raise InputError(f"--baseline: there is no model {settings.baseline!r}. {suggestion(settings.baseline, names)}")
    setup = _setup(study, settings, workers)
    scored = score_study(study, setup, settings.threshold)
    models, sizes = list(scored[split.name].values()), class_sizes(split.items, len(classes))
    _rank_scores(models, workers)
    metrics = metrics_for(setup, max(run.guesses for model in models for run in model.runs), settings.asked)
    rank_by, headline = choose_metrics(models, metrics, sizes, settings)
    metrics += [metric for metric in headline if metric not in metrics]
    rulings = judge(settings.gate, models, settings.baseline, classes, sizes, level)

    models = ranked(models, rank_by)
    comparisons = compare(models, rank_by, headline, settings)
    on_rank = [comparison for comparison in comparisons if comparison.metric == rank_by]
    behind = {comparison.b for comparison in on_rank if comparison.a == models[0].name and comparison.separated}
    standings = [
        standing_of(
            model, rank, model.name not in behind and model.value(rank_by) is not None, study, metrics, headline, level
        )
        for rank, model in enumerate(workers.track("Measuring", models, len(models)), 1)
    ]
    estimates = {standing.name: standing.metrics for standing in standings}
    commonest = majority(split.items, classes, setup)
    has_scores = any(standing.curves for standing in standings)
    findings = [*study.findings, *checks.test_set_findings(split.items, classes, sizes, setup, has_scores)]
    findings += checks.saturation(models, on_rank)
    for model in models:
        findings += checks.model_findings(model, study, sizes, commonest)
        findings += checks.threshold_findings(model, settings.threshold, study) if settings.threshold else []

    slices = slice_models(models, split.slices, list(dict.fromkeys([rank_by, *headline, METRICS["accuracy"]])), level)
    findings += slice_findings(slices, models[0].name)
    splits, leakage, looks = [], None, None
    if study.splits[1:]:
        splits = [SplitScores(split.name, len(split.items), split.identity.fingerprint, estimates, {})]
        splits += [
            score_split(s, [*scored[s.name].values()], metrics, rank_by, level, estimates) for s in study.splits[1:]
        ]
        leakage = find_leakage(study.splits, models, rank_by, level)
        findings += split_findings(study.splits, splits, leakage, classes, rank_by, level)
    if earlier is not None:
        in_given_order = list(scored[split.name].values())
        looks = count_looks(
            earlier, in_given_order, split.identity, metrics, rank_by, standings[0].metrics[rank_by.key], level
        )
        findings += look_findings(looks)

    levels = _levels(models, study)
    return Evaluation(
        name=study.name,
        split=split.name,
        items=len(split.items),
        groups=len(split.items.groups.used()) if split.items.groups else None,
        fingerprint=split.identity.fingerprint,
        task=study.task,
        classes=classes,
        class_sizes=sizes,
        positive=study.positive,
        settings=settings,
        metrics=metrics,
        headline=headline,
        rank_by=rank_by,
        majority=_baseline(commonest, models[0], metrics, rank_by, level) if commonest else None,
        models=standings,
        comparisons=comparisons,
        duels=duels(models, settings.baseline),
        suspects=suspects(models, classes, split.identity),
        levels=levels,
        item_notes=item_notes(levels, models, split.identity),
        swaps=[found for model in models[:10] if split.items.truth.ndim == 2 and (found := swaps(model, len(classes)))],
        slices=slices,
        splits=splits,
        leakage=leakage,
        looks=looks,
        readings=study.readings,
        findings=sorted(dict.fromkeys(map(_hashable, findings)), key=lambda finding: list(KINDS).index(finding.code)),
        gate=rulings + judge_findings(settings.gate, findings),
    )


def _hashable(finding: Finding) -> Finding:
    return replace(finding, examples=tuple(finding.examples))


def _setup(study: Study, settings: Settings, workers: Workers) -> Setup:
    scored = {run.model for run in study.splits[0].runs if run.scores is not None}
    curves = max(1, len(scored)) * (1 if study.positive is not None else max(1, len(study.classes)))
    points = min(400, max(12, CURVE_POINTS // curves))
    classes = len(study.classes)
    return Setup(
        study.task, classes, study.positive, study.hierarchy, settings.top_k, settings.ece_bins, points, workers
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
    levels = [level_of(models, study.classes, None, None, len(merged) + 1)]
    return levels + [level_of(models, names, depth, merge, len(merged) + 1) for depth, names, merge in merged]


def _baseline(commonest: Majority, leader: Model, metrics: Sequence[Metric], rank_by: Metric, level: float) -> Baseline:
    values = {metric.key: commonest.model.value(metric) for metric in metrics}
    if rank_by.key == "roc_auc":
        values["roc_auc"] = 0.5
        lead = unpaired(leader.estimate(rank_by, level), Estimate(0.5, 0.5, 0.5), level)
    else:
        # It gives every item the same answer, so it pairs with rows in any order.
        constant = Model("", [replace(commonest.model.runs[0], pairing=leader.runs[0].pairing)])
        lead = leader.minus(constant if leader.runs[0].pairing else commonest.model, rank_by, level)
    return Baseline(commonest.label, values, lead)
