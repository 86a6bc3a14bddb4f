"""How numbers are printed."""

import math
from functools import lru_cache

from reportgen.content.blocks import Axis

TWO_DECIMALS_FROM = 2000


@lru_cache(1 << 14)
def fixed(value: float, digits: int, ends: tuple[float, ...] = (0,), signed: bool = False) -> str:
    """With more digits where rounding would land on one of the `ends`: 100 is printed only when it is true."""
    if value not in ends:
        most = digits + 4
        while digits < most and round(value, digits) in ends:
            digits += 1
    return f"{value + 0.0:{'+' if signed and value else ''},.{digits}f}".replace("-", "−")


def percent(share: float, items: int = 0) -> str:
    return fixed(round(100 * share, 10), 2 if items >= TWO_DECIMALS_FROM else 1, (0, 100))


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def roughly(count: float) -> str:
    """Two significant digits."""
    return f"{int(float(f'{count:.2g}')):,}"


def axis_over(
    title: str,
    low: float,
    high: float,
    scale: float = 1,
    limits: tuple[float, float] | None = None,
    whole: bool = False,
) -> Axis:
    """Round ticks that cover a range. `scale` is 100 to label fractions as percentages."""
    reach = (high - low) * scale or abs(high) * scale / 10 or 1
    power = 10 ** math.floor(math.log10(reach / 5))
    step = max(next(power * m for m in (1, 2, 5, 10) if power * m >= reach / 5), 1 if whole else 0)
    first, last = math.floor(low * scale / step + 1e-9), math.ceil(high * scale / step - 1e-9)
    first, last = (first - 1, last + 1) if first == last else (first, last)
    ticks = [(n * step / scale, f"{n * step:,.10g}".replace("-", "−")) for n in range(first, last + 1)]
    floor, ceiling = limits or (-math.inf, math.inf)
    ticks = [tick for tick in ticks if floor - 1e-9 <= tick[0] <= ceiling + 1e-9]
    return Axis(title, max(first * step / scale, floor), min(last * step / scale, ceiling), ticks)


def unit_axis(title: str) -> Axis:
    return Axis(title, 0, 1, [(value, f"{value:g}") for value in (0, 0.25, 0.5, 0.75, 1)])


def named_axis(names: list[str]) -> Axis:
    """The first name is on top."""
    return Axis("", len(names) - 0.5, -0.5, list(enumerate(names)), is_named=True)
