"""A binary model's calibration in plain words."""

import math

from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.standing import Standing

VAGUE = 2  # The ratio of the ends of O:E's interval, past which it could hide a fault that matters.
FRACTIONS = {1 / 10: "a tenth", 1 / 5: "a fifth", 1 / 4: "a quarter", 1 / 3: "a third", 1 / 2: "half"}


def in_words(model: Standing) -> str:
    """What follows "its risks": only what the intervals show."""
    ratio, slope = (model.metrics[key] for key in ("oe_ratio", "calibration_slope"))
    faults = []
    if ratio.value and _excludes_one(ratio):
        faults.append(_size_of_error(1 / ratio.value))
    if slope.value is not None and _excludes_one(slope):
        faults.append("too extreme" if slope.value < 1 else "too close to their mean")
    if faults:
        return f"are {', and '.join(faults)}"
    if model.reliability and model.reliability.is_beyond_noise:
        return "are off in places"
    is_vague = (ratio.high or math.inf) > VAGUE * (ratio.low or 0) or (slope.high or 0) - (slope.low or 0) > 1
    if is_vague:
        return "cannot be judged on so few items"
    return "are about right on average" if slope.value is None else "show no sign of miscalibration"


def _excludes_one(estimate: Estimate) -> bool:
    return estimate.low is not None and estimate.high is not None and not estimate.low <= 1 <= estimate.high


def _size_of_error(stated_over_true: float) -> str:
    if stated_over_true >= 1.95:
        return f"{float(f'{stated_over_true:.2g}'):,g} times too high"
    share = abs(stated_over_true - 1)
    words = next((words for near, words in FRACTIONS.items() if abs(share - near) < 0.07 * near), None)
    size = words or (f"{share:.0%}" if 0.005 < share < 0.995 else f"{share:.2%}")
    return f"too {'high' if stated_over_true > 1 else 'low'} by {size}"
