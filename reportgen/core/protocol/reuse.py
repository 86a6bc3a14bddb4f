"""Reuse of a test set: how often it has been evaluated, and the selection bias that this can cause."""

import hashlib
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from reportgen.core.arrays import Array, divide, sum_of_squares
from reportgen.core.costs import BinaryCosts, CostMatrix
from reportgen.core.findings import Finding
from reportgen.core.metrics import Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.statistics.standard import expected_maximum, quantile
from reportgen.core.study import Items, SplitIdentity
from reportgen.records import Record, replace

MATTERS = 0.75  # A selection bias of at least this share of the interval's half-width gets a warning.


class LedgerEntry(Record):
    """A line of the ledger: one run's result on one test set."""

    time: str
    test_set: str
    digest: str
    model: str
    metrics: Mapping[str, float]
    dataset: str = ""
    weighting: str = ""  # A digest of the weights. Values are comparable only if this is equal.
    positive: str = ""  # A digest of the positive class, which must also be equal. Older entries lack it.
    label: str = ""
    run: int = 1
    costs: str = ""  # A digest of the costs that the key of the metric does not identify. Early entries lack it.


class Ledger(Record):
    """The ledger's entries, and the time, label and data set with which new entries are recorded."""

    entries: Sequence[LedgerEntry]
    time: str
    label: str = ""
    dataset: str = ""

    def on(self, fingerprint: str) -> list[LedgerEntry]:
        """Return the entries for a test set. The data set's name must match too, as several can share a fingerprint."""
        return [
            entry
            for entry in self.entries
            if entry.test_set == fingerprint and (not self.dataset or entry.dataset in ("", self.dataset))
        ]


class TrendPoint(Record):
    """One model under one label. Over several runs, its metrics are means."""

    label: str
    time: str
    model: str
    metrics: Mapping[str, float]


class ReuseSummary(Record):
    all: Sequence[LedgerEntry]  # The first entry of each distinct result, oldest first.
    values: Sequence[float | None]  # The ranking metric of each of those, or None if it is not comparable.
    new: Sequence[LedgerEntry]  # The entries to append to the ledger, for every split.
    unreported: int  # The number of earlier results that this report leaves out.
    selection_bias: float | None  # The expected gain of the best of this many equally good, independent results.
    bias_matters: bool
    trend: Sequence[TrendPoint]


def digest(run: Outcome, order: Array | None) -> str:
    """Hash a run's predictions and weights. The model's name, the file format and the row order do not matter."""
    index = np.arange(len(run.items)) if order is None else order
    facts = [
        run.grade if run.has_partial_credit else run.is_correct,
        None if run.rank is None else run.rank.astype(np.int32),
    ]
    if run.predicted is not None and run.predicted.ndim == 1:
        # A class is known by its first true item, so that the order and names of the classes do not matter.
        first = np.full(run.setup.classes + 1, -1, np.int64)
        classes, positions = np.unique(run.items.truth[index], return_index=True)
        first[classes] = positions
        facts.append(first[run.predicted])
    elif run.predicted is not None:
        true_positives = run.predicted[:, :-1] & run.items.truth
        facts += [flags.sum(axis=1, dtype=np.int32) for flags in (run.predicted, true_positives)]
    elif run.alignment and run.tagging and run.items.tagging:
        counts = *run.alignment.errors_per_sentence(len(run.items)), run.tagging.agreements(run.items.tagging)
        facts += [count.astype(np.int32) for count in counts]
    decisions = b"".join(fact[index].tobytes() for fact in facts if fact is not None)
    summary = _score_summary(run) + weighting_digest(run.items, order)
    return hashlib.sha256(decisions + summary.encode()).hexdigest()[:32]


def _score_summary(run: Outcome) -> str:
    """Summarize the scores by a few means. A hash of every rounded score would differ between float32 and text."""
    areas = [column.roc_auc for column in run.ranking.columns if column.defined] if run.ranking else []
    parts = (run.y_prob, run.true_probability(slice(None)), areas)
    return " ".join(f"{np.mean(part, dtype=np.float64):.5f}" for part in parts if part is not None and len(part))


def _summary(amounts: Array, order: Array | None) -> str:
    """Hash an amount per item through two summary statistics, so that its scale and rounding do not matter."""
    shares = divide(amounts if order is None else amounts[order], amounts.sum())
    figures = f"{sum_of_squares(shares):.4e} {(shares * np.cos(np.arange(len(shares)))).sum() + 2:.5f}"
    return hashlib.sha256(figures.encode()).hexdigest()[:12]


