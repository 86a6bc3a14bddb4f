"""Errors that flags may mend. They only propose: `hints/` checks each proposal before it is offered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.errors import InputError
from reportgen.options import Flag

Topic = Literal["roles", "ids", "classes"]


@dataclass(frozen=True)
class Hint:
    """Flags that may mend an error."""

    flags: tuple[Flag, ...]
    is_guess: bool = False  # Nothing speaks for it yet, so it counts only if the models then beat chance.
    evidence: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # By column: a role, and what speaks for it.


def hint(*flags: Flag) -> Hint:
    return Hint(flags)


def guess(*flags: Flag) -> Hint:
    return Hint(flags, is_guess=True)


def column_flag(role: str, name: str = "") -> Flag:
    return Flag("column", f"{role}={name}")


class Unclear(InputError):
    """`topic` says what to search the values of the file `source` for, where the error has no hints of its own."""

    def __init__(self, message: str, *hints: Hint, topic: Topic | None = None, source: str = "") -> None:
        super().__init__(message)
        self.hints, self.topic, self.source = hints, topic, source
