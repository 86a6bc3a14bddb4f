"""Which row of one sheet is which item of another: by id where both have one, else by position."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs.cells import has_fractions
from reportgen.inputs.ids import counts_rows, distinct_count, is_rising, positions, tidy_ids
from reportgen.inputs.lineup.sheets import Sheet
from reportgen.wording import counted, quoted

BY_POSITION = "If the rows are in the same order, match them by position with --column id="
INTERSECT = "Add --intersect to score only the items on which all files agree."


def share_ids(ours: Sheet, theirs: Sheet) -> bool:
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


def match_ids(reference: Sheet, sheet: Sheet, intersect: bool) -> Array | None:
    """Each of the reference's items as a row of the sheet, or -1. None if they are in the same order."""
    ours, theirs = reference.ids, sheet.ids
    assert ours is not None and theirs is not None
    if ours.equals(theirs):
        return None
    index = positions(ours, theirs)
    shared = int((index >= 0).sum())
    if shared < len(ours) / 2:
        _check_unused(reference, sheet)
    if (shared == len(ours) == len(theirs)) or (intersect and shared):
        return index
    faults = []
    if len(lacking := np.flatnonzero(index < 0)):
        faults.append(f"lacks {counted(len(lacking), 'item')} of {reference.source} ({_examples(ours, lacking)})")
    if len(surplus := np.setdiff1d(np.arange(len(theirs)), index)):
        faults.append(
            f"has {counted(len(surplus), 'item')} that {reference.source} lacks ({_examples(theirs, surplus)})"
        )
    raise mismatch(
        sheet, " and ".join(faults), INTERSECT if shared else f"Name the ids with --column id=NAME. {BY_POSITION}"
    )


def mismatch(sheet: Sheet, fault: str, mend: str) -> InputError:
    if sheet.keys.model and sheet.keys.model.names[1:] and not sheet.keys.roles.asked("model"):
        mend += " If its model column names no models, add --column model="
    return InputError(f"The models did not sit the same test: {sheet.title} {fault}. {mend}")


def _examples(ids: pl.Series, index: Array) -> str:
    return "such as " + quoted(str(one) for one in ids.gather(index[:3]))


def check_positions(reference: Sheet, sheet: Sheet) -> None:
    _check_unused(reference, sheet)
    if len(reference) == len(sheet):
        return
    mend = "Rows are matched by position, since one of them has no ids. With an id column in both, --intersect works."
    longer = max(reference, sheet, key=len)
    if sheet.keys.table.shards:
        mend += f" If the folder holds several models, write {sheet.source}/*."
    elif abs(len(reference) - len(sheet)) == 1 and longer.keys.table.guessed_headerless:
        mend += f" If the first row of {longer.source} is a header, call it label or prediction."
    raise mismatch(sheet, f"has {counted(len(sheet), 'item')}, and {reference.title} has {len(reference):,}", mend)


def check_orders(sheets: Sequence[Sheet]) -> None:
    """Two files that are both matched by position cannot both be right if their ids differ."""
    named = [(sheet, sheet.ids) for sheet in sheets if sheet.ids is not None]
    named = [(sheet, ids) for sheet, ids in named if not (sheet.keys.id_is_index and is_rising(ids))]
    for sheet, ids in named[1:]:
        if not ids.equals(named[0][1]):
            raise InputError(
                f"{sheet.source} and {named[0][0].source} have other ids, or another order, and the truth has no ids "
                f"to match them by. Add an id column to the truth. {BY_POSITION}"
            )


def _check_unused(a: Sheet, b: Sheet) -> None:
    """Stop where a column that was passed over would have matched the rows."""
    if a.keys.roles.is_off("id") or not (a.keys.roles.free() or b.keys.roles.free()):
        return
    for (name, ids), (other, others) in product(_id_like(a).items(), _id_like(b).items()):
        in_use = [name in a.keys.roles.taken.get("id", []), other in b.keys.roles.taken.get("id", [])]
        is_harmless = all(in_use) or (ids.equals(others) and (not any(in_use) or counts_rows(ids)))
        if not is_harmless and (positions(ids, others) >= 0).mean() > 0.9:
            flags = " ".join(f"--column 'id={column}'" for column in dict.fromkeys([name, other]))
            raise InputError(
                f"Column {other!r} of {b.source} holds the same ids as {name!r} of {a.source}. "
                f"To match rows by them, add {flags}. {BY_POSITION}"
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
