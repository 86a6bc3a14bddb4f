"""Confusion matrices. For multi-label data, they count which label is predicted when another is omitted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.content import cross_fitting
from reportgen.content.blocks import Beside, Block, Explorer, PageOnly, Section, walk
from reportgen.content.charts import CORRECT_SHADE, shade_of
from reportgen.content.context import Context, named
from reportgen.content.figure_blocks import Figure, Heatmap, Tile
from reportgen.content.items import items_cell
from reportgen.content.sections import confusion_change, spans
from reportgen.content.sections.classes import UNDECIDED, letters_aside
from reportgen.content.sections.confusion_change import LISTED, NO_CLASS, arrow
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import count_cell
from reportgen.content.text_blocks import Text
from reportgen.core.summaries.confusion import Confusion, ConfusionLevel
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import asdict
from reportgen.rounding import count
from reportgen.wording import counted, listed

MOST_DRAWN = 6
SIDE_BY_SIDE = 12  # Up to this many classes, three still matrices fit in a row.
WITHOUT_SCRIPTS = "Not every model's matrix is drawn here. With scripts on, a menu offers the others."


def section(context: Context) -> Section | None:
    result = context.result
    matrices = result.levels[0].matrices if result.levels else result.swaps
    if not matrices:
        return None
    places = {model.name: index for index, model in enumerate(context.models)}
    matrices = sorted(matrices, key=lambda matrix: places[matrix.model])
    shown = [context.model_results[matrix.model] for matrix in matrices]
    is_cut = len(shown) < sum(model.counts is not None for model in result.models)
    why = f"The page holds the matrices of the {len(shown)} leading models." if is_cut else UNDECIDED
    if result.levels:
        data = {
            "levels": [_level(context, level, places) for level in result.levels],
            "isOrdered": result.test_set.metadata.is_ordinal,
        }
        at_rest = still(context, matrices)
        if [context.name(model) for model in shown[:2]] == [context.candidate, context.baseline]:
            at_rest = [*confusion_change.blocks(context, *matrices[:2]), *_figures(context, matrices[:MOST_DRAWN])]
        if len(matrices) > sum(len(block.pictures) for block in walk(at_rest) if isinstance(block, Figure)):
            at_rest.append(PageOnly([Text(WITHOUT_SCRIPTS, "note")]))
        body: Block = Explorer("confusion", at_rest, data)
    else:
        swaps = {matrix.model: matrix for matrix in matrices}
        body = context.by_model(
            shown, lambda model: _swaps(context, swaps[model.name]), "This model has no matrix here.", "Model"
        )
    remarks = [*cross_fitting.notes(context, "These counts"), *context.left_out(shown, why)]
    return Section("Confusion", [body, *_totals(context, shown), *remarks], letters_aside(context))


def heatmap_of(context: Context, model: str | None) -> Heatmap | None:
    """Return the matrix of a model, or else of the best one that has a matrix."""
    result = context.result
    if result.test_set.task.has_spans:
        return spans.heatmap_of(context, context.model_results.get(model or "", context.leader))
    matrices, edges = (
        (result.levels[0].matrices, ("True", "Predicted"))
        if result.levels
        else (result.swaps, ("False negative", "False positive"))
    )
    matrix = next((candidate for candidate in matrices if model in (None, candidate.model)), None)
    return _heatmap(context, matrix, [matrix], *edges) if matrix else None


def _totals(context: Context, models: Sequence[ModelResult]) -> list[Block]:
    """Return notes on what the matrices add up, from which their totals follow."""
    test_set, notes = context.test_set, list[Block]()
    size = f"a total weight of {count(test_set.mass)}" if test_set.is_weighted else counted(test_set.mass, "prediction")
    for runs in sorted({model.runs for model in models}) if context.result.levels else ():
        names = [context.name(model) for model in models if model.runs == runs]
        whose = "Each matrix" if len(names) == len(models) > 1 else f"The matrix of {listed(map(str, names), 3)}"
        if runs > 1:
            parts = f"{runs} {context.run_noun}s, each with {size}"
            notes.append(Text(f"{whose} is the sum of {parts}: {count(runs * test_set.mass)} in total.", "note", names))
        elif test_set.cross_validation:
            notes.append(Text(f"{whose} is the sum of all folds, with {size}.", "note", names))
    return notes


def _over_runs(context: Context, matrix: Confusion) -> str:
    runs = context.model_results[matrix.model].runs
    return f" over {runs} {context.run_noun}s" if runs > 1 else ""


def _lead(context: Context, matrix: Confusion) -> str:
    name, mistakes, over = context.names[matrix.model], matrix.mistakes, _over_runs(context, matrix)
    if not len(mistakes):
        return f"{name} makes no errors."
    true, predicted, most, _ = mistakes[0].tolist()
    errors = f"{name} makes {counted(mistakes['count'].sum(), 'error')}{over}"
    if (positive := context.test_set.positive) is not None and (mistakes["predicted"] < 2).all():
        fp, fn = (mistakes["count"][mistakes["true"] == k].sum() for k in (1 - positive, positive))
        return f"{errors}: {counted(fp, 'false positive')} and {counted(fn, 'false negative')}."
    answer = context.class_in_sentence(predicted) if predicted < len(context.classes) else "no known class"
    what = f"{context.class_in_sentence(true)} predicted as {answer}"
    if len(mistakes) == 1:
        return f"{errors}: {what}."
    which = "One of the most common" if mistakes["count"][1] == most else "The most common"
    return f"{errors}. {which} is {what} ({counted(most, 'time')})."


def still(context: Context, matrices: Sequence[Confusion], *, has_lead: bool = True) -> list[Block]:
    """Draw the leading models' matrices. A lone one stands beside its most common errors."""
    first, figures = matrices[0], _figures(context, matrices[:MOST_DRAWN])
    lead = [Text(_lead(context, first))] * has_lead
    if len(matrices) > 1 or len(context.classes) == 2 or not len(first.mistakes):
        return [*lead, *figures]
    table = _most_common(context, first, "errors", "True → predicted")
    return [Beside([[*lead, table], figures], [0.4, 0.6])]


