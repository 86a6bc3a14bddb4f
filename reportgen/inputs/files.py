"""Reading every result and truth file, as far as what its columns mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.core.findings import Finding
from reportgen.core.scores import Workers
from reportgen.errors import InputError
from reportgen.inputs import counts
from reportgen.inputs.arguments import Source
from reportgen.inputs.classes import Classes
from reportgen.inputs.containers import read_table
from reportgen.inputs.containers.memory import table_of
from reportgen.inputs.ids import positions
from reportgen.inputs.keys import Keys, find_keys
from reportgen.inputs.labels import Labels
from reportgen.inputs.names import ROLES, is_id_like, key, matching
from reportgen.inputs.outputs import Output, OutputFinder
from reportgen.inputs.score_columns import class_columns, judged
from reportgen.inputs.shards import read_folder
from reportgen.inputs.table import Hints, Table
from reportgen.inputs.truth import is_graded
from reportgen.options import Options
from reportgen.wording import counted, listed, suggestion


@dataclass(frozen=True)
class File:
    source: Source
    keys: Keys


def hints_for(options: Options, scratch: Path) -> Hints:
    for role, _ in options.column:
        if role not in ROLES:
            raise InputError(f"--column: there is no role {role!r}. {suggestion(role, ROLES)}")
    labelled = [*(name for role, name in options.column if role != "score"), *options.slice]
    return Hints(
        scratch, options.encoding, [*labelled, *options.named("score")], labelled, options.task == "multilabel"
    )


def load(source: Source, hints: Hints) -> Table:
    if not isinstance(source.data, Path):
        return table_of(source.data, source.label, hints)
    return read_folder(source.data, hints) if source.data.is_dir() else read_table(source.data, hints)


def read_files(
    results: Sequence[Source],
    truths: Sequence[Source],
    options: Options,
    hints: Hints,
    workers: Workers,
    findings: list[Finding],
) -> tuple[list[File], list[File]]:
    sources = [*results, *truths]
    tables = [load(source, hints) for source in workers.track("Reading", sources, len(sources))]
    for flag, pattern in [
        *((f"--column {role}=", name) for role, name in options.column),
        *(("--slice ", n) for n in options.slice),
    ]:
        if pattern and not any(matching(pattern, table.columns) for table in tables):
            known = list(dict.fromkeys(name for table in tables for name in table.columns))
            raise InputError(f"{flag}{pattern}: no file has such a column. {suggestion(pattern, known)}")
    ours, theirs = tables[: len(results)], tables[len(results) :]
    ours = [_unrolled(source, table, bool(truths), findings) for source, table in zip(results, ours, strict=True)]
    truth_keys = [find_keys(table, options, ours, None) for table in theirs]
    for keys in truth_keys:
        if keys.truth is None:
            raise _no_truth(keys, "")
    result_keys = [find_keys(table, options, theirs, truth_keys) for table in ours]
    if not truths and all(keys.truth is None and not is_graded(keys.roles) for keys in result_keys):
        raise _no_truth(result_keys[0], ", or give a file of true labels with --truth PATH")
    files = [File(source, keys) for source, keys in zip(sources, [*result_keys, *truth_keys], strict=True)]
    findings += [finding for file in files for finding in _doubts(file)]
    result_files, truth_files = files[: len(results)], files[len(results) :]
    return _with_splits(result_files, truth_files), _with_splits(truth_files, result_files)


def _unrolled(source: Source, table: Table, has_truth_file: bool, findings: list[Finding]) -> Table:
    square = None if has_truth_file and not table.has_header else counts.square_of(table)
    if square and counts.could_be_scores(table, square[2]):
        message = f"{source.name} is read as {table.height} items with their scores. If it is a confusion matrix, empty its corner cell."
        findings.append(Finding("possible-counts", message, source.name))
        return table
    return counts.unrolled(table, *square) if square else table


def _no_truth(keys: Keys, alternative: str) -> InputError:
    table = keys.table
    likely = [name for name in keys.roles.rest() if table.is_flat(name) and not isinstance(table.columns[name], int)]
    likely = [
        name
        for name in likely
        if not key(name).startswith("pred") and 1 < table.series(name).n_unique() <= max(2, table.height // 2)
    ]
    return InputError(
        f"{table.source}: no column holds the true labels. {table.seen()} Name it, as in "
        f"--column 'truth={likely[-1] if likely else 'NAME'}'{alternative}."
    )


def _with_splits(files: Sequence[File], others: Sequence[File]) -> list[File]:
    """A file with no split column, whose rows are those of a file across the join that has one, borrows it."""
    lenders = [
        other.keys
        for other in others
        if other.keys.split and len(other.keys.split.names) > 1 and not other.source.split
    ]
    found = []
    for file in files:
        keys = file.keys
        for lender in lenders if keys.split is None and file.source.split is None else []:
            assert lender.split is not None
            if keys.ids is not None and lender.ids is not None and not (keys.id_is_index or lender.id_is_index):
                first = lender.ids.arg_unique().to_numpy()
                index = positions(keys.ids, lender.ids.gather(first))
                if (index >= 0).all() and (len(first) == lender.table.height or lender.model):
                    keys = replace(keys, split=lender.split.take(first[index]))
            elif keys.table.height == lender.table.height:
                keys = replace(keys, split=lender.split)
        found.append(File(file.source, keys))
    return found


def _doubts(file: File) -> Iterator[Finding]:
    """Readings that are likely right, and that the user should still hear of."""
    table, model = file.keys.table, file.source.name or None
    owner = f"{model}'s file" if model else "the truth file"
    if table.skipped:
        yield Finding("rows-skipped", f"In {owner}, {listed(table.skipped)}, is not scored.", model)
    columns = list(table.columns)
    if table.guessed_headerless and table.is_flat(columns[-1]) and len(columns) <= 2:
        column = table.series(columns[-1])
        is_pandas = len(columns) == 1 and column[0] == "0" and ".csv" in table.source.lower()
        is_odd = table.height >= 20 and column.n_unique() < table.height / 4 and (column == column[0]).sum() == 1
        if is_pandas or is_odd:
            yield Finding(
                "possible-header",
                f"The first row of {owner} is read as an item, but may be a header. If it is, rename it label or prediction.",
                model,
            )
    for name in filter(is_id_like, file.keys.roles.free() if file.keys.ids is None and not file.keys.model else []):
        if table.is_flat(name) and 0 < (repeats := table.height - table.series(name).n_unique()) <= table.height / 10:
            yield Finding(
                "possible-repeats",
                f"In {owner}, {name} repeats in {counted(repeats, 'row')}. If it is the id, add --column id={name}.",
                model,
            )


def find_outputs(
    file: File, classes: Classes, multilabel: bool, has_truth_file: bool, workers: Workers
) -> list[Output]:
    roles, table, options = file.keys.roles, file.keys.table, file.keys.roles.options
    has_scores = (
        class_columns(table, roles.free(), classes)
        if is_graded(roles) and options.task == "auto" and not multilabel
        else []
    )
    literal = is_graded(roles) and not any(len(group) > 1 for group in has_scores)
    outputs = OutputFinder(roles, classes, multilabel, literal, has_truth_file, workers).find()
    if outputs[0].is_empty:
        hint = f" If {roles.taken['truth'][0]!r} holds them, name that." if has_truth_file and file.keys.truth else ""
        raise InputError(
            f"{table.source}: no column holds predictions or scores. {table.seen()} Name it with --column predicted=NAME, "
            f"or the scores with --column 'score=PREFIX*'.{hint}"
        )
    for at, output in enumerate(outputs):
        if output.scores:
            independent = multilabel or output.scores.width == 1
            outputs[at] = replace(output, scores=judged(output.scores, table, options.scores, independent, workers))
            _check_pipeline(file.keys, outputs[at])
    return outputs


def _check_pipeline(keys: Keys, output: Output) -> None:
    """A text pipeline writes `label` and `score` for what it predicted. Scoring that against itself would look fine."""
    scores, roles = output.scores, keys.roles
    name = roles.taken.get("truth", [""])[0]
    if (
        scores is None
        or scores.width > 1
        or scores.labels
        or output.predicted
        or output.name
        or key(name) != "label"
        or roles.asked("truth")
    ):
        return
    if scores.kind == "probabilities" and np.min(scores.matrix.read()) >= 0.5:
        raise InputError(
            f"{keys.table.source}: its score never falls below 0.5, so {name!r} may be what the model predicted. If so, add "
            f"--column predicted={name} and --truth PATH. If it is the truth, add --column truth={name}."
        )


def class_order(files: Sequence[File]) -> Sequence[str]:
    """The order in which a file's own columns give the classes: its truth's flags, or a confusion matrix's."""
    labels: list[Labels] = [file.keys.truth for file in files if file.keys.truth]
    return next(
        (own for own in [*(truth.columns for truth in labels), *(file.keys.table.counted for file in files)] if own), ()
    )
