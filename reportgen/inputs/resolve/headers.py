"""Decides whether the first row of a text file is an item or a header when it names no role."""

from collections.abc import Sequence

import polars as pl

from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.table import InputTable, normalize_names
from reportgen.records import replace

MIN_ROWS = 20  # With this many rows, a label that occurs once among frequent ones stands out.


def with_headers(tables: Sequence[InputTable], options: ReadOptions) -> list[InputTable]:
    """Decide each ambiguous first row from the flags, its formatting, or the lengths of the other files."""
    named = {name for _, name in options.column}
    tables = [_by_itself(table, named) if _may_be_header(table) else table for table in tables]
    heights = {table.height for table in tables if not _may_be_header(table)}
    return [_by_length(table, heights) if _may_be_header(table) else table for table in tables]


def _by_itself(table: InputTable, named: set[str]) -> InputTable:
    last = table.series(list(table.columns)[-1])
    if last.name in named:
        return replace(table, guessed_headerless=False)
    is_written_otherwise = last[0] == "0" and not last[1:].str.contains(r"^\s*-?\d+\s*$").any()
    return _with_first_row_as_header(table) if last[0] in named or is_written_otherwise else table


def _by_length(table: InputTable, heights: set[int]) -> InputTable:
    if table.height in heights:
        return replace(table, guessed_headerless=False)
    return _with_first_row_as_header(table) if table.height - 1 in heights else table


def ambiguous_header(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    table = schema.table
    if not _may_be_header(table) or schema.has("id") or schema.has("count"):
        return None
    role, last = "truth" if schema.is_truth_file else "predicted", list(table.columns)[-1]
    sides = [schema, *(other for other in context.others if _may_be_header(other.table))]
    roles = {
        "truth" if side.is_truth_file else "predicted": side.table.series(last)[0]
        for side in sides
        if last in side.table.columns
    }
    return AmbiguousInputError(
        f"{table.source}: the first row, {table.series(last)[0]!r}, may be a header or an item. If it is a header, add "
        f"--column {role}={table.series(last)[0]}. If it is an item, add --column {role}={last}.",
        Candidate([Field(side_role, (cell,), "") for side_role, cell in roles.items()]),
        Candidate([Field(side_role, (last,), "") for side_role in roles]),
    )


def _may_be_header(table: InputTable) -> bool:
    """Return whether the first row is pandas' `0, 1, …` in a CSV file, or a label that never occurs again."""
    columns = [column for column in table.columns.values() if isinstance(column, pl.Series)]
    if not table.guessed_headerless or table.origin or table.height < 2 or len(columns) < len(table.columns):
        return False
    if ".csv" in table.source.lower() and all(column[0] == str(i) for i, column in enumerate(columns)):
        return True
    last = columns[-1]
    is_single_word = len(columns) <= 2 and last.dtype == pl.String and last[0] and not last[0].lstrip("-")[:1].isdigit()
    stands_out = is_single_word and table.height >= MIN_ROWS and last.n_unique() < table.height / 4
    return bool(stands_out) and (last == last[0]).sum() == 1


def _with_first_row_as_header(table: InputTable) -> InputTable:
    cells = [table.series(name) for name in table.columns]
    names, unnamed = normalize_names([column[0] or "" for column in cells], table.source)
    return replace(
        table,
        columns={name: column[1:].alias(name) for name, column in zip(names, cells, strict=True)},
        height=table.height - 1,
        unnamed=unnamed,
        lines=None if table.lines is None else table.lines[1:],
        guessed_headerless=False,
    )
