"""Builds a study from tables with final schemas, aligning every run with the same test items."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.core.study import FileReading, Metadata, Run, Split, Study
from reportgen.core.tasks import EXACT_MATCH, MULTICLASS, SPANS, Task
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.build.content import content_of
from reportgen.inputs.build.features import features_of
from reportgen.inputs.build.files import ParsedFile, read_file, with_borrowed_splits
from reportgen.inputs.build.folds import fold_codes, repeated_ids, truths_with_folds, with_folds
from reportgen.inputs.build.items import identity_of, items_of
from reportgen.inputs.build.periods import with_periods
from reportgen.inputs.build.readings import reading_of
from reportgen.inputs.build.run_context import RunContext, TaskSetup
from reportgen.inputs.build.run_rows import RunRows, row_sets_of
from reportgen.inputs.build.runs import run_of
from reportgen.inputs.build.slices import slices_of
from reportgen.inputs.build.spans import entity_types, tagged_run, tokens_of
from reportgen.inputs.build.splits import headline_split, joined_splits
from reportgen.inputs.build.task import choose_positive, choose_task, in_order, is_exact_match
from reportgen.inputs.build.weights_and_costs import with_costs, with_weights
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.option_values import CostSpec
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.schema import Resolution
from reportgen.inputs.side_files.costs import costs_of, describe_costs
from reportgen.inputs.sources.arguments import test_set_name
from reportgen.inputs.sources.source import Source
from reportgen.inputs.values.classes import Classes, with_score_columns
from reportgen.inputs.values.labels import similar_spellings
from reportgen.records import replace


def build(
    resolution: Resolution,
    result_sources: Sequence[Source],
    truth_sources: Sequence[Source],
    options: ReadOptions,
    settings: ReadSettings,
    workers: Workers,
) -> tuple[Study, Classes]:
    """Return the study that the final schemas describe, and the lookup of its classes."""
    truths = [read_file(*pair, options) for pair in zip(truth_sources, resolution.truths, strict=True)]
    results = [read_file(*pair, options) for pair in zip(result_sources, resolution.results, strict=True)]
    results, truths = with_borrowed_splits(results, truths), with_borrowed_splits(truths, results)
    findings = [finding for file in (*results, *truths) for finding in _findings_of(file)]
    row_sets = _with_distinct_names([rows for file in results for rows in row_sets_of(file)])
    truth_sets = truths_with_folds([rows for file in truths for rows in row_sets_of(file)])
    row_sets = with_folds(row_sets, truth_sets, headline_split(row_sets, options.split), findings)
    headline, *others = joined_splits(row_sets, truth_sets, resolution, options, findings)
    setup = _task_setup(resolution, [headline, *others], row_sets, options, settings, findings)
    readings: list[FileReading] = []
    splits = [_split(split_rows, setup, options, workers, readings, findings) for split_rows in (headline, *others)]
    splits[0] = _with_requested_columns(splits[0], headline, options)
    name = options.test_set or _default_name(headline[0], anonymous=options.anonymous)
    weight_column = next((name for rows in headline for name in rows.schema.columns("weight")), None)
    amount_column = setup.costs.fn if isinstance(setup.costs, CostSpec) and isinstance(setup.costs.fn, str) else ""
    currency = costs.currency if (costs := splits[0].items.costs) else ""
    metadata = Metadata(
        weight_column,
        options.prevalence,
        describe_costs(setup.costs, currency),
        options.ordinal,
        currency,
        amount_column,
    )
    study = Study(name, setup.task, setup.classes.names, setup.positive, splits, metadata, readings=readings)
    is_assumed = any(finding.code == "assumed-positive" for finding in findings)
    return replace(study, findings=findings, is_positive_assumed=is_assumed), setup.classes


def _findings_of(file: ParsedFile) -> list[Finding]:
    """Return the findings from reading a file, attributed to its model."""
    model, skipped = file.source.name or None, file.table.skipped
    found = [*file.schema.findings, *[Finding("rows-skipped", facts={"places": skipped})] * bool(skipped)]
    return [replace(finding, model=model) for finding in found]


def _similar_labels(classes: Classes) -> list[Finding]:
    alike = [] if classes.declared else similar_spellings(classes.names)
    return [Finding("similar-labels", facts={"labels": names}) for names in alike[:1]]


def _with_distinct_names(row_sets: Sequence[RunRows]) -> list[RunRows]:
    """Add the file's name to model names that clash between files. Only a repeated `NAME=` makes runs of one model."""
    counts = Counter(named for named, _ in {((rows.model, rows.split), id(rows.file)) for rows in row_sets})
    named = []
    for rows in row_sets:
        source = rows.file.source
        clashes = not source.is_named and rows.model != source.name and counts[rows.model, rows.split] > 1
        named.append(replace(rows, model=f"{rows.model} ({source.name})") if clashes else rows)
    limits.check(len({rows.model for rows in named}), limits.MODELS, "models", "The files")
    return named


