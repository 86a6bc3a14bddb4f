"""The alignment of a run's predicted entities with the true entities."""

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, ranges
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.tagging import Entities
from reportgen.core.weighting import Weighting
from reportgen.records import Record

KINDS = ("correct", "wrong_type", "wrong_boundary", "wrong_both", "missed", "spurious")
CORRECT, WRONG_TYPE, WRONG_BOUNDARY, WRONG_BOTH, MISSED, SPURIOUS = range(len(KINDS))


class Alignment(Record):
    """The true and the predicted entities of the same sentences."""

    true: Entities
    predicted: Entities

    @cached_property
    def overlaps(self) -> tuple[Array, Array, Array]:
        """Return the true entity, the predicted entity and the kind of match, for each pair that shares a token."""
        true, predicted = self.true, self.predicted
        first = np.searchsorted(predicted.stop, true.start, "right")
        counts = np.searchsorted(predicted.start, true.stop, "left") - first
        ours, theirs = np.repeat(np.arange(len(counts)), counts), ranges(first, counts)
        is_moved = (true.start[ours] != predicted.start[theirs]) | (true.stop[ours] != predicted.stop[theirs])
        return ours, theirs, WRONG_BOUNDARY * is_moved + WRONG_TYPE * (true.type[ours] != predicted.type[theirs])

    @cached_property
    def true_kinds(self) -> Array:
        """Return the kind of each true entity's closest match, which is the earliest in `KINDS`."""
        kinds = np.full(len(self.true.start), MISSED)
        np.minimum.at(kinds, self.overlaps[0], self.overlaps[2])
        return kinds

    @cached_property
    def predicted_kinds(self) -> Array:
        kinds = np.full(len(self.predicted.start), SPURIOUS)
        np.minimum.at(kinds, self.overlaps[1], self.overlaps[2])
        return kinds

    def errors_per_sentence(self, sentences: int) -> Array:
        """Return each sentence's (2, sentences) false positives and false negatives."""
        sides = (self.predicted, self.predicted_kinds), (self.true, self.true_kinds)
        return np.array(
            [np.bincount(entities.sentence[kinds != CORRECT], minlength=sentences) for entities, kinds in sides]
        )

    def confusion(self, types: int, weighting: Weighting) -> ConfusionCounts:
        """Count true positives, false positives and false negatives, with the sentence as the item."""
        found, extra = self.true_kinds == CORRECT, self.predicted_kinds != CORRECT
        sides = (self.true, found), (self.predicted, extra), (self.true, ~found)
        marks = tuple((entities.sentence[chosen], entities.type[chosen]) for entities, chosen in sides)
        pattern = np.arange(weighting.count)
        return ConfusionCounts(weighting, pattern, np.ones_like(pattern), marks, types + 1, is_clustered=True)
