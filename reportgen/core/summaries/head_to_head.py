"""Models side by side, item by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.core.arrays import Array, names_where
from reportgen.core.model import Model
from reportgen.core.outcomes.answers import tidy
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.tally import HIT
from reportgen.core.study import Identity, parts
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS

SUSPECTS = 100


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


@dataclass(frozen=True)
class Suspect:
    item: str
    truth: str
    answer: str
    confidence: float | None


@dataclass(frozen=True)
class Suspects:
    """Items that every model gets wrong in the same way, whose labels deserve a second look."""

    count: int
    listed: Sequence[Suspect]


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


def suspects(models: Sequence[Model], classes: Sequence[str], identity: Identity) -> Suspects | None:
    """The most confident come first. None with under two models, or where answers cannot be lined up."""
    runs = [run for model in models for run in model.runs if run.predicted is not None or run.answers is not None]
    if len({id(run) for run in runs} & {id(model.runs[0]) for model in models}) < 2 or any(r.pairing for r in runs):
        return None
    index = np.flatnonzero(~np.any([run.right for run in runs if run.right is not None], axis=0))
    answers = [_answers(run, index) for run in runs]
    same = np.all([(own == answers[0]).all(axis=tuple(range(1, own.ndim))) for own in answers], axis=0)
    if answers[0].ndim == 1:
        same &= answers[0] != ("" if runs[0].predicted is None else len(classes))
    index, said = index[same], answers[0][same]
    stated = [confidence for run in runs if (confidence := run.confidence(index)) is not None]
    confidence = np.mean(stated, axis=0) if stated else np.zeros(len(index))
    items, listed = runs[0].items, []
    for at in np.argsort(-confidence, kind="stable")[:SUSPECTS]:
        item = int(index[at])
        if runs[0].predicted is None:
            truth, answer = " or ".join(parts(items.given.names[items.given.codes[item]])), str(said[at])
        else:
            truth, answer = _named(items.truth[item], classes), _named(said[at], classes)
        listed.append(Suspect(identity.name_of(item), truth, answer, float(confidence[at]) if stated else None))
    return Suspects(len(index), listed)


def _answers(run: Outcome, index: Array) -> Array:
    if run.predicted is not None:
        predicted: Array = run.predicted[index]
        return predicted
    assert run.answers is not None
    return np.array([tidy(run.answers.names[code]) for code in run.answers.codes[index]], object)


def _named(answer: Array, classes: Sequence[str]) -> str:
    if answer.ndim == 0:
        return classes[int(answer)]
    return ", ".join(names_where(classes, answer[: len(classes)])) or "no label"
