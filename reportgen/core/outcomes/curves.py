"""The operating points that a report keeps of each class's curve, and a short threshold for each.

The convex hull contains the lowest cost at any prices, and the best F1 (Provost and Fawcett, 2001). Points spaced by a
constant ratio of TP, FN and FP reach any recall or precision goal to within that ratio.
"""

import numpy as np

from reportgen.core.arrays import Array, divide, pieces
from reportgen.core.outcomes.sweep import ThresholdSweep, best_cut
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.ranking import ClassRanking, Cuts, Ranking
from reportgen.core.scores import Scores
from reportgen.records import Record, replace

SLACKS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.5


class Curve(Record):
    """The exact mass of the true and false positives at each of some ascending thresholds."""

    thresholds: Array
    tp: Array
    fp: Array
    positives: float
    negatives: float
    slack: float  # The share of FP or TP by which the best point for a recall or precision goal may miss the optimum.
    average_precision: float  # Over all thresholds, not only those that are kept. 0 without positives.
    in_use: int | None  # The position of the threshold that makes the predictions, if any.
    costs: Array | None = None  # (2, thresholds): the total cost of the positives, and of the negatives.

    @property
    def precision(self) -> Array:
        """Return the precision, which is NaN where no item is predicted as positive."""
        return divide(self.tp, self.tp + self.fp, np.nan)

    @property
    def recall(self) -> Array:
        return divide(self.tp, self.positives)

    @property
    def false_positive_rate(self) -> Array:
        return divide(self.fp, self.negatives)

    @property
    def f1(self) -> Array:
        return divide(2.0 * self.tp, self.tp + self.fp + float(self.positives))

    @property
    def flagged(self) -> Array:
        """Return the share of all items that are predicted as positive."""
        shares: Array = (self.tp + self.fp) / (self.positives + self.negatives)
        return shares

    @property
    def net_benefit(self) -> Array:
        """Return (TP − FP × the threshold's odds) / items (Vickers and Elkin, 2006). It is NaN at a threshold of 1."""
        odds = divide(self.thresholds, 1 - self.thresholds, np.nan)
        benefit: Array = (self.tp - odds * self.fp) / (self.positives + self.negatives)
        return benefit


def curves_of(ranking: Ranking, threshold: Threshold | None, points: int) -> list[Curve]:
    """Return a curve per score column. Each has at most about `points` points besides its grid and its hull."""
    scores, columns = ranking.scores, ranking.columns
    kept, slacks = zip(
        *(_kept(*pair, scores, points) for pair in zip(columns, ranking.cuts(), strict=True)), strict=True
    )
    below, above = scores.as_thresholds(np.concatenate([(cuts.below, cuts.above) for cuts in kept], axis=1))
    thresholds = np.split(shortest_between(below, above), np.cumsum([len(cuts.tp) for cuts in kept])[:-1])
    in_use = [_in_use(threshold, k, kept[k], column, scores) if threshold else None for k, column in enumerate(columns)]
    return list(map(_curve, columns, kept, thresholds, slacks, in_use))


def with_costs(curve: Curve, sweep: ThresholdSweep) -> Curve:
    """Add the cost at each threshold, and the cheapest threshold, which per-item costs can put off the hull."""
    cut, thresholds = best_cut(-sweep.costs.sum(axis=0)), curve.thresholds
    if cut not in sweep.cut_at(thresholds):
        thresholds = np.union1d(thresholds, shortest_between(*sweep.either_side(cut)[:, None]))
    in_use = None if curve.in_use is None else int(thresholds.searchsorted(curve.thresholds[curve.in_use]))
    cuts = sweep.cut_at(thresholds)
    tp, fp, costs = sweep.tp[cuts], sweep.fp[cuts], sweep.costs[:, cuts]
    return replace(curve, thresholds=thresholds, tp=tp, fp=fp, in_use=in_use, costs=costs)


def _kept(column: ClassRanking, cuts: Cuts, scores: Scores, points: int) -> tuple[Cuts, float]:
    """Return the column's fixed cuts and then its key points, and their slack."""
    index, tp, fp = _corners(column, scores)
    chosen, slack = _key_points(tp, fp, column.typical, points) if len(tp) > points else (np.arange(len(tp)), 0.0)
    steps = Cuts(tp[chosen], fp[chosen], column.score_below[index[chosen]], column.score_at[index[chosen]])
    return Cuts(*map(np.concatenate, zip(cuts, steps, strict=True))), slack


def _corners(column: ClassRanking, scores: Scores) -> list[Array]:
    """Return the `score_index`, TP and FP of the steps with a negative just below them, from the highest score down."""
    found = []
    fp, is_apart = np.array([np.inf]), np.array([True])  # These carry each piece's last value into the next piece.
    for counts in column.step_counts:
        fp, is_highest = np.concatenate([fp[-1:], counts.fp]), counts.tp == counts.mass
        is_corner = (fp[1:] < fp[:-1]) | is_highest
        if scores.kind == "logits":  # No threshold separates two logits whose probabilities round to the same float.
            sides = np.array([column.score_below[counts.score_index], column.score_at[counts.score_index]])
            is_apart = np.concatenate([is_apart[-1:], np.less(*scores.as_thresholds(sides))])
            is_corner = (is_corner | ~is_apart[:-1]) & is_apart[1:]
        corners = np.flatnonzero(is_corner)[::-1]
        found.append((counts.score_index[corners], counts.tp[corners], counts.fp[corners]))
    return [np.concatenate(arrays) for arrays in zip(*reversed(found), strict=True)]


