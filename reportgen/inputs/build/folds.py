"""Decides whether folds are one repeat of cross-validation, several repeats, runs, or overlapping resamples."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, members
from reportgen.core.findings import Finding
from reportgen.core.study import Categorical
from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate, with_role
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.build.same_items import hold_same_items
from reportgen.inputs.resolve.repeats import NEARLY_ALL
from reportgen.inputs.schema import Field
from reportgen.inputs.values.ids import distinct_count
from reportgen.inputs.values.names import split_kind
from reportgen.records import replace
from reportgen.wording import natural_order

MOSTLY_DISTINCT = 0.9  # With a smaller share of distinct ids, folds overlap by design and not by mistake.
OVERLAPPING = re.compile(r"(resample|bootstrap)\d+", re.IGNORECASE)  # How caret and tidymodels name such test sets.
FOLD_MARK = " again in fold "
UNASSIGNED = {"": "empty", "-1": "-1, which usually means that the row was never held out"}


def with_folds(
    row_sets: Sequence[RunRows], truths: Sequence[RunRows], headline: str, findings: list[Finding]
) -> list[RunRows]:
    """Divide the rows into single runs or repeats. Drop a split whose folds overlap, unless it is the `headline`."""
    found, sizes = [], {len(truth) for truth in truths}
    for rows in row_sets:
        parts = _cut(rows, sizes)
        if parts and rows.split != headline and split_kind(rows.split) == "train" and len(parts) > 1:
            parts = None if parts[0].has_folds else parts  # Training sets that happen to complement each other.
        if parts is not None:
            found += parts
        elif rows.split == headline:
            raise _overlap(rows)
        else:
            findings.append(Finding("rows-skipped", None, {"split": rows.split}, "folds", is_minor=True))
    return found


def truths_with_folds(truths: Sequence[RunRows]) -> list[RunRows]:
    """Keep each item of a truth file once. The file's folds are used only if it has a single repeat."""
    found = []
    for rows in truths:
        parts = _cut(rows, ()) or [_once_each(rows)]
        found.append(parts[0] if len(parts) == 1 else replace(parts[0], has_folds=False))
    return found


def _once_each(rows: RunRows) -> RunRows:
    return rows if rows.ids is None else rows.take(rows.ids.arg_unique().to_numpy())


def _numbered(rows: RunRows) -> Categorical:
    """Return the fold of each row, numbered from 0 in the natural order of the folds' names."""
    assert rows.file.fold is not None
    folds = rows.labels(rows.file.fold)
    names = sorted(folds.used(), key=natural_order)
    number = {name: i for i, name in enumerate(names)}
    return Categorical(np.array([number.get(name, 0) for name in folds.names], np.int32)[folds.codes], names)


def _cut(rows: RunRows, truth_sizes: Collection[int]) -> list[RunRows] | None:
    """Return the runs or repeats among the rows, or None if the folds overlap in a way that cannot be scored."""
    if rows.file.fold is None or len((folds := _numbered(rows)).names) < 2:
        return [rows]
    whole = replace(rows, has_folds=True)
    if rows.table.layout.test_train_ratio:
        return [_with_distinct_ids(whole, folds)]
    if rows.ids is not None and distinct_count(rows.ids) == len(rows):
        return [whole]
    fold_rows = members(folds.codes, len(folds.names))
    if rows.ids is None:
        if hold_same_items(rows, fold_rows, truth_sizes):
            return [rows.take(index) for index in fold_rows]
        is_overlapping = all(map(OVERLAPPING.fullmatch, folds.names)) and not rows.schema.is_flagged("fold")
        return None if is_overlapping else [whole]
    items = rows.ids.rank("dense").to_numpy().astype(np.int64) - 1
    if repeats := _repeats(items, fold_rows):
        return [replace(rows.take(np.sort(np.concatenate(repeat))), has_folds=len(repeat) > 1) for repeat in repeats]
    return [_with_distinct_ids(whole, folds)] if items.max() + 1 >= MOSTLY_DISTINCT * len(rows) else None


def _repeats(items: Array, folds: Sequence[Array]) -> list[list[Array]]:
    """Group the folds, given by their rows, so that each group has every item once. Return [] if that fails."""
    repeats: list[tuple[Array, list[Array]]] = []
    for rows in folds:
        repeat = next((other for other in repeats if not other[0][items[rows]].any()), None)
        if repeat is None:
            repeats.append(repeat := (np.zeros(items.max() + 1, bool), []))
        repeat[0][items[rows]] = True
        repeat[1].append(rows)
    return [rows for _, rows in repeats] if all(seen.mean() >= NEARLY_ALL for seen, _ in repeats) else []


def _with_distinct_ids(rows: RunRows, folds: Categorical) -> RunRows:
    """Add the fold to the id of each row whose item also has a row in an earlier fold."""
    if rows.ids is None or rows.file.ids is None:
        return rows
    frame = pl.DataFrame({"id": rows.ids.cast(pl.String), "fold": folds.codes})
    is_repeated = frame.select(pl.col("fold") > pl.col("fold").min().over("id")).to_series().to_numpy()
    if not len(again := np.flatnonzero(is_repeated)):
        return rows
    names = frame["id"].gather(again) + FOLD_MARK + pl.Series(folds.names).gather(folds.codes[again])
    ids = rows.file.ids.cast(pl.String).clone().scatter(rows.values(np.arange(rows.table.height))[again], names)
    return replace(rows, file=replace(rows.file, ids=ids), repeats_ids=True)


def repeated_ids(rows: RunRows) -> list[str]:
    """Return the id of each row whose item also has a row in an earlier fold."""
    if not rows.repeats_ids or rows.ids is None:
        return []
    return [name.rpartition(FOLD_MARK)[0] for name in rows.ids.filter(rows.ids.str.contains(FOLD_MARK, literal=True))]


def _overlap(rows: RunRows) -> AmbiguousInputError:
    ids = tuple(rows.schema.columns("id"))
    pooled = [Field("fold", (), ""), *(Field(role, ids, "") for role in ("id", "group") if ids)]
    return AmbiguousInputError(
        f"{rows.source}: the test sets in {rows.schema.columns('fold')[0]!r} overlap, as they do in the bootstrap "
        "and in repeated hold-out. Confidence intervals then need the size of the training sets, which the file "
        "does not give. Either evaluate again with k-fold cross-validation, or pool the rows and ignore the "
        "variance due to training with --column fold= (an empty value).",
        Candidate(pooled),
        source=rows.source,
    )


def fold_codes(rows: RunRows, row_sets: Sequence[RunRows], findings: list[Finding]) -> Array | None:
    """Return the fold of each item of a joined run. A run without folds takes the truth's or another model's."""
    donors = [other for other in row_sets if other.has_folds and other.pairing == rows.pairing]
    source = rows if rows.has_folds else next(iter(donors), None)
    if source is None or len((folds := _numbered(source)).names) < 2:
        return None
    for name, what in UNASSIGNED.items():
        if name in folds.names and not (name and source.schema.is_flagged("fold")):
            column, item = source.schema.columns("fold")[0], int((folds.codes == folds.names.index(name)).argmax())
            raise AmbiguousInputError(
                f"{source.place(item)}: the fold is {what}. Remove such rows, or pool the folds with --column fold= "
                "(an empty value).",
                *[with_role("fold", column)] * bool(name),
                with_role("fold"),
            )
    if source is not rows and source.output is not None:
        findings.append(Finding("assumed-folds", rows.model, {"other": source.model}))
    return folds.codes
