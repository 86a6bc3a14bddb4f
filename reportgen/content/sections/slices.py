"""Metrics by the values of a column, in numeric order if the values are numbers, and otherwise worst first."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from reportgen.content import changes
from reportgen.content.blocks import Beside, Block, Section
from reportgen.content.charts import estimates_chart
from reportgen.content.context import Context, named
from reportgen.content.figure_blocks import Figure
from reportgen.content.grid import grid_cell, transposed_if_wide
from reportgen.content.items import Condition, items_cell
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import (
    NO_VALUE,
    candidate_column,
    count_cell,
    estimate_cell,
    gap_cell,
    metric_column,
    model_cell,
    model_column,
    name_cell,
    with_best,
)
from reportgen.content.text_blocks import Text
from reportgen.core.metrics import Metric
from reportgen.core.protocol.changes import Change
from reportgen.core.protocol.checks import FEW_POSITIVES, SMALL_CLASS
from reportgen.core.protocol.slices import SMALLEST_SLICE, Slice, SliceGap, pooled_and_mean
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.wording import counted, listed, shortened, slice_phrase

RANGE = "Largest gap"
DRAWN = 20
TABLE_MODELS = 50
BESIDE_MODELS = 3  # With more, the table leaves no room beside it.


def section(context: Context) -> Section | None:
    result = context.result
    if not result.slices:
        return None
    blocks: list[Block] = [context.by_model(result.models, lambda model: [_opening(context, model)])]
    for parts in _by_column(context):
        parts = _in_order(context, parts)
        blocks += _by_models(context, parts)
        blocks += _calibration(context, parts)
        if result.settings.metrics and len(result.headline) > 1:
            views = context.by_model(result.models[:TABLE_MODELS], partial(_by_metrics, context, parts), label="Model")
            blocks.append(replace(views, on_paper=BESIDE_MODELS))
    cut = f"The tables have only the {TABLE_MODELS} leading models. The JSON and CSV have all models."
    return Section("Slices (subgroups)", [*blocks, *context.left_out(result.models[:TABLE_MODELS], cut)])


def _changes(context: Context, model: str) -> dict[tuple[str, str], Change]:
    """Return a model's changes from the baseline by column and value, with the most serious loss first."""
    found = context.result.changes.get(model, ())
    return {(change.part.column, change.part.value): change for change in found if isinstance(change.part, Slice)}


def _opening(context: Context, model: ModelResult) -> Block:
    if by_slice := _changes(context, model.name):
        return changes.lead(context, context.name(model), list(by_slice.values()), "slice", "slices")
    return Text(_lead(context, model))


def _in_order(context: Context, parts: list[Slice]) -> list[Slice]:
    if parts[0].is_ordered:
        return parts
    if context.candidate:
        places = {key: index for index, key in enumerate(_changes(context, context.candidate.whole))}
        return sorted(parts, key=lambda part: (part.is_tiny, places.get((part.column, part.value), len(places))))
    return sorted(parts, key=lambda part: _merit(context.result.rank_by, part, context.result.models))


def _by_column(context: Context) -> list[list[Slice]]:
    columns: dict[str, list[Slice]] = {}
    for part in context.result.slices:
        columns.setdefault(part.column, []).append(part)
    return list(columns.values())


def grids(context: Context) -> list[Table]:
    """Return a table for each column, with the ranking metric of each model on each slice and on all items."""
    return [_grid(context, parts) for parts in _by_column(context)]


