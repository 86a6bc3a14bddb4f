"""Item ids, and the fingerprint of a test set."""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.study import Categorical, SplitIdentity
from reportgen.inputs.values.cells import has_fractions
from reportgen.records import replace

RECIPE, RECIPE_WITH_CONTENT = "v1", "v2"
HASHED_AT_ONCE = 1 << 16
GRID_COLUMNS, GRID_CELLS_PER_ROW = 8, 16  # The limits of the grid in `combinations`.
LEAST_OF_LENGTH = np.array([0, 0, *10 ** np.arange(1, 18)])  # The least whole number that takes this many digits.
SAVETXT = r"^\d\.\d{18}e\+\d\d$"  # A number as np.savetxt writes it.
WHOLE = r"^(0|-?[1-9]\d{0,17})$"


def _fits_int64(column: pl.Series) -> bool:
    return column.dtype.is_integer() and column.dtype not in (pl.UInt64, pl.Int128, pl.UInt128)


def with_integers(column: pl.Series) -> pl.Series:
    """Convert text to integers, which are faster to compare, if every cell is up to 18 digits with no leading zero."""
    if column.dtype != pl.String or not str(column.first()).isdigit():
        return column
    if (whole := column.cast(pl.Int64, strict=False).rechunk()).has_nulls():
        return column
    lengths = column.str.len_bytes().to_numpy()
    is_plain = lengths.max(initial=0) < len(LEAST_OF_LENGTH) and (whole.to_numpy() >= LEAST_OF_LENGTH[lengths]).all()
    return whole if is_plain else column


def normalize_ids(column: pl.Series) -> pl.Series:
    """Convert ids to integers if all are integers, and otherwise to text. `7.0` becomes 7, and `007` stays text."""
    column = with_integers(column)
    if _fits_int64(column):
        return column.cast(pl.Int64).rechunk()
    text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String).str.strip_chars()
    text = text.replace("", None).str.replace(r"^(-?\d+)\.0+$", "$1")
    if text.drop_nulls().head(8).str.contains(SAVETXT).all() and not has_fractions(text):
        text = text.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).cast(pl.String)
    if all(part.str.contains(WHOLE).all() for part in (text.head(8), text)):
        return text.cast(pl.Int64)
    return text.str.normalize("NFC")


def counts_rows(ids: pl.Series) -> bool:
    """Return whether the ids are consecutive integers from 0 or 1, in any order."""
    if ids.dtype != pl.Int64 or ids.has_nulls() or not len(ids):
        return False
    values = ids.to_numpy()
    lowest = int(values.min())
    return lowest in (0, 1) and int(values.max()) - lowest + 1 == distinct_count(ids)


def is_rising(ids: pl.Series) -> bool:
    if ids.dtype != pl.Int64 or ids.has_nulls():
        return False
    values = ids.to_numpy()
    return bool((values[1:] > values[:-1]).all())


def side_by_side(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Combine columns whose names may clash into a frame with the names 0, 1, and so on."""
    return pl.DataFrame({str(i): column for i, column in enumerate(columns)})


def combinations(columns: Sequence[pl.Series]) -> int:
    """Count the distinct rows that some columns have together. Small integers are marked in a grid, to save time."""
    if len(columns) == 1 and is_rising(columns[0]):
        return len(columns[0])
    sizes = list(map(_code_range, columns))
    if len(sizes) > GRID_COLUMNS or not 0 < math.prod(sizes) <= GRID_CELLS_PER_ROW * len(columns[0]):
        return (columns[0] if len(columns) == 1 else side_by_side(columns)).n_unique()
    seen = np.zeros(sizes, bool)
    seen[tuple(column.to_numpy() for column in columns)] = True
    return int(np.count_nonzero(seen))


def distinct_count(column: pl.Series) -> int:
    return combinations([column])


def _code_range(column: pl.Series) -> int:
    """Return the highest value plus one, or 0 unless all the values are integers and none is negative."""
    if not _fits_int64(column) or column.has_nulls():
        return 0
    values = column.to_numpy()
    return int(values.max(initial=0)) + 1 if values.min(initial=0) >= 0 else 0


def positions(wanted: pl.Series, among: pl.Series) -> Array:
    """Return the index of each wanted id among distinct ids, or -1 where it is absent."""
    if wanted.dtype != among.dtype:
        wanted, among = wanted.cast(pl.String), among.cast(pl.String)
    known = among.to_frame("id").with_row_index("at")
    found = wanted.to_frame("id").join(known, on="id", how="left", maintain_order="left")
    return found["at"].cast(pl.Int64).fill_null(-1).to_numpy()


def _spelling(label: str) -> str:
    """Put `true` and `false` in lower case, since file formats capitalize them differently."""
    return label.lower() if label.lower() in ("true", "false") else label


def identify(
    truth: Categorical, ids: pl.Series | None, rows_of: Callable[[Array], Array], *, counting: bool, hide: bool
) -> SplitIdentity:
    """Compute a fingerprint of the labels in the order of their ids, and of the ids unless they are row numbers."""
    order = None if ids is None or is_rising(ids) else ids.arg_sort().to_numpy()
    spelt = [_spelling(name) for name in truth.names]
    used = sorted(set(map(_spelling, truth.used())))
    rank = {name: i for i, name in enumerate(used)}
    ranks = np.array([rank.get(name, 0) for name in spelt], "<u4")
    codes = truth.codes if order is None else truth.codes[order]
    hasher = hashlib.sha256(f"{len(codes)}\n{len(used)}\n".encode() + "\0".join(used).encode() + b"\0")
    for start in range(0, len(codes), HASHED_AT_ONCE):
        hasher.update(ranks.take(codes[start : start + HASHED_AT_ONCE]).data)
    if ids is not None and not counting:
        ordered = ids if order is None else ids.gather(order)
        hasher.update(
            ordered.to_numpy().astype("<i8", copy=False).data
            if ids.dtype == pl.Int64
            else ordered.str.join("\0").item().encode()
        )

    ids_of = None if ids is None or hide else ids.gather
    keys = None if ids is None else cache(lambda: ids.cast(pl.String).hash().to_numpy())
    return SplitIdentity(f"{RECIPE}:{hasher.hexdigest()[:16]}", order, rows_of, ids_of, keys, counting)


def with_content(identity: SplitIdentity, hashes: pl.Series) -> SplitIdentity:
    """Extend a fingerprint to the items' content, given a hash of each item."""
    ordered = hashes if identity.order is None else hashes.gather(identity.order)
    digest = hashlib.sha256("\0".join([identity.fingerprint, *ordered]).encode()).hexdigest()
    return replace(identity, fingerprint=f"{RECIPE_WITH_CONTENT}:{digest[:16]}", plain_fingerprint=identity.fingerprint)
