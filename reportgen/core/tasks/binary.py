"""Binary classification."""

from functools import partial

import numpy as np
from scipy.special import expit

from reportgen.core.arrays import Array
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.scores import InMemory, Scores
from reportgen.core.study import Run
from reportgen.core.tasks.task import SingleLabel
from reportgen.records import replace


class Binary(SingleLabel):
    """Two classes, of which one is positive."""

    name = "binary"
    default_metrics = ("accuracy", "precision", "recall", "f1", "roc_auc", "mcc", "average_precision")
    has_positive_class = True
    has_thresholds = True

    def score(self, outcome: Outcome, run: Run) -> Outcome:
        """Reduce every kind of output to one score per item, that of the positive class."""
        setup, scores = outcome.setup, run.scores
        y_true = outcome.positives[:, 0]
        margin: list[Array] = []
        if scores is None:
            if run.confidence is None or run.predicted is None:
                return outcome
            confidence = np.where(run.predicted == setup.classes, 0.5, run.confidence)
            rest = (1 - confidence).round(15)  # Rounding makes 1 − 0.7 equal to 0.3.
            score = np.where(run.predicted == setup.positive, confidence, rest)
        elif scores.width == 1 and scores.kind != "logits":
            score = scores.read()[:, 0]
        else:
            score, other, *margin = scores.per_item(setup.workers, partial(_two_sides_block, int(setup.positive == 1)))
            outcome = outcome if scores.kind == "raw" else replace(outcome, true_score=np.where(y_true, score, other))
        raw = scores is not None and scores.kind == "raw"
        ranked = Scores(InMemory(score[:, None]), "raw" if raw else "probabilities")
        outcome = replace(outcome, scores=Scores(InMemory(margin[0][:, None]), "logits") if margin else ranked)
        outcome = outcome if raw else replace(outcome, y_prob=score, y_true=y_true)
        if run.predicted is not None or scores is None:
            overruled = (
                None if raw or scores is None else np.where(run.predicted == setup.positive, score < 0.5, score > 0.5)
            )
            return replace(outcome, overruled=overruled)
        halfway = Threshold(np.array([0.5]))
        if scores.width == 1:
            return outcome if raw else outcome.cut_at(halfway)
        later_wins = score > other if setup.positive == 1 else other > score
        return replace(
            outcome, predicted=later_wins.view(np.int8), tied=score == other, threshold=None if raw else halfway
        )


def _two_sides_block(positive: int, block: Scores) -> tuple[Array, ...]:
    """Return the scores of the positive and the negative class. For logits, return probabilities and the log-odds."""
    values = block.read()
    score, other = (values[:, 0], np.zeros(1)) if block.width == 1 else (values[:, positive], values[:, 1 - positive])
    if block.kind != "logits":
        return score, other
    margin = np.subtract(score, other, dtype=np.float64)
    return expit(margin), expit(-margin), margin
