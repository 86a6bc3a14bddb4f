"""The errors of a sequence labelling model: by kind, by entity type, and in example sentences."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.model import Model
from reportgen.core.outcomes.alignment import CORRECT, KINDS, SPURIOUS, WRONG_TYPE, Alignment
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import Split
from reportgen.core.tagging import Entities
from reportgen.records import Record

EXAMPLES = 2_400  # Over all the cells of all models.
MOST_PER_CELL, PER_KIND = 40, 2
EXAMPLE_MODELS = 12
MATRIX_TYPES = 20
CONTEXT = 10  # Tokens on either side of an example's entity.
LONGEST_EXAMPLE = 80  # Tokens.

Span = tuple[int, int, int]  # Start, stop and type.


class SpanExample(Record):
    """The part of a sentence around one entity."""

    name: str  # The sentence's id, or else its number in the test set.
    kind: int
    first: int  # The position of the part's first token in the sentence.
    length: int  # The number of tokens in the whole sentence.
    tokens: Sequence[str]
    true: Sequence[Span]  # Positions count from the start of the part.
    predicted: Sequence[Span]
    focus: tuple[int, int]


class SpanErrors(Record):
    """Counts are weighted, and summed over runs. Examples are from the first run."""

    counts: Mapping[str, float]  # By kind.
    gains: Mapping[str, float]  # By kind of error, the rise in micro F1 if all errors of that kind were corrected.
    confusion: Mapping[tuple[int, int], float]  # By true and predicted type. The index past the last is no entity.
    window: Sequence[int]  # The types that the confusion matrix shows.
    by_cell: Mapping[tuple[int, int], Sequence[SpanExample]]
    cell_sizes: Mapping[tuple[int, int], int]  # The first run's entities in each cell.
    by_kind: Sequence[SpanExample]


class EntityRows(NamedTuple):
    """Every true entity, and then every predicted entity whose boundaries match no true one."""

    start: Array
    stop: Array
    sentence: Array
    cell: Array  # True type × (types + 1) + predicted type.
    kind: Array
    is_counted: Array  # Whether it counts toward its kind. A prediction that overlaps a true entity does not.


def span_errors(model: Model, split: Split, models: int) -> SpanErrors | None:
    """Summarize a model's errors, or return None if the task has no spans. `models` share the budget of examples."""
    runs = [(run, run.alignment) for run in model.runs if run.alignment]
    if not runs:
        return None
    size, weighting = model.runs[0].setup.classes + 1, model.items.weighting
    by_run = [_entries(alignment, size) for _, alignment in runs]
    pooled = EntityRows(*map(np.concatenate, zip(*by_run, strict=True)))
    counted = weighting.take(pooled.sentence[pooled.is_counted]).masses(pooled.kind[pooled.is_counted], len(KINDS))
    cells, index = np.unique(pooled.cell, return_inverse=True)
    masses = weighting.take(pooled.sentence).masses(index, len(cells))
    is_error = cells // size != cells % size
    errors = sum(np.bincount(side, masses * is_error, size) for side in np.divmod(cells, size))
    window = sorted(np.argsort(-np.asarray(errors)[:-1], kind="stable")[:MATRIX_TYPES].tolist())
    budget = int(EXAMPLES * model.runs[0].setup.budget_share) // min(models, EXAMPLE_MODELS)
    by_cell, sizes = _cell_samples(by_run[0], [*window, size - 1], size, budget)
    return SpanErrors(
        counts=dict(zip(KINDS, counted.tolist(), strict=True)),
        gains=dict(zip(KINDS[1:], np.mean([_gains(*run) for run in runs], axis=0).tolist(), strict=True)),
        confusion={divmod(cell, size): mass for cell, mass in zip(cells.tolist(), masses.tolist(), strict=True)},
        window=window,
        by_cell={cell: _examples(*runs[0], by_run[0], chosen, split) for cell, chosen in by_cell.items()},
        cell_sizes=sizes,
        by_kind=_examples(*runs[0], by_run[0], _kind_samples(by_run[0]), split),
    )


