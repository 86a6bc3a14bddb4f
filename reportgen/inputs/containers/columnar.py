"""Parquet and Arrow, which polars reads."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from reportgen.inputs import limits
from reportgen.inputs.containers.gather import WIDE, from_frames
from reportgen.inputs.table import Hints, Table

BATCH_CELLS = 4 << 20


def read_parquet(path: Path, hints: Hints) -> Table:
    with path.open("rb") as file:  # Given a path, polars would take it for a pattern or a URL.
        return _gather(pl.scan_parquet(file), path, hints)


def read_arrow(path: Path, hints: Hints) -> Table:
    """The file format, which Feather is, or the stream format, which Hugging Face datasets are saved in."""
    with path.open("rb") as file:
        is_file_format = file.read(6) == b"ARROW1"
        file.seek(0)
        return _gather(pl.scan_ipc(file) if is_file_format else pl.read_ipc_stream(file).lazy(), path, hints)


def _gather(scan: pl.LazyFrame, path: Path, hints: Hints) -> Table:
    schema = scan.collect_schema()
    limits.check(len(schema), limits.COLUMNS, "columns", str(path))
    limits.check(rows := scan.select(pl.len()).collect().item(), limits.ITEMS, "rows", str(path))
    limits.check_expansion(rows * len(schema), path.stat().st_size * 8, str(path))
    scan = flattened(scan)
    lists = [name for name, dtype in scan.collect_schema().items() if isinstance(dtype, pl.List | pl.Array)]
    width = len(schema) + sum(len(cell or ()) for row in scan.select(lists).head(1).collect().rows() for cell in row)
    frames: Iterable[pl.DataFrame] = (
        [scan.collect()] if width < WIDE else scan.collect_batches(chunk_size=BATCH_CELLS // width)
    )
    return from_frames(frames, str(path), hints)


def flattened(scan: pl.LazyFrame) -> pl.LazyFrame:
    """A struct's fields become columns named `struct.field`, as they do in JSON."""
    structs = [name for name, dtype in scan.collect_schema().items() if isinstance(dtype, pl.Struct)]
    return scan.unnest(structs, separator=".") if structs else scan
