"""The ranking of a single column of scores, as in a binary task. One sort gives its areas, cuts and influences.

The sorted order is stored in pieces that never split tied scores. Each piece gives one `StepCounts`, and from those
one table of `Effects`, which is scattered back to the piece's items as their influences.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import setitem
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.ranking.class_ranking import (
    Area,
    ClassRanking,
    Cuts,
    Effects,
    Ranking,
    StepCounts,
    cut_scores,
    evenly_spaced,
    typical_weights,
)
from reportgen.core.scores import Scores
from reportgen.core.sorting import FlaggedSort, SortedValues
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record, field

KEPT_ITEMS = 20_000_000  # With more items, counts and influences are computed again for each use, to save memory.
PIECES_AT_ONCE = 16  # The limit on the pieces whose effects are held in memory.


class _Piece(NamedTuple):
    """Some consecutive items in sorted order, with their flags packed as bits."""

    items: Array
    positive_bits: Array  # Whether the item is a positive whose weight is not 0.
    edge_bits: Array  # As in `SortedPiece.is_edge`.

    def steps(self) -> tuple[Array, Array, Array]:
        """Return the items' positive flags, and the start and end of each run of equal scores that holds a positive."""
        is_positive = np.unpackbits(self.positive_bits, count=len(self.items)).view(bool)
        is_edge = np.unpackbits(self.edge_bits, count=len(self.items) + 1).view(bool)
        if is_edge.all():
            starts = np.flatnonzero(is_positive)
            return is_positive, starts, starts + 1
        edges = np.flatnonzero(is_edge)
        runs = np.flatnonzero(np.diff(_running_sums(is_positive)[edges]))
        return is_positive, edges[runs], edges[runs + 1]

    def effect_indices(self) -> Array:
        """Return each item's entry in `Effects.table`.

        The entry rises by 1 at the start of a step and by 2 at its end, and a positive adds 1. Sorted items that are
        a negative, a negative tied with a positive, that positive, and a negative have the entries 0, 1, 2 and 3.
        """
        is_positive, starts, ends = self.steps()
        rises = np.zeros(len(is_positive) + 1, np.int64)
        rises[ends] = 2
        rises[starts] += 1
        return np.asarray(np.cumsum(rises[:-1]) + is_positive)


class _StepCounter(Record):
    """The `StepCounts` of each piece, computed again on every pass. Without weights they are int32, to save memory."""

    pieces: Sequence[_Piece]
    weighting: Weighting
    positives: float

    def __iter__(self) -> Iterator[StepCounts]:
        first_rank = 0
        positives_left, total_left = self.positives, self.weighting.total  # In this piece and all later ones.
        for piece in self.pieces:
            is_positive, starts, ends = piece.steps()
            weighting = self.weighting.take(piece.items)
            mass_below, mass_up_to = _mass_before(weighting, starts, ends)
            step_mass = mass_up_to - mass_below
            if np.count_nonzero(is_positive) == ends.sum() - starts.sum():  # No negative has a positive's score.
                positive_mass = step_mass
            else:
                positive_mass = np.diff(_running_sums(weighting.times(is_positive))[ends], prepend=np.int32(0))
            tp = positives_left - np.cumsum(positive_mass, dtype=positive_mass.dtype) + positive_mass
            yield StepCounts(
                score_index=first_rank + starts.astype(np.int32),  # The rank of the step's first item.
                mass=positive_mass,
                tp=tp,
                fp=total_left - mass_below - tp,
                tied=step_mass - positive_mass,
            )
            first_rank += len(piece.items)
            positives_left, total_left = positives_left - positive_mass.sum().item(), total_left - weighting.total


