"""Hits, false alarms and misses per class. Tasks differ only in how they produce these."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.arrays import Array, distinct

HIT, ALARM, MISS = range(3)


@dataclass(frozen=True)
class Tally:
    """Items that were answered alike share a pattern, and each pattern leaves marks on classes."""

    pattern: Array  # (items,)
    weight: Array  # (patterns,) how many items have each.
    marks: tuple[tuple[Array, Array], ...]  # For hits, alarms and misses: the (pattern, class) of each mark.
    size: int  # The classes, and one more for answers that are no class.
    cells: Array | None = None  # (patterns, 2): the true and the predicted class, where an item has one of each.

    @cached_property
    def counts(self) -> Array:
        """(3, size) hits, alarms and misses."""
        return np.array([np.bincount(label, self.weight[at], self.size) for at, label in self.marks], np.float64)

    def effect(self, gradient: Array) -> Array:
        """(patterns,) what one more item would add to a metric with this gradient in `counts`."""
        sums = (
            np.bincount(at, slope[label], len(self.weight))
            for (at, label), slope in zip(self.marks, gradient, strict=True)
        )
        return sum(sums, np.zeros(len(self.weight)))

    def item_effects(self, gradient: Array) -> Array:
        """(items,) as `effect`."""
        effects: Array = self.effect(gradient).astype(np.float32)[self.pattern]
        return effects

    def item_marks(self) -> Iterator[tuple[Array, Array]]:
        """Like `marks`, with the item in place of its pattern."""
        order = np.argsort(self.pattern, kind="stable")
        starts = np.cumsum(self.weight) - self.weight
        for at, label in self.marks:
            repeats = self.weight[at]
            within = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
            yield order[np.repeat(starts[at], repeats) + within], np.repeat(label, repeats)


def tally_classes(truth: Array, predicted: Array, classes: int) -> Tally:
    """One class per item: the patterns are the non-zero cells of the confusion matrix."""
    size = classes + 1
    cell = truth.astype(np.min_scalar_type(-size * size)) * size + predicted
    keys, pattern, weight = distinct(cell, size * size)
    true, said = np.divmod(keys, size)
    right, wrong = np.flatnonzero(true == said), np.flatnonzero(true != said)
    marks = (right, true[right]), (wrong, said[wrong]), (wrong, true[wrong])
    return Tally(pattern, weight, marks, size, np.column_stack([true, said]))


def tally_flags(truth: Array, predicted: Array) -> Tally:
    """Any number of labels per item: (items, classes) and (items, classes + 1) flags."""
    true = np.pad(truth, ((0, 0), (0, 1)))
    size = true.shape[1]
    found = (np.divmod(np.flatnonzero(flags), size) for flags in (true & predicted, predicted > true, true > predicted))
    return Tally(np.arange(len(true)), np.ones(len(true), np.int64), tuple(found), size)
