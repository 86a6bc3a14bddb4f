"""Distances between ordered classes."""

import re
from collections.abc import Sequence

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array
from reportgen.core.costs import with_no_class
from reportgen.records import Record

# The digits are limited so that the squares of distances neither overflow nor vanish.
GRADE = re.compile(r"[-+]?(\d{1,15}(\.\d{0,20})?|\.\d{1,20})(e[-+]?[01]?\d)?", re.IGNORECASE | re.ASCII)


class OrdinalScale(Record):
    """The position of each ordered class on a line."""

    positions: tuple[float, ...]

    @cached_property
    def distances(self) -> Array:
        """Return the (classes, classes + 1) distances from each true class to each class, and then to no class."""
        positions = np.array(self.positions)
        return with_no_class(np.abs(positions[:, None] - positions))

    @property
    def span(self) -> float:
        """Return the distance from the first class to the last, or 1 if there is only one class."""
        return abs(self.positions[-1] - self.positions[0]) or 1.0

    @property
    def largest_gap(self) -> float:
        """Return the largest distance between neighbouring classes, or 1 if there is only one class."""
        return float(np.abs(np.diff(self.positions)).max(initial=0)) or 1.0

    @property
    def has_unit_gaps(self) -> bool:
        return bool((np.abs(np.diff(self.positions)) == 1).all())


def ordinal_scale(classes: Sequence[str]) -> OrdinalScale:
    """Place classes that are numbers at their values, and any other classes one unit apart.

    Numbers that were declared in neither rising nor falling order are codes, so their values are not distances.
    """
    if all(GRADE.fullmatch(name) for name in classes):
        numbers = tuple(map(float, classes))
        gaps = np.diff(numbers)
        if (gaps > 0).all() or (gaps < 0).all():
            return OrdinalScale(numbers)
    return OrdinalScale(tuple(map(float, range(len(classes)))))
