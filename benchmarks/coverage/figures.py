"""What the trials of one case say of one interval or test, and whether that clears the bars."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from benchmarks.coverage.grid import Case

LEVEL = 0.95
BARS = {"misses": 0.09, "width": 1.3, "alarms": 0.07}
WIDTH_ITEMS, WIDTH_ERRORS = 1000, 50  # The width is judged from these up.
TOLERANCE = 2.5  # Standard errors of the simulation.


class Trial(NamedTuple):
    value: float | None = None
    low: float | None = None  # None where the report gives no interval, or warns.
    high: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Figure:
    case: Case
    model: str  # "model" for its own interval, or the rival that it is compared with.
    key: str  # The metric's.
    label: int | None  # The class, for a rate of one.
    truth: float
    errors: float  # Those that a test set is expected to hold.
    must_be_wide: bool  # No honest interval could clear the bar for width, so it is measured but not judged.
    trials: list[Trial] = field(default_factory=list, compare=False)

    def __str__(self) -> str:
        of = "" if self.label is None else f"[{self.label}]"
        return f"{self.key}{of}{'' if self.model == 'model' else f' minus {self.model}'}: {self.case}"

    def readings(self) -> dict[str, tuple[float, float]]:
        """Those of `BARS` that apply, each with the simulation's standard error at its bar."""
        found = {}
        shown = [(t.low, t.high) for t in self.trials if t.low is not None and t.high is not None]
        if shown:
            # An interval that only freak samples show misses on most of them, so those count against half the trials.
            count = max(len(shown), len(self.trials) / 2)
            found["misses"] = _share(sum(not a - 1e-9 <= self.truth <= b + 1e-9 for a, b in shown), count, "misses")
        if self.case.items >= WIDTH_ITEMS and self.errors >= WIDTH_ERRORS and len(shown) > len(self.trials) / 2:
            values = np.array([trial.value for trial in self.trials if trial.value is not None])
            width = np.mean([high - low for low, high in shown]) / (2 * 1.96 * values.std(ddof=1))
            kurtosis = np.mean((values - values.mean()) ** 4) / values.var() ** 2
            found["width"] = float(width), BARS["width"] * math.sqrt((kurtosis - 1) / 4 / len(values))
        p_values = [trial.p_value for trial in self.trials if trial.p_value is not None]
        if p_values and abs(self.truth) < 1e-9:
            count = max(len(p_values), len(self.trials) / 2)
            found["alarms"] = _share(sum(p < 1 - LEVEL for p in p_values), count, "alarms")
        return found

    def beyond(self, tolerance: float = TOLERANCE) -> dict[str, float]:
        """The readings that fail their bar by over so many standard errors."""
        judged = {bar: found for bar, found in self.readings().items() if bar != "width" or not self.must_be_wide}
        return {bar: value for bar, (value, error) in judged.items() if value > BARS[bar] + tolerance * error}


def _share(events: int, trials: float, bar: str) -> tuple[float, float]:
    return events / trials, math.sqrt(BARS[bar] * (1 - BARS[bar]) / trials)
