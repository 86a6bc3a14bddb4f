"""The readers' one entry point."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.scores import Workers
from reportgen.core.study import VALIDATION, Coded, Items, Reading, Split, Study, Task
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.arguments import Source, split_name, stem
from reportgen.inputs.cells import is_numeric, numbers
from reportgen.inputs.classes import Classes, classes_of_truth, declared_classes, with_score_columns
from reportgen.inputs.files import File, class_order, find_outputs, hints_for, read_files
from reportgen.inputs.hierarchy import read_hierarchy
from reportgen.inputs.history import read_histories
from reportgen.inputs.ids import counts_rows, identify
from reportgen.inputs.join import join
from reportgen.inputs.labels import Labels, canonical, coded
from reportgen.inputs.names import matching
from reportgen.inputs.runs import Binder, column_labels, encode
from reportgen.inputs.sheets import DEFAULT_SPLIT, Sheet, sheets_of, without_repeats
from reportgen.inputs.task import choose_positive, choose_task, is_exact_match, look_alikes, true_labels
from reportgen.options import Options
from reportgen.wording import counted, listed, quoted, suggestion

BINNED_VALUES = 20  # A numeric slice with more distinct values than this is binned.


def read_study(
    results: Sequence[Source], truths: Sequence[Source], options: Options, scratch: Path, workers: Workers
) -> Study:
    limits.check(len({source.name for source in results}), limits.MODELS, "models", "The arguments")
    hints, declared = hints_for(options, scratch), declared_classes(options.classes, options.encoding)
    findings: list[Finding] = []
    result_files, truth_files = read_files(results, truths, options, hints, workers, findings)
    files, ignored = [*truth_files, *result_files], {canonical(label) for label in options.ignore_label}

    defining = [file.keys for file in (truth_files or result_files) if file.keys.truth]
    known = [keys.truth for keys in defining if keys.truth]
    is_free_text = (
        options.task == "exact-match" or not known or any("filtered_resps" in k.table.columns for k in defining)
    )
    order = class_order(files)
    classes = (
        Classes([])
        if is_free_text
        else classes_of_truth(true_labels(known, ignored), order, declared, defining[0].table.source)
    )
    multilabel = not is_free_text and any(truth.sets for truth in known)
    sheets = _named_apart([
        (file, sheet)
        for file in workers.track("Checking scores", result_files, len(result_files))
        for sheet in sheets_of(file.source, file.keys, find_outputs(file, classes, multilabel, bool(truths), workers))
    ])  # fmt: skip
    headline = _headline(sheets, options)
    keys = [sheet for file in truth_files for sheet in sheets_of(file.source, file.keys, [None])]
    joined = _join_splits(sheets, keys, headline, classes, ignored, options, findings)
    reference, *ranked = joined[0]

    task: Task = "exact-match"
    if not is_free_text and not is_exact_match(ranked, reference.truth, classes, options):
        matrices = [s.output.scores for s in sheets if s.output and s.output.scores and s.output.scores.width > 1]
        classes = with_score_columns(classes, [column_labels(columns, order) for columns in matrices])
        task = choose_task(classes, reference, sheets, options)
        findings += look_alikes(classes, task)
    else:
        classes = Classes([])
    positive = choose_positive(task, classes, reference, sheets, options, findings)
    binder = Binder(task, classes, positive, order, workers, findings)
    readings: list[Reading] = []
    splits = [
        _split(group, binder, options.slice if group is joined[0] else (), options.anonymous, readings)
        for group in joined
    ]
    models = list(dict.fromkeys(sheet.model for sheet in ranked))
    is_named = truths and isinstance(truths[0].data, Path) and reference.output is None and not options.anonymous
    return Study(
        name=options.test_set or (stem(Path(reference.source)) if is_named else headline),
        task=task,
        classes=classes.names,
        positive=positive,
        splits=splits,
        hierarchy=options.hierarchy and read_hierarchy(options.hierarchy, classes, task, hints, findings),
        histories=read_histories(options.history, models, hints),
        readings=readings,
        findings=findings,
    )


def _named_apart(sheets: Sequence[tuple[File, Sheet]]) -> list[Sheet]:
    """Only a NAME that the user repeats makes runs. Equal names from columns of several files get the file's too."""
    counts = Counter((sheet.model, sheet.split) for _, sheet in sheets)
    named = [
        replace(sheet, model=f"{sheet.model} ({file.source.name})")
        if counts[sheet.model, sheet.split] > 1 and not file.source.is_named and sheet.model != file.source.name
        else sheet
        for file, sheet in sheets
    ]
    limits.check(len({sheet.model for sheet in named}), limits.MODELS, "models", "The files")
    return named


