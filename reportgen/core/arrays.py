"""Array types, and the few array operations that numpy lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Array:
    """`top / bottom`, and `otherwise` where the bottom is zero."""
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise, float)
    np.divide(top, bottom, out=quotient, where=np.not_equal(bottom, 0))
    return quotient


def mean_of(arrays: Sequence[Array]) -> Array:
    """Entry by entry, without stacking them."""
    return arrays[0] if len(arrays) == 1 else np.asarray(sum(arrays)) / len(arrays)


def sum_of_squares(values: Array) -> float:
    """Summed in float64 and in one order, where BLAS's result would depend on its threads."""
    return float(np.einsum("i,i->", values, values, dtype=np.float64))


def squares_about_mean(values: Array) -> float:
    return max(0.0, sum_of_squares(values) - float(values.sum(dtype=np.float64)) ** 2 / len(values))


def count_each(codes: Array, size: int) -> Array:
    """`np.bincount` in pieces, since it first copies its input to 64 bits."""
    if 0 < size <= 9:  # As few as a binary task has, with its cells: comparing is faster still.
        return np.array([np.count_nonzero(codes == code) for code in range(size)], np.int64)
    step = max(1 << 17, 4 * size)
    pieces = (np.bincount(codes[start : start + step], minlength=size) for start in range(0, len(codes), step))
    return sum(pieces, np.zeros(size, np.int64))


def distinct(keys: Array, bound: int) -> tuple[Array, Array, Array]:
    """The distinct keys in `range(bound)`, each item's index into them, and their counts."""
    if bound > 4 * len(keys):
        found, index, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return found.astype(np.int64), index.astype(np.min_scalar_type(len(found))), counts
    counts = count_each(keys, bound)
    found = np.flatnonzero(counts)
    index = np.zeros(bound, np.min_scalar_type(len(found)))
    index[found] = np.arange(len(found))
    return found, index[keys], counts[found]


def members(codes: Array, size: int) -> list[Array]:
    """For each code in `range(size)`, the positions that hold it, in order."""
    order = np.argsort(codes.astype(np.min_scalar_type(size), copy=False), kind="stable")
    return np.split(order, np.cumsum(count_each(codes, size))[:-1])


def names_where(names: Sequence[str], flags: Array) -> list[str]:
    return [names[at] for at in np.flatnonzero(flags).tolist()]


def rough_order(values: Array) -> Array:
    """Positions by their value as a 32-bit float. Sorting the two packed together is far faster than `argsort`."""
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.int32)
    packed = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)  # A negative float's bits count downwards.
    packed <<= 32
    packed |= np.arange(len(values))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed


def order_of(values: Array) -> Array:
    """As `np.argsort`. What `rough_order` leaves to do is done by a sort that is quick on nearly sorted values."""
    order = rough_order(values)
    return order if values.dtype == np.float32 else order[np.argsort(values[order], kind="stable")]