class ColumnRanking(Ranking):
    pieces: Sequence[_Piece]
    sorted_scores: SortedValues
    divisions: int  # About this many steps become cuts.
    _influences: dict[Area, Array] = field(default_factory=dict)

    def cuts(self) -> list[Cuts]:
        """Find each cut's rank by binary search. Its TP is that of the first step above it."""
        column, scores = self.columns[0], self.sorted_scores
        step_ranks = np.concatenate([counts.score_index for counts in column.step_counts])
        some_steps = scores[evenly_spaced(step_ranks, self.divisions)]
        cut_ranks = scores.count_up_to(cut_scores(self.scores.as_comparable(column.thresholds), some_steps))
        step_tp = np.concatenate([*(counts.tp for counts in column.step_counts), np.zeros(1, np.int32)])
        tp = step_tp[step_ranks.searchsorted(cut_ranks.astype(step_ranks.dtype))]
        (mass_below,) = _mass_before(self.weighting.take(scores.order), cut_ranks)
        return [Cuts(tp, self.weighting.total - mass_below - tp, scores[cut_ranks - 1], scores[cut_ranks])]

    def influence(self, area: Area) -> Array:
        if area in self._influences:
            return self._influences[area]
        influence = np.empty(self.weighting.count, np.float32)
        self._scatter_effects(area, partial(setitem, influence))
        self.weighting.scale(influence)
        if len(influence) <= KEPT_ITEMS:
            self._influences[area] = influence
        return influence

    def influence_minus(self, other: Ranking, area: Area) -> Array:
        """Subtract in place if the influences are too long to keep, so that only one array is needed."""
        if self.weighting.count <= KEPT_ITEMS or self.weighting.is_weighted or not isinstance(other, ColumnRanking):
            return super().influence_minus(other, area)
        gap = self.influence(area)
        other._scatter_effects(area, partial(np.subtract.at, gap))
        return gap

    def _scatter_effects(self, area: Area, write: Callable[[Array, Array], None]) -> None:
        """Call `write(items, their effects on an area)` for every piece. Threads are safe, as no item is in two."""

        def on_piece(piece: _Piece, effects: Effects) -> None:
            of_items = effects.table().take(piece.effect_indices(), mode="clip")
            write(piece.items.astype(np.intp), of_items)

        calls = zip(self.pieces, (effects for _, effects in self.columns[0].effects(area)), strict=True)
        while batch := list(islice(calls, PIECES_AT_ONCE)):
            list(self.workers.map(on_piece, batch))

    def variance(self, area: Area) -> float:
        return super().variance(area) if self.weighting.is_weighted else self.columns[0].unweighted_variance(area)


def rank_column(
    scores: Scores, is_positive: Array, weighting: Weighting, workers: Workers, thresholds: Array, divisions: int
) -> Ranking:
    """Sort a column. The ranking holds little more than the order, which takes four bytes per item."""
    values, weights = np.ascontiguousarray(scores.comparable()[:, 0]), weighting.weights
    sort = FlaggedSort(values, is_positive if weights is None else is_positive & (weights > 0))
    order, pieces = np.empty(len(values), np.int32), []
    for ranks, flags, is_edge in sort.pieces():
        order[ranks] = sort.order[ranks]
        pieces.append(_Piece(order[ranks], np.packbits(flags), np.packbits(is_edge)))
    del sort  # This frees the 64-bit order.
    positives = weighting.sum(is_positive)
    squares = positives if weights is None else weighting.sum(weights * is_positive)
    counter, sorted_scores = _StepCounter(pieces, weighting, positives), SortedValues(values, order)
    # Counting with weights is slow, so those counts are always kept.
    counts = list(counter) if len(values) <= KEPT_ITEMS or weighting.is_weighted else counter
    column = ClassRanking(
        counts,
        score_at=sorted_scores,
        score_below=SortedValues(values, order, shift=-1),
        positives=positives,
        negatives=weighting.total - positives,
        typical=typical_weights(weighting, positives, squares),
        thresholds=thresholds,
    )
    return ColumnRanking(scores, weighting, [column], workers, pieces, sorted_scores, divisions)


def _mass_before(weighting: Weighting, *positions: Array) -> list[Array]:
    """Return, for each array of positions, the mass of the items before them."""
    if weighting.weights is None:
        return [array.astype(np.int32) for array in positions]
    running = _running_sums(weighting.weights)
    return [running[array] for array in positions]


def _running_sums(values: Array) -> Array:
    """Return the sum of the values before each position, and last the sum of them all."""
    sums = np.zeros(len(values) + 1, np.int32 if values.dtype == bool else np.float64)
    sums[1:] = values
    return np.cumsum(sums, out=sums)
