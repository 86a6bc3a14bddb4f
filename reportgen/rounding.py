"""How numbers are printed. The page's scripts round alike, and tests/scripts/ holds the cases that both must meet."""

import math
from functools import lru_cache

TWO_DECIMALS_FROM = 2000  # Items.


@lru_cache(1 << 14)
def fixed(value: float, digits: int, ends: tuple[float, ...] = (0,), *, signed: bool = False) -> str:
    """With more digits where rounding would land on one of the `ends`: 100 is printed only when it is true."""
    if value not in ends:
        most = digits + 4
        while digits < most and round(value, digits) in ends:
            digits += 1
    return f"{value + 0.0:{'+' if signed and value else ''},.{digits}f}".replace("-", "−")


def percent(share: float, items: int = 0) -> str:
    """`items` is how many the share rests on."""
    return fixed(round(100 * float(share), 10), 2 if items >= TWO_DECIMALS_FROM else 1, (0, 100))


def count(value: float) -> str:
    """Of items. A sum of weights, or a mean over runs, keeps a decimal below a thousand and two digits below one."""
    size = abs(value)
    decimals = 0 if size >= 1000 or not size else 1 if size >= 1 else 1 - math.floor(math.log10(size))
    text = f"{value + 0.0:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").removesuffix(".") if decimals else text


def exact(value: float) -> str:
    """With every digit, as for a threshold that is to be typed back in."""
    text = f"{value:.10f}".rstrip("0") if 1e-6 <= abs(value) < 1e-4 else repr(float(value))
    return (text if float(text) == value else repr(float(value))).removesuffix(".0").replace("e-0", "e-")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def roughly(value: float) -> str:
    """Two significant digits."""
    return f"{int(float(f'{value:.2g}')):,}"
