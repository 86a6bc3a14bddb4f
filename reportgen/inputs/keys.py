"""The columns that say which item a row is, and what is true of it: id, truth, split, model and group."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.inputs.cells import are_flags, has_fractions, is_numeric, numbers
from reportgen.inputs.ids import counts_rows, distinct_count, positions, tidy_ids
from reportgen.inputs.labels import Labels, coded
from reportgen.inputs.names import ALL_KEYS, is_id_like, key, named_for
from reportgen.inputs.roles import Roles
from reportgen.inputs.shards import shard_ids
from reportgen.inputs.table import Table, positional
from reportgen.inputs.truth import find_truth
from reportgen.options import Options

FOLD = r"^(?i)(fold|resample|repeat|bootstrap)\d+$|^train/test split$"  # What tidymodels calls `id`.


@dataclass(frozen=True)
class Keys:
    """Each has a row for every row of the table."""

    roles: Roles
    ids: pl.Series | None
    truth: Labels | None
    split: Labels | None
    model: Labels | None
    group: Labels | None

    @property
    def table(self) -> Table:
        return self.roles.table

    @property
    def id_is_index(self) -> bool:
        """The ids are only what pandas wrote down the side."""
        name = self.roles.taken.get("id", [""])[0]
        return name in self.table.unnamed and not self.roles.asked("id")


def find_keys(table: Table, options: Options, others: Sequence[Table], truths: Sequence[Keys] | None) -> Keys:
    """`others` are the tables on the other side of the join. `truths` is None for a truth file itself."""
    roles = Roles(table, options, is_truth=truths is None)
    split = roles.flat(
        "split", [name for name in roles.candidates("split") if _is_text(table, name) or roles.asked("split")]
    )
    filters = [
        name for name in roles.free() if name == "filter" and "doc_id" in table.columns and not roles.is_off("model")
    ]
    models = (
        roles.asked("model") or [name for name in roles.candidates("model") if not _is_score(table, name)] or filters
    )
    model = None if roles.is_truth else roles.flat("model", models)
    group = roles.flat("group", roles.asked("group"))
    within = [column for column in (split, model) if column is not None]
    id_column = roles.flat("id", _id_candidates(roles, within, others, truths)[:1])
    if (
        _has_index(table)
        and not any(positional(0) in names for names in roles.taken.values())
        and positional(0) in roles.free()
    ):
        roles.take("index", [positional(0)])
    truth = find_truth(roles, bool(truths))
    ids = shard_ids(table, None if id_column is None else tidy_ids(id_column), truth)
    return Keys(roles, ids, truth, *(None if column is None else coded(column) for column in (split, model, group)))


def _is_text(table: Table, name: str) -> bool:
    """Numbers under `split` are folds, which are pooled."""
    return table.is_flat(name) and not is_numeric(table.series(name).head(1000))


def _is_score(table: Table, name: str) -> bool:
    """A class may be called `file` or `model`, and then that column holds its scores."""
    if not table.is_flat(name):
        return True
    head = table.series(name).head(1000)
    return has_fractions(head) or (len(head) > 2 and is_numeric(head) and are_flags(numbers(head).to_numpy()))


def _has_index(table: Table) -> bool:
    first, *rest = table.columns
    return first == positional(0) and bool(rest) and rest[0] != positional(1) and table.is_flat(first)


def _id_candidates(
    roles: Roles, within: list[pl.Series], others: Sequence[Table], truths: Sequence[Keys] | None
) -> list[str]:
    """Best first."""
    table = roles.table
    if roles.asked("id") or roles.is_off("id"):
        return roles.asked("id")
    free = roles.free()
    first, shared = (
        next(iter(table.columns)),
        {key(name) for other in others for name in other.columns if name not in other.unnamed},
    )

    def never_repeats(name: str) -> bool:
        column = table.series(name)
        if within:
            return pl.DataFrame({str(at): c for at, c in enumerate([column, *within])}).n_unique() == table.height
        return not column.has_nulls() and distinct_count(column) == table.height

    def usable(name: str) -> bool:
        return table.is_flat(name) and not _is_score(table, name) and len(table.columns) > 1

    named = [name for name in free if ALL_KEYS.get(key(name)) == "id" and usable(name)]
    usual = named_for("id", [n for n in named if not table.series(n).head(9).cast(pl.String).str.contains(FOLD).all()])
    leading = {key(next(iter(side.columns))) for side in (table, *others)} & shared
    has_role = set(named_for("truth", free) + named_for("predicted", free))
    further = [
        name for name in free if (is_id_like(name) or key(name) in leading) and name not in has_role | table.unnamed
    ]
    further += [first] if first in free and _has_index(table) else []
    usual += [first] if first in free and not _has_index(table) and _leads_with_ids(table, truths) else []
    found = usual + [name for name in further if name not in usual and usable(name) and never_repeats(name)]
    if len(found) < 2:
        return found

    def merit(name: str) -> tuple[bool, ...]:
        is_counter = key(name) != "id" and not is_id_like(name) and counts_rows(tidy_ids(table.series(name)))
        return not never_repeats(name), is_counter, key(name) not in shared, key(name) != "id", name not in usual

    return sorted(found, key=merit)


def _leads_with_ids(table: Table, truths: Sequence[Keys] | None) -> bool:
    """With no header: whether the first of several columns holds ids, rather than a first guess or a flag."""
    first = next(iter(table.columns))
    if table.has_header or len(table.columns) < 2 or not table.is_flat(first) or _is_score(table, first):
        return False
    ids = tidy_ids(table.series(first))
    is_text, repeats = ids.dtype == pl.String, distinct_count(ids) < len(ids)
    if truths is None:
        return is_text or not repeats
    for truth in truths:
        if (
            truth.ids is not None
            and ids.n_unique() > 0.75 * len(ids)
            and (positions(ids, truth.ids.unique()) >= 0).mean() > 0.9
        ):
            return True
    labels = {label for truth in truths if truth.truth for label in truth.truth.members()}
    if not labels or ids.cast(pl.String).is_in(list(labels)).mean() >= 0.75:  # type: ignore[operator]
        return not labels and is_text and not repeats
    return is_text or (not repeats and (counts_rows(ids) or has_fractions(table.series(list(table.columns)[1]))))
