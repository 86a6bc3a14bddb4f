"""A table with a row per item: the truth, and each model's prediction."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from reportgen.core.arrays import Array
from reportgen.core.items.class_scores import ClassScores
from reportgen.core.items.vocabulary import Vocabulary
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import Categorical, Split
from reportgen.records import Record


class RunAnswers(Record):
    """One run's predictions for the table's items. A field is None if the run lacks it."""

    model: str
    predicted: Array | None  # Indices into the table's vocabulary.
    is_correct: Array | None
    confidence: Array | None
    scores: ClassScores | None = None


class ItemTable(Record):
    rows: Array
    ids: Collection[Any] | None
    vocabulary: Vocabulary
    truth: Array
    weights: Array | None
    slices: Mapping[str, Categorical]
    answers: Sequence[RunAnswers]

    def __len__(self) -> int:
        return len(self.rows)


def table_of(split: Split, classes: Sequence[str], runs: Sequence[tuple[str, Outcome]], index: Array) -> ItemTable:
    """Return the table of the items at `index`, with the predictions of the given runs."""
    identity, vocabulary = split.identity, Vocabulary(runs[0][1].setup.task, classes)
    return ItemTable(
        rows=identity.rows_of(index),
        ids=identity.ids_of(index) if identity.ids_of else None,
        vocabulary=vocabulary,
        truth=vocabulary.truths(split.items, index),
        weights=split.items.weighting.take(index).weights,
        slices={column: slicing.values.take(index) for column, slicing in split.slices.items()},
        answers=[
            RunAnswers(
                name,
                vocabulary.answers(run, index),
                None if run.is_correct is None else run.is_correct[index],
                run.confidence(index),
            )
            for name, run in runs
        ],
    )
