"""Pools a folder of shards or folds into one table."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.formats.files import reading
from reportgen.inputs.table import PATH_COLUMNS, Column, InputTable, NoItemsError
from reportgen.inputs.values.matrices import StackedMatrix
from reportgen.records import replace
from reportgen.wording import natural_order, quoted

NUMBERING = re.compile(
    r"(?<![a-z0-9])[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z0-9])[0-9a-f]{6,}(?![a-z0-9])|\d+"
)
NUMBERED = {
    "fold": re.compile(r"fold[-_= ]?(\d+)", re.IGNORECASE),
    "repeat": re.compile(r"(?<![a-z])(?:rep|repeat|repetition|seed|run)[-_= ]?(\d+)", re.IGNORECASE),
}
SHARD_WORD = re.compile("part|shard|fold|rank|chunk|batch|-of-", re.IGNORECASE)
SYSTEM_FILES = ("desktop.ini", "thumbs.db")  # Windows hides these by an attribute, not by a leading dot.


def read_folder(folder: Path, read_file: Callable[[Path], InputTable]) -> InputTable:
    with reading(folder):
        return read_shards(folder, _shard_paths(folder), read_file)


def _shard_paths(folder: Path) -> list[Path]:
    """Return a folder's files without hidden ones and markers such as `_SUCCESS`. They must be named like shards."""
    paths = [path for path in folder.iterdir() if not path.name.startswith((".", "_"))]
    paths = [path for path in paths if path.name.lower() not in SYSTEM_FILES]
    paths.sort(key=lambda path: natural_order(path.name))
    if len({NUMBERING.sub("#", path.name.lower()) for path in paths}) <= 1 and not any(map(Path.is_dir, paths)):
        return paths
    why = f"the names {quoted(path.name for path in paths)} differ in more than their numbers"
    if len({path.suffix for path in paths}) == 1 and not any(map(Path.is_dir, paths)):
        raise not_shards(str(folder), why)
    raise InputError(
        f"{folder} is a folder, so its files must be parts (shards) of one model's results, but {why}. Give the "
        "result files instead of the folder."
    )


def read_shards(folder: Path, paths: Sequence[Path], read_file: Callable[[Path], InputTable]) -> InputTable:
    if not paths:
        raise InputError(f"{folder} is an empty folder. Give a result file, or a folder that holds result files.")
    shards = []
    for path in paths:
        try:
            shards.append(read_file(path))
        except NoItemsError:
            if path == paths[-1] and not shards:
                raise
    table, stems = pool(folder, shards), [Path(shard.source).name for shard in shards]
    for role, pattern in NUMBERED.items():
        numbers = [match[1] for stem in stems if (match := pattern.search(stem))]
        if len(numbers) < len(shards) or len(set(numbers)) < 2:
            break
        table = with_path_column(table, role, numbers)
    return table


def with_path_column(pooled: InputTable, role: str, values: Sequence[str]) -> InputTable:
    """Give each row of a pooled table its file's fold or repeat."""
    column = pl.Series(values).gather(np.repeat(np.arange(len(values)), [shard.height for shard in pooled.shards]))
    return replace(pooled, from_path={**pooled.from_path, PATH_COLUMNS[role]: column})


def pool(folder: Path, shards: Sequence[InputTable]) -> InputTable:
    first = shards[0]
    for shard in shards:
        if set(shard.columns) != set(first.columns) or list(shard.bulk_names) != list(first.bulk_names):
            raise InputError(
                f"{shard.source} and {first.source} have different columns, so they cannot be pooled as shards. Save "
                "the same columns in every shard."
            )
    columns = {name: _pooled(name, shards) for name in first.columns}
    return InputTable(
        str(folder),
        columns,
        sum(shard.height for shard in shards),
        first.unnamed,
        StackedMatrix([shard.bulk for shard in shards if shard.bulk]) if first.bulk else None,
        first.bulk_names,
        skipped=[f"{note}, in shard {number}" for number, shard in enumerate(shards, 1) for note in shard.skipped],
        shards=shards,
        missing_marks=[mark for mark in first.missing_marks if all(mark in shard.missing_marks for shard in shards)],
        layout=first.layout,
    )


def _pooled(name: str, shards: Sequence[InputTable]) -> Column:
    columns = [shard.columns[name] for shard in shards]
    if all(isinstance(column, int) for column in columns):
        return columns[0]
    if all(isinstance(column, pl.Series | int) for column in columns):
        series = [shard.series(name) for shard in shards]
        return pl.concat([column.to_frame(name) for column in series], how="vertical_relaxed").to_series()
    matrices = [shard.matrix([name]) for shard in shards]
    if len({matrix.shape[1] for matrix in matrices}) > 1:
        raise InputError(
            f"{shards[0].source} and the other shards differ in their number of score columns. Save a score for "
            "every class in every shard."
        )
    return StackedMatrix(matrices)


def not_shards(folder: str, why: str) -> InputError:
    return InputError(
        f"{folder} is a folder, so its files must be parts (shards) of one model's results, but {why}. If each file "
        f"is a model, write {folder}/*. If the files "
        f'are runs of one model, write "NAME={folder}/*".'
    )
