"""Item-by-item comparisons of pairs of models."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.model import Model
from reportgen.core.outcomes.confusion_counts import FP, TP
from reportgen.core.study import Slicing
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS
from reportgen.core.summaries.test_set import TestSet
from reportgen.records import Record, replace

Part = int | tuple[str, str]  # A class, or a slice as its column and value.


class McNemarTable(Record):
    """The mass of the items that both, one or neither of two models predict correctly, in their first runs."""

    a: str
    b: str
    both: float
    only_a: float
    only_b: float
    neither: float
    gains: list[tuple[Part, float]]  # The parts in which a's correct predictions most exceed and most trail those of b.

    def with_first(self, model: str) -> "McNemarTable":
        """Return the table with the given model as `a`."""
        if self.a == model:
            return self
        gains = [(k, -gain) for k, gain in self.gains]
        return replace(self, a=model, b=self.a, only_a=self.only_b, only_b=self.only_a, gains=gains)


def mcnemar_tables(
    models: Sequence[Model], baseline: str | None, test_set: TestSet, slices: Mapping[str, Slicing]
) -> list[McNemarTable]:
    """Return a table for each pair. With very many models, only the pairs with the leader or the baseline are kept."""
    found, subjects = [], next(iter(slices.items()), None)
    correct = {
        model.name: _correct_by_subject(model, subjects) if test_set.has_questions else _correct_by_class(model)
        for model in models
    }
    for a, b in combinations(models, 2):
        first, second = a.runs[0], b.runs[0]
        wanted = len(models) <= ALL_PAIRS_MODELS or a is models[0] or baseline in (a.name, b.name)
        if wanted and a.is_paired_with(b) and first.is_correct is not None and second.is_correct is not None:
            both = first.weighting.sum(first.is_correct & second.is_correct)
            only_a, only_b = (
                first.weighting.sum(is_correct) - both for is_correct in (first.is_correct, second.is_correct)
            )
            neither = first.weighting.total - both - only_a - only_b
            gains = _gains(correct[a.name], correct[b.name], keeps_order=test_set.metadata.is_ordinal)
            found.append(McNemarTable(a.name, b.name, both, only_a, only_b, neither, gains))
    return found


class CorrectCounts(NamedTuple):
    """The mass of a model's correct answers in each part of the test set. Over several runs, it is their mean."""

    parts: Sequence[Part]
    masses: Array


def _correct_by_class(model: Model) -> CorrectCounts | None:
    """Return each class's TP. In a multi-label task, return TP − FP, so that both kinds of error count."""
    has_label_sets = model.runs[0].setup.task.has_label_sets
    correct = [
        run.confusion.counts[TP, :-1] - has_label_sets * run.confusion.counts[FP, :-1]
        for run in model.runs
        if run.confusion
    ]
    return CorrectCounts(range(len(correct[0])), np.mean(correct, axis=0)) if correct else None


def _correct_by_subject(model: Model, subjects: tuple[str, Slicing] | None) -> CorrectCounts | None:
    credits = [run.is_correct if run.grade is None else run.grade for run in model.runs]
    if subjects is None or any(credit is None for credit in credits):
        return None
    column, values, weights = subjects[0], subjects[1].values, model.items.weights
    credit = np.mean(np.array(credits), axis=0) * (1 if weights is None else weights)
    return CorrectCounts(
        [(column, name) for name in values.names], np.bincount(values.codes, credit, len(values.names))
    )


def _gains(ours: CorrectCounts | None, theirs: CorrectCounts | None, *, keeps_order: bool) -> list[tuple[Part, float]]:
    if ours is None or theirs is None:
        return []
    change = (ours.masses - theirs.masses).round(9)
    order = np.argsort(-change, kind="stable").tolist()
    ends = [k for k in order[:4] if change[k] > 0] + [k for k in order[-4:] if change[k] < 0]
    return [(ours.parts[k], float(change[k])) for k in (sorted(ends) if keeps_order else ends)]
