"""What every container is read into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Matrix
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.cells import as_lists, numbers, rectangle
from reportgen.inputs.matrices import Picked, Spool
from reportgen.inputs.names import is_role_name, matching, normal
from reportgen.wording import quoted

WIDE = 64  # From this many columns, numbers are streamed into one matrix.


class NoItems(InputError):
    """Among shards, this is no fault."""

    def __init__(self, source: str) -> None:
        super().__init__(f"{source} holds no items. Save a row for each test item.")


@dataclass(frozen=True)
class Hints:
    """What the options tell a container's reader."""

    scratch: Path
    encoding: str = "utf-8"
    mentioned: Sequence[str] = ()  # The column names that the user gave.
    labelled: Sequence[str] = ()  # Those of them that hold labels, not scores.
    empty_sets: bool = False  # A row of empty cells may be an item with no labels.

    def marks_header(self, cell: str) -> bool:
        return is_role_name(cell) or any(matching(pattern, [cell]) for pattern in self.mentioned if pattern.strip("*"))

    def kept_whole(self, names: Sequence[str]) -> set[str]:
        """The columns of a wide table that may hold labels or ids, and so must keep their own type."""
        asked = (name for pattern in self.labelled if "*" not in pattern for name in matching(pattern, names))
        return {names[0], *filter(is_role_name, names), *asked}


@dataclass(frozen=True)
class Table:
    """Named columns. Each is a series, a matrix with a row per item, or a position in the `bulk` of a wide table."""

    source: str
    columns: Mapping[str, pl.Series | Matrix | int]
    height: int
    unnamed: frozenset[str] = frozenset()  # Columns that the file gave no name.
    bulk: Matrix | None = None
    bulk_names: Sequence[str] = ()
    lines: Array | None = None  # Each row's line in a text file.
    cut_short: Mapping[str, int] = field(default_factory=dict)  # The first line that ends before a column.
    guessed_headerless: bool = False  # Text whose first row was taken for an item.
    skipped: Sequence[str] = ()  # Rows that were no items, in words.
    shards: Sequence["Table"] = ()  # The files that were pooled into this.
    counted: Sequence[str] = ()  # The classes of the confusion matrix that these rows were unrolled from.

    @property
    def has_header(self) -> bool:
        return len(self.unnamed) < len(self.columns)

    def place(self, row: int) -> str:
        for shard in self.shards:
            if row < shard.height:
                return shard.place(row)
            row -= shard.height
        return f"{self.source}, row {row + 1:,}" if self.lines is None else f"{self.source}, line {self.lines[row]:,}"

    def seen(self) -> str:
        return f"Its columns are {quoted(self.columns, 20)}."

    def is_flat(self, name: str) -> bool:
        """Whether a column holds one plain value per row."""
        column = self.columns[name]
        return isinstance(column, int) or (
            isinstance(column, pl.Series) and not column.dtype.is_nested() and column.dtype != pl.Binary
        )

    def series(self, name: str) -> pl.Series:
        column = self.columns[name]
        if isinstance(column, pl.Series):
            return column
        values = self.matrix([name]).read()
        return pl.Series(name, values[:, 0] if isinstance(column, int) else np.ascontiguousarray(values))

    def check_whole(self, names: Sequence[str]) -> None:
        for shard in self.shards:
            shard.check_whole(names)
        for name in names:
            if name in self.cut_short:
                raise InputError(
                    f"{self.source}, line {self.cut_short[name]:,}: the row ends before column {name!r}. "
                    "If the file was cut short, save it again; if the line is a remark, delete it."
                )

    def nested(self, name: str) -> Matrix | None:
        """A column that holds a row of numbers per item."""
        column = self.columns[name]
        if not isinstance(column, pl.Series):
            return None if isinstance(column, int) else column
        lists = as_lists(column)
        values = None if lists is None else rectangle(lists)
        return None if values is None else InMemory(values)

    def matrix(self, names: Sequence[str]) -> Matrix:
        """Columns of numbers side by side, with NaN for any other cell."""
        if len(names) == 1 and (nested := self.nested(names[0])):
            return nested
        position = {name: index for index, name in enumerate(self.bulk_names)}
        if self.bulk and all(name in position for name in names):
            return Picked(self.bulk, np.array([position[name] for name in names]))
        frame = pl.DataFrame([numbers(self.series(name)).alias(str(at)) for at, name in enumerate(names)])
        return InMemory(frame.to_numpy(order="c"))

    def head(self, height: int) -> "Table":
        columns = {
            name: column
            if isinstance(column, int)
            else column[:height]
            if isinstance(column, pl.Series)
            else column.part(0, height)
            for name, column in self.columns.items()
        }
        return replace(self, columns=columns, height=height, bulk=self.bulk and self.bulk.part(0, height))


