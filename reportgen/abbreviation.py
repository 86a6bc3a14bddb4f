"""Shortening names so that those that differ still do."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from reportgen.wording import shortened

OWNER = re.compile(r"^[\w.-]+?(?:__|/)(?=[A-Za-z][\w.]*-[\w.-]*\d[\w.-]*$)")  # As in `meta-llama/Llama-3.1-8B`.
CONTEXT = 3  # Letters kept on either side of the stretch in which names differ.


def abbreviations(names: Iterable[str], letters: int) -> dict[str, str]:
    """Each name in at most `letters` letters. A model from a hub first loses its owner, if the names then differ."""
    bare = {name: OWNER.sub("", name) for name in names}
    if max(map(len, bare), default=0) <= letters or len(set(bare.values())) < len(bare):
        bare = {name: name for name in bare}
    short = _shortened_apart(bare.values(), letters)
    return {name: short[own] for name, own in bare.items()}


def _shortened_apart(names: Iterable[str], letters: int) -> dict[str, str]:
    """A name loses its middle, unless that is what tells it from another."""
    short = {name: shortened(name, letters) for name in names}
    clashing = [name for group in _clashes(short) for name in group]
    short |= _by_own_words(clashing, letters)
    for group in _clashes(short):
        short |= _by_own_stretch(group, letters)
    for number, name in enumerate((name for group in _clashes(short) for name in group), 1):
        short[name] = f"{shortened(name, letters - len(str(number)) - 2)} #{number}"
    return short


def _clashes(short: Mapping[str, str]) -> list[list[str]]:
    """The groups of names that were cut, and share their short form with another."""
    counts = Counter(short.values())
    groups: dict[str, list[str]] = {}
    for name, own in short.items():
        if counts[own] > 1 and own != name:
            groups.setdefault(own, []).append(name)
    return list(groups.values())


def _by_own_words(names: list[str], letters: int) -> dict[str, str]:
    """Without the words that all the names have, as those of a sweep do."""
    words = {name: re.split(r"[_/,\s]+|(?<=\w)-", name) for name in names}
    counts = Counter(word for own in words.values() for word in set(own))
    kept = {name: "…".join(word for word in own if counts[word] < len(names)) for name, own in words.items()}
    return {name: _with_start(name, own, letters) for name, own in kept.items() if own and len(own) < letters - 1}


def _by_own_stretch(names: list[str], letters: int) -> dict[str, str]:
    """Without the start and the end that all the names have."""
    start, end = (max(0, _shared(each) - CONTEXT) for each in (names, [name[::-1] for name in names]))
    return {name: _with_start(name, shortened(name[start : len(name) - end], letters - 5), letters) for name in names}


def _shared(names: list[str]) -> int:
    """How many letters all the names start with."""
    first, last = min(names), max(names)
    return next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))


def _with_start(name: str, middle: str, letters: int) -> str:
    return f"{name[: min(8, letters - len(middle) - 2)]}…{middle}…"
