"""Removes the totals and comments that follow a table's last item."""

import re

import polars as pl

from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.cells import is_number
from reportgen.inputs.values.names import key
from reportgen.records import replace
from reportgen.wording import shortened

TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|sum|mean|average|avg|overall|all|count|accuracy|summe|gesamt)(\s*[:(].*)?"
)
ALSO_LABELS = ("all", "average", "count", "mean", "sum", "accuracy")


def without_footer(table: InputTable, settings: ReadSettings) -> InputTable:
    while table.height > 1 and (footer := _footer(table, settings)):
        last = table.height - 1
        place = table.place(last).removeprefix(f"{table.source}, ")
        last_line = 0 if table.lines is None else table.lines[last]
        table = replace(
            table.head(last),
            skipped=[*table.skipped, f"{place}, which holds {footer}"],
            truncated_at={name: line for name, line in table.truncated_at.items() if line < last_line},
        )
    return table


def _footer(table: InputTable, settings: ReadSettings) -> str | None:
    """Describe the last row if it is not an item. Such a row has one text cell, whose value no other row has."""
    texts = [column for column in table.columns.values() if isinstance(column, pl.Series) and column.dtype == pl.String]
    filled = [(column, cell) for column in texts if (cell := (column[-1] or "").strip())]
    worded = [(column, cell) for column, cell in filled if not is_number(cell) and not cell.startswith("=")]
    if len(worded) != 1:
        return None
    column, words = worded[0]
    if (column == column[-1]).sum() > 1:
        return None
    if TOTAL.fullmatch(words) and column is filled[0][0]:
        is_class = _is_class(words, table, row_has_fractions=any("." in cell for _, cell in filled))
        return None if is_class or (settings.is_result(column.name) and _is_answer(words, column)) else "totals"
    is_alone = len(filled) == 1 and column is texts[0] and len(table.columns) > 1 and table.bulk is None
    return f"the remark {shortened(words, 40)!r}" if is_alone and _is_comment(words, table) else None


def _is_class(word: str, table: InputTable, *, row_has_fractions: bool) -> bool:
    """Return whether a word such as `average` is a class. A last column of counts with that name holds totals."""
    *names, last = map(key, table.columns)
    if last == key(word):
        return row_has_fractions
    return any(name.endswith(key(word)) for name in (*names, last)) or (not names and key(word) in ALSO_LABELS)


def _is_answer(word: str, column: pl.Series) -> bool:
    """Return whether a word such as `sum` is one of many distinct free-text answers."""
    return key(word) in ALSO_LABELS and 2 * column.n_unique() > len(column)


def _is_comment(words: str, table: InputTable) -> bool:
    follows_a_gap = table.lines is not None and table.lines[table.height - 1] - table.lines[table.height - 2] > 1
    return words.startswith("#") or (" " in words and (follows_a_gap or ":" in words))
