"""Scores by the values of a column, worst first."""

import math

from reportgen.content.blocks import Block, Cell, Column, Row, Section, Table
from reportgen.content.context import Context, figure_of
from reportgen.core.protocol.slices import TINY, Slice
from reportgen.wording import counted, listed, shortened

SHOWN = 16
TABLE_MODELS = 30


def section(context: Context) -> Section | None:
    result, metric, leader = context.result, context.result.rank_by, context.leader.name
    if not result.slices:
        return None

    def merit(part: Slice) -> float:
        value = part.metrics[leader][metric.key].value
        return math.inf if value is None else metric.sign * value

    ordered = sorted(result.slices, key=merit)
    blocks: list[Block] = []
    for column in dict.fromkeys(part.column for part in result.slices):
        blocks += _column(context, column, [part for part in ordered if part.column == column])
    worst = next((part for part in ordered if part.items >= TINY), ordered[0])
    lead = f"{metric.title} is undefined on every slice."
    if (value := worst.metrics[leader][metric.key].value) is not None:
        lead = (
            f"{leader} is weakest where {worst.column} is {_name(worst)}, with {metric.phrase} "
            f"{context.amount(metric, value)} on {counted(worst.items, 'item')}."
        )
    return Section("Slices", lead, blocks)


def _name(part: Slice) -> str:
    return part.value or "(empty)"


def _column(context: Context, column: str, parts: list[Slice]) -> list[Block]:
    metric, names = context.result.rank_by, list(context.index)[:TABLE_MODELS]
    rows = []
    for part in parts:
        remark = f"leader loses to {listed(part.beaten_by, 1)}" if part.beaten_by else ""
        label = Cell(_name(part), badge=shortened(remark, 44), tone="bad", aside="few items" * (part.items < TINY))
        rows.append(
            Row(
                [
                    label,
                    Cell(f"{part.items:,}"),
                    *(context.cell(metric, part.metrics[name][metric.key], part.items) for name in names),
                ]
            )
        )
    columns = [Column(column, "name"), Column("Items"), *(Column(name) for name in names)]
    table = Table(f"{context.captioned(metric)} by {column}, worst first for {names[0]}.", columns, rows, shown=SHOWN)
    shown = parts[:SHOWN]
    scores = {name: [part.metrics[name][metric.key] for part in shown] for name in names}
    chart = context.dot_chart(f"slice-{column}", metric, [_name(part) for part in shown], scores, f"By {column}")
    which = f"The worst {SHOWN} of {len(parts):,} values" if parts[SHOWN:] else "Each value"
    return [table, figure_of(f"{which} of {column}, with {context.level} intervals.", chart)]
