"""npy, npz and safetensors. A matrix stays where it lies, and is read in blocks later."""

import json
import math
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Matrix
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.containers.streams import open_archive
from reportgen.inputs.matrices import BFLOAT16, OnDisk
from reportgen.inputs.names import is_role_name
from reportgen.inputs.table import Hints, NoItems, Table, positional, tidy_names

Column = pl.Series | Matrix
POLARS_FLOATS = {"e": "f4", "g": "f8"}  # For half and extended precision.
TENSOR_TYPES = {"BOOL": "?", "BF16": BFLOAT16} | {
    f"{kind.upper()}{bits}": f"<{kind}{bits // 8}"
    for kind in "fiu"
    for bits in (8, 16, 32, 64)
    if (kind, bits) != ("f", 8)
}


def pickle_refusal(where: str) -> InputError:
    return InputError(
        f"{where} is a pickle, which can run code when opened, so it never is. Save numbers or text instead: "
        'np.savez("results.npz", labels=np.asarray(labels.tolist()), scores=np.asarray(scores, "float32"))'
    )


def read_npy(path: Path, hints: Hints) -> Table:
    return of_arrays(_npy(path, 0, path.stat().st_size, str(path), positional(0)), str(path))


def read_npz(path: Path, hints: Hints) -> Table:
    arrays: dict[str, Column] = {}
    with open_archive(path) as archive, path.open("rb") as file:
        limits.check(len(archive.infolist()), limits.COLUMNS, "arrays", str(path))
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as packed:
                if member.compress_type == zipfile.ZIP_STORED:
                    while packed.read(1 << 22):  # Reading to the end checks the checksum.
                        pass
                    file.seek(member.header_offset + 26)  # The local header ends with the sizes of two fields.
                    home, start = path, member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
                else:
                    with tempfile.NamedTemporaryFile(dir=hints.scratch, delete=False) as unpacked:
                        shutil.copyfileobj(packed, unpacked, 1 << 22)
                    home, start = Path(unpacked.name), 0
            arrays |= _npy(home, start, start + member.file_size, f"{path}, array {name!r}", name)
    return of_arrays(arrays, str(path))


def _npy(path: Path, start: int, end: int, where: str, name: str) -> dict[str, Column]:
    with path.open("rb") as file:
        file.seek(start)
        version = np.lib.format.read_magic(file)
        read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
        try:
            shape, by_column, dtype = read_header(file)
        except TypeError as error:
            raise ValueError(error) from None
        offset = file.tell()
    if dtype.hasobject:
        raise pickle_refusal(where)
    return _stored(path, offset, end, dtype, shape, by_column, where, name)


def _stored(
    path: Path,
    offset: int,
    end: int,
    dtype: "np.dtype | str",
    shape: tuple[int, ...],
    by_column: bool,
    where: str,
    name: str,
) -> dict[str, Column]:
    kind = np.dtype("<u2" if isinstance(dtype, str) and dtype == BFLOAT16 else dtype)
    claimed = math.prod(shape) * kind.itemsize
    if min(shape, default=0) < 0 or claimed > end - offset:
        raise InputError(
            f"{where} is cut short: its header claims {claimed:,} bytes, and it holds {end - offset:,}. Save it again."
        )
    if not shape or not claimed:
        return {}
    shape = (shape[0], *(size for size in shape[1:] if size != 1))
    limits.check(shape[0], limits.ITEMS, "rows", where)
    if len(shape) > 2 or kind.kind not in "fiub":
        mapped = np.memmap(path, kind, "r", offset, shape, "F" if by_column else "C")
        return columns_of(np.asarray(mapped), where, name)
    whole = shape[0], math.prod(shape[1:])
    limits.check(whole[1], limits.CLASSES, "classes", where)
    matrix = OnDisk(str(path.absolute()), offset, dtype if isinstance(dtype, str) else dtype.str, whole, by_column)
    return {name: matrix} if whole[1] > 1 else columns_of(np.array(matrix.read()), where, name)


def read_safetensors(path: Path, hints: Hints) -> Table:
    """The format is a length, a JSON header, and the bytes. Reading it here lets blocks stream, and allows bfloat16."""
    size = path.stat().st_size
    arrays: dict[str, Column] = {}
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > min(size - 8, limits.LINE_BYTES):
            raise ValueError("its header is longer than the file")
        try:
            header = json.loads(file.read(length).decode("utf-8", "replace"))
            for name in sorted(header.keys() - {"__metadata__"}):
                dtype, shape = TENSOR_TYPES[header[name]["dtype"]], tuple(map(int, header[name]["shape"]))
                start, end = (8 + length + int(at) for at in header[name]["data_offsets"])
                arrays |= _stored(path, start, min(end, size), dtype, shape, False, f"{path}, tensor {name!r}", name)
        except (AttributeError, KeyError, TypeError, RecursionError) as error:
            raise ValueError(f"its header is not understood: {error}") from None
    return of_arrays(arrays, str(path))


def columns_of(values: Array, where: str, name: str) -> dict[str, Column]:
    """An array in memory as a table's column, or as several if it has fields."""
    if values.dtype.names:
        return {k: v for field in values.dtype.names for k, v in columns_of(values[field], where, field).items()}
    values = values.reshape(len(values), *(size for size in values.shape[1:] if size != 1))
    if values.ndim > 2:
        raise InputError(f"{where} has the shape {values.shape}. Save a row per item: np.concatenate joins batches.")
    if values.dtype.kind not in "fiubSU":
        raise InputError(f"{where} holds {values.dtype} values. Save numbers or text.")
    if values.dtype.kind in "SU":
        text = np.char.decode(values, "utf-8") if values.dtype.kind == "S" else values
        return {name: pl.Series(name, text.tolist())}
    if values.ndim == 2:
        limits.check(values.shape[1], limits.CLASSES, "classes", where)
        return {name: InMemory(values)}
    dtype: np.dtype = np.dtype(POLARS_FLOATS.get(values.dtype.char) or values.dtype.newbyteorder("="))
    return {name: pl.Series(name, np.ascontiguousarray(values, dtype))}


def of_arrays(arrays: Mapping[str, Column], source: str) -> Table:
    """Arrays are columns. One of another length, such as the class names, is left aside unless it has a role."""
    if not arrays:
        raise NoItems(source)
    heights = {name: column.shape[0] for name, column in arrays.items()}
    leading = [heights[name] for name in arrays if is_role_name(name) and name.lower() != "classes"]
    height = max(leading or heights.values())
    if len(set(leading)) > 1 or not height:
        sizes = ", ".join(f"{name} has {rows:,}" for name, rows in heights.items())
        raise InputError(f"{source}: its arrays need a row per item, but {sizes}.")
    kept = {name: column for name, column in arrays.items() if heights[name] == height}
    names, unnamed = tidy_names(list(kept), source)
    unnamed |= {name for name in names if name == positional(0) or re.fullmatch(r"arr_\d+", name)}
    return Table(source, dict(zip(names, kept.values(), strict=True)), height, frozenset(unnamed))
