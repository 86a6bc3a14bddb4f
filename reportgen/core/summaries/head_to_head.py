"""Models side by side, item by item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.core.model import Model
from reportgen.core.outcomes.tally import HIT
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS


@dataclass(frozen=True)
class Duel:
    """Of two models' first runs."""

    a: str
    b: str
    both: float
    only_a: float
    only_b: float
    neither: float
    gains: list[tuple[int, float]]  # Classes, and how many more of their items a gets right: the most at either end.

    def seen_by(self, model: str) -> "Duel":
        """With that model as its first side."""
        if self.a == model:
            return self
        gains = [(k, -gain) for k, gain in self.gains]
        return replace(self, a=model, b=self.a, only_a=self.only_b, only_b=self.only_a, gains=gains)


def duels(models: Sequence[Model], baseline: str | None) -> list[Duel]:
    """All pairs; of very many models, the leader and the baseline against the rest."""
    found = []
    for a, b in combinations(models, 2):
        first, second = a.runs[0], b.runs[0]
        wanted = len(models) <= ALL_PAIRS_MODELS or a is models[0] or baseline in (a.name, b.name)
        if wanted and a.is_paired_with(b) and first.right is not None and second.right is not None:
            both = first.weighting.sum(first.right & second.right)
            only_a, only_b = (first.weighting.sum(right) - both for right in (first.right, second.right))
            neither = first.weighting.total - both - only_a - only_b
            found.append(Duel(a.name, b.name, both, only_a, only_b, neither, _gains(a, b)))
    return found


def _gains(a: Model, b: Model) -> list[tuple[int, float]]:
    """Over several runs, of the means."""
    ours, theirs = ([run.tally.counts[HIT] for run in model.runs if run.tally] for model in (a, b))
    if not ours or not theirs:
        return []
    change = np.mean(ours, axis=0) - np.mean(theirs, axis=0)
    order = np.argsort(-change, kind="stable")
    ends = [k for k in order[:4] if change[k] > 0] + [k for k in order[-4:] if change[k] < 0]
    return [(int(k), float(change[k])) for k in (sorted(ends) if a.runs[0].setup.terms.is_ordinal else ends)]
