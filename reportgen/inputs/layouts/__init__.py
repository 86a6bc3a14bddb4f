"""The layouts of the programs that write result files. To add a program, add a module that defines `LAYOUT`."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import filter as matching_names
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from reportgen.core.findings import Finding
from reportgen.inputs.formats.settings import Printout, ReadSettings
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.sources.source import Source
from reportgen.inputs.table import Conventions, InputTable
from reportgen.records import Record, replace

Json = Mapping[str, Any]
TOLERANCE = 1e-6  # How far the mean of a log's samples may be from the figure that its harness reports.


class Reshape(Protocol):
    def __call__(self, table: InputTable, options: ReadOptions, *, has_truth_file: bool) -> InputTable | None: ...


class LogSearch(Record):
    """The input to a search for a harness's runs, and the list in which the search reports skipped logs."""

    findings: list[Finding]
    grade: str = ""  # The metric that `--column correct=` names.


@contextmanager
def of_known_shape(producer: str) -> Iterator[None]:
    """Treat a file in which a field has another type than its producer writes as a damaged file."""
    try:
        yield
    except (TypeError, AttributeError, RecursionError):
        raise ValueError(f"a field does not have the type that {producer} writes") from None


class Layout(Conventions, kw_only=True):
    """A producer's conventions, how to recognize its tables, and any steps that its files need."""

    signature: Sequence[str] = ()  # Columns that all of its tables have. `*` is a wildcard.
    # A further test, if other tables may have those columns too.
    confirm: Callable[[InputTable], bool] = lambda table: True
    # A step that derives or converts columns.
    prepare: Callable[[InputTable, ReadSettings], InputTable] = lambda table, settings: table

    # For a producer whose files are not plain tables. Each returns None for what the producer did not write.
    find_runs: Callable[[Source, LogSearch], list[Source] | None] = lambda source, search: None
    read: Callable[[Path, ReadSettings], InputTable | None] = lambda path, settings: None
    printout: Callable[[str], Printout | None] = lambda text: None

    # For tables that do not have a row per item.
    reshape: Reshape | None = None

    def recognizes(self, table: InputTable) -> bool:
        has_columns = all(name in table.columns or _has_pattern(table, name) for name in self.signature)
        return bool(self.signature) and has_columns and self.confirm(table)


def _has_pattern(table: InputTable, pattern: str) -> bool:
    return "*" in pattern and bool(matching_names(table.columns, pattern))


@cache
def layouts() -> list[Layout]:
    """Return the layout of every module in this folder."""
    return [import_module(f"{__name__}.{module.name}").LAYOUT for module in pkgutil.iter_modules(__path__)]


def with_layout(table: InputTable, settings: ReadSettings) -> InputTable:
    """Apply the first layout that recognizes a table, unless it has one already."""
    found = None if table.layout.producer else next((layout for layout in layouts() if layout.recognizes(table)), None)
    if found is None:
        return table
    layout = replace(found, ignored=[*found.ignored, *table.layout.ignored])
    return found.prepare(replace(table, layout=layout), settings)


def reshaped(table: InputTable, options: ReadOptions, *, has_truth_file: bool) -> InputTable:
    """Return a table of results with a row per item or count, if a layout has to rearrange it for that."""
    steps = (layout.reshape for layout in layouts() if layout.reshape)
    return next(filter(None, (step(table, options, has_truth_file=has_truth_file) for step in steps)), table)
