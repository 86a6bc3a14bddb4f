"""How often a test set has been looked at, and what picking the best look may be worth."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.textbook import expected_maximum, quantile
from reportgen.core.study import Identity
from reportgen.wording import counted


@dataclass(frozen=True)
class Look:
    """One distinct result on a test set."""

    digest: str
    model: str
    metrics: Mapping[str, float]


@dataclass(frozen=True)
class Looks:
    all: Sequence[Look]  # Oldest first.
    new: Sequence[Look]
    unreported: int  # Earlier ones that this report leaves out.
    values: Sequence[float | None]  # Each one's ranking metric,
    best_so_far: Sequence[float | None]
    luck: float | None  # What the best of this many equally good, independent results gains by chance.


def digest(run: Outcome, order: Array | None) -> str:
    """The same for the same answers, whatever the model's name, the file's format or the order of its rows."""
    index = np.arange(len(run.items)) if order is None else order
    facts = [run.right, None if run.rank is None else run.rank.astype(np.int32)]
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
    return hashlib.sha256(decisions + _score_summary(run).encode()).hexdigest()[:32]


def _score_summary(run: Outcome) -> str:
    """A few means. Among thousands of rounded scores, one would always differ between float32 and text."""
    areas = [column.roc_auc for column in run.ranking.columns if column.defined] if run.ranking else []
    parts = (run.forecast, run.true_probability, areas)
    return " ".join(f"{np.mean(part, dtype=np.float64):.5f}" for part in parts if part is not None and len(part))


def count_looks(
    earlier: Sequence[Look], models: Sequence[Model], identity: Identity, metrics: Sequence[Metric], rank_by: Metric,
    best: Estimate, level: float,
) -> Looks:  # fmt: skip
    seen = {look.digest: look for look in reversed(earlier)}
    seen = {look.digest: seen[look.digest] for look in earlier}
    known, current = len(seen), set()
    for model in models:
        for run in model.runs:
            current.add(key := digest(run, identity.order))
            alone = Model(model.name, [run])
            values = {metric.key: value for metric in metrics if (value := alone.value(metric)) is not None}
            seen.setdefault(key, Look(key, model.name, values))
    looks = list(seen.values())
    scores = [look.metrics.get(rank_by.key) for look in looks]
    running = rank_by.sign * np.fmax.accumulate(rank_by.sign * np.array(scores, float))
    luck = None
    if best.low is not None and best.high is not None:
        luck = expected_maximum(len(looks)) * (best.high - best.low) / 2 / quantile(level)
    best_so_far = [None if np.isnan(value) else float(value) for value in running]
    return Looks(looks, looks[known:], len(seen.keys() - current), scores, best_so_far, luck)


def look_findings(looks: Looks) -> list[Finding]:
    message = (
        f"The ledger holds {counted(len(looks.all), 'result')} on this test set, and this report leaves out "
        f"{looks.unreported:,} of them. The best of many looks is flattered by luck."
    )
    return [Finding("test-set-reused", message)] if looks.unreported else []
