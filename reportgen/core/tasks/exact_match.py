"""Free-text answers."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.outcomes.answers import commonest_answer, matches
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.study import Categorical, Items, Run
from reportgen.core.tasks.task import Task
from reportgen.records import replace


class ExactMatch(Task):
    """Answers that are correct if they match a reference, or that come already graded."""

    name = "exact-match"
    default_metrics = ("accuracy",)
    has_classes = False
    has_free_text = True

    def score(self, outcome: Outcome, run: Run) -> Outcome:
        if run.grade is None and run.answers is not None:
            return replace(outcome, grade=matches(outcome.items.given, run.answers))
        return outcome

    def majority(self, items: Items, classes: Sequence[str]) -> tuple[str, Run] | None:
        label = commonest_answer(items.given, items.weighting)
        return (label, Run("", answers=Categorical(np.zeros(len(items), np.int8), [label]))) if label else None
