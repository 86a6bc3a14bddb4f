"""Comparing the names of columns, models and files."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


def normal(text: str) -> str:
    """Composed and stripped. Under an ASCII locale, arguments arrive as escaped bytes, which are UTF-8."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
    return text.strip()


@lru_cache(1 << 17)
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, normal(name).casefold()))


@lru_cache(1 << 17)
def words(name: str) -> tuple[str, ...]:
    """A name's words and numbers in lower case: `isFraud_2` has `is`, `fraud` and `2`."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def matching(pattern: str, columns: Iterable[str]) -> list[str]:
    """The columns that a user's name picks: exactly if it can, else ignoring case, else ignoring punctuation too."""
    names = list(columns)
    if pattern in names:
        return [pattern]
    wildcard = ".*".join(map(re.escape, normal(pattern).split("*")))
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if found := list(filter(re.compile(wildcard, flags).fullmatch, names)):
            return found
    return [name for name in names if "*" not in pattern and key(pattern) and key(name) == key(pattern)]
