"""Array types, and the few array operations that numpy lacks."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.records import Record

Array = NDArray[Any]
Real = Any  # A float, or an array with one value per slice or fold when those are computed together.
PIECE = 1 << 18  # Work on this many numbers stays in the processor's cache. With fewer, threads wait for the GIL.


class Computed(Record):
    """An array that is computed one slice at a time, so that it is never held in memory as a whole."""

    function: Callable[[slice], Array]

    def __getitem__(self, piece: slice) -> Array:
        return self.function(piece)


def divide(numerator: ArrayLike, denominator: ArrayLike, otherwise: ArrayLike = 0.0) -> Array:
    """Divide elementwise. The result is `otherwise` where the denominator is zero."""
    is_nonzero = np.asarray(denominator) != 0
    if np.count_nonzero(is_nonzero) == is_nonzero.size:  # The usual case, which is twice as fast.
        return np.asarray(np.divide(numerator, denominator, dtype=float))
    quotient = np.full(np.broadcast(numerator, denominator).shape, otherwise, float)
    np.divide(numerator, denominator, out=quotient, where=is_nonzero, dtype=float)
    return quotient


def mean_of(arrays: Sequence[Array]) -> Array:
    """Return the elementwise mean of the arrays, without stacking them."""
    return arrays[0] if len(arrays) == 1 else sum(arrays[1:], arrays[0]) / len(arrays)


def sum_of_squares(values: Array) -> float:
    """Return the sum of squares in float64. BLAS is avoided because its result depends on the number of threads."""
    return float(np.einsum("i,i->", values, values, dtype=np.float64))


def squares_about_mean(values: Array) -> float:
    return max(0.0, sum_of_squares(values) - float(values.sum(dtype=np.float64)) ** 2 / len(values))


def pieces(length: int, least: int = 0) -> list[slice]:
    """Split `range(length)` into slices that fit in the processor's cache, or that have `least` elements if more."""
    step = max(PIECE, least)
    return [slice(start, start + step) for start in range(0, length, step)]


def count_codes(codes: Array, size: int) -> Array:
    """Return `np.bincount(codes)` with `size` entries. It works in pieces, since bincount copies to 64 bits."""
    counts = np.zeros(size, np.int64)
    if size * codes.itemsize <= 16 and len(codes) > PIECE:  # For many items with few codes, comparing is faster.
        for piece in pieces(len(codes), 4 * PIECE):
            counts += np.array([np.count_nonzero(codes[piece] == code) for code in range(size)], np.int64)
        return counts
    return sum((np.bincount(codes[piece], minlength=size) for piece in pieces(len(codes), 4 * size)), counts)


def sum_by(codes: Array, values: Array, size: int) -> Array:
    """Return the sum of the values, or of their rows, for each code in `range(size)`."""
    if values.ndim == 1:
        return np.bincount(codes, values, size).astype(np.float64, copy=False)
    width = values.shape[1]
    return sum_by((codes[:, None] * width + np.arange(width)).ravel(), values.ravel(), size * width).reshape(
        size, width
    )


def look_up(table: Array, codes: Array) -> Array:
    """Return `table[codes]`. Working in pieces is several times faster for small integer types."""
    found = np.empty(len(codes), table.dtype)
    for piece in pieces(len(codes)):
        table.take(codes[piece], out=found[piece], mode="clip")
    return found


def distinct(keys: Array, bound: int) -> tuple[Array, Array, Array]:
    """Return the distinct keys, each item's index into them, and their counts. Keys lie in `range(bound)`."""
    if bound > 4 * len(keys):
        found, index, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return found.astype(np.int64), index.astype(np.min_scalar_type(len(found))), counts
    counts = count_codes(keys, bound)
    found = np.flatnonzero(counts)
    index = np.zeros(bound, np.min_scalar_type(len(found)))
    index[found] = np.arange(len(found))
    codes = keys.astype(index.dtype) if counts.all() else look_up(index, keys)  # If all keys occur, they are the index.
    return found, codes, counts[found]


def members(codes: Array, size: int) -> list[Array]:
    """Return, for each code in `range(size)`, the ascending positions that hold the code."""
    order = np.argsort(codes.astype(np.min_scalar_type(size), copy=False), kind="stable")
    return np.split(order, np.cumsum(count_codes(codes, size))[:-1])


def ranges(starts: Array, lengths: Array) -> Array:
    """Concatenate the ranges of whole numbers that have these starts and lengths."""
    joined: Array = np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return joined


def largest_where(flags: Array, values_at: Callable[[Array], Array], count: int) -> Array:
    """Return the positions of the `count` flagged items with the largest values, largest first.

    `values_at` maps positions to values. It is called for one piece at a time, to save memory.
    """
    kept, values, least = np.zeros(0, np.intp), np.zeros(0, np.float32), -np.inf
    for piece in pieces(len(flags), 4 * PIECE):
        index = piece.start + np.flatnonzero(flags[piece])
        found = values_at(index)
        large = np.flatnonzero(found >= least)
        kept, values = np.append(kept, index[large]), np.append(values, found[large])
        if len(kept) > count:
            chosen = np.sort(np.argpartition(-values, count)[:count])
            kept, values = kept[chosen], values[chosen]
            least = values.min(initial=np.inf)
    ordered: Array = kept[np.argsort(-values, kind="stable")]
    return ordered


def flagged_columns(flags: Array) -> list[list[int]]:
    """Return, for each row of a matrix of flags, the ascending columns that are true."""
    rows, columns = np.divmod(np.flatnonzero(flags), flags.shape[1])
    edges, listed = rows.searchsorted(np.arange(len(flags) + 1)).tolist(), columns.tolist()
    return [listed[start:stop] for start, stop in pairwise(edges)]


def names_where(names: Sequence[str], flags: Array) -> list[str]:
    return [names[position] for position in np.flatnonzero(flags).tolist()]
