"""Where to cut a score: at a given number, or by a rule that is solved on data."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.errors import InputError

NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d*)?|\.\d+)(?:e-\d+|e\+?[01]?\d)?"  # Never infinite.


@dataclass(frozen=True)
class Threshold:
    values: Array  # One per score column.
    chosen_on: str | None = None  # The split on which a rule was solved.
    unreached: tuple[int, ...] = ()  # Columns where no threshold met the rule.
    gap: tuple[Array, Array] | None = None  # The scores on either side of each value, where it was solved.


@dataclass(frozen=True)
class ThresholdRule:
    text: str
    goal: str  # fixed, max-f1, recall, precision or cost
    numbers: tuple[float, ...] = ()

    def solve(self, scores: Array, positive: Array, probabilities: bool) -> tuple[float, bool]:
        """The threshold, halfway between neighbouring scores, and whether it meets the rule. Ties go to the highest."""
        steps, own = np.unique(scores[np.isfinite(scores)]), np.sort(scores[positive])
        if not len(own) or not len(steps):
            return 0.5 if probabilities or not len(steps) else float(steps[-1]), False
        lowest = np.append(steps, scores.dtype.type(np.inf))  # The lowest score that each cut flags.
        hits = len(own) - own.searchsorted(lowest)
        flagged = len(scores) - np.sort(scores).searchsorted(lowest)
        precision, reached = divide(hits, flagged), True
        merit: Array
        if self.goal == "max-f1":
            merit = hits / (flagged + len(own))
        elif self.goal == "cost":
            merit = -(self.numbers[0] * (flagged - hits) + self.numbers[1] * (len(own) - hits))
        elif self.goal == "recall":
            reached = bool(hits[0] / len(own) >= self.numbers[0])  # No threshold flags a score of -inf.
            merit = np.minimum(hits / len(own), self.numbers[0])
        else:
            reached = bool(precision.max() >= self.numbers[0])
            merit = hits * (precision >= min(self.numbers[0], precision.max()))
        cut = len(merit) - 1 - int(merit[::-1].argmax())
        return float(steps[-1]) if cut == len(steps) else _just_below(steps, cut, probabilities), reached


def _just_below(steps: Array, cut: int, probabilities: bool) -> float:
    """Halfway to the next lower score, and still below `steps[cut]` in the scores' own precision."""
    upper = float(steps[cut])
    if cut:
        lower = float(steps[cut - 1])
    elif probabilities:
        lower = 0.0 if upper > 0 else upper - 2e-6
    else:
        lower = upper - max(2, abs(upper))
    middle = (lower + upper) / 2
    return middle if steps.dtype.type(middle) < upper else lower


def parse_threshold(text: str) -> ThresholdRule:
    rule = "".join(text.lower().split())
    if re.fullmatch(rf"{NUMBER}(,{NUMBER})*", rule):
        return ThresholdRule(text, "fixed", tuple(map(float, rule.split(","))))
    if rule == "max-f1":
        return ThresholdRule(text, rule)
    if (match := re.fullmatch(rf"(recall|precision)>=({NUMBER})", rule)) and 0 < float(match[2]) <= 1:
        return ThresholdRule(text, match[1], (float(match[2]),))
    if match := re.fullmatch(rf"cost:(f[pn])=({NUMBER}),(f[pn])=({NUMBER})", rule):
        costs = {match[1]: float(match[2]), match[3]: float(match[4])}
        if len(costs) == 2 and min(costs.values()) >= 0 < max(costs.values()):
            return ThresholdRule(text, "cost", (costs["fp"], costs["fn"]))
    eaten = " The shell takes > for a redirection, so quote it." if rule in ("recall", "precision") else ""
    raise InputError(
        f"--threshold {text!r} is not understood. Give a number, max-f1, 'recall>=0.9', 'precision>=0.9' "
        f"or cost:fp=1,fn=20.{eaten}"
    )
