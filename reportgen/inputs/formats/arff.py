"""Reads ARFF, as Weka and OpenML write predictions. scipy's reader lacks the string attributes that ids need."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.formats.batches import from_frames
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import open_text, read_line
from reportgen.inputs.table import InputTable
from reportgen.records import replace

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)")
CELL = re.compile(rf"{QUOTED}|[^,\t\s][^,\t]*")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(path: Path, settings: ReadSettings) -> InputTable:
    names: list[str] = []
    rows: dict[int, list[str | None]] = {}
    with open_text(path, settings.encoding) as file:
        numbered = enumerate(iter(lambda: read_line(file, str(path)), ""), 1)
        lines = ((number, text) for number, line in numbered if (text := line.strip()) and not text.startswith("%"))
        for _, line in lines:
            if line.lower().startswith("@data"):
                break
            names += [_unquoted(match[1]) or ""] if (match := ATTRIBUTE.match(line)) else []
        for number, line in lines:
            rows[number] = list(map(_unquoted, CELL.findall(line)))
            if line.startswith("{"):
                raise InputError(
                    f"{path}, line {number:,}: sparse rows are not supported. Save the file as dense ARFF."
                )
            if len(rows[number]) != len(names):
                raise InputError(
                    f"{path}, line {number:,}: the row has {len(rows[number])} values for {len(names)} attributes. "
                    "Give every row one value per attribute."
                )
    frame = pl.DataFrame(list(rows.values()), dict.fromkeys(names, pl.String), orient="row")
    return replace(from_frames([frame], str(path), settings), lines=np.array(list(rows)), missing_marks=[""])


def _unquoted(cell: str) -> str | None:
    """Remove a cell's quotes. Return None for a bare question mark, which is a missing value."""
    if cell[0] not in "'\"":
        return None if cell.strip() == "?" else cell.strip()
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), cell[1:-1])
