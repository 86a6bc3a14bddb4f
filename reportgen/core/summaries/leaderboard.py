"""The choice of headline metrics, the ranking of the models, and the significance tests between them."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.metrics import METRICS, Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.measures import Proportion, UndefinedMetric
from reportgen.core.statistics.standard import holm
from reportgen.core.summaries.test_set import TestSet
from reportgen.errors import InputError
from reportgen.records import Record, replace

IMBALANCED = 0.75
ALL_PAIRS_MODELS = 50
MOST_GRADES = 5  # Columns for a harness's other grades. The table of all metrics has the rest.
ORDINAL = ("quadratic_kappa", "mae", "accuracy", "linear_kappa", "macro_f1")


class Comparison(Record):
    """A test of `a` against the lower-ranked `b`. For a metric with a target, it compares their distances from that."""

    a: str
    b: str
    metric: Metric
    difference: Difference
    only_correct: tuple[float, float] | None  # The mass that only a, and only b, predicts correctly.
    p_adjusted: float
    is_significant: bool

    def with_first(self, model: str) -> "Comparison":
        """Return the comparison with the given model as `a`."""
        if self.a == model:
            return self
        only_correct = self.only_correct and self.only_correct[::-1]
        return replace(self, a=model, b=self.a, difference=-self.difference, only_correct=only_correct)


class _Test(NamedTuple):
    """The first fields of a `Comparison`, which are known before its p-value is adjusted."""

    a: str
    b: str
    metric: Metric
    difference: Difference
    only_correct: tuple[float, float] | None


def is_imbalanced(sizes: Array, setup: Setup) -> bool:
    return METRICS["balanced_accuracy"].applies_to(setup) and len(sizes) > 1 and sizes.max() >= IMBALANCED * sizes.sum()


def comparable(metrics: Sequence[Metric], models: Sequence[Model]) -> list[Metric]:
    """Return the metrics, with net benefit not compared if the models' thresholds differ, as it depends on those."""
    runs = (run for model in models for run in model.runs if run.y_prob is not None)
    differ = len({float(run.threshold.values[0]) for run in runs if run.threshold}) > 1
    return [replace(m, has_best=False) if m.key == "net_benefit" and differ and len(models) > 1 else m for m in metrics]


def choose_metrics(
    models: Sequence[Model], available: Sequence[Metric], test_set: TestSet, settings: Settings
) -> tuple[Metric, list[Metric]]:
    """Return the ranking metric, and the headline metrics, which include it."""
    setup, by_key = models[0].runs[0].setup, {metric.key: metric for metric in available}
    for metric in settings.asked:
        if not metric.applies_to(setup):
            problem = f"needs {metric.needs}" if metric.suits(setup.task) else f"does not apply to a {setup.task} task"
            raise InputError(f"{metric.key} {problem}. Choose from {', '.join(by_key)}.")
    rank_by = settings.rank_by or _default_rank(models, test_set.class_sizes, setup, settings)
    if not by_key.get(rank_by.key, rank_by).has_best:
        reason = (
            "can be compared only at one --threshold that all models share"
            if rank_by.has_best
            else "cannot rank models, since neither a high nor a low value is better"
        )
        raise InputError(f"{rank_by.key} {reason}. Choose another --rank-by.")
    if all(model.value(rank_by) is None for model in models) or rank_by.key not in by_key:
        raise InputError(
            f"No model can be ranked by {rank_by.key}, because {_why(models[0], rank_by)}. Choose another --rank-by."
        )
    if settings.metrics:
        headline = [by_key.get(metric.key, metric) for metric in settings.metrics]
    else:
        keys = ("cost", *(ORDINAL if setup.metadata.is_ordinal else setup.task.default_metrics))
        wanted = [by_key[key] for key in keys if key in by_key]
        wanted = [metric for metric in wanted if metric.is_item_mean or not test_set.has_option_letters]
        wanted = [metric for metric in wanted if any(model.value(metric) is not None for model in models)]
        tops = [metric for metric in available if metric.rank_depth > 1]
        tops = tops if settings.asked_top_k or not setup.metadata.is_ordinal else []
        headline = [*wanted[:1], *tops, *wanted[1 : max(3, 5 - len(tops))]]
        headline += [metric for metric in available if metric.grade][:MOST_GRADES]
    rank_by = by_key[rank_by.key]
    return rank_by, list(dict.fromkeys(headline if settings.metrics and rank_by in headline else [rank_by, *headline]))


