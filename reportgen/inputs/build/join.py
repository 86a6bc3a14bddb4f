"""Checks that every model was evaluated on the same items, and aligns their rows."""

import hashlib
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.study import JOINER
from reportgen.errors import InputError
from reportgen.inputs.ambiguity import RoleMismatchError, with_option
from reportgen.inputs.build.encoding import comparable
from reportgen.inputs.build.matching import (
    check_orders,
    check_positions,
    differences,
    match_ids,
    mismatch,
    numbered_rows,
    share_ids,
)
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.build.spans import check_sentences
from reportgen.inputs.values.classes import Classes
from reportgen.records import Record, replace
from reportgen.wording import counted, listed, quoted

MAX_DISAGREEMENT = 0.05


class _Alignment(Record):
    rows: RunRows
    index: Array | None = None  # The row of each reference item, or -1. None if they are already in order.
    differs: Array | None = None  # Marks the items whose true label differs from the reference's.

    @property
    def surplus(self) -> int:
        return 0 if self.index is None else len(self.rows) - int((self.index >= 0).sum())


def join(
    reference: RunRows, row_sets: Sequence[RunRows], classes: Classes, findings: list[Finding], *, intersect: bool
) -> list[RunRows]:
    """Return the reference, which holds the truth, and then the runs, all with the same items in the same order."""
    matches = [_match(reference, rows, classes, intersect=intersect) for rows in row_sets]
    check_orders([match.rows for match in matches if match.rows.matched_by == "position"])
    lost = np.zeros(len(reference), bool)
    for match in matches:
        if match.index is not None:
            lost |= match.index < 0
        if match.differs is not None:
            lost |= match.differs
    if lost.all():
        raise InputError(
            f"The files for the split {reference.split!r} have no item in common, so --intersect leaves nothing. "
            "Check their ids and true labels."
        )
    if (surplus := max(match.surplus for match in matches)) or lost.any():
        findings.append(_dropped(reference, lost, surplus))
    joined = [reference, *(m.rows if m.index is None else m.rows.take(m.index) for m in matches)]
    if not lost.any():
        return joined
    kept = np.flatnonzero(~lost)
    return [rows.take(kept) for rows in joined]


def _match(reference: RunRows, rows: RunRows, classes: Classes, *, intersect: bool) -> _Alignment:
    if rows is reference:
        return _Alignment(replace(rows, pairing=_unique_pairing(rows)) if rows.schema.has("count") else rows)
    if share_ids(reference, rows):
        match = _Alignment(replace(rows, matched_by="id"), match_ids(reference, rows, classes, intersect=intersect))
    else:
        if rows.table.layout.has_tags:
            check_sentences(reference, rows)
        check_positions(reference, rows)
        index = numbered_rows(reference, rows)
        match = _Alignment(replace(rows, matched_by="position" if index is None else "id"), index)
    match = _with_truths_compared(reference, match, classes, intersect=intersect)
    return _with_contents_compared(reference, match, intersect=intersect)


def _with_contents_compared(reference: RunRows, match: _Alignment, *, intersect: bool) -> _Alignment:
    """Mark the items whose content differs under one id, or raise an error unless `--intersect` may leave them out."""
    expected, actual, index = reference.content_hashes, match.rows.content_hashes, match.index
    if expected is None or actual is None:
        return match
    differs = differences(expected.to_numpy(), actual.to_numpy(), index)
    is_few = differs.mean() <= MAX_DISAGREEMENT
    if differs.any() and not (intersect and is_few):
        problem = f"and {reference.title} hold different documents under {counted(int(differs.sum()), 'id')}"
        fix = f"The values of {reference.table.layout.content_hash} differ, so check the version of the task's data."
        raise mismatch(match.rows, problem, fix, *[with_option("intersect")] * bool(is_few))
    return replace(match, differs=differs if match.differs is None else differs | match.differs)


def _with_truths_compared(reference: RunRows, match: _Alignment, classes: Classes, *, intersect: bool) -> _Alignment:
    rows, index = match.rows, match.index
    if reference.truth is None or rows.truth is None:
        return match
    is_counted = rows.schema.has("count") or reference.schema.has("count")
    are_spelt_alike = index is None and reference.truth.names == rows.truth.names
    if are_spelt_alike and not is_counted and np.array_equal(reference.truth.codes, rows.truth.codes):
        return match
    expected, actual = comparable(reference.truth, rows.truth, classes)
    differs = differences(expected, actual, index)
    agrees = not differs.any() or (intersect and differs.mean() <= MAX_DISAGREEMENT)
    may_be_reordered = rows.matched_by == "position" and (is_counted or not agrees)
    if may_be_reordered and np.array_equal(np.sort(expected), np.sort(actual)):
        return _unpaired(rows, expected, actual, is_counted=is_counted)
    if not agrees:
        raise _disagreement(reference, rows, differs, index)
    return replace(match, differs=differs)


def _unpaired(rows: RunRows, expected: Array, actual: Array, *, is_counted: bool) -> _Alignment:
    """Align rows by class only. Files whose true labels are in the same order are still paired with each other."""
    index = np.empty(len(expected), np.intp)
    index[np.argsort(expected, kind="stable")] = np.argsort(actual, kind="stable")
    pairing = _unique_pairing(rows) if is_counted else hashlib.sha256(actual.tobytes()).hexdigest()
    return _Alignment(replace(rows, pairing=pairing, matched_by="class"), index)


def _unique_pairing(rows: RunRows) -> str:
    """Return a pairing key that no other model shares.

    Counts do not identify single items, so they are not paired with any other model, even one in the same file.
    """
    return f"{rows.source}\0{rows.model}" if rows.file.model else rows.source


def _dropped(reference: RunRows, lost: Array, surplus: int) -> Finding:
    examples = [] if reference.ids is None else reference.ids.gather(np.flatnonzero(lost)[:5]).to_list()
    counts = {"items": int((~lost).sum()), "dropped": int(lost.sum()) + surplus}
    return Finding("items-dropped", facts={**counts, "split": reference.split}, examples=list(map(str, examples)))


def _disagreement(reference: RunRows, rows: RunRows, differs: Array, index: Array | None) -> InputError:
    expected, actual, ids = reference.truth, rows.truth, reference.ids
    assert expected and actual
    examples = []
    for item in np.flatnonzero(differs)[:3].tolist():
        row = item if index is None else int(index[item])
        labels = (side.names[side.codes[i]].replace(JOINER, "|") for side, i in ((actual, row), (expected, item)))
        place = rows.place(row).removeprefix(f"{rows.source}, ") if ids is None else f"id {ids[item]}"
        examples.append(f"{place}: {' versus '.join(quoted([label]) for label in labels)}")
    problem = f"and {reference.title} differ on {counted(int(differs.sum()), 'true label')} ({listed(examples)})"
    is_few = differs.mean() <= MAX_DISAGREEMENT
    fix = (
        ""
        if is_few
        else (
            "Check that both files are from the same test set. --intersect can leave out such items only if they "
            f"are at most {MAX_DISAGREEMENT:.0%} of it."
        )
    )
    if reference.output is None and rows.output and rows.output.predicted is None:
        # If that column holds the predictions, dropping the items that differ would drop the model's errors.
        column = rows.schema.columns("truth")[0]
        fix = f"If column {column!r} holds the predictions, name it with --column predicted=NAME."
        return RoleMismatchError(str(mismatch(rows, problem, fix)), source=rows.source)
    return mismatch(rows, problem, fix, *([with_option("intersect")] if is_few else []))