def weighting_digest(items: Items, order: Array | None) -> str:
    """Hash the weights. The result is empty if all weights are equal."""
    return "" if items.weights is None or np.ptp(items.weights) == 0 else _summary(items.weights, order)


def _stored_key(metric: Metric, run: Outcome, order: Array | None) -> str:
    """Return a metric's key in the ledger. With other prices or distances, the same results give another metric."""
    if metric.needs == "--ordinal" and (scale := run.setup.scale) and not scale.has_unit_gaps:
        return f"{metric.key} {hashlib.sha256(repr(sorted(scale.positions)).encode()).hexdigest()[:12]}"
    if metric.key != "cost" or (costs := run.items.costs) is None:
        return metric.key
    stakes = costs.worst_case(run.items.truth, run.setup.positive)
    key = f"cost {stakes.mean():.4e} {_summary(stakes, order)}"
    if isinstance(costs, BinaryCosts) and costs.prices_correct_decisions:
        cells = (np.broadcast_to(price, len(stakes)) for price in costs.cells)
        prices = " ".join(f"{price.mean():.4e} {_summary(price, order)}" for price in cells)
        return f"{key} {hashlib.sha256(prices.encode()).hexdigest()[:12]}"
    if not isinstance(costs, CostMatrix) or (len(costs.costs) == 2 and not costs.costs.trace()):
        return key  # Each item has only one possible error, which the key already covers.
    return f"{key} {_summary(np.sort(costs.costs, axis=None), None)}"


def _costs_digest(items: Items, classes: Sequence[str], order: Array | None) -> str:
    """Return a digest of a cost matrix, or of both prices of a multi-label task. It is empty for other costs."""
    costs = items.costs
    if isinstance(costs, CostMatrix):
        # A class is known by its first true item, or else by its name, so that the order of classes does not matter.
        present, first = np.unique(items.truth if order is None else items.truth[order], return_index=True)
        rows = present[first.argsort()].tolist()
        absent = sorted(set(range(len(classes))) - set(rows), key=lambda k: classes[k].casefold())
        content = (costs.costs[np.ix_(rows, rows + absent)] + 0.0).astype("<f8").tobytes()  # Adding 0 turns -0 into 0.
    elif costs is not None and items.truth.ndim == 2:
        prices = (np.nan_to_num(np.broadcast_to(price, len(items))) for price in (costs.fp, costs.fn))
        content = " ".join(f"{price.mean():.4e} {_summary(price, order)}" for price in prices).encode()
    else:
        return ""
    return hashlib.sha256(content).hexdigest()[:12]


def entries_of(
    ledger: Ledger, models: Sequence[Model], identity: SplitIdentity, classes: Sequence[str], metrics: Sequence[Metric]
) -> list[LedgerEntry]:
    """Return a ledger entry for each run of the models on a split."""
    first = models[0].runs[0]
    keys = {metric: _stored_key(metric, first, identity.order) for metric in metrics}
    k, weighting = first.setup.positive, weighting_digest(first.items, identity.order)
    positive = "" if k is None else hashlib.sha256(classes[k].casefold().encode()).hexdigest()[:8]
    blank = LedgerEntry(
        ledger.time, identity.fingerprint, "", "", {}, ledger.dataset, weighting, positive, ledger.label
    )
    costs = _costs_digest(first.items, classes, identity.order)
    entries = []
    for model in models:
        for number, run in enumerate(model.runs, 1):
            alone = model if len(model.runs) == 1 else Model(model.name, [run])
            values = {key: value for metric, key in keys.items() if (value := alone.value(metric)) is not None}
            run_digest = digest(run, identity.order)
            entries.append(replace(blank, digest=run_digest, model=model.name, metrics=values, run=number, costs=costs))
    return entries


def unrecorded(ledger: Ledger, entries: Sequence[LedgerEntry]) -> list[LedgerEntry]:
    """Return the entries to append.

    Without a label, these are the results that the ledger lacks. With a label, they are the runs of each model whose
    results differ from its last record under that label.
    """
    earlier = ledger.on(entries[0].test_set)
    if not ledger.label:
        known = {entry.digest for entry in earlier}
        return [entry for entry in _firsts(entries) if entry.digest not in known]

    def results(runs: Sequence[LedgerEntry]) -> list[tuple[str, str]]:
        return sorted((entry.digest, entry.positive) for entry in runs)

    last = {runs[0].model: results(runs) for runs in _by_model(earlier) if runs[0].label == ledger.label}
    return [entry for runs in _by_model(entries) if results(runs) != last.get(runs[0].model) for entry in runs]


