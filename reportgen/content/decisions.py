"""What a threshold or a cost comes to: items flagged, positives caught, and the total cost."""

from typing import NamedTuple

from reportgen.content.blocks import Cell, Column, Row, Table
from reportgen.content.context import Context
from reportgen.content.tables import NO_VALUE, count_cell, metric_column, model_cell, share_cell, with_best
from reportgen.core.metrics import METRICS
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.standing import Standing
from reportgen.rounding import count, exact
from reportgen.wording import counted, listed

COUNTS = [
    Column("Threshold", hint="An item is flagged when its score exceeds this."),
    Column("Flagged"),
    Column("Caught", hint="Positives that are flagged."),
    Column("Missed"),
    Column("False alarms"),
]


class Flagging(NamedTuple):
    """Means over runs."""

    hits: float
    alarms: float
    misses: float


def has_counts(context: Context) -> bool:
    """Whether binary models make decisions, and a threshold or a cost was asked for."""
    result = context.result
    is_asked = result.positive is not None and bool(result.settings.threshold or result.terms.costs)
    return is_asked and any(model.counts is not None for model in result.models)


def _flagging(context: Context, model: Standing) -> Flagging | None:
    if model.counts is None or not has_counts(context):
        return None
    return Flagging(*(model.counts[:, context.result.positive] / model.runs).tolist())


def _total(context: Context, model: Standing) -> Estimate:
    cost = model.metrics.get("cost", Estimate(None))
    value, low, high = (end and end * context.result.mass for end in (cost.value, cost.low, cost.high))
    return Estimate(value, low, high)


def sentence(context: Context, model: Standing) -> str:
    """For the verdict, which has just named the model. Empty if nothing was asked for."""
    flagging, total = _flagging(context, model), _total(context, model).value
    if flagging is None:
        return "" if total is None else f"Its answers cost {count(total)} in all."
    hits, alarms, misses = flagging
    subject = "On average it" if model.runs > 1 else "It"
    if len(thresholds := _thresholds(model)) == 1:
        subject = f"At a threshold of {exact(thresholds[0])}, {subject.lower()}"
    caught = f"{count(hits)} of {counted(hits + misses, 'positive')}"
    said = f"{subject} flags {counted(hits + alarms, 'item')} and catches {caught}"
    if total is None:
        return f"{said}."
    none, every = map(count, context.result.plain_totals)
    is_dearer = total >= min(context.result.plain_totals) * (1 - 1e-12)
    return (
        f"{said}, at a total cost of {count(total)} against {none} for flagging none and {every} for flagging all"
        f"{', so it saves nothing' * is_dearer}."
    )


def _thresholds(model: Standing) -> list[float]:
    """The distinct ones of its runs, rising. A lone run's has the fewest digits that decide alike."""
    if model.runs == 1 and model.curves and (at := model.curves[0].in_use) is not None:
        return [float(model.curves[0].thresholds[at])]
    return sorted({float(threshold.values[0]) for threshold in model.thresholds})


def table(context: Context) -> Table | None:
    result, models = context.result, context.in_order(context.result.models)
    flaggings = [_flagging(context, model) for model in models]
    totals = with_best([_total_cell(_total(context, model)) for model in models], METRICS["cost"])
    is_counted, has_costs = has_counts(context), any(cell.value is not None for cell in totals)
    if not is_counted and not has_costs:
        return None

    headings = [*COUNTS, *(metric_column(metric) for metric in result.metrics if metric.key in ("precision", "recall"))]

    def cells(first: Cell, threshold: Cell, flagging: Flagging | None, total: Cell) -> list[Cell]:
        counts = [threshold, *_counts(context, flagging)] if flagging else [NO_VALUE] * len(headings)
        return [first, *counts * is_counted, *[total] * has_costs]

    rows = [
        Row(cells(model_cell(context.name(model)), _threshold_cell(model), flagging, total), context.name(model))
        for model, flagging, total in zip(models, flaggings, totals, strict=True)
    ]
    for name, flagging, total in _references(context):
        rows.append(Row(cells(Cell(name), Cell(), flagging, count_cell(total)), is_reference=True))
    columns = [Column("Model", "name"), *headings * is_counted, *[Column("Total cost")] * has_costs]
    caption = "What each model's decisions come to" + f", where {result.terms.costs}" * has_costs + "."
    return Table(caption, columns, rows, _note(context), shown=10)


def _references(context: Context) -> list[tuple[str, Flagging | None, float]]:
    result = context.result
    if result.positive is not None and result.plain_totals:
        positives, (none, every) = result.class_sizes[result.positive].item(), result.plain_totals
        return [
            ("Flag none", Flagging(0, 0, positives), none),
            ("Flag all", Flagging(positives, result.mass - positives, 0), every),
        ]
    floor = result.majority.metrics.get("cost") if result.majority else None
    return [] if floor is None else [("Majority baseline", None, floor * result.mass)]


def _counts(context: Context, flagging: Flagging) -> list[Cell]:
    hits, alarms, misses = flagging
    rates = (share_cell(hits / of if of else None, context.result.items) for of in (hits + alarms, hits + misses))
    return [*map(count_cell, (hits + alarms, hits, misses, alarms)), *rates]


def _threshold_cell(model: Standing) -> Cell:
    thresholds = _thresholds(model)
    if len(thresholds) > 1:
        return Cell(f"{thresholds[0]:.3g} to {thresholds[-1]:.3g}")
    return Cell(exact(thresholds[0]), thresholds[0]) if thresholds else Cell("–", hint="Its own decisions stand.")


def _total_cell(total: Estimate) -> Cell:
    if total.value is None or total.low is None or total.high is None:
        return NO_VALUE if total.value is None else count_cell(total.value)
    return Cell(count(total.value), total.value, f"{count(total.low)}–{count(total.high)}", (total.low, total.high))


def origin(context: Context) -> str:
    """A sentence on where the thresholds come from, if a rule gave them."""
    rule, models = context.result.settings.threshold, context.result.models
    if rule is None or rule.goal == "fixed":
        return ""
    sources = listed(dict.fromkeys(t.chosen_on for model in models for t in model.thresholds if t.chosen_on))
    return f"Thresholds were chosen on {sources or 'each split'} by {rule.text}."


def _note(context: Context) -> str:
    result = context.result
    is_default = (
        result.settings.threshold is None and result.positive is not None and any(m.curves for m in result.models)
    )
    remarks = [
        origin(context),
        "No threshold was tuned to these costs: --threshold min-cost does that." * is_default,
        "Counts are means over runs." * any(model.runs > 1 for model in result.models),
    ]
    return " ".join(filter(None, remarks))
