"""Compute each metric on an outcome. A function raises `UndefinedMetric` if the outcome lacks what it needs."""

import math
from typing import TypeVar

import numpy as np

from reportgen.core.arrays import Array, Computed, pieces
from reportgen.core.formulas import PRECISION, RATES, RECALL, Formula, support
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.risks import Risks
from reportgen.core.statistics.areas import AreaMeasure, RiskArea
from reportgen.core.statistics.count_measures import (
    Agreement,
    ClassRate,
    ErrorRate,
    Lift,
    MacroAverage,
    MicroAverage,
    NetBenefit,
    WeightedKappa,
)
from reportgen.core.statistics.losses import LOG_LOSS_ERRORS, BoundedLoss, Brier, Cost, LogLoss
from reportgen.core.statistics.measures import Mean, Measure, PointEstimate, Proportion, UndefinedMetric
from reportgen.core.statistics.recalibration import Coefficient, ObservedOverExpected
from reportgen.core.statistics.spans import TokenShare, TypeMean
from reportgen.records import replace

T = TypeVar("T")
NO_DECISIONS = "raw scores do not give a predicted class without a threshold"
NO_SCORES = "a score for every class is needed"
NO_PROBABILITIES = "a probability for every class is needed"
NO_CONFIDENCE = "probabilities or confidence scores are needed"
NO_ORDER = "ordered classes are needed"
ONE_CLASS_ONLY = "both positive and negative items are needed"
NO_TRIALS = {
    "precision": "the class was never predicted",
    "recall": "the class has no true items",
    "f1": "the class has no true items",
}
SMALLEST_PROBABILITY = 1e-15


def _require(value: T | None, reason: str) -> T:
    if value is None:
        raise UndefinedMetric(reason)
    return value


def accuracy(outcome: Outcome) -> Measure:
    if outcome.has_partial_credit:
        return Mean(outcome.weighting, _require(outcome.grade, NO_DECISIONS))
    return Proportion(outcome.weighting, _require(outcome.is_correct, NO_DECISIONS))


def accuracy_by(grade: str, outcome: Outcome) -> Measure:
    return accuracy(
        replace(outcome, grade=_require(outcome.grades.get(grade), "the evaluation harness did not record this grade"))
    )


def error_rate(outcome: Outcome) -> Measure:
    if outcome.has_partial_credit:
        return Mean(outcome.weighting, 1 - _require(outcome.grade, NO_DECISIONS))
    return Proportion(outcome.weighting, ~_require(outcome.is_correct, NO_DECISIONS))


def token_accuracy(outcome: Outcome) -> Measure:
    true, predicted = (
        _require(side, "a tag for each token is needed") for side in (outcome.items.tagging, outcome.tagging)
    )
    if not outcome.weighting.sum(true.lengths):
        raise UndefinedMetric("there are no tokens")
    return TokenShare(outcome.weighting, true.agreements(predicted), true.lengths)


def top_k(k: int, outcome: Outcome) -> Measure:
    if outcome.rank is None or outcome.rank_depth < k:
        raise UndefinedMetric(f"scores or at least {k} ranked predictions are needed")
    return Proportion(outcome.weighting, outcome.rank < k)


def _confusion_with_truth(outcome: Outcome) -> ConfusionCounts:
    confusion = _require(outcome.confusion, NO_DECISIONS)
    if not support(confusion.counts).any():
        raise UndefinedMetric("no item has a true label")
    return confusion


def _beyond_chance(measure: Measure) -> Measure:
    if math.isnan(measure.value):
        raise UndefinedMetric("all true labels and predictions are the same class")
    return measure


def agreement(formula: Formula, outcome: Outcome) -> Measure:
    return _beyond_chance(Agreement(_confusion_with_truth(outcome), formula))


def macro(key: str, outcome: Outcome) -> Measure:
    mean = TypeMean if outcome.setup.task.has_spans else MacroAverage
    return mean(_confusion_with_truth(outcome), RATES[key], by_support=False)


