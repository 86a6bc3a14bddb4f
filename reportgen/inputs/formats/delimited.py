"""Reads CSV and other delimited text in chunks, so that a wide file is never held in memory whole."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, with_option
from reportgen.inputs.formats.arrays import of_arrays
from reportgen.inputs.formats.batches import CELL_BYTES, from_frames
from reportgen.inputs.formats.dialect import SEPARATORS, Dialect, detect_dialect
from reportgen.inputs.formats.footer import without_footer
from reportgen.inputs.formats.parser import ChunkParser
from reportgen.inputs.formats.printed import numpy_matrix
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import open_text, read_line
from reportgen.inputs.table import Column, InputTable
from reportgen.inputs.values.cells import THOUSANDS
from reportgen.records import replace

CHUNK = 8 << 20  # In characters of up to four bytes, so no line within a chunk can exceed the limit.
SAMPLE = 1 << 18
QUOTED_NAMES = 100  # This many names of a header are enough to tell how it is quoted.
SAMPLE_LINES = 12  # The sample has at least this many lines, however long they are.
GROUPED = r"^\s*[-+]?[1-9]\d{0,2}([.\s]\d{3})+(,\d+)?\s*$"
DECIMAL_COMMA = r"^\s*([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)\s*$"


def read_delimited(path: Path, settings: ReadSettings) -> InputTable:
    with open_text(path, settings.encoding) as file:
        return read_text(file, str(path), settings)


def read_text(file: TextIO, source: str, settings: ReadSettings, separators: str = SEPARATORS) -> InputTable:
    chunks = _chunks(file, source)
    first = next(chunks, "")
    for parse in (*settings.printouts, numpy_matrix) if len(first) < SAMPLE else ():
        if printed := parse(first):
            return of_arrays(printed, source, settings)
    dialect = detect_dialect(_sample(first, source, separators), settings, separators)
    parser = ChunkParser(dialect, source, settings)
    rows = chain([first[_line_start(first, dialect.skipped_lines) :]], chunks)
    table = from_frames(_parsed(rows, parser), source, settings)
    columns = _without_thousands(table.columns, settings) if dialect.separator != "," else table.columns
    is_quoted = dialect.header is not None and _quotes_every_name(first, dialect)
    table = replace(
        table,
        columns={name: _with_decimal_points(column, dialect.separator) for name, column in columns.items()},
        unnamed=parser.unnamed,
        lines=np.concatenate(parser.lines),
        truncated_at=parser.truncated_at,
        guessed_headerless=dialect.header is None,
        skipped=dialect.notes,
        is_from_r=is_quoted or dialect.is_r_table,
        missing_marks=["NA"] if is_quoted and not parser.has_quoted_na else [],
    )
    return without_footer(table, settings)


def _quotes_every_name(text: str, dialect: Dialect) -> bool:
    """Return whether the header is quoted, as R writes it. R's missing value is then the one NA without quotes."""
    head = text[: _line_start(text, dialect.skipped_lines)]
    return all(f'"{name}"' in head for name in (dialect.header or [])[:QUOTED_NAMES] if name)


def _sample(text: str, source: str, separators: str) -> str:
    """Return the complete lines from which the dialect is detected."""
    sample = text[: max(text.find("\n", SAMPLE) + 1 or len(text), _line_start(text, SAMPLE_LINES))]
    if "\0" in sample:
        message = f"{source} is not plain text. Name its encoding with --encoding, or check its extension."
        raise AmbiguousInputError(message, with_option("encoding", "utf-16-le"))
    for line in sample.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]:
        limits.check(max(map(line.count, separators)), limits.COLUMNS, "columns", source)
    return sample


def _line_start(text: str, line: int) -> int:
    offset = 0
    for _ in range(line):
        offset = text.find("\n", offset) + 1 or len(text)
    return offset


def _chunks(file: TextIO, source: str) -> Iterator[str]:
    """Yield chunks that end at the end of a row. Stop looking for a closing quote after one more chunk."""
    while text := file.read(CHUNK):
        pieces, quotes, extra = [text], text.count('"') if '"' in text else 0, 0
        while (quotes % 2 or not pieces[-1].endswith("\n")) and extra <= CHUNK:
            if not (line := read_line(file, source, start=pieces[-1][pieces[-1].rfind("\n") + 1 :])):
                break
            pieces.append(line)
            quotes, extra = quotes + line.count('"'), extra + len(line)
        yield "".join(pieces)


def _parsed(chunks: Iterator[str], parser: ChunkParser) -> Iterator[pl.DataFrame]:
    """Parse each chunk in a thread while the previous chunk is stored and the next one is decoded."""
    parsed: Future[pl.DataFrame] = Future()
    parsed.set_result(parser.parse(next(chunks)))  # Most files have one chunk, and need no thread.
    with ThreadPoolExecutor(1) as ahead:
        for text in chunks:
            frame = parsed.result()
            limits.check_memory(len(text) * CELL_BYTES)  # Every character can be a cell.
            parsed = ahead.submit(parser.parse, text)
            yield frame
        yield parsed.result()


def _without_thousands(columns: Mapping[str, Column], settings: ReadSettings) -> Mapping[str, Column]:
    """Remove thousands separators, as in `1.200`, from the columns that flags name in a file with decimal commas."""
    texts = {
        name: column for name, column in columns.items() if isinstance(column, pl.Series) and column.dtype == pl.String
    }
    named = {
        name: column
        for name, column in texts.items()
        if settings.is_mentioned(name) and column.str.contains(GROUPED).any()
    }
    if not named or not any(
        column.str.contains(r"^[-+]?[\d.\s]+,(\d\d?|\d{4,})$|^0,\d+$").any() for column in texts.values()
    ):
        return columns
    return dict(columns) | {
        name: column.str.replace_all(r"[.\s]", "").zip_with(column.str.contains(GROUPED).fill_null(value=False), column)
        for name, column in named.items()
        if (column.str.contains(GROUPED) | ~column.str.contains(".", literal=True)).all()
    }


def _with_decimal_points(column: Column, separator: str) -> Column:
    """Turn decimal commas into points. `1,000` is 1 between semicolons, but is left as it is between tabs or spaces."""
    if separator == "," or not isinstance(column, pl.Series) or column.dtype != pl.String:
        return column
    if not column.str.contains(",", literal=True).any():
        return column
    pointed = column.str.replace(DECIMAL_COMMA, "$1.$2")
    may_be_thousands = separator != ";" and column.filter(pointed != column).str.contains(THOUSANDS).all()
    return column if may_be_thousands else pointed
