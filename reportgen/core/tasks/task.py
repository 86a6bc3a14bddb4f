"""The interface of a task."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import Items, Run
from reportgen.records import Record


class Task(Record):
    """A kind of prediction problem: how a run is scored, its default metrics, and which analyses apply."""

    name: ClassVar[str]  # As in `--task` and the JSON.
    default_metrics: ClassVar[tuple[str, ...]]  # Keys for the leaderboard. The first ranks the models.
    class_metric: ClassVar[str] = "recall"  # The key of the metric in which a change on one class is reported.
    class_nouns: ClassVar[tuple[str, str]] = ("class", "classes")
    item_noun: ClassVar[str] = "item"
    counted_nouns: ClassVar[tuple[str, str]] = ("item", "items")  # What a class's TP, FP and FN count.

    grades_items: ClassVar[bool] = True  # Each item as a whole is correct or incorrect, so there is an accuracy.
    has_classes: ClassVar[bool] = True
    has_one_class_per_item: ClassVar[bool] = False  # So there is a confusion matrix.
    has_positive_class: ClassVar[bool] = False
    has_label_sets: ClassVar[bool] = False  # Truth and predictions are (items, classes) flags.
    has_free_text: ClassVar[bool] = False
    has_spans: ClassVar[bool] = False  # An item is a tagged sentence. The truth is (items, classes) entity counts.
    has_thresholds: ClassVar[bool] = False  # Each score column is decided by a threshold of its own.
    ranks_classes: ClassVar[bool] = False  # The highest score decides, so there is a top-k accuracy.

    @property
    def may_have_scores(self) -> bool:
        """Return whether an item can have a score for each class."""
        return self.has_classes and not self.has_spans

    def __str__(self) -> str:
        return self.name

    @abstractmethod
    def score(self, outcome: Outcome, run: Run) -> Outcome:
        """Complete an outcome that so far holds only the run's own predictions."""

    @abstractmethod
    def majority(self, items: Items, classes: Sequence[str]) -> tuple[str, Run] | None:
        """Return the most common true answer and a run that always gives it, or None if there is no such answer."""


class SingleLabel(Task):
    """A task in which each item has exactly one class."""

    has_one_class_per_item = True

    def majority(self, items: Items, classes: Sequence[str]) -> tuple[str, Run]:
        commonest = int(items.class_sizes(len(classes)).argmax())
        return classes[commonest], Run("", np.broadcast_to(items.truth.dtype.type(commonest), len(items)))
