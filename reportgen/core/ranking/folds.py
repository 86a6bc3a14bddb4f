"""ROC AUC and average precision on all the folds of a binary run at once, for unweighted items.

Ranking small folds one at a time is mostly overhead. Up to rounding, the results equal each fold's `ClassRanking`.
A *level* is a distinct score within a fold. The levels are ordered by fold, and then from the lowest score up.
"""

from typing import NamedTuple

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, divide
from reportgen.core.sorting import order_of
from reportgen.records import Record


class FoldAreas(NamedTuple):
    """One area on each fold, with the `step` and `bias` of a `Measure`. Ignore the folds that have only one class."""

    values: Array
    steps: Array
    biases: Array
    influence: Array  # (items,) each item's influence on its own fold's value.


class _Levels(Record):
    """The counts at each level."""

    entries: Array  # (items,) twice the item's level, plus 1 if it is a positive.
    fold: Array
    negatives: Array
    positives: Array

    def roc_auc(self) -> FoldAreas:
        fold_positives, fold_negatives = self._sum(self.positives), self._sum(self.negatives)
        outscores = 1 - divide(self._fp - self.negatives / 2, fold_negatives[self.fold])
        outscored_by = divide(self._tp - self.positives / 2, fold_positives[self.fold])
        values, steps = self._mean(outscores), divide(0.5, np.minimum(fold_positives, fold_negatives))

        def effects(share: Array, size: Array) -> Array:
            """Return DeLong's (1988) effects for the items of a class that has this size in each fold."""
            scale = divide(1, np.sqrt(size * np.maximum(size - 1, 1)))
            return np.asarray((share - values[self.fold]) * scale[self.fold])

        influence = self._of_items(effects(outscored_by, fold_negatives), effects(outscores, fold_positives))
        return FoldAreas(values, steps, np.zeros(len(values)), influence)

    def average_precision(self) -> FoldAreas:
        steps, flagged = divide(1, self._sum(self.positives)), self._tp + self._fp
        precision, share = self._tp / flagged, self.positives / flagged * steps[self.fold]
        values, biases = self._mean(precision), self._mean((1 - precision) / np.maximum(flagged - 1, 1))
        # The infinitesimal jackknife's effects. An item changes the precision at every level up to its own.
        of_negative = -self._running_sum(share * precision)
        of_positive = (precision - values[self.fold]) * steps[self.fold] + self._running_sum(share * (1 - precision))
        return FoldAreas(values, steps, biases, self._of_items(of_negative, of_positive))

    @cached_property
    def _tp(self) -> Array:
        return self._at_or_above(self.positives)

    @cached_property
    def _fp(self) -> Array:
        return self._at_or_above(self.negatives)

    def _at_or_above(self, counts: Array) -> Array:
        return np.asarray(self._sum(counts)[self.fold] - self._running_sum(counts) + counts)

    @cached_property
    def _starts(self) -> Array:
        """Return each fold's first level."""
        return np.flatnonzero(np.diff(self.fold, prepend=-1))

    def _sum(self, amounts: Array) -> Array:
        return np.add.reduceat(amounts, self._starts)

    def _mean(self, amounts: Array) -> Array:
        """Return each fold's mean over its positives."""
        return divide(self._sum(amounts * self.positives), self._sum(self.positives))

    def _running_sum(self, amounts: Array) -> Array:
        """Return for each level the sum over its fold's levels up to it."""
        sums = np.append(0, amounts).cumsum()
        return np.asarray(sums[1:] - sums[self._starts][self.fold])

    def _of_items(self, of_negative: Array, of_positive: Array) -> Array:
        return np.column_stack([of_negative, of_positive]).astype(np.float32).take(self.entries)


def areas_by_fold(scores: Array, is_positive: Array, folds: Array) -> dict[str, FoldAreas]:
    """Return both areas by their metrics' keys. `folds` holds each item's fold, numbered without gaps."""
    order = order_of(scores)
    order = order[np.argsort(folds[order], kind="stable")]
    scores, folds = scores[order], folds[order]
    is_new = np.append([True], (scores[1:] != scores[:-1]) | (folds[1:] != folds[:-1]))
    entries = np.empty(len(order), np.intp)
    entries[order] = 2 * (is_new.cumsum() - 1) + is_positive[order]
    negatives, positives = np.bincount(entries, minlength=2 * np.count_nonzero(is_new)).reshape(-1, 2).T
    levels = _Levels(entries, folds[is_new].astype(np.intp), negatives, positives)
    return {"roc_auc": levels.roc_auc(), "average_precision": levels.average_precision()}