def _figures(context: Context, matrices: Sequence[Confusion]) -> list[Block]:
    """Return a figure for each row of matrices. All have one colour scale."""
    per_row = 3 if len(context.classes) <= SIDE_BY_SIDE and len(matrices) != 4 else 2
    figures: list[Block] = []
    for row in (matrices[index : index + per_row] for index in range(0, len(matrices), per_row)):
        names = listed(str(context.names[matrix.model]) for matrix in row)
        runs = {_over_runs(context, matrix) for matrix in row}
        summed = f", summed{runs.pop()}" if len(runs) == 1 and "" not in runs else ""
        caption = f"Confusion {'matrices' if len(row) > 1 else 'matrix'} of {names}{summed}{_window(context, row[0])}."
        pictures = [_heatmap(context, matrix, matrices, "True", "Predicted") for matrix in row]
        figures.append(Figure(f"{caption} Errors are orange.", pictures))
    return figures


def _swaps(context: Context, matrix: Confusion) -> list[Block]:
    name, over = context.names[matrix.model], _over_runs(context, matrix)
    if not len(matrix.mistakes):
        return [Text(f"{name} never has a false negative and a false positive on the same item.")]
    missed, added, most, _ = matrix.mistakes[0].tolist()
    is_tied = len(matrix.mistakes) > 1 and matrix.mistakes["count"][1] == most
    omitted, instead = context.class_in_sentence(missed), context.class_in_sentence(added)
    lead = (
        f"{'One of the most common confusions' if is_tied else 'The most common confusion'} of {name} is to omit "
        f"{omitted} and predict {instead} instead, on {counted(most, 'item')}{over}."
    )
    caption = (
        "The number of items on which the row's label was omitted and the column's label was predicted "
        f"incorrectly{_window(context, matrix)}."
    )
    figure = Figure(caption, [_heatmap(context, matrix, [matrix], "False negative", "False positive")])
    return [
        Beside(
            [[Text(lead), _most_common(context, matrix, "confusions", "Omitted → predicted")], [figure]], [0.45, 0.55]
        )
    ]


