"""The columns that say which item a row is, and what is true of it: id, truth, split, model and group."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.inputs.columns.id_column import Across, find_id, holds_scores, row_counters
from reportgen.inputs.columns.roles import Roles
from reportgen.inputs.columns.truth import find_truth
from reportgen.inputs.containers.shards import shard_ids
from reportgen.inputs.ids import tidy_ids
from reportgen.inputs.labels import Labels, coded
from reportgen.inputs.names import HARNESS_FILTER, HARNESS_ID
from reportgen.inputs.table import Table
from reportgen.options import Options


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


def keys_of_truth(table: Table, options: Options, results: Sequence[Table]) -> Keys:
    return _find_keys(Roles(table, options, is_truth=True), Across(results))


def keys_of_results(tables: Sequence[Table], options: Options, truths: Sequence[Keys]) -> list[Keys]:
    across = Across(
        [keys.table for keys in truths],
        [keys.ids for keys in truths if keys.ids is not None],
        [label for keys in truths if keys.truth for label in keys.truth.members()],
    )
    return [_find_keys(Roles(table, options), across) for table in tables]


def _find_keys(roles: Roles, across: Across) -> Keys:
    split = roles.flat("split", _split_columns(roles))
    model = None if roles.is_truth else roles.flat("model", _model_columns(roles))
    group = roles.flat("group", roles.asked("group"))
    ids = roles.flat("id", find_id(roles, [column for column in (split, model) if column is not None], across))
    roles.take("index", row_counters(roles))
    truth = find_truth(roles, has_truth_file=not roles.is_truth and bool(across.tables))
    ids = shard_ids(roles.table, None if ids is None else tidy_ids(ids), truth)
    return Keys(roles, ids, truth, *(None if column is None else coded(column) for column in (split, model, group)))


def _split_columns(roles: Roles) -> list[str]:
    """Numbers under `split` are folds, which are pooled."""
    return roles.asked("split") or [name for name in roles.candidates("split") if not roles.table.holds_numbers(name)]


def _model_columns(roles: Roles) -> list[str]:
    """lm-evaluation-harness writes each item once for every filter that it put the answers through."""
    if roles.asked("model") or roles.is_off("model"):
        return roles.asked("model")
    table = roles.table
    named = [name for name in roles.candidates("model") if table.is_flat(name) and not holds_scores(table, name)]
    return named or [name for name in roles.free() if name == HARNESS_FILTER and HARNESS_ID in table.columns]
