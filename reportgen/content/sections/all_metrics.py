"""Every metric of every model."""

from reportgen.content.blocks import LEADERS, Cell, Column, Row, Section, Table
from reportgen.content.context import Context
from reportgen.wording import counted


def explains_metrics(context: Context) -> bool:
    """A few models with short names are columns, which leaves room for what each metric means."""
    return len(context.index) <= 4 and sum(min(len(name), 32) for name in context.index) <= 80


def section(context: Context) -> Section | None:
    result, models = context.result, context.result.models
    metrics = [m for m in result.metrics if any(model.metrics[m.key].value is not None for model in models)]
    if explains_metrics(context):
        columns = [Column("Metric", "name"), *(Column(model.name) for model in models), Column("Meaning", "text")]
        rows, shown = [], None
        for metric in metrics:
            column, cells = context.column(metric), [context.own_cell(metric, model) for model in models]
            rows.append(Row([Cell(column.title), *cells, Cell(aside=column.hint)]))
    else:
        columns, rows, shown = [Column("Model", "name"), *map(context.column, metrics)], [], LEADERS
        for at, model in enumerate(models):
            rows.append(Row([context.name_cell(model.name), *(context.own_cell(m, model) for m in metrics)], at))
    caption = f"Every metric, with {context.level} intervals."
    return Section(
        "All metrics", _lead(context), [Table(caption, columns, rows, context.gaps_note(result.metrics), shown)]
    )


def _lead(context: Context) -> str:
    result, leader = context.result, context.leader
    own = [metric for metric in result.metrics if leader.metrics[metric.key].value is not None]
    shared = [
        m for m in own if m.key != "ece" and any(rival.metrics[m.key].value is not None for rival in result.models[1:])
    ]
    if not shared:
        return f"The output of {leader.name} supports {counted(len(own), 'metric')}."
    best = sum(context.own_cell(metric, leader).strong for metric in shared)
    return (
        f"{leader.name} is first or level on {best} of the {counted(len(shared), 'metric')} "
        "that rank it against others."
    )
