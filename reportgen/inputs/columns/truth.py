"""Finding and reading the true labels."""

import re
from collections.abc import Sequence

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.cells import as_lists, has_fractions, holds_lists_of_lists
from reportgen.inputs.columns.flags import read_flags, without_affix
from reportgen.inputs.columns.roles import Roles
from reportgen.inputs.labels import Labels, canonical, coded, coded_sets, flag_sets, joined_sets
from reportgen.inputs.names import ROLE_KEYS, key, named_for
from reportgen.wording import quoted

FIRST_WORD = re.compile(r"(?i)(y[\W_]?true|[^\W_]+)[\W_]+(?=.)")
TRUTH_WORDS = ROLE_KEYS["truth"][0] | {"true", "gt"}


def find_truth(roles: Roles, has_truth_file: bool) -> Labels | None:
    if has_truth_file and len(roles.untaken()) == 1:
        return None  # The only column besides the id is the prediction, whatever its name.
    asked = roles.asked("truth")
    if asked[1:]:
        return _required_flags(roles, asked)
    if asked or roles.is_off("truth"):
        return _of_column(roles, asked)
    named = _usual_names(roles, has_truth_file)
    if roles.is_truth:
        return _of_truth_file(roles, named)
    return _of_column(roles, named) if named else _of_flags(roles, _prefixed_flags(roles.rest()))


def is_graded(roles: Roles) -> bool:
    """Whether cells are answers to be taken as they stand, rather than labels or lists of them."""
    has_grade_alone = bool(roles.candidates("correct")) and not roles.candidates("predicted")
    return roles.options.task == "exact-match" or (roles.options.task == "auto" and has_grade_alone)


def _usual_names(roles: Roles, has_truth_file: bool) -> list[str]:
    """A column of fractions is the score of a class with such a name, unless nothing else can be the truth."""
    table = roles.table
    names = named_for("truth", roles.free())
    names = [name for name in names if key(name) != "classes"] or names  # Beside a truth, it lists their names.
    labelled = [name for name in names if not (table.is_flat(name) and has_fractions(table.sample(name)))]
    return labelled if labelled or has_truth_file else names


def _of_truth_file(roles: Roles, named: Sequence[str]) -> Labels | None:
    """Among three or more columns of flags, one called `label` is just another class."""
    rest = roles.rest()
    if (not named or len(rest) > 2) and (flags := _of_flags(roles, rest)):
        return flags
    if named:
        return _of_column(roles, named)
    if len(prefixed := _prefixed_flags(rest)) > 1:
        return _required_flags(roles, prefixed)
    return _of_column(roles, rest) if len(rest) == 1 else None


def _of_column(roles: Roles, names: Sequence[str]) -> Labels | None:
    name = roles.only("truth", names)
    return None if name is None else read_labels(roles, name, is_graded(roles))


def _prefixed_flags(names: Sequence[str]) -> list[str]:
    """Columns such as `true_cat` and `true_dog`."""
    groups: dict[str, list[str]] = {}
    for name in names:
        match = FIRST_WORD.match(name)
        if match and key(match[1]) in TRUTH_WORDS and not key(name).startswith(("ypred", "yprob", "yscore")):
            groups.setdefault(match[0], []).append(name)
    return max(groups.values(), key=len, default=[])


def _required_flags(roles: Roles, names: Sequence[str]) -> Labels:
    if labels := _of_flags(roles, names):
        return labels
    raise InputError(f"{roles.table.source}: as several truth columns, {quoted(names)} must hold only 0 and 1.")


def _of_flags(roles: Roles, names: Sequence[str]) -> Labels | None:
    flags = read_flags(roles.table, names) if names[1:] else None
    if flags is None:
        return None
    roles.take("truth", names)
    if all(name in roles.table.unnamed for name in names):
        labels = [str(at) for at in range(len(names))]
    elif roles.asked("truth") or len(_prefixed_flags(names)) == len(names):
        labels = without_affix(names)
    else:
        labels = [canonical(name) for name in names]
    return flag_sets(flags, labels, roles.options.task != "multilabel")


def _check_distinct(column: pl.Series, source: str) -> None:
    """Before each label becomes a Python string. The classes are counted in full later."""
    head = column.head(2 * limits.CLASSES)
    if len(head) > limits.CLASSES and head.n_unique() > limits.CLASSES:
        raise InputError(
            f"{source}: column {column.name!r} has more labels than the limit of {limits.CLASSES:,} classes. If it is "
            "an id, name the labels with --column. If it is free text, add --task exact-match."
        )


def read_labels(roles: Roles, name: str, literal: bool) -> Labels:
    """A column of single labels, or of sets of them as flags, lists or joined names. `literal` text is no list."""
    table, multilabel = roles.table, roles.options.task == "multilabel"
    if not literal and (flags := read_flags(table, [name])) is not None:
        return flag_sets(flags, [str(at) for at in range(flags.shape[1])], not multilabel)
    column = table.series(name)
    lists = None if literal and column.dtype == pl.String else as_lists(column)
    if lists is None and table.is_flat(name):
        if multilabel:
            return joined_sets(column)
        if not literal:
            _check_distinct(column, table.source)
        return coded(column)
    if lists is None or holds_lists_of_lists(lists):
        raise InputError(f"{table.source}: column {name!r} holds {column.dtype} values, which are no labels.")
    are_single = not multilabel and (lists.list.len() == 1).all()
    return coded(lists.list.first()) if are_single else coded_sets(lists)
