"""Measures of how well one column predicts another, and tests of whether one is derived from another."""

import math

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.inputs.values.labels import Labels
from reportgen.records import Record

STRONG = 0.4  # A feature that a model relies on often agrees with the model up to about this strength.
FEW_ITEMS = 10
MIN_MATCHES = 0.1  # The share of correct free-text answers that shows that they answer these questions.


class Association(Record):
    """How well one column predicts another."""

    strength: float  # 0 at chance level, and 1 for a perfect prediction.
    z: float  # The strength in standard errors.
    items: int
    description: str

    @property
    def beats_chance(self) -> bool:
        """Return whether z is at least 3. The bar is lower under 100 items, which can hardly reach it."""
        return self.z >= min(3, 0.3 * self.items**0.5)

    @property
    def is_related(self) -> bool:
        """Return whether the association is stronger than the faint one that any feature may have."""
        return self.beats_chance and self.strength >= 0.2


def agreement(truth: Labels | None, predicted: Labels | None) -> Association | None:
    """Return Cohen's kappa, or None unless most predictions are true labels and most true labels are predicted."""
    if truth is None or predicted is None:
        return None
    index = {name: code for code, name in enumerate(truth.names) if name}
    answers = np.array([index.get(name, len(truth.names)) for name in predicted.names])[predicted.codes]
    is_shared, items = answers < len(truth.names), len(answers)
    covered = truth.counts()[np.unique(answers[is_shared])].sum()
    is_covered = 2 * covered >= items or len(predicted.members()) == 1 or items <= FEW_ITEMS
    return kappa(truth.codes, answers) if 2 * is_shared.sum() > (~predicted.where("")).sum() and is_covered else None


def kappa(truth: Array, predicted: Array) -> Association:
    """Compute Cohen's kappa of two columns of codes, with a rough standard error."""
    items, size = len(truth), int(max(truth.max(), predicted.max())) + 1
    observed = float((truth == predicted).mean())
    expected = float(np.bincount(truth, minlength=size) @ np.bincount(predicted, minlength=size) / items**2)
    strength = (observed - expected) / (1 - expected) if expected < 1 else 0.0
    z = strength * (items * max(1, (1 - expected) / max(expected, 1 / items))) ** 0.5
    return Association(strength, z, items, f"agrees on {observed:.0%} of the rows")


def separation(positive: Array, score: Array) -> Association | None:
    """Compute Somers' D, which is twice the AUC less 1. Return None unless both classes occur."""
    items, positives = len(positive), int(positive.sum())
    if not 0 < positives < items:
        return None
    ranks = pl.Series(score).rank().to_numpy()
    auc = float(ranks[positive].mean() - (positives + 1) / 2) / (items - positives)
    error = ((items + 1) / (12 * positives * (items - positives))) ** 0.5
    return Association(2 * auc - 1, (auc - 0.5) / error, items, f"has an AUC of {auc:.2f}")


def is_threshold_on(labels: Labels | None, score: Array | None) -> bool:
    """Return whether thresholds on a score give the labels. Rounding may leave both labels at a threshold itself."""
    if labels is None or score is None or not 1 < len(labels.used()) <= len(score) / 2:
        return False
    groups = pl.DataFrame({"code": labels.codes, "score": score}).group_by("code")
    ranges = groups.agg(low=pl.min("score"), middle=pl.median("score"), high=pl.max("score"))
    low, middle, high = ranges.sort("middle").drop("code").to_numpy().T
    return bool((high[:-1] <= low[1:]).all() and (middle[:-1] < middle[1:]).all())


def follows_from(labels: Labels | None, score: Array | None) -> bool:
    """Return whether thresholds on a score give the labels, in too many rows for a coincidence (1 in 100)."""
    if labels is None or not is_threshold_on(labels, score):
        return False
    sizes = [size for size in labels.counts().tolist() if size]
    log_orders = math.lgamma(sum(sizes) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    return log_orders - math.lgamma(len(sizes) + 1) > math.log(100)