def _firsts(entries: Sequence[LedgerEntry]) -> list[LedgerEntry]:
    firsts: dict[str, LedgerEntry] = {}
    for entry in entries:
        firsts.setdefault(entry.digest, entry)
    return list(firsts.values())


def _by_model(entries: Sequence[LedgerEntry]) -> list[list[LedgerEntry]]:
    """Group the labelled entries into the runs that one command recorded for one model."""
    found: list[list[LedgerEntry]] = []
    for entry in (entry for entry in entries if entry.label):
        if found and entry.run > 1 and (found[-1][0].time, found[-1][0].model) == (entry.time, entry.model):
            found[-1].append(entry)
        else:
            found.append([entry])
    return found


def summarise_reuse(
    ledger: Ledger,
    current: Sequence[LedgerEntry],
    others: Sequence[Sequence[LedgerEntry]],
    leader: Model,
    identity: SplitIdentity,
    metrics: Sequence[Metric], rank_by: Metric, confidence: float,
) -> ReuseSummary:  # fmt: skip
    """Summarize the reuse. `current` has this report's entries on the headline split, and `others` on the rest."""
    run, new = leader.runs[0], unrecorded(ledger, current)
    entries = [*ledger.on(identity.fingerprint), *new]
    keys = {metric.key: _stored_key(metric, run, identity.order) for metric in metrics}
    share = None if run.setup.positive is None else run.weighting.mean(run.positives[:, 0])

    def comparable(entry: LedgerEntry) -> dict[str, float]:
        is_alike = entry.weighting == current[0].weighting and _has_positive(entry, current[0].positive, share)
        values = {key: entry.metrics[stored] for key, stored in keys.items() if is_alike and stored in entry.metrics}
        if entry.costs and current[0].costs and entry.costs != current[0].costs:
            values.pop("cost", None)
        return values

    evaluations = _firsts(entries)
    latest = {entry.digest: values for entry in (*entries, *current) if (values := comparable(entry))}
    best, selection_bias = leader.estimate(rank_by, confidence), None
    bias_in_half_widths = expected_maximum(len(evaluations)) / quantile(confidence)
    if best.low is not None and best.high is not None:
        selection_bias = bias_in_half_widths * (best.high - best.low) / 2
    return ReuseSummary(
        all=evaluations,
        values=[latest.get(evaluation.digest, {}).get(rank_by.key) for evaluation in evaluations],
        new=[*new, *(entry for split_entries in others for entry in unrecorded(ledger, split_entries))],
        unreported=len({evaluation.digest for evaluation in evaluations} - {entry.digest for entry in current}),
        selection_bias=selection_bias,
        bias_matters=bias_in_half_widths >= MATTERS,
        trend=[point for runs in _by_model(entries) if (point := _point(runs[0], list(map(comparable, runs))))],
    )


def _has_positive(entry: LedgerEntry, positive: str, share: float | None) -> bool:
    """Return whether an entry has this positive class.

    An older entry does not record the class. Its recall and specificity give its accuracy only at the correct
    prevalence, which is `share`.
    """
    if entry.positive or share is None or not {"accuracy", "recall", "specificity"} <= entry.metrics.keys():
        return entry.positive in ("", positive)
    expected = share * entry.metrics["recall"] + (1 - share) * entry.metrics["specificity"]
    return abs(entry.metrics["accuracy"] - expected) < 1e-6


def _point(first: LedgerEntry, runs: Sequence[Mapping[str, float]]) -> TrendPoint | None:
    means = {key: fmean(run[key] for run in runs) for key in runs[0] if all(key in run for run in runs)}
    return TrendPoint(first.label, first.time, first.model, means) if means else None


def reuse_findings(reuse: ReuseSummary, *, is_routine: bool) -> list[Finding]:
    """Report unreported earlier results. A labelled run, as in CI, always has some, so it needs a bias that matters."""
    if not reuse.unreported or (is_routine and not reuse.bias_matters):
        return []
    facts, is_minor = {"results": len(reuse.all), "unreported": reuse.unreported}, not reuse.bias_matters
    return [Finding("test-set-reused", None, facts, "few" * is_minor, is_minor=is_minor)]
