"""The splits other than the headline split: their metrics, their differences from it, and their overlap with it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from reportgen.core.arrays import Array, divide
from reportgen.core.findings import Fact, Finding
from reportgen.core.metrics import METRICS, Metric
from reportgen.core.model import Model
from reportgen.core.protocol.unshared import UnsharedItems, unshared_part
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import TRAINING, VALIDATION, Split
from reportgen.core.summaries.leaderboard import ranked
from reportgen.records import Record

MIX_SHIFT = 0.1  # The total variation distance between two splits' class proportions that gets a finding.
SMALL_GAP, LARGE_GAP = 0.05, 0.2


class SplitScores(Record):
    name: str
    items: int
    fingerprint: str
    metrics: Mapping[str, Mapping[str, Estimate]]  # By model, best first on this split, then by metric.
    gaps: Mapping[str, Difference | None]  # By model: this split minus the headline one, on the ranking metric.


class Overlap(Record):
    first: str
    second: str
    by: str  # "id" or "group".
    shared: int  # Distinct ids or groups.
    items: int  # The number of the first split's items that have one of them.
    examples: Sequence[str]


class SharedIds(Record):
    """The ids and groups that the splits have in common."""

    compared: Sequence[str]  # A phrase for each comparison that was made.
    overlaps: Sequence[Overlap]
    unshared: UnsharedItems | None  # None if the headline split shares no item.


class Leakage(Record):
    compared: Sequence[str]  # A phrase for each comparison that was made.
    overlaps: Sequence[Overlap]
    clean_items: int
    clean: Mapping[str, Estimate]  # By model: the ranking metric without the shared items, if there are any.

    @property
    def has_clean_values(self) -> bool:
        return any(estimate.value is not None for estimate in self.clean.values())


def score_split(
    split: Split, models: Sequence[Model], metrics: Sequence[Metric], rank_by: Metric, confidence: float,
    headline: Mapping[str, Mapping[str, Estimate]],
) -> SplitScores:  # fmt: skip
    scores = {
        model.name: {m.key: model.estimate(m, confidence, allow_slow=m == rank_by) for m in metrics}
        for model in ranked(models, rank_by)
    }
    gaps = {
        name: unpaired(estimates[rank_by.key], headline[name][rank_by.key], confidence)
        for name, estimates in scores.items()
    }
    return SplitScores(split.name, len(split.items), split.identity.fingerprint, scores, gaps)


def find_sharing(splits: Sequence[Split], models: Sequence[Model]) -> SharedIds:
    """Compare every two splits. The models are those of the headline split, which comes first."""
    overlaps, compared = [], []
    leaked = np.zeros(len(splits[0].items), bool)
    for first, second in combinations(splits, 2):
        for by, touched, shared, examples in _shared(first, second):
            compared.append(f"{first.name} with {second.name} by {by}")
            if shared:
                overlaps.append(Overlap(first.name, second.name, by, shared, int(touched.sum()), examples))
                leaked |= touched if first is splits[0] else False
    return SharedIds(compared, overlaps, unshared_part(leaked, splits[0].items, models))


def measure_leakage(sharing: SharedIds, models: Sequence[Model], rank_by: Metric, confidence: float) -> Leakage:
    """Measure the ranking metric on the items that are not shared."""
    if (unshared := sharing.unshared) is None:
        return Leakage(sharing.compared, sharing.overlaps, len(models[0].items), {})
    clean = dict.fromkeys((model.name for model in models), Estimate(None, reason=unshared.reason))
    clean |= {name: model.estimate(rank_by, confidence) for name, model in unshared.models.items()}
    return Leakage(sharing.compared, sharing.overlaps, len(unshared.index), clean)


def _shared(first: Split, second: Split) -> Iterator[tuple[str, Array, int, list[str]]]:
    """Yield, for ids and groups: the key, flags for the first split's shared items, the shared count, and examples.

    If both splits have folds, each fold has a model of its own, and so is compared only with the same fold.
    """
    ours, theirs = first.identity, second.identity
    folds = first.runs[0].folds, second.runs[0].folds

    def touches(our_keys: Array, their_keys: Array) -> Array:
        if folds[0] is None or folds[1] is None or folds[0].max() != folds[1].max():
            return np.isin(our_keys, their_keys)
        touched = np.zeros(len(our_keys), bool)
        for fold in np.unique(folds[0]).tolist():
            touched[folds[0] == fold] = np.isin(our_keys[folds[0] == fold], their_keys[folds[1] == fold])
        return touched

    if ours.keys and theirs.keys and not (ours.counts_rows and theirs.counts_rows):
        touched = touches(ours.keys(), theirs.keys())
        yield "id", touched, int(touched.sum()), ours.names_of(np.flatnonzero(touched)[:5])
    if (groups := first.items.groups) and (others := second.items.groups):
        code_of = {name: code for code, name in enumerate(groups.names)}
        touched = touches(groups.codes, np.array([code_of.get(name, -1) for name in others.names])[others.codes])
        names = groups.take(np.flatnonzero(touched)).used()
        yield "group", touched, len(names), sorted(names)[:5]


def split_findings(
    splits: Sequence[Split], scores: Sequence[SplitScores], leakage: Leakage, classes: Sequence[str], rank_by: Metric,
    confidence: float,
) -> Iterator[Finding]:  # fmt: skip
    for overlap in leakage.overlaps:
        facts: dict[str, Fact] = {"first": overlap.first, "second": overlap.second, "shared": overlap.shared}
        yield Finding("split-overlap", None, facts | {"items": overlap.items}, overlap.by, overlap.examples)
    for split, scored in zip(splits[1:], scores[1:], strict=True):
        yield from _mix_shift(splits[0], split, classes)
        if split.name in VALIDATION:
            yield from _other_winner(scores[0], scored, rank_by)
        if split.name in TRAINING:
            yield from _overfitted(scored, [other for other in scores if other is not scored], rank_by, confidence)


def _other_winner(headline: SplitScores, validation: SplitScores, rank_by: Metric) -> Iterator[Finding]:
    """Report a different best model on the validation split. A tie on either split is not a disagreement."""
    leader, winner = next(iter(headline.metrics)), next(iter(validation.metrics))
    if leader not in validation.metrics:
        return
    for split in (headline, validation):
        ours, theirs = (split.metrics[name][rank_by.key].value for name in (leader, winner))
        if ours is None or theirs is None or math.isclose(ours, theirs):
            return
    facts = {"validation": validation.name, "split": headline.name, "winner": winner, "leader": leader}
    yield Finding("validation-disagrees", facts=facts)


def _overfitted(
    train: SplitScores, others: Sequence[SplitScores], rank_by: Metric, confidence: float
) -> Iterator[Finding]:
    """Report a significant lead on the training split of at least 20 points, or of 5 points and half the error rate."""
    metric = rank_by if rank_by.higher_is_better and math.isfinite(sum(rank_by.limits)) else METRICS["accuracy"]
    for name, estimates in train.metrics.items():
        rest = [(other.name, other.metrics[name][metric.key]) for other in others if name in other.metrics]
        split, best = max(rest, key=lambda pair: pair[1].value or 0)
        gap = unpaired(estimates[metric.key], best, confidence)
        least_gap = min(LARGE_GAP, max(SMALL_GAP, (1 - (best.value or 0)) / 2))
        if gap and gap.low > 0 and gap.value >= least_gap:
            size = f"{100 * gap.value:.1f} points" if metric.is_share else f"{gap.value:.3f}"
            facts = {"metric": metric.phrase, "gap": size, "train": train.name, "other": split}
            yield Finding("overfitting", name, facts, "split")


def _mix_shift(first: Split, second: Split, classes: Sequence[str]) -> Iterator[Finding]:
    sides = [split.items.weighting for split in (first, second)]
    counts = np.array([split.items.class_sizes(len(classes)) for split in (first, second)], float)
    counts /= [[side.typical] for side in sides]  # Convert the masses to effective numbers of items.
    totals, used = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) > 0
    if used.sum() < 2 or not totals.all():
        return
    shares, pooled = counts / totals, counts.sum(axis=0) / totals.sum()
    gaps, variances = np.abs(shares[0] - shares[1]), pooled * (1 / totals).sum()
    # Subtract the distance expected by chance.
    moved = (gaps.sum() - np.sqrt(2 / np.pi * variances * (1 - pooled)).sum()) / 2
    doubled = (pooled >= 0.01) & (shares.max(axis=0) >= 2 * shares.min(axis=0)) & (gaps**2 > 16 * variances)
    chi_squares = divide(gaps**2, variances)
    if (moved >= MIX_SHIFT or doubled.any()) and chdtrc(used.sum() - 1, chi_squares.sum()) < 0.01:
        k = int(chi_squares.argmax())
        ours, theirs = counts[:, k] / [side.effective_size for side in sides]  # Items may have several labels.
        facts = {"label": classes[k], "first": first.name, "second": second.name}
        yield Finding("class-mix-shift", facts={**facts, "first_share": ours, "second_share": theirs})
