"""Loads the texts and images that `--show` and `--images` name."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.study import Excerpts, SplitIdentity
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.formats.files import reading
from reportgen.inputs.formats.streams import open_text
from reportgen.inputs.option_values import names_text_file, shown_columns
from reportgen.inputs.options import ReadOptions
from reportgen.records import Record
from reportgen.wording import counted

if TYPE_CHECKING:
    from reportgen.inputs.side_files.pictures import Pictures

LONGEST_TEXT = 1_000
CUT = " […]"
BATCH = 32
MAX_PICTURES = 3_000


class FileContent(Record):
    texts: Mapping[str, pl.Series]
    pictures: "Pictures | None"
    identity: SplitIdentity

    def columns(self) -> Mapping[str, pl.Series]:
        return self.texts

    def excerpts(self, items: Array, budget: int, workers: Workers) -> Excerpts:
        """Load the items' texts and thumbnails in batches, until the budget of bytes is spent."""
        texts: dict[str, list[str]] = {name: [] for name in self.texts}
        pictures: list[bytes | None] = []
        packer = zlib.compressobj(4)
        for start in range(0, min(len(items), MAX_PICTURES) if self.pictures else len(items), BATCH):
            if budget <= 0:
                break
            batch = items[start : start + BATCH]
            for name, column in self.texts.items():
                texts[name] += (cut := _cut(column.gather(batch)))
                budget -= len(packer.compress("\0".join(cut).encode()) + packer.flush(zlib.Z_SYNC_FLUSH))
            pictures += (thumbnails := self._thumbnails(batch, workers))
            budget -= sum(map(len, filter(None, thumbnails)))
        return Excerpts(texts, pictures, self._findings(items, pictures))

    def _thumbnails(self, items: Array, workers: Workers) -> list[bytes | None]:
        if self.pictures is None:
            return []
        from reportgen.inputs.side_files.pictures import thumbnail

        return list(workers.map(thumbnail, [(self.pictures, item) for item in items.tolist()]))

    def _findings(self, items: Array, pictures: Sequence[bytes | None]) -> list[Finding]:
        if not (lacking := [i for i, picture in enumerate(pictures) if picture is None]):
            return []
        facts, case = {"missing": len(lacking), "pictures": len(pictures)}, "all" * (len(lacking) == len(pictures))
        return [Finding("images-skipped", None, facts, case, self.identity.names_of(items[lacking[:3]]))]


def _cut(column: pl.Series) -> list[str]:
    cells = ("" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in column)
    return [cell if len(cell) <= LONGEST_TEXT else cell[:LONGEST_TEXT] + CUT for cell in cells]


def content_of(row_sets: Sequence[RunRows], identity: SplitIdentity, options: ReadOptions) -> FileContent | None:
    """Take each column from the first file that has it, starting with the truth. Ids are always shown anyway."""
    paired = [rows for rows in row_sets if not rows.pairing]
    found: dict[str, pl.Series] = {}
    for pattern in options.show:
        matches = ((rows, shown_columns(pattern, rows.table.columns)) for rows in paired)
        if owner := next(((rows, names) for rows, names in matches if names), None):
            rows, names = owner
            found |= {name: rows.column(name) for name in names if name not in rows.schema.columns("id")}
        elif paired and names_text_file(pattern):
            name = _unused_name(found) if options.anonymous else Path(pattern).stem
            found[name] = _lines(Path(pattern), paired[0], options.encoding)
        else:
            raise InputError(
                f"--show {pattern}: no file of the ranked split has such a column with one row per item. Add it to "
                "the truth file or to a result file."
            )
    files = [name for name, column in found.items() if column.dtype == pl.Binary]
    if len(files) + (options.images is not None) > 1:
        raise InputError(
            "Only one picture can be shown for each item. Give either --images or one --show column of pictures."
        )
    pictures = _pictures(options.images, paired) if options.images else None
    if files:
        from reportgen.inputs.side_files.pictures import InColumn

        pictures = InColumn(found.pop(files[0]))
    texts = {name: _as_text(column) if column.dtype.is_nested() else column for name, column in found.items()}
    return FileContent(texts, pictures, identity) if texts or pictures else None


def _unused_name(taken: Collection[str]) -> str:
    """Return a heading for a text file that does not reveal the file's name."""
    return next(name for number in range(1, len(taken) + 2) if (name := f"text {number}") not in taken)


def _as_text(column: pl.Series) -> pl.Series:
    """Convert a list, such as a question's choices, to text with one line per member."""
    cells = ("\n".join(map(str, cell)) if isinstance(cell, list) else cell and str(cell) for cell in column.to_list())
    return pl.Series(column.name, list(cells), pl.String)


def _pictures(path: Path, row_sets: Sequence[RunRows]) -> "Pictures":
    from reportgen.inputs.side_files.pictures import InArray, InFolder, read_pixels

    if not row_sets:
        raise InputError(
            "--images needs results with one row per test item. Save a row for each item, or remove --images."
        )
    if path.is_dir():
        if (ids := next((rows.ids for rows in row_sets if rows.ids is not None), None)) is None:
            raise InputError(
                f"--images {path}: the items have no ids. Name the column of file names with --column id=NAME."
            )
        return InFolder(path, ids)
    pixels = read_pixels(path)
    return InArray(pixels, _places(row_sets[0], len(pixels), f"--images {path}", "picture"))


def _lines(path: Path, truth: RunRows, encoding: str) -> pl.Series:
    """Return each item's line of a text file."""
    with reading(path), open_text(path, encoding) as file:
        lines = pl.Series([line.rstrip("\n") for line in file], dtype=pl.String)
    return lines.gather(_places(truth, len(lines), f"--show {path}", "line"))


def _places(truth: RunRows, count: int, source: str, noun: str) -> Array:
    """Return each item's index in a source that has one entry per row of the truth's file, or one per item."""
    positions, height = truth.file_rows(np.arange(len(truth))), truth.table.file_height
    if count not in (height, len(truth)):
        raise InputError(
            f"{source} holds {counted(count, noun)}, but {truth.source} has {counted(height, 'row')}. "
            f"Save a {noun} for each row, in the same order."
        )
    return positions if count == height else np.argsort(np.argsort(positions))
