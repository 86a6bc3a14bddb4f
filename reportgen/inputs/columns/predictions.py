"""What a column that is said to be the prediction holds, going by its values: labels, ranked guesses or scores."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Matrix, Scores, survey
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.cells import as_lists, has_fractions, holds_lists_of_lists, is_numeric, numbers, spread
from reportgen.inputs.columns.search import Output, ScoreColumns, Search
from reportgen.inputs.columns.truth import read_labels
from reportgen.inputs.labels import Labels, coded, coded_grid
from reportgen.inputs.table import first_rows
from reportgen.wording import quoted

MOST_REPEATS = 0.3  # The share of rows that may guess a class twice, as when two indices share a name.


def read_prediction(search: Search, name: str) -> Output:
    table = search.table
    if (matrix := table.nested(name)) is not None and matrix.shape[1] > 1:
        return _of_matrix(search, [name], matrix)
    column = table.series(name)
    lists = as_lists(column)
    if lists is None:
        if _holds_scores(search, column):
            return Output(scores=search.unlabelled([name]))
        if search.multilabel and search.roles.options.task == "auto":
            raise InputError(
                f"{table.source}: the truth holds sets and column {name!r} holds single values. "
                "Choose --task multilabel, or --task exact-match if any one of the true answers is right."
            )
    elif not holds_lists_of_lists(lists) and (not search.multilabel or has_fractions(lists.head(100).explode())):
        return _of_lists(search, name, lists)
    return Output(predicted=read_labels(search.roles, name, literal=False))


def read_unnamed(search: Search, names: Sequence[str]) -> Output:
    """Several columns with no header."""
    table = search.table
    if all(map(table.holds_numbers, names)):
        output = _of_matrix(search, names, table.matrix(names))
    elif any(has_fractions(table.series(name)) for name in names):
        raise _mixed(search, names)
    else:
        output = of_guesses(search, names, [table.series(name) for name in names])
    search.roles.take("score" if output.scores else "ranked", names)
    return output


def of_guesses(search: Search, names: Sequence[str], columns: Sequence[pl.Series]) -> Output:
    grid = coded_grid(columns)
    if repeats_a_class(search, grid):
        raise InputError(
            f"{search.table.source}: {quoted(names)} would be ranked guesses, but rows name a class twice. If "
            "they are scores, add --scores; if one is the truth or each is a model, say so with --column."
        )
    return Output(predicted=Labels(grid.codes[:, 0], grid.names), ranked=grid if columns[1:] else None)


def repeats_a_class(search: Search, grid: Labels) -> bool:
    head = np.sort(grid.codes[:1000], axis=1)
    is_class = np.array([k is not None for k in search.classes.find_all(grid.names)])
    repeats = (head[:, 1:] == head[:, :-1]) & is_class[head[:, 1:]]
    return bool(repeats.any(axis=1).mean() > MOST_REPEATS)


def _holds_scores(search: Search, column: pl.Series) -> bool:
    """Numbers that are no classes: with fractions, or whole ones if `--scores` has nothing else to apply to.

    Beside a grade they are answers, as to sums.
    """
    roles = search.roles
    if not is_numeric(column.head(1000)) or ("correct" in roles.taken and len(search.classes) != 2):
        return False
    if has_fractions(column):
        values = numbers(column)
        fractions = column.filter(values != values.floor()).head(100)
        return None in search.classes.find_all(coded(fractions).members())
    wants_scores = roles.options.scores != "auto" and "score" not in roles.taken and len(search.classes) == 2
    return wants_scores and None in search.classes.find_all(coded(column).members())


def _of_lists(search: Search, name: str, lists: pl.Series) -> Output:
    """Lists of text, or of uneven lengths."""
    columns = spread(lists, limits.GUESSES)
    if not any(map(has_fractions, columns)):
        return of_guesses(search, [name], columns)
    if columns[1:]:
        place = search.table.place(int((lists.list.len() != len(columns)).arg_max() or 0))
        raise InputError(f"{place}: the list in {name!r} lacks some of the {len(columns)} scores. Save them all.")
    return Output(scores=search.unlabelled([name]))


def _of_matrix(search: Search, names: Sequence[str], matrix: Matrix) -> Output:
    """Whole numbers are ranked guesses, unless they are all 0 or 1."""
    scores = Output(scores=ScoreColumns(names, matrix))
    head = first_rows(matrix, 200)
    if search.roles.options.scores != "auto":
        return scores
    if not _are_whole(head):
        if _has_a_label_column(head):
            raise _mixed(search, names)
        return scores
    found = survey(Scores(matrix, "raw"), search.workers)
    are_flags = found.lowest >= 0 and found.highest <= 1
    if are_flags or matrix.shape[1] > limits.GUESSES or not _are_whole(values := matrix.read()):
        return scores
    if search.multilabel:
        return scores if names[1:] else Output(predicted=read_labels(search.roles, names[0], literal=False))
    dtype = np.float64 if values.dtype.kind == "f" else np.int64
    return of_guesses(search, names, [pl.Series(np.ascontiguousarray(column, dtype)) for column in values.T])


def _are_whole(values: Array) -> bool:
    """NaN is a guess that was not made."""
    return values.dtype.kind != "f" or bool(((values == np.floor(values)) | np.isnan(values)).all())


def _has_a_label_column(head: Array) -> bool:
    """Whole numbers that vary, first or last, beside scores. Probabilities that happen to look so still sum to 1."""
    if len(head) < 4 or not np.isfinite(head).all():
        return False
    sums = head.sum(axis=1, dtype=np.float64)
    has_labels = any(_are_whole(edge) and edge.min() < edge.max() for edge in (head[:, 0], head[:, -1]))
    return has_labels and bool(np.abs(sums - np.median(sums)).max() > 0.1 * max(1, np.median(sums)))


def _mixed(search: Search, names: Sequence[str]) -> InputError:
    return InputError(
        f"{search.table.source} has no header, and mixes labels with scores in {quoted(names)}. Add a header, or name "
        "the roles, as in --column predicted=column_1 --column confidence=column_2. If all are scores, add --scores."
    )
