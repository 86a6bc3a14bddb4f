"""Handles items that occur more than once in a table: as blocks for models or runs, or as duplicates."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate, with_role
from reportgen.inputs.formats.folders import SHARD_WORD, not_shards
from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.folds import restarts_in_each_fold
from reportgen.inputs.resolve.keys import plain_columns
from reportgen.inputs.roles import has_keyword, is_id_like, named_for, names_a_group
from reportgen.inputs.schema import BLOCK_ROLES, PART_ROLES, ROW_NUMBERS, Field, Schema
from reportgen.inputs.values.ids import combinations, normalize_ids, side_by_side
from reportgen.inputs.values.matrices import read_rows
from reportgen.inputs.values.names import words
from reportgen.records import replace
from reportgen.wording import quoted

RESAMPLE = re.compile("k?fold|cv|resample|iter(ation)?|trial|split|batch")  # Their items usually differ.
PROGRESS = re.compile("epochs?|steps?|rounds?")  # Training evaluates the same items at each of these.
SAME_ITEMS = "each of its values has the same items"
NEARLY_ALL = 0.95  # The share of the items that a block or repeat must have to count as complete.
MIN_NAMED, MIN_UNNAMED = 4, 20  # The rows that a block needs for its true labels to prove a repeat.
MIN_UNEQUAL = 100  # The same minimum when a block lacks some rows.


def model_by_blocks(schema: Schema, context: RuleContext) -> list[Field]:
    def is_model_column(name: str) -> bool:
        return has_keyword("model", name) or (schema.table.layout.blocks_are_models and not _names_a_run(name))

    names = _block_columns(
        schema, is_model_column, needs_same_order=True
    )  # A feature's values may be stratified alike.
    return [Field("model", names, SAME_ITEMS)] if names else []


def repeat_by_blocks(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a usual name beside a fold. `rep` may also be a feature, so each value must have the same items."""
    columns = plain_columns(schema, named_for("repeat", schema.free())) if schema.has("fold") else []
    return [Field("repeat", (c.name,), SAME_ITEMS) for c in columns if c.distinct > 1 and _divides(schema, c)][:1]


def run_by_blocks(schema: Schema, context: RuleContext) -> list[Field]:
    return [Field("run", names, SAME_ITEMS) for names in [_block_columns(schema, _names_a_run)] if names]


def _names_a_run(name: str) -> bool:
    return has_keyword("run", name) or any(map(RESAMPLE.fullmatch, words(name)))


def _block_columns(
    schema: Schema, is_wanted: Callable[[str], bool], *, needs_same_order: bool = False
) -> tuple[str, ...]:
    """Return the fewest of the wanted columns that divide the rows into blocks of the same items."""
    wanted = plain_columns(schema, [name for name in schema.rest() if is_wanted(name)])
    found = [column for column in wanted if 1 < column.sample_distinct <= limits.MODELS]
    found = [column for column in found if _divides(schema, column, needs_same_order=needs_same_order)]
    chosen = schema.columns(*PART_ROLES)
    found = [column for column in found if not _follows_the_fold(schema, column)]
    for column in sorted(found, key=lambda column: (-column.distinct, column.is_numeric)):
        if schema.profile.combinations(*chosen, column.name) > schema.profile.combinations(*chosen):
            chosen.append(column.name)
    return tuple(column.name for column in found if column.name in chosen)


def _follows_the_fold(schema: Schema, column: ColumnProfile) -> bool:
    """Return whether a column only renames the folds, as the name of each fold's checkpoint does."""
    folds, profile = schema.columns("fold"), schema.profile
    return bool(folds) and profile.combinations(*folds) == profile.combinations(*folds, column.name) == column.distinct


def _divides(schema: Schema, column: ColumnProfile, *, needs_same_order: bool = False) -> bool:
    """Return whether each value of a column comes with the same items, by their ids or else by their true labels."""
    profile, parts = schema.profile, schema.columns(*PART_ROLES)
    sizes = column.values.unique_counts().to_numpy()
    if sizes.min() < max(2, NEARLY_ALL * sizes.max()):
        return False
    truth = [name for name in schema.likely("truth")[:1] if schema.table.is_flat(name)]
    ids = schema.likely("id") or [name for name in schema.free() if is_id_like(name) and not names_a_group(name)]
    ids = [name for name in ids if name != column.name and profile[name].is_flat]
    for name in (name for name in ids if not restarts_in_each_fold(schema, profile[name])):
        items = profile.combinations(*parts, id_column=name)
        is_crossed = profile.combinations(column.name, *parts, id_column=name) >= NEARLY_ALL * len(sizes) * items
        if is_crossed and profile.combinations(*parts, *truth, id_column=name) == items:
            return True
        if items == schema.table.height and not profile[name].is_row_number:
            return False
    return bool(truth) and _repeats_the_truth(schema, column.name, truth[0], needs_same_order=needs_same_order)


