"""The readers' one entry point.

Files become tables (`containers`), their columns get roles (`columns`), and their rows are lined up (`lineup`).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.core.scores import Workers
from reportgen.core.study import Reading, Split, Study, Task
from reportgen.inputs import limits
from reportgen.inputs.arguments import Source, test_set_name
from reportgen.inputs.classes import Classes, classes_of_truth, declared_classes, with_score_columns
from reportgen.inputs.columns.outputs import find_outputs
from reportgen.inputs.columns.search import Search
from reportgen.inputs.files import File, hints_for, read_files
from reportgen.inputs.hierarchy import read_hierarchy
from reportgen.inputs.history import read_histories
from reportgen.inputs.labels import canonical
from reportgen.inputs.lineup.binding import Binding, Problem
from reportgen.inputs.lineup.items import identity_of, items_of, slice_of
from reportgen.inputs.lineup.readings import reading_of
from reportgen.inputs.lineup.runs import run_of
from reportgen.inputs.lineup.sheets import Sheet, sheets_of
from reportgen.inputs.lineup.splits import joined_splits
from reportgen.inputs.lineup.task import choose_positive, choose_task, is_exact_match, look_alikes
from reportgen.inputs.names import HARNESS_ANSWER
from reportgen.options import Options


def read_study(
    results: Sequence[Source], truths: Sequence[Source], options: Options, scratch: Path, workers: Workers
) -> Study:
    limits.check(len({source.name for source in results}), limits.MODELS, "models", "The arguments")
    hints, declared = hints_for(options, scratch), declared_classes(options.classes, options.encoding)
    findings: list[Finding] = []
    result_files, truth_files = read_files(results, truths, options, hints, workers, findings)
    defining = [file for file in truth_files or result_files if file.keys.truth]
    flag_columns = _flag_columns([*truth_files, *result_files])
    classes = _true_classes(defining, flag_columns, declared, options)

    multilabel = classes is not None and any(file.keys.truth and file.keys.truth.sets for file in defining)
    known = Classes([]) if classes is None else classes
    outputs = [
        (file, find_outputs(Search(file.keys.roles, known, multilabel, bool(truths), workers)))
        for file in workers.track("Checking scores", result_files, len(result_files))
    ]
    sheets = _named_apart([(file, sheet) for file, own in outputs for sheet in sheets_of(file.source, file.keys, own)])
    true_sheets = [sheet for file in truth_files for sheet in sheets_of(file.source, file.keys, [None])]
    headline, *others = joined_splits(sheets, true_sheets, known, options, findings)

    problem = _problem(classes, flag_columns, headline, sheets, options, findings)
    readings: list[Reading] = []
    splits = [_split(each, problem, options.anonymous, workers, readings, findings) for each in (headline, *others)]
    splits[0] = replace(splits[0], slices=dict(slice_of(pattern, headline) for pattern in options.slice))
    hierarchy = None
    if options.hierarchy:
        hierarchy = read_hierarchy(options.hierarchy, problem.classes, problem.task, hints, findings)
    return Study(
        name=options.test_set or _default_name(headline[0], truths, options.anonymous),
        task=problem.task,
        classes=problem.classes.names,
        positive=problem.positive,
        splits=splits,
        hierarchy=hierarchy,
        histories=read_histories(options.history, list(dict.fromkeys(run.model for run in headline[1:])), hints),
        readings=readings,
        findings=findings,
    )


def _flag_columns(files: Sequence[File]) -> Sequence[str]:
    """The order in which a file's own columns give the classes: its truth's flags, or a confusion matrix's."""
    flags = [file.keys.truth.columns for file in files if file.keys.truth]
    return next(filter(None, [*flags, *(file.keys.table.counted for file in files)]), ())


def _true_classes(
    files: Sequence[File], flag_columns: Sequence[str], declared: Sequence[str] | None, options: Options
) -> Classes | None:
    """None for free text."""
    if options.task == "exact-match" or not files or any(HARNESS_ANSWER in file.keys.table.columns for file in files):
        return None
    ignored = set(map(canonical, options.ignore_label))
    labels = dict.fromkeys(label for file in files if file.keys.truth for label in file.keys.truth.members())
    kept = [label for label in labels if label not in ignored]
    return classes_of_truth(kept, flag_columns, declared, files[0].keys.table.source)


def _named_apart(sheets: Sequence[tuple[File, Sheet]]) -> list[Sheet]:
    """Only a NAME that the user repeats makes runs. Equal names from columns of several files get the file's too."""
    counts = Counter((sheet.model, sheet.split) for _, sheet in sheets)
    named = []
    for file, sheet in sheets:
        is_from_column = not file.source.is_named and sheet.model != file.source.name
        clashes = is_from_column and counts[sheet.model, sheet.split] > 1
        named.append(replace(sheet, model=f"{sheet.model} ({file.source.name})") if clashes else sheet)
    limits.check(len({sheet.model for sheet in named}), limits.MODELS, "models", "The files")
    return named


def _problem(
    classes: Classes | None,
    flag_columns: Sequence[str],
    headline: Sequence[Sheet],
    sheets: Sequence[Sheet],
    options: Options,
    findings: list[Finding],
) -> Problem:
    reference, *runs = headline
    task: Task = "exact-match"
    if classes is None or is_exact_match(runs, reference.truth, classes, options):
        classes = Classes([])
    else:
        matrices = [sheet.scores for sheet in sheets if sheet.scores and sheet.scores.width > 1]
        classes = with_score_columns(classes, [scores.labels_or(flag_columns) for scores in matrices])
        task = choose_task(classes, reference, sheets, options)
        findings += look_alikes(classes, task)
    return Problem(task, classes, choose_positive(task, classes, reference, sheets, options, findings), flag_columns)


def _split(
    sheets: Sequence[Sheet],
    problem: Problem,
    anonymous: bool,
    workers: Workers,
    readings: list[Reading],
    findings: list[Finding],
) -> Split:
    reference, *rest = sheets
    items = items_of(sheets, problem.task, problem.classes)
    bindings = [Binding(problem, sheet, items.truth, workers, findings) for sheet in rest]
    runs = [run_of(binding) for binding in bindings]
    readings += [reading_of(reference)] if reference.output is None else []
    readings += [reading_of(binding.sheet, binding.notes) for binding in bindings]
    return Split(reference.split, items, identity_of(sheets, items.given, anonymous), runs)


def _default_name(reference: Sheet, truths: Sequence[Source], anonymous: bool) -> str:
    """The truth file's, or else the split's."""
    has_truth_file = reference.output is None and isinstance(truths[0].data, Path)
    return test_set_name(Path(reference.source)) if has_truth_file and not anonymous else reference.split
