"""Very long model and class names are given whole once, and abbreviated everywhere else."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from reportgen.content.blocks import Explorer, Report
from reportgen.wording import shortened

LETTERS = 40
KEPT = 32


class Whole(str):
    """Text that is never abbreviated."""


def abbreviations(names: Sequence[str]) -> dict[str, str]:
    """Distinct, and showing the place where a name parts from the one most like it."""
    long = sorted({name for name in names if len(name) > LETTERS})
    short = {}
    for at, name in enumerate(long):
        parting = max((_shared(name, other) for other in long[max(0, at - 1) : at + 2] if other != name), default=0)
        is_hidden = KEPT // 2 - 3 < parting < len(name) - KEPT // 2 + 1
        middle = f"{name[:9]}…{name[parting - 6 : parting + 8]}…{name[-7:]}"
        short[name] = middle if is_hidden else shortened(name, KEPT)
    counts = Counter(short.values())
    return {name: own if counts[own] == 1 else f"{own} #{at}" for at, (name, own) in enumerate(short.items(), 1)}


def _shared(a: str, b: str) -> int:
    return next((at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b)))


def abbreviated(report: Report, names: Sequence[str]) -> Report:
    """Done to the finished report, since names also stand inside findings and the gate's rulings."""
    short = abbreviations(names)
    if not short:
        return report
    pattern = re.compile("|".join(map(re.escape, sorted(short, key=len, reverse=True))))

    def visit(value: Any) -> Any:
        if isinstance(value, str):
            is_safe = isinstance(value, Whole) or len(value) <= LETTERS
            return value if is_safe else pattern.sub(lambda found: short[found[0]], value)
        if isinstance(value, Explorer):
            return replace(value, still=visit(value.still), figure=visit(value.figure))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{field.name: visit(getattr(value, field.name)) for field in fields(value)})
        if isinstance(value, dict):
            return {visit(key): visit(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return getattr(value, "_make", list)(map(visit, value))
        return value

    result: Report = visit(report)
    return result