def _headline(sheets: Sequence[Sheet], options: Options) -> str:
    splits = list(dict.fromkeys(sheet.split for sheet in sheets))
    if options.split is None:
        if DEFAULT_SPLIT not in splits and splits[1:]:
            raise InputError(
                f"None of the splits {quoted(splits)} is called test. Choose the one to rank on with --split NAME."
            )
        headline = DEFAULT_SPLIT if DEFAULT_SPLIT in splits else splits[0]
    else:
        asked = split_name(options.split)
        aliases = [split for split in splits if split == asked] or [s for s in splits if {s, asked} <= set(VALIDATION)]
        if not aliases:
            raise InputError(f"--split: there is no split {options.split!r}. {suggestion(asked, splits)}")
        headline = aliases[0]
    ranked = {sheet.model for sheet in sheets if sheet.split == headline}
    for sheet in sheets:
        if sheet.model not in ranked:
            raise InputError(
                f"{sheet.model} has results on {sheet.split!r} ({sheet.source}) but none on {headline!r}, the split that is "
                f"ranked. Give a model the same NAME on every split. The last @ in a name starts the split, so for a model "
                f"called {sheet.model}@{sheet.split} write {sheet.model}@{sheet.split}@{headline}=PATH."
            )
    return headline


def _join_splits(
    sheets: Sequence[Sheet], keys: Sequence[Sheet], headline: str, classes: Classes, ignored: set[str], options: Options,
    findings: list[Finding],
) -> list[list[Sheet]]:  # fmt: skip
    """For each split, the headline one first: the sheet with its truth, and then every run."""
    splits = list(dict.fromkeys([headline, *(sheet.split for sheet in sheets)]))
    truths: dict[str, Sheet] = {}
    for key in keys:
        is_loose = not key.is_explicit and key.keys.split is None and DEFAULT_SPLIT not in splits
        aliases = [split for split in splits if split == key.split] or [
            s for s in splits if {s, key.split} <= set(VALIDATION)
        ]
        split = headline if is_loose else aliases[0] if aliases else key.split
        if split in truths or (key.is_explicit and split not in splits):
            problem = "has two truth files" if split in truths else "has no results"
            raise InputError(
                f"--truth {key.source}: the split {split!r} {problem}. Write --truth SPLIT=PATH for each of {quoted(splits)}."
            )
        truths[split] = replace(key, split=split)
    joined = []
    for split in splits:
        runs = [without_repeats(sheet, findings) for sheet in sheets if sheet.split == split]
        best = min(runs, key=lambda run: (run.keys.truth is None, bool(run.keys.table.counted), run.keys.ids is None))
        reference = without_repeats(truths[split], findings) if split in truths else best
        truth, is_graded = reference.truth, all(run.output and run.output.grade is not None for run in runs)
        if not is_graded and (truth is None or (truth.used() == [""] and not truth.sets)):
            if split == headline or best.is_explicit:
                raise InputError(
                    f"{best.source}: the split {split!r} has no true labels. Give them with --truth {split}=PATH."
                )
            findings.append(
                Finding(
                    "rows-skipped",
                    f"The {counted(len(best), 'row')} of {split} have no true labels, and are not scored.",
                )
            )
            continue
        joined.append(_without_ignored(join(reference, runs, classes, options.intersect, findings), ignored, is_graded))
        if len({run.pairing for run in joined[-1][1:]}) > 1:
            loose = listed(dict.fromkeys(run.model for run in joined[-1][1:] if run.pairing))
            message = f"The items of {loose} on {split} cannot be matched one to one with the others'."
            findings.append(
                Finding(
                    "unpaired", f"{message} They are compared unpaired, which needs a larger gap. Save an id column."
                )
            )
    return joined


def _without_ignored(sheets: list[Sheet], ignored: set[str], is_graded: bool) -> list[Sheet]:
    truth = sheets[0].truth
    if truth is None:
        return sheets
    if "" in truth.used() and "" not in ignored and not truth.sets and not is_graded:
        place = sheets[0].place(int((truth.codes == truth.names.index("")).argmax()))
        raise InputError(
            f"{place}: the true label is empty. Fill it in, or leave such items out with --ignore-label ''."
        )
    if ignored.isdisjoint(truth.names):
        return sheets
    kept = np.flatnonzero(np.array([name not in ignored for name in truth.names])[truth.codes])
    if not len(kept):
        raise InputError(f"{sheets[0].source}: --ignore-label leaves no items.")
    note = f"{counted(len(truth.codes) - len(kept), 'item')} left out by --ignore-label"
    return [replace(sheet.take(kept), joined=", ".join(filter(None, [sheet.joined, note]))) for sheet in sheets]


