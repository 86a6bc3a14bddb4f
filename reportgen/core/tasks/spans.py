"""Sequence labelling: named entities, chunks and slots."""

from collections.abc import Sequence

from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import Items, Run
from reportgen.core.tasks.task import Task
from reportgen.records import replace


class Spans(Task):
    """Sentences with any number of entities. An entity is correct if its type and both of its boundaries match."""

    name = "spans"
    default_metrics = ("micro_f1", "micro_precision", "micro_recall", "macro_f1")
    class_metric = "f1"
    class_nouns = ("entity type", "entity types")
    item_noun = "sentence"
    counted_nouns = ("entity", "entities")
    grades_items = False
    has_spans = True

    def score(self, outcome: Outcome, run: Run) -> Outcome:
        """Grade a sentence as correct if it has neither a false positive nor a false negative."""
        outcome = replace(outcome, tagging=run.tagging)
        assert outcome.alignment is not None
        return replace(outcome, grade=outcome.alignment.errors_per_sentence(len(outcome.items)).sum(axis=0) == 0)

    def majority(self, items: Items, classes: Sequence[str]) -> None:
        """Return no baseline, since tagging every token as O finds no entity."""
