"""A folder of shards or folds, pooled into one table."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.study import Coded
from reportgen.errors import InputError
from reportgen.inputs.containers import read_table, reading
from reportgen.inputs.ids import counts_rows
from reportgen.inputs.matrices import Stacked
from reportgen.inputs.table import Column, Hints, NoItems, Table
from reportgen.wording import natural_order, quoted

NUMBERING = re.compile(
    r"(?<![a-z0-9])[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z0-9])[0-9a-f]{6,}(?![a-z0-9])|\d+"
)
SAYS_SHARD = re.compile("part|shard|fold|rank|chunk|batch|-of-", re.IGNORECASE)


def files_in(folder: Path) -> list[Path]:
    """Without hidden files and markers such as `_SUCCESS`."""
    return sorted(
        (p for p in folder.iterdir() if not p.name.startswith((".", "_"))), key=lambda p: natural_order(p.name)
    )


def read_folder(folder: Path, hints: Hints) -> Table:
    with reading(folder):
        paths = files_in(folder)
    if not paths:
        raise InputError(f"{folder} is an empty folder.")
    if len({NUMBERING.sub("#", path.name.lower()) for path in paths}) > 1 or any(path.is_dir() for path in paths):
        raise _not_shards(
            str(folder), f"the names {quoted(path.name for path in paths)} differ in more than their numbers"
        )
    shards = []
    for path in paths:
        try:
            shards.append(read_table(path, hints))
        except NoItems:
            if path == paths[-1] and not shards:
                raise
    first = shards[0]
    for shard in shards:
        if set(shard.columns) != set(first.columns) or list(shard.bulk_names) != list(first.bulk_names):
            raise InputError(f"{shard.source} has other columns than {first.source}, so the two cannot be pooled.")
    with reading(folder):
        columns = {name: _pooled(name, shards) for name in first.columns}
    return Table(
        str(folder),
        columns,
        sum(shard.height for shard in shards),
        first.unnamed,
        Stacked([shard.bulk for shard in shards if shard.bulk]) if first.bulk else None,
        first.bulk_names,
        skipped=[f"{note}, in shard {at}" for at, shard in enumerate(shards, 1) for note in shard.skipped],
        shards=shards,
    )


def _pooled(name: str, shards: Sequence[Table]) -> Column:
    columns = [shard.columns[name] for shard in shards]
    if all(isinstance(column, int) for column in columns):
        return columns[0]
    if all(isinstance(column, pl.Series | int) for column in columns):
        series = [shard.series(name) for shard in shards]
        return pl.concat([column.to_frame(name) for column in series], how="vertical_relaxed").to_series()
    matrices = [shard.matrix([name]) for shard in shards]
    if len({matrix.shape[1] for matrix in matrices}) > 1:
        raise InputError(f"{shards[0].source} and the other shards differ in their number of score columns.")
    return Stacked(matrices)


def shard_ids(table: Table, ids: pl.Series | None, truth: Coded | None) -> pl.Series | None:
    """Refuse files that hold the same items. A count of rows that starts afresh in each shard is no id."""
    if len(table.shards) < 2:
        return ids
    edges = np.cumsum([0, *(shard.height for shard in table.shards)]).tolist()
    spans = [slice(start, stop) for start, stop in pairwise(edges)]
    if ids is not None and not all(counts_rows(ids[span]) for span in spans):
        if ids.n_unique() <= 0.75 * sum(ids[span].n_unique() for span in spans):
            raise _not_shards(table.source, "its files hold the same ids")
        return ids
    # Equal folds of a sorted data set have equal truths too, so a name that says "fold" settles it.
    if truth is None or SAYS_SHARD.search(Path(table.shards[0].source).name):
        return None
    if any(np.array_equal(truth.codes[a], truth.codes[b]) for a, b in combinations(spans[:50], 2)):
        raise _not_shards(table.source, "its files hold the same true labels, row for row")
    return None


def _not_shards(folder: str, why: str) -> InputError:
    return InputError(
        f"{folder} is read as one model's shards, but {why}. For a model per file write {folder}/*, "
        f"and for runs of one model write 'NAME={folder}/*'."
    )
