"""Reading every result and truth file, as far as which item each row is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.core.scores import Workers
from reportgen.errors import InputError
from reportgen.inputs.arguments import Source
from reportgen.inputs.columns.keys import Keys, keys_of_results, keys_of_truth
from reportgen.inputs.columns.truth import is_graded
from reportgen.inputs.containers import counts, read_table
from reportgen.inputs.containers.memory import table_of
from reportgen.inputs.containers.shards import read_folder
from reportgen.inputs.ids import positions
from reportgen.inputs.labels import Labels
from reportgen.inputs.names import ROLES, is_id_like, key, matching
from reportgen.inputs.table import Hints, Table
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
    _check_mentioned(options, tables)
    ours, theirs = tables[: len(results)], tables[len(results) :]
    ours = [_unrolled(source, table, bool(truths), findings) for source, table in zip(results, ours, strict=True)]
    truth_keys = [keys_of_truth(table, options, ours) for table in theirs]
    for keys in truth_keys:
        if keys.truth is None:
            raise _no_truth(keys, ", and for a column of 0 and 1 per label, repeat that for each")
    result_keys = keys_of_results(ours, options, truth_keys)
    if not truths and all(keys.truth is None and not is_graded(keys.roles) for keys in result_keys):
        raise _no_truth(result_keys[0], ", or give a file of true labels with --truth PATH")
    files = [File(source, keys) for source, keys in zip(sources, [*result_keys, *truth_keys], strict=True)]
    findings += [finding for file in files for finding in _doubts(file)]
    result_files, truth_files = files[: len(results)], files[len(results) :]
    return _with_splits(result_files, truth_files), _with_splits(truth_files, result_files)


def _check_mentioned(options: Options, tables: Sequence[Table]) -> None:
    mentioned = [(f"--column {role}=", name) for role, name in options.column]
    mentioned += [("--slice ", name) for name in options.slice]
    for flag, pattern in mentioned:
        if pattern and not any(matching(pattern, table.columns) for table in tables):
            known = dict.fromkeys(name for table in tables for name in table.columns)
            raise InputError(f"{flag}{pattern}: no file has such a column. {suggestion(pattern, known)}")


def _unrolled(source: Source, table: Table, has_truth_file: bool, findings: list[Finding]) -> Table:
    square = None if has_truth_file and not table.has_header else counts.square_of(table)
    if square and counts.could_be_scores(table, square[2]):
        message = (
            f"{source.name} is read as {table.height} items with their scores. "
            "If it is a confusion matrix, empty its corner cell."
        )
        findings.append(Finding("possible-counts", message, source.name))
        return table
    return counts.unrolled(table, *square) if square else table


def _no_truth(keys: Keys, alternative: str) -> InputError:
    table = keys.table
    held = [name for name in keys.roles.rest() if table.is_flat(name) and not isinstance(table.columns[name], int)]
    repeating = [name for name in held if 1 < table.series(name).n_unique() <= max(2, table.height // 2)]
    likely = [name for name in repeating if not key(name).startswith("pred")]
    return InputError(
        f"{table.source}: no column holds the true labels. {table.seen()} Name it, as in "
        f"--column 'truth={likely[-1] if likely else 'NAME'}'{alternative}."
    )


def _with_splits(files: Sequence[File], others: Sequence[File]) -> list[File]:
    """A file with no split column, whose rows are those of a file across the join that has one, borrows it."""
    lenders = [o.keys for o in others if o.keys.split and o.keys.split.names[1:] and not o.source.split]
    found = []
    for file in files:
        has_own = file.keys.split is not None or file.source.split is not None
        split = None if has_own else next(filter(None, (_lent_split(file.keys, lender) for lender in lenders)), None)
        found.append(File(file.source, replace(file.keys, split=split)) if split else file)
    return found


def _lent_split(keys: Keys, lender: Keys) -> Labels | None:
    assert lender.split is not None
    if keys.ids is None or lender.ids is None or keys.id_is_index or lender.id_is_index:
        return lender.split if keys.table.height == lender.table.height else None
    first = lender.ids.arg_unique().to_numpy()
    index = positions(keys.ids, lender.ids.gather(first))
    has_one_split_per_id = len(first) == lender.table.height or lender.model is not None
    return lender.split.take(first[index]) if has_one_split_per_id and (index >= 0).all() else None


def _doubts(file: File) -> Iterator[Finding]:
    """Readings that are likely right, and that the user should still hear of."""
    keys, table, model = file.keys, file.keys.table, file.source.name or None
    owner = f"{model}'s file" if model else "the truth file"
    if table.skipped:
        yield Finding("rows-skipped", f"In {owner}, {listed(table.skipped)}, is not scored.", model)
    if _may_have_header(table):
        message = f"The first row of {owner} is read as an item. If it is a header, rename it label or prediction."
        yield Finding("possible-header", message, model)
    for name in filter(is_id_like, keys.roles.free() if keys.ids is None and keys.model is None else []):
        if table.is_flat(name) and 0 < (repeats := table.height - table.series(name).n_unique()) <= table.height / 10:
            message = (
                f"In {owner}, {name} repeats in {counted(repeats, 'row')}. If it is the id, add --column id={name}."
            )
            yield Finding("possible-repeats", message, model)


def _may_have_header(table: Table) -> bool:
    """pandas heads a lone column with `0`. A label that never comes up again may be a name, too."""
    *others, last = table.columns
    if not table.guessed_headerless or others[1:] or not table.is_flat(last):
        return False
    column = table.series(last)
    if not others and column[0] == "0" and ".csv" in table.source.lower():
        return True
    return table.height >= 20 and column.n_unique() < table.height / 4 and (column == column[0]).sum() == 1