def _repeats_the_truth(schema: Schema, name: str, truth: str, *, needs_same_order: bool) -> bool:
    """Return whether every block has the same true labels: in any order if its name says what the blocks are."""
    frame = side_by_side([schema.table.series(name), schema.table.series(truth)])
    first, *others = frame.group_by("0", maintain_order=True).agg("1")["1"]
    is_named = has_keyword("model", name) or has_keyword("run", name) or _names_progress(name)
    are_equal = (block.equals(first) if needs_same_order else block.sort().equals(first.sort()) for block in others)
    if is_named and len(first) >= MIN_NAMED and all(are_equal):
        return True
    stretches = first.head(1000).rle().struct.field("len")
    is_irregular = len(stretches) > 2 * first.n_unique() and stretches.n_unique() > 2  # A balanced design is not.
    return len(first) >= MIN_UNNAMED and is_irregular and all(_differ_by_omissions(first, b) for b in others)


def _differ_by_omissions(a: pl.Series, b: pl.Series) -> bool:
    """Return whether two blocks are equal, or the shorter one is the longer one without a few rows."""
    if len(a) == len(b):
        return a.equals(b)
    shorter, longer = sorted((a, b), key=len)
    rest = iter(longer)
    return len(shorter) >= MIN_UNEQUAL and all(label in rest for label in shorter) and _minority(shorter) >= 0.1


def _minority(labels: pl.Series) -> float:
    return 1 - float(labels.unique_counts().to_numpy().max()) / len(labels)


def _names_progress(name: str) -> bool:
    return any(map(PROGRESS.fullmatch, words(name)))