def balanced_accuracy(outcome: Outcome) -> Measure:
    """Return the macro recall. A binary task needs both classes, or this would be only sensitivity or specificity."""
    if outcome.setup.positive is not None and np.count_nonzero(support(_confusion_with_truth(outcome).counts)) < 2:
        raise UndefinedMetric(ONE_CLASS_ONLY)
    return macro("recall", outcome)


def _pooled(key: str, confusion: ConfusionCounts | None, classes: slice, reason: str) -> Measure:
    confusion, rate = _require(confusion, NO_DECISIONS), RATES[key]
    if not rate.is_defined(confusion.counts[:, classes]).any():
        raise UndefinedMetric(reason)
    if not support(confusion.counts).any():
        return PointEstimate(0.0, "no item has a true label")
    return (MicroAverage if classes == slice(None) else ClassRate)(confusion, rate, classes)


def of_class(key: str, k: int, outcome: Outcome) -> Measure:
    return _pooled(key, outcome.confusion, slice(k, k + 1), NO_TRIALS[key])


def of_positive(key: str, outcome: Outcome) -> Measure:
    return of_class(key, _positive(outcome), outcome)


def specificity(outcome: Outcome) -> Measure:
    return of_class("recall", 1 - _positive(outcome), outcome)


def micro(key: str, outcome: Outcome) -> Measure:
    """Return the micro average. With one class per item, micro precision, recall and F1 all equal accuracy."""
    if outcome.items.truth.ndim == 1:
        return accuracy(outcome)
    return _pooled(key, outcome.confusion, slice(None), "no item has a true or predicted label to count")


def weighted(key: str, outcome: Outcome) -> Measure:
    return (
        micro(key, outcome)
        if key == "recall"
        else MacroAverage(_confusion_with_truth(outcome), RATES[key], by_support=True)
    )


def hierarchical(key: str, outcome: Outcome) -> Measure:
    return _pooled(key, outcome.hierarchy_confusion, slice(None), "no class of the hierarchy is true or predicted")


def area(kind: type[AreaMeasure], outcome: Outcome) -> Measure:
    ranking = _require(outcome.ranking, NO_SCORES)
    if columns := [column for column in ranking.columns if column.defined]:
        return kind(ranking, columns)
    raise UndefinedMetric(ONE_CLASS_ONLY)


def log_loss(outcome: Outcome) -> Measure:
    def probabilities(piece: slice) -> Array:
        return _require(outcome.true_probability(piece), NO_PROBABILITIES)

    def losses(piece: slice) -> Array:
        return np.asarray(0 - np.log(np.clip(probabilities(piece), SMALLEST_PROBABILITY, 1, dtype=np.float64)))

    errors = 0
    for piece in pieces(len(outcome.items)):
        is_unlikely = probabilities(piece) <= 0.5
        errors += int(np.count_nonzero(is_unlikely if outcome.rank is None else outcome.rank[piece]))
        if errors >= LOG_LOSS_ERRORS:
            break
    return LogLoss(outcome.weighting, Computed(losses), has_few_errors=errors < LOG_LOSS_ERRORS)


def brier(outcome: Outcome) -> Measure:
    if outcome.setup.positive is None:
        true, squares = (_require(array, NO_PROBABILITIES) for array in (outcome.true_score, outcome.squares))
        return Brier(outcome.weighting, (squares - 2.0 * true + 1).clip(0), upper_limit=2, error_loss=2)
    y_prob, y_true = (_require(array, NO_PROBABILITIES) for array in (outcome.y_prob, outcome.y_true))
    errors = Computed(lambda piece: np.subtract(y_prob[piece], y_true[piece], dtype=np.float64) ** 2)
    return Brier(outcome.weighting, errors, upper_limit=1, error_loss=1)


def ece(outcome: Outcome) -> Measure:
    found = _require(outcome.reliability, NO_CONFIDENCE)
    return PointEstimate(found.ece, "ECE is biased upward")


def hamming(outcome: Outcome) -> Measure:
    confusion, labels = _require(outcome.confusion, NO_DECISIONS), outcome.setup.classes
    errors = confusion.effect(np.outer([0, 1, 1], np.ones(confusion.size)))
    return BoundedLoss(outcome.weighting, errors / labels, upper_limit=1, error_loss=1 / labels)


