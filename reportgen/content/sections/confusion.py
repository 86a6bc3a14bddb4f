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
    Text,
    Tile,
    Views,
)
from reportgen.content.context import Context, lacking
from reportgen.core.confusion import Confusion, Examples, Level
from reportgen.wording import counted

NO_CLASS = "(no class)"
RIGHT_SHADE = -0.3
LISTED = 10
STILLS = 2
SMALL = 4  # With this few classes, matrices sit side by side and need no list of mistakes.


def section(context: Context) -> Section | None:
    result = context.result
    if result.task == "multilabel":
        return _swaps(context)
    if not result.levels:
        return None
    matrices = result.levels[0].matrices
    if not matrices:
        return Section("Confusion", "Raw scores make no decisions. Give --threshold to get a confusion matrix.")
    views = {matrix.model: [_still(context, matrix, "True", "Predicted")] for matrix in matrices[:STILLS]}
    still: Block = Views("Model", views, STILLS)
    if len(result.classes) <= SMALL:
        figures = [_figure(context, matrix, "True", "Predicted") for matrix in matrices[:3]]
        still = Figure(figures[0].caption, [figure.charts[0] for figure in figures])
    data = {
        "levels": [_level(context, level) for level in result.levels],
        "items": {
            item: [note.name, "".join("-" if r is None else str(int(r)) for r in note.right[:12])]
            for item, note in result.item_notes.items()
        },
    }
    blocks: list[Block] = [Explorer("confusion", [still], _figure(context, matrices[0], "True", "Predicted"), data)]
    shown = [result.models[context.index[matrix.model]] for matrix in matrices]
    notes = [lacking(context, shown, "The page holds the leading models that make decisions, and the JSON has all.")]
    notes += [
        "For a model with several runs, counts are summed over them, and listed items are the first run's."
    ] * any(m.runs > 1 for m in shown)
    return Section("Confusion", _lead(context, matrices[0]), [*blocks, *(Text(note, "note") for note in notes if note)])


def _lead(context: Context, matrix: Confusion) -> str:
    mistakes, names = matrix.mistakes, [*context.classes, NO_CLASS]
    if not len(mistakes):
        return f"{matrix.model} makes no mistakes."
    true, said, count = mistakes[0].tolist()
    what = (
        f"giving no class for {names[true]}" if names[said] is NO_CLASS else f"taking {names[true]} for {names[said]}"
    )
    if len(mistakes) == 1:
        return f"The only mistake of {matrix.model} is {what}, on {counted(count, 'item')}."
    return (
        f"The commonest mistake of {matrix.model} is {what}: {count:,} of its "
        f"{counted(int(mistakes[:, 2].sum()), 'mistake')}."
    )


def _figure(context: Context, matrix: Confusion, down: str, across: str) -> Figure:
    names, classes, window = [*context.classes, NO_CLASS], len(context.classes), matrix.window
    cells = matrix.cells[np.isin(matrix.cells[:, 0], window) & np.isin(matrix.cells[:, 1], [*window, classes])].tolist()
    columns = [*window, *[classes] * any(said == classes for _, said, _ in cells)]
    most = max((count for true, said, count in cells if true != said), default=1)
    tiles = []
    for true, said, count in cells:
        shade = RIGHT_SHADE if true == said else 0.1 + 0.9 * count / most
        hover = f"{names[true]} → {names[said]}: {count:,}"
        tiles.append(Tile(window.index(true), columns.index(said), shade, f"{count:,}", hover))
    part = f", for the {len(window)} most confused of {classes:,} classes" if len(window) < classes else ""
    caption = f"Items by true and predicted class{part}. Mistakes are shaded on a scale of their own."
    if down != "True":
        caption = f"Items on which the row's label is missed and the column's is wrongly added{part}."
    name = f"confusion-{context.index[matrix.model] + 1}"
    return Figure(
        caption,
        [Heatmap(name, matrix.model, across, down, [names[k] for k in columns], [names[k] for k in window], tiles)],
    )


def _still(context: Context, matrix: Confusion, down: str, across: str) -> Block:
    names, mistakes = [*context.classes, NO_CLASS], matrix.mistakes[:LISTED].tolist()
    if (
        sum(len(names[true] + names[said]) for true, said, _ in mistakes) > 30 * LISTED
    ):  # They would outgrow the matrix.
        mistakes = mistakes[: LISTED // 2]
    rows = [
        Row([Cell(f"{names[true]} → {names[said]}"), Cell(f"{count:,}"), Cell(bar=count / mistakes[0][2], tone="bad")])
        for true, said, count in mistakes
    ]
    columns = [Column(f"{down} → {across.lower()}", "name"), Column("Items"), Column("", "drawing")]
    figure = _figure(context, matrix, down, across)
    return Beside([figure], [Table(f"The commonest mistakes of {matrix.model}.", columns, rows)]) if rows else figure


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
    first, names = swaps[0], context.classes
    lead = f"{first.model} never adds a wrong label to an item on which it misses another."
    if len(first.mistakes):
        missed, added, count = first.mistakes[0].tolist()
        lead = (
            f"The commonest swap of {first.model} is to miss {names[missed]} and "
            f"add {names[added]}, on {counted(count, 'item')}."
        )
    views = {matrix.model: [_still(context, matrix, "Missed", "Added")] for matrix in swaps if len(matrix.cells)}
    summed = [Text("For a model with several runs, counts are summed over them.", "note")] * any(
        m.runs > 1 for m in context.result.models
    )
    return Section("Confusion", lead, [Views("Model", views), *summed] if views else [])
