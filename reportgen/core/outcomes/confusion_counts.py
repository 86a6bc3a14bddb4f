"""True positives, false positives and false negatives per class. Tasks differ only in how they produce these."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, Real, count_codes, distinct, divide, look_up, ranges, sum_by
from reportgen.core.weighting import Weighting, WeightingByPart
from reportgen.records import Record, replace

TP, FP, FN = range(3)
INFLUENCE_TYPE = np.float32  # It halves the memory of an array of influences.
MOST_PART_CELLS = 2_000_000  # The limit on patterns or classes times parts. More would take too much memory at once.


class ConfusionCounts(Record):
    """The TP, FP and FN of one run, in a form that also gives each item's influence.

    Items with the same truth and prediction share a *pattern*, such as a cell of the confusion matrix. A *mark* is one
    TP, FP or FN that a pattern adds to a class.
    """

    weighting: Weighting
    pattern: Array  # (items,)
    repeats: Array  # (patterns,) the number of items with each pattern.
    marks: tuple[tuple[Array, Array], ...]  # For TP, FP and FN: the pattern and the class of each mark.
    size: int  # The number of classes, plus one for predictions that are not a class.
    cells: Array | None = None  # (patterns, 2): the true and the predicted class, where an item has one of each.
    is_clustered: bool = False  # An item can leave several marks on one class, so marks are not independent.

    @cached_property
    def mass(self) -> Array:
        """Return the (patterns,) sum of the weights of each pattern's items."""
        return self.weighting.masses(self.pattern, len(self.repeats)) if self.weighting.is_weighted else self.repeats

    @cached_property
    def squared_mass(self) -> Array:
        is_weighted = self.weighting.is_weighted
        return self.weighting.masses(self.pattern, len(self.repeats), power=2) if is_weighted else self.repeats

    @cached_property
    def counts(self) -> Array:
        """Return the (3, size) mass of TP, FP and FN."""
        return self._by_mark(self.mass)

    @cached_property
    def squares(self) -> Array:
        """Return the (3, size) sums of squared weights of TP, FP and FN."""
        return self._by_mark(self.squared_mass) if self.weighting.is_weighted else self.counts

    def _by_mark(self, amounts: Array) -> Array:
        return np.array([sum_by(label, amounts[patterns], self.size) for patterns, label in self.marks])

    @cached_property
    def typical_weights(self) -> Array:
        """Return the (3, size) typical weight of a TP, FP and FN. An FP is an item of the other classes."""
        whole, (mass, squares) = self.weighting, (sums[TP] + sums[FN] for sums in (self.counts, self.squares))
        of_class = divide(squares, mass, whole.typical)
        return np.array([of_class, whole.typical_of_rest(mass, squares), of_class])

    def effect(self, gradient: Array) -> Array:
        """Return the (patterns,) effect of a unit of weight on a metric that has this gradient in `counts`."""
        patterns, places = self._all_marks
        return sum_by(patterns, gradient.reshape(3 * self.size, *gradient.shape[2:])[places], len(self.repeats))

    @cached_property
    def _all_marks(self) -> tuple[Array, Array]:
        """Return each mark's pattern, and its position in the flattened `counts`."""
        places = [label + kind * self.size for kind, (_, label) in enumerate(self.marks)]
        return np.concatenate([patterns for patterns, _ in self.marks]), np.concatenate(places)

    def influence(self, effects: Array) -> Array:
        """Return the (items,) influences, given the (patterns,) effects."""
        return self.weighting.scale(look_up(effects.astype(INFLUENCE_TYPE), self.pattern))

    def variance(self, effects: Array) -> Real:
        """Return the variance of a metric, given the (patterns,) effects on it."""
        classes = None if self.cells is None else self.cells[:, 0]
        return self.weighting.pooled_variance(effects, self.mass, self.squared_mass, classes)

    def paired_with(self, other: "ConfusionCounts") -> tuple[Array, Array, Array]:
        """Return the pairs of patterns that items have in this run and the other, and the number of items with each.

        Every possible pair is counted, so call this only if there are no more possible pairs than items.
        """
        other_pattern, found = self._last.get("pairs", (None, None))
        if other_pattern is not other.pattern:
            width, size = len(other.repeats), len(self.repeats) * len(other.repeats)
            counts = count_codes(self.pattern.astype(np.min_scalar_type(size)) * width + other.pattern, size)
            pairs = np.flatnonzero(counts)
            found = pairs // width, pairs % width, counts[pairs]
            self._last["pairs"] = other.pattern, found
        ours, theirs, repeats = found
        return ours, theirs, repeats

    def by_part(self, parts: WeightingByPart) -> "ConfusionCounts | None":
        """Return the counts with a last axis of slices or folds, or None unless they are a small confusion matrix."""
        if self.cells is None or max(len(self.repeats), self.size) * parts.size > MOST_PART_CELLS:
            return None
        last: ConfusionCounts | None = self._last.get("parts")
        if last is None or last.weighting is not parts:
            repeats = replace(parts, weights=None).masses(self.pattern, len(self.repeats))
            last = self._last["parts"] = replace(self, weighting=parts, repeats=repeats)
        return last

    @cached_property
    def _last(self) -> dict[str, Any]:
        """Return the latest results of `paired_with` and `by_part`, which every metric asks for in turn.

        Threads share them, so read an entry only once.
        """
        return {}

    def head(self, count: int) -> "ConfusionCounts":
        """Return the counts of the first `count` items."""
        pattern = self.pattern[:count]
        weighting = self.weighting.take(np.arange(len(pattern)))
        return replace(self, weighting=weighting, pattern=pattern, repeats=count_codes(pattern, len(self.repeats)))

    def item_marks(self) -> Iterator[tuple[Array, Array]]:
        """Yield the item and the class of each mark, for TP, FP and FN in turn."""
        order = np.argsort(self.pattern, kind="stable")
        starts = np.cumsum(self.repeats) - self.repeats
        for patterns, label in self.marks:
            repeats = self.repeats[patterns]
            yield order[ranges(starts[patterns], repeats)], np.repeat(label, repeats)


def count_classes(truth: Array, predicted: Array, classes: int, weighting: Weighting) -> ConfusionCounts:
    """Count single-label predictions. The patterns are the cells of the confusion matrix that are not empty."""
    size = classes + 1
    width = int(predicted.max(initial=0)) + 1  # Leaving out the columns that are surely empty speeds up the count.
    cell = truth.astype(np.min_scalar_type(-size * size)) * width + predicted
    keys, pattern, repeats = distinct(cell, classes * width)
    true, predictions = np.divmod(keys, width)
    correct, incorrect = np.flatnonzero(true == predictions), np.flatnonzero(true != predictions)
    marks = (correct, true[correct]), (incorrect, predictions[incorrect]), (incorrect, true[incorrect])
    return ConfusionCounts(weighting, pattern, repeats, marks, size, np.column_stack([true, predictions]))


def count_label_sets(truth: Array, predicted: Array, weighting: Weighting) -> ConfusionCounts:
    """Count multi-label predictions, from (items, classes) true flags and (items, classes + 1) predicted flags."""
    true = np.pad(truth, ((0, 0), (0, 1)))
    size = true.shape[1]
    found = (np.divmod(np.flatnonzero(flags), size) for flags in (true & predicted, predicted > true, true > predicted))
    return ConfusionCounts(weighting, np.arange(len(true)), np.ones(len(true), np.int64), tuple(found), size)
