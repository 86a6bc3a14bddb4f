"""Converts an option's value, from the command or from Python. A `ValueError` describes the valid values."""

import codecs
import math
import os
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from reportgen.wording import listed

Pairs = tuple[tuple[str, Any], ...]


def as_given(value: Any) -> Any:
    return value


def as_text(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise ValueError("one value")
    return str(value)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(value) if isinstance(value, list | tuple | range) else (value,)


def as_texts(value: Any) -> tuple[str, ...]:
    return tuple(map(as_text, _as_tuple(value)))


def as_path(value: Any) -> Path:
    """Convert a path and expand `~`, which Python callers and cmd.exe leave as it is."""
    return Path(os.path.expanduser(as_text(value)))


def as_paths(value: Any) -> tuple[Path, ...]:
    return tuple(map(as_path, _as_tuple(value)))


def as_commas(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for text in as_texts(value) for part in text.split(","))))


def as_noun(value: Any) -> tuple[str, str]:
    """Return a noun's singular and plural. The plural is regular unless it is given."""
    singular, *rest = as_commas(value) or ("",)
    if not singular or len(rest) > 1 or max(map(len, (singular, *rest))) > 40:
        raise ValueError("a noun, or a noun and its plural, such as person,people")
    regular = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|z|ch|sh)$", r"\1e", singular)) + "s"
    return singular, rest[0] if rest else regular


def as_switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def as_count(maximum: int) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if not (str(value).isdecimal() and 1 <= int(value) <= maximum):
            raise ValueError(f"a whole number from 1 to {maximum:,}")
        return int(value)

    return convert


def as_choice(*choices: str) -> Callable[[Any], str]:
    def convert(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(listed(choices, last="or"))
        return str(value).lower()

    return convert


def as_confidence(value: Any) -> float:
    if not (str(value).replace(".", "", 1).isdecimal() and 0.5 < float(value) < 1):
        raise ValueError("a number above 0.5 and below 1, such as 0.95")
    return float(value)


def as_share(value: Any) -> float:
    match = re.fullmatch(r"\s*(\d*\.?\d+(?:e-\d+)?)\s*(%?)\s*", str(value))
    if not match or not 1e-12 <= (share := float(Decimal(match[1]) / (100 if match[2] else 1))) < 1:
        raise ValueError("a proportion above 0 and below 1, such as 0.02 or 2%")
    return share


def as_cost(value: Any) -> str:
    return (
        ",".join(f"{side}={price}" for side, price in value.items()) if isinstance(value, Mapping) else as_text(value)
    )


def as_encoding(value: Any) -> str:
    try:
        "".encode(codecs.lookup(as_text(value)).name)
    except LookupError:
        raise ValueError("the name of a text encoding, such as cp1252") from None
    return str(value)


def as_pairs(value: Any) -> Pairs:
    """Convert `NAME=VALUE` texts, or a mapping from each name to one value or a list of values."""
    if isinstance(value, Mapping):
        return tuple((str(name), entry) for name, values in value.items() for entry in as_texts(values))
    if not all("=" in text for text in as_texts(value)):
        raise ValueError("a pair in the form NAME=VALUE")
    return tuple((text.partition("=")[0], text.partition("=")[2]) for text in as_texts(value))


def as_facts(value: Any) -> dict[str, dict[str, Any]]:
    def is_fact(fact: Any) -> bool:
        return isinstance(fact, str | int) or (isinstance(fact, float) and math.isfinite(fact))

    tables = value.values() if isinstance(value, Mapping) else [None]
    if not all(isinstance(table, Mapping) and all(map(is_fact, table.values())) for table in tables):
        raise ValueError("a table of finite numbers or text for each model")
    return {str(name): dict(table) for name, table in value.items()}


def as_top_k(value: Any) -> tuple[int, ...]:
    return tuple(map(as_count(100_000), as_commas(value) or [""]))


def as_threshold(value: Any) -> tuple[str, ...]:
    """Return a text for each rule. A list of numbers is one rule, with a threshold for each label."""
    texts = as_texts(value)
    return texts if any(isinstance(entry, str) for entry in _as_tuple(value)) else (",".join(texts),)
