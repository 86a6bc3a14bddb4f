"""The table on the first screen."""

import numpy as np

from reportgen.content.abbreviation import Whole
from reportgen.content.blocks import Cell, Column, Row, Table
from reportgen.content.context import Context, span_cell
from reportgen.content.numbers import percent
from reportgen.core.standing import Standing
from reportgen.wording import counted, shortened

TIED = "too close to call"


def table(context: Context) -> Table:
    result, rank_by = context.result, context.result.rank_by
    several = len(result.models) > 1
    facts = list(dict.fromkeys(name for own in context.facts.values() for name in own))
    has_weakest = (
        len(result.classes) > 2 and len(result.headline) + len(facts) < 5 and max(map(len, context.index)) < 20
    )
    comparisons = result.comparisons_on(rank_by)
    columns, after = [Column("#"), Column("Model", "name")], result.headline.index(rank_by) + 1
    axis = context.axis(rank_by, [model.metrics[rank_by.key] for model in result.models])
    beside = [Column("", "drawing", axis=axis), *[Column("Gap to best", "text")] * several]
    metrics = [context.column(metric) for metric in result.headline]
    columns += [*metrics[:after], *beside, *metrics[after:]]
    columns += [Column("Lowest recall, %", "text", "The class whose items are missed most often.")] * has_weakest
    columns += [Column(name) for name in facts]

    rows = []
    for at, model in enumerate(result.models):
        estimate = model.metrics[rank_by.key]
        gap = Cell("–")
        if at == 0:
            gap = Cell(badge="best", tone="good")
        elif estimate.value is not None:
            text = context.gap(rank_by, estimate.value - (context.leader.metrics[rank_by.key].value or 0))
            badge = TIED if (context.leader.name, model.name) in comparisons else "no test"
            gap = Cell(text, badge=badge, tone="good") if model.tied_with_best else Cell(text, aside="behind")
        spread = estimate.spread
        runs = "" if spread is None else f"{counted(model.runs, 'run')}, SD {context.number(rank_by, spread)}"
        cells = [context.own_cell(metric, model) for metric in result.headline]
        cells[after:after] = [span_cell(estimate, at), *[gap] * several]
        cells += [_weakest(context, model)] if has_weakest else []
        cells += [_fact(context.facts.get(model.name, {}).get(name)) for name in facts]
        rows.append(Row([Cell(str(model.rank)), context.name_cell(Whole(model.name), runs), *cells], at))
    if result.majority:
        values = [(metric, result.majority.metrics[metric.key]) for metric in result.headline]
        cells = [Cell("" if value is None else context.number(metric, value)) for metric, value in values]
        cells[after:after] = [Cell()] * len(beside)
        name = Cell("Majority baseline", aside=f"always {shortened(result.majority.label, 24) or 'no label'}")
        rows.append(Row([Cell(), name, *cells, *[Cell()] * (has_weakest + len(facts))], quiet=True))
    caption = f"Models ranked by {rank_by.phrase} on {counted(result.items, 'item')}, with {context.level} intervals."
    return Table(caption, columns, rows, _note(context))


def _weakest(context: Context, model: Standing) -> Cell:
    if "recall" not in model.per_class or np.isnan(recall := model.per_class["recall"].value).all():
        return Cell("–")
    k = int(np.nanargmin(recall))
    return Cell(percent(recall[k]), aside=shortened(context.classes[k], 16), hint=context.classes[k])


def _fact(value: str | float | None) -> Cell:
    return Cell("–" if value is None else str(value) if isinstance(value, str | bool) else f"{value:,}")


def _note(context: Context) -> str:
    """Why a value or an interval is missing."""
    reasons = {
        (
            f"{metric.title} {'is undefined' if estimate.value is None else 'has no interval'} "
            f"where shown so: {estimate.reason}."
        ): None
        for metric in context.result.headline
        for model in context.result.models
        if (estimate := model.metrics[metric.key]).reason
    }
    return " ".join(reasons).replace(" where shown so", " for some" if len(context.result.models) > 1 else "")
