"""Builds a split's items: their true labels, groups and identity."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.study import Categorical, Items, SplitIdentity
from reportgen.core.tasks import Task
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate, with_role
from reportgen.inputs.build.encoding import encode
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.build.spans import with_true_tags
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.ids import counts_rows, identify, with_content
from reportgen.inputs.values.labels import Labels
from reportgen.records import replace
from reportgen.wording import quoted


def items_of(row_sets: Sequence[RunRows], task: Task, classes: Classes) -> Items:
    """Return the items. The first of the `row_sets` holds the truth, unless the items are already graded."""
    reference = row_sets[0]
    given = reference.truth or Labels(np.zeros(len(reference), np.int8), [""])
    if task.has_spans:
        return with_true_tags(Items(given.codes, given, _groups(row_sets)), reference, classes)
    return Items(_truth(given, task, classes, reference.source), given, _groups(row_sets))


def _truth(given: Labels, task: Task, classes: Classes, source: str) -> Array:
    if task.has_free_text:
        return given.codes
    if task.has_label_sets:
        limits.check(len(given.codes) * len(classes), limits.LABEL_CELLS, "items times labels", source)
        return np.ascontiguousarray(encode(replace(given, sets=True), classes)[:, :-1])
    truth = encode(given, classes)
    if given.sets or truth.max() == len(classes):
        raise InputError(
            f"{source}: the true labels {quoted(given.members())} are not all among the other files' classes. Use "
            "the same classes in every file, or list all of them with --classes."
        )
    return truth


def _groups(row_sets: Sequence[RunRows]) -> Labels | None:
    for rows in row_sets:
        if column := rows.schema.labels("group"):
            check_paired(row_sets, "groups", with_role("group"))
            groups = rows.labels(column)
            if "" in groups.used():
                place = rows.place(int(groups.where("").argmax()))
                message = f"{place}: the group is empty. Fill it in, or add --column group= to ignore the column."
                raise AmbiguousInputError(message, with_role("group"))
            return groups
    return None


def check_paired(row_sets: Sequence[RunRows], what: str, *candidates: Candidate) -> None:
    """Raise an error unless every run's rows are matched to items. A single table of counts passes too."""
    for rows in row_sets:
        if rows.pairing and not (rows.file is row_sets[0].file and rows.indices is row_sets[0].indices):
            raise AmbiguousInputError(
                f"{rows.source}: the rows cannot be matched to {what}. Save an id in every file.", *candidates
            )


def identity_of(row_sets: Sequence[RunRows], given: Categorical, *, anonymous: bool) -> SplitIdentity:
    """Compute the fingerprint from the truth's rows. If those have no ids, a model's ids may still name the items."""
    reference = row_sets[0]
    is_whole = reference.indices is None and reference.table.origin is None
    rows_of = np.asarray if is_whole else reference.file_rows  # The method would keep the whole table in memory.
    identity = identify(given, reference.ids, rows_of, counting=_counts_rows(reference), hide=anonymous)
    hashes = next((rows.content_hashes for rows in row_sets if rows.content_hashes is not None), None)
    identity = identity if hashes is None else with_content(identity, hashes)
    named = next((rows for rows in row_sets if rows.file.ids is not None and not rows.pairing), reference)
    if named is reference:
        return identity
    borrowed = identify(given, named.ids, rows_of, counting=_counts_rows(named), hide=anonymous)
    return replace(
        borrowed, fingerprint=identity.fingerprint, plain_fingerprint=identity.plain_fingerprint, order=identity.order
    )


def _counts_rows(rows: RunRows) -> bool:
    """Return whether the ids are only row numbers, or were so before some items were left out."""
    if rows.ids is None or rows.file.ids is None:
        return False
    return counts_rows(rows.ids) or (rows.file.split is None and counts_rows(rows.file.ids))
