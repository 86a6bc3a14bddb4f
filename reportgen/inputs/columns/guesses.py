"""Ranked guesses, and the scores that belong to the guesses rather than to the classes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.core.scores import Matrix
from reportgen.inputs import limits
from reportgen.inputs.cells import as_lists, has_fractions, holds_lists_of_lists, spread
from reportgen.inputs.columns.predictions import of_guesses, read_prediction, repeats_a_class
from reportgen.inputs.columns.search import Output, ScoreColumns, Search
from reportgen.inputs.labels import coded_grid
from reportgen.inputs.matrices import Picked
from reportgen.inputs.names import GUESS, key
from reportgen.inputs.table import first_rows

GUESS_SCORE = re.compile(r"(?:(?:pred|prediction|top|guess)(\d+))?(?:score|prob|probability|conf|confidence)(\d+)?")


def named_guesses(search: Search) -> Output:
    """`pred1, pred2, …`, perhaps with `pred1_score`."""
    roles, table = search.roles, search.table
    names = roles.asked("ranked") or _usual_names(search)
    if not names:
        return Output()
    roles.take("ranked", names)
    output = (
        of_guesses(search, names, list(map(table.series, names))) if names[1:] else read_prediction(search, names[0])
    )
    matches = {name: GUESS_SCORE.fullmatch(key(name)) for name in roles.free() if table.is_flat(name)}
    ranks = {name: int(rank) for name, match in matches.items() if match and (rank := match[1] or match[2])}
    stated = sorted(ranks, key=ranks.__getitem__)
    if len(stated) not in (1, len(names)) or not _falls(table.head().matrix(stated)):
        return output
    roles.take("confidence", stated)
    return replace(output, confidence=search.unlabelled(stated[:1]))


def _usual_names(search: Search) -> list[str]:
    roles, table = search.roles, search.table
    if roles.is_off("ranked") or search.multilabel:
        return []
    matches = {name: GUESS.fullmatch(key(name)) for name in roles.free() if table.is_flat(name)}
    by_rank = {int(match[1]): name for name, match in matches.items() if match and match[2] in (None, "label", "class")}
    names = [by_rank[rank] for rank in sorted(by_rank)]
    counts_from_one = sorted(by_rank) == list(range(1, len(names) + 1))
    return names if counts_from_one and not any(has_fractions(table.series(name)) for name in names) else []


def with_scores_of_guesses(search: Search, output: Output) -> Output:
    """Scores that fall along every row are sorted, as `topk` gives them, if there are guesses that they belong to."""
    scores = output.scores
    if scores is None or scores.width < 2 or search.multilabel or not _falls(scores.matrix):
        return output
    if output.ranked is None and (unused := next(_unused_guesses(search, scores.width), None)):
        search.roles.take("ranked", unused[0])
        guesses = of_guesses(search, *unused)
        output = replace(output, predicted=output.predicted or guesses.predicted, ranked=guesses.ranked)
    elif not _is_sorted(output, scores):
        return output
    return replace(output, scores=None, confidence=replace(scores, matrix=Picked(scores.matrix, np.array([0]))))


def _is_sorted(output: Output, scores: ScoreColumns) -> bool:
    """If the columns were classes, the first class would always be predicted."""
    if scores.labels is not None:
        return False
    if output.ranked is not None:
        return bool(scores.width == output.ranked.codes.shape[1])
    return scores.width > 2 and output.predicted is not None and len(np.unique(output.predicted.codes[:1000])) > 1


def _falls(matrix: Matrix) -> bool:
    head = first_rows(matrix)
    return not (head[:, 1:] > head[:, :-1]).any()


def _unused_guesses(search: Search, width: int) -> Iterator[tuple[Sequence[str], list[pl.Series]]]:
    """Columns with no role that name this many classes an item: `index_0, index_1, …`, or one column of lists."""
    table = search.table
    families: dict[str, list[str]] = {}
    for name in search.roles.rest():
        families.setdefault(name.rstrip("0123456789"), []).append(name)
    for names in families.values():
        is_spread = len(names) == width and all(map(table.is_flat, names))
        columns = list(map(table.series, names)) if is_spread else _members(search, names[0])
        if len(columns) == width and _are_guesses(search, columns):
            yield names, columns


def _members(search: Search, name: str) -> list[pl.Series]:
    lists = None if isinstance(search.table.columns[name], int) else as_lists(search.table.series(name))
    return [] if lists is None or holds_lists_of_lists(lists) else spread(lists, limits.GUESSES)


def _are_guesses(search: Search, columns: Sequence[pl.Series]) -> bool:
    grid = coded_grid([column.head(1000) for column in columns])
    names_classes = any(k is not None for k in search.classes.find_all(grid.names))
    return names_classes and not any(map(has_fractions, columns)) and not repeats_a_class(search, grid)
