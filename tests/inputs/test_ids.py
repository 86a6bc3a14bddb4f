"""Whole numbers in text, and counts of distinct rows, against plain Python."""

import re

import numpy as np
import polars as pl
import pytest

from reportgen.inputs.values.ids import combinations, with_integers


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