def _positive(outcome: Outcome) -> int:
    return _require(outcome.setup.positive, "there is no positive class")


def npv(outcome: Outcome) -> Measure:
    negative = 1 - _positive(outcome)
    return _pooled("precision", outcome.confusion, slice(negative, negative + 1), "no item is predicted as negative")


def false_positive_rate(outcome: Outcome) -> Measure:
    confusion, negative = _require(outcome.confusion, NO_DECISIONS), 1 - _positive(outcome)
    if not support(confusion.counts)[negative]:
        raise UndefinedMetric("no item is negative")
    return ErrorRate(confusion, RECALL, slice(negative, negative + 1))


def flagged(outcome: Outcome) -> Measure:
    return Proportion(outcome.weighting, _require(outcome.predicted, NO_DECISIONS) == _positive(outcome))


def lift(outcome: Outcome) -> Measure:
    confusion, positive = _require(outcome.confusion, NO_DECISIONS), _positive(outcome)
    for rate, reason in ((RECALL, "no item is positive"), (PRECISION, "no item is predicted as positive")):
        if not rate.is_defined(confusion.counts)[positive]:
            raise UndefinedMetric(reason)
    return Lift(confusion, positive)


def net_benefit(outcome: Outcome) -> Measure:
    threshold = None if outcome.y_prob is None or outcome.threshold is None else float(outcome.threshold.values[0])
    if threshold is None or not 0 <= threshold < 1:
        raise UndefinedMetric("a threshold below 1 on probabilities is needed")
    if outcome.items.periods:
        raise UndefinedMetric("one threshold for all items is needed")
    return NetBenefit(_require(outcome.confusion, NO_DECISIONS), _positive(outcome), odds=threshold / (1 - threshold))


def cost(outcome: Outcome) -> Measure:
    costs, truth, positive = (
        _require(outcome.items.costs, "costs are needed"),
        outcome.items.truth,
        outcome.setup.positive,
    )
    paid = costs.of(truth, _require(outcome.predicted, NO_DECISIONS), positive)
    return Cost(outcome.weighting, paid, stakes=costs.worst_case(truth, positive))


def weighted_kappa(power: int, outcome: Outcome) -> Measure:
    return _beyond_chance(WeightedKappa(_confusion_with_truth(outcome), _require(outcome.setup.scale, NO_ORDER), power))


def mae(outcome: Outcome) -> Measure:
    scale = _require(outcome.setup.scale, NO_ORDER)
    errors = scale.distances[outcome.items.truth, _require(outcome.predicted, NO_DECISIONS)]
    return BoundedLoss(outcome.weighting, errors, upper_limit=scale.span, error_loss=scale.largest_gap)


def aurc(outcome: Outcome) -> Measure:
    return RiskArea(_require(outcome.selection(), NO_CONFIDENCE))


def oe_ratio(outcome: Outcome) -> Measure:
    measure = ObservedOverExpected(_require(outcome.risks, NO_PROBABILITIES))
    if measure.expected < SMALLEST_PROBABILITY * outcome.weighting.total:
        raise UndefinedMetric("every predicted probability is 0 or nearly 0")
    return measure


def _risks_of_both_classes(outcome: Outcome) -> Risks:
    risks = _require(outcome.risks, NO_PROBABILITIES)
    if risks.bins.y_true.all() or not risks.bins.y_true.any():
        raise UndefinedMetric(ONE_CLASS_ONLY)
    return risks


def calibration_intercept(outcome: Outcome) -> Measure:
    risks = _risks_of_both_classes(outcome)
    return Coefficient(
        risks,
        _require(risks.shift, "the logistic regression has no finite solution for probabilities this close to 0 or 1"),
        np.ones(1),
    )


def calibration_slope(outcome: Outcome) -> Measure:
    risks = _risks_of_both_classes(outcome)
    if risks.has_impossible_item:
        raise UndefinedMetric("the true class of at least one item was given probability 0")
    line = _require(risks.line, "the probabilities separate the classes perfectly, or are all equal")
    return Coefficient(risks, line, np.array([0.0, 1.0]))
