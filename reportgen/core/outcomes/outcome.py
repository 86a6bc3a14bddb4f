"""The result of one run on each item. Every metric is computed from this, for a whole split or any part of it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import PIECE, Array
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.ordinal import OrdinalScale
from reportgen.core.outcomes.alignment import Alignment
from reportgen.core.outcomes.calibration import Reliability, reliability
from reportgen.core.outcomes.confusion_counts import ConfusionCounts, count_classes, count_label_sets
from reportgen.core.outcomes.partition import FoldPartition
from reportgen.core.outcomes.risk_coverage import ConfidenceRanking, selection
from reportgen.core.outcomes.risks import Risks
from reportgen.core.outcomes.sweep import ThresholdSweep
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.ranking import Ranking, rank_scores
from reportgen.core.ranking.folds import FoldAreas, areas_by_fold
from reportgen.core.scores import Scores
from reportgen.core.study import Categorical, Items, Metadata, Run
from reportgen.core.tagging import Tagging
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record, asdict, field, replace

if TYPE_CHECKING:
    from reportgen.core.tasks import Task

PER_ITEM = np.ndarray, Items, Scores, Categorical, Tagging  # The types of the fields that have a row per item.


class Setup(Record):
    """The properties and settings that all the outcomes of a study share."""

    task: "Task"
    classes: int
    positive: int | None = None
    hierarchy: Hierarchy | None = None
    top_k: tuple[int, ...] = (1, 5)
    ece_bins: int = 15
    curve_points: int = 300
    workers: Workers = Workers()
    metadata: Metadata = Metadata()
    budget_share: float = 1  # As in `Settings`.
    scale: OrdinalScale | None = None  # The positions of ordered classes.
    grades: Sequence[str] = ()  # As in `Study`.


class Outcome(Record):
    """One run's result on each item. Each array has a row per item, and is None if the run lacks the input for it."""

    setup: Setup
    items: Items
    pairing: str = ""
    predicted: Array | None = None  # As in `Run`.
    grade: Array | None = None  # As in `Run`, where there are no classes to predict.
    answers: Categorical | None = None
    rank: Array | None = None  # The number of classes that are ranked above the true class.
    rank_depth: int = 1  # The number of classes that the run ranks for each item.
    tied: Array | None = None  # Whether a tie between scores decided the prediction or a top-k result.
    ties_only_in_top_k: bool = False
    overruled: Array | None = None  # Whether the run's own prediction differs from the one that its scores imply.
    y_prob: Array | None = None  # The probability whose calibration is measured: of the positive or the top class.
    y_true: Array | None = None  # Whether that class is the true class.
    true_score: Array | None = None  # The probability of the true class, if `y_prob` does not determine it.
    squares: Array | None = None  # The sum of the squared probabilities, in a multi-class task.
    in_sample: Array | None = None  # Where `predicted` is cross-fitted, the decisions of `threshold` itself.
    scores: Scores | None = None
    threshold: Threshold | None = None
    folds: Array | None = None  # As in `Run`. A part of the items may lack some of the folds.
    test_train_ratio: float = 0.0  # The size of a whole fold over that of its training set.
    grades: Mapping[str, Array] = field(default_factory=dict)  # As in `Run`.
    tagging: Tagging | None = None  # As in `Run`.

    def take(self, index: Array) -> "Outcome":
        taken: dict[str, Any] = {
            name: value[index] if isinstance(value, np.ndarray) else value.take(index)
            for name, value in asdict(self).items()
            if isinstance(value, PER_ITEM)
        }
        return replace(self, **taken, grades={name: grade[index] for name, grade in self.grades.items()})

    def in_folds_of(self, other: "Outcome") -> "Outcome":
        """Return this outcome with the folds, if any, of another outcome on the same items."""
        return replace(self, folds=other.folds, test_train_ratio=other.test_train_ratio)

    @cached_property
    def partition(self) -> FoldPartition:
        assert self.folds is not None
        return self.items.partition(self.folds, self.setup.classes)

    def fold(self, number: int) -> "Outcome":
        """Return the outcome on one fold of the `partition`."""
        if number not in self._by_fold:
            self._by_fold[number] = self.take(self.partition.members[number])
        return self._by_fold[number]

    @cached_property
    def _by_fold(self) -> dict[int, "Outcome"]:
        return {}

    def cut_at(self, threshold: Threshold) -> "Outcome":
        """Return the outcome in which a score is predicted as positive if it exceeds its column's threshold."""
        assert self.scores is not None
        (predicted,) = self.scores.per_item(
            self.setup.workers, partial(_flag_block, threshold.values, self.setup.positive)
        )
        return replace(self, predicted=predicted, threshold=threshold, tied=None, overruled=None)

    def with_flags(self, flags: Array, threshold: Threshold) -> "Outcome":
        """Return the outcome with these (items, columns) decisions."""
        predicted = _predicted_by(flags, self.setup.positive)
        return replace(self, predicted=predicted, threshold=threshold, tied=None, overruled=None)

    def as_in_sample(self) -> "Outcome":
        """Return the outcome with its in-sample decisions. It shares what was computed from the scores alone."""
        outcome = replace(self, predicted=self.in_sample, in_sample=None)
        vars(outcome).update(
            {name: vars(self)[name] for name in vars(self).keys() & {"ranking", "reliability", "risks"}}
        )
        return outcome

    def sweeps(self) -> Iterator[ThresholdSweep]:
        """Yield a sweep for each score column, on the scale of thresholds."""
        assert self.scores is not None
        (scores,), costs = self.scores.per_item(self.setup.workers, _threshold_scale_block), self.items.costs
        for column, is_positive in zip(scores.T, self.positives.T, strict=True):
            prices = costs.if_flagged_or_not(is_positive, self.setup.positive) if costs else None
            yield ThresholdSweep(column, is_positive, self.weighting, prices)

    @property
    def weighting(self) -> Weighting:
        return self.items.weighting

    @property
    def positives(self) -> Array:
        """Return the truth in terms of the score columns: (items, columns) flags, or (items,) indices."""
        positive = self.setup.positive
        return self.items.truth if positive is None else self.items.is_of_class(positive)[:, None]

    def confidence(self, index: Array | slice) -> Array | None:
        """Return the probability of the predicted class, for the items at `index`."""
        if self.y_prob is None or self.predicted is None:
            return None
        probability: Array = self.y_prob[index]
        if self.setup.positive is None:
            return probability
        return np.asarray(np.abs(probability - (self.predicted[index] != self.setup.positive)))

    def true_probability(self, index: Array | slice) -> Array | None:
        """Return the probability of the true class, for the items at `index`."""
        if self.true_score is not None or self.setup.positive is None or self.y_prob is None:
            return None if self.true_score is None else self.true_score[index]
        probability: Array = np.subtract(self.y_prob[index], self.items.truth[index] != self.setup.positive)
        return np.abs(probability, out=probability)

    @property
    def has_partial_credit(self) -> bool:
        return self.grade is not None and self.grade.dtype != bool

    @cached_property
    def is_correct(self) -> Array | None:
        if self.predicted is None:
            return np.asarray(self.grade == 1) if self.has_partial_credit else self.grade
        truth, predicted = self.items.truth, self.predicted
        is_correct: Array = (
            predicted == truth if truth.ndim == 1 else (predicted[:, :-1] == truth).all(1) & ~predicted[:, -1]
        )
        return is_correct

    @cached_property
    def alignment(self) -> Alignment | None:
        true, predicted = self.items.tagging, self.tagging
        return Alignment(true.entities, predicted.entities) if true and predicted else None

    @cached_property
    def confusion(self) -> ConfusionCounts | None:
        if self.alignment:
            return self.alignment.confusion(self.setup.classes, self.weighting)
        if self.predicted is None:
            return None
        if self.predicted.ndim == 2:
            return count_label_sets(self.items.truth, self.predicted, self.weighting)
        return count_classes(self.items.truth, self.predicted, self.setup.classes, self.weighting)

    @cached_property
    def hierarchy_confusion(self) -> ConfusionCounts | None:
        return self.setup.hierarchy.confusion(self.confusion) if self.setup.hierarchy and self.confusion else None

    @cached_property
    def ranking(self) -> Ranking | None:
        if self.scores is None:
            return None
        chosen = self.threshold.values if self.threshold else None
        workers, points = self.setup.workers, self.setup.curve_points
        return rank_scores(self.scores, self.positives, self.weighting, workers, points, chosen)

    @cached_property
    def fold_areas(self) -> Mapping[str, FoldAreas] | None:
        """Return ROC AUC and average precision on all the folds, or None without unweighted binary scores.

        It is also None for a long run, whose folds take less memory if they are ranked one at a time.
        """
        if self.scores is None or self.setup.positive is None or self.weighting.is_weighted or len(self.items) > PIECE:
            return None
        return areas_by_fold(self.scores.comparable()[:, 0], self.positives[:, 0], self.partition.codes)

    @cached_property
    def reliability(self) -> Reliability | None:
        if self.y_prob is None or self.y_true is None:
            return None
        return reliability(self.y_prob, self.y_true, self.weighting, self.setup.ece_bins)

    @cached_property
    def risks(self) -> Risks | None:
        if self.setup.positive is None or self.scores is None or self.y_true is None:
            return None
        return Risks(self.scores, self.y_true, self.weighting, self.setup.workers)

    def selection(self) -> ConfidenceRanking | None:
        """Rank the items by confidence. The result is not cached, since it holds several long arrays."""
        confidence, is_correct = (
            self.confidence(slice(None)),
            self.y_true if self.setup.positive is None else self.is_correct,
        )
        return None if confidence is None or is_correct is None else selection(confidence, is_correct, self.weighting)


def outcome_of(run: Run, items: Items, setup: Setup) -> Outcome:
    """Score a run by its own decisions, or else by its highest scores."""
    bare = Outcome(setup, items, run.pairing, run.predicted, run.grade, run.answers, grades=run.grades)
    if run.folds is not None:
        bare = replace(bare, folds=run.folds, test_train_ratio=run.test_train_ratio or 1 / int(run.folds.max()))
    return setup.task.score(bare, run)


def _threshold_scale_block(block: Scores) -> list[Array]:
    return [block.on_threshold_scale()]


def _flag_block(thresholds: Array, positive: int | None, block: Scores) -> list[Array]:
    values = block.on_threshold_scale()
    flags = values > thresholds.astype(values.dtype)  # In the scores' own precision, 0.3 does not exceed 0.3.
    return [_predicted_by(flags, positive)]


def _predicted_by(flags: Array, positive: int | None) -> Array:
    if positive is None:
        return np.pad(np.ascontiguousarray(flags), ((0, 0), (0, 1)))
    predicted: Array = (flags[:, 0] == bool(positive)).view(np.int8)
    return predicted
