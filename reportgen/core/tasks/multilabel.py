"""Multi-label classification."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import names_where
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.study import Items, Run, split_joined
from reportgen.core.tasks.task import Task
from reportgen.records import replace


class Multilabel(Task):
    """Any number of labels per item, each decided on its own."""

    name = "multilabel"
    default_metrics = ("macro_f1", "micro_f1", "accuracy", "hamming_loss", "average_precision")
    class_metric = "f1"  # Recall would not reveal a false positive label.
    class_nouns = ("label", "labels")
    has_label_sets = True
    has_thresholds = True

    def score(self, outcome: Outcome, run: Run) -> Outcome:
        outcome = replace(outcome, scores=run.scores)
        if run.predicted is not None or run.scores is None or run.scores.kind == "raw":
            return outcome
        return outcome.cut_at(Threshold(np.full(outcome.setup.classes, 0.5)))

    def majority(self, items: Items, classes: Sequence[str]) -> tuple[str, Run]:
        given = items.given
        counts = items.weighting.masses(given.codes, len(given.names))
        code = min(
            np.flatnonzero(counts == counts.max()).tolist(), key=lambda code: sorted(split_joined(given.names[code]))
        )
        flags = items.truth[(given.codes == code).argmax()]
        predicted = np.broadcast_to(np.append(flags, False), (len(items), len(flags) + 1))
        return "|".join(names_where(classes, flags)), Run("", predicted)
