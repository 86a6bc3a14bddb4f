"""The individual items that a report or the `--items` file lists."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.items.class_scores import class_scores
from reportgen.core.items.found_slices import SliceSearch
from reportgen.core.items.proposals import meets
from reportgen.core.items.sampling import CONTENT_BYTES, held_models, most_informative
from reportgen.core.items.suspects import Ensemble, SuspectedLabel
from reportgen.core.items.table import ItemTable, table_of
from reportgen.core.model import Model
from reportgen.core.outcomes.curves import Curve
from reportgen.core.settings import Settings
from reportgen.core.study import Excerpts, Split, Study
from reportgen.records import Record, replace


class ChosenItems(Record):
    """The items that a page lists, most informative first, with the predictions of some models' first runs."""

    table: ItemTable
    excerpts: Excerpts
    mistakes: Mapping[str, int]  # By model, the number of errors on all the items.
    all_incorrect: int  # The number of items that every listed model predicts incorrectly.
    suspects: Mapping[int, SuspectedLabel]  # The labels that are worth reviewing, by position in the table.
    found: Sequence[Array]  # For each slice that the search found, the positions of its items.
    prices: tuple[Array, Array] | None  # With costs and two classes: what each item costs if flagged, and if not.
    costs: Mapping[str, Array]  # With costs and any other task: what each model's prediction costs on each item.


class EveryItem(Record):
    table: ItemTable
    shown: Mapping[str, Collection[Any]]
    suspicion: Array | None


def choose_items(
    study: Study,
    models: Sequence[Model],
    curves: Mapping[str, Sequence[Curve]],
    suspects: Sequence[SuspectedLabel],
    search: SliceSearch | None,
    settings: Settings,
) -> ChosenItems | None:
    """Choose the items to list. Return None if no model's rows are known items, as with a confusion matrix as input."""
    split = study.splits[0]
    held, count = held_models(models, settings.baseline, split, settings.budget_share)
    if not held:
        return None
    index = most_informative(held, settings.baseline, np.array([suspect.item for suspect in suspects], np.int64), count)
    runs = {model.name: model.runs[0] for model in held}
    table = table_of(split, study.classes, list(runs.items()), index)
    answers = [replace(run, scores=class_scores(runs[run.model], curves[run.model], index)) for run in table.answers]
    correct_by_model = {name: run.is_correct for name, run in runs.items() if run.is_correct is not None}
    budget, places = (
        CONTENT_BYTES // max(1, settings.suite_size),
        {item: position for position, item in enumerate(index.tolist())},
    )
    truth, positive = split.items.truth[index], held[0].runs[0].setup.positive
    costs = split.items.costs and split.items.costs.take(index)
    return ChosenItems(
        table=replace(table, answers=answers),
        excerpts=split.content.excerpts(index, budget, held[0].runs[0].setup.workers) if split.content else Excerpts(),
        mistakes={
            name: len(is_correct) - int(np.count_nonzero(is_correct)) for name, is_correct in correct_by_model.items()
        },
        all_incorrect=len(split.items) - int(np.count_nonzero(reduce(np.logical_or, correct_by_model.values())))
        if correct_by_model
        else 0,
        suspects={places[suspect.item]: suspect for suspect in suspects if suspect.item in places},
        found=_members(search, split, index),
        prices=costs.if_flagged_or_not(truth == positive, positive) if costs and positive is not None else None,
        costs={
            name: costs.of(truth, run.predicted[index], None)
            for name, run in runs.items()
            if costs and positive is None and run.predicted is not None
        },
    )


def _members(search: SliceSearch | None, split: Split, index: Array) -> list[Array]:
    if search is None or split.features is None:
        return []
    codes = {name: column.values.codes[index] for name, column in split.features.columns.items()}
    return [np.flatnonzero(meets(found.conditions, codes)) for found in search.found]


def every_item(study: Study, models: Sequence[Model], ensemble: Ensemble | None) -> EveryItem:
    """Return the table of all items, with every run of every model."""
    split = study.splits[0]
    index, runs = np.arange(len(split.items)), [(model.name, run) for model in models for run in model.runs]
    shown = split.content.columns() if split.content else {}
    return EveryItem(
        table_of(split, study.classes, runs, index), shown, ensemble.suspicion_of(index)[0] if ensemble else None
    )
