"""Matrices that stay on disk, and that any process which sees the file can read a part of."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Matrix
from reportgen.errors import InputError

BFLOAT16 = "bfloat16"
HELD_BYTES = 16 << 20  # A parsed matrix larger than this goes to a scratch file.


@dataclass(frozen=True)
class OnDisk:
    """Some rows of an array whose bytes lie in a file."""

    path: str
    offset: int
    dtype: str
    whole: tuple[int, int]
    by_column: bool = False
    span: tuple[int, int] | None = None
    on_disk = True

    @property
    def shape(self) -> tuple[int, int]:
        return self.span[1] - self.span[0] if self.span else self.whole[0], self.whole[1]

    def part(self, start: int, stop: int) -> "OnDisk":
        first = self.span[0] if self.span else 0
        return replace(self, span=(first + start, first + stop))

    def read(self) -> Array:
        """The mapping lasts only as long as the block does, so the pages read do not pile up."""
        dtype = np.dtype("<u2" if self.dtype == BFLOAT16 else self.dtype)
        start, stop = self.span or (0, self.whole[0])
        try:
            if self.by_column:  # Mapping these scattered pieces would pull in the pages around each.
                values = np.empty((self.whole[1], stop - start), dtype)
                with open(self.path, "rb", buffering=0) as file:
                    for index, column in enumerate(values):
                        file.seek(self.offset + (index * self.whole[0] + start) * dtype.itemsize)
                        file.readinto(column.view(np.uint8))
                values = np.ascontiguousarray(values.T)
            else:
                offset = self.offset + start * self.whole[1] * dtype.itemsize
                values = np.asarray(np.memmap(self.path, dtype, "r", offset, self.shape))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.path} cannot be read: {getattr(error, 'strerror', error)}. With --scheduler, every worker must "
                "see the files, and the folder that TMPDIR names, at the same paths."
            ) from None
        return (values.astype(np.uint32) << 16).view(np.float32) if self.dtype == BFLOAT16 else values


@dataclass(frozen=True)
class Stacked:
    """Matrices one above another, as shards are."""

    parts: Sequence[Matrix]

    @property
    def on_disk(self) -> bool:
        return all(part.on_disk for part in self.parts)

    @property
    def shape(self) -> tuple[int, int]:
        return sum(part.shape[0] for part in self.parts), self.parts[0].shape[1]

    def part(self, start: int, stop: int) -> "Stacked":
        found, first = [], 0
        for part in self.parts:
            height = part.shape[0]
            if start < first + height and first < stop:
                found.append(part.part(max(0, start - first), min(height, stop - first)))
            first += height
        return Stacked(found)

    def read(self) -> Array:
        return np.concatenate([part.read() for part in self.parts])


@dataclass(frozen=True)
class Picked:
    """Some columns of a matrix."""

    matrix: Matrix
    columns: Array

    @property
    def on_disk(self) -> bool:
        return self.matrix.on_disk

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape[0], len(self.columns)

    def part(self, start: int, stop: int) -> "Picked":
        return Picked(self.matrix.part(start, stop), self.columns)

    def read(self) -> Array:
        """A few columns of a wide matrix are gathered a block at a time."""
        height, width = self.matrix.shape
        step = max(1, (4 << 20) // width)
        blocks = (self.matrix.part(at, min(at + step, height)) for at in range(0, height, step))
        picked = [self._pick(block.read()) for block in blocks]
        return picked[0] if len(picked) == 1 else np.concatenate(picked)

    def _pick(self, values: Array) -> Array:
        is_run = bool((np.diff(self.columns) == 1).all())
        return values[:, self.columns[0] : self.columns[-1] + 1].copy() if is_run else values.take(self.columns, axis=1)


class Spool:
    """Collects the blocks of a matrix as they are parsed."""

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
        return self.parts[0] if len(self.parts) == 1 else Stacked(self.parts)
