"""Every metric, declared once. Tables, the JSON, `--rank-by`, the gate and the glossary all read this list."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from reportgen.core import formulas
from reportgen.core.arrays import Array
from reportgen.core.formulas import RATES, Formula, support
from reportgen.core.outcomes.outcome import Outcome, Setup
from reportgen.core.outcomes.tally import Tally
from reportgen.core.statistics.areas import Area, AveragePrecision, RocAuc
from reportgen.core.statistics.counted import ClassMean, ClassRate, DeltaMethod, Pooled
from reportgen.core.statistics.losses import Brier, Hamming, LogLoss
from reportgen.core.statistics.measures import Measure, PointOnly, Share, Undefined
from reportgen.core.study import Task
from reportgen.errors import InputError
from reportgen.wording import suggestion

T = TypeVar("T")
BINARY: tuple[Task, ...] = ("binary",)
ONE_CLASS: tuple[Task, ...] = ("binary", "multiclass")
CLASSES: tuple[Task, ...] = (*ONE_CLASS, "multilabel")
ALL: tuple[Task, ...] = (*CLASSES, "exact-match")

NO_DECISIONS = "raw scores make no decisions without a threshold"
NO_SCORES = "it needs a score for every class"
NO_PROBABILITIES = "it needs a probability for every class"
NO_TRIALS = {
    "precision": "the class was never predicted",
    "recall": "the class has no true items",
    "f1": "the class has no true items",
}
SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    meaning: str
    measure: Callable[[Outcome], Measure]  # Raises `Undefined` when the outcome lacks what it needs.
    tasks: tuple[Task, ...] = CLASSES
    higher_is_better: bool = True
    limits: tuple[float, float] = (0.0, 1.0)
    is_share: bool = True  # Printed as a percentage.
    needs_hierarchy: bool = False
    is_item_mean: bool = False  # Every item counts alike, so a rare class cannot sway it.
    keeps_capital: bool = False  # Inside a sentence.

    def applies_to(self, setup: Setup) -> bool:
        return setup.task in self.tasks and (setup.hierarchy is not None or not self.needs_hierarchy)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def unit(self) -> str:
        return "%" if self.is_share else ""

    @property
    def scale(self) -> int:
        """What a value is multiplied by to be printed."""
        return 100 if self.is_share else 1

    @property
    def phrase(self) -> str:
        """The title as it stands inside a sentence."""
        return self.title if self.keeps_capital else self.title[0].lower() + self.title[1:]


def _need(value: T | None, reason: str) -> T:
    if value is None:
        raise Undefined(reason)
    return value


def _accuracy(outcome: Outcome) -> Measure:
    return Share(_need(outcome.right, NO_DECISIONS))


def _error_rate(outcome: Outcome) -> Measure:
    return Share(~_need(outcome.right, NO_DECISIONS))


def _top_k(k: int, outcome: Outcome) -> Measure:
    if outcome.rank is None or outcome.guesses < k:
        raise Undefined(f"it needs scores, or at least {k} ranked guesses")
    return Share(outcome.rank < k)


def _tally_with_truth(outcome: Outcome) -> Tally:
    tally = _need(outcome.tally, NO_DECISIONS)
    if not support(tally.counts).any():
        raise Undefined("no item has a true label")
    return tally


def _agreement(formula: Formula, outcome: Outcome) -> Measure:
    if math.isnan((measure := DeltaMethod(_tally_with_truth(outcome), formula)).value):
        raise Undefined("the truth and the predictions are all one class")
    return measure


def _macro(key: str, outcome: Outcome) -> Measure:
    return ClassMean(_tally_with_truth(outcome), RATES[key], by_support=False)


def _pooled(key: str, tally: Tally | None, classes: slice, why: str) -> Measure:
    tally, rate = _need(tally, NO_DECISIONS), RATES[key]
    if not rate.is_defined(tally.counts[:, classes]).any():
        raise Undefined(why)
    if not support(tally.counts).any():
        return PointOnly(0.0, "no item has a true label")
    return (Pooled if classes == slice(None) else ClassRate)(tally, rate, classes)


def _of_class(key: str, k: int, outcome: Outcome) -> Measure:
    return _pooled(key, outcome.tally, slice(k, k + 1), NO_TRIALS[key])


def _of_positive(key: str, outcome: Outcome) -> Measure:
    return _of_class(key, _need(outcome.setup.positive, "there is no positive class"), outcome)


def _specificity(outcome: Outcome) -> Measure:
    return _of_class("recall", int(outcome.setup.positive == 0), outcome)


def _micro(key: str, outcome: Outcome) -> Measure:
    """With one class per item, all three are accuracy."""
    if outcome.items.truth.ndim == 1:
        return _accuracy(outcome)
    return _pooled(key, outcome.tally, slice(None), "there are no labels to count")


def _weighted(key: str, outcome: Outcome) -> Measure:
    return (
        _micro(key, outcome) if key == "recall" else ClassMean(_tally_with_truth(outcome), RATES[key], by_support=True)
    )


def _hierarchical(key: str, outcome: Outcome) -> Measure:
    return _pooled(key, outcome.tree_tally, slice(None), "there are no nodes to count")


def _area(kind: type[Area], outcome: Outcome) -> Measure:
    ranking = _need(outcome.ranking, NO_SCORES)
    if columns := [column for column in ranking.columns if column.defined]:
        return kind(ranking, columns)
    raise Undefined("it needs both positive and negative items")


def _log_loss(outcome: Outcome) -> Measure:
    chance = _need(outcome.true_probability, NO_PROBABILITIES)
    losses = np.clip(chance, SMALLEST_PROBABILITY, 1, dtype=np.float64)
    np.subtract(0, np.log(losses, out=losses), out=losses)
    return LogLoss(losses, int(np.count_nonzero(chance <= 0.5 if outcome.rank is None else outcome.rank)))


def _brier(outcome: Outcome) -> Measure:
    if outcome.setup.positive is None:
        chance, squares = (_need(fact, NO_PROBABILITIES) for fact in (outcome.true_probability, outcome.squares))
        return Brier((squares - 2.0 * chance + 1).clip(0), worst=2)
    errors = np.subtract(_need(outcome.forecast, NO_PROBABILITIES), outcome.positives[:, 0], dtype=np.float64)
    return Brier(np.square(errors, out=errors), worst=1)


def _ece(outcome: Outcome) -> Measure:
    found = _need(outcome.reliability, "it needs probabilities, or a confidence")
    return PointOnly(found.ece, "noise alone raises ECE, so read it against its noise floor")


def _hamming(outcome: Outcome) -> Measure:
    tally, labels = _need(outcome.tally, NO_DECISIONS), outcome.setup.classes
    return Hamming(tally.effect(np.outer([0, 1, 1], np.ones(tally.size))) / labels, labels)


def _family(
    prefix: str, meaning: str, measure: Callable[[str, Outcome], Measure], needs_hierarchy: bool = False
) -> list[Metric]:
    """Precision, recall and F1, each averaged in one way."""
    return [
        Metric(
            f"{prefix}_{key}",
            f"{prefix.capitalize()} {name}",
            meaning.format(name),
            partial(measure, key),
            needs_hierarchy=needs_hierarchy,
        )
        for key, name in zip(RATES, ("precision", "recall", "F1"), strict=True)
    ]


# fmt: off
METRICS = {metric.key: metric for metric in [
    Metric("accuracy", "Accuracy", "The share of items that are answered wholly right.", _accuracy, ALL,
           is_item_mean=True),
    Metric("error_rate", "Error rate", "The share of items that are answered wrong.", _error_rate, ALL,
           higher_is_better=False, is_item_mean=True),
    Metric("balanced_accuracy", "Balanced accuracy", "The mean of the classes' recalls, so that a rare class counts "
           "as much as a common one.", partial(_macro, "recall"), ONE_CLASS),
    Metric("precision", "Precision", "Of the items flagged as positive, the share that are.",
           partial(_of_positive, "precision"), BINARY),
    Metric("recall", "Recall", "Of the positive items, the share that are flagged.",
           partial(_of_positive, "recall"), BINARY),
    Metric("specificity", "Specificity", "Of the negative items, the share that are called negative.",
           _specificity, BINARY),
    Metric("f1", "F1", "The harmonic mean of precision and recall.", partial(_of_positive, "f1"), BINARY,
           keeps_capital=True),
    *_family("macro", "The plain mean of {} over the classes in the truth.", _macro),
    *_family("micro", "The {} of all the classes' counts added up.", _micro),
    *_family("weighted", "The mean of {} over classes, weighted by their true items.", _weighted),
    *_family("hierarchical", "The {} of each answer with its ancestors, against the truth with its own.",
             _hierarchical, needs_hierarchy=True),
    Metric("hamming_loss", "Hamming loss", "The share of item and label pairs that are decided wrong.", _hamming,
           ("multilabel",), higher_is_better=False, is_item_mean=True, keeps_capital=True),
    Metric("mcc", "MCC", "Matthews correlation of predictions and truth: 1 is perfect, 0 is guessing.",
           partial(_agreement, formulas.mcc), ONE_CLASS, limits=(-1, 1), is_share=False, keeps_capital=True),
    Metric("kappa", "Cohen's kappa", "Agreement with the truth beyond chance: 1 is perfect, 0 is guessing.",
           partial(_agreement, formulas.kappa), ONE_CLASS, limits=(-1, 1), is_share=False, keeps_capital=True),
    Metric("roc_auc", "ROC AUC", "The chance that a positive item outscores a negative one; with many classes, "
           "the mean of each against the rest.", partial(_area, RocAuc), is_share=False, keeps_capital=True),
    Metric("average_precision", "Average precision", "Precision averaged over the positive items' thresholds; with "
           "many classes, their mean (mAP).", partial(_area, AveragePrecision), is_share=False),
    Metric("log_loss", "Log loss", "The mean negative log of the probability given to the true class.", _log_loss,
           ONE_CLASS, higher_is_better=False, limits=(0, math.inf), is_share=False, is_item_mean=True),
    Metric("brier", "Brier score", "The mean squared error of the probabilities.", _brier,
           ONE_CLASS, higher_is_better=False, limits=(0, 2), is_share=False, is_item_mean=True, keeps_capital=True),
    Metric("ece", "ECE", "Expected calibration error: the mean gap between stated probability and what came true.",
           _ece, ONE_CLASS, higher_is_better=False, keeps_capital=True),
]}
# fmt: on


def top_k(k: int) -> Metric:
    if k == 1:
        return METRICS["accuracy"]
    meaning = f"The share of items whose true class is among the {k} best guesses."
    return Metric(
        f"top_{k}_accuracy", f"Top-{k} accuracy", meaning, partial(_top_k, k), ("multiclass",), is_item_mean=True
    )


def equal_by_definition(task: Task, class_sizes: Array) -> dict[str, str]:
    """For each metric that cannot differ from an earlier one on this test set, the first such, by their keys."""
    same = {"weighted_recall": "micro_recall"}
    if task in ONE_CLASS:
        same = dict.fromkeys(("micro_precision", "micro_recall", "micro_f1", "weighted_recall"), "accuracy")
        same["macro_recall"] = "balanced_accuracy"
    if len(set(class_sizes[class_sizes > 0].tolist())) == 1:
        same |= {"weighted_precision": "macro_precision", "weighted_f1": "macro_f1"}
        recalls = ("balanced_accuracy", "macro_recall") if task in ONE_CLASS else ("micro_recall", "weighted_recall")
        same |= dict.fromkeys(recalls, "accuracy" if task in ONE_CLASS else "macro_recall")
    return same


def of_class(key: str, k: int) -> Metric:
    """Precision, recall or F1 with class `k` as the positive one."""
    return replace(METRICS[key], measure=partial(_of_class, key, k), tasks=CLASSES)


def find_metric(key: str, where: str) -> Metric:
    name = key.strip().lower().replace("-", "_")
    if match := re.fullmatch(r"top_([1-9]\d{0,5})_accuracy", name):
        return top_k(int(match[1]))
    if name not in METRICS:
        raise InputError(f"{where}: there is no metric {key!r}. {suggestion(name, [*METRICS, 'top_5_accuracy'])}")
    return METRICS[name]


def metrics_for(setup: Setup, guesses: int, asked: Iterable[Metric] = ()) -> list[Metric]:
    """All that suit the task, in the order shown. `guesses` is the most that any model ranks."""
    ks = {*setup.top_k, *(int(metric.key.split("_")[1]) for metric in asked if metric.key.startswith("top_"))}
    first, *rest = METRICS.values()
    tops = [top_k(k) for k in sorted(ks) if 1 < k < setup.classes and k <= guesses]
    return [metric for metric in (first, *tops, *rest) if metric.applies_to(setup)]