def _split(
    sheets: Sequence[Sheet], binder: Binder, slices: Sequence[str], anonymous: bool, readings: list[Reading]
) -> Split:
    reference, *rest = sheets
    given = reference.truth or Labels(np.zeros(len(reference), np.int8), [""])
    if binder.task == "multilabel":
        limits.check(len(reference) * len(binder.classes), limits.LABEL_CELLS, "items times labels", reference.source)
        truth = np.ascontiguousarray(encode(replace(given, sets=True), binder.classes)[:, :-1])
    else:
        truth = given.codes if binder.task == "exact-match" else encode(given, binder.classes)
        if binder.task != "exact-match" and (given.sets or truth.max() == len(binder.classes)):
            raise InputError(
                f"{reference.source}: its true labels {quoted(given.members())} are not among the other files' classes."
            )
    if reference.output is None:
        readings.append(Reading(reference.source, "", reference.split, _described(reference, [])))
    runs = []
    for sheet in rest:
        runs.append(binder.run(sheet, truth, notes := []))
        readings.append(Reading(sheet.source, sheet.model, sheet.split, _described(sheet, notes)))
    grouped = next((sheet for sheet in sheets if sheet.keys.group), None)
    if (grouped or slices) and (loose := next((sheet for sheet in rest if sheet.pairing), None)):
        raise InputError(
            f"{loose.source}: its rows cannot be matched to slices or groups. Save an id column in every file."
        )
    groups = grouped.labels(grouped.keys.group) if grouped and grouped.keys.group else None
    if grouped and groups and "" in groups.used():
        raise InputError(
            f"{grouped.place(int((groups.codes == groups.names.index('')).argmax()))}: the group is empty."
        )
    named = next((sheet for sheet in sheets if sheet.keys.ids is not None and not sheet.pairing), reference)
    ids = named.ids
    counting = ids is not None and (
        counts_rows(ids) or (named.keys.split is None and named.keys.ids is not None and counts_rows(named.keys.ids))
    )
    own = identify(given, reference.ids, counting and named is reference, reference.row, anonymous)
    identity = (
        own
        if named is reference
        else replace(
            identify(given, ids, counting, reference.row, anonymous), fingerprint=own.fingerprint, order=own.order
        )
    )
    return Split(
        reference.split,
        Items(truth, given, groups),
        identity,
        runs,
        dict(_slice(pattern, sheets) for pattern in slices),
    )


def _slice(pattern: str, sheets: Sequence[Sheet]) -> tuple[str, Coded | Array]:
    for sheet in sheets:
        table = sheet.keys.table
        for name in filter(table.is_flat, matching(pattern, table.columns)):
            column = sheet.series(table.series(name))
            if column.n_unique() > BINNED_VALUES and is_numeric(column):
                values = numbers(column).to_numpy().astype(float)
                return name, np.where(np.isfinite(values), values, np.nan)
            limits.check(column.n_unique(), limits.SLICE_VALUES, "distinct values", f"--slice {pattern}")
            return name, coded(column)
    raise InputError(f"--slice {pattern}: no file of the ranked split has such a column with one value per item.")


def _described(sheet: Sheet, notes: Sequence[str]) -> list[str]:
    table, roles = sheet.keys.table, sheet.keys.roles
    if table.counted:
        return [f"a confusion matrix of {counted(len(sheet), 'item')}, with the true classes as rows"]
    taken = {role: names for role, names in roles.taken.items() if role != "id" or sheet.keys.ids is not None}
    is_bare = len(table.columns) == 1 and not table.has_header
    found = [
        f"{role}: {'the whole file' if is_bare else listed([sheet.output.name] if sheet.output and sheet.output.name in names else names, 3)}"
        for role, names in taken.items()
    ]
    found += [f"{len(table.shards)} shards pooled"] if table.shards else []
    found += [*notes, f"matched {sheet.joined}" if sheet.joined.startswith("by") else sheet.joined]
    return list(filter(None, [*found, f"ignored: {listed(unused, 6)}" if (unused := roles.rest()) else ""]))
