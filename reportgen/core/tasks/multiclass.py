"""Multiclass classification."""

import numpy as np

from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.score_summary import ScoreSummary, reduce_block
from reportgen.core.scores import Scores
from reportgen.core.study import Run
from reportgen.core.tasks.task import SingleLabel
from reportgen.records import replace


class Multiclass(SingleLabel):
    """Any number of classes, none of which is singled out as positive."""

    name = "multiclass"
    default_metrics = ("accuracy", "hierarchical_f1", "macro_f1", "mcc", "log_loss")
    ranks_classes = True

    def score(self, outcome: Outcome, run: Run) -> Outcome:
        truth = outcome.items.truth
        if run.scores is not None:
            outcome = _with_matrix(outcome, run.scores)
        elif run.ranked is not None:
            found = run.ranked == truth[:, None]
            rank_depth = found.shape[1]
            outcome = replace(outcome, rank=np.where(found.any(1), found.argmax(1), rank_depth), rank_depth=rank_depth)
        if outcome.y_prob is None and run.confidence is not None:
            outcome = replace(outcome, y_prob=run.confidence, y_true=outcome.is_correct)
        return outcome


def _with_matrix(outcome: Outcome, scores: Scores) -> Outcome:
    summary = ScoreSummary(*scores.per_item(outcome.setup.workers, reduce_block, outcome.items.truth))
    tied = summary.top_is_tied & (outcome.predicted is None)
    for k in outcome.setup.top_k:
        if k > 1:
            tied |= (summary.tie[:, 0] < k) & (summary.tie[:, 1] >= k)
    outcome = replace(
        outcome,
        predicted=summary.top if outcome.predicted is None else outcome.predicted,
        rank=summary.rank,
        rank_depth=scores.width,
        tied=tied,
        ties_only_in_top_k=not (tied & summary.top_is_tied).any(),
        overruled=None if outcome.predicted is None else (outcome.predicted != summary.top) & ~summary.top_is_tied,
        scores=replace(scores, normalisers=summary.normalisers) if scores.kind == "logits" else scores,
    )
    if scores.kind == "raw":
        return outcome
    return replace(
        outcome,
        y_prob=summary.top_probability,
        y_true=summary.rank == 0,
        true_score=summary.true_probability,
        squares=summary.squares,
    )
