"""What is mistaken for what. With several labels per item: what is added when another is missed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.content.blocks import (
    Beside,
    Block,
    Cell,
    Column,
    Explorer,
    Figure,
    Heatmap,
    Row,
    Section,
    Table,
    Tile,
    Views,
)
from reportgen.content.context import Context, lacking, notes
from reportgen.core.summaries.confusion import Confusion, Examples, Level
from reportgen.wording import counted

NO_CLASS = "(no class)"
RIGHT_SHADE = -0.3
LISTED = 8
SIDE_BY_SIDE = 12  # Up to this many classes, two still matrices fit in a row.
NAMED_RIGHT = 30  # The models whose marks an item shows.
SUMMED = "For a model with several runs, counts are summed over them."


def section(context: Context) -> Section | None:
    result = context.result
    if result.task == "multilabel":
        return _swaps(context)
    if not result.levels:
        return None
    matrices = result.levels[0].matrices
    if not matrices:
        return Section("Confusion", "Raw scores make no decisions. Give --threshold to get a confusion matrix.")
    data = {
        "levels": [_level(context, level) for level in result.levels],
        "items": {
            item: [note.name, "".join("-" if right is None else str(int(right)) for right in note.right[:NAMED_RIGHT])]
            for item, note in result.levels[0].items.items()
        },
    }
    explorer = Explorer("confusion", _still(context, matrices), _figure(context, matrices[:1]), data)
    shown = [result.models[context.index[matrix.model]] for matrix in matrices]
    are_all = len(shown) == sum(model.confusion is not None for model in result.models)
    advice = "Raw scores make no decisions without --threshold." if are_all else "The JSON has every model's matrix."
    summed = f"{SUMMED} Listed items are the first run's." if any(model.runs > 1 for model in shown) else ""
    return Section(
        "Confusion", _lead(context, matrices[0]), [explorer, *notes(lacking(context, shown, advice), summed)]
    )


def _over_runs(context: Context, matrix: Confusion) -> str:
    runs = context.result.models[context.index[matrix.model]].runs
    return f" over {runs} runs" if runs > 1 else ""


def _lead(context: Context, matrix: Confusion) -> str:
    mistakes, over = matrix.mistakes, _over_runs(context, matrix)
    if not len(mistakes):
        return f"{matrix.model} makes no mistakes."
    true, said, count = mistakes[0].tolist()
    what = f"giving no class for {context.spoken(true)}"
    if said < len(context.classes):
        what = f"taking {context.spoken(true)} for {context.spoken(said)}"
    if len(mistakes) == 1:
        return f"The only mistake of {matrix.model} is {what}, {counted(count, 'time')}{over}."
    which = "One of the commonest mistakes" if mistakes[1, 2] == count else "The commonest mistake"
    return f"{which} of {matrix.model} is {what}: {count:,} of its {mistakes[:, 2].sum():,} mistakes{over}."


def _edges(context: Context) -> tuple[str, str]:
    return ("Missed", "Added") if context.result.task == "multilabel" else ("True", "Predicted")


def _still(context: Context, matrices: Sequence[Confusion]) -> list[Block]:
    """The lists come first, since a page can end in the middle of a table but not of a picture."""
    classes = len(context.classes)
    lists = [_mistakes(context, matrix) for matrix in matrices[:2] if len(matrix.mistakes) and classes > 2]
    figure = _figure(context, matrices[: 3 if classes < 5 else 2 if classes <= SIDE_BY_SIDE else 1])
    if lists[1:]:
        return [Beside(lists[:1], lists[1:]), figure]
    return [Beside([figure], lists)] if lists and len(figure.charts) == 1 else [*lists, figure]


def _figure(context: Context, matrices: Sequence[Confusion]) -> Figure:
    shown, classes = len(matrices[0].window), len(context.classes)
    part = f", for the {shown} most confused of {classes:,} classes" if shown < classes else ""
    caption = f"Items by true and predicted class{part}. Mistakes are shaded on a scale of their own."
    if context.result.task == "multilabel":
        caption = f"Items on which the row's label is missed and the column's is wrongly added{part}."
    return Figure(caption, [_heatmap(context, matrix) for matrix in matrices])


def _heatmap(context: Context, matrix: Confusion) -> Heatmap:
    names, classes, window = [*context.classes, NO_CLASS], len(context.classes), matrix.window
    cells = matrix.cells[np.isin(matrix.cells[:, 0], window) & np.isin(matrix.cells[:, 1], [*window, classes])].tolist()
    columns = [*window, classes] if any(said == classes for _, said, _ in cells) else window
    most = max((count for true, said, count in cells if true != said), default=1)
    tiles = []
    for true, said, count in cells:
        shade = RIGHT_SHADE if true == said else 0.1 + 0.9 * count / most
        hover = f"{names[true]} → {names[said]}: {count:,}"
        tiles.append(Tile(window.index(true), columns.index(said), shade, f"{count:,}", hover))
    name, title = f"confusion-{context.index[matrix.model] + 1}", matrix.model + _over_runs(context, matrix)
    down, across = _edges(context)
    return Heatmap(name, title, across, down, [names[k] for k in columns], [names[k] for k in window], tiles)


def _mistakes(context: Context, matrix: Confusion) -> Table:
    names, mistakes = [*context.classes, NO_CLASS], matrix.mistakes[:LISTED].tolist()
    rows = [
        Row([Cell(f"{names[true]} → {names[said]}"), Cell(f"{count:,}"), Cell(bar=count / mistakes[0][2], tone="bad")])
        for true, said, count in mistakes
    ]
    columns = [Column(" → ".join(_edges(context)).capitalize(), "name"), Column("Count"), Column("", "drawing")]
    return Table(f"The commonest mistakes of {matrix.model}{_over_runs(context, matrix)}.", columns, rows)


def _level(context: Context, level: Level) -> dict[str, Any]:
    names: Sequence[str] = context.classes if level.depth is None else level.classes
    return {
        "name": "Classes" if level.depth is None else f"Level {level.depth}",
        "classes": [*names, NO_CLASS],
        "matrices": [
            {
                "model": context.index[matrix.model],
                "runs": context.result.models[context.index[matrix.model]].runs,
                "cells": matrix.cells.T.tolist(),
                "order": matrix.order,
                "window": matrix.window,
                "examples": matrix.examples and _examples(matrix.examples),
            }
            for matrix in level.matrices
        ],
    }


def _examples(examples: Examples) -> list[list[int]]:
    """Confidence is in thousandths."""
    stated = [] if examples.confidence is None else np.rint(1000 * examples.confidence).astype(int).tolist()
    return [examples.sizes.tolist(), examples.items.tolist(), stated]


def _swaps(context: Context) -> Section:
    swaps = context.result.swaps
    if not swaps:
        return Section("Confusion", "Raw scores make no decisions. Give --threshold to see which labels are swapped.")
    first = swaps[0]
    lead = f"{first.model} never adds a wrong label to an item on which it misses another."
    if len(first.mistakes):
        missed, added, count = first.mistakes[0].tolist()
        swap = f"to miss {context.spoken(missed)} and add {context.spoken(added)}"
        lead = (
            f"No swap of {first.model} is commoner than {swap}: {counted(count, 'time')}{_over_runs(context, first)}."
        )
    views = {matrix.model: _still(context, [matrix]) for matrix in swaps if len(matrix.cells)}
    summed = SUMMED if any(model.runs > 1 for model in context.result.models) else ""
    return Section("Confusion", lead, [Views("Model", views), *notes(summed)] if views else [])
