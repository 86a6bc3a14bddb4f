"""Where to cut a score: at a given number, or by a rule that is solved on data."""

import math
import re
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array, divide
from reportgen.errors import InputError

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Threshold:
    values: Array  # One per score column.
    chosen_on: str | None = None  # The split on which a rule was solved.
    unreached: tuple[int, ...] = ()  # Columns where no threshold met the rule.


@dataclass(frozen=True)
class ThresholdRule:
    text: str
    goal: str  # fixed, max-f1, recall, precision or cost
    numbers: tuple[float, ...] = ()

    def solve(self, scores: Array, positive: Array, probabilities: bool) -> tuple[float, bool]:
        """The threshold, halfway between neighbouring scores, and whether it meets the rule. Ties go to the highest."""
        steps, own = np.unique(scores), np.sort(scores[positive])
        if not len(own):
            return 0.5 if probabilities else float(steps[-1]), False
        # Cut i flags the scores from steps[i] up, and the last one flags nothing.
        hits = np.append(len(own) - own.searchsorted(steps), 0)
        flagged = np.append(len(scores) - np.sort(scores).searchsorted(steps), 0)
        precision, reached = divide(hits, flagged), True
        if self.goal == "max-f1":
            merit = hits / (flagged + len(own))
        elif self.goal == "cost":
            merit = -(self.numbers[0] * (flagged - hits) + self.numbers[1] * (len(own) - hits))
        elif self.goal == "recall":
            merit = hits / len(own) >= self.numbers[0]
        else:
            reached = bool(precision.max() >= self.numbers[0])
            merit = hits * (precision >= min(self.numbers[0], precision.max()))
        cut = len(merit) - 1 - int(merit[::-1].argmax())
        if cut == len(steps):
            return float(steps[-1]), reached
        upper = float(steps[cut])
        lower = float(steps[cut - 1]) if cut else 0.0 if probabilities and upper > 0 else -math.inf
        middle = (lower + upper) / 2 if math.isfinite(lower) else upper - (1e-6 if probabilities else 1)
        return middle if scores.dtype.type(middle) < upper else lower, reached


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
