"""How well scores put each class's items above the rest: AUC, average precision and threshold curves.

Only the positives' scores are held. Each block sorts its columns and reports how many of its scores lie below each of
them; those counts add up across blocks and are all that the metrics need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.core.arrays import Array, divide, members
from reportgen.core.scores import BLOCK_CELLS, Scores, Workers

TILE = 64  # Rows to transpose at once, so that they stay in the processor's cache.


@dataclass(frozen=True)
class Curve:
    """Exact counts of the items whose score exceeds each of some rising thresholds."""

    thresholds: Array
    hits: Array
    alarms: Array
    positives: int
    negatives: int

    def rates(self) -> tuple[Array, Array, Array]:
        """Precision, which is NaN where nothing is flagged; recall; and the false positive rate."""
        precision = divide(self.hits, self.hits + self.alarms, np.nan)
        return precision, divide(self.hits, self.positives), divide(self.alarms, self.negatives)

    def f1(self) -> Array:
        return divide(2.0 * self.hits, self.hits + self.alarms + float(self.positives))


@dataclass(frozen=True)
class Column:
    """One class against the rest. The arrays have an entry per distinct score of a positive, rising."""

    steps: Array
    weight: Array  # Positives with this score.
    above: Array  # Negatives with a higher one.
    level: Array  # Negatives with the same.
    curve: Curve

    @property
    def defined(self) -> bool:
        return self.curve.positives > 0 and self.curve.negatives > 0

    def _placements(self) -> Array:
        """The share of negatives that each step beats."""
        shares: Array = 1 - (self.above + self.level / 2) / self.curve.negatives
        return shares

    def _flagged(self) -> tuple[Array, Array]:
        """Positives, and all items, scored at or above each step."""
        hits = self.curve.positives - np.cumsum(self.weight, dtype=np.int32) + self.weight
        return hits, hits + self.above + self.level

    def _mean(self, values: Array) -> float:
        return float((values * self.weight).sum() / self.curve.positives)

    @cached_property
    def roc_auc(self) -> float:
        return self._mean(self._placements())

    @cached_property
    def average_precision(self) -> float:
        return self._mean(np.divide(*self._flagged()))

    @cached_property
    def optimism(self) -> float:
        """What average precision gains from each positive counting itself."""
        hits, flagged = self._flagged()
        return self._mean((1 - hits / flagged) / np.maximum(flagged - 1, 1))

    def effects(self) -> Array:
        """(3 × steps + 1, 2): an item's influence on AUC (DeLong, 1988) and on average precision.

        Row 3i is for a negative below step i, row 3i + 1 for a negative on it, and row 3i + 2 for a positive on it.
        """
        positives, negatives = self.curve.positives, self.curve.negatives
        table = np.empty((3 * len(self.steps) + 1, 2), np.float32)
        hits, flagged = self._flagged()
        per_positive, per_negative = (1 / np.sqrt(count * max(count - 1, 1)) for count in (positives, negatives))
        table[::3, 0] = (np.append(hits, 0) / positives - self.roc_auc) * per_negative
        table[1::3, 0] = ((hits - self.weight / 2) / positives - self.roc_auc) * per_negative
        table[2::3, 0] = (self._placements() - self.roc_auc) * per_positive
        precision, share = hits / flagged, self.weight / flagged
        harm = -np.cumsum(share * precision) / positives
        table[0, 1], table[3::3, 1], table[1::3, 1] = 0, harm, harm
        table[2::3, 1] = (precision - self.average_precision + np.cumsum(share)) / positives + harm
        return table


@dataclass(frozen=True)
class Ranking:
    scores: Scores
    truth: Array  # (items,) each item's column, or (items, columns) flags.
    columns: Sequence[Column]
    workers: Workers

    @cached_property
    def influences(self) -> Array:
        """(items, 2) on the mean AUC and the mean average precision. This searches for every score, so it is slow."""
        tables = {k: (column.steps, column.effects()) for k, column in enumerate(self.columns) if column.defined}
        return self.scores.per_item(self.workers, partial(_influence_block, tables), self.truth)[0]


def rank_columns(scores: Scores, truth: Array, workers: Workers, points: int, chosen: Array | None) -> Ranking:
    """Each curve gets about `points` thresholds, among them its column's `chosen` one."""
    found = [pair for _, pair in scores.each_block(workers, _positives_block, truth)]
    values = np.concatenate([values for _, values in found])
    if scores.width > 1:
        positives = [values[at] for at in members(np.concatenate([column for column, _ in found]), scores.width)]
    else:
        positives = [values]
    del found
    plans = []
    for k, own in enumerate(positives):
        steps, weight = _runs(own)
        shown = scores.as_thresholds(steps)
        thresholds = _thresholds(shown, scores.kind != "raw", points, None if chosen is None else chosen[k])
        thresholds = thresholds[thresholds >= 0] if scores.kind == "logits" else thresholds
        plans.append((steps, weight, thresholds, scores.as_comparable(thresholds).astype(steps.dtype)))
    # A block is searched once per positive. Blocks that grow with the positives keep the total work linear.
    cells = max(4 * BLOCK_CELLS, 8 * len(values), len(scores) if scores.width == 1 else 0)
    del values, positives
    count = partial(_count_block, [(steps, cuts) for steps, _, _, cuts in plans])
    totals = sum(counts for _, counts in scores.each_block(workers, count, cells=cells))
    columns, start = [], 0
    for steps, weight, thresholds, cuts in plans:
        stop = start + 2 * len(steps) + len(cuts)
        columns.append(_column(steps, weight, thresholds, cuts, np.asarray(totals)[start:stop], len(scores)))
        start = stop
    return Ranking(scores, truth, columns, workers)


