"""How well scores put each class's items above the rest: AUC, average precision and the counts behind curves.

Only the positives' scores are held. Each block sorts its columns and reports how many of its scores lie below each of
them; those counts add up across blocks and are all that the metrics need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, members
from reportgen.core.scores import BLOCK_CELLS, Scores, Workers

TILE = 64  # Rows to transpose at once, so that they stay in the processor's cache.


class Cuts(NamedTuple):
    """Ways to cut a column. Any threshold from `below` up to, but not at, `above` flags these hits and alarms."""

    hits: Array
    alarms: Array
    below: Array
    above: Array


@dataclass(frozen=True)
class Column:
    """One class against the rest. The arrays have an entry per distinct score of a positive, rising."""

    steps: Array
    weight: Array  # Positives with this score.
    above: Array  # Negatives with a higher one.
    level: Array  # Negatives with the same.
    lower: Array  # The next lower score of any item, or -inf.
    positives: int
    negatives: int
    asked: Array  # Thresholds whose counts are wanted whatever the scores: a grid, and last the one in use.
    cuts: Cuts  # At those, then at a spread of the steps, and then above every score.

    @property
    def defined(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    def _placements(self) -> Array:
        """The share of negatives that each step beats."""
        shares: Array = 1 - (self.above + self.level / 2) / self.negatives
        return shares

    def flagged(self) -> tuple[Array, Array]:
        """Positives, and all items, scored at or above each step."""
        hits = self.positives - np.cumsum(self.weight, dtype=np.int32) + self.weight
        return hits, hits + self.above + self.level

    def _mean(self, values: Array) -> float:
        return float((values * self.weight).sum() / self.positives)

    @cached_property
    def roc_auc(self) -> float:
        return self._mean(self._placements())

    @cached_property
    def average_precision(self) -> float:
        return self._mean(np.divide(*self.flagged()))

    @cached_property
    def optimism(self) -> float:
        """What average precision gains from each positive counting itself."""
        hits, flagged = self.flagged()
        return self._mean((1 - hits / flagged) / np.maximum(flagged - 1, 1))

    def effects(self) -> Array:
        """(3 × steps + 1, 2): an item's influence on AUC (DeLong, 1988) and on average precision.

        Row 3i is for a negative below step i, row 3i + 1 for a negative on it, and row 3i + 2 for a positive on it.
        """
        positives, negatives = self.positives, self.negatives
        table = np.empty((3 * len(self.steps) + 1, 2), np.float32)
        hits, flagged = self.flagged()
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
    """Each column is cut often enough to draw a curve of `points` points, and at its `chosen` threshold."""
    found = [pair for _, pair in scores.each_block(workers, _positives_block, truth)]
    values = np.concatenate([values for _, values in found])
    if scores.width > 1:
        positives = [values[at] for at in members(np.concatenate([column for column, _ in found]), scores.width)]
    else:
        positives = [values]
    del found
    divisions = next(count for count in (100, 50, 20, 10, 4, 2) if count <= max(2, points // 4))
    grid = np.zeros(0) if scores.kind == "raw" else np.arange(divisions + 1) / divisions
    if len(grid) > 100:  # Sure models have most of their scores within a hundredth of 0 or 1.
        tails = (np.arange(1, 10) / 10.0 ** np.arange(3, 6)[:, None]).ravel()
        grid = np.concatenate([grid, tails, (1 - tails).round(5)])
    asked = np.tile(grid, (scores.width, 1))
    asked = asked if chosen is None else np.column_stack([asked, chosen])
    plans = []
    for own, wanted in zip(positives, scores.as_comparable(asked), strict=True):
        steps, weight = _runs(own)
        spread = steps[:: max(1, -(-len(steps) // divisions))]
        plans.append(_Plan(steps, weight, np.concatenate([wanted, spread, [np.inf]]).astype(steps.dtype)))
    # A block is searched once per positive. Blocks that grow with the positives keep the total work linear.
    cells = max(4 * BLOCK_CELLS, 8 * len(values), len(scores) if scores.width == 1 else 0)
    del values, positives
    counts = (own for _, own in scores.each_block(workers, partial(_count_block, plans), cells=cells))
    total = reduce(_Counts.joined, counts)
    step_ends, cut_ends = np.cumsum([(len(plan.steps), len(plan.cuts)) for plan in plans], axis=0).T.tolist()
    columns = [
        _column(plan, total.part(slice(a - len(plan.steps), a), slice(b - len(plan.cuts), b)), own, len(scores))
        for plan, own, a, b in zip(plans, asked, step_ends, cut_ends, strict=True)
    ]
    return Ranking(scores, truth, columns, workers)


class _Plan(NamedTuple):
    """What to look for in one column."""

    steps: Array
    weight: Array
    cuts: Array


class _Counts(NamedTuple):
    """What some rows hold around the steps and cuts of every column, one column after another."""

    below: Array  # How many scores are below each step,
    up_to: Array  # and at most it.
    lower: Array  # The highest of those below.
    up_to_cuts: Array
    under_cuts: Array  # The scores on either side of each cut.
    over_cuts: Array

    def joined(self, other: "_Counts") -> "_Counts":
        joins = np.add, np.add, np.maximum, np.add, np.maximum, np.minimum
        return _Counts(*(join(ours, theirs) for join, ours, theirs in zip(joins, self, other, strict=True)))

    def part(self, steps: slice, cuts: slice) -> "_Counts":
        return _Counts(*(each[steps] for each in self[:3]), *(each[cuts] for each in self[3:]))


def _runs(values: Array) -> tuple[Array, Array]:
    """The distinct values and their counts. Sorts in place."""
    values.sort()
    first = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=first[1:-1])
    return values[first[:-1]], np.diff(np.flatnonzero(first)).astype(np.int32)


def _column(plan: _Plan, counts: _Counts, asked: Array, items: int) -> Column:
    steps, weight, cuts = plan
    at_or_above = np.zeros(len(steps) + 1, np.int32)
    np.cumsum(weight[::-1], out=at_or_above[-2::-1])
    positives, hits = int(at_or_above[0]), at_or_above[steps.searchsorted(cuts, "right")]
    above, level = items - counts.up_to - at_or_above[1:], counts.up_to - counts.below - weight
    at_cuts = Cuts(hits, items - counts.up_to_cuts - hits, counts.under_cuts, counts.over_cuts)
    return Column(steps, weight, above, level, counts.lower, positives, items - positives, asked, at_cuts)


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


def _count_block(plans: Sequence[_Plan], block: Scores) -> _Counts:
    columns = _by_column(block.comparable())
    columns.sort(axis=1)
    below, up_to, up_to_cuts = [], [], []
    for column, (steps, _, cuts) in zip(columns, plans, strict=True):
        below.append(column.searchsorted(steps))
        up_to.append(_up_to(column, steps, below[-1]) if len(steps) > 1000 else column.searchsorted(steps, "right"))
        up_to_cuts.append(column.searchsorted(cuts, "right"))
    counts = [np.concatenate(each, dtype=np.int32) for each in (below, up_to, up_to_cuts)]
    lower, under, over = _at(columns, below, -1), _at(columns, up_to_cuts, -1), _at(columns, up_to_cuts, 0)
    return _Counts(counts[0], counts[1], lower, counts[2], under, over)


def _at(columns: Array, places: Sequence[Array], shift: int) -> Array:
    """The scores at some places of each sorted column, once shifted. Past either end they are infinite."""
    index = np.concatenate(places) + shift
    before, after = index < 0, index >= columns.shape[1]
    if len(columns) > 1:
        index += np.repeat(np.arange(len(columns)) * columns.shape[1], [len(own) for own in places])
    found: Array = columns.take(index, mode="clip")
    found[before], found[after] = -np.inf, np.inf
    return found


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