def _default_rank(models: Sequence[Model], sizes: Array, setup: Setup, settings: Settings) -> Metric:
    runs = [run for model in models for run in model.runs]
    if any(run.is_correct is None for run in runs) and all(run.scores is not None for run in runs):
        return METRICS["roc_auc"]
    if settings.ranks_by_cost:
        return METRICS["cost"]
    if setup.metadata.is_ordinal and any(model.value(METRICS["quadratic_kappa"]) is not None for model in models):
        return METRICS["quadratic_kappa"]
    is_balanced = is_imbalanced(sizes, setup) and np.count_nonzero(sizes) > 1
    return METRICS["balanced_accuracy" if is_balanced else setup.task.default_metrics[0]]


def _why(model: Model, metric: Metric) -> str:
    try:
        model.measures(metric)
    except UndefinedMetric as error:
        return str(error)
    return "k must be less than the number of classes"


def ranked(models: Sequence[Model], metric: Metric) -> list[Model]:
    """Sort the models, best first. Ties keep the given order, and models without a value come last."""

    def key(model: Model) -> float:
        merit = model.merit(metric)
        return np.inf if merit is None else -round(merit, 12)

    return sorted(models, key=key)


def compare(
    models: Sequence[Model], rank_by: Metric, headline: Sequence[Metric], settings: Settings
) -> list[Comparison]:
    """Test pairs of models. Holm's correction covers all pairs for each metric, even if only some are tested."""
    pairs, anchors = list(combinations(models, 2)), {models[0].name, settings.baseline}
    tests: dict[Metric, list[_Test]] = {metric: [] for metric in headline if metric.has_best}
    for a, b in models[0].runs[0].setup.workers.track("Comparing", pairs, len(pairs)):
        has_every_test = len(models) <= ALL_PAIRS_MODELS or bool(anchors & {a.name, b.name})
        metrics = list(tests) if has_every_test else [rank_by]
        disagreements = cache(partial(_only_correct, a, b))  # Most metrics share the counts of plain accuracy.
        for metric in metrics:
            if gap := a.against(b, metric, settings.confidence):
                tests[metric].append(_Test(a.name, b.name, metric, gap, disagreements(_accuracy_for(metric))))
    return [comparison for family in tests.values() for comparison in _adjusted(family, settings.confidence)]


def _adjusted(family: Sequence[_Test], confidence: float) -> list[Comparison]:
    """Apply Holm's correction to the tests of one metric."""
    untested = math.comb(len({name for test in family for name in (test.a, test.b)}), 2) - len(family)
    adjusted = zip(family, holm([test.difference.p_value for test in family], untested), strict=True)
    return [Comparison(**test._asdict(), p_adjusted=p, is_significant=p < 1 - confidence) for test, p in adjusted]


def tied_with_best(models: Sequence[Model], rank_by: Metric, on_rank: Sequence[Comparison]) -> set[str]:
    """Return the names of the leader and of the models that are not significantly worse on the ranking metric."""
    behind = {comparison.b for comparison in on_rank if comparison.a == models[0].name and comparison.is_significant}
    return {model.name for model in models if model.value(rank_by) is not None} - behind


def _accuracy_for(metric: Metric) -> Metric:
    """Return the accuracy that says which items are correct in a comparison on this metric."""
    return metric if metric.rank_depth > 1 or metric.grade else METRICS["accuracy"]


def _only_correct(a: Model, b: Model, accuracy: Metric) -> tuple[float, float] | None:
    """Return the mass that only a, and only b, predicts correctly. For a top-k accuracy, that is within k.

    Return None unless each model has one paired run without partial credit.
    """
    if len(a.runs) > 1 or len(b.runs) > 1 or not a.is_paired_with(b):
        return None
    try:
        (first,), (second,) = a.measures(accuracy), b.measures(accuracy)
    except UndefinedMetric:
        return None
    return first.disagreements(second) if isinstance(first, Proportion) and isinstance(second, Proportion) else None
