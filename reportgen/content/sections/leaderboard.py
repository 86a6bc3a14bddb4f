"""The table on the first screen."""

import numpy as np

from reportgen.content.abbreviation import Whole
from reportgen.content.blocks import Cell, Column, Row, Table
from reportgen.content.context import Context, span_cell
from reportgen.content.numbers import percent
from reportgen.content.verdict import is_level
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, shortened


def table(context: Context) -> Table:
    """The ranking metric's column is followed by its drawing and by the gap to the best."""
    result, rank_by = context.result, context.result.rank_by
    facts = list(dict.fromkeys(name for own in context.facts.values() for name in own))
    has_room = len(result.headline) + len(facts) < 5 and max(map(len, context.index)) < 20
    has_weakest, after = len(result.classes) > 2 and has_room, result.headline.index(rank_by) + 1
    axis = context.axis(rank_by, [model.metrics[rank_by.key] for model in result.models])
    beside = [Column("", "drawing", axis=axis), Column("Gap to best", "text")][: min(2, len(result.models))]
    metrics = [context.column(metric) for metric in result.headline]
    extras = [Column("Lowest recall, %", "text", "The class whose items are missed most often.")] if has_weakest else []
    extras += [Column(name) for name in facts]
    columns = [Column("#"), Column("Model", "name"), *metrics[:after], *beside, *metrics[after:], *extras]

    rows, tested = [], {b for a, b in result.comparisons_on(rank_by) if a == context.leader.name}
    for at, model in enumerate(result.models):
        estimate = model.metrics[rank_by.key]
        runs = "" if estimate.spread is None else f"{model.runs} runs, SD {context.number(rank_by, estimate.spread)}"
        cells = [context.own_cell(metric, model) for metric in result.headline]
        cells[after:after] = [span_cell(estimate, at), _gap(context, model, model.name in tested)][: len(beside)]
        cells += [_weakest(context, model)] if has_weakest else []
        cells += [_fact(context.facts.get(model.name, {}).get(name)) for name in facts]
        rows.append(Row([Cell(str(model.rank)), context.name_cell(Whole(model.name), runs), *cells], at))
    if result.majority:
        values = [(metric, result.majority.metrics[metric.key]) for metric in result.headline]
        cells = [Cell("" if value is None else context.number(metric, value)) for metric, value in values]
        cells[after:after] = [Cell()] * len(beside)
        name = Cell("Majority baseline", aside=f"always {shortened(result.majority.label, 24) or 'no label'}")
        rows.append(Row([Cell(), name, *cells, *[Cell()] * len(extras)], quiet=True))
    caption = f"Models ranked by {rank_by.phrase} on {counted(result.items, 'item')}, with {context.level} intervals."
    return Table(caption, columns, rows, context.gaps_note(result.headline))


def _gap(context: Context, model: Standing, is_tested: bool) -> Cell:
    metric = context.result.rank_by
    own, best = (each.metrics[metric.key].value for each in (model, context.leader))
    if own is None or best is None:
        return Cell("–")
    if is_level(context, model):
        is_shared = any(is_level(context, other) for other in context.result.models[1:])
        return Cell(badge="level" if is_shared else "best", tone="good")
    text = context.gap(metric, own - best)
    if not model.tied_with_best:
        return Cell(text, aside="behind")
    return Cell(text, badge="too close to call" if is_tested else "no test", tone="good")


def _weakest(context: Context, model: Standing) -> Cell:
    if "recall" not in model.per_class or np.isnan(recall := model.per_class["recall"].value).all():
        return Cell("–")
    k = int(np.nanargmin(recall))
    return Cell(percent(recall[k]), aside=shortened(context.spoken(k), 16), hint=context.classes[k])


def _fact(value: str | float | None) -> Cell:
    return Cell("–" if value is None else str(value) if isinstance(value, str | bool) else f"{value:,}")
