"""How a file was read, in words."""

from collections.abc import Sequence

from reportgen.core.study import Reading
from reportgen.inputs.lineup.sheets import Sheet
from reportgen.wording import counted, listed


def reading_of(sheet: Sheet, notes: Sequence[str] = ()) -> Reading:
    table = sheet.keys.table
    if table.counted:
        words = [f"a confusion matrix of {counted(len(sheet), 'item')}, with the true classes as rows"]
    else:
        pooled = f"{len(table.shards)} shards pooled" if table.shards else ""
        ignored = f"ignored: {listed(unused, 6)}" if (unused := sheet.keys.roles.rest()) else ""
        words = [*_roles(sheet), pooled, *notes, sheet.joined, ignored]
    return Reading(sheet.source, sheet.model, sheet.split, list(filter(None, words)))


def _roles(sheet: Sheet) -> list[str]:
    table, own = sheet.keys.table, sheet.output.name if sheet.output else None
    is_bare = len(table.columns) == 1 and not table.has_header
    return [
        f"{role}: {'the whole file' if is_bare else own if own in names else listed(names, 3)}"
        for role, names in sheet.keys.roles.taken.items()
        if role != "id" or sheet.keys.ids is not None
    ]