def _entries(alignment: Alignment, size: int) -> EntityRows:
    true, predicted, (ours, theirs, kinds) = alignment.true, alignment.predicted, alignment.overlaps
    predicted_type, is_exact = np.full(len(true.type), size - 1), kinds <= WRONG_TYPE
    predicted_type[ours[is_exact]] = predicted.type[theirs[is_exact]]
    extra = alignment.predicted_kinds > WRONG_TYPE
    return EntityRows(
        np.concatenate([true.start, predicted.start[extra]]),
        np.concatenate([true.stop, predicted.stop[extra]]),
        np.concatenate([true.sentence, predicted.sentence[extra]]),
        np.concatenate([true.type * size + predicted_type, (size - 1) * size + predicted.type[extra]]),
        np.concatenate([alignment.true_kinds, alignment.predicted_kinds[extra]]),
        np.concatenate([np.ones(len(predicted_type), bool), alignment.predicted_kinds[extra] == SPURIOUS]),
    )


def _gains(run: Outcome, alignment: Alignment) -> list[float]:
    """Correct each kind of error in turn: its true entities replace the predictions that overlap them."""
    true, predicted = (run.weighting.take(side.sentence) for side in (alignment.true, alignment.predicted))
    correct, entities = true.sum(alignment.true_kinds == CORRECT), true.total + predicted.total
    (ours, theirs, _), gains = alignment.overlaps, []
    for kind in range(CORRECT + 1, len(KINDS)):
        added, removed = (
            true.sum(alignment.true_kinds == kind),
            (alignment.predicted_kinds == kind) & (kind == SPURIOUS),
        )
        removed[theirs[alignment.true_kinds[ours] == kind]] = True
        after = divide(2 * (correct + added), entities + added - predicted.sum(removed))
        gains.append(float(after - divide(2 * correct, entities)))
    return gains


def _sample(index: Array, count: int) -> Array:
    chosen: Array = np.random.default_rng(0).choice(index, min(count, len(index)), replace=False)
    return np.sort(chosen)


def _cell_samples(
    entries: EntityRows, shown: Sequence[int], size: int, budget: int
) -> tuple[dict[tuple[int, int], Array], dict[tuple[int, int], int]]:
    """Return a random sample of each cell's entries, as large as the budget allows, and each cell's size."""
    order = np.argsort(entries.cell, kind="stable")
    cells, starts = np.unique(entries.cell[order], return_index=True)
    found = zip((divmod(cell, size) for cell in cells.tolist()), np.split(order, starts[1:]), strict=False)
    members = {cell: index for cell, index in found if set(cell) <= set(shown)}
    sizes = {cell: len(index) for cell, index in members.items()}
    fitting = (most for most in range(MOST_PER_CELL, 0, -1) if np.minimum([*sizes.values()], most).sum() <= budget)
    most = next(fitting, 1)
    return {cell: _sample(index, most) for cell, index in members.items()}, sizes


def _kind_samples(entries: EntityRows) -> Array:
    errors = (np.flatnonzero(entries.is_counted & (entries.kind == kind)) for kind in range(CORRECT + 1, len(KINDS)))
    return np.concatenate([_sample(index, PER_KIND) for index in errors])


def _examples(
    run: Outcome, alignment: Alignment, entries: EntityRows, chosen: Array, split: Split
) -> list[SpanExample]:
    assert run.tagging is not None
    sentences, examples = entries.sentence[chosen], []
    texts = split.tokens(sentences) if split.tokens else [[]] * len(sentences)
    names = split.identity.names_of(sentences) if split.identity.ids_of else sentences + 1
    for entry, sentence, text, name in zip(chosen.tolist(), sentences.tolist(), texts, names, strict=True):
        begin, end = run.tagging.offsets[sentence : sentence + 2].tolist()
        start, stop = int(entries.start[entry]), int(entries.stop[entry])
        low, high = max(begin, start - CONTEXT), min(end, stop + CONTEXT, start + LONGEST_EXAMPLE)
        words = text if len(text) == end - begin else [str(position + 1) for position in range(end - begin)]
        true, predicted = (_within(side, low, high) for side in (alignment.true, alignment.predicted))
        part, focus = words[low - begin : high - begin], (start - low, stop - low)
        examples.append(
            SpanExample(str(name), int(entries.kind[entry]), low - begin, end - begin, part, true, predicted, focus)
        )
    return examples


def _within(entities: Entities, low: int, high: int) -> list[Span]:
    """Return the entities that have a token in a range. They may reach beyond it."""
    part = slice(entities.stop.searchsorted(low, "right"), entities.start.searchsorted(high, "left"))
    columns = entities.start[part] - low, entities.stop[part] - low, entities.type[part]
    return list(zip(*(column.tolist() for column in columns), strict=True))
