"""Divides the items by the columns that `--slice` names: by value, in bins, or by combinations of columns."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.study import Categorical, Slicing
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.build.items import check_paired
from reportgen.inputs.build.run_rows import RunRows, find_column
from reportgen.inputs.option_values import parse_slice
from reportgen.inputs.values.amounts import amounts
from reportgen.inputs.values.cells import is_numeric, numbers
from reportgen.inputs.values.classes import looks_missing
from reportgen.inputs.values.labels import canonical_label, coded
from reportgen.records import replace
from reportgen.wording import natural_order

ORDERED = re.compile(r"(?i)-?([0-9]+(\.[0-9]+)?(e[-+][0-9]+)?|inf)")
QUINTILES = 0.2, 0.4, 0.6, 0.8
BINNED_VALUES = 20  # A numeric column with more distinct values than this is binned.


def slices_of(texts: Sequence[str], row_sets: Sequence[RunRows]) -> dict[str, Slicing]:
    """Return the slicings by column name. If a column is sliced in two ways, one with cut points keeps its text."""
    known, found = [name for rows in row_sets for name in rows.table.columns], dict[str, Slicing]()
    for text in dict.fromkeys(texts):
        check_paired(row_sets, "slices")
        (*others, last), cuts = parse_slice(text, known)
        parts = [*(_slicing(name, [], row_sets, text) for name in others), _slicing(last, cuts, row_sets, text)]
        name = ",".join(name for name, _ in parts)
        name = text if cuts and name in found else name
        if name in found and any(parse_slice(spelling, known).cuts for spelling in found[name].asked_as):
            earlier = found.pop(name)
            found[earlier.asked_as[0]] = earlier
        spellings = [*(found[name].asked_as if name in found else ()), text]
        found[name] = replace(_crossed([slicing for _, slicing in parts], text), asked_as=spellings)
    return found


def _slicing(pattern: str, cuts: Sequence[float], row_sets: Sequence[RunRows], text: str) -> tuple[str, Slicing]:
    if (found := find_column(row_sets, pattern)) is None:
        raise InputError(
            f"--slice {text}: no file of the ranked split has such a column with one value per item. Add it to the "
            "truth file or to a result file."
        )
    rows, name = found
    column = rows.column(name)
    if cuts:
        return name, Slicing(_cut(_numbers_to_cut(column, rows, text), cuts), is_ordered=True)
    if (distinct := column.n_unique()) > BINNED_VALUES and is_numeric(column):
        return name, binned(numbers(column).to_numpy(), QUINTILES)
    limits.check(distinct, limits.SLICE_VALUES, "distinct values", f"--slice {text}")
    return name, in_natural_order(coded(column))


def in_natural_order(values: Categorical) -> Slicing:
    are_numbers = all(ORDERED.fullmatch(name) for name in values.used() if name)
    keys = [(float(name) if ORDERED.fullmatch(name) else math.inf, not name and are_numbers) for name in values.names]
    order = sorted(range(len(keys)), key=lambda code: (keys[code], natural_order(values.names[code])))
    places = np.argsort(order).astype(np.min_scalar_type(len(order)))
    return Slicing(Categorical(places[values.codes], [values.names[code] for code in order]), are_numbers)


def _numbers_to_cut(column: pl.Series, rows: RunRows, text: str) -> Array:
    """Return a column as numbers, with NaN for empty cells and missing-value markers."""
    values = amounts(column)
    for cell in column.filter(values.is_null()).unique(maintain_order=True).head(100):
        if (label := canonical_label(cell)) and not looks_missing(label):
            place = rows.place(int((column == cell).arg_max() or 0))
            raise InputError(
                f"{place}: {label!r} in column {column.name!r} is not a number, so --slice {text} cannot bin it. "
                "Correct the value, or remove the cut points."
            )
    return values.to_numpy()


def _cut(values: Array, cuts: Sequence[float]) -> Categorical:
    """Bin values at cut points, in the values' precision. Each bin includes its lower edge, and NaN becomes ''."""
    ends = [f"{cut:.15g}" for cut in cuts]
    names = [f"under {ends[0]}", *(f"{a} to under {b}" for a, b in pairwise(ends)), f"{ends[-1]} and over", ""]
    bins = np.array(cuts, values.dtype).searchsorted(values, "right")
    return Categorical(np.where(np.isnan(values), len(names) - 1, bins), names)


def binned(values: Array, quantiles: Sequence[float]) -> Slicing:
    """Make right-closed bins that end near these quantiles. Values that are not finite become ''."""
    values = values.astype(float, copy=False)
    edges = np.unique(np.quantile(values[np.isfinite(values)], quantiles, method="lower"))
    digits = next(n for n in range(3, 18) if len({f"{edge:.{n}g}" for edge in edges}) == len(edges))
    edges = np.array([float(f"{edge:.{digits}g}") for edge in edges])  # The bins are cut where their names say.
    return in_bins(values, edges, [f"{edge:.15g}" for edge in edges])


def in_bins(values: Array, edges: Array, ends: Sequence[str]) -> Slicing:
    """Bin values at some edges. `ends` are the edges as they are shown."""
    names = [f"up to {ends[0]}", *(f"over {a}, up to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}", ""]
    codes = np.where(np.isfinite(values), edges.searchsorted(values), len(names) - 1).astype(np.uint8)
    return Slicing(Categorical(codes, names), is_ordered=True, edges=ends)


def _crossed(slicings: Sequence[Slicing], text: str) -> Slicing:
    """Combine slicings into one that has a value for each combination that occurs."""
    whole = slicings[0]
    for other in (slicing.values for slicing in slicings[1:]):
        keys, codes = np.unique(whole.values.codes * np.int64(len(other.names)) + other.codes, return_inverse=True)
        limits.check(len(keys), limits.SLICE_VALUES, "distinct values", f"--slice {text}")
        pairs = (
            (whole.values.names[a], other.names[b]) for a, b in zip(*np.divmod(keys, len(other.names)), strict=True)
        )
        whole = Slicing(
            Categorical(codes, [" · ".join(name or "(empty)" for name in pair) for pair in pairs]), is_ordered=False
        )
    return whole
