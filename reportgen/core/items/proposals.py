"""A search for the values and ranges of one column, or of two, on which a loss is highest."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.study import Slicing

MOST_PROPOSALS = 5
FEWEST_ITEMS = 15  # In the half that proposes.
LEAST_Z = 2.5
CROSSED_COLUMNS = 40  # Of more, those that do best alone.
CROSSED_CELLS = 20_000
KEPT_CROSSES = 40  # After the first round.


class Condition(NamedTuple):
    """A column has one of a run of its values."""

    column: str
    first: int
    last: int


class _Best(NamedTuple):
    merit: float
    z: float
    conditions: tuple[Condition, ...]


def meets(conditions: Sequence[Condition], codes: Mapping[str, Array]) -> Array:
    return reduce(np.logical_and, ((codes[c.column] >= c.first) & (codes[c.column] <= c.last) for c in conditions))


def propose(columns: Mapping[str, Slicing], index: Array, losses: Array, weights: Array) -> list[tuple[Condition, ...]]:
    """Of the items at `index`. Each slice is the best once the earlier ones' items are gone, so that none repeats."""
    codes = {name: slicing.values.codes[index] for name, slicing in columns.items()}
    spans = {name: _spans(slicing) for name, slicing in columns.items()}
    crosses: list[tuple[str, ...]] | None = None
    proposals: list[tuple[Condition, ...]] = []
    while len(proposals) < MOST_PROPOSALS and np.count_nonzero(weights) >= 2 * FEWEST_ITEMS:
        search = _Round(codes, spans, losses, weights)
        alone = {name: search.best((name,)) for name in columns}
        if crosses is None:
            promising = set(sorted(alone, key=lambda name: -alone[name].merit)[:CROSSED_COLUMNS])
            pairs = combinations((name for name in columns if name in promising), 2)
            crosses = [(a, b) for a, b in pairs if len(spans[a]) * len(spans[b]) <= CROSSED_CELLS]
        crossed = {cross: search.best(cross) for cross in crosses}
        crosses = sorted(crossed, key=lambda cross: -crossed[cross].merit)[:KEPT_CROSSES]
        found = [best for best in (*alone.values(), *crossed.values()) if best.z >= LEAST_Z]
        if not found:
            break
        proposals.append(max(found, key=lambda best: best.merit).conditions)
        is_left = ~meets(proposals[-1], codes)
        codes, losses, weights = {name: own[is_left] for name, own in codes.items()}, losses[is_left], weights[is_left]
    return proposals


def _spans(slicing: Slicing) -> Array:
    """(conditions, 2) first and last values: each alone and, if they are ordered, every range. Narrowest first."""
    names = slicing.values.names
    filled = len(names) - (names[-1] == "")
    widths = range(1, filled - (filled == len(names))) if slicing.is_ordered else ()
    ranges = [(first, first + width) for width in widths for first in range(filled - width)]
    return np.array([*((at, at) for at in range(len(names))), *ranges])


class _Round:
    """Scores slices by how far their loss exceeds the mean, or zero where that is more, in standard errors.

    The error has Bernstein's term for skew, so that a few rare mistakes do not outshine a large slice. Merit is its
    square less twice the log of the number of slices tried, so that a second column must add more than chance would.
    """

    def __init__(self, codes: Mapping[str, Array], spans: Mapping[str, Array], losses: Array, weights: Array) -> None:
        self.codes, self.spans = codes, spans
        weights = weights / weights.mean()
        mean = float(np.average(losses, weights=weights))
        self.excess = weights * (losses - max(mean, 0))
        self.squares = None if np.ptp(weights) == 0 else weights**2
        self.total = float((weights**2).sum())
        self.variance = float(np.average((losses - mean) ** 2, weights=weights))

    def best(self, columns: tuple[str, ...]) -> _Best:
        spans = [self.spans[name] for name in columns]
        shape, cells = [int(own.max()) + 1 for own in spans], self.codes[columns[0]].astype(np.intp)
        if len(columns) > 1:
            cells = cells * shape[1] + self.codes[columns[1]]
        excess, size = (
            _over_spans(np.bincount(cells, amounts, math.prod(shape)).reshape(shape), spans)
            for amounts in (self.excess, self.squares)
        )
        is_fit = (excess > 1e-9) & (size >= FEWEST_ITEMS) & (self.total - size >= FEWEST_ITEMS)
        variance = np.where(is_fit, self.variance * size * (1 - size / self.total) + excess / 3, np.inf)
        squared = (excess**2 / variance).round(9)
        places = np.unravel_index(squared.argmax(), squared.shape)
        tried = squared.size * math.comb(len(self.codes), len(columns))
        conditions = (Condition(name, *own[at].tolist()) for name, own, at in zip(columns, spans, places, strict=True))
        return _Best(float(squared[places]) - 2 * math.log(tried), math.sqrt(squared[places]), tuple(conditions))


def _over_spans(table: Array, spans: Sequence[Array]) -> Array:
    """A table's sums over some spans along each of its axes."""
    for own in spans:
        running = np.concatenate([np.zeros_like(table[:1]), table.cumsum(axis=0)])
        table = (running[own[:, 1] + 1] - running[own[:, 0]]).T
    return table
