"""The settings of a format's reader. It is told which column names matter, but not their roles."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from reportgen.core.scores import Matrix
from reportgen.inputs.values.names import matching
from reportgen.records import Record, replace

Printout = dict[str, pl.Series | Matrix]


class ReadSettings(Record):
    scratch: Path
    encoding: str
    is_usual: Callable[[str], bool]  # Whether a name is a usual one for some role.
    is_result: Callable[[str], bool]  # Whether a column of this name holds labels or scores.
    mentioned: Sequence[str] = ()  # The column names that the user gave.
    labelled: Sequence[str] = ()  # Those of the mentioned columns that hold labels, not scores.
    empty_sets: bool = False  # A row of empty cells may be an item with no labels.
    printouts: Sequence[Callable[[str], Printout | None]] = ()  # Parsers for text that programs print.
    tags: int = 0  # The number of declared tags. If there are any, a three-dimensional array holds token scores.

    def for_columns(self, *names: str) -> "ReadSettings":
        """Return the settings for another kind of table, whose columns have these names."""
        return replace(self, mentioned=names, labelled=(), empty_sets=False)

    def marks_header(self, cell: str) -> bool:
        return self.is_usual(cell) or self.is_mentioned(cell)

    def is_needed(self, name: str) -> bool:
        """Return whether leaving this column out would change the result."""
        return self.is_result(name) or self.is_mentioned(name)

    def kept_whole(self, names: Sequence[str]) -> set[str]:
        """Return the columns of a wide table that may hold labels or ids, and so must keep their type."""
        named = (name for pattern in self.labelled if "*" not in pattern for name in matching(pattern, names))
        return {names[0], *filter(self.is_usual, names), *named}

    def is_mentioned(self, name: str) -> bool:
        return any(matching(pattern, [name]) for pattern in self.mentioned if pattern.strip("*"))
