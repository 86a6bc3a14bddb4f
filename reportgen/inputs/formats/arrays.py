"""Reads npy, npz and safetensors files. A matrix stays on disk, and is read in blocks later."""

import json
import math
import re
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import InMemory, Matrix
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import open_archive
from reportgen.inputs.formats.token_scores import best_tags
from reportgen.inputs.table import InputTable, NoItemsError, normalize_names, positional
from reportgen.inputs.values.labels import coded
from reportgen.inputs.values.matrices import BFLOAT16, OnDisk, file_stamp
from reportgen.records import Record, replace


class UnusableArray(Record):
    """An array that cannot be a column. Its error is raised only if the array is needed."""

    problem: InputError
    shape: tuple[int, ...]
    is_pickle: bool = False
    as_tags: Callable[[int], Array] | None = None  # Reads it as token scores, given the number of tags.


ArrayColumn = pl.Series | Matrix | UnusableArray
SCORE_CLASSES = "score_classes"  # An array of this name, as `save` writes it, names the columns of the scores.
POLARS_FLOATS = {"e": "f4", "g": "f8"}  # For half and extended precision.
TENSOR_TYPES = {"BOOL": "?", "BF16": BFLOAT16} | {
    f"{kind.upper()}{bits}": f"<{kind}{bits // 8}"
    for kind in "fiu"
    for bits in (8, 16, 32, 64)
    if (kind, bits) != ("f", 8)
}


def pickle_refusal(where: str) -> InputError:
    return InputError(
        f"{where} is a pickle. Opening a pickle can run code, so reportgen does not. Save numbers or text instead: "
        'np.savez("results.npz", labels=np.asarray(labels.tolist()), scores=np.asarray(scores, "float32"))'
    )


def read_npy(path: Path, settings: ReadSettings) -> InputTable:
    return of_arrays(_npy(path, 0, path.stat().st_size, str(path), positional(0)), str(path), settings)


def read_npz(path: Path, settings: ReadSettings) -> InputTable:
    arrays: dict[str, ArrayColumn] = {}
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
                    with tempfile.NamedTemporaryFile(dir=settings.scratch, delete=False) as unpacked:
                        shutil.copyfileobj(packed, unpacked, 1 << 22)
                    home, start = Path(unpacked.name), 0
            arrays |= _npy(home, start, start + member.file_size, f"{path}, array {name!r}", name)
    return of_arrays(arrays, str(path), settings)


def _npy(path: Path, start: int, end: int, where: str, name: str) -> dict[str, ArrayColumn]:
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
        return {name: UnusableArray(pickle_refusal(where), shape, is_pickle=True)}
    if version == (3, 0) and dtype.names:  # This version differs only in that its header is UTF-8, not Latin-1.
        dtype.names = tuple(field.encode("latin-1").decode() for field in dtype.names)
    return _stored(path, offset, end, dtype, shape, where, name, by_column=by_column)


def _stored(
    path: Path,
    offset: int,
    end: int,
    dtype: "np.dtype | str",
    shape: tuple[int, ...],
    where: str,
    name: str,
    *,
    by_column: bool = False,
) -> dict[str, ArrayColumn]:
    kind = np.dtype("<u2" if isinstance(dtype, str) and dtype == BFLOAT16 else dtype)
    expected = math.prod(shape) * kind.itemsize
    if min(shape, default=0) < 0 or expected > end - offset:
        raise InputError(
            f"{where} is truncated: its header declares {expected:,} bytes, but it holds {end - offset:,}. Save it "
            "again."
        )
    if not shape or not expected:
        return {}
    shape = (shape[0], *(size for size in shape[1:] if size != 1))
    limits.check(shape[0], limits.ITEMS, "rows", where)
    problem = _shape_error(shape, kind, where)
    if problem and (len(shape) != 3 or kind.kind not in "fiub"):
        return {name: UnusableArray(problem, shape)}
    if kind.kind not in "fiub":
        values = np.fromfile(path, kind, math.prod(shape), offset=offset)
        return columns_of(values.reshape(shape, order="F" if by_column else "C"), where, name)
    whole, type_name = (shape[0], math.prod(shape[1:])), dtype if isinstance(dtype, str) else dtype.str
    matrix = OnDisk(str(path.absolute()), offset, type_name, whole, by_column, file_stamp(path))
    if problem:
        as_tags = partial(best_tags, matrix, shape, where=where, by_column=by_column)
        return {name: UnusableArray(problem, shape, as_tags=as_tags)}
    return {name: matrix} if whole[1] > 1 else columns_of(np.array(matrix.read()), where, name)


def read_safetensors(path: Path, settings: ReadSettings) -> InputTable:
    """Parse the format here, not with its library, so that blocks can be streamed and bfloat16 is supported."""
    size = path.stat().st_size
    arrays: dict[str, ArrayColumn] = {}
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > min(size - 8, limits.LINE_BYTES):
            raise ValueError("its header is longer than the file")
        try:
            header = json.loads(file.read(length).decode("utf-8", "replace"))
            for name in sorted(header.keys() - {"__metadata__"}):
                kind, shape = header[name]["dtype"], tuple(map(int, header[name]["shape"]))
                start, end = (8 + length + int(offset) for offset in header[name]["data_offsets"])
                where = f"{path}, tensor {name!r}"
                if kind in TENSOR_TYPES:
                    arrays |= _stored(path, start, min(end, size), TENSOR_TYPES[kind], shape, where, name)
                else:
                    arrays[name] = UnusableArray(InputError(f"{where} holds {kind} values. Save them as F32."), shape)
        except (AttributeError, KeyError, TypeError, RecursionError) as error:
            raise ValueError(f"its header is invalid: {error}") from None
    return of_arrays(arrays, str(path), settings)