def _grid(context: Context, parts: Sequence[Slice]) -> Table:
    metric, column = context.result.rank_by, parts[0].column
    models, fewest = context.in_order(context.result.models[:TABLE_MODELS]), _fewest(context, column)
    scores = [[part.metrics[model.name][metric.key] for model in models] for part in parts]
    averages = _averages(context, parts, [(model, metric) for model in models])
    totals = averages or {"All": [model.metrics[metric.key] for model in models]}
    cells = [
        with_best([grid_cell(context, metric, estimate, fewest) for estimate in values], metric)
        for values in (*scores, *totals.values())
    ]
    rows = [Row([model_cell(context.name(m)), *row], context.name(m)) for m, *row in zip(models, *cells, strict=True)]
    if candidate := context.candidate:
        whole = context.model_results[candidate.whole].change.get(metric.key) if metric.target is None else None
        overall = [None if averages and context.test_set.is_weighted else whole, None][: len(totals)]
        gaps = (*(part.change.get(candidate.whole) for part in parts), *overall)
        gap_cells = (gap_cell(context, metric, gap, fewest)._replace(interval="", ends=None) for gap in gaps)
        rows.append(Row([Cell(candidate_column(context).title), *gap_cells], is_reference=True))
    sizes: list[float] = [part.items if averages else part.mass for part in parts]
    sizes += [sum(sizes)] * len(totals)
    rows.append(
        Row(
            [Cell(f"{context.row_noun if averages else 'item'}s".capitalize()), *map(count_cell, sizes)],
            is_reference=True,
        )
    )
    names = named([part.label for part in parts])
    columns = [Column("Model", "name"), *(Column(name.short) for name in names), *map(Column, totals)]
    spread = ", as mean ± SD over runs" * any(model.runs > 1 for model in models)
    spread = ", ± the SD over folds" if context.test_set.cross_validation else spread
    caption = f"{metric_column(metric).heading}, by {shortened(column, 40)}{spread}."
    table = Table(caption, columns, rows, marks_best=len(models) > 1, name=column)
    return transposed_if_wide(table, shortened(column, 40), len(parts))


def _averages(
    context: Context, parts: Sequence[Slice], scored: Sequence[tuple[ModelResult, Metric]]
) -> dict[str, list[Estimate]]:
    """Return the two averages over subjects that are quoted for language models, by their titles."""
    pairs = [both for model, metric in scored if (both := pooled_and_mean(parts, model.name, metric))]
    if not context.test_set.has_questions or len(pairs) < len(scored):
        return {}
    return {
        title: [Estimate(both[index]) for both in pairs] for index, title in enumerate(("Pooled", "Mean of slices"))
    }


def _caveat(context: Context, metric: Metric, part: Slice) -> str:
    """Return why a slice's value is unreliable, or "" if it is not."""
    if part.is_tiny:
        return "few items"
    if metric.is_item_mean or part.rarest is None:
        return ""
    k, count = part.rarest
    if not count:
        return f"no items of {context.class_phrase(k)}"
    is_few = count < (SMALL_CLASS if context.test_set.positive is None else FEW_POSITIVES)
    return f"only {counted(count, 'item')} of {context.class_phrase(k)}" if is_few else ""


def _merit(metric: Metric, part: Slice, models: Sequence[ModelResult]) -> float:
    """Return the mean of some models' values, signed so that higher is better. It is infinite if none has a value."""
    values = [value for model in models if (value := part.metrics[model.name][metric.key].value) is not None]
    return round(fmean(map(metric.merit, values)), 12) if values else math.inf


def _lead(context: Context, model: ModelResult) -> str:
    metric, name = context.result.rank_by, context.name(model)
    merits = [(merit, part) for part in context.result.slices if (merit := _merit(metric, part, [model])) < math.inf]
    if not merits:
        return f"The {metric.phrase} of {name} is undefined on every slice."
    sound = [(merit, part) for merit, part in merits if not _caveat(context, metric, part)]
    lowest, worst = min(sound or merits, key=lambda pair: pair[0])
    equals = [part for merit, part in sound or merits if merit == lowest]
    amount = context.amount(metric, worst.metrics[model.name][metric.key].value or 0, _fewest(context, worst.column))
    where = f"where {slice_phrase(worst.column, worst.value)}"
    sentence = f"The {metric.phrase} of {name} is worst {where} ({amount} on {counted(worst.mass, 'item')})"
    sentence += f", and is the same on {counted(len(equals) - 1, 'other slice')}." if len(equals) > 1 else "."
    if not sound:
        return f"{sentence} Every slice is too small for a precise estimate."
    gaps = [gap for gap in context.result.slice_gaps if (gap.model, gap.metric) == (model.name, metric)]
    lower = sum(merit < lowest for merit, _ in merits)
    sentence += f" This ignores {counted(lower, 'worse slice')} with too few items." * (lower > 0)
    is_chance = bool(gaps) and all(gap.difference.low <= 0 for gap in gaps)
    return sentence + f" The slices do not differ significantly in {metric.phrase}." * is_chance


