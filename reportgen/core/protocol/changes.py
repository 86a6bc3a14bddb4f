"""The differences between a candidate model and its baseline, on each class and each slice."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.core.metrics import METRICS, Metric, of_class
from reportgen.core.model import Model
from reportgen.core.protocol.slices import SMALLEST_SLICE, Slice
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.standard import holm
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import Record, replace

MOST_CANDIDATES = 10
CLASS_CELLS = 20_000_000  # The limit on items × tested classes. The classes that change most are tested.
FEWEST_CLASSES, MOST_CLASSES = 20, 500


class Change(Record):
    """The candidate minus the baseline, on a class or on a slice."""

    part: int | Slice
    items: int
    metric: Metric
    difference: Difference
    is_significant: bool = False  # After Holm's correction over all of the candidate's classes and slices.

    @property
    def loss(self) -> float:
        return -self.metric.sign * self.difference.value


def class_metric(model: Model) -> Metric:
    """Return the metric for a class's change. It is recall if items have one class, as every error lowers a recall."""
    return METRICS[model.runs[0].setup.task.class_metric]


def changes_of(
    models: Sequence[Model], model_results: Sequence[ModelResult], baseline: str | None, slices: Sequence[Slice],
    rank_by: Metric, confidence: float,
) -> dict[str, list[Change]]:  # fmt: skip
    """Return the best candidates' changes: significant regressions by size, then other regressions, then the rest."""
    pairs = {model.name: (model, result) for model, result in zip(models, model_results, strict=True)}
    if baseline not in pairs:
        return {}
    base, found = pairs.pop(baseline), {}
    for name, candidate in list(pairs.items())[:MOST_CANDIDATES]:
        changes = [Change(part, part.items, rank_by, gap) for part in slices if (gap := part.change.get(name))]
        changes += _of_classes(candidate, base, confidence)
        untested = len(slices) + candidate[0].runs[0].setup.classes - len(changes)
        adjusted = holm([change.difference.p_value for change in changes], untested)
        changes = [
            replace(
                change,
                is_significant=p < 1 - confidence and not (isinstance(change.part, Slice) and change.part.is_tiny),
            )
            for change, p in zip(changes, adjusted, strict=True)
        ]
        found[name] = sorted(changes, key=_seriousness)
    return found


def _seriousness(change: Change) -> tuple[int, float, float]:
    if change.loss <= 1e-12:
        return 3, 0, -change.loss
    size = change.loss if change.metric.is_share or change.metric.limits[1] == 1 else 0  # Other scales do not compare.
    return (
        (0, -size, -change.loss)
        if change.is_significant
        else (1 + (change.items < SMALLEST_SLICE), -size, -change.loss)
    )


def _of_classes(
    ours: tuple[Model, ModelResult], theirs: tuple[Model, ModelResult], confidence: float
) -> Iterator[Change]:
    metric, sides = class_metric(ours[0]), (ours, theirs)
    if any(metric.key not in result.per_class for _, result in sides):
        return
    sizes = np.abs(np.subtract(*(result.per_class[metric.key].value for _, result in sides)))
    items = replace(ours[0].items, weights=None).class_sizes(len(sizes))
    most = np.clip(CLASS_CELLS // len(ours[0].items), FEWEST_CLASSES, MOST_CLASSES)
    for k in np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(~np.isnan(sizes)))].tolist():
        # A new model, so that the measure of each class is not cached.
        a, b = (Model(model.name, model.runs) for model, _ in sides)
        if gap := a.minus(b, of_class(metric.key, k), confidence):
            yield Change(k, int(items[k]), metric, gap)
