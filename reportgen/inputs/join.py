"""Making sure that every model sat the same test, and lining their rows up."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.study import JOINER, parts
from reportgen.errors import InputError
from reportgen.inputs.cells import has_fractions
from reportgen.inputs.classes import Classes
from reportgen.inputs.ids import counts_rows, distinct_count, is_rising, positions, tidy_ids
from reportgen.inputs.labels import Labels
from reportgen.inputs.names import key
from reportgen.inputs.sheets import Sheet
from reportgen.wording import counted, listed, quoted

MOST_DISAGREEMENT = 0.05
BY_POSITION = "If the rows are in the same order, match them by position with --column id="


def join(
    reference: Sheet, sheets: Sequence[Sheet], classes: Classes, intersect: bool, findings: list[Finding]
) -> list[Sheet]:
    """The reference, which holds the truth, and then the sheets, all with the same items in the same order."""
    keep, extra, lined = np.ones(len(reference), bool), 0, []
    examples: list[str] = []
    for sheet in sheets:
        if sheet is reference:
            lined.append((replace(sheet, pairing=sheet.source if sheet.keys.table.counted else ""), None))
            continue
        by_id = _by_id(reference, sheet)
        index = _match_ids(reference, sheet, intersect) if by_id else _match_positions(reference, sheet)
        sheet = replace(sheet, joined="by id" if by_id else "by position")
        differs = None
        if reference.truth and sheet.truth:
            ours, theirs = _comparable(reference.truth, sheet.truth, classes)
            differs = ours != (theirs if index is None else theirs[index])
            differs &= True if index is None else index >= 0
            is_counted = bool(sheet.keys.table.counted or reference.keys.table.counted)
            is_slight = intersect and differs.mean() <= MOST_DISAGREEMENT
            if (
                not by_id
                and (is_counted or (differs.any() and not is_slight))
                and np.array_equal(np.sort(ours), np.sort(theirs))
            ):
                index, differs = np.empty(len(ours), np.intp), None
                index[np.argsort(ours, kind="stable")] = np.argsort(theirs, kind="stable")
                pairing = sheet.source if is_counted else hashlib.sha256(theirs.tobytes()).hexdigest()
                sheet = replace(sheet, pairing=pairing, joined="by class alone, unpaired")
            elif differs.any() and not is_slight:
                raise _disagreement(reference, sheet, differs, index)
        keep &= (True if index is None else index >= 0) & (True if differs is None else ~differs)
        extra = max(extra, 0 if index is None else len(sheet) - int((index >= 0).sum()))
        lined.append((sheet, index))
    _check_orders([sheet for sheet, _ in lined if sheet.joined == "by position"])
    if not keep.any():
        raise InputError(f"The files for {reference.split} have no item in common, so --intersect leaves nothing.")
    kept = None if keep.all() else np.flatnonzero(keep)
    if kept is not None or extra:
        if reference.ids is not None:
            examples = [str(one) for one in reference.ids.gather(np.flatnonzero(~keep)[:5])]
        message = (
            f"Only the {counted(int(keep.sum()), 'item')} of {reference.split} on which all files agree are scored. "
            f"{int((~keep).sum()) + extra:,} that a file lacks, or labels otherwise, are left out."
        )
        findings.append(Finding("items-dropped", message, None, examples))
    joined = [sheet if index is None else sheet.take(index) for sheet, index in [(reference, None), *lined]]
    return joined if kept is None else [sheet.take(kept) for sheet in joined]


def _by_id(ours: Sheet, theirs: Sheet) -> bool:
    a, b = ours.ids, theirs.ids
    if a is None or b is None:
        return False
    for sheet, own, other, others in ((ours, a, theirs, b), (theirs, b, ours, a)):
        if sheet.keys.id_is_index and is_rising(own) and counts_rows(own) and not own.equals(others):
            if others.dtype == pl.Int64 and not is_rising(others):
                raise InputError(
                    f"{sheet.source} has an unnamed column that merely counts its rows, and {other.source} is in "
                    f"another order. If that column holds the ids, add --column id=column_1. {BY_POSITION}"
                )
            return others.dtype == pl.Int64 and len(own) != len(others)
    return True


def _match_ids(reference: Sheet, sheet: Sheet, intersect: bool) -> Array | None:
    ours, theirs = reference.ids, sheet.ids
    assert ours is not None and theirs is not None
    if ours.equals(theirs):
        return None
    index = positions(ours, theirs)
    lacking, shared = np.flatnonzero(index < 0), int((index >= 0).sum())
    if shared < len(ours) / 2:
        _check_unused(reference, sheet)
    if (shared == len(ours) == len(theirs)) or (intersect and shared):
        return index
    faults = []
    if len(lacking):
        faults.append(f"lacks {counted(len(lacking), 'item')} of {reference.source} ({_examples(ours, lacking)})")
    if len(surplus := np.setdiff1d(np.arange(len(theirs)), index)):
        faults.append(
            f"has {counted(len(surplus), 'item')} that {reference.source} lacks ({_examples(theirs, surplus)})"
        )
    mend = (
        "Add --intersect to score only the items on which all files agree."
        if shared
        else f"Name the ids with --column id=NAME. {BY_POSITION}"
    )
    mend += (
        " If its model column names no models, add --column model="
        if sheet.keys.model and len(sheet.keys.model.names) > 1
        else ""
    )
    raise InputError(f"The models did not sit the same test: {_called(sheet)} {' and '.join(faults)}. {mend}")


def _called(sheet: Sheet) -> str:
    return sheet.source if sheet.rows is None or not sheet.model else f"{sheet.source} ({sheet.model}, {sheet.split})"


def _examples(ids: pl.Series, index: Array) -> str:
    return "such as " + quoted(str(one) for one in ids.gather(index[:3]))


def _match_positions(reference: Sheet, sheet: Sheet) -> None:
    _check_unused(reference, sheet)
    if len(reference) != len(sheet):
        mend = (
            "Rows are matched by position, since one of them has no ids. With an id column in both, --intersect works."
        )
        if sheet.keys.table.shards:
            mend += f" If the folder holds several models, write {sheet.source}/*."
        elif abs(len(reference) - len(sheet)) == 1:
            longer = max(reference, sheet, key=len)
            mend += (
                f" If the first row of {longer.source} is a header, call it label or prediction."
                * longer.keys.table.guessed_headerless
            )
        raise InputError(
            f"The models did not sit the same test: {_called(sheet)} has {counted(len(sheet), 'item')}, "
            f"and {_called(reference)} has {len(reference):,}. {mend}"
        )


def _id_like(sheet: Sheet) -> dict[str, pl.Series]:
    """A sheet's ids, and its unused columns that never repeat."""
    table, found = sheet.keys.table, {}
    for name in sheet.keys.roles.free():
        column = table.columns[name]
        if isinstance(column, pl.Series) and table.is_flat(name):
            head = column.head(min(len(sheet), 1000))
            if head.n_unique() == len(head) and not has_fractions(head):
                found[name] = tidy_ids(sheet.series(column))
    found = {name: ids for name, ids in found.items() if distinct_count(ids) == len(ids) > 1}
    return found | ({} if sheet.ids is None else {sheet.keys.roles.taken["id"][0]: sheet.ids})


