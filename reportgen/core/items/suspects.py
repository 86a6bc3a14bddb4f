"""Labels that may be incorrect: those for which an ensemble of the models most strongly prefers another label."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from reportgen.core.arrays import Array, largest_where
from reportgen.core.items.vocabulary import Vocabulary
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import SplitIdentity
from reportgen.records import Record

LISTED = 200
SHORTLIST = 5_000
MOST_RUNS = 40
SAMPLE = 50_000  # The number of items on which two runs' errors are compared.
MOST_ERROR = 0.2  # If the best model's error rate is higher, a suspected label is far more likely to be a model error.


class SuspectedLabel(Record):
    item: int
    row: int
    id: str | None
    truth: str
    suggested: str
    suspicion: float


class Ensemble(Record):
    """The runs that vote on the labels, and each run's share of the vote."""

    runs: Sequence[Outcome]
    shares: Array
    classes: Sequence[str]

    def suspicion_of(self, index: Array) -> tuple[Array, Array, Sequence[str]]:
        """Return each item's suspicion, the best-supported other label as an index into the names or -1, and the names.

        A run supports a label with its probability, or with a whole vote if it has none. Suspicion is the other label's
        support minus the given label's, rescaled to lie between 0 and 1.
        """
        vocabulary, given = Vocabulary(self.runs[0].setup.task, self.classes), np.zeros(len(index))
        places, answers, supports = [], [], []
        for run, share in zip(self.runs, self.shares, strict=True):
            assert run.is_correct is not None
            incorrect, confidence = np.flatnonzero(~run.is_correct[index]), _confidence(run, index)
            probability = run.true_probability(index)
            given += share * (confidence * run.is_correct[index] if probability is None else probability)
            places.append(incorrect)
            answers.append(np.asarray(vocabulary.answers(run, index[incorrect])))
            supports.append(share * confidence[incorrect])
        place, answer, support = map(np.concatenate, (places, answers, supports))
        names = vocabulary.names
        is_label = np.array([bool(name) or vocabulary.task.has_label_sets for name in names], bool)[answer]
        votes = (place * len(names) + vocabulary.normalized_numbers()[answer])[is_label]
        keys, which = np.unique(votes, return_inverse=True)
        totals = np.bincount(which, support[is_label], len(keys))
        rising = np.argsort(totals, kind="stable")  # Each item's best-supported label is assigned last, so it is kept.
        other, suggested = np.zeros(len(index)), np.full(len(index), -1)
        voted_items, label = np.divmod(keys[rising], max(1, len(names)))
        other[voted_items], suggested[voted_items] = totals[rising], label
        return ((1 + other - given) / 2).clip(0, 1).round(12), suggested, names


def _confidence(run: Outcome, index: Array) -> Array:
    confidence = run.confidence(index)
    return np.ones(len(index), np.float32) if confidence is None else confidence


def ensemble_of(models: Sequence[Model], classes: Sequence[str]) -> Ensemble | None:
    """Build the ensemble. A run's weight falls with its errors, and is shared with runs that make the same errors.

    Return None for a single run without probabilities, whose errors cannot be ranked.
    """
    runs = [run for model in models for run in model.runs if not run.pairing]
    runs = [run for run in runs if run.predicted is not None or run.answers is not None][:MOST_RUNS]
    if len(runs) < 2 and not any(run.y_prob is not None for run in runs):
        return None
    step = -(-len(runs[0].items) // SAMPLE)
    is_error = np.array([~run.is_correct[::step] for run in runs if run.is_correct is not None], np.float32)
    both = (is_error @ is_error.T).astype(np.float64) + 1  # Add one shared error, so that no run has zero errors.
    errors = both.diagonal()
    overlap = both / (errors[:, None] + errors - both)
    weights = 1 / errors / (overlap**2).sum(axis=1)
    return Ensemble(runs, weights / weights.sum(), classes)


def suspects_of(ensemble: Ensemble, identity: SplitIdentity) -> list[SuspectedLabel]:
    """Return the suspected labels, most likely first. They are drawn from the ensemble's most confident errors."""
    runs, correct_by_run = ensemble.runs, [run.is_correct for run in ensemble.runs if run.is_correct is not None]

    def against_label(index: Array) -> Array:
        signs = (1 - 2 * correct[index].view(np.int8) for correct in correct_by_run)
        votes = zip(runs, signs, ensemble.shares.astype(np.float32), strict=True)
        return np.asarray(sum(sign * share * _confidence(run, index) for run, sign, share in votes))

    index = np.sort(largest_where(~reduce(np.logical_and, correct_by_run), against_label, SHORTLIST))
    suspicion, suggested, names = ensemble.suspicion_of(index)
    places = np.flatnonzero(suggested >= 0)
    places = places[np.argsort(-suspicion[places], kind="stable")[:LISTED]]
    items, vocabulary = index[places], Vocabulary(runs[0].setup.task, ensemble.classes)
    truths = vocabulary.truths(runs[0].items, items)
    ids = identity.names_of(items) if identity.ids_of else [None] * len(items)
    return [
        SuspectedLabel(
            int(item), int(row), item_id, vocabulary.names[truth], names[suggested[place]], float(suspicion[place])
        )
        for item, row, item_id, truth, place in zip(items, identity.rows_of(items), ids, truths, places, strict=True)
    ]


def worth_reviewing(suspects: Sequence[SuspectedLabel], accuracy: float, majority: float) -> list[SuspectedLabel]:
    """Return the suspects whose other label has more support, if the best model is accurate enough to be trusted.

    Its error rate must be at most `MOST_ERROR`, and at most half that of the majority baseline.
    """
    is_strong = 1 - accuracy <= min(MOST_ERROR, (1 - majority) / 2) + 1e-12
    return [suspect for suspect in suspects if suspect.suspicion > 0.5] if is_strong else []
