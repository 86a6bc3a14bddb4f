"""Parsing the values of `--threshold`."""

import re
from collections.abc import Sequence
from decimal import Decimal

from reportgen.core.outcomes.thresholds import Goal, ThresholdRule
from reportgen.errors import InputError
from reportgen.records import replace
from reportgen.wording import quoted

NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d*)?|\.\d+)(?:e-\d+|e\+?[01]?\d)?"  # Never infinite.
BOUNDS: dict[str, Goal] = {
    **dict.fromkeys(("recall>=", "sensitivity>=", "tpr>="), "recall"),
    **dict.fromkeys(("precision>=", "ppv>="), "precision"),
    **dict.fromkeys(("fpr<=", "false_positive_rate<="), "fpr"),
}


def parse_thresholds(texts: Sequence[str]) -> ThresholdRule | None:
    """Parse every value of the flag: none, one, or a rule followed by a capacity."""
    rules = [parse_threshold(text) for text in texts]
    if len(rules) < 2:
        return next(iter(rules), None)
    rule, capacity, *others = rules
    if others or not rule.uses_labels or capacity.capacity is None:
        raise InputError(
            f"--threshold is given {len(rules)} times: {quoted(texts)}. It can be repeated only as a rule followed by "
            "a capacity, as in --threshold min-cost --threshold top:500."
            + " For one threshold per label, write the numbers with commas: 0.3,0.5."
            * all(given.goal == "fixed" for given in rules)
        )
    return replace(rule, text=f"{rule.text} within {capacity.text}", limit=capacity, period=capacity.period)


def parse_threshold(text: str) -> ThresholdRule:
    """Parse one value. The prices of `cost:` are read with the files, whose columns they may name."""
    match = re.fullmatch(r"(\s*top\s*:[^/]*)/\s*(\S.*?)\s*", text, re.IGNORECASE)
    rule, period = "".join((match[1] if match else text).lower().split()), match[2] if match else ""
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
            return ThresholdRule(text, "top-share" if match[3] else "top", (number,), period=period)
        if head == "specificity>=" and 0 < number <= 1:
            return ThresholdRule(text, "fpr", (1 - number,))
        if head in BOUNDS and (0 <= number < 1 if BOUNDS[head] == "fpr" else 0 < number <= 1):
            return ThresholdRule(text, BOUNDS[head], (number,))
    is_cut_by_shell = rule in (head[:-2] for head in (*BOUNDS, "specificity>="))
    raise InputError(
        f"--threshold {text!r} is not understood. Give a number, max-f1, min-cost, top:500, top:1%, top:500/COLUMN, "
        "'recall>=0.9', 'precision>=0.9', 'specificity>=0.99' or 'fpr<=0.01'."
        + " The shell treats > and < in the rule as redirections, so quote it."
        * is_cut_by_shell
    )
