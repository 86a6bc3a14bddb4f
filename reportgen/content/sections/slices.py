"""Scores by the values of a column: in their own order if they are numbers, and else worst first."""

import math
from collections.abc import Sequence
from statistics import fmean

from reportgen.content.blocks import Beside, Block, Cell, Column, Figure, Name, Row, Section, Table
from reportgen.content.charts import estimates_chart
from reportgen.content.context import Context, named
from reportgen.content.tables import count_cell, estimate_cell, metric_column, model_column, name_cell, with_best
from reportgen.core.protocol.checks import FEW_POSITIVES, SMALL_CLASS
from reportgen.core.protocol.slices import TINY, Slice
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, listed, shortened

DRAWN = 20
TABLE_MODELS = 50
BESIDE_MODELS = 3  # With more, the table leaves no room beside it.


def section(context: Context) -> Section | None:
    result = context.result
    if not result.slices:
        return None
    blocks: list[Block] = [context.lead(result.models, lambda model: _lead(context, model))]
    for column in dict.fromkeys(part.column for part in result.slices):
        blocks += _column(context, [part for part in result.slices if part.column == column])
    cut = f"The tables have the {TABLE_MODELS} leading models, and the JSON and CSV all."
    return Section("Slices", [*blocks, *context.left_out(result.models[:TABLE_MODELS], cut)])


def _caveat(context: Context, part: Slice) -> str:
    """Why a slice's value of the ranking metric says little, if it does."""
    result = context.result
    if part.items < TINY:
        return "few items"
    if result.rank_by.is_item_mean or part.rarest is None:
        return ""
    k, count = part.rarest
    if not count:
        return f"none is {context.spoken(k)}"
    is_few = count < (SMALL_CLASS if result.positive is None else FEW_POSITIVES)
    return f"only {count} {'is' if count == 1 else 'are'} {context.spoken(k)}" if is_few else ""


def _merit(context: Context, part: Slice, models: Sequence[Standing]) -> float:
    """The mean of some models' ranking metric, turned so that more is better. Infinite if none has a value."""
    metric = context.result.rank_by
    values = [value for model in models if (value := part.metrics[model.name][metric.key].value) is not None]
    return round(metric.sign * fmean(values), 12) if values else math.inf


def _lead(context: Context, model: Standing) -> str:
    metric, name = context.result.rank_by, context.name(model)
    merits = [(merit, part) for part in context.result.slices if (merit := _merit(context, part, [model])) < math.inf]
    if not merits:
        return f"The {metric.phrase} of {name} is undefined on every slice."
    sound = [(merit, part) for merit, part in merits if not _caveat(context, part)]
    lowest, worst = min(sound or merits, key=lambda pair: pair[0])
    level = [part for merit, part in sound or merits if merit == lowest]
    amount = context.amount(metric, metric.sign * lowest, _fewest(context, worst.column))
    where = f"where {shortened(worst.column, 40)} is {shortened(worst.value, 40) or 'empty'}"
    sentence = f"{name} is weakest {where}, with {metric.phrase} {amount} on {counted(worst.items, 'item')}"
    sentence += f", and as weak on {counted(len(level) - 1, 'other slice')}." if len(level) > 1 else "."
    if not sound:
        return f"{sentence} No slice has items enough to say much."
    lower = sum(merit < lowest for merit, _ in merits)
    return sentence + f" That leaves out {counted(lower, 'worse slice')} with too little to go on." * (lower > 0)


def _fewest(context: Context, column: str) -> int:
    """The items of a column's smallest slice, which set the digits of all its values."""
    return min(part.items for part in context.result.slices if part.column == column)


def _column(context: Context, parts: list[Slice]) -> list[Block]:
    metric, models, column = context.result.rank_by, context.result.models, shortened(parts[0].column, 40)
    is_ordered, order = parts[0].is_ordered, ""
    if not is_ordered:
        parts = sorted(parts, key=lambda part: _merit(context, part, models))
        order = f", worst first{' on average' * (len(models) > 1)}"
    names, listed_models = named([part.value or "(empty)" for part in parts]), context.in_order(models[:TABLE_MODELS])
    columns = [Column(column, "name"), Column("Items"), *(model_column(context.name(model)) for model in listed_models)]
    fewest = _fewest(context, parts[0].column)
    rows = [_row(context, part, name, listed_models, fewest) for part, name in zip(parts, names, strict=True)]
    note = f"A dash: {reasons}." if (reasons := _reasons(context, parts)) else ""
    table = Table(f"{metric_column(metric).heading}, by {column}{order}.", columns, rows, note)

    drawn = parts if is_ordered else parts[:DRAWN]
    scores = {context.name(model): [part.metrics[model.name][metric.key] for part in drawn] for model in models}
    labels = [name.label for name in names[: len(drawn)]]
    chart = estimates_chart(f"slice-{column}", metric, labels, scores, across=column if is_ordered else "")
    which = f"the worst {DRAWN} values of" if len(drawn) < len(parts) else "each value of"
    figure = Figure(f"{metric.title} for {which} {column}, with {context.confidence} intervals.", [chart])
    return [Beside([[table], [figure]], [0.55, 0.45])] if len(models) <= BESIDE_MODELS else [figure, table]


def _row(context: Context, part: Slice, name: Name, models: Sequence[Standing], fewest: int) -> Row:
    metric = context.result.rank_by
    cells = [estimate_cell(context, metric, part.metrics[model.name][metric.key], fewest) for model in models]
    marked: list[Cell] = [
        cell._replace(badge="beats the leader", tone="bad") if model.name in part.beaten_by else cell
        for cell, model in zip(with_best(cells, metric.sign), models, strict=True)
    ]
    return Row([name_cell(name)._replace(aside=_caveat(context, part)), count_cell(part.items), *marked])


def _reasons(context: Context, parts: Sequence[Slice]) -> str:
    estimates = (own[context.result.rank_by.key] for part in parts for own in part.metrics.values())
    return listed(dict.fromkeys(str(each.reason) for each in estimates if each.value is None), last="or")
