"""Columns of 0 and 1, one for each class."""

import re
from collections.abc import Sequence

from reportgen.core.arrays import Array
from reportgen.core.scores import Scores, Workers
from reportgen.inputs import limits
from reportgen.inputs.cells import are_flags
from reportgen.inputs.labels import canonical
from reportgen.inputs.table import Table, first_rows


def read_flags(table: Table, names: Sequence[str]) -> Array | None:
    """Several columns, or one of lists, if they hold nothing but 0 and 1."""
    if names[1:] and not all(map(table.holds_numbers, names)):
        return None
    matrix = table.matrix(names) if names[1:] else table.nested(names[0])
    if matrix is None or matrix.shape[1] < 2 or not are_flags(first_rows(matrix, 16)):
        return None
    limits.check(matrix.shape[0] * matrix.shape[1], limits.LABEL_CELLS, "flags", table.source)
    flags, valid = Scores(matrix, "raw").per_item(Workers(), _flags_block)
    return flags if valid.all() else None


def _flags_block(block: Scores) -> tuple[Array, Array]:
    values = block.matrix.read()
    flags = values == 1
    return flags, (flags | (values == 0)).all(axis=1)


def without_affix(names: Sequence[str]) -> list[str]:
    """`true_cat` and `true_dog` are `cat` and `dog`, and so are `cat_true` and `dog_true`."""
    cuts = [mark.start() for mark in re.finditer("[_ .:=]", names[0])]
    for prefix in (names[0][: at + 1] for at in reversed(cuts)):
        if all(name.startswith(prefix) for name in names):
            return [canonical(name.removeprefix(prefix)) for name in names]
    for suffix in (names[0][at:] for at in cuts):
        if all(name.endswith(suffix) for name in names):
            return [canonical(name.removesuffix(suffix)) for name in names]
    return [canonical(name) for name in names]
