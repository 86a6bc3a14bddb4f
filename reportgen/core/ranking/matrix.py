"""The ranking of a matrix of scores, which is read in blocks of rows and never held whole.

Only the positives' scores are held. Each block sorts its columns and reports the mass of its scores below each of them.
Those masses add up across blocks.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple, get_args

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, members, pieces, sum_of_squares
from reportgen.core.ranking.class_ranking import (
    Area,
    ClassRanking,
    Cuts,
    Ranking,
    StepCounts,
    cut_scores,
    evenly_spaced,
    typical_weights,
)
from reportgen.core.scores import BLOCK_CELLS, Scores
from reportgen.core.sorting import order_of
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers

FEWEST_ROWS = 8_000  # The fewest rows in a block that is sorted, unless the block would get too large.
TILE = 64  # Rows to transpose at once, so that they stay in the processor's cache.
AREAS: tuple[Area, ...] = get_args(Area)


class MatrixRanking(Ranking):
    truth: Array  # Each item's column, or (items, columns) flags.
    column_cuts: Sequence[Cuts]

    def cuts(self) -> Sequence[Cuts]:
        return self.column_cuts

    def influence(self, area: Area) -> Array:
        return self._influences[:, AREAS.index(area)]

    @cached_property
    def _influences(self) -> Array:
        """Return the (items, 2) influences on both areas. This searches the steps for every score, so it is slow."""
        tables = {
            k: (np.asarray(column.score_at), np.column_stack([_effects(column, area) for area in AREAS]))
            for k, column in enumerate(self.columns)
            if column.defined
        }
        cells = max(BLOCK_CELLS, *(len(steps) // 4 for steps, _ in tables.values()))  # As in `_block_cells`.
        (effects,) = self.scores.per_item(self.workers, partial(_influence_block, tables), self.truth, cells=cells)
        return self.weighting.scale(effects)


def rank_matrix(
    scores: Scores, truth: Array, weighting: Weighting, workers: Workers, thresholds: Array, divisions: int
) -> Ranking:
    """Rank every column in two passes: one collects the positives' scores, and one counts the scores around them."""
    weights = weighting.per_item
    found = [result for _, result in scores.each_block(workers, _positives_block, truth, *weights)]
    labels, *values = map(np.concatenate, zip(*found, strict=True))
    del found
    plans = []
    for places, wanted in zip(members(labels, scores.width), scores.as_comparable(thresholds), strict=True):
        steps, mass, squares = _steps(*(array[places] for array in values))
        plans.append(_Plan(steps, mass, squares, cut_scores(wanted, evenly_spaced(steps, divisions))))
    cells = _block_cells(scores, len(labels))
    del labels, values
    counts = (result for _, result in scores.each_block(workers, partial(_count_block, plans), *weights, cells=cells))
    total = reduce(_Counts.joined, counts)
    step_ends, cut_ends = np.cumsum([(len(plan.steps), len(plan.cuts)) for plan in plans], axis=0).T.tolist()
    ranked = [
        _column(plan, total.part(slice(a - len(plan.steps), a), slice(b - len(plan.cuts), b)), wanted, weighting)
        for plan, wanted, a, b in zip(plans, thresholds, step_ends, cut_ends, strict=True)
    ]
    columns, cuts = zip(*ranked, strict=True)
    return MatrixRanking(scores, weighting, columns, workers, truth, cuts)


def _block_cells(scores: Scores, positives: int) -> int:
    """Return the number of scores to sort at once.

    A block is searched once per positive, so blocks that grow with the positives keep the total work linear. Each
    column costs a few calls, so wide blocks grow too.
    """
    for_width = min(max(4 * BLOCK_CELLS, FEWEST_ROWS * scores.width), 12 * BLOCK_CELLS)
    return max(for_width, 8 * positives)


class _Plan(NamedTuple):
    """The scores to search for in one column."""

    steps: Array
    mass: Array
    squares: float  # The sum of the positives' squared weights.
    cuts: Array


class _Counts(NamedTuple):
    """The counts of some rows at the steps and cuts of every column, with the columns concatenated."""

    below: Array  # The mass of the scores below each step.
    up_to: Array  # The mass of the scores at or below each step.
    lower: Array  # The highest score below each step.
    up_to_cuts: Array
    under_cuts: Array  # The scores on either side of each cut.
    over_cuts: Array

    def joined(self, other: "_Counts") -> "_Counts":
        joins = np.add, np.add, np.maximum, np.add, np.maximum, np.minimum
        return _Counts(*(join(ours, theirs) for join, ours, theirs in zip(joins, self, other, strict=True)))

    def part(self, steps: slice, cuts: slice) -> "_Counts":
        return _Counts(*(array[steps] for array in self[:3]), *(array[cuts] for array in self[3:]))


def _steps(values: Array, weights: Array | None = None) -> tuple[Array, Array, float]:
    """Return the distinct values, the mass of each, and the sum of the squared weights. It may sort in place."""
    if weights is not None:
        values, weights = values[weights > 0], weights[weights > 0]
    running = _sort_with(values, weights)
    first = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=first[1:-1])
    if running is None or weights is None:
        return values[first[:-1]], np.diff(np.flatnonzero(first)).astype(np.int32), len(values)
    return values[first[:-1]], np.diff(running[first]), sum_of_squares(weights)