def _fewest(context: Context, column: str) -> int:
    """Return the size of a column's smallest slice, which sets the digits of all its values."""
    return min(part.items for part in context.result.slices if part.column == column)


def _by_models(context: Context, parts: Sequence[Slice]) -> list[Block]:
    """Return the ranking metric of every model, as a table and a chart."""
    metric, models, column = context.result.rank_by, context.models, shortened(parts[0].column, 40)
    is_ordered, tabled = parts[0].is_ordered, context.in_order(models[:TABLE_MODELS])
    order = f" Sorted by {'the mean of all models' if len(models) > 1 else metric.phrase}, worst first."
    if context.candidate:
        first = _changes(context, context.candidate.whole).get((parts[0].column, parts[0].value))
        order = " The slices that got worse come first." if first and changes.is_loss(first) else ""
    order = "" if is_ordered else order
    columns = [(model_column(context.name(model)), model, metric) for model in tabled]
    caption = f"{metric_column(metric).heading}, by {column}, with {context.confidence} confidence intervals.{order}"
    table = _table(context, caption, parts, columns)
    table = replace(table, order=order, note=f"{table.note} {_range_note(context, parts)}".strip())

    drawn = [part for part in parts if part.value] if is_ordered else parts[:DRAWN]
    scores = {context.name(model): [part.metrics[model.name][metric.key] for part in drawn] for model in models}
    labels = [name.label for name in named([part.label for part in drawn])]
    chart = estimates_chart(f"slice-{column}", metric, labels, scores, across=column if is_ordered else "")
    which = f"for the worst {DRAWN} values of" if len(parts) > DRAWN and not is_ordered else "by"
    figure = Figure(f"{metric.title} {which} {column}, with {context.confidence} confidence intervals.", [chart])
    if not drawn:
        return [table]
    return (
        [Beside([[table], [figure]], [0.55, 0.45])]
        if len(models) + 2 * bool(context.candidate) <= BESIDE_MODELS
        else [table, figure]
        if context.candidate
        else [figure, table]
    )


def _range_note(context: Context, parts: Sequence[Slice]) -> str:
    """Return the caveats of the row that gives the highest slice minus the lowest."""
    if all(gap.column != parts[0].column for gap in context.result.slice_gaps):
        return ""
    large = sum(not part.is_tiny for part in parts)
    sentences = [
        "A difference is not significant if its interval includes 0.",
        f"“{RANGE}” leaves out slices with fewer than {SMALLEST_SLICE} items." * (large < len(parts)),
        "The interval is corrected for all pairs of slices (Bonferroni)." * (large > 2),
    ]
    return " ".join(filter(None, sentences))


def _calibration(context: Context, parts: Sequence[Slice]) -> list[Block]:
    """Return the table of each binary model's O:E ratio by slice, unless the leaderboard's metrics include it."""
    models = [model for model in context.in_order(context.models[:BESIDE_MODELS]) if model.risks]
    if not models or "oe_ratio" not in parts[0].metrics[models[0].name] or context.asks_for("oe_ratio"):
        return []
    metric = context.result.metric("oe_ratio")
    caption = (
        f"Calibration by {shortened(parts[0].column, 40)}: observed positives divided by the number expected from the "
        "probabilities (O:E). Below 1, the probabilities are too high."
    )
    return [_table(context, caption, parts, [(model_column(context.name(model)), model, metric) for model in models])]


def _by_metrics(context: Context, parts: Sequence[Slice], model: ModelResult) -> list[Block]:
    """Return a table of one model's other requested metrics."""
    result = context.result
    columns = [(metric_column(metric), model, metric) for metric in result.headline if metric != result.rank_by]
    return [_table(context, f"Metrics of {context.name(model)} by {shortened(parts[0].column, 40)}.", parts, columns)]


