"""The results on every split side by side, changes of rank between splits, and data leakage."""

from collections.abc import Sequence

from reportgen.content.blocks import Block, Section
from reportgen.content.charts import estimates_chart, metric_axis
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Chart, Figure, Series
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import (
    NO_VALUE,
    count_cell,
    estimate_cell,
    gap_cell,
    metric_column,
    model_table,
    shared_ranks,
)
from reportgen.core.protocol.splits import Leakage, SplitScores
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import TRAINING, VALIDATION
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.wording import counted, listed, shortened


def section(context: Context) -> Section | None:
    result = context.result
    if not result.audit.splits:
        return None
    splits = [replace(split, name=shortened(split.name, 40)) for split in result.audit.splits]
    ordered = sorted(splits, key=lambda split: (split.name not in TRAINING, split.name not in VALIDATION))
    further = [split for split in splits[1:] if split.name not in (*TRAINING, *VALIDATION) and len(split.metrics) > 1]
    blocks: list[Block] = [
        context.lead(result.models, lambda model: _lead(context, model, splits)),
        _table(context, splits[0], ordered, further),
        _figure(context, splits[0], ordered, further[:2]),
    ]
    return Section("Splits", blocks + (_leakage(context, result.audit.leakage) if result.audit.leakage else []))


def _score(context: Context, split: SplitScores, name: str) -> Estimate:
    if name not in split.metrics:
        return Estimate(None, reason="the model has no results on this split")
    return split.metrics[name][context.result.rank_by.key]


def _lead(context: Context, model: ModelResult, splits: Sequence[SplitScores]) -> str:
    metric, name = context.result.rank_by, context.name(model)
    gaps = {split.name: gap for split in splits[1:] if (gap := split.gaps.get(model.name))}
    if not gaps:
        return f"The {metric.phrase} of {name} cannot be compared with that on {listed(s.name for s in splits[1:])}."
    other = max(gaps, key=lambda split: (abs(gaps[split].value), split))
    widest = gaps[other]
    return (
        f"The {metric.phrase} of {name} is {context.points(metric, widest.value)} "
        f"{'higher' if widest.value > 0 else 'lower'} on the {other} split than on the {splits[0].name} split."
    ) + " This difference is not significant." * (widest.low <= 0 <= widest.high)


def _table(context: Context, headline: SplitScores, ordered: list[SplitScores], further: list[SplitScores]) -> Table:
    metric, others = context.result.rank_by, [split for split in ordered if split is not headline]
    ranks = [_ranks(context, headline, split) for split in further]

    def cells(model: ModelResult) -> list[Cell]:
        return [
            *(estimate_cell(context, metric, _score(context, split, model.name)) for split in ordered),
            *(gap_cell(context, metric, split.gaps.get(model.name)) for split in others),
            *(by_model.get(model.name, NO_VALUE) for by_model in ranks),
        ]

    columns = [
        Column(split.name, hint=f"{metric.title} on {counted(split.items, context.row_noun)}.") for split in ordered
    ]
    columns += [Column(f"{split.name} − {headline.name}") for split in others]
    columns += [Column(f"Rank on {split.name}") for split in further]
    caption = f"{metric_column(metric).heading}, on each split, with {context.confidence} confidence intervals."
    sizes = ", ".join(f"{split.name} {split.items:,}" for split in ordered)
    note = f"Number of {context.row_noun}s: {sizes}."
    note += " Equal values share a rank, marked =." * any(
        "=" in cell.text for by_model in ranks for cell in by_model.values()
    )
    return model_table(context, caption, context.result.models, columns, cells, note=note)


def _ranks(context: Context, headline: SplitScores, other: SplitScores) -> dict[str, Cell]:
    """Return each model's rank on another split, and its change from the main split among the same models."""

    def ranked(split: SplitScores) -> dict[str, Cell]:
        names = [name for name in split.metrics if name in other.metrics]
        return dict(zip(names, shared_ranks([_score(context, split, name).value for name in names]), strict=True))

    before, cells = ranked(headline), ranked(other)
    for name, cell in cells.items():
        if isinstance(now := cell.value, int) and isinstance(then := before[name].value, int):
            move = f"{'up' if now < then else 'down'} {abs(now - then)}" if now != then else "same"
            cells[name] = cell._replace(aside=move)
    return cells


def _figure(context: Context, headline: SplitScores, ordered: list[SplitScores], further: list[SplitScores]) -> Figure:
    scores = {name: [_score(context, split, whole) for split in ordered] for whole, name in context.names.items()}
    chart = estimates_chart("splits", context.result.rank_by, [split.name for split in ordered], scores)
    caption = f"{context.result.rank_by.title} on each split, with {context.confidence} confidence intervals."
    caption += " A model on the grey line has the same value on both splits." * bool(further)
    return Figure(
        caption, [replace(chart, title="By split"), *(_against(context, headline, split) for split in further)]
    )


def _against(context: Context, headline: SplitScores, other: SplitScores) -> Chart:
    metric, points, values = context.result.rank_by, [], []
    for whole, name in context.names.items():
        x, y = (_score(context, split, whole).value for split in (headline, other))
        if x is not None and y is not None:
            points.append(Series([metric.scale * x], [metric.scale * y], name, "dots"))
            values += [Estimate(x), Estimate(y)]
    across, up = (replace(metric_axis(metric, values, f"On {s.name}"), is_fixed=True) for s in (headline, other))
    series = [Series([across.low, across.high], [across.low, across.high]), *points]
    return Chart(f"against-{other.name}", f"{other.name} against {headline.name}", across, up, series, len(points), 14)


def _leakage(context: Context, leakage: Leakage) -> list[Block]:
    if not leakage.overlaps:
        return []
    result, metric = context.result, context.result.rank_by
    columns = [Column("Splits", "name"), Column("Shared", "text"), Column(f"{context.row_noun.capitalize()}s affected")]
    rows = [
        Row(
            [
                Cell(f"{overlap.first} and {overlap.second}"),
                Cell(counted(overlap.shared, overlap.by)),
                count_cell(overlap.items)._replace(aside=f"of {overlap.first}"),
            ]
        )
        for overlap in leakage.overlaps
    ]
    note = (
        ""
        if leakage.clean_items
        else "Every test item is affected, so no metric can be computed without the shared items."
    )
    blocks: list[Block] = [Table("Data leakage: ids and groups that occur in two splits.", columns, rows, note)]

    def cells(model: ModelResult) -> list[Cell]:
        return [
            estimate_cell(context, metric, estimate)
            for estimate in (model.metrics[metric.key], leakage.clean[model.name])
        ]

    if leakage.has_clean_values:
        columns = [
            Column(f"All {result.test_set.items:,} {context.row_noun}s"),
            Column(f"Without shared items ({leakage.clean_items:,})"),
        ]
        caption = f"{metric_column(metric).heading}, with and without the shared items."
        blocks.append(
            model_table(context, caption, map(context.model_results.__getitem__, leakage.clean), columns, cells)
        )
    return blocks
