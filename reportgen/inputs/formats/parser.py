"""Parses chunks of delimited text into frames, once the dialect is known."""

import re

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs.formats.batches import WIDE, streamable
from reportgen.inputs.formats.dialect import Dialect, numbered_rows
from reportgen.inputs.formats.header import Row, extent
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.table import normalize_names
from reportgen.inputs.values.cells import holds_only_numbers, is_number, numbers

END = "\0"  # Appended to a chunk. It ends up inside a cell if a quote is never closed.


class ChunkParser:
    """Parses cells as text, except the numbers of a wide table, and tracks the line number of each row."""

    def __init__(self, dialect: Dialect, source: str, settings: ReadSettings) -> None:
        self.dialect, self.source = dialect, source
        self.names, self.unnamed = normalize_names(dialect.header or [""] * dialect.width, source)
        self.keeps_empty = settings.empty_sets and dialect.width <= 2
        self.numeric = _numeric_columns(self.names, dialect.sample[:3], settings)
        self.schema = pl.Schema({name: pl.Float64() if name in self.numeric else pl.String() for name in self.names})
        self.decimal_comma = dialect.separator != "," and any("," in "".join(row[1:-1]) for row in dialect.sample[:3])
        self.line = dialect.skipped_lines + 1
        self.lines: list[Array] = []
        self.truncated_at: dict[str, int] = {}
        self.has_quoted_na = False

    def parse(self, text: str) -> pl.DataFrame:
        if self.dialect.separator == " " and any(mark in text for mark in ("  ", "\n ", " \n")):
            text = re.sub(r"(?m)^ +| +$| +(?= )", "", text)
        data = text.encode()
        self.has_quoted_na = self.has_quoted_na or ('"' in text and '"NA"' in text)
        breaks = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
        frame, lines = self._regular(data, breaks + (not text.endswith("\n"))) or self._irregular(text)
        self.line += breaks
        keep = ~self._is_empty(frame) & ~self._repeats_header(frame, text)
        self.lines.append(lines[keep])
        return frame if keep.all() else frame.filter(keep)

    def _regular(self, data: bytes, lines: int) -> tuple[pl.DataFrame, Array] | None:
        """Parse with polars, which is fast. Return None unless each line is one row of the expected width."""
        separator, has_quotes = self.dialect.separator, b'"' in data
        if has_quotes and f'{separator} "'.encode() in data:
            return None
        try:
            frame = pl.read_csv(
                data, has_header=False, separator=separator, schema=self.schema, decimal_comma=self.decimal_comma
            )
        except pl.exceptions.PolarsError:
            return None
        may_be_padded = frame.width > 1 and frame[:, -1].has_nulls()  # polars silently pads a short row with nulls.
        if may_be_padded and (has_quotes or data.count(separator.encode()) != lines * (frame.width - 1)):
            return None
        return (frame, np.arange(self.line, self.line + lines, dtype=np.uint32)) if frame.height == lines else None

    def _irregular(self, text: str) -> tuple[pl.DataFrame, Array]:
        """Parse with the csv module, which handles stray quotes and uneven rows, and reports line numbers."""
        width, line = self.dialect.width, self.line
        rows, lines = [], []
        for row, end in numbered_rows(f"{text}\n{END}", self.dialect.separator):
            if row == [END]:
                break
            if any(row) or len(row) >= width:
                rows.append(self._fitted(row, line))
                lines.append(line)
            line = self.line + end
        cells = zip(*rows, strict=True) if rows else [()] * width
        columns = [pl.Series(name, column, pl.String) for name, column in zip(self.names, cells, strict=True)]
        if width > 1:
            columns = [numbers(c) if c.name in self.numeric else c.replace("", None) for c in columns]
        return pl.DataFrame(columns), np.array(lines, np.uint32)

    def _fitted(self, row: Row, line: int) -> Row:
        width = self.dialect.width
        if row[-1].endswith(END):
            raise InputError(
                f"{self.source}, line {line:,}: a quote opens and never closes. Close it, or save the file again if "
                "it is truncated."
            )
        if len(row) == width:
            return row
        cells = extent([cell.strip() for cell in row])
        if cells > width:
            raise InputError(
                f"{self.source}, line {line:,}: the row has {cells} cells, but the table has {width} columns. "
                f"Put quotes around a cell that holds {self.dialect.separator!r}"
                + (", or remove any comment lines from the top of the file." if line <= 10 else ".")
            )
        if cells:
            self.truncated_at = dict.fromkeys(self.names[len(row) :], line) | self.truncated_at
        return row[:width] + [""] * (width - len(row))

    def _is_empty(self, frame: pl.DataFrame) -> Array:
        """Mark the empty rows. In a single column, pandas writes a missing value as `""`, so that row is an item."""
        empty = np.full(frame.height, not self.keeps_empty)
        for column in frame.iter_columns():
            if not empty.any():
                break
            blank = column.is_null()
            if column.dtype == pl.String and not holds_only_numbers(column):
                blank |= (column.str.strip_chars() == "") & ((column != "") | (frame.width > 1))
            empty &= blank.to_numpy()
        return empty

    def _repeats_header(self, frame: pl.DataFrame, text: str) -> Array:
        """Mark the rows that repeat the header, as in concatenated files or the log of a resumed training run."""
        headings = zip(self.names, self.dialect.header or [], strict=False)
        words = [(name, cell) for name, cell in headings if name not in self.numeric and cell and not is_number(cell)]
        words.sort(key=lambda word: -len(word[1]))  # A search for the longest is the quickest.
        same = np.full(frame.height, bool(words) and words[0][1].partition('"')[0] in text)
        for name, cell in words:
            if same.any():
                same &= (frame[name].str.strip_chars(" \ufeff") == cell).fill_null(value=False).to_numpy()
        return same


def _numeric_columns(names: list[str], rows: list[Row], settings: ReadSettings) -> set[str]:
    """Return the columns that are parsed straight into floats."""
    if len(names) < WIDE:
        return set()
    columns = {name: [row[i] for row in rows if i < len(row)] for i, name in enumerate(names)}
    numeric = {name for name, cells in columns.items() if any(map(is_number, cells))}
    whole = {name for name in numeric if all(cell.lstrip("-").isdigit() for cell in columns[name])}
    found = streamable(names, numeric, whole, settings)
    return found if len(found) >= WIDE else set()