def _table(
    context: Context, caption: str, parts: Sequence[Slice], columns: Sequence[tuple[Column, ModelResult, Metric]]
) -> Table:
    """Return a table with a row for each slice and for their range, and a column for each given model and metric."""
    result, column = context.result, parts[0].column
    sizes = ["Items"] if context.test_set.positive is None else ["Items", context.of_positive("Positives")]
    fewest, rows, notes = _fewest(context, column), [], []
    candidate = context.candidate if columns[0][2] == result.rank_by else None
    by_slice = _changes(context, candidate.whole) if candidate else {}
    for part, name in zip(parts, named([part.label for part in parts]), strict=True):
        cells = [estimate_cell(context, m, part.metrics[model.name][m.key], fewest) for _, model, m in columns]
        if columns[0][2] == result.rank_by:
            beaten_by = () if candidate else part.beaten_by
            cells = [
                cell._replace(badge="significantly better", tone="bad") if model.name in beaten_by else cell
                for cell, (_, model, _) in zip(with_best(cells, result.rank_by), columns, strict=True)
            ]
        cells += (
            changes.change_cells(context, candidate, by_slice.get((column, part.value)), fewest) if candidate else []
        )
        counts = [_size_cell(context, part, part.mass, part.items)]
        if result.test_set.positive is not None:
            counts.append(
                _size_cell(context, part, part.positives or 0, part.positive_items, ("is", result.test_set.positive))
            )
        rows.append(Row([name_cell(name)._replace(aside=_caveat(context, columns[0][2], part)), *counts, *cells]))
    before, after = [Cell()] * len(sizes), [Cell()] * 2 * bool(candidate)
    for title, averages in _averages(context, parts, [(model, metric) for _, model, metric in columns]).items():
        cells = [
            estimate_cell(context, m, average, fewest) for (_, _, m), average in zip(columns, averages, strict=True)
        ]
        rows.append(Row([Cell(title), *before, *cells, *after], is_reference=True))
    if gaps := {(gap.model, gap.metric): gap for gap in result.slice_gaps if gap.column == column}:
        pair = parts if len(parts) == 2 else ()
        cells = [_gap_cell(context, gaps.get((model.name, metric)), pair) for _, model, metric in columns]
        rows.append(Row([Cell("Difference" if pair else RANGE), *before, *cells, *after], is_reference=True))
        ends = [f"“{shortened(part.label, 40)}”" for part in pair] or ["the lowest", "the highest value"]
        notes.append(f"The last row is {ends[1]} minus {ends[0]}.")
    estimates = (part.metrics[model.name][metric.key] for part in parts for _, model, metric in columns)
    reasons = listed(dict.fromkeys(str(estimate.reason) for estimate in estimates if estimate.value is None), last="or")
    headings = [Column(shortened(column, 40), "name"), *map(Column, sizes), *(heading for heading, _, _ in columns)]
    headings += [candidate_column(context), changes.SIGNIFICANT] if candidate else []
    notes += [f"Undefined (–) where {reasons}."] if reasons else []
    return Table(caption, headings, rows, " ".join(notes))


def _size_cell(context: Context, part: Slice, mass: float, items: int, *conditions: Condition) -> Cell:
    cell = items_cell(context, mass, ("slice", part.column, part.value), *conditions)
    return cell._replace(interval=counted(items, "row") * context.test_set.is_weighted)


def _gap_cell(context: Context, gap: SliceGap | None, pair: Sequence[Slice]) -> Cell:
    """Return the highest slice minus the lowest, or the second minus the first if the column has only a pair."""
    if gap is None:
        return NO_VALUE
    first, second, difference = gap.lowest, gap.highest, gap.difference
    if pair and pair[0].value == gap.highest:
        first, second, difference = second, first, -difference
    cell = gap_cell(context, gap.metric, difference, _fewest(context, gap.column))
    return cell._replace(hint=f"{shortened(second, 60) or '(empty)'} minus {shortened(first, 60) or '(empty)'}")
