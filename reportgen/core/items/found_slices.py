"""A search for slices on which a model performs poorly, or worse than its baseline.

Candidate slices are found on a random half of the items and tested on the other half.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.core.arrays import Array, mean_of
from reportgen.core.items.proposals import Condition, meets, propose
from reportgen.core.metrics import METRICS, Metric
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import Difference, unpaired
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.standard import holm
from reportgen.core.study import Features, Items, Slicing
from reportgen.core.tasks import EXACT_MATCH
from reportgen.records import Record, replace

ACCURACY = METRICS["accuracy"]
MOST_MODELS = 5
PROPOSING_ITEMS = 100_000
SAMPLE = 5_000  # The number of items on which a column is compared with the models' outputs.
FLAGS = {"0", "1", "true", "false", "yes", "no"}


class FoundSlice(Record):
    """A confirmed slice. Its metrics use all its items, so the search makes them slightly too extreme."""

    model: str
    conditions: Sequence[Condition]
    where: Mapping[str, str]  # The conditions as text, by column.
    items: int
    metrics: Mapping[str, Estimate]
    change: Mapping[str, Difference]  # From the baseline.
    here: Estimate  # The accuracy on the slice, or its change if there is a baseline.
    elsewhere: Estimate  # The same on the other items.
    p_adjusted: float


class SliceSearch(Record):
    models: Sequence[str]
    baseline: str | None
    columns: Sequence[str]
    outputs: Sequence[str]  # These two are the columns that were left out, as in `Features`.
    unfit: Sequence[str]
    found: Sequence[FoundSlice]  # Strongest evidence first.


def search_slices(
    models: Sequence[Model], features: Features, metrics: Sequence[Metric], settings: Settings
) -> SliceSearch:
    """Search for slices. Holm's correction covers all models' candidates, and Bonferroni's a suite's data sets."""
    judged = [model for model in models if all(run.is_correct is not None for run in model.runs)]
    baseline = next((model for model in judged if model.name == settings.baseline and len(judged) > 1), None)
    searched = [model for model in judged if model is not baseline][:MOST_MODELS]
    outputs = [
        name for name, column in features.columns.items() if any(_is_output(column, m.runs[0]) for m in searched)
    ]
    columns = {name: column for name, column in features.columns.items() if name not in outputs}
    codes, confidence = {name: column.values.codes for name, column in columns.items()}, settings.confidence
    proposing, confirming = _halves(models[0].items)
    trials = []
    for model in models[0].runs[0].setup.workers.track("Searching", searched, len(searched)) if columns else ():
        subject = _Subject(_graded(model), baseline and _graded(baseline), confidence)
        weights = model.items.weighting.take(proposing).times(np.ones(len(proposing)))
        proposals = propose(columns, proposing, subject.losses(proposing), weights)
        trials += [(p, model, subject, proposal) for proposal, p in subject.confirm(proposals, codes, confirming)]

    found, covered = [], {model.name: np.zeros(len(model.items), bool) for model in searched}
    for p, (_, model, subject, conditions) in zip(holm([p for p, *_ in trials]), trials, strict=True):
        if (p := p * max(1, settings.suite_size)) >= 1 - confidence:
            continue
        is_in = meets(conditions, codes)
        here, elsewhere = (subject.score(np.flatnonzero(flags)) for flags in (is_in, ~is_in))
        is_worse = (here.value or 0) < min(elsewhere.value or 0, 0 if baseline else 1)
        if is_worse and covered[model.name][is_in].mean() <= 0.5:
            covered[model.name] |= is_in
            part, where = model.take(index := np.flatnonzero(is_in)), _in_words(conditions, columns)
            before = baseline and baseline.take(index)
            estimates = {metric.key: part.estimate(metric, confidence) for metric in metrics}
            change = {m.key: gap for m in metrics if before and (gap := part.minus(before, m, confidence))}
            found.append(FoundSlice(model.name, conditions, where, len(index), estimates, change, here, elsewhere, p))
    found.sort(key=lambda part: part.p_adjusted)
    names = [model.name for model in searched]
    return SliceSearch(
        names, baseline.name if baseline else None, list(columns), [*features.outputs, *outputs], features.unfit, found
    )


class _Subject(Record):
    """The quantity that is tested: a model's accuracy, or its change from the baseline's accuracy."""

    model: Model
    baseline: Model | None
    confidence: float

    def losses(self, index: Array) -> Array:
        ours, theirs = (
            mean_of([run.grade[index].astype(float) for run in model.runs if run.grade is not None]) if model else 1
            for model in (self.model, self.baseline)
        )
        return np.subtract(theirs, ours)

    def score(self, index: Array) -> Estimate:
        if self.baseline is None:
            return self.model.take(index).estimate(ACCURACY, self.confidence)
        gap = self.model.take(index).minus(self.baseline.take(index), ACCURACY, self.confidence)
        return Estimate(gap.value, gap.low, gap.high) if gap else Estimate(None)

    def confirm(
        self, proposals: Sequence[tuple[Condition, ...]], codes: Mapping[str, Array], index: Array
    ) -> Iterator[tuple[tuple[Condition, ...], float]]:
        """Yield each candidate with its p-value for being worse than the remaining items, and than any baseline."""
        for conditions in proposals:
            is_in = meets(conditions, {condition.column: codes[condition.column][index] for condition in conditions})
            if is_in.all() or not is_in.any():
                continue
            here, index = self.score(index[is_in]), index[~is_in]
            rivals = [self.score(index), *[Estimate(0, 0, 0)] * (self.baseline is not None)]
            gaps = (unpaired(here, rival, self.confidence) for rival in rivals)
            yield conditions, max(gap.p_value if gap and gap.value < 0 else 1 for gap in gaps)


def _graded(model: Model) -> Model:
    """Return the model with only each item's grade, so that taking subsets is cheap."""
    grades = (run.grade if run.has_partial_credit else run.is_correct for run in model.runs)
    setup, items = replace(model.runs[0].setup, task=EXACT_MATCH), model.items
    bare = replace(items, truth=items.given.codes, costs=None, is_stratified=False)
    return Model(
        model.name,
        [Outcome(setup, bare, grade=grade).in_folds_of(run) for grade, run in zip(grades, model.runs, strict=True)],
    )


