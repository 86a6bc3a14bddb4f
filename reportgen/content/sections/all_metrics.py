"""Every metric of every model."""

from reportgen.content.blocks import Cell, Column, Row, Section, Table
from reportgen.content.context import Context
from reportgen.wording import counted, listed

SIDE_BY_SIDE = 4  # Up to this many models are columns, which leaves room for what each metric means.


def section(context: Context) -> Section | None:
    result, models = context.result, context.result.models
    metrics = [m for m in result.metrics if any(model.metrics[m.key].value is not None for model in models)]
    reasons: dict[str, dict[str, None]] = {}
    for metric in result.metrics:
        for estimate in (
            model.metrics[metric.key] for model in models if metric.key != "ece" or model.noise_floor is None
        ):
            if estimate.reason:
                kind = "No value" if estimate.value is None else "No interval"
                reasons.setdefault(f"{kind} for {{}}: {estimate.reason}.", {})[metric.phrase] = None
    note = " ".join(reason.format(listed(names, 6)) for reason, names in reasons.items())
    if len(models) <= SIDE_BY_SIDE:
        columns = [
            Column("Metric", "name"),
            *(Column(model.name) for model in models),
            Column("Meaning", "text"),
        ]
        rows = [
            Row(
                [
                    Cell(context.column(m).title),
                    *(context.own_cell(m, model) for model in models),
                    Cell(aside=context.column(m).hint),
                ]
            )
            for m in metrics
        ]
    else:
        columns = [Column("Model", "name"), *map(context.column, metrics)]
        rows = [
            Row([context.name_cell(model.name), *(context.own_cell(m, model) for m in metrics)], at)
            for at, model in enumerate(models)
        ]
    lead = f"These files support {counted(len(metrics), 'metric')}."
    if models[1:]:
        best = sum(context.own_cell(metric, models[0]).strong for metric in metrics)
        lead = (
            f"{models[0].name} has the best value on {best} of the "
            f"{counted(sum(m.key != 'ece' for m in metrics), 'metric')} that can rank these models."
        )
    return Section(
        "All metrics",
        lead,
        [
            Table(
                f"Every metric, with {context.level} intervals.",
                columns,
                rows,
                note,
                None if len(models) <= SIDE_BY_SIDE else 10,
            )
        ],
    )