def columns_of(values: Array, where: str, name: str) -> dict[str, ArrayColumn]:
    """Convert an array in memory to a column, or a structured array to several columns."""
    if values.dtype.names:
        return {k: v for field in values.dtype.names for k, v in columns_of(values[field], where, field).items()}
    values = values.reshape(len(values), *(size for size in values.shape[1:] if size != 1))
    if problem := _shape_error(values.shape, values.dtype, where):

        def as_tags(tags: int) -> Array:
            return best_tags(InMemory(values.reshape(len(values), -1)), values.shape, tags, where, by_column=False)

        are_scores = values.ndim == 3 and values.dtype.kind == "f"
        return {name: UnusableArray(problem, values.shape, as_tags=as_tags if are_scores else None)}
    if values.dtype.kind in "SU":
        text = np.char.decode(values, "utf-8") if values.dtype.kind == "S" else values
        return {name: pl.Series(name, text.tolist())}
    if values.ndim == 2:
        return {name: InMemory(values)}
    dtype: np.dtype = np.dtype(POLARS_FLOATS.get(values.dtype.char) or values.dtype.newbyteorder("="))
    return {name: pl.Series(name, np.ascontiguousarray(values, dtype))}


def _shape_error(shape: tuple[int, ...], dtype: np.dtype, where: str) -> InputError | None:
    """Return the error that explains why an array of this shape and type cannot be a column, if there is one."""
    if len(shape) > 2:
        return InputError(
            f"{where} has the shape {shape}, but reportgen needs one row per item. If the array holds batches, join "
            "them with np.concatenate. If it holds scores for each token, name the tags with --classes. If it holds "
            "masks or boxes, it cannot be scored: segmentation and object detection are out of scope."
        )
    if dtype.kind not in "fiubSU" and not dtype.names:
        return InputError(f"{where} holds {dtype} values. Save numbers or text.")
    if len(shape) == 2 and shape[1] > limits.CLASSES:
        return InputError(f"{where}: {shape[1]:,} classes is over the limit of {limits.CLASSES:,}.")
    return None


def of_arrays(arrays: Mapping[str, ArrayColumn], source: str, settings: ReadSettings) -> InputTable:
    """Make a table of arrays. Skip those of another length, shape or type, such as class names or images."""
    arrays = {name: _with_tags(name, array, settings, is_alone=len(arrays) == 1) for name, array in arrays.items()}
    unusable = {name: array for name, array in arrays.items() if isinstance(array, UnusableArray)}
    usable = {name: array for name, array in arrays.items() if not isinstance(array, UnusableArray)}
    classes = usable.pop(SCORE_CLASSES, None)
    has_result = any(map(settings.is_result, usable))
    for name, array in unusable.items():
        if settings.is_needed(name) or not has_result:
            raise array.problem
    if not usable:
        raise NoItemsError(source)
    heights = {name: column.shape[0] for name, column in usable.items()}
    needed = {height for name, height in heights.items() if settings.is_needed(name)}
    usual = {height for name, height in heights.items() if settings.is_usual(name) and name.lower() != "classes"}
    height = max(needed or usual or heights.values())
    if len(needed) > 1 or not height:
        sizes = ", ".join(f"{name} has {rows:,}" for name, rows in heights.items())
        raise InputError(f"{source}: the arrays differ in length ({sizes}). Save one row per item in each array.")
    kept = {name: column for name, column in usable.items() if heights[name] == height}
    names, unnamed = normalize_names(list(kept), source)
    unnamed |= {name for name in names if name == positional(0) or re.fullmatch(r"arr_\d+", name)}
    pickled = [name for name, array in unusable.items() if array.is_pickle and array.shape[:1] == (height,)]
    table = InputTable(
        source, dict(zip(names, kept.values(), strict=True)), height, frozenset(unnamed), pickled=pickled
    )
    if not isinstance(classes, pl.Series):
        return table
    matrices = [name for name in names if table.is_matrix(name) and table.matrix([name]).shape[1] == len(classes)]
    return replace(table, class_names=dict.fromkeys(matrices, labels_in(classes)))


def _with_tags(name: str, array: ArrayColumn, settings: ReadSettings, *, is_alone: bool) -> ArrayColumn:
    """Replace scores for each token by the index of the highest, if tags are declared."""
    if isinstance(array, UnusableArray) and array.as_tags and settings.tags and (is_alone or settings.is_needed(name)):
        return InMemory(array.as_tags(settings.tags))
    return array


def labels_in(column: pl.Series) -> list[str]:
    """Return each value as the label that it would be in a column of true labels."""
    labels = coded(column)
    return [labels.names[code] for code in labels.codes]
