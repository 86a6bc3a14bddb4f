"""Accuracy at each level of the hierarchy, and how near the mistakes are."""

from reportgen.content.blocks import Cell, Column, Row, Section, Table
from reportgen.content.context import Context
from reportgen.content.numbers import percent
from reportgen.core.metrics import METRICS


def section(context: Context) -> Section | None:
    trees = [(model, model.tree) for model in context.result.models if model.tree]
    if not trees:
        return None
    first, tree = trees[0]
    accuracy, items = METRICS["accuracy"], context.result.items
    metrics = [metric for metric in context.result.metrics if metric.needs_hierarchy]
    columns = [Column("Model", "name")]
    columns += [
        Column(f"Level {depth}, %", hint=f"Accuracy with classes merged at depth {depth} from the top.")
        for depth in range(1, len(tree.levels) + 1)
    ]
    columns += [
        *map(context.column, metrics),
        Column("Near misses, %", hint="The share of mistakes that stay under the true class's parent."),
    ]
    rows = []
    for model, own in trees:
        cells = [
            *(context.cell(accuracy, level) for level in own.levels),
            *(context.own_cell(m, model) for m in metrics),
        ]
        near = Cell("–" if own.near_misses is None else percent(own.near_misses, items))
        rows.append(Row([context.name_cell(model.name), *cells, near], context.index[model.name]))
    lead = f"{first.name} makes no mistakes at any level."
    if tree.near_misses is not None:
        lead = (
            f"{percent(tree.near_misses)}% of the mistakes of {first.name} stay "
            "under the true class's parent, and at the "
            f"top level it is right on {context.amount(accuracy, tree.levels[0].value or 0)} of the items."
        )
    return Section(
        "Hierarchy",
        lead,
        [Table("Accuracy at each level from the top, and credit for shared ancestors.", columns, rows, shown=10)],
    )
