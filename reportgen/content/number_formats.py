"""Formats a metric's values, differences and intervals with the digits that the sample size supports."""

import math
from collections.abc import Iterable

from reportgen.content.text_blocks import Name
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import Metric
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.suite import Suite
from reportgen.records import Record
from reportgen.rounding import TWO_DECIMALS_FROM, fixed, percent


class NumberFormats(Record):
    """The formats of the numbers in one report."""

    result: Evaluation | Suite

    @property
    def items(self) -> int:
        """Return the sample size, which decides how many digits are printed."""
        raise NotImplementedError

    def values(self, metric: Metric) -> Iterable[float | None]:
        raise NotImplementedError

    @property
    def confidence(self) -> str:
        return f"{100 * self.result.settings.confidence:g}%"

    def number(self, metric: Metric, value: float, items: int | None = None) -> str:
        """Format a value without its unit. `items` is its sample size, if that is not the whole test set."""
        items = self.items if items is None else items
        if metric.is_share:
            return percent(value, items)
        if metric.decimals is None:
            least = min(filter(None, self.values(metric)), default=1)
            return fixed(value, max(0, 2 - math.floor(math.log10(least))))
        digits = metric.decimals + (items >= TWO_DECIMALS_FROM)
        return fixed(round(value, 12 if metric.target is None else digits), digits, (0, 1))

    def bound(self, metric: Metric, value: float, items: int | None = None) -> str:
        """Format the end of an interval, with enough digits to show on which side of the metric's target it lies."""
        text = self.number(metric, value, items)
        if metric.target is None:
            return text
        return fixed(round(value, 12), len(text.partition(".")[2]), (metric.target,))

    def amount(self, metric: Metric, value: float, items: int | None = None) -> str:
        """Format a value with its unit, for a sentence."""
        return metric.currency + self.number(metric, value, items) + metric.unit

    def gap(self, metric: Metric, value: float, items: int | None = None) -> str:
        return ("+" if value > 1e-12 else "") + self.number(metric, value if abs(value) > 1e-12 else 0, items)

    def ends(self, metric: Metric, gap: Difference, side: int, items: int | None = None) -> str:
        """Format the interval of a difference as `low to high`.

        A `side` of −1 negates it, as for the size of a loss.
        """
        return " to ".join(self.number(metric, end, items) for end in sorted((side * gap.low, side * gap.high)))

    def advantage(self, metric: Metric, a: Name, b: Name, value: float, gap: Difference | None) -> str:
        """Return a clause, with no capital or full stop, on how much better model `a` is than model `b`."""
        ends = ""
        if gap:
            low, high = sorted((metric.sign * gap.low, metric.sign * gap.high))
            ends = " to ".join((self.number if low > 0 else self.gap)(metric, end) for end in (low, high))
        if abs(value) < 1e-12 and ends:
            return (
                f"the {self.confidence} CI of the difference between {a} and {b} is {ends}{' points' * metric.is_share}"
            )
        side = "higher" if metric.higher_is_better else "lower"
        side = side if metric.target is None else f"closer to {metric.target:g}"
        clause = f"the {metric.phrase} of {a} is {self.points(metric, value)} {side} than that of {b}"
        return clause + f" ({self.confidence} CI {ends})" * bool(ends)

    def interval_sentence(self, metric: Metric, estimate: Estimate, opening: str = "The") -> str:
        if estimate.low is None or estimate.high is None:
            return f"There is no confidence interval, because {estimate.reason}."
        low, high = (self.amount(metric, end) for end in (estimate.low, estimate.high))
        return f"{opening} {self.confidence} confidence interval (CI) is {low} to {high}."

    def points(self, metric: Metric, value: float) -> str:
        """Format the absolute size of a difference, for a sentence."""
        return metric.currency + self.number(metric, abs(value)) + " points" * metric.is_share
