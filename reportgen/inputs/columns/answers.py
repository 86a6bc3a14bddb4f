"""Free-text answers, and the grades that a harness gave them."""

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs.cells import are_flags, as_lists, has_fractions, holds_lists_of_lists, numbers
from reportgen.inputs.columns.search import Search
from reportgen.inputs.labels import Labels, coded
from reportgen.inputs.names import HARNESS_ANSWER


def find_grade(search: Search) -> Array | None:
    roles = search.roles
    names = roles.asked("correct") or [name for name in roles.candidates("correct") if _is_grade(search, name)]
    if (column := roles.flat("correct", names)) is None:
        return None
    values = numbers(column).to_numpy()
    if not are_flags(values):
        row = int(np.argmax((values != 0) & (values != 1)))
        raise InputError(
            f"{search.table.place(row)}: the grade in column {names[0]!r} is {column[row]!r}. It must be 0 or 1."
        )
    return np.asarray(values == 1)


def _is_grade(search: Search, name: str) -> bool:
    """`acc` may also be a class, or the running accuracy beside a prediction."""
    if not search.table.holds_numbers(name) or search.classes.find(name) is not None:
        return False
    return not (search.roles.candidates("predicted") and has_fractions(search.table.series(name)))


def find_answers(search: Search, is_graded: bool) -> Labels | None:
    roles, table = search.roles, search.table
    names = roles.candidates("predicted") or [name for name in roles.free() if name == HARNESS_ANSWER]
    if not names and not is_graded and search.has_truth_file and len(roles.rest()) == 1:
        names = roles.rest()
    if len(names) != 1 or table.is_flat(names[0]):
        column = roles.flat("predicted", names)
        return None if column is None else coded(column)
    lists = as_lists(table.series(names[0]))
    if lists is None or holds_lists_of_lists(lists) or (lists.list.len() > 1).any():
        return None  # A harness's likelihood of each choice, or several samples.
    roles.take("predicted", names)
    return coded(lists.list.first())
