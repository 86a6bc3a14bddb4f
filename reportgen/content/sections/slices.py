"""Scores by the values of a column: in their own order if they are numbers, and else worst first."""

import math
from collections.abc import Sequence
from statistics import fmean

from reportgen.content.blocks import (
    Beside,
    Block,
    Cell,
    Column,
    Figure,
    Name,
    PageOnly,
    Row,
    Section,
    Table,
    View,
    Views,
)
from reportgen.content.charts import estimates_chart
from reportgen.content.context import Context, named
from reportgen.content.tables import (
    count_cell,
    estimate_cell,
    gap_cell,
    metric_column,
    model_column,
    name_cell,
    with_best,
)
from reportgen.core.metrics import Metric
from reportgen.core.protocol.checks import FEW_POSITIVES, SMALL_CLASS
from reportgen.core.protocol.slices import TINY, Gap, Slice
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, listed, shortened

DRAWN = 20
TABLE_MODELS = 50
BESIDE_MODELS = 3  # With more, the table leaves no room beside it.


def section(context: Context) -> Section | None:
    """Of the ranking metric, and of each that `--metrics` names."""
    result = context.result
    if not result.slices:
        return None
    metrics = [metric for metric in result.headline if metric == result.rank_by or result.settings.metrics]
    views = [
        View(_of_metric(context, metric), metric.title)
        for metric in sorted(metrics, key=lambda metric: metric != result.rank_by)
    ]
    blocks = [Views("tab", views, "Metric", on_paper=len(views))] if len(views) > 1 else views[0].blocks
    cut = f"The tables have the {TABLE_MODELS} leading models, and the JSON and CSV all."
    return Section("Slices", [*blocks, *context.left_out(result.models[:TABLE_MODELS], cut)])


def _of_metric(context: Context, metric: Metric) -> list[Block]:
    result = context.result
    blocks: list[Block] = [context.lead(result.models, lambda model: _lead(context, metric, model))]
    for column in dict.fromkeys(part.column for part in result.slices):
        blocks += _column(context, metric, [part for part in result.slices if part.column == column])
    return blocks


def _caveat(context: Context, metric: Metric, part: Slice) -> str:
    """Why a slice's value says little, if it does."""
    if part.is_tiny:
        return "few items"
    if metric.is_item_mean or part.rarest is None:
        return ""
    k, count = part.rarest
    if not count:
        return f"none is {context.spoken(k)}"
    is_few = count < (SMALL_CLASS if context.result.positive is None else FEW_POSITIVES)
    return f"only {count} {'is' if count == 1 else 'are'} {context.spoken(k)}" if is_few else ""


def _merit(metric: Metric, part: Slice, models: Sequence[Standing]) -> float:
    """The mean of some models' values, turned so that more is better. Infinite if none has a value."""
    values = [value for model in models if (value := part.metrics[model.name][metric.key].value) is not None]
    return round(fmean(map(metric.merit, values)), 12) if values else math.inf


def _lead(context: Context, metric: Metric, model: Standing) -> str:
    name = context.name(model)
    merits = [(merit, part) for part in context.result.slices if (merit := _merit(metric, part, [model])) < math.inf]
    if not merits:
        return f"The {metric.phrase} of {name} is undefined on every slice."
    sound = [(merit, part) for merit, part in merits if not _caveat(context, metric, part)]
    lowest, worst = min(sound or merits, key=lambda pair: pair[0])
    level = [part for merit, part in sound or merits if merit == lowest]
    amount = context.amount(metric, worst.metrics[model.name][metric.key].value or 0, _fewest(context, worst.column))
    where = f"where {shortened(worst.column, 40)} is {shortened(worst.value, 40) or 'empty'}"
    weak = "weak" if metric.has_best else "low"
    sentence = f"{name} is {weak}est {where}, with {metric.phrase} {amount} on {counted(worst.mass, 'item')}"
    sentence += f", and as {weak} on {counted(len(level) - 1, 'other slice')}." if len(level) > 1 else "."
    if not sound:
        return f"{sentence} No slice has items enough to say much."
    lower = sum(merit < lowest for merit, _ in merits)
    return sentence + f" That leaves out {counted(lower, 'worse slice')} with too little to go on." * (lower > 0)


