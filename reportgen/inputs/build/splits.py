"""Chooses the split on which models are ranked, and joins each split's runs to its truth."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.findings import Finding
from reportgen.core.study import VALIDATION
from reportgen.errors import InputError
from reportgen.inputs.ambiguity import AmbiguousInputError, with_option
from reportgen.inputs.build.join import join
from reportgen.inputs.build.run_rows import DEFAULT_SPLIT, RunRows
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.schema import Resolution
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import canonical_label
from reportgen.inputs.values.names import split_kind, split_name
from reportgen.records import replace
from reportgen.wording import quoted, suggestion


def joined_splits(
    row_sets: Sequence[RunRows],
    truths: Sequence[RunRows],
    resolution: Resolution,
    options: ReadOptions,
    findings: list[Finding],
) -> list[list[RunRows]]:
    """Return for each split, the ranked one first, the rows that hold its truth followed by every run's rows."""
    headline = headline_split(row_sets, options.split)
    splits = list(dict.fromkeys([headline, *(rows.split for rows in row_sets)]))
    truth_of = _truth_by_split(truths, splits)
    classes, missing = resolution.classes or Classes([]), set(resolution.missing_labels)
    ignored, joined = missing | set(map(canonical_label, options.ignore_label)), []
    for split in splits:
        runs = [rows for rows in row_sets if rows.split == split]
        reference = truth_of[split] if split in truth_of else min(runs, key=_truth_preference)
        is_graded = all(run.output and run.output.grade is not None for run in runs)
        if is_graded or _has_labels(reference, missing):
            lined_up = join(reference, runs, classes, findings, intersect=options.intersect)
            findings += _unpaired(lined_up[1:])
            findings += _unlabelled(lined_up[0], missing)
            joined.append(_without_ignored(lined_up, ignored, is_graded=is_graded))
        elif split == headline or runs[0].is_explicit:
            raise InputError(
                f"{reference.source}: the split {split!r} has no true labels. Give them with --truth {split}=PATH."
            )
        else:
            findings.append(Finding("rows-skipped", None, {"rows": len(runs[0]), "split": split}, "unlabelled"))
    return joined


def _matching_split(name: str, splits: Sequence[str]) -> str | None:
    """Return the split that a name refers to. `val`, `dev` and the other validation names are one split."""
    return name if name in splits else next((split for split in splits if {split, name} <= set(VALIDATION)), None)


def headline_split(row_sets: Sequence[RunRows], requested: str | None) -> str:
    splits = list(dict.fromkeys(rows.split for rows in row_sets))
    tests = [split for split in splits if split_kind(split) == "test"]
    default = splits[0] if len(splits) == 1 else tests[0] if len(tests) == 1 else DEFAULT_SPLIT
    headline = _matching_split(default if requested is None else split_name(requested), splits)
    if headline is None and requested is None:
        held_out = [*tests, *(split for split in splits if split_kind(split) not in ("train", "test"))]
        raise AmbiguousInputError(
            f"None of the splits {quoted(splits)} is called test. Choose one to rank on with --split NAME.",
            *(with_option("split", split) for split in held_out),
        )
    if headline is None:
        raise InputError(f"--split: there is no split {requested!r}. {suggestion(str(requested), splits)}")
    ranked = {rows.model for rows in row_sets if rows.split == headline}
    for rows in row_sets:
        if rows.model not in ranked:
            name = f"{rows.model}@{rows.split}"
            raise InputError(
                f"{rows.model} has results on {rows.split!r} ({rows.source}) but none on {headline!r}, the split "
                f"that is ranked. Add its results with {rows.model}@{headline}=PATH. If @{rows.split} is part of "
                f"the model's name, write {name}@{headline}=PATH instead."
            )
    return headline


def _truth_by_split(truths: Sequence[RunRows], splits: Sequence[str]) -> dict[str, RunRows]:
    """Return each split's truth. A truth file without a split belongs to the ranked split, if none is called test."""
    found: dict[str, RunRows] = {}
    for rows in truths:
        is_loose = not rows.is_explicit and rows.file.split is None and DEFAULT_SPLIT not in splits
        split = splits[0] if is_loose else _matching_split(rows.split, splits) or rows.split
        if split in found or (rows.is_explicit and split not in splits):
            problem = "two truth files" if split in found else "no results"
            raise InputError(
                f"--truth {rows.source}: the split {split!r} has {problem}. "
                f"Write --truth SPLIT=PATH for each of {quoted(splits)}."
            )
        found[split] = replace(rows, split=split)
    return found


def _truth_preference(run: RunRows) -> tuple[bool, ...]:
    """Return a sort key that puts the best source of a split's truth first."""
    return run.schema.truth is None, run.schema.has("count"), run.file.ids is None


def _has_labels(rows: RunRows, missing: set[str]) -> bool:
    return rows.truth is not None and (rows.truth.sets or bool(set(rows.truth.members()) - missing))


def _unlabelled(reference: RunRows, missing: set[str]) -> list[Finding]:
    truth = reference.truth
    if truth is None or not (marks := [label for label in truth.used() if label in missing]):
        return []
    facts = {"missing": int(truth.where(*marks).sum()), "items": len(reference)}
    marks = [mark or ("?" if "" in reference.table.missing_marks else "NaN") for mark in marks]
    return [Finding("unlabelled-items", facts={**facts, "split": reference.split, "marks": marks})]


def _unpaired(runs: Sequence[RunRows]) -> list[Finding]:
    """Return a warning, unless the runs are paired or are repeats, whose folds decide how they are compared."""
    if len({run.pairing for run in runs}) == 1 or all(run.has_folds for run in runs):
        return []
    models = list(dict.fromkeys(run.model for run in runs if run.pairing))
    return [Finding("unpaired", None, {"models": models, "split": runs[0].split}, "items")]


def _without_ignored(row_sets: list[RunRows], ignored: set[str], *, is_graded: bool) -> list[RunRows]:
    truth = row_sets[0].truth
    if truth is None:
        return row_sets
    if "" in truth.used() and not ("" in ignored or truth.sets or is_graded):
        place = row_sets[0].place(int(truth.where("").argmax()))
        message = f"{place}: the true label is empty. Fill it in, or leave such items out with --ignore-label ''."
        raise AmbiguousInputError(message, with_option("ignore-label", ""))
    if ignored.isdisjoint(truth.names):
        return row_sets
    kept = np.flatnonzero(~truth.where(*ignored))
    if not len(kept):
        raise InputError(f"{row_sets[0].source}: --ignore-label leaves no items. Ignore fewer labels.")
    return [replace(rows.take(kept), ignored=len(truth.codes) - len(kept)) for rows in row_sets]
