"""Who beats whom, a chosen pair item by item, and the items that every model gets wrong."""

from itertools import combinations

from reportgen.content.blocks import (
    Beside,
    Block,
    Cell,
    Column,
    Figure,
    Heatmap,
    Row,
    Section,
    Table,
    Text,
    Tile,
    Views,
)
from reportgen.content.context import Context, first_run_note
from reportgen.content.numbers import p_value, percent
from reportgen.core.summaries.head_to_head import Duel, Suspects
from reportgen.core.summaries.leaderboard import Comparison
from reportgen.wording import counted, listed, shortened

GRID_MODELS = 30


def section(context: Context) -> Section | None:
    result = context.result
    on_rank = result.comparisons_on(result.rank_by)
    if len(result.models) < 2:
        return None
    by_pair: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in result.comparisons:
        by_pair.setdefault((comparison.a, comparison.b), []).append(comparison)
    duels = {(duel.a, duel.b): duel for duel in result.duels}
    pairs = list(duels) or [pair for pair in combinations(context.index, 2) if pair in by_pair][:45]
    titles = {
        name: name if len(name) < 27 else f"#{at + 1} {shortened(name, 20)}" for name, at in context.index.items()
    }
    views = {
        f"{titles[a]} against {titles[b]}": _pair(context, a, b, by_pair.get((a, b), []), duels.get((a, b)))
        for a, b in pairs
    }
    blocks: list[Block] = [_grid(context, on_rank)] if len(on_rank) > 1 else []
    blocks += [Views("Pair", views)] if views else []
    blocks += _suspects(context, result.suspects) if result.suspects and result.suspects.count else []
    return Section("Head to head", _lead(context, list(on_rank.values())), blocks)


def _lead(context: Context, comparisons: list[Comparison]) -> str:
    opening, apart = f"On {context.result.rank_by.phrase}", sum(comparison.separated for comparison in comparisons)
    tested = {name for comparison in comparisons for name in (comparison.a, comparison.b)}
    if not tested:
        return f"{opening}, there is no test that could separate these models."
    if len(comparisons) == 1:
        finding = f"{'separates' if apart else 'cannot separate'} {comparisons[0].a} from {comparisons[0].b}"
    else:
        finding = f"separates {'all' if apart == len(comparisons) else f'{apart:,} of the'} {len(comparisons):,} pairs"
    untested = listed((name for name in context.index if name not in tested), 3)
    return f"{opening}, this test set {finding}{f'; there is no test for {untested}' if untested else ''}."


def _grid(context: Context, comparisons: dict[tuple[str, str], Comparison]) -> Figure:
    tested = {name for pair in comparisons for name in pair}
    names, metric, tiles = [name for name in context.index if name in tested][:GRID_MODELS], context.result.rank_by, []
    for (a, b), comparison in comparisons.items():
        for row, column, side in ((a, b, 1), (b, a, -1)) if b in names else ():
            gap = context.gap(metric, side * comparison.difference.value)
            word, shade = ("beats", -0.6) if side > 0 else ("loses to", 0.25)
            word, shade, text = (word, shade, gap) if comparison.separated else ("cannot be separated from", 0, "≈")
            hover = f"{row} {word} {column}: {gap}, adjusted p {p_value(comparison.p_adjusted)}"
            tiles.append(Tile(names.index(row), names.index(column), shade, text, hover))
    ranks = [str(context.index[name] + 1) for name in names]
    rows = [f"{name}  {rank}" for rank, name in zip(ranks, names, strict=True)]
    caption = (
        f"Row minus column in {metric.phrase}. Blue: the row wins. Orange: it loses. Unshaded: the two cannot be "
        f"separated, after allowing for {len(comparisons):,} comparisons."
    )
    return Figure(caption, [Heatmap("who-beats-whom", "Who beats whom", "Opponent, by rank", "", ranks, rows, tiles)])


def _pair(context: Context, a: str, b: str, comparisons: list[Comparison], duel: Duel | None) -> list[Block]:
    columns = [
        Column("Metric", "name"),
        Column("Difference", hint=f"The first model minus the second, with its {context.level} interval."),
        Column("p", hint="How often a gap this large would arise between equal models."),
        Column("Adjusted p", hint="The same, allowing for every pair compared on this metric (Holm)."),
        Column("Better", "text"),
    ]
    rows = []
    for c in comparisons:
        winner = a if c.difference.value * c.metric.sign > 0 else b
        better = context.name_cell(winner)._replace(strong=False) if c.separated else Cell(aside="cannot be separated")
        numbers = [
            context.gap_cell(c.metric, c.difference),
            Cell(p_value(c.difference.p_value)),
            Cell(p_value(c.p_adjusted)),
        ]
        rows.append(Row([Cell(context.column(c.metric).title, hint=c.metric.meaning), *numbers, better]))
    blocks: list[Block] = [Table(f"{a} minus {b}.", columns, rows)] if rows else []
    return [*blocks, _items(context, duel)] if duel else blocks


def _items(context: Context, duel: Duel) -> Block:
    items = context.result.items
    counts = {"Both": duel.both, f"Only {duel.a}": duel.only_a, f"Only {duel.b}": duel.only_b, "Neither": duel.neither}
    rows = [Row([Cell(who), Cell(f"{count:,}"), Cell(percent(count / items, items))]) for who, count in counts.items()]
    note = first_run_note([context.result.models[context.index[name]] for name in (duel.a, duel.b)], "items are")
    table = Table(
        "Who gets each item right.", [Column("Right", "name"), Column("Items"), Column("Share, %")], rows, note
    )
    if not duel.gains:
        return table
    most = max(abs(change) for _, change in duel.gains)
    gains = [
        Row(
            [
                Cell(context.classes[k]),
                Cell(f"{change:+,}".replace("-", "−")),
                Cell(bar=abs(change) / most, tone="good" if change > 0 else "bad"),
            ]
        )
        for k, change in duel.gains
    ]
    columns = [Column("Class", "name"), Column("Items right"), Column("", "drawing")]
    return Beside([table], [Table(f"Where {duel.a} gains and loses most.", columns, gains)])


def _suspects(context: Context, suspects: Suspects) -> list[Block]:
    stated = suspects.listed[0].confidence is not None
    columns = [Column("Item", "name"), Column("Labelled", "text"), Column("Every model says", "text")]
    rows = [
        Row(
            [
                Cell(one.item),
                Cell(shortened(one.truth, 80)),
                Cell(shortened(one.answer, 80)),
                *[Cell(percent(one.confidence or 0))] * stated,
            ]
        )
        for one in suspects.listed
    ]
    which = "most confident" if stated else "first"
    caption = (
        f"Every model gets {counted(suspects.count, 'item')} wrong in the same way, which can point to a wrong label."
    )
    note = f"The {which} {len(rows):,} are listed." if len(rows) < suspects.count else ""
    return [
        Text("Possible label errors", "heading"),
        Table(caption, columns + [Column("Mean confidence, %")] * stated, rows, note, 6),
    ]
