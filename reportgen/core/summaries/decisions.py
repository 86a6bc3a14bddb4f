"""Figures about a model's decisions, beside its metrics: in-sample values, recall by cost, and counts by period."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.costs import BinaryCosts
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.records import Record


class DecisionSummary(Record):
    """Each figure is a mean over runs, and is empty or None where it does not apply."""

    in_sample: dict[str, float | None]  # By metric, where the model's metrics are cross-fitted.
    has_own_folds: bool  # Cross-fitting then uses the folds of the model's cross-validation.
    avoided_cost_share: float | None  # The true positives' share of the false-negative costs of all positives.
    flagged_by_period: Array | None  # (periods, columns)


def summarise_decisions(model: Model, metrics: Sequence[Metric]) -> DecisionSummary:
    in_sample = {}
    if all(run.in_sample is not None for run in model.runs):
        tuned = Model(model.name, [run.as_in_sample() for run in model.runs])
        in_sample = {metric.key: tuned.value(metric) for metric in metrics}
    shares = [share for run in model.runs if (share := _avoided_cost_share(run)) is not None]
    counts = [flagged for run in model.runs if (flagged := _flagged_by_period(run)) is not None]
    return DecisionSummary(
        in_sample,
        model.runs[0].folds is not None,
        float(np.mean(shares)) if len(shares) == len(model.runs) else None,
        np.mean(counts, axis=0) if len(counts) == len(model.runs) else None,
    )


def _flags(run: Outcome) -> Array:
    """Return (items, columns) whether each item is flagged."""
    assert run.predicted is not None
    return run.predicted[:, :-1] if run.setup.positive is None else (run.predicted == run.setup.positive)[:, None]


def _avoided_cost_share(run: Outcome) -> float | None:
    costs = run.items.costs
    if run.predicted is None or not isinstance(costs, BinaryCosts) or not isinstance(costs.fn, np.ndarray):
        return None
    total = run.weighting.sum(costs.fn * run.positives.sum(axis=1))
    return run.weighting.sum(costs.fn * (run.positives & _flags(run)).sum(axis=1)) / total if total else None


def _flagged_by_period(run: Outcome) -> Array | None:
    periods = run.items.periods
    if run.predicted is None or periods is None:
        return None
    masses = [np.bincount(periods.codes, run.weighting.times(flags), len(periods.names)) for flags in _flags(run).T]
    return np.array(masses).T
