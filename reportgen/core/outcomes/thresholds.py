"""Threshold rules, how each is solved on a column of scores, and the thresholds that result."""

from typing import Literal

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.sweep import ThresholdSweep, are_best
from reportgen.records import Record

TOLERANCE = 1e-13  # 1 − 0.9 is not quite 0.1 in floating point.
Goal = Literal["fixed", "max-f1", "cost", "recall", "precision", "fpr", "top", "top-share"]


class Threshold(Record):
    """The thresholds of one run."""

    values: Array  # One per score column.
    chosen_on: str | None = None  # The split on whose labels a rule was solved.
    unreached: tuple[int, ...] = ()  # Columns where no threshold met the rule.
    gap: tuple[Array, Array] | None = None  # The scores on either side of each value, where it was solved.
    by_period: Array | None = None  # (periods, columns) under a capacity per period. These then decide.
    folds: int = 0  # The number of folds in which the decisions were cross-fitted, if they were.


class ThresholdRule(Record):
    """A parsed value of `--threshold`."""

    text: str
    goal: Goal
    numbers: tuple[float, ...] = ()
    limit: "ThresholdRule | None" = None  # A capacity that the thresholds of this rule must respect.
    period: str = ""  # The column for each of whose values the capacity holds, such as a day.

    @property
    def uses_labels(self) -> bool:
        """Return whether the rule is optimistic on the items that it is solved on."""
        return self.goal not in ("fixed", "top", "top-share")

    @property
    def capacity(self) -> "ThresholdRule | None":
        """Return the part of the rule that limits the number of flagged items."""
        return self if self.goal in ("top", "top-share") else self.limit

    @property
    def has_one_value(self) -> bool:
        """Return whether there is a single threshold to deploy, which a capacity per period alone does not give."""
        return self.uses_labels or not self.period

    def solve(self, sweep: ThresholdSweep, *, are_probabilities: bool, lowest: float = -np.inf) -> tuple[float, bool]:
        """Return the best threshold from `lowest` up, and whether it meets the rule.

        It lies halfway between two neighbouring scores, unless that is below `lowest`.
        """
        if not len(sweep.steps):
            return max(0.5, lowest), False
        if self.uses_labels and not sweep.positives:
            return max(0.5 if are_probabilities else float(sweep.steps[-1]), lowest), False
        merit, slack = self._merit_and_slack(sweep)
        slack[: int(sweep.cut_at(np.array(lowest)))] = -np.inf
        best = np.flatnonzero(are_best(np.where(slack >= min(-TOLERANCE, slack.max()), merit, -np.inf)))
        cut = _undominated(best, sweep) if self.uses_labels else int(best[-1])
        value = sweep.threshold_of(cut, are_probabilities=are_probabilities)
        return max(value, lowest), bool(slack[cut] >= -TOLERANCE)

    def _merit_and_slack(self, sweep: ThresholdSweep) -> tuple[Array, Array]:
        """Return, for each cut, the quantity that the rule maximizes and the margin by which it meets its bound."""
        tp, fp, total = sweep.tp, sweep.fp, sweep.weighting.total
        flagged, unbounded = tp + fp, np.zeros(len(tp))
        match self.goal:
            case "max-f1":
                return tp / (flagged + sweep.positives), unbounded
            case "cost":
                return -sweep.costs.sum(axis=0), unbounded
            case "recall":
                return -fp, tp / sweep.positives - self.numbers[0]
            case "precision":
                return tp, divide(tp, flagged) - self.numbers[0]
            case "fpr":
                return tp, self.numbers[0] - divide(fp, total - sweep.positives)
            case _:
                allowed = self.numbers[0] * (1 if self.goal == "top" else total)
                return flagged, divide(allowed - flagged, total)


def _undominated(cuts: Array, sweep: ThresholdSweep) -> int:
    """Return the cut, among equally good ones, with the fewest false positives, and then the most true positives."""
    cuts = cuts[sweep.fp[cuts] == sweep.fp[cuts[-1]]]
    return int(cuts[sweep.tp[cuts] == sweep.tp[cuts[0]]][-1])