def _column(plan: _Plan, counts: _Counts, thresholds: Array, weighting: Weighting) -> tuple[ClassRanking, Cuts]:
    (steps, mass, squares, cuts), total = plan, weighting.total
    tp = np.zeros(len(steps) + 1, mass.dtype)
    np.cumsum(mass[::-1], out=tp[-2::-1])
    fp, tied = total - counts.below - tp[:-1], counts.up_to - counts.below - mass
    positives, cut_tp = tp[0].item(), tp[steps.searchsorted(cuts, "right")]
    at_cuts = Cuts(cut_tp, total - counts.up_to_cuts - cut_tp, counts.under_cuts, counts.over_cuts)
    sizes = positives, total - positives, typical_weights(weighting, positives, squares)
    whole = StepCounts(np.arange(len(steps), dtype=np.int32), mass, tp[:-1], fp, tied)
    in_pieces = [StepCounts(*(array[piece] for array in whole)) for piece in pieces(len(steps))] or [whole]
    return ClassRanking(in_pieces, steps, counts.lower, *sizes, thresholds), at_cuts


def _effects(column: ClassRanking, area: Area) -> Array:
    """Join the pieces' tables of effects. The last group of one is the first group of the next."""
    *tables, last = (effects.table() for _, effects in column.effects(area))
    return np.concatenate([*(table[:-1] for table in tables), last])


def _positives_block(block: Scores, truth: Array, weights: Array | None = None) -> tuple[Array, ...]:
    """Return the column and the score of every positive, and its weight if there are weights."""
    rows, columns = np.divmod(np.flatnonzero(truth), block.width) if truth.ndim == 2 else (np.arange(len(truth)), truth)
    found = columns.astype(np.min_scalar_type(block.width)), block.comparable((rows, columns))
    return found if weights is None else (*found, weights[rows])


def _by_column(values: Array) -> Array:
    columns = np.empty(values.shape[::-1], values.dtype)
    tile = max(TILE, (1 << 16) // values.shape[1])
    for start in range(0, len(values), tile):
        columns[:, start : start + tile] = values[start : start + tile].T
    return columns


def _count_block(plans: Sequence[_Plan], block: Scores, weights: Array | None = None) -> _Counts:
    columns = _by_column(block.comparable())
    below, up_to, up_to_cuts, masses = [], [], [], []
    for column, (steps, _, _, cuts) in zip(columns, plans, strict=True):
        running = _sort_with(column, weights)
        below.append(column.searchsorted(steps))
        up_to.append(_up_to(column, steps, below[-1]) if len(steps) > 1000 else column.searchsorted(steps, "right"))
        up_to_cuts.append(column.searchsorted(cuts, "right"))
        masses.append(
            [positions[-1] if running is None else running[positions[-1]] for positions in (below, up_to, up_to_cuts)]
        )
    counts = [
        np.concatenate(arrays, dtype=np.int32 if weights is None else float) for arrays in zip(*masses, strict=True)
    ]
    lower, under, over = _at(columns, below, -1), _at(columns, up_to_cuts, -1), _at(columns, up_to_cuts, 0)
    return _Counts(counts[0], counts[1], lower, counts[2], under, over)


def _sort_with(column: Array, weights: Array | None) -> Array | None:
    """Sort a column in place. With weights, return the (rows + 1,) cumulative mass, which starts at 0."""
    if weights is None:
        column.sort()
        return None
    order = order_of(column)
    column[:] = column.take(order, mode="clip")
    running = np.zeros(len(column) + 1)
    np.cumsum(weights.take(order, mode="clip"), out=running[1:])
    return running


def _at(columns: Array, places: Sequence[Array], shift: int) -> Array:
    """Return the scores at each sorted column's `places` plus `shift`. Past either end they are infinite."""
    index = np.concatenate(places) + shift
    before, after = index < 0, index >= columns.shape[1]
    index += np.repeat(np.arange(len(columns)) * columns.shape[1], [len(positions) for positions in places])
    found: Array = columns.take(index, mode="clip")
    found[before], found[after] = -np.inf, np.inf
    return found


def _up_to(column: Array, steps: Array, below: Array) -> Array:
    """Return the number of scores at or below each step. Only a step that occurs twice needs a second search."""
    up_to: Array = below + (column.take(below, mode="clip") == steps)
    again = np.flatnonzero(column.take(up_to, mode="clip") == steps)
    up_to[again] = column.searchsorted(steps[again], "right")
    return up_to


def _influence_block(tables: dict[int, tuple[Array, Array]], block: Scores, truth: Array) -> list[Array]:
    columns = _by_column(block.comparable())
    # One complex number holds both areas' influences, so one lookup serves both.
    total = np.zeros(len(truth), np.complex64)
    for k, (steps, table) in tables.items():
        # Searching in sorted order repays the sort once the steps no longer fit in the cache.
        order = order_of(columns[k]) if len(steps) > 1000 else slice(None)
        column, positive = columns[k][order], (truth[:, k] if truth.ndim == 2 else truth == k)[order]
        step = steps.searchsorted(column)
        rows = 3 * step + (steps.take(step, mode="clip") == column) + positive
        total[order] += table.view(np.complex64)[:, 0].take(rows, mode="clip")  # A positive of no weight has no step.
    return [total.view(np.float32).reshape(-1, 2) / len(tables)]