def unexplained_blocks(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect a column that repeats the items, and whose name does not say whether its values are models or runs."""
    is_settled = schema.is_truth_file or "model" in schema.disabled or _numbers_its_repeats(schema)
    if is_settled or not (names := _block_columns(schema, lambda name: True)):
        return None
    if schema.has("group") and all(schema.profile[name].holds_counts and not _names_progress(name) for name in names):
        return None  # The column numbers each patient's visits or images.
    models, runs = ([*([] if schema.is_flagged(r) else schema.columns(r)), *names] for r in ("model", "run"))
    return AmbiguousInputError(
        f"{schema.table.source}: each value of {quoted(names)} has the same items, so the values may be models or "
        "runs of one model. Add --column model=NAME or --column run=NAME.",
        with_role("model", *models, reason=SAME_ITEMS),
        with_role("run", *runs),
        _as_groups(schema) if _first_rows(schema) is not None else with_role("model"),
    )


def repeated_ids(schema: Schema, context: RuleContext) -> AmbiguousInputError | None:
    """Detect a repeated id. Exact duplicates are allowed, since a distributed sampler pads batches with them."""
    table, fix = (
        schema.table,
        "If that is not the id column, name another with --column id=NAME, or none with --column id= (an empty value).",
    )
    for name in schema.columns("id") if not schema.has("count") else []:
        ids, no_id = schema.profile[name].ids, with_role("id", is_guess=bool(context.others))
        if ids.has_nulls():
            place = table.place(int(ids.is_null().arg_max() or 0))
            return AmbiguousInputError(f"{place}: the id is empty. {fix}", no_id)
        if (first := _first_rows(schema)) is None:
            return None
        repeats = np.flatnonzero(first != np.arange(table.height))
        for column, differs in _differences(schema, repeats, first[repeats]):
            row = int(repeats[differs.argmax()])
            readings = [no_id, _as_groups(schema)]
            return AmbiguousInputError(
                f"{table.place(row)}: the id {ids[row]!r} in column {name!r} also occurs at "
                f"{table.place(int(first[row]))}, with a different value in column {column!r}. The file may hold "
                f"several models, or several rows for each {name}. {fix}",
                *(readings if column in schema.columns("truth") else reversed(readings)),
            )
        if np.bincount(first).max() > 2 and not schema.is_flagged("id"):
            return AmbiguousInputError(
                f"{table.source}: some rows occur three times or more, with the same id in column {name!r}. If they "
                f"are duplicates, add --column id={name} to score each once. If they are separate items of one "
                f"{name}, also add --column group={name}. To ignore the column, add --column id= (an empty value).",
                _as_groups(schema),
                with_role("id", name),
                no_id,
            )
    return None


def repeated_shards(schema: Schema, context: RuleContext) -> None:
    """Refuse a folder whose files hold the same items, since they are then models or runs, not shards."""
    table = schema.table
    spans = table.shard_spans if len(table.shards) > 1 and not schema.has("fold", "repeat") else []
    if spans and schema.has("id"):
        ids = schema.ids
        if not _numbers_its_repeats(schema) and ids.n_unique() <= 0.75 * sum(ids[span].n_unique() for span in spans):
            raise not_shards(table.source, "its files hold the same ids")
    # Equal folds of a sorted data set have the same labels too, so files named like folds are accepted.
    elif spans and schema.truth and not SHARD_WORD.search(Path(table.shards[0].source).name):
        truths = [schema.truth.codes[span] for span in spans[:50]]
        if any(np.array_equal(a, b) for a, b in itertools.combinations(truths, 2)):
            raise not_shards(table.source, "its files hold the same true labels, row for row")


def without_duplicates(schema: Schema) -> Schema:
    """Keep the first of the rows that share an id. `repeated_ids` has checked that they agree in every column."""
    if schema.has("count") or (first := _first_rows(schema)) is None:
        return schema
    is_first = first == np.arange(len(first))
    examples = schema.ids.filter(~is_first).head(5).cast(pl.String).to_list()
    finding = Finding("duplicates-dropped", facts={"rows": int((~is_first).sum())}, examples=examples)
    return replace(schema, rows=np.flatnonzero(is_first)).noting(finding)


def _numbers_its_repeats(schema: Schema) -> bool:
    return schema.has("id") and schema.columns("id") == schema.columns("group")


def _as_groups(schema: Schema) -> Candidate:
    """Return the reading in which rows that share an id are separate items, which are not independent."""
    names = tuple(schema.columns("id")[:1])
    if schema.has("group"):
        return with_role("id")
    return Candidate([Field("id", names, ""), Field("group", names, "rows that share it are not independent")])


def _first_rows(schema: Schema) -> Array | None:
    """Return for each row the first row of its block with the same id, or None if no id repeats."""
    if not schema.has("id") or _numbers_its_repeats(schema):
        return None
    if schema.profile.combinations(id_column=schema.columns("id")[0]) == schema.table.height:
        return None
    keys = [schema.ids, *schema.codes(*BLOCK_ROLES)]
    if combinations(keys) == schema.table.height:
        return None
    frame = side_by_side(keys)
    return frame.with_row_index().select(pl.col("index").min().over(frame.columns)).to_series().to_numpy()


def _differences(schema: Schema, rows: Array, others: Array) -> Iterator[tuple[str, Array]]:
    """Yield each column in which some rows differ from the others, the truth first, and which of them do."""
    table, truth = schema.table, schema.columns("truth")
    names = [name for name in table.columns if name not in (*schema.columns("id", ROW_NUMBERS, *BLOCK_ROLES), *truth)]
    matrices = {name: table.matrix([name]) for name in names if table.is_matrix(name)}
    matrices |= {table.bulk_names[-1]: table.bulk} if table.bulk else {}
    for name in (*truth, *names):
        if name in matrices:
            a, b = read_rows(matrices[name], rows), read_rows(matrices[name], others)
            differs = (np.nan_to_num(a) != np.nan_to_num(b)).any(axis=1)
        elif isinstance(column := table.columns[name], pl.Series):
            both = column.gather(np.concatenate([rows, others]))
            both = normalize_ids(both) if both.dtype == pl.String else both  # `1` and `1.0` are equal.
            differs = both.head(len(rows)).ne_missing(both.tail(len(rows))).to_numpy()
        else:
            continue
        if differs.any():
            yield name, differs
