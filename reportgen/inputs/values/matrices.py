"""Matrices that stay on disk. Any process that can see the file can read a part of one."""

import os
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Matrix, Scores
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.records import Record, replace

BFLOAT16 = "bfloat16"
HELD_BYTES = 16 << 20  # A parsed matrix larger than this goes to a scratch file.
BLOCK_CELLS = 4 << 20  # The number of cells that are read at once.


def read_in_blocks(scores: Scores) -> Array:
    """Read scores without ever loading the rest of their matrix as a whole."""
    return scores.per_item(Workers(), lambda block: [block.read()])[0]


def read_rows(matrix: Matrix, rows: Array) -> Array:
    return read_in_blocks(Scores(matrix, "raw", rows))


def file_stamp(path: Path | str) -> tuple[int, int]:
    """Return a file's size and modification time, which change when it is written to."""
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def check_unchanged(path: Path | str, stamp: tuple[int, int]) -> None:
    if file_stamp(path) != stamp:
        raise InputError(f"{path} changed while it was being read. Run again once it is complete.") from None


class OnDisk(Record):
    """A range of rows of an array that is stored in a file."""

    path: str
    offset: int
    dtype: str
    whole: tuple[int, int]
    by_column: bool = False
    stamp: tuple[int, int] | None = None  # The stamp of a user's file when its header was read.
    span: tuple[int, int] | None = None
    on_disk = True

    @property
    def shape(self) -> tuple[int, int]:
        return self.span[1] - self.span[0] if self.span else self.whole[0], self.whole[1]

    def part(self, start: int, stop: int) -> "OnDisk":
        first = self.span[0] if self.span else 0
        return replace(self, span=(first + start, first + stop))

    def read(self) -> Array:
        """Copy the rows into memory. A memory map would crash the process if the file were truncated."""
        dtype = np.dtype("<u2" if self.dtype == BFLOAT16 else self.dtype)
        (start, _), (height, width) = self.span or (0, 0), self.shape
        values = np.empty((width, height) if self.by_column else (1, height * width), dtype)
        try:
            with open(self.path, "rb") as file:
                for index, run in enumerate(values):
                    first = index * self.whole[0] + start if self.by_column else start * width
                    file.seek(self.offset + first * dtype.itemsize)
                    file.readinto(run.view(np.uint8))
            if self.stamp:
                check_unchanged(self.path, self.stamp)
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be read: {error.strerror}. With --scheduler, every worker must "
                "see the files, and the folder that TMPDIR names, at the same paths."
            ) from None
        values = np.ascontiguousarray(values.T) if self.by_column else values.reshape(height, width)
        return (values.astype(np.uint32) << 16).view(np.float32) if self.dtype == BFLOAT16 else values


class StackedMatrix(Record):
    """Matrices that are stacked vertically, such as those of shards."""

    parts: Sequence[Matrix]

    @property
    def on_disk(self) -> bool:
        return all(part.on_disk for part in self.parts)

    @property
    def shape(self) -> tuple[int, int]:
        return sum(part.shape[0] for part in self.parts), self.parts[0].shape[1]

    def part(self, start: int, stop: int) -> "StackedMatrix":
        found, first = [], 0
        for part in self.parts:
            height = part.shape[0]
            if start < first + height and first < stop:
                found.append(part.part(max(0, start - first), min(height, stop - first)))
            first += height
        return StackedMatrix(found)

    def read(self) -> Array:
        return np.concatenate([part.read() for part in self.parts])


class ColumnSubset(Record):
    """A subset of a matrix's columns."""

    matrix: Matrix
    columns: Array

    @property
    def on_disk(self) -> bool:
        return self.matrix.on_disk

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[0], len(self.columns)

    def part(self, start: int, stop: int) -> "ColumnSubset":
        return ColumnSubset(self.matrix.part(start, stop), self.columns)

    def read(self) -> Array:
        """Gather the columns a block of rows at a time, since the matrix may be wide."""
        height, width = self.matrix.shape
        step = max(1, BLOCK_CELLS // width)
        blocks = (self.matrix.part(start, min(start + step, height)) for start in range(0, height, step))
        picked = [self._pick(block.read()) for block in blocks]
        return picked[0] if len(picked) == 1 else np.concatenate(picked)

    def _pick(self, values: Array) -> Array:
        if (np.diff(self.columns) == 1).all():
            return values[:, self.columns[0] : self.columns[-1] + 1].copy()
        return values.take(self.columns, axis=1)


class RowSubset(Record):
    """A subset of a matrix's rows, in their original order."""

    matrix: Matrix
    rows: Array

    @property
    def on_disk(self) -> bool:
        return self.matrix.on_disk

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    def part(self, start: int, stop: int) -> "RowSubset":
        rows = self.rows[start:stop]
        return RowSubset(self.matrix.part(int(rows[0]), int(rows[-1]) + 1), rows - rows[0])

    def read(self) -> Array:
        """Gather the rows a block at a time, since they may be far apart."""
        step = max(1, BLOCK_CELLS // self.shape[1])
        edges = [0, *(np.flatnonzero(np.diff(self.rows // step)) + 1).tolist(), len(self.rows)]
        blocks = (self.part(start, stop) for start, stop in pairwise(edges))
        return np.concatenate([block.matrix.read()[block.rows] for block in blocks])


class MatrixWriter:
    """Collects the blocks of a matrix as they are parsed, and moves them to a scratch file once they are large."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.parts: list[Matrix] = []
        self.held = 0

    def add(self, block: Array) -> None:
        if not len(block):
            return
        self.held += block.nbytes
        if self.held <= HELD_BYTES:
            self.parts.append(InMemory(block))
            return
        with tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as file:
            for part in [*(part.read() for part in self.parts if not part.on_disk), block]:
                offset = file.tell()
                file.write(np.ascontiguousarray(part).data)
                self.parts.append(OnDisk(file.name, offset, part.dtype.str, part.shape))
        self.parts = [part for part in self.parts if part.on_disk]

    def matrix(self) -> Matrix:
        return self.parts[0] if len(self.parts) == 1 else StackedMatrix(self.parts)