def _window(context: Context, matrix: Confusion) -> str:
    shown, classes = len(matrix.window), len(context.classes)
    return f", for the {shown} most confused of {context.count_classes(classes)}" if shown < classes else ""


def _heatmap(context: Context, matrix: Confusion, on_one_scale: Sequence[Confusion], down: str, across: str) -> Heatmap:
    classes, window = len(context.classes), matrix.window
    labels = {k: context.classes[k].label for k in window} | {classes: NO_CLASS}
    is_shown = np.isin(matrix.cells["true"], window) & np.isin(matrix.cells["predicted"], list(labels))
    cells = matrix.cells[is_shown & (matrix.cells["count"] > 0)][["true", "predicted", "count"]].tolist()
    columns = list(labels) if any(predicted == classes for _, predicted, _ in cells) else window
    most = max((other.mistakes["count"][0].item() for other in on_one_scale if len(other.mistakes)), default=1)

    tiles = [
        Tile(
            window.index(true),
            columns.index(predicted),
            CORRECT_SHADE if true == predicted else shade_of(mass / most),
            count(mass),
            f"{labels[true]} → {labels[predicted]}: {count(mass)}",
        )
        for true, predicted, mass in cells
    ]
    steps = {max(1, most * step // 4) for step in range(5)} if most >= 1 else {most / 4, most / 2, most}
    key = [(shade_of(mass / most), count(mass)) for mass in sorted(steps)]
    key += [(CORRECT_SHADE, "correct")] * any(true == predicted for true, predicted, _ in cells)
    name = f"confusion-{context.names[matrix.model].short}"
    title = f"{context.names[matrix.model]}{_over_runs(context, matrix)}"
    return Heatmap(name, title, across, down, [labels[k] for k in columns], [labels[k] for k in window], tiles, key)


def _most_common(context: Context, matrix: Confusion, what: str, heading: str) -> Table:
    def size(true: int, predicted: int, mass: float) -> Cell:
        """Return a count. Only multi-label counts open items, because the explorer replaces the other tables."""
        name, runs = context.names[matrix.model], context.model_results[matrix.model].runs
        swap = ("is", true), ("saysNot", name, true), ("isNot", predicted), ("says", name, predicted)
        return count_cell(mass) if context.result.levels else items_cell(context, mass, *swap, runs=runs)

    mistakes = matrix.mistakes[:LISTED].tolist()
    rows = [
        Row(
            [
                arrow(context, true, predicted),
                size(true, predicted, mass),
                Cell(value=mass / mistakes[0][2], tone="bad"),
            ]
        )
        for true, predicted, mass, _ in mistakes
    ]
    caption = f"The most common {what} of {context.names[matrix.model]}{_over_runs(context, matrix)}."
    return Table(caption, [Column(heading, "name"), Column(what.capitalize()), Column("", "bar")], rows)


def _level(context: Context, level: ConfusionLevel, places: Mapping[str, int]) -> dict[str, Any]:
    """Return one level's classes and confusion matrices, as the explorer's data."""
    return {
        "name": "Classes" if level.depth is None else f"Level {level.depth}",
        "classes": None if level.depth is None else [asdict(name) for name in named(level.classes)],
        "matrices": [
            {
                "model": context.names[matrix.model].id,
                "runs": context.model_results[matrix.model].runs,
                "runNoun": context.run_noun,
                "cells": [matrix.cells[field] for field in ("true", "predicted", "count")],
                "rows": matrix.cells["items"] if context.test_set.is_weighted else None,
                "order": matrix.order,
            }
            for matrix in sorted(level.matrices, key=lambda matrix: places[matrix.model])
        ],
    }