def positional(index: int) -> str:
    """What `--column` calls a column with no name."""
    return f"column_{index + 1}"


def tidy_names(given: Sequence[str], where: str) -> tuple[list[str], frozenset[str]]:
    """Distinct names, and which of them were made up. pandas' `0, 1, 2` are no names, nor is its `Unnamed: 0`."""
    limits.check(len(given), limits.COLUMNS, "columns", where)
    names = ["" if normal(name).startswith(("Unnamed: ", "__index_level_")) else normal(name) for name in given]
    repeats: dict[str, int] = {}
    found = []
    for index, name in enumerate(names):
        repeats[name] = repeats.get(name, 0) + 1
        found.append(
            positional(index) if not name else name if repeats[name] == 1 else f"{name}{'.' * (repeats[name] - 1)}"
        )
    real = [name for name in names if name]
    default = real == [str(index) for index in range(len(real))]
    return found, frozenset(made for made, name in zip(found, names, strict=True) if default or not name)


def from_frames(frames: Iterable[pl.DataFrame], source: str, hints: Hints) -> Table:
    """Gather a table's batches. Wide runs of numbers, as columns or as lists, go to a spool as they come."""
    kept: list[pl.DataFrame] = []
    spools: dict[str, Spool] = {}
    bulk, height = Spool(hints.scratch), 0
    for frame in frames:
        if not kept:
            names, unnamed = tidy_names(frame.columns, source)
            dtypes = dict(zip(names, frame.dtypes, strict=True))
            numeric = [name for name in names if dtypes[name].is_numeric() or dtypes[name] == pl.Boolean]
            whole = hints.kept_whole(names) if len(numeric) >= WIDE else set(names)
            in_bulk = [name for name in names if not dtypes[name].is_nested()] if len(numeric) >= WIDE else []
            only_bulk = set(numeric) - whole
            narrow = all(dtypes[name] in (pl.Float32, pl.Float16, pl.Boolean) for name in only_bulk)
        frame.columns = names
        if not kept:
            spools = {name: Spool(hints.scratch) for name in names if _holds_long_lists(frame[name])}
        for name, spool in spools.items():
            values = rectangle(frame[name].arr.to_list() if isinstance(dtypes[name], pl.Array) else frame[name])
            if values is None or (spool.parts and values.shape[1] != spool.parts[0].shape[1]):
                raise InputError(
                    f"{source}: the lists in column {name!r} differ in length. Save a score for every class."
                )
            spool.add(values)
        if in_bulk:
            dtype = pl.Float32 if narrow else pl.Float64
            columns = (frame[name] for name in in_bulk)
            floats = [column if column.dtype == dtype else numbers(column).cast(dtype) for column in columns]
            bulk.add(pl.DataFrame(floats).to_numpy(order="c"))
        kept.append(pl.DataFrame([frame[name] for name in names if name not in only_bulk and name not in spools]))
        height += frame.height
        limits.check(height, limits.ITEMS, "rows", source)
    if not height:
        raise NoItems(source)
    held = pl.concat(kept)
    position = {name: index for index, name in enumerate(in_bulk)}
    columns_by_name: dict[str, pl.Series | Matrix | int] = {
        name: position[name] if name in only_bulk else spools[name].matrix() if name in spools else _plain(held[name])
        for name in names
    }
    return Table(source, columns_by_name, height, unnamed, bulk.matrix() if in_bulk else None, in_bulk)


def _holds_long_lists(column: pl.Series) -> bool:
    dtype = column.dtype
    is_floats = isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_float()
    return is_floats and len(column) > 0 and column[0] is not None and len(column[0]) >= WIDE


def _plain(column: pl.Series) -> pl.Series:
    """Categories, dates and the like are text here."""
    dtype = column.dtype
    is_plain = (
        dtype.is_integer() or dtype.is_float() or dtype.is_nested() or dtype in (pl.String, pl.Boolean, pl.Binary)
    )
    return column if is_plain else column.cast(pl.String)
