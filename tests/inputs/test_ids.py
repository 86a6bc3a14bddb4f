"""Whole numbers in text, and counts of distinct rows, against plain Python."""

import re

import numpy as np
import polars as pl
import pytest

from reportgen.inputs.values.ids import combinations, normalize_ids, with_integers


@pytest.mark.parametrize(
    "cell", ["0", "7", "10", "9" * 18, "1" + "0" * 18, "007", "00", "-0", "-7", "+7", "7.0", " 7", "1e3", "", "x", None]
)
def test_only_plain_digits_become_integers(cell):
    is_plain = cell is not None and re.fullmatch(r"0|[1-9]\d{0,17}", cell)
    assert with_integers(pl.Series(["1", cell])).to_list() == ([1, int(cell)] if is_plain else ["1", cell])


@pytest.mark.parametrize("width", [1, 2, 3, 70])
@pytest.mark.parametrize("values", [(0,), (0, 1, 2), (-1, 0, 1), (0, 1, None), (0, 2**62), ("a", "b"), (0.25, 0.5)])
def test_distinct_rows_are_counted_as_a_set_counts_them(values, width):
    columns = [[values[i] for i in row] for row in np.random.default_rng(0).integers(len(values), size=(width, 12))]
    assert combinations([pl.Series(column) for column in columns]) == len(set(zip(*columns, strict=True)))


@pytest.mark.parametrize("dtype", [pl.UInt8, pl.UInt64, pl.Int128, pl.UInt128])
def test_integers_of_any_width_are_counted(dtype):
    assert combinations([pl.Series([0, 1, 1], dtype=dtype)]) == 2


def test_fractions_that_numpy_saved_stay_distinct():
    assert normalize_ids(pl.Series([f"{1.25:.18e}", f"{1.5:.18e}"])).n_unique() == 2
    assert normalize_ids(pl.Series([f"{1:.18e}", f"{20:.18e}"])).to_list() == [1, 20]