def _key_points(tp: Array, fp: Array, typical: tuple[float, float], points: int) -> tuple[Array, float]:
    """Return the positions of the hull and of up to `points` more points with the least slack, and that slack.

    The counts ascend. They are spaced in units of the `typical` weights of a positive and a negative.
    """
    if typical != (1, 1):  # Without weights, this would only make a copy.
        tp, fp = tp / typical[0], fp / typical[1]
    unbeaten = _unbeaten(tp, fp)
    unbeaten_tp = tp[unbeaten]
    for slack in SLACKS:
        counts = np.append(0, (1 + slack) ** np.arange(np.log(tp[-1] + fp[-1]) / np.log1p(slack) + 1))
        counts = np.unique(counts.astype(np.int64)).astype(tp.dtype)
        tail = tp[-1] - counts  # Near a perfect recall, the spacing follows the false negatives.
        for_recall = np.append(fp.searchsorted(counts, "right") - 1, tp.searchsorted(tail)).clip(0)
        for_precision = unbeaten.take(unbeaten_tp.searchsorted(np.append(counts + 1, tail)), mode="clip")
        if len(spread := np.union1d(for_recall, for_precision)) <= points:
            break
    # A vertex of the whole hull is a vertex of its piece's hull.
    candidates = np.concatenate([piece.start + upper_hull(fp[piece], tp[piece]) for piece in pieces(len(tp))])
    return np.union1d(spread, candidates[upper_hull(fp[candidates], tp[candidates])]), slack


def _unbeaten(tp: Array, fp: Array) -> Array:
    """Return the positions of the points whose precision is higher than that of every later point."""
    found, best = [], np.zeros(1)  # From the last point backwards, `best` is the highest precision so far.
    for piece in reversed(pieces(len(tp))):
        precision = tp[piece] / (tp[piece] + fp[piece])
        best = np.maximum.accumulate(np.append(best[-1], precision[::-1]))
        found.append(piece.start + np.flatnonzero(precision > best[-2::-1]))
    return np.concatenate(found[::-1])


def upper_hull(x: Array, y: Array) -> Array:
    """Return the positions of the upper convex hull's vertices, for points that ascend in both coordinates."""
    kept, x, y = np.arange(len(x)), x.astype(np.float64), y.astype(np.float64)
    while True:
        dx, dy = np.diff(x), np.diff(y)
        is_convex = dy[:-1] * dx[1:] > dy[1:] * dx[:-1]
        if is_convex.all():
            return kept
        left = np.flatnonzero(np.concatenate([[True], is_convex, [True]]))  # Positions index faster than flags.
        kept, x, y = kept[left], x[left], y[left]


def _in_use(threshold: Threshold, k: int, kept: Cuts, column: ClassRanking, scores: Scores) -> float:
    """Return the threshold in use, with the fewest digits that keep its predictions here and where it was chosen."""
    value = float(threshold.values[k])
    if threshold.gap is None:
        return value
    last = slice(len(column.thresholds) - 1, len(column.thresholds))
    below, above = scores.as_thresholds(np.array([kept.below[last], kept.above[last]]))
    below, above = np.maximum(below, threshold.gap[0][k]), np.minimum(above, threshold.gap[1][k])
    return float(np.nan_to_num(shortest_between(below, above), nan=value)[0])


def _curve(column: ClassRanking, kept: Cuts, shortest: Array, slack: float, in_use: float | None) -> Curve:
    """Build a curve with all the requested thresholds, and one more threshold for each other distinct cut."""
    asked, flagged = len(column.thresholds), kept.tp + kept.fp
    thresholds = np.concatenate([column.thresholds, shortest[asked:]])
    if in_use is not None:
        thresholds[asked - 1] = in_use
    known = np.flatnonzero(~np.isnan(thresholds))
    chosen = np.append(np.arange(asked), known[np.unique(flagged[known], return_index=True)[1]])
    rising, first = np.unique(thresholds[chosen], return_index=True)
    chosen, place = chosen[first], None if in_use is None else int(rising.searchsorted(in_use))
    area = column.average_precision if column.positives else 0.0
    return Curve(rising, kept.tp[chosen], kept.fp[chosen], column.positives, column.negatives, slack, area, place)


def shortest_between(below: Array, above: Array) -> Array:
    """Return, for each pair, the number with the fewest digits in [below, above), or NaN if there is none."""
    low, high = below.astype(np.float64), above.astype(np.float64)
    with np.errstate(all="ignore"):
        if above.dtype == np.float32:  # Such scores are compared with the threshold rounded to their own precision.
            high = np.where(np.isinf(high), high, (high + np.nextafter(above, -np.inf)) / 2)
        low = np.where((low == -np.inf) & (high == np.inf), 0, low)  # Any number separates these two.
        low = np.where(low == -np.inf, high - np.maximum(np.abs(high), 0.002), low)
        high = np.where(high == np.inf, low + np.maximum(np.abs(low), 0.002), high)
        middle, found = low / 2 + high / 2, np.full(len(low), np.nan)
        left = np.flatnonzero((low < high) & np.isfinite(middle))
        first_place = -np.floor(np.log10(np.abs(middle).clip(1e-280))) - 1
        for digits in range(17):
            for near in (middle, low):
                rounded = round_to_places(near[left], first_place[left] + digits)
                fits = (low[left] <= rounded) & (rounded < high[left])
                found[left[fits]], left = rounded[fits] + 0.0, left[~fits]
    found[left] = low[left]
    return found


def round_to_places(values: Array, places: Array) -> Array:
    """Round each value to its own decimal places. Powers of ten past 1e22 are inexact, so those values are parsed."""
    scale = 10.0 ** np.abs(places)
    rounded: Array = np.where(places < 0, np.rint(values / scale) * scale, np.rint(values * scale) / scale)
    far = np.abs(places) > 22
    rounded[far] = [float(f"{value:.15g}") for value in rounded[far].tolist()]
    return rounded
