"""Where to cut a score: at a given number, or by a rule that is solved on data."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.core.outcomes.sweep import Sweep, best_cut
from reportgen.errors import InputError

NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d*)?|\.\d+)(?:e-\d+|e\+?[01]?\d)?"  # Never infinite.
TOLERANCE = 1e-13  # 1 − 0.9 is not quite 0.1 in floating point.
Goal = Literal["fixed", "max-f1", "cost", "recall", "precision", "fpr", "top", "top-share"]
BOUNDS: dict[str, Goal] = {
    **dict.fromkeys(("recall>=", "sensitivity>=", "tpr>="), "recall"),
    **dict.fromkeys(("precision>=", "ppv>="), "precision"),
    **dict.fromkeys(("fpr<=", "false_positive_rate<="), "fpr"),
}


@dataclass(frozen=True)
class Threshold:
    values: Array  # One per score column.
    chosen_on: str | None = None  # The split on whose labels a rule was solved.
    unreached: tuple[int, ...] = ()  # Columns where no threshold met the rule.
    gap: tuple[Array, Array] | None = None  # The scores on either side of each value, where it was solved.


@dataclass(frozen=True)
class ThresholdRule:
    text: str
    goal: Goal
    numbers: tuple[float, ...] = ()

    @property
    def uses_labels(self) -> bool:
        """Such a rule is solved on one split for all, and flatters the model there."""
        return self.goal not in ("fixed", "top", "top-share")

    def solve(self, sweep: Sweep, *, are_probabilities: bool) -> tuple[float, bool]:
        """The threshold, halfway between neighbouring scores, and whether it meets the rule. Ties go to the highest."""
        if not len(sweep.steps):
            return 0.5, False
        if self.uses_labels and not sweep.positives:
            return 0.5 if are_probabilities else float(sweep.steps[-1]), False
        merit, slack = self._merit_and_slack(sweep)
        cut = best_cut(np.where(slack >= min(-TOLERANCE, slack.max()), merit, -np.inf))
        return sweep.threshold_of(cut, are_probabilities=are_probabilities), bool(slack[cut] >= -TOLERANCE)

    def _merit_and_slack(self, sweep: Sweep) -> tuple[Array, Array]:
        """For each cut: what the rule wants most of, and by how far the cut is within the rule's bound."""
        hits, alarms, total = sweep.hits, sweep.alarms, sweep.weighting.total
        flagged, unbounded = hits + alarms, np.zeros(len(hits))
        match self.goal:
            case "max-f1":
                return hits / (flagged + sweep.positives), unbounded
            case "cost":
                return -sweep.costs.sum(axis=0), unbounded
            case "recall":
                return unbounded, hits / sweep.positives - self.numbers[0]
            case "precision":
                return hits, divide(hits, flagged) - self.numbers[0]
            case "fpr":
                return hits, self.numbers[0] - divide(alarms, total - sweep.positives)
            case _:
                return flagged, self.numbers[0] / (total if self.goal == "top" else 1) - flagged / total


def parse_threshold(text: str) -> ThresholdRule:
    """The prices of `cost:` are read with the files, whose columns they may name."""
    rule = "".join(text.lower().split())
    if re.fullmatch(rf"{NUMBER}%", rule):
        return ThresholdRule(text, "fixed", (float(Decimal(rule[:-1]) / 100),))
    if re.fullmatch(rf"{NUMBER}(,{NUMBER})*", rule):
        return ThresholdRule(text, "fixed", tuple(map(float, rule.split(","))))
    if rule == "max-f1":
        return ThresholdRule(text, "max-f1")
    if rule == "min-cost" or rule.startswith("cost:"):
        return ThresholdRule(text, "cost")
    if match := re.fullmatch(rf"(top:|[a-z_]+[<>]=)({NUMBER})(%?)", rule):
        head, number = match[1], float(match[2]) / (100 if match[3] else 1)
        if head == "top:" and number > 0 and not (match[3] and number > 1):
            return ThresholdRule(text, "top-share" if match[3] else "top", (number,))
        if head == "specificity>=" and 0 < number <= 1:
            return ThresholdRule(text, "fpr", (1 - number,))
        if head in BOUNDS and (0 <= number < 1 if BOUNDS[head] == "fpr" else 0 < number <= 1):
            return ThresholdRule(text, BOUNDS[head], (number,))
    is_eaten = rule in (head[:-2] for head in (*BOUNDS, "specificity>="))
    raise InputError(
        f"--threshold {text!r} is not understood. Give a number, max-f1, min-cost, top:500, top:1%, 'recall>=0.9', "
        "'precision>=0.9', 'specificity>=0.99' or 'fpr<=0.01'."
        + " The shell takes > and < for redirections, so quote it."
        * is_eaten
    )
