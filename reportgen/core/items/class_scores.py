"""The scores by which a page tells which of its items a threshold flags."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.outcomes.curves import Curve
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.scores import Scores

FEWEST_ALARMS = 50


class ClassScores(NamedTuple):
    """Some cells of a matrix of items by classes, in the items' order."""

    places: Array
    classes: Array
    values: Array
    floors: Array  # For each column, the threshold above which no score is left out.


def class_scores(run: Outcome, curves: Sequence[Curve], index: Array) -> ClassScores | None:
    """A lone column whole. Of several, the true classes' scores, and the highest false alarms of each class."""
    if run.scores is None or not curves:
        return None
    floors = np.array([_floor(curve, run.weighting.typical) if len(curves) > 1 else -np.inf for curve in curves])
    truth = run.items.truth[index] if len(curves) > 1 else np.zeros(len(index), np.int8)
    cells = partial(_cells_block, run.scores.as_comparable(floors) if len(curves) > 1 else floors)
    blocks = run.scores.take(index).each_block(run.setup.workers, cells, truth, np.arange(len(index)))
    places, columns, values = map(np.concatenate, zip(*(found for _, found in blocks), strict=True))
    order = np.argsort(places, kind="stable")
    classes = columns if run.setup.positive is None else np.full(len(columns), run.setup.positive)
    thresholds = np.unique(np.concatenate([curve.thresholds for curve in curves]))
    return ClassScores(places[order], classes[order], _rounded_between(values[order], thresholds), floors)


def _floor(curve: Curve, weight: float) -> float:
    """The lowest threshold with no more false alarms than the class has items, or else the one in use."""
    at = int((curve.alarms <= max(curve.positives, FEWEST_ALARMS * weight)).argmax())
    return float(curve.thresholds[at if curve.in_use is None else min(at, curve.in_use)])


def _cells_block(floors: Array, block: Scores, truth: Array, places: Array) -> list[Array]:
    values = block.comparable()
    is_kept = values >= floors.astype(values.dtype)
    if truth.ndim == 1:
        is_kept[np.arange(len(truth)), truth] = True
    rows, columns = np.divmod(np.flatnonzero(is_kept if truth.ndim == 1 else is_kept | truth), values.shape[1])
    return [places[rows], columns, block.as_thresholds(values[rows, columns])]


def _rounded_between(values: Array, thresholds: Array) -> Array:
    """To three decimals, or as many more as keep each value on its side of every threshold.

    Scores are compared with thresholds in their own precision, and a browser will compare these in 64 bits.
    """
    sides = thresholds.astype(values.dtype).searchsorted(values)
    edges = np.concatenate([[-np.inf], thresholds, [np.inf]])
    rounded = values.astype(np.float64).clip(-1e300, 1e300).clip(np.nextafter(edges[sides], np.inf), edges[sides + 1])
    left = np.flatnonzero(np.abs(rounded) < 1e12)
    for decimals in range(3, 13):
        short = rounded[left].round(decimals)
        fits = (edges[sides[left]] < short) & (short <= edges[sides[left] + 1])
        rounded[left[fits]], left = short[fits], left[~fits]
    return rounded
