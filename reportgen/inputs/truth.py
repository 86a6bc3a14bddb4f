"""Finding and reading the true labels."""

import os
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Scores, Workers
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.cells import are_flags, as_lists, has_fractions
from reportgen.inputs.labels import Labels, canonical, coded, coded_sets, flag_sets, joined_sets
from reportgen.inputs.names import GUESS, ROLE_KEYS, key, named_for
from reportgen.inputs.roles import Roles
from reportgen.wording import quoted


def find_truth(roles: Roles, has_truth_file: bool) -> Labels | None:
    table, rest = roles.table, roles.rest()
    names = roles.asked("truth")
    answers = [name for name in table.columns if name in rest or name in names or name not in roles.free()]
    answers = [name for name in answers if not any(name in taken for taken in roles.taken.values())]
    if has_truth_file and len(answers) == 1:
        return None  # The only column besides the id is the prediction, whatever its name.
    if names[1:]:
        return _of_flags(roles, names, required=True)
    if not names and not roles.is_off("truth"):
        names = named_for("truth", roles.free())
        plain = [name for name in names if not (table.is_flat(name) and has_fractions(table.series(name).head(1000)))]
        names = plain if plain or has_truth_file else names
        flagged = rest if roles.is_truth else _prefixed_flags(rest)
        if len(flagged) > 1 and (roles.is_truth or not names) and not (names and len(flagged) < 3):
            if labels := _of_flags(roles, flagged, required=False):
                return labels
        if roles.is_truth and not names:
            if len(flagged := _prefixed_flags(rest)) > 1:
                return _of_flags(roles, flagged, required=True)
            names = rest if len(rest) == 1 else []
    name = roles.only("truth", names)
    return None if name is None else read_labels(roles, name, is_graded(roles))


def is_graded(roles: Roles) -> bool:
    """Whether cells are answers to be taken as they stand, rather than labels or lists of them."""
    has_grade_alone = bool(roles.candidates("correct")) and not roles.candidates("predicted")
    return roles.options.task == "exact-match" or (roles.options.task == "auto" and has_grade_alone)


def _prefixed_flags(names: Sequence[str]) -> list[str]:
    """Columns such as `true_cat` and `true_dog`."""
    groups: dict[str, list[str]] = {}
    for name in names:
        match = re.match(r"(?i)(y[\W_]?true|[^\W_]+)[\W_]+(?=.)", name)
        if (
            match
            and key(match[1]) in ROLE_KEYS["truth"][0] | {"true", "gt"}
            and not key(name).startswith(("ypred", "yprob", "yscore"))
            and not GUESS.fullmatch(key(name))
        ):
            groups.setdefault(match[0], []).append(name)
    return max(groups.values(), key=len, default=[])


def read_flags(roles: Roles, names: Sequence[str]) -> Array | None:
    """Columns of nothing but 0 and 1."""
    table = roles.table
    matrix = table.matrix(names) if all(map(table.is_flat, names)) and names[1:] else table.nested(names[0])
    if matrix is None or matrix.shape[1] < 2 or not are_flags(matrix.part(0, min(16, table.height)).read()):
        return None
    limits.check(matrix.shape[0] * matrix.shape[1], limits.LABEL_CELLS, "flags", table.source)
    flags, valid = Scores(matrix, "raw").per_item(Workers(), _flags_block)
    return flags if valid.all() else None


def _flags_block(block: Scores) -> tuple[Array, Array]:
    values = block.matrix.read()
    flags = values == 1
    return flags, (flags | (values == 0)).all(axis=1)


def _of_flags(roles: Roles, names: Sequence[str], required: bool) -> Labels | None:
    flags = read_flags(roles, names)
    if flags is None:
        if required:
            raise InputError(f"{roles.table.source}: as several truth columns, {quoted(names)} must hold only 0 and 1.")
        return None
    roles.take("truth", names)
    unnamed = all(name in roles.table.unnamed for name in names)
    labels = (
        [str(at) for at in range(len(names))] if unnamed else without_affix(names, only_roles=not roles.asked("truth"))
    )
    return flag_sets(flags, labels, roles.options.task != "multilabel")


def without_affix(names: Sequence[str], only_roles: bool = False) -> list[str]:
    """`true_cat` and `true_dog` are `cat` and `dog`."""
    if only_roles and len(_prefixed_flags(names)) < len(names):
        return [canonical(name) for name in names]
    for pattern in (r"^.*[_ .:=]", r"[_ .:=].*$"):
        shared = os.path.commonprefix([name if pattern[0] == "^" else name[::-1] for name in names])
        if found := re.search(pattern, shared if pattern[0] == "^" else shared[::-1]):
            strip = str.removeprefix if pattern[0] == "^" else str.removesuffix
            return [canonical(strip(name, found[0])) for name in names]
    return [canonical(name) for name in names]


def read_labels(roles: Roles, name: str, literal: bool) -> Labels:
    """A column of single labels, or of sets of them as flags, lists or joined names."""
    table, task = roles.table, roles.options.task
    if not literal and (flags := read_flags(roles, [name])) is not None:
        return flag_sets(flags, [str(at) for at in range(flags.shape[1])], task != "multilabel")
    column = table.series(name)
    lists = None if literal and column.dtype == pl.String else as_lists(column)
    if lists is None:
        if not table.is_flat(name):
            raise InputError(f"{table.source}: column {name!r} holds {column.dtype} values, which are no labels.")
        return joined_sets(column) if task == "multilabel" else coded(column)
    if lists.dtype.inner.is_nested():  # type: ignore[attr-defined]
        raise InputError(f"{table.source}: column {name!r} holds lists of lists, which are no labels.")
    if task != "multilabel" and np.all(lists.list.len().fill_null(1).to_numpy() == 1):
        return coded(lists.list.first())
    return coded_sets(lists)
