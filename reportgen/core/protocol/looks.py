"""How often a test set has been looked at, and what picking the best look may be worth."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from reportgen.core.arrays import Array, divide, sum_of_squares
from reportgen.core.costs import CostMatrix
from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.textbook import expected_maximum, quantile
from reportgen.core.study import Identity, Items
from reportgen.wording import counted


@dataclass(frozen=True)
class Look:
    """One distinct result on a test set."""

    digest: str
    model: str
    metrics: Mapping[str, float]
    weighting: str = ""  # Values can stand side by side only where this is equal.


@dataclass(frozen=True)
class Looks:
    all: Sequence[Look]  # Oldest first.
    new: Sequence[Look]
    unreported: int  # Earlier ones that this report leaves out.
    values: Sequence[float | None]  # Each one's ranking metric,
    best_so_far: Sequence[float | None]
    luck: float | None  # What the best of this many equally good, independent results gains by chance.


def digest(run: Outcome, order: Array | None) -> str:
    """The same for the same answers and weights, whatever the model's name, the file's format or its rows' order."""
    index = np.arange(len(run.items)) if order is None else order
    facts = [
        run.grade if run.has_partial_credit else run.right,
        None if run.rank is None else run.rank.astype(np.int32),
    ]
    if run.predicted is not None and run.predicted.ndim == 1:
        # A class is known by its first true item, so that the order and names of the classes do not matter.
        first = np.full(run.setup.classes + 1, -1, np.int64)
        classes, positions = np.unique(run.items.truth[index], return_index=True)
        first[classes] = positions
        facts.append(first[run.predicted])
    elif run.predicted is not None:
        hits = run.predicted[:, :-1] & run.items.truth
        facts += [flags.sum(axis=1, dtype=np.int32) for flags in (run.predicted, hits)]
    decisions = b"".join(fact[index].tobytes() for fact in facts if fact is not None)
    summary = _score_summary(run) + weighting_digest(run.items, order)
    return hashlib.sha256(decisions + summary.encode()).hexdigest()[:32]


def _score_summary(run: Outcome) -> str:
    """A few means. Among thousands of rounded scores, one would always differ between float32 and text."""
    areas = [column.roc_auc for column in run.ranking.columns if column.defined] if run.ranking else []
    parts = (run.forecast, run.true_probability, areas)
    return " ".join(f"{np.mean(part, dtype=np.float64):.5f}" for part in parts if part is not None and len(part))


def _summary(amounts: Array, order: Array | None) -> str:
    """Two figures that tell one amount per item from another, but for its scale and its rounding."""
    shares = divide(amounts if order is None else amounts[order], amounts.sum())
    figures = f"{sum_of_squares(shares):.4e} {(shares * np.cos(np.arange(len(shares)))).sum() + 2:.5f}"
    return hashlib.sha256(figures.encode()).hexdigest()[:12]


def weighting_digest(items: Items, order: Array | None) -> str:
    """Empty where all items count alike."""
    return "" if items.weights is None or np.ptp(items.weights) == 0 else _summary(items.weights, order)


def _stored_key(metric: Metric, run: Outcome, order: Array | None) -> str:
    """Other prices make no new look, but their cost is another metric."""
    if metric.key != "cost" or (costs := run.items.costs) is None:
        return metric.key
    stakes = costs.at_worst(run.items.truth, run.setup.positive)
    key = f"cost {stakes.mean():.4e} {_summary(stakes, order)}"
    if not isinstance(costs, CostMatrix) or (len(costs.costs) == 2 and not costs.costs.trace()):
        return key  # The worst mistake on each item is the only one.
    return f"{key} {_summary(np.sort(costs.costs, axis=None), None)}"


def count_looks(
    earlier: Sequence[Look], models: Sequence[Model], identity: Identity, metrics: Sequence[Metric], rank_by: Metric,
    best: Estimate, level: float,
) -> Looks:  # fmt: skip
    seen = {look.digest: look for look in reversed(earlier)}
    seen = {look.digest: seen[look.digest] for look in earlier}
    known, current, weighting = len(seen), set(), weighting_digest(models[0].items, identity.order)
    keys = {metric.key: _stored_key(metric, models[0].runs[0], identity.order) for metric in metrics}
    for model in models:
        for run in model.runs:
            current.add(key := digest(run, identity.order))
            alone = Model(model.name, [run])
            values = {keys[metric.key]: value for metric in metrics if (value := alone.value(metric)) is not None}
            look = seen.setdefault(key, Look(key, model.name, values, weighting))
            seen[key] = replace(look, metrics=values | dict(look.metrics))
    looks = list(seen.values())
    scores = [look.metrics.get(keys[rank_by.key]) if look.weighting == weighting else None for look in looks]

    def better(best: float | None, score: float | None) -> float | None:
        return max((value for value in (best, score) if value is not None), key=rank_by.merit, default=None)

    luck = None
    if best.low is not None and best.high is not None:
        luck = expected_maximum(len(looks)) * (best.high - best.low) / 2 / quantile(level)
    return Looks(looks, looks[known:], len(seen.keys() - current), scores, list(accumulate(scores, better)), luck)


def look_findings(looks: Looks) -> list[Finding]:
    message = (
        f"The ledger holds {counted(len(looks.all), 'result')} on this test set, and this report leaves out "
        f"{looks.unreported:,} of them. The best of many looks is flattered by luck."
    )
    return [Finding("test-set-reused", message)] if looks.unreported else []
