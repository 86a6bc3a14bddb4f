"""Which column holds the items' ids."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.inputs.cells import are_flags, has_fractions, numbers
from reportgen.inputs.columns.roles import Roles
from reportgen.inputs.ids import counts_rows, distinct_count, is_rising, positions, tidy_ids
from reportgen.inputs.names import ALL_KEYS, is_id_like, key, named_for
from reportgen.inputs.table import Table, positional

FOLD = r"^(?i)(fold|resample|repeat|bootstrap)\d+$|^train/test split$"  # What tidymodels calls `id`.


@dataclass(frozen=True)
class Across:
    """What is known of the other side of the join: the truth files for a result file, and the other way round."""

    tables: Sequence[Table]
    true_ids: Sequence[pl.Series] = ()
    true_labels: Sequence[str] = ()

    def names(self) -> set[str]:
        return {key(name) for table in self.tables for name in table.columns if name not in table.unnamed}


def find_id(roles: Roles, within: Sequence[pl.Series], across: Across) -> list[str]:
    """The best column, if there is one. An id may come again `within` another split or model."""
    if roles.asked("id") or roles.is_off("id"):
        return roles.asked("id")[:1]
    table, shared = roles.table, across.names()
    usual = _usual(roles, across, shared)
    further = [name for name in _further(roles, across, shared) if name not in usual]
    found = usual + [name for name in further if _never_repeats(table, name, within)]

    def faults(name: str) -> tuple[bool, ...]:
        is_counter = key(name) != "id" and not is_id_like(name) and counts_rows(tidy_ids(table.series(name)))
        repeats = not _never_repeats(table, name, within)
        return repeats, is_counter, key(name) not in shared, key(name) != "id", name not in usual

    return [min(found, key=faults)] if found[1:] else found


def row_counters(roles: Roles) -> list[str]:
    """What pandas writes down the side, unnamed or as `index`. Beside the id it stands for nothing."""
    table = roles.table
    named = [name for name in roles.free() if key(name) == "index" and table.is_flat(name)]
    counters = [name for name in named if is_rising(ids := tidy_ids(table.series(name))) and counts_rows(ids)]
    return [name for name in _index(table) if name in roles.free()] + counters


def holds_scores(table: Table, name: str) -> bool:
    """A class may be called `file` or `model`, and then that column holds its scores."""
    if not table.holds_numbers(name):
        return False
    sample = table.sample(name)
    return has_fractions(sample) or (len(sample) > 2 and are_flags(numbers(sample).to_numpy()))


def _index(table: Table) -> list[str]:
    """An unnamed first column beside named ones."""
    first, *rest = table.columns
    return [first] if first == positional(0) and rest and rest[0] != positional(1) and table.is_flat(first) else []


def _could_be_ids(table: Table, name: str) -> bool:
    return len(table.columns) > 1 and table.is_flat(name) and not holds_scores(table, name)


def _usual(roles: Roles, across: Across, shared: set[str]) -> list[str]:
    """Columns that are ids even if they repeat. Ids such as `3.1` lead the table, and the other side has them too."""
    table, first = roles.table, next(iter(roles.table.columns))
    named = [name for name in roles.free() if ALL_KEYS.get(key(name)) == "id" and table.is_flat(name)]
    leads_both = key(first) in shared and len(table.columns) > 1
    fitting = [name for name in named if _could_be_ids(table, name) or (name == first and leads_both)]
    usual = named_for(
        "id", [name for name in fitting if not table.sample(name).cast(pl.String).str.contains(FOLD).all()]
    )
    return [*usual, first] if first in roles.free() and _leads_with_ids(roles, across) else usual


def _further(roles: Roles, across: Across, shared: set[str]) -> list[str]:
    """Columns that are ids if they never repeat: `*_id`, a first column that both sides have, and pandas' index."""
    table, free = roles.table, roles.free()
    leading = {key(next(iter(side.columns))) for side in (table, *across.tables)} & shared
    excluded = {*named_for("truth", free), *named_for("predicted", free), *table.unnamed}
    named = [name for name in free if (is_id_like(name) or key(name) in leading) and name not in excluded]
    return [name for name in (*named, *_index(table)) if name in free and _could_be_ids(table, name)]


def _never_repeats(table: Table, name: str, within: Sequence[pl.Series]) -> bool:
    column = table.series(name)
    if within:
        return pl.DataFrame({str(at): each for at, each in enumerate([column, *within])}).n_unique() == table.height
    return not column.has_nulls() and distinct_count(column) == table.height


def _leads_with_ids(roles: Roles, across: Across) -> bool:
    """With no header: whether the first of several columns holds ids, rather than a first guess or a flag."""
    table = roles.table
    first, *rest = table.columns
    if table.has_header or _index(table) or not _could_be_ids(table, first):
        return False
    ids = tidy_ids(table.series(first))
    distinct = distinct_count(ids)
    is_text, is_unique = ids.dtype == pl.String, distinct == len(ids)
    if roles.is_truth:
        return is_text or is_unique
    if distinct > 0.75 * len(ids) and any(
        (positions(ids, true.unique()) >= 0).mean() > 0.9 for true in across.true_ids
    ):
        return True
    if not across.true_labels:
        return is_text and is_unique
    if ids.cast(pl.String).is_in(across.true_labels).sum() >= 0.75 * len(ids):
        return False
    return is_text or (is_unique and (counts_rows(ids) or has_fractions(table.sample(rest[0]))))
