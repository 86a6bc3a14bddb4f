"""Reads the column that a capacity applies to, such as `day` in `--threshold top:500/day`."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.study import Categorical, Items
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.build.items import check_paired
from reportgen.inputs.build.run_rows import RunRows, find_column
from reportgen.inputs.build.slices import in_natural_order
from reportgen.inputs.option_values import period_columns
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.values.labels import coded
from reportgen.records import replace


def with_periods(items: Items, row_sets: Sequence[RunRows], options: ReadOptions) -> Items:
    """Return the items with their periods, if a capacity names a column."""
    for pattern in period_columns(options):
        check_paired(row_sets, f"the column {pattern!r}")
        return replace(items, periods=_periods(pattern, row_sets))
    return items


def _periods(pattern: str, row_sets: Sequence[RunRows]) -> Categorical:
    if (found := find_column(row_sets, pattern)) is None:
        raise InputError(
            f"{row_sets[0].source}: no file of the split {row_sets[0].split!r} has the column {pattern!r}, which "
            "--threshold needs on every split. Add the column."
        )
    rows, name = found
    column = rows.column(name)
    limits.check(column.n_unique(), limits.SLICE_VALUES, "distinct values", f"--threshold: the column {name!r}")
    values = in_natural_order(coded(column)).values
    used, codes = np.unique(values.codes, return_inverse=True)
    names = [values.names[code] for code in used]
    if "" in names:
        place = rows.place(int((codes == names.index("")).argmax()))
        raise InputError(f"{place}: the column {name!r} is empty, and --threshold needs it. Fill it in.")
    return Categorical(codes, names)
