"""The options that affect reading, and flags as a user types them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.records import Record, replace


class Flag(NamedTuple):
    """One option as it is typed. A switch has no value."""

    name: str
    value: str | None = None

    def words(self) -> list[str]:
        return [f"--{self.name}"] if self.value is None else [f"--{self.name}", self.value]


class ReadOptions(Record):
    """The values of the flags that reading depends on. Each field but the last two has its flag's name."""

    classes: Any = None
    column: tuple[tuple[str, str], ...] = ()
    explain: bool = False
    task: str = "auto"
    scores: str = "auto"
    positive: str | None = None
    ignore_label: tuple[str, ...] = ()
    intersect: bool = False
    encoding: str = "utf-8"
    ordinal: bool = False
    hierarchy: Path | None = None
    threshold: tuple[str, ...] = ()
    cost: str | None = None
    prevalence: float | None = None
    show: tuple[str, ...] = ()
    images: Path | None = None
    slice: tuple[str, ...] = ()
    find_slices: bool = False
    require: tuple[str, ...] = ()
    split: str | None = None
    history: tuple[tuple[str, str], ...] = ()
    test_set: str | None = None
    anonymous: bool = False
    items: Path | None = None
    needs_positive: str = ""  # A flag, as typed, whose effect depends on which of two classes is positive.

    def named(self, role: str) -> list[str]:
        """Return the names that `--column` gives for a role. An empty name turns the role off."""
        return [name for given, name in self.column if given == role]

    def with_flags(self, flags: Iterable[Flag]) -> "ReadOptions":
        """Return the options that result from typing these flags after the command."""
        options = self
        for name, text in flags:
            field = name.replace("-", "_")
            value: Any = True if text is None else tuple(text.split("=", 1)) if name == "column" else text
            earlier = getattr(options, field)
            value = (*earlier, value) if isinstance(earlier, tuple) else value
            options = replace(options, **{field: value})
        return options
