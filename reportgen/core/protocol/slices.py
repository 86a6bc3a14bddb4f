"""Scores on parts of the test set."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.core.arrays import Array, members
from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.protocol.splits import class_sizes
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.textbook import holm
from reportgen.core.study import Coded
from reportgen.wording import listed, natural_order

BINS = 5
TINY = 30  # A slice with fewer items is shown, but raises no alarm.


@dataclass(frozen=True)
class Slice:
    column: str
    value: str
    items: int
    rarest: tuple[int, int] | None  # The class with the fewest items, and how many. Of over two, one that it has.
    is_ordered: bool  # The column's values are numbers or bins of them, and come in that order.
    metrics: Mapping[str, Mapping[str, Estimate]]  # By model, then by metric.
    beaten_by: Sequence[str] = ()  # The models that really beat the leader here.


def binned(values: Array) -> Coded:
    """About equally many items in each of a few right-closed bins. NaN is the empty value."""
    known = values[~np.isnan(values)]
    edges = np.unique(np.quantile(known, np.arange(1, BINS) / BINS, method="lower"))
    digits = next(n for n in range(3, 18) if len({f"{edge:.{n}g}" for edge in edges}) == len(edges))
    edges = np.array([float(f"{edge:.{digits}g}") for edge in edges])  # The bins are cut where their names say.
    ends = [f"{edge:.15g}" for edge in edges]
    names = [f"up to {ends[0]}", *(f"over {a}, up to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}", ""]
    return Coded(np.where(np.isnan(values), len(names) - 1, edges.searchsorted(values)), names)


def slice_models(
    models: Sequence[Model], columns: Mapping[str, Coded | Array], metrics: Sequence[Metric], level: float
) -> list[Slice]:
    """The leader is the first model, and the first metric is the one on which it may be beaten."""
    parts, is_ordered = [], {}
    for column, values in columns.items():
        coded = values if isinstance(values, Coded) else binned(values)
        found = [pair for pair in zip(coded.names, members(coded.codes, len(coded.names)), strict=True) if len(pair[1])]
        if values is coded:
            found.sort(key=lambda pair: natural_order(pair[0]))
        parts += [(column, value, index) for value, index in found]
        is_ordered[column] = values is not coded or all(natural_order(name)[0] < math.inf for name, _ in found if name)
    scored, trials = [], []
    for at, (_, _, index) in enumerate(models[0].runs[0].setup.workers.track("Slicing", parts, len(parts))):
        leader, *rivals = taken = [model.take(index) for model in models]
        scored.append({model.name: {m.key: model.estimate(m, level) for m in metrics} for model in taken})
        if len(index) >= TINY:
            trials += [(at, rival.name, gap) for rival in rivals if (gap := leader.minus(rival, metrics[0], level))]
    beaten: dict[int, list[str]] = {}
    for (at, rival, gap), p in zip(trials, holm([gap.p_value for _, _, gap in trials]), strict=True):
        if p < 1 - level and gap.value * metrics[0].sign < 0:
            beaten.setdefault(at, []).append(rival)
    return [
        Slice(column, value, len(index), _rarest(models[0], index), is_ordered[column], scored[at], beaten.get(at, ()))
        for at, (column, value, index) in enumerate(parts)
    ]


def _rarest(model: Model, index: Array) -> tuple[int, int] | None:
    sizes = class_sizes(model.items.take(index), model.runs[0].setup.classes)
    present = np.flatnonzero(sizes) if model.runs[0].setup.positive is None else np.arange(2)
    return (k := int(present[sizes[present].argmin()]), int(sizes[k])) if len(present) else None


def slice_findings(slices: Sequence[Slice], leader: str) -> list[Finding]:
    places = [f"to {listed(s.beaten_by, 2)} where {s.column} is {s.value or 'empty'}" for s in slices if s.beaten_by]
    message = f"{leader} leads overall, but loses {listed(places)}, even allowing for {len(slices)} slices."
    return [Finding("slice-reversal", message, leader)] if places else []