def _check_unused(a: Sheet, b: Sheet) -> None:
    """Stop where a column that was passed over would have matched the rows."""
    if a.keys.roles.is_off("id") or not (a.keys.roles.free() or b.keys.roles.free()):
        return
    theirs = _id_like(b)
    for name, ids in _id_like(a).items():
        for other, others in theirs.items():
            in_use = [name in a.keys.roles.taken.get("id", []), other in b.keys.roles.taken.get("id", [])]
            is_harmless = ids.equals(others) and (not any(in_use) or counts_rows(ids))
            if not all(in_use) and not is_harmless and (positions(ids, others) >= 0).mean() > 0.9:
                flags = " ".join(f"--column 'id={column}'" for column in dict.fromkeys([name, other]))
                raise InputError(
                    f"Column {other!r} of {b.source} holds the same ids as {name!r} of {a.source}. "
                    f"To match rows by them, add {flags}. {BY_POSITION}"
                )


def _check_orders(sheets: Sequence[Sheet]) -> None:
    """Two files that are both matched by position cannot both be right if their ids differ."""
    named = [
        (sheet, ids)
        for sheet in sheets
        if (ids := sheet.ids) is not None and not (sheet.keys.id_is_index and is_rising(ids))
    ]
    for sheet, ids in named[1:]:
        if not ids.cast(pl.String).equals(named[0][1].cast(pl.String)):
            raise InputError(
                f"{sheet.source} and {named[0][0].source} have other ids, or another order, and the truth has no ids to "
                f"match them by. Add an id column to the truth. {BY_POSITION}"
            )


def _comparable(ours: Labels, theirs: Labels, classes: Classes) -> tuple[Array, Array]:
    """Codes that are equal where two truths name the same classes."""
    index: dict[object, int] = {}

    def codes(labels: Labels) -> Array:
        members = labels.members()
        known = dict(zip(members, classes.find_all(members), strict=True))
        meanings = [frozenset(p if known.get(p) is None else known[p] for p in parts(name)) for name in labels.names]
        found: Array = np.array([index.setdefault(meaning, len(index)) for meaning in meanings], np.int32)[labels.codes]
        return found

    return codes(ours), codes(theirs)


def _disagreement(reference: Sheet, sheet: Sheet, differs: Array, index: Array | None) -> InputError:
    ours, theirs, ids = reference.truth, sheet.truth, reference.ids
    assert ours and theirs
    examples = []
    for item in np.flatnonzero(differs)[:3].tolist():
        own = item if index is None else int(index[item])
        labels = (side.names[side.codes[at]].replace(JOINER, "|") for side, at in ((theirs, own), (ours, item)))
        place = sheet.place(own).removeprefix(f"{sheet.source}, ") if ids is None else f"id {ids[item]}"
        examples.append(f"{place}: {' against '.join(quoted([label]) for label in labels)}")
    mend = "Add --intersect to score only the items on which all files agree."
    if differs.mean() > MOST_DISAGREEMENT:
        mend = f"That is over {MOST_DISAGREEMENT:.0%} of them, too many for --intersect."
    column = sheet.keys.roles.taken["truth"][0]
    if reference.output is None and sheet.output and (sheet.output.predicted is None or key(column) == "label"):
        mend += f" If column {column!r} holds the predictions, add --column 'predicted={column}'."
    return InputError(
        f"The models did not sit the same test: {_called(sheet)} and {_called(reference)} differ on "
        f"{counted(int(differs.sum()), 'true label')} ({listed(examples)}). {mend}"
    )
