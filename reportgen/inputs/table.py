"""The table that every file format is read into."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.scores import InMemory, Matrix
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.values.cells import as_lists, is_numeric, numbers, rectangle
from reportgen.inputs.values.matrices import ColumnSubset, RowSubset
from reportgen.inputs.values.names import normalize_text
from reportgen.records import Record, field, replace

SAMPLE_ROWS = 1_000  # Enough to tell what a column is for. Its values are checked in full once it has a role.
PATH_COLUMNS = {"fold": "{fold}", "repeat": "{repeat}"}  # The column names in `Table.from_path`, by role.
Column = pl.Series | Matrix | int


class NoItemsError(InputError):
    """The error for an empty file. An empty shard of a folder is skipped instead."""

    def __init__(self, source: str) -> None:
        super().__init__(f"{source} holds no items. Save a row for each test item.")


class Conventions(Record, kw_only=True):
    """The conventions of the program that wrote a table. The defaults assume nothing."""

    producer: str = ""
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # A role's columns, where the table has them.
    ignored: Sequence[str] = ()  # Columns that get no role from their name or values.
    blocks_are_models: bool = False  # Any column whose values repeat the same items names models.
    models_are_variants: bool = False  # A model's name is the file's, followed by the model column's value.
    writes_logits: bool = False  # Scores that are not probabilities are logits.
    is_graded: bool = False  # Answers are free text, and are scored by their grades from 0 to 1.
    grades: Mapping[str, str] = field(default_factory=dict)  # Each grade's column, by the name that the report shows.
    content_hash: str | None = None  # A column that is equal only for items with the same content.
    has_tags: bool = False  # A row is a sentence, and its truth and predictions are tags with spaces between them.
    has_token_lines: bool = False  # A row was read from consecutive lines, one for each token.
    tokens: str | None = None  # The column with each sentence's words.
    padding: str | None = None  # The column that marks the tokens which were dropped from each sentence's true tags.
    slices: Sequence[str] = ()  # Columns by which the results are always broken down.
    no_answer: str | None = None  # The text that the program writes for a missing answer.
    test_train_ratio: float | None = None  # If given, the folds are the test sets of hold-out splits, and may overlap.
    class_order: Sequence[str] = ()  # The order of the classes, if the table is a confusion matrix.
    reasons: Mapping[str, str] = field(default_factory=dict)  # The reasons that `--explain` gives, by role.


class InputTable(Record):
    """Named columns. Each is a series, a matrix with a row per item, or a position in the `bulk` of a wide table."""

    source: str
    columns: Mapping[str, Column]
    height: int
    unnamed: frozenset[str] = frozenset()  # Columns that the file gave no name.
    bulk: Matrix | None = None
    bulk_names: Sequence[str] = ()
    lines: Array | None = None  # Each row's line in a text file.
    truncated_at: Mapping[str, int] = field(default_factory=dict)  # By column, the first line that ends before it.
    guessed_headerless: bool = False  # The first row of the text file was assumed to be an item.
    skipped: Sequence[str] = ()  # Descriptions of the rows that were not items.
    shards: Sequence["InputTable"] = ()  # The files that were pooled into this table.
    from_path: Mapping[str, pl.Series] = field(default_factory=dict)  # Columns taken from the names of those files.
    pickled: Sequence[str] = ()  # Pickled arrays with a row per item, which are never opened.
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # For columns of indices or of scores.
    is_from_r: bool = False  # Its header is quoted or one cell short, as R writes it.
    missing_marks: Sequence[str] = ()  # What the format itself writes for a missing value.
    layout: Conventions = field(default_factory=Conventions)
    findings: Sequence[Finding] = ()  # What the format's reader noticed.
    origin: "tuple[InputTable, Array] | None" = None  # The table that this one is a part of, and its rows there.

    @property
    def has_header(self) -> bool:
        return len(self.unnamed) < len(self.columns)

    @property
    def shard_spans(self) -> list[slice]:
        """Return the rows of each shard."""
        return [slice(*ends) for ends in pairwise(accumulate((shard.height for shard in self.shards), initial=0))]

    @property
    def file_height(self) -> int:
        return self.height if self.origin is None else self.origin[0].file_height

    def file_rows(self, rows: Array) -> Array:
        return rows if self.origin is None else self.origin[0].file_rows(self.origin[1][rows])

    def place(self, row: int, later: int = 0) -> str:
        """Return the file and line of a row for a message. `later` is added to the line number."""
        if self.origin:
            return self.origin[0].place(int(self.origin[1][row]), later)
        for shard in self.shards:
            if row < shard.height:
                return shard.place(row, later)
            row -= shard.height
        if self.lines is None:
            return f"{self.source}, row {row + later + 1:,}"
        return f"{self.source}, line {self.lines[row] + later:,}"

    def column(self, name: str) -> Column:
        """Return one of the `columns`, or one that is `from_path`."""
        return self.columns[name] if name in self.columns else self.from_path[name]

    def is_flat(self, name: str) -> bool:
        """Return whether a column holds one scalar per row."""
        column = self.column(name)
        return isinstance(column, int) or (
            isinstance(column, pl.Series) and not column.dtype.is_nested() and column.dtype != pl.Binary
        )

    def is_matrix(self, name: str) -> bool:
        return not isinstance(self.columns[name], pl.Series | int)

    def holds_numbers(self, name: str) -> bool:
        return isinstance(self.columns[name], int) or (self.is_flat(name) and is_numeric(self.sample(name)))

    def sample(self, name: str) -> pl.Series:
        """Return a column's first rows."""
        column = self.columns[name]
        return column.head(SAMPLE_ROWS) if isinstance(column, pl.Series) else self.head().series(name)

    def series(self, name: str) -> pl.Series:
        column = self.column(name)
        if isinstance(column, pl.Series):
            return column
        values = self.matrix([name]).read()
        return pl.Series(name, values[:, 0] if isinstance(column, int) else np.ascontiguousarray(values))

    def check_complete(self, names: Sequence[str]) -> None:
        for shard in self.shards:
            shard.check_complete(names)
        for name in names:
            if name in self.truncated_at:
                raise InputError(
                    f"{self.source}, line {self.truncated_at[name]:,}: the row ends before column {name!r}. "
                    "If the file is truncated, save it again. If the line is a comment, delete it."
                )

    def nested(self, name: str) -> Matrix | None:
        """Return a column as a matrix if it holds a list of numbers per item."""
        column = self.columns[name]
        if not isinstance(column, pl.Series):
            return None if isinstance(column, int) else column
        lists = as_lists(column)
        values = None if lists is None else rectangle(lists)
        return None if values is None else InMemory(values)

    def matrix(self, names: Sequence[str]) -> Matrix:
        """Return columns as a matrix, with NaN for any cell that is not a number."""
        if len(names) == 1 and (nested := self.nested(names[0])):
            return nested
        position = {name: index for index, name in enumerate(self.bulk_names)}
        if self.bulk and all(name in position for name in names):
            return ColumnSubset(self.bulk, np.array([position[name] for name in names]))
        if len(names) == 1:
            if names[0] not in self._parsed:
                self._parsed[names[0]] = numbers(self.series(names[0])).to_numpy()[:, None]
            return InMemory(self._parsed[names[0]])
        frame = pl.DataFrame([numbers(self.series(name)).alias(str(i)) for i, name in enumerate(names)])
        return InMemory(frame.to_numpy(order="c"))

    @cached_property
    def _parsed(self) -> dict[str, Array]:
        """Return the cache of single columns as numbers. Several rules look at a score column before it is read."""
        return {}

    def head(self, height: int = SAMPLE_ROWS) -> "InputTable":
        height = min(height, self.height)
        columns = {name: _head(column, height) for name, column in self.columns.items()}
        return replace(self, columns=columns, height=height, bulk=self.bulk and self.bulk.part(0, height))

    def take(self, rows: Array) -> "InputTable":
        """Return the rows at some increasing indices, without the columns that only other rows fill."""
        is_contiguous = rows[-1] - rows[0] + 1 == len(rows)
        columns = {name: _taken(column, rows, is_contiguous=is_contiguous) for name, column in self.columns.items()}
        columns = {
            name: column for name, column in columns.items() if not _is_empty(column) or _is_empty(self.columns[name])
        }
        bulk, unnamed = self.bulk and RowSubset(self.bulk, rows), self.unnamed.intersection(columns)
        part = replace(self, columns=columns, height=len(rows), unnamed=unnamed, bulk=bulk)
        from_path = {name: column[rows] for name, column in self.from_path.items()}
        return replace(part, lines=None, shards=(), from_path=from_path, origin=(self, rows))


