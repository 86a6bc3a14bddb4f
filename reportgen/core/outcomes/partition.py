"""How one repeat of cross-validation divides some items into folds."""

import hashlib

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, count_codes, distinct, divide, members
from reportgen.core.weighting import Weighting, WeightingByPart
from reportgen.records import Record

MOST_FOLDS = 100  # Beyond this, as in leave-one-out, folds are too small and too many to be scored one by one.
LARGEST_SIZE_RATIO = 2


class FoldPartition(Record):
    """The folds that hold at least one of some items, in the order of their numbers."""

    truth: Array  # As in `Items`.
    item_weighting: Weighting
    folds: Array  # (items,) as in `Run`.
    classes: int

    @cached_property
    def codes(self) -> Array:
        """Return each item's fold, numbered without gaps."""
        return distinct(self.folds, int(self.folds.max(initial=0)) + 1)[1]

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def members(self) -> list[Array]:
        return members(self.codes, int(self.codes.max(initial=0)) + 1)

    @cached_property
    def weighting(self) -> WeightingByPart:
        return self.item_weighting.by_part(self.codes, len(self))

    @property
    def masses(self) -> Array:
        return np.asarray(self.weighting.total)

    @cached_property
    def order(self) -> Array:
        """Return the folds in the order of their first items, which does not depend on how they are numbered."""
        return np.argsort([index[0] for index in self.members])

    @cached_property
    def digest(self) -> bytes:
        """Return a key that two partitions share if they put the same items together."""
        return hashlib.sha256(np.argsort(self.order).astype(np.int32)[self.codes].tobytes()).digest()

    @cached_property
    def is_regular(self) -> bool:
        """Return whether the folds are few enough to score separately, have similar sizes and have the same classes."""
        if len(self) > MOST_FOLDS or self.masses.max() > LARGEST_SIZE_RATIO * self.masses.min():
            return False
        present = np.array([self.class_counts(index) > 0 for index in self.members])
        return bool((present == present[0]).all())

    @cached_property
    def rankable(self) -> list[int]:
        """Return the folds that have both positive and negative items, if they hold at least half of some class."""
        counts = {fold: self.class_counts(index) for fold, index in enumerate(self.members) if len(index) > 1}
        mixed = [fold for fold, sizes in counts.items() if ((sizes > 0) & (sizes < len(self.members[fold]))).any()]
        covered = divide(sum(counts[fold] for fold in mixed), self.class_counts(slice(None)))
        return mixed if covered.max(initial=0) >= 0.5 else []

    def class_counts(self, index: Array | slice) -> Array:
        """Return the number of true items of each class, among some items."""
        truth = self.truth[index]
        if not self.classes:
            return np.zeros(0, np.int64)
        return count_codes(truth, self.classes) if truth.ndim == 1 else np.asarray(truth.sum(axis=0))

    def sums(self, values: Array) -> Array:
        """Return each fold's sum of a value per item."""
        return np.bincount(self.codes, values, len(self))
