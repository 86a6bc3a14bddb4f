"""Every split side by side, how ranks move between them, and what they share."""

from reportgen.content.blocks import Block, Cell, Chart, Column, Dots, Line, Row, Section, Table, Text
from reportgen.content.context import Context, figure_of
from reportgen.core.protocol.splits import Leakage, SplitScores
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import TRAINING, VALIDATION
from reportgen.wording import counted


def section(context: Context) -> Section | None:
    result, metric = context.result, context.result.rank_by
    if not result.splits:
        return None
    headline, *others = result.splits
    ordered = sorted(result.splits, key=lambda split: (split.name not in TRAINING, split.name not in VALIDATION))
    further = [split for split in others if split.name not in (*TRAINING, *VALIDATION)]
    columns = [
        Column("Model", "name"),
        *(Column(split.name, hint=f"{metric.title} on {counted(split.items, 'item')}.") for split in ordered),
    ]
    columns += [Column(f"{split.name} − {headline.name}") for split in ordered if split is not headline]
    columns += [Column(f"Rank on {split.name}") for split in further if len(result.models) > 1]
    rows = []
    for at, model in enumerate(result.models):
        cells = [context.cell(metric, _score(context, split, model.name)) for split in ordered]
        cells += [context.gap_cell(metric, split.gaps.get(model.name)) for split in ordered if split is not headline]
        cells += [_rank(context, split, model.name) for split in further if len(result.models) > 1]
        rows.append(Row([context.name_cell(model.name), *cells], at))
    sizes = ", ".join(f"{split.name} {split.items:,}" for split in ordered)
    table = Table(
        f"{context.captioned(metric)} on each split, with {context.level} intervals.",
        columns,
        rows,
        f"Items: {sizes}. Only {headline.name} is ranked.",
    )
    side_by_side = {model.name: [_score(context, split, model.name) for split in ordered] for model in result.models}
    charts = [context.dot_chart("splits", metric, [split.name for split in ordered], side_by_side, "By split")]
    charts += [_against(context, headline, split) for split in further[:2] if len(split.metrics) > 1]
    caption = (
        "Scores on each split."
        + " Against another test set, a model on the grey line scores the same on both." * (len(charts) > 1)
    )
    blocks: list[Block] = [table, figure_of(caption, *charts)]
    gaps = [(abs(gap.value), split.name, gap.value) for split in others if (gap := split.gaps.get(context.leader.name))]
    lead = f"The models were also scored on {', '.join(split.name for split in others)}."
    if gaps:
        _, name, widest = max(gaps)
        lead = (
            f"The {metric.phrase} of {context.leader.name} is {context.points(metric, widest)} "
            f"{'higher' if widest > 0 else 'lower'} on {name} than on {headline.name}."
        )
    return Section(
        "Splits",
        lead,
        blocks + (_leakage(context, result.leakage) if result.leakage and result.leakage.overlaps else []),
    )


def _score(context: Context, split: SplitScores, name: str) -> Estimate:
    return (
        split.metrics[name][context.result.rank_by.key]
        if name in split.metrics
        else Estimate(None, reason="it was not given")
    )


def _rank(context: Context, split: SplitScores, name: str) -> Cell:
    """Moves are among the models that sat both tests."""
    if name not in split.metrics:
        return Cell("–")
    rank = list(split.metrics).index(name)
    move = sorted(split.metrics, key=context.index.__getitem__).index(name) - rank
    return Cell(str(rank + 1), aside=f"{'up' if move > 0 else 'down'} {abs(move)}" if move else "same")


def _against(context: Context, headline: SplitScores, other: SplitScores) -> Chart:
    metric = context.result.rank_by
    pairs = {
        name: (_score(context, headline, name).value, _score(context, other, name).value) for name in other.metrics
    }
    points = {name: (x, y) for name, (x, y) in pairs.items() if x is not None and y is not None}
    values = [Estimate(value) for point in points.values() for value in point]
    x, y = (
        context.axis(metric, values, f"{context.column(metric).title}, on {split.name}") for split in (headline, other)
    )
    marks = [Dots([a], [b], context.index[name], role="every") for name, (a, b) in points.items()]
    return Chart(
        f"against-{other.name}",
        f"{other.name} against {headline.name}",
        x,
        y,
        [Line([x.low, x.high], [x.low, x.high], thin=True), *marks],
    )


def _leakage(context: Context, leakage: Leakage) -> list[Block]:
    metric = context.result.rank_by
    columns = [Column("Splits", "name"), Column("Shared", "text"), Column("Items touched")]
    rows = [
        Row(
            [
                Cell(f"{o.first} and {o.second}"),
                Cell(counted(o.shared, o.by)),
                Cell(f"{o.items:,}", aside=f"of {o.first}"),
            ]
        )
        for o in leakage.overlaps
    ]
    note = "" if leakage.clean_items else "Every ranked item is touched, so no score can be given without them."
    blocks: list[Block] = [
        Text("Leakage", "heading"),
        Table("Ids and groups that occur in two splits.", columns, rows, note),
    ]
    if leakage.clean:
        heads = [
            Column("Model", "name"),
            Column(f"All {context.result.items:,} items"),
            Column(f"The {leakage.clean_items:,} that did not leak"),
        ]
        scores = [
            Row(
                [
                    context.name_cell(name),
                    context.cell(metric, context.result.models[context.index[name]].metrics[metric.key]),
                    context.cell(metric, clean),
                ],
                context.index[name],
            )
            for name, clean in leakage.clean.items()
        ]
        blocks.append(Table(f"{context.captioned(metric)} with and without the leaked items.", heads, scores, shown=10))
    return blocks