def _is_empty(column: Column) -> bool:
    return isinstance(column, pl.Series) and column.null_count() == len(column)


def _taken(column: Column, rows: Array, *, is_contiguous: bool) -> Column:
    if not isinstance(column, pl.Series):
        return column if isinstance(column, int) else RowSubset(column, rows)
    return column.slice(int(rows[0]), len(rows)) if is_contiguous else column[rows]


def _head(column: Column, height: int) -> Column:
    if isinstance(column, int):
        return column
    return column.head(height) if isinstance(column, pl.Series) else column.part(0, height)


def first_rows(matrix: Matrix, height: int = SAMPLE_ROWS) -> Array:
    return matrix.part(0, min(height, matrix.shape[0])).read()


def positional(index: int) -> str:
    """Return the name by which `--column` refers to an unnamed column."""
    return f"column_{index + 1}"


def normalize_names(given: Sequence[str], where: str) -> tuple[list[str], frozenset[str]]:
    """Return distinct column names, and those that count as unnamed, such as pandas' `0, 1, 2` and `Unnamed: 0`."""
    limits.check(len(given), limits.COLUMNS, "columns", where)
    names = ["" if name.startswith(("Unnamed: ", "__index_level_")) else name for name in map(normalize_text, given)]
    seen: Counter[str] = Counter()
    found = []
    for index, name in enumerate(names):
        found.append(name + "." * seen[name] if name else positional(index))
        seen[name] += 1
        limits.check(seen[name] if name else 0, limits.DUPLICATE_NAMES, f"columns called {name!r}", where)
    written = [name for name in names if name]
    is_default = written == [str(index) for index in range(len(written))]
    return found, frozenset(made for made, name in zip(found, names, strict=True) if is_default or not name)