def _fewest(context: Context, column: str) -> int:
    """The items of a column's smallest slice, which set the digits of all its values."""
    return min(part.items for part in context.result.slices if part.column == column)


def _column(context: Context, metric: Metric, parts: list[Slice]) -> list[Block]:
    models, column = context.result.models, shortened(parts[0].column, 40)
    is_ordered, order = parts[0].is_ordered, ""
    if not is_ordered:
        parts = sorted(parts, key=lambda part: _merit(metric, part, models))
        order = f", {'worst' if metric.has_best else 'lowest'} first{' on average' * (len(models) > 1)}"
    names, listed_models = named([part.value or "(empty)" for part in parts]), context.in_order(models[:TABLE_MODELS])
    sizes = ["Items", *["Positives"] * (context.result.positive is not None)]
    columns = [Column(column, "name"), *map(Column, sizes), *(model_column(context.name(m)) for m in listed_models)]
    rows = [_row(context, metric, part, name, listed_models) for part, name in zip(parts, names, strict=True)]
    notes = [f"A dash: {reasons}."] if (reasons := _reasons(metric, parts)) else []
    gaps = {
        gap.model: gap for gap in context.result.slice_gaps if (gap.column, gap.metric) == (parts[0].column, metric)
    }
    if gaps:
        cells = [_gap_cell(context, gaps.get(model.name)) for model in listed_models]
        rows.append(Row([Cell("Largest gap"), *[Cell()] * len(sizes), *cells], is_reference=True))
        notes.append(f"The gap is among slices of {TINY}+ items. Its interval allows for picking it.")
    table = Table(f"{metric_column(metric).heading}, by {column}{order}.", columns, rows, " ".join(notes))

    drawn = parts if is_ordered else parts[:DRAWN]
    scores = {context.name(model): [part.metrics[model.name][metric.key] for part in drawn] for model in models}
    labels = [name.label for name in names[: len(drawn)]]
    chart = estimates_chart(
        f"slice-{column}" + f"-{metric.key}" * (metric != context.result.rank_by),
        metric,
        labels,
        scores,
        across=column if is_ordered else "",
    )
    which = f"the worst {DRAWN} values of" if len(drawn) < len(parts) else "each value of"
    figure: Block = Figure(f"{metric.title} for {which} {column}, with {context.confidence} intervals.", [chart])
    figure = figure if metric == context.result.rank_by else PageOnly([figure])
    return [Beside([[table], [figure]], [0.55, 0.45])] if len(models) <= BESIDE_MODELS else [figure, table]


def _row(context: Context, metric: Metric, part: Slice, name: Name, models: Sequence[Standing]) -> Row:
    fewest, beaten_by = _fewest(context, part.column), part.beaten_by if metric == context.result.rank_by else ()
    cells = [estimate_cell(context, metric, part.metrics[model.name][metric.key], fewest) for model in models]
    marked: list[Cell] = [
        cell._replace(badge="beats the leader", tone="bad") if model.name in beaten_by else cell
        for cell, model in zip(with_best(cells, metric), models, strict=True)
    ]
    sizes = [count_cell(size) for size in (part.mass, part.positives) if size is not None]
    return Row([name_cell(name)._replace(aside=_caveat(context, metric, part)), *sizes, *marked])


def _gap_cell(context: Context, gap: Gap | None) -> Cell:
    if gap is None:
        return gap_cell(context, context.result.rank_by, None)
    cell = gap_cell(context, gap.metric, gap.difference, _fewest(context, gap.column))
    return cell._replace(
        hint=f"{shortened(gap.highest, 60) or '(empty)'} minus {shortened(gap.lowest, 60) or '(empty)'}"
    )


def _reasons(metric: Metric, parts: Sequence[Slice]) -> str:
    estimates = (own[metric.key] for part in parts for own in part.metrics.values())
    return listed(dict.fromkeys(str(each.reason) for each in estimates if each.value is None), last="or")
