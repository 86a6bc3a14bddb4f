"""Metrics on slices of the test set, and the largest gap between two slices."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup
from reportgen.core.parts import Parts
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.standard import holm
from reportgen.core.study import Items, Slicing
from reportgen.records import Record, replace
from reportgen.wording import listed, slice_phrase

SMALLEST_SLICE = 30  # A slice with a smaller effective size is shown, but gets no finding and is left out of gaps.
Estimates = Mapping[str, Mapping[str, Estimate]]  # By model, then by metric.


class Slice(Record):
    column: str
    value: str
    items: int
    mass: float
    effective_size: float
    positives: float | None  # The mass of the positives, in a binary task.
    positive_items: int  # The number of positives.
    rarest: tuple[int, int] | None  # The rarest class and its effective size. An absent class counts only if binary.
    is_ordered: bool  # The column's values are numbers or bins of them, and come in that order.
    metrics: Estimates
    change: Mapping[str, Difference]  # By model: the model minus the baseline, on the first metric.
    beaten_by: Sequence[str] = ()  # The models that are significantly better than the leader on this slice.

    @property
    def label(self) -> str:
        return self.value or "(empty)"

    @property
    def is_tiny(self) -> bool:
        return round(self.effective_size) < SMALLEST_SLICE


class SliceGap(Record):
    """The difference between a model's highest and lowest slice of a column, corrected for all pairs of slices."""

    column: str
    model: str
    metric: Metric
    highest: str
    lowest: str
    difference: Difference


def slice_models(
    models: Sequence[Model],
    columns: Mapping[str, Slicing],
    metrics: Sequence[Metric],
    baseline: str | None,
    confidence: float,
) -> tuple[list[Slice], list[SliceGap]]:
    """Score the models on every slice. The leader comes first, and is tested against the rest on `metrics[0]`."""
    slices, gaps, trials = list[Slice](), [], []
    (leader, *rivals), workers = models, models[0].runs[0].setup.workers
    base = next((model for model in models if model.name == baseline), None)
    for column, slicing in columns.items():
        parts, names, large = Parts(leader.items, slicing.values, confidence), slicing.values.names, []
        for part in workers.track("Slicing", parts.used, len(parts.used)):
            scores = {model.name: {m.key: parts.estimate(model, m, part) for m in metrics} for model in models}
            changes = {
                model.name: change
                for model in models
                if base and model is not base and (change := parts.difference(model, base, metrics[0], part))
            }
            items = leader.items.take(parts.members[part])
            slices.append(_slice(column, names[part], slicing, items, leader.runs[0].setup, scores, changes))
            if not slices[-1].is_tiny:
                large.append((slices[-1], parts.members[part]))
                found = ((rival.name, parts.difference(leader, rival, metrics[0], part)) for rival in rivals)
                trials += [(len(slices) - 1, name, gap) for name, gap in found if gap]
        gaps += [gap for model in models for gap in _largest_gaps(model, large, metrics, confidence)]
    for (position, rival, gap), p in zip(trials, holm([gap.p_value for _, _, gap in trials]), strict=True):
        if p < 1 - confidence and gap.value * metrics[0].sign < 0:
            slices[position] = replace(slices[position], beaten_by=[*slices[position].beaten_by, rival])
    return slices, gaps


def _slice(
    column: str,
    value: str,
    slicing: Slicing,
    items: Items,
    setup: Setup,
    scores: Estimates,
    changes: Mapping[str, Difference],
) -> Slice:
    weighting = items.weighting
    sizes = items.effective_sizes(setup.classes).round()
    present = np.flatnonzero(sizes) if setup.positive is None else np.arange(2)
    rarest = (k := int(present[sizes[present].argmin()]), int(sizes[k])) if len(present) else None
    is_positive = items.truth == setup.positive
    positives = None if setup.positive is None else weighting.sum(is_positive)
    size = len(items), weighting.total, weighting.effective_size
    return Slice(column, value, *size, positives, int(is_positive.sum()), rarest, slicing.is_ordered, scores, changes)


def _largest_gaps(
    model: Model, slices: Sequence[tuple[Slice, Array]], metrics: Sequence[Metric], confidence: float
) -> Iterator[SliceGap]:
    """Yield each metric's largest gap among one column's slices, with a Bonferroni correction for all pairs."""
    pairs = math.comb(len(slices), 2)
    joint, taken = 1 - (1 - confidence) / max(1, pairs), cache(lambda i: model.take(slices[i][1]))
    for metric in metrics:
        estimates = [part.metrics[model.name][metric.key] for part, _ in slices]
        known = sorted(
            (estimate.value, slices[i][0].value, i)
            for i, estimate in enumerate(estimates)
            if estimate.value is not None
        )
        if len(known) < 2:
            continue
        (_, lowest, low_index), (_, highest, high_index) = known[0], known[-1]
        high, low = (estimates[i] if pairs == 1 else taken(i).estimate(metric, joint) for i in (high_index, low_index))
        if gap := unpaired(high, low, joint):
            yield SliceGap(slices[0][0].column, model.name, metric, highest, lowest, gap)


def pooled_and_mean(parts: Sequence[Slice], model: str, metric: Metric) -> tuple[float, float] | None:
    """Return a mean over items for all slices of a column together, and the unweighted mean of the slices' values.

    Weights that are constant within each slice, as a harness gives its subtasks, do not enter the pooled value.
    """
    values = [value for part in parts if (value := part.metrics[model][metric.key].value) is not None]
    if not metric.is_item_mean or len(values) < len(parts):
        return None
    are_constant = all(math.isclose(part.effective_size, part.items) for part in parts)
    return fmean(values, [part.items if are_constant else part.mass for part in parts]), fmean(values)


def slice_findings(slices: Sequence[Slice], leader: str) -> list[Finding]:
    places = [f"{listed(s.beaten_by, 2)} where {slice_phrase(s.column, s.value)}" for s in slices if s.beaten_by]
    return [Finding("slice-reversal", leader, {"places": places, "slices": len(slices)})] if places else []
