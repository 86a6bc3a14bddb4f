"""Confusion matrices, at each level of a hierarchy, and the label swaps of a multi-label task."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array, distinct
from reportgen.core.model import Model
from reportgen.core.outcomes.confusion_counts import FN, FP, ConfusionCounts, count_classes
from reportgen.core.study import Study
from reportgen.records import Record

WINDOW = 20  # The most classes in a matrix that is easy to read.
EXPLORED_CELLS = 150_000  # The budget of cells for all models. The best models are served first.
SWAP_MODELS, SWAP_LABELS = 10, 1_000


class Confusion(Record):
    """One model's sparse confusion matrix. The column past the last class holds predictions that are not a class."""

    model: str
    cells: Array  # Sorted records from `cells_of`, summed over runs. Their `count` is a mass.
    order: list[int]  # Every class, ordered so that classes that are confused are adjacent.
    window: list[int]  # The most confused classes, in that order.

    @property
    def mistakes(self) -> Array:
        """Return the cells off the diagonal, largest first."""
        return mistakes_of(self.cells)


class ConfusionLevel(Record):
    """The models' matrices for the classes, or for one level of the hierarchy."""

    depth: int | None
    classes: Sequence[str]
    ancestors: Array | None  # For each of the report's classes, the index of its ancestor in `classes`.
    matrices: Sequence[Confusion]


def cells_of(true: Array, predicted: Array, count: Array, items: Array) -> Array:
    kinds = [("true", np.int64), ("predicted", np.int64), ("count", count.dtype), ("items", np.int64)]
    return np.asarray(np.rec.fromarrays([true, predicted, count, items], kinds))


def mistakes_of(cells: Array) -> Array:
    errors = cells[(cells["true"] != cells["predicted"]) & (cells["count"] > 0)]
    ordered: Array = errors[np.argsort(-errors["count"], kind="stable")]
    return ordered


def summed_cells(confusions: Sequence[ConfusionCounts]) -> Array | None:
    """Return the cells of the confusion matrix summed over runs, or None if an item can have several labels."""
    cells = [confusion.cells for confusion in confusions if confusion.cells is not None]
    if not cells:
        return None
    size = confusions[0].size
    keys, index, _ = distinct(np.concatenate(cells) @ [size, 1], size * size)
    amounts = map(np.concatenate, zip(*((confusion.mass, confusion.repeats) for confusion in confusions), strict=True))
    count, items = (np.bincount(index, amount).astype(amount.dtype) for amount in amounts)
    return cells_of(keys // size, keys % size, count, items)


def levels_of(models: Sequence[Model], study: Study) -> list[ConfusionLevel]:
    """Return the matrices of the classes, then of each level from the top. It is empty unless items have one class."""
    if not study.task.has_one_class_per_item:
        return []
    tree = study.hierarchy
    merged = [(depth, *tree.level(depth)) for depth in range(1, tree.depth)] if tree else []
    levels = [(None, study.classes, None), *merged]
    return [_level(models, names, depth, merge, len(levels)) for depth, names, merge in levels]


def _level(
    models: Sequence[Model], classes: Sequence[str], depth: int | None, merge: Array | None, levels: int
) -> ConfusionLevel:
    """Return the matrices at one level. `merge` maps each class to its ancestor at that level."""
    matrices, spent, budget_share = [], 0, models[0].runs[0].setup.budget_share
    for model in models:
        confusions = [run.confusion for run in model.runs if run.confusion]
        if merge is not None:
            truth, answers = (
                merge[model.items.truth],
                (run.predicted for run in model.runs if run.predicted is not None),
            )
            confusions = [
                count_classes(truth, merge[predicted], len(classes), model.items.weighting) for predicted in answers
            ]
        cells = summed_cells(confusions) if len(confusions) == len(model.runs) else None
        if cells is not None and spent < EXPLORED_CELLS * budget_share / levels:
            spent += len(cells)
            order, window = order_classes(cells, len(classes))
            if model.runs[0].setup.metadata.is_ordinal:
                order, window = sorted(order), sorted(window)
            matrices.append(Confusion(model.name, cells, order, window))
    return ConfusionLevel(depth, classes, merge, matrices)


def order_classes(cells: Array, classes: int) -> tuple[list[int], list[int]]:
    """Return a display order for all classes, and the most confused classes. A small matrix keeps its order."""
    if classes <= WINDOW:
        return list(range(classes)), list(range(classes))
    pairs = mistakes_of(cells[cells["predicted"] < classes])[["true", "predicted"]].tolist()
    chains = [[k] for k in range(classes)]
    window: set[int] = set()
    for a, b in pairs:
        if len(window | {a, b}) <= WINDOW:
            window |= {a, b}
        if chains[a] is not chains[b]:  # Single linkage: the most confused pair that is still apart joins next.
            longer, shorter = sorted((chains[a], chains[b]), key=len, reverse=True)
            longer.extend(shorter)
            for k in shorter:
                chains[k] = longer
    order = [k for chain in {id(chain): chain for chain in chains}.values() for k in chain]
    return order, [k for k in order if k in window] or order[:WINDOW]


def swaps_of(models: Sequence[Model], study: Study) -> list[Confusion]:
    """Return the label swaps of the best models of a multi-label task."""
    leaders = models[:SWAP_MODELS] if study.task.has_label_sets else []
    return list(filter(None, (_swaps(model, len(study.classes)) for model in leaders)))


def _swaps(model: Model, classes: int) -> Confusion | None:
    """Count how often one label is a false positive on an item on which another label is a false negative."""
    runs = [(run.items.truth, run.predicted[:, :-1], run.confusion) for run in model.runs if run.predicted is not None]
    if len(runs) < len(model.runs):
        return None
    errors = sum(confusion.counts[[FP, FN], :-1].sum(axis=0) for _, _, confusion in runs if confusion)
    labels = np.sort(np.argsort(-np.asarray(errors), kind="stable")[:SWAP_LABELS])
    weights = model.items.weighting.times(np.ones(len(model.items), np.float32))
    counts = np.zeros((len(labels), len(labels)), np.int64 if model.items.weights is None else np.float64)
    for truth, predicted, _ in runs:
        for start in range(0, len(truth), 4096):
            true, flagged = (flags[start : start + 4096].take(labels, axis=1) for flags in (truth, predicted))
            missed, added = true > flagged, flagged > true
            both = np.flatnonzero(missed.any(axis=1) & added.any(axis=1))
            counts += (missed[both].T * weights[start + both] @ added[both].astype(weights.dtype)).astype(counts.dtype)
    rows, columns = np.nonzero(counts)
    cells = cells_of(labels[rows], labels[columns], counts[rows, columns], np.zeros(len(rows), np.int64))
    return Confusion(model.name, cells, *order_classes(mistakes_of(cells)[: 20 * WINDOW], classes))