def _task_setup(
    resolution: Resolution,
    splits: Sequence[Sequence[RunRows]],
    row_sets: Sequence[RunRows],
    options: ReadOptions,
    settings: ReadSettings,
    findings: list[Finding],
) -> TaskSetup:
    reference, *runs = splits[0]
    classes, order = resolution.classes, resolution.class_order
    task: Task = EXACT_MATCH
    if reference.table.layout.has_tags:
        task, classes = SPANS, entity_types(splits)
    elif classes is None or is_exact_match(runs, reference.truth, classes, options):
        classes = Classes([])
    else:
        matrices = [rows.scores for rows in row_sets if rows.scores and rows.scores.width > 1]
        classes = with_score_columns(classes, [scores.labels_or(order) for scores in matrices])
        task = choose_task(classes, reference, row_sets, options)
        findings += _similar_labels(classes)
    if options.ordinal:
        classes = in_order(classes, task, row_sets)
        task = MULTICLASS if len(classes) > 2 else task
    positive = choose_positive(task, classes, reference, row_sets, options, findings)
    return TaskSetup(task, classes, positive, order, costs_of(options, task, classes, settings))


def _split(
    row_sets: Sequence[RunRows],
    setup: TaskSetup,
    options: ReadOptions,
    workers: Workers,
    readings: list[FileReading],
    findings: list[Finding],
) -> Split:
    reference, *rest = row_sets
    items = items_of(row_sets, setup.task, setup.classes)
    items = with_costs(with_weights(items, row_sets, setup, options), row_sets, setup)
    items = with_periods(items, row_sets, options)
    contexts = [RunContext(setup, rows, items.truth, options, workers, findings) for rows in rest]
    read = partial(tagged_run, items=items, row_sets=row_sets) if setup.task.has_spans else run_of
    runs = [_in_folds(read(context), context, row_sets) for context in contexts]
    readings += [reading_of(reference)] if reference.output is None else []
    readings += [reading_of(context.rows, context.notes) for context in contexts]
    identity = identity_of(row_sets, items.given, anonymous=options.anonymous)
    repeated = max(map(repeated_ids, row_sets), key=len)
    return Split(reference.split, items, identity, runs, unlabelled=reference.ignored, repeated_ids=repeated)


def _in_folds(run: Run, context: RunContext, row_sets: Sequence[RunRows]) -> Run:
    """Return the run with each item's fold, if it is a repeat of cross-validation."""
    rows = context.rows
    if (folds := fold_codes(rows, row_sets, context.findings)) is None:
        are_runs = rows.file.fold and len(rows) < rows.table.height and rows.file.split is None
        context.notes.extend(["each fold holds the same items, so the folds are read as runs"] if are_runs else [])
        return run
    context.notes.append(f"{int(folds.max()) + 1:,} folds")
    return replace(run, folds=folds, test_train_ratio=rows.table.layout.test_train_ratio)


def _with_requested_columns(split: Split, row_sets: Sequence[RunRows], options: ReadOptions) -> Split:
    if (options.items or options.find_slices) and (unpaired := [rows for rows in row_sets if rows.pairing]):
        raise InputError(f"{unpaired[0].source}: its rows cannot be matched to the items. Save an id in every file.")
    content = content_of(row_sets, split.identity, options)
    texts = content.texts if content else {}
    features = features_of(row_sets, texts, is_anonymous=options.anonymous) if options.find_slices else None
    return replace(
        split,
        slices=slices_of([*options.slice, *row_sets[0].table.layout.slices], row_sets),
        features=features,
        content=content,
        tokens=None if options.anonymous else tokens_of(row_sets),
    )


def _default_name(reference: RunRows, *, anonymous: bool) -> str:
    """Return the test set's name: that of the truth file, or else that of the split."""
    has_truth_file = reference.output is None and isinstance(reference.file.source.data, Path)
    return test_set_name(Path(reference.source)) if has_truth_file and not anonymous else reference.split