def _halves(items: Items) -> tuple[Array, Array]:
    """Split the items into those that propose slices and those that test them. A group stays on one side."""
    units = len(items.groups.names) if items.groups else len(items)
    draws = np.random.default_rng(0).permutation(units) < units * min(0.5, PROPOSING_ITEMS / len(items))
    proposes = draws[items.groups.codes] if items.groups else draws
    return np.flatnonzero(proposes), np.flatnonzero(~proposes)


def _is_output(column: Slicing, run: Outcome) -> bool:
    """Return whether a column only repeats the truth, or a run's predictions, correctness or confidence."""
    index = np.unique(np.linspace(0, len(run.items) - 1, SAMPLE, dtype=np.int64))
    codes = column.values.codes[index]
    are_flags = {name.lower() for name in column.values.names} <= FLAGS
    labels = [run.items.given.codes, run.predicted, run.is_correct if are_flags else None]
    if any(_is_renaming(codes, values[index]) for values in labels if values is not None and values.ndim == 1):
        return True
    probabilities = [
        run.confidence(index),
        run.true_probability(index),
        None if run.y_prob is None else run.y_prob[index],
    ]
    return bool(column.edges) and any(
        _rank_correlation(codes, values) > 0.9 for values in probabilities if values is not None
    )


def _is_renaming(a: Array, b: Array) -> bool:
    pairs = a.astype(np.int64) * (int(b.max()) + 1) + b
    return len(np.unique(pairs)) == len(np.unique(a)) == len(np.unique(b))


def _rank_correlation(a: Array, b: Array) -> float:
    """Return the absolute value of Spearman's rank correlation."""
    ranks = [np.sort(values).searchsorted(values) + np.sort(values).searchsorted(values, "right") for values in (a, b)]
    return abs(float(np.corrcoef(np.array(ranks))[0, 1])) if all(np.ptp(values) for values in ranks) else 0.0


def _in_words(conditions: Sequence[Condition], columns: Mapping[str, Slicing]) -> dict[str, str]:
    return {column: _values(columns[column], first, last) for column, first, last in conditions}


def _values(column: Slicing, first: int, last: int) -> str:
    names, edges = column.values.names, column.edges
    if first == last:
        return names[first]
    if not edges:
        return f"{names[first]} to {names[last]}"
    ends = [f"over {edges[first - 1]}"] if first else []
    return ", ".join(ends + ([f"up to {edges[last]}"] if last < len(edges) else [])) or "not empty"
