"""CSV and its kin, parsed a chunk at a time so that a wide file is never held whole."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.cells import numbers
from reportgen.inputs.containers.layout import SEPARATORS, Layout, extent, find_layout, is_number, reader
from reportgen.inputs.containers.streams import open_text
from reportgen.inputs.table import WIDE, Hints, Table, from_frames, tidy_names

CHUNK = 16 << 20
SAMPLE = 1 << 18
DECIMAL_COMMA = r"^\s*([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)\s*$"


def read_delimited(path: Path, hints: Hints) -> Table:
    with open_text(path, hints.encoding) as file:
        return read_text(file, str(path), hints)


def read_text(file: TextIO, source: str, hints: Hints, separators: str = SEPARATORS) -> Table:
    chunks = _chunks(file, source)
    first = next(chunks, "")
    if "\0" in first[:SAMPLE]:
        raise InputError(
            f"{source} is not plain text. If it is UTF-16, add --encoding utf-16; else check its extension."
        )
    sample_end = max(first.find("\n", SAMPLE), _line_start(first, 12)) if first.find("\n", SAMPLE) >= 0 else len(first)
    limits.check(
        max(first.count(mark, 0, _line_start(first, 1)) for mark in separators), limits.COLUMNS, "columns", source
    )
    layout = find_layout(first[:sample_end], hints, separators)
    parser = _Parser(layout, source, hints)

    def frames() -> Iterator[pl.DataFrame]:
        text: str | None = first[_line_start(first, layout.skipped_lines) :]
        with ThreadPoolExecutor(1) as ahead:  # Parses one chunk while the next is decoded.
            while text is not None:
                parsing = ahead.submit(parser.parse, text)
                text = next(chunks, None)
                yield parsing.result()

    table = from_frames(frames(), source, hints)
    columns = dict(table.columns)
    if layout.separator != ",":
        columns |= {name: _with_decimal_points(c) for name, c in columns.items() if isinstance(c, pl.Series)}
    return replace(
        table,
        columns=columns,
        unnamed=parser.unnamed,
        lines=np.concatenate(parser.lines),
        cut_short=parser.cut_short,
        guessed_headerless=layout.header is None,
        skipped=layout.notes,
    )


def _line_start(text: str, line: int) -> int:
    at = 0
    for _ in range(line):
        at = text.find("\n", at) + 1 or len(text)
    return at


def _chunks(file: TextIO, source: str) -> Iterator[str]:
    """Each ends at the end of a row. A quote that is never closed is given up on after a while."""
    while text := file.read(CHUNK):
        pieces, quotes, extra = [text], text.count('"') if '"' in text else 0, 0
        while (quotes % 2 or not pieces[-1].endswith("\n")) and (line := file.readline(limits.LINE_BYTES)):
            if len(line) >= limits.LINE_BYTES:
                raise InputError(f"{source} has a line over the limit of {limits.LINE_BYTES >> 20} MiB.")
            pieces.append(line)
            quotes, extra = quotes + line.count('"'), extra + len(line)
            if extra > CHUNK:
                break
        yield "".join(pieces)


def _with_decimal_points(column: pl.Series) -> pl.Series:
    return column.str.replace(DECIMAL_COMMA, "$1.$2") if column.dtype == pl.String else column


class _Parser:
    """Every cell is text, except the numbers of a wide table, whose few labelled columns stay text."""

    def __init__(self, layout: Layout, source: str, hints: Hints) -> None:
        self.layout, self.source = layout, source
        self.names, self.unnamed = tidy_names(layout.header or [""] * layout.width, source)
        self.keeps_empty = hints.empty_sets and layout.width == 2
        self.line = layout.skipped_lines + 1
        self.lines: list[Array] = []
        self.cut_short: dict[str, int] = {}
        self.numeric: set[str] = set()
        if layout.width >= WIDE:
            cells = zip(self.names, *(row + [""] * layout.width for row in layout.sample[:3]), strict=False)
            numeric = {name for name, *column in cells if any(map(is_number, column))} - hints.kept_whole(self.names)
            self.numeric = numeric if len(numeric) >= WIDE else set()
        self.schema = {name: pl.Float64() if name in self.numeric else pl.String() for name in self.names}
        self.decimal_comma = layout.separator != "," and any(
            "," in cell for row in layout.sample[:3] for cell in row[1:-1]
        )

    def parse(self, text: str) -> pl.DataFrame:
        if self.layout.separator == " " and any(mark in text for mark in ("  ", "\n ", " \n")):
            text = re.sub(r"(?m)^ +| +$| +(?= )", "", text)
        data = text.encode()
        breaks = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
        frame, lines = self._regular(data, breaks + (not text.endswith("\n"))) or self._irregular(text)
        self.line += breaks
        keep = ~self._is_empty(frame) & ~self._repeats_header(frame)
        self.lines.append(lines[keep])
        return frame if keep.all() else frame.filter(keep)

    def _regular(self, data: bytes, lines: int) -> tuple[pl.DataFrame, Array] | None:
        """The fast way, for a row on each line with just the header's cells. polars would pad a short row in silence."""
        separator = self.layout.separator
        if b'"' in data and separator.encode() + b' "' in data:
            return None
        try:
            frame = pl.read_csv(
                data, has_header=False, separator=separator, schema=self.schema, decimal_comma=self.decimal_comma
            )
        except pl.exceptions.PolarsError:
            return None
        if frame.height != lines:
            return None
        if (
            frame[:, -1].has_nulls()
            and (b'"' in data or data.count(separator.encode()) != lines * (frame.width - 1))
            and frame.width > 1
        ):
            return None
        return frame, np.arange(self.line, self.line + lines, dtype=np.uint32)

    def _irregular(self, text: str) -> tuple[pl.DataFrame, Array]:
        """The careful way, which copes with stray quotes and uneven rows, and knows each row's line."""
        width, rows, lines = self.layout.width, [], []
        source = reader(text + "\n\0", self.layout.separator)  # The mark at the end is swallowed by an open quote.
        line = self.line
        for row in source:
            if row and row[-1].endswith("\0"):
                if row != ["\0"]:
                    raise InputError(
                        f"{self.source}, line {line:,}: a quote opens and never closes. Was the file cut short?"
                    )
                break
            if len(row) > width and extent([cell.strip() for cell in row]) > width:
                raise InputError(
                    f"{self.source}, line {line:,}: the row has {extent(row)} cells, and the table has {width} columns. "
                    f"Put quotes around a cell that holds {self.layout.separator!r}."
                )
            if any(row) or len(row) >= width:
                if len(row) < width and any(cell.strip() for cell in row):
                    self.cut_short = dict.fromkeys(self.names[len(row) :], line) | self.cut_short
                rows.append(row[:width] + [""] * (width - len(row)))
                lines.append(line)
            line = self.line + source.line_num
        cells = zip(*rows, strict=True) if rows else [()] * width
        columns = [pl.Series(name, column, pl.String) for name, column in zip(self.names, cells, strict=True)]
        if width > 1:
            columns = [numbers(c) if c.name in self.numeric else c.replace("", None) for c in columns]
        return pl.DataFrame(columns), np.array(lines, np.uint32)

    def _is_empty(self, frame: pl.DataFrame) -> Array:
        """In a lone column, `""` is how pandas writes a missing value, and only a blank line is no row."""
        empty = np.full(frame.height, not self.keeps_empty)
        for column in frame.iter_columns():
            if not empty.any():
                break
            blank = column.is_null()
            if column.dtype == pl.String:
                blank |= (column.str.strip_chars() == "") & ((column != "") | (frame.width > 1))
            empty &= blank.to_numpy()
        return empty

    def _repeats_header(self, frame: pl.DataFrame) -> Array:
        """As in files that were joined end to end, or a training log that was resumed."""
        header = self.layout.header or []
        worded = (
            [
                (at, cell)
                for at, cell in enumerate(header)
                if cell and not is_number(cell) and frame.dtypes[at] == pl.String
            ]
            if len(header) < WIDE
            else [(0, header[0])]
        )
        same = np.full(frame.height, bool(worded))
        for at, cell in worded:
            if same.any():
                same &= (frame[:, at].str.strip_chars(" \ufeff") == cell).fill_null(False).to_numpy()
        return same