def _runs(values: Array) -> tuple[Array, Array]:
    """The distinct values and their counts. Sorts in place."""
    values.sort()
    first = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=first[1:-1])
    return values[first[:-1]], np.diff(np.flatnonzero(first)).astype(np.int32)


def _thresholds(steps: Array, probabilities: bool, points: int, chosen: float | None) -> Array:
    """Short decimals, which a reader can type back in: a grid, and both sides of a spread of the positives' scores."""
    picks = steps[:: max(1, -(-3 * len(steps) // points))].astype(np.float64)
    picks = np.append(picks, steps[-1:])
    picks = picks[np.isfinite(picks)]
    nearness = np.minimum(picks, 1 - picks) if probabilities else np.ptp(picks) if len(picks) else 1
    unit = 10.0 ** (3 - np.floor(np.log10(np.where(nearness > 0, nearness, 1)))).clip(0, 15)
    above = np.ceil(picks * unit * (1 - 1e-15))
    divisions = next(count for count in (100, 50, 20, 10, 4, 2) if count <= max(2, points // 3))
    grid = np.arange(divisions + 1) / divisions if probabilities else np.zeros(0)
    return np.unique(np.concatenate([(above - 1) / unit, above / unit, grid, [] if chosen is None else [chosen]]))


def _column(steps: Array, weight: Array, thresholds: Array, cuts: Array, counts: Array, items: int) -> Column:
    below, up_to, up_to_cuts = counts[: len(steps)], counts[len(steps) : 2 * len(steps)], counts[2 * len(steps) :]
    at_or_above = np.zeros(len(steps) + 1, np.int32)
    np.cumsum(weight[::-1], out=at_or_above[-2::-1])
    positives = int(at_or_above[0])
    hits = at_or_above[steps.searchsorted(cuts, "right")]
    curve = Curve(thresholds, hits, items - up_to_cuts - hits, positives, items - positives)
    return Column(steps, weight, items - up_to - at_or_above[1:], up_to - below - weight, curve)


def _positives_block(block: Scores, truth: Array) -> tuple[Array, Array]:
    """The column and score of every positive."""
    rows, columns = np.divmod(np.flatnonzero(truth), block.width) if truth.ndim == 2 else (np.arange(len(truth)), truth)
    return columns.astype(np.min_scalar_type(block.width)), block.comparable((rows, columns))


def _by_column(values: Array) -> Array:
    columns = np.empty(values.shape[::-1], values.dtype)
    tile = max(TILE, (1 << 16) // values.shape[1])
    for start in range(0, len(values), tile):
        columns[:, start : start + tile] = values[start : start + tile].T
    return columns


def _count_block(plans: Sequence[tuple[Array, Array]], block: Scores) -> Array:
    """For each column in turn: scores below each step, scores up to each step, and scores up to each cut."""
    columns = _by_column(block.comparable())
    columns.sort(axis=1)
    counts = []
    for column, (steps, cuts) in zip(columns, plans, strict=True):
        below = column.searchsorted(steps)
        up_to = _up_to(column, steps, below) if len(steps) > 1000 else column.searchsorted(steps, "right")
        counts += [below, up_to, column.searchsorted(cuts, "right")]
    return np.concatenate(counts, dtype=np.int32)


def _up_to(column: Array, steps: Array, below: Array) -> Array:
    """Only the steps that occur twice or more need a second search."""
    up_to: Array = below + (column.take(below, mode="clip") == steps)
    again = np.flatnonzero(column.take(up_to, mode="clip") == steps)
    up_to[again] = column.searchsorted(steps[again], "right")
    return up_to


def _influence_block(tables: dict[int, tuple[Array, Array]], block: Scores, truth: Array) -> list[Array]:
    columns = _by_column(block.comparable())
    total = np.zeros(len(truth), np.complex64)  # A pair of floats that moves as one.
    for k, (steps, table) in tables.items():
        # Going through the scores in order pays for the sort once the steps outgrow the cache.
        order = _nearly_sorted(columns[k]) if len(steps) > 1000 else slice(None)
        column, positive = columns[k][order], (truth[:, k] if truth.ndim == 2 else truth == k)[order]
        step = steps.searchsorted(column)
        rows = 3 * step + (steps.take(step, mode="clip") == column) + positive
        total[order] += table.view(np.complex64)[:, 0].take(rows)
    return [total.view(np.float32).reshape(-1, 2) / len(tables)]


def _nearly_sorted(values: Array) -> Array:
    """Positions by their value's leading bits. Sorting the two packed together is far faster than `argsort`."""
    packed = values.astype(np.float32).view(np.uint32).astype(np.uint64) << 32
    packed |= np.arange(len(values), dtype=np.uint64)
    packed.sort()
    return (packed & 0xFFFFFFFF).view(np.int64)
