"""Argsort for long arrays of floats, several times faster than numpy's.

Each position is written into the last bits of its value, and the packed numbers are sorted. Only values that differ
in no other bits can then be out of order, and only those are looked up again.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import PIECE, Array, pieces
from reportgen.records import Record

SPARE_BITS = 29  # The last bits of a float64 that are zero if it was converted from a float32.


class SortedPiece(NamedTuple):
    """Some consecutive items of a sorted array. Equal values are never split between pieces."""

    ranks: slice
    flags: Array
    is_edge: Array  # Whether each value differs from the one before it. It ends with one more entry, which is true.


class FlaggedSort:
    """A sort of values that each carry a flag, which spares a slow lookup of the flags in sorted order.

    The last bits of a packed number hold 2 × (position + 1) + flag. They are never all 0, so a search for a number
    without them cannot split a run of equal values.
    """

    def __init__(self, values: Array, flags: Array | None = None) -> None:
        self._values, self._bits = values, (2 * len(values) + 1).bit_length()
        numbers = np.empty(len(values))
        packed, mask = numbers.view(np.int64), (1 << self._bits) - 1
        for piece in pieces(len(values)):
            np.add(values[piece], 0.0, out=numbers[piece])  # This turns -0.0 into 0.0.
            numbers[piece].clip(-1e308, 1e308, out=numbers[piece])  # Infinity with other last bits would be NaN.
            packed[piece] &= ~mask
            packed[piece] |= np.arange(2 * piece.start + 2, 2 * min(piece.stop, len(values)) + 2, 2)
            if flags is not None:
                packed[piece] |= flags[piece]
        numbers.sort()
        bounds = numbers.searchsorted((packed[PIECE::PIECE] & ~mask).view(np.float64))
        self._piece_bounds = sorted({0, *bounds.tolist(), len(values)})
        self.order: Array = packed  # `pieces` replaces the packed numbers by the positions that sort the values.

    def pieces(self) -> Iterator[SortedPiece]:
        """Complete `order` one piece at a time, from the lowest value up. Call this only once."""
        is_exact = self._values.dtype == np.float32 and self._bits <= SPARE_BITS
        for start, stop in pairwise(self._piece_bounds):
            packed = self.order[start:stop]
            leading, is_edge = packed >> self._bits, np.ones(stop - start + 1, bool)
            np.not_equal(leading[1:], leading[:-1], out=is_edge[1:-1])
            packed &= (1 << self._bits) - 1
            packed -= 2  # This leaves 2 × position + flag.
            if not is_exact and not is_edge.all():
                self._refine(packed, is_edge)
            flags = (packed.astype(np.uint8) & 1).view(bool)  # The cast keeps the last byte, which has the flag.
            packed >>= 1
            yield SortedPiece(slice(start, stop), flags, is_edge)

    def _refine(self, packed: Array, is_edge: Array) -> None:
        """Sort the items whose leading bits are equal by their whole values, in place."""
        close = np.flatnonzero(~(is_edge[:-1] & is_edge[1:]))
        values = self._values.take(packed[close] >> 1, mode="clip")
        if (values[1:] < values[:-1]).any():
            exact = np.argsort(values, kind="stable")  # This sort is quick on nearly sorted values.
            packed[close], values = packed[close[exact]], values[exact]
        is_edge[close[1:]] = values[1:] != values[:-1]


class SortedValues(Record):
    """An array's values by rank, which are looked up through its order. Past either end they are infinite."""

    values: Array
    order: Array
    shift: int = 0  # It is added to every rank.

    def __getitem__(self, ranks: Array) -> Array:
        ranks = ranks + self.shift
        found: Array = self.values[self.order.take(ranks, mode="clip")]
        found[ranks < 0], found[ranks >= len(self.order)] = -np.inf, np.inf
        return found

    def count_up_to(self, limits: Array) -> Array:
        """Count the values at or below each limit by binary search. `np.searchsorted` would copy the order."""
        counts = np.zeros(len(limits), np.int64)
        for bit in reversed(range(len(self.order).bit_length())):
            stride = 1 << bit
            counts += stride * (self[counts + stride - 1] <= limits)
        return counts.clip(max=len(self.order))


def order_of(values: Array) -> Array:
    """Return the positions that sort the values, as `np.argsort` does."""
    sort = FlaggedSort(values)
    for _ in sort.pieces():
        pass
    return sort.order
