"""Score matrices, which are read a block of rows at a time and never held whole."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, Protocol, TypeVar

import numpy as np
from scipy.special import expit, logit

from reportgen.core.arrays import Array
from reportgen.core.workers import Workers
from reportgen.records import Record, replace

T = TypeVar("T")
Kind = Literal["probabilities", "logits", "raw"]
BLOCK_CELLS = 1 << 20
LOG_HALF = math.log(0.5)


class Matrix(Protocol):
    """A matrix of numbers. A range of rows is cheap to create, and cheap to send to another process if on disk."""

    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def on_disk(self) -> bool: ...
    def part(self, start: int, stop: int) -> "Matrix": ...
    def read(self) -> Array: ...


class InMemory(Record):
    values: Array
    on_disk = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    def part(self, start: int, stop: int) -> "InMemory":
        return InMemory(self.values[start:stop])

    def read(self) -> Array:
        return self.values


class Scores(Record):
    """A view of a matrix with a row per item and a column per class. A single column scores the positive class."""

    matrix: Matrix
    kind: Kind
    rows: Array | None = None  # Each item's row in the matrix. None if all rows are used in order.
    columns: Array | None = None  # Each class's column, or -1 if it has none. None if all are used in order.
    scale: float = 1.0  # 100 for percentages.
    # (items, 4): the row's top logit, the rest of its log-sum-exp, the top column, and that column's log-odds.
    normalisers: Array | None = None

    def __len__(self) -> int:
        return self.matrix.shape[0] if self.rows is None else len(self.rows)

    @property
    def width(self) -> int:
        return self.matrix.shape[1] if self.columns is None else len(self.columns)

    def take(self, index: Array) -> "Scores":
        normalisers = None if self.normalisers is None else self.normalisers[index]
        return replace(self, rows=index if self.rows is None else self.rows[index], normalisers=normalisers)

    def blocks(self, cells: int = BLOCK_CELLS) -> Iterator[tuple[Array | slice, "Scores"]]:
        """Split the matrix into blocks of consecutive rows. Yield the items in each block, and their scores."""
        height, width = self.matrix.shape
        step = max(1, cells // max(width, self.width))
        order = None if self.rows is None else np.argsort(self.rows, kind="stable")
        ascending = None if self.rows is None else self.rows[order]
        for start in range(0, height, step):
            items: Array | slice = slice(start, start + step)
            rows = None
            if order is not None and ascending is not None:
                span = slice(*np.searchsorted(ascending, [start, start + step]))
                items, rows = order[span], ascending[span] - start
            if rows is None or len(rows):
                normalisers = None if self.normalisers is None else self.normalisers[items]
                part = self.matrix.part(start, min(start + step, height))
                yield items, replace(self, matrix=part, rows=rows, normalisers=normalisers)

    def read(self) -> Array:
        """Return the (items, columns) scores as floats of at least 32 bits."""
        values = self.matrix.read()
        if self.rows is not None:
            values = values[self.rows]
        values = values.astype(np.float32 if values.dtype.char in "ef" else np.float64, copy=False)
        if self.columns is not None:
            values = values.take(self.columns, axis=1)
            values[:, self.columns < 0] = 0 if self.kind == "probabilities" else -np.inf
        return values if self.scale == 1 else values / self.scale

    def comparable(self, cells: tuple[Array, Array] | None = None) -> Array:
        """Return scores that can be compared between items, for all cells or for the given (rows, columns).

        Logits are not converted to probabilities, which round to 1 from a logit of about 37. Sigmoid logits stay as
        they are. Softmax logits become log-probabilities, except that p > 1/2 becomes log(1/2) plus its log-odds.
        """
        values = self.read() if cells is None else self.read()[cells]
        if self.normalisers is None:
            return values.astype(np.float64, copy=False) if self.kind == "logits" else values
        peak, shift, top, odds = (self.normalisers if cells is None else self.normalisers[cells[0]]).T
        values = values - (peak[:, None] if cells is None else peak)
        values -= shift[:, None] if cells is None else shift
        above_half = np.flatnonzero(odds > 0 if cells is None else (odds > 0) & (top == cells[1]))
        values[(above_half, top[above_half].astype(np.intp)) if cells is None else above_half] = (
            LOG_HALF + odds[above_half]
        )
        return np.asarray(values)

    def as_thresholds(self, comparable: Array) -> Array:
        """Convert `comparable` scores to the scale of thresholds, which for logits is the probability scale."""
        if self.kind != "logits":
            return comparable
        values = comparable.astype(np.float64, copy=False)
        if self.normalisers is None:
            return np.asarray(expit(values))
        probabilities, is_above_half = np.asarray(np.exp(np.minimum(values, 0))), values > LOG_HALF
        probabilities[is_above_half] = expit(values[is_above_half] - LOG_HALF)
        return probabilities

    def on_threshold_scale(self) -> Array:
        """Return the (items, columns) scores on the scale of thresholds."""
        return self.as_thresholds(self.comparable())

    def as_comparable(self, thresholds: Array) -> Array:
        """Convert thresholds to the scale of `comparable` scores. This is the inverse of `as_thresholds`."""
        if self.kind != "logits":
            return thresholds
        thresholds = thresholds.clip(0, 1)  # A rule that must flag a probability of 0 puts its threshold below 0.
        with np.errstate(divide="ignore"):
            odds, logs = logit(thresholds), np.log(thresholds)
        return np.asarray(odds if self.normalisers is None else np.where(odds > 0, LOG_HALF + odds, logs))

    def each_block(
        self, workers: Workers, function: Callable[..., T], *per_item: Array, cells: int = BLOCK_CELLS
    ) -> Iterator[tuple[Array | slice, T]]:
        """Call `function(block, *the block's rows of per_item)` on every block. Yield its items and the result."""
        blocks = list(self.blocks(cells))
        calls = [(block, *(array[items] for array in per_item)) for items, block in blocks]
        return zip(
            (items for items, _ in blocks), workers.map(function, calls, on_disk=self.matrix.on_disk), strict=True
        )

    def per_item(
        self, workers: Workers, function: Callable[..., Sequence[Array]], *per_item: Array, cells: int = BLOCK_CELLS
    ) -> list[Array]:
        """Call a function as `each_block` does, and join the arrays that it returns, which have a row per item."""
        whole: list[Array] = []
        for items, arrays in self.each_block(workers, function, *per_item, cells=cells):
            whole = whole or [np.empty((len(self), *array.shape[1:]), array.dtype) for array in arrays]
            for target, array in zip(whole, arrays, strict=True):
                target[items] = array
        return whole


class ScoreProfile(Record):
    """The summary statistics from which a matrix is recognized as probabilities, logits or raw scores."""

    lowest: float
    highest: float
    lowest_sum: float  # The sums of the rows are 0 if there is only one column, or a negative score.
    highest_sum: float
    are_integers: bool
    log_probabilities: bool
    rounding: float  # How far rounding may have moved a row's sum.
    bad_row: int | None  # The first row with NaN or +inf, or with no value above -inf.


def profile_scores(scores: Scores, workers: Workers) -> ScoreProfile:
    """Profile a matrix in one pass. All its rows must be in use."""
    blocks = list(scores.each_block(workers, _profile_block))
    profiles = [profile for _, profile in blocks]
    bad = (
        items.start + profile.bad_row
        for items, profile in blocks
        if profile.bad_row is not None and isinstance(items, slice)
    )
    return ScoreProfile(
        min(profile.lowest for profile in profiles),
        max(profile.highest for profile in profiles),
        min(profile.lowest_sum for profile in profiles),
        max(profile.highest_sum for profile in profiles),
        all(profile.are_integers for profile in profiles),
        all(profile.log_probabilities for profile in profiles),
        min(profile.rounding for profile in profiles),
        next(bad, None),
    )


def _profile_block(block: Scores) -> ScoreProfile:
    values = block.read()
    lowest, highest = float(values.min()), float(values.max())
    bad_row = None
    if not np.isfinite([lowest, highest]).all():
        peaks = values.max(axis=1)
        bad = ~np.isfinite(peaks) if block.width > 1 else np.isnan(peaks)
        bad_row = int(bad.argmax()) if bad.any() else None
    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.einsum("ij->i", values) if lowest >= -1e-3 and block.width > 1 else np.zeros(1)
        logs = highest <= 1e-4 and bool(np.all(np.abs(np.exp(values).sum(axis=1) - 1) < 0.02))
        # A few rows settle most of these questions, which spares a pass over the rest.
        decimals = next((d for d in range(5) if _has_decimals(values[:8], d) and _has_decimals(values, d)), None)
    rounding = 0.0 if decimals is None else block.width * 0.5 * 10.0**-decimals
    return ScoreProfile(lowest, highest, float(sums.min()), float(sums.max()), decimals == 0, logs, rounding, bad_row)


def _has_decimals(values: Array, decimals: int) -> bool:
    return bool(np.all(np.abs(values.round(decimals) - values) <= 2e-7 * np.abs(values) * (decimals > 0)))
