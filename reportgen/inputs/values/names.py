"""Normalizes and compares the names of columns, models and files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

SPLIT_WORDS = {
    "train": ("train", "training", "trn", "tr", "trainset", "trainval", "fit", "insample"),
    "validation": (
        "val",
        "valid",
        "validation",
        "validate",
        "dev",
        "development",
        "calibration",
        "oof",
        "valset",
        "devset",
    ),
    "test": (
        "test",
        "testing",
        "tst",
        "te",
        "testset",
        "holdout",
        "heldout",
        "eval",
        "evaluation",
        "outofsample",
        "oot",
    ),
}


def normalize_text(text: str) -> str:
    """Return text in Unicode NFC, stripped. Under an ASCII locale, arguments arrive as escaped UTF-8 bytes."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
    return text.strip()


def split_name(text: str) -> str:
    return normalize_text(text).casefold()


@lru_cache(1 << 17)
def key(name: str) -> str:
    """Return a name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, normalize_text(name).casefold()))


@lru_cache(1 << 17)
def words(name: str) -> tuple[str, ...]:
    """Split a name into lower-case words and numbers: `isFraud_2` has `is`, `fraud` and `2`."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def matching(pattern: str, columns: Iterable[str]) -> list[str]:
    """Return the columns that a pattern matches: exactly, or else ignoring case, or else ignoring punctuation too."""
    names = list(columns)
    if pattern in names:
        return [pattern]
    wildcard = ".*".join(map(re.escape, normalize_text(pattern).split("*")))
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if found := list(filter(re.compile(wildcard, flags).fullmatch, names)):
            return found
    return [name for name in names if "*" not in pattern and key(pattern) and key(name) == key(pattern)]


def shared_affix(names: Sequence[str]) -> tuple[str, str]:
    """Return the prefix, or else the suffix, that all names share, such as `true_` in `true_cat` and `true_dog`."""
    cuts = [mark.start() for mark in re.finditer("[_ .:=]", names[0])]
    for prefix in (names[0][: cut + 1] for cut in reversed(cuts)):
        if all(name.startswith(prefix) for name in names):
            return prefix, ""
    return "", next((names[0][cut:] for cut in cuts if all(name.endswith(names[0][cut:]) for name in names)), "")


def split_kind(name: str) -> str | None:
    """Return `train`, `validation` or `test` if a split's name says which it is, as `Test set` does."""
    spellings = (*words(name.replace("-out", "out")), key(name))
    return next((kind for word in spellings for kind, known in SPLIT_WORDS.items() if word in known), None)
