"""Top-1 beside top-k, and accuracy as k grows."""

from reportgen.content.blocks import Beside, Chart, Column, Dots, Row, Section, Table
from reportgen.content.context import Context, figure_of, lacking, notes
from reportgen.content.numbers import axis_over, percent
from reportgen.core.metrics import METRICS

ADVICE = "Save a score per class, or ranked guesses, to get top-k accuracy."


def section(context: Context) -> Section | None:
    result = context.result
    if result.task != "multiclass" or len(result.classes) < 3:
        return None
    curves = [(model, model.top_k.tolist()) for model in result.models if model.top_k is not None]
    if not curves:
        return Section("Top-k", ADVICE)
    metrics = [METRICS["accuracy"], *(metric for metric in result.metrics if metric.key.startswith("top_"))]
    columns = [Column(f"Top-{m.key.split('_')[1] if at else 1}, %", hint=m.meaning) for at, m in enumerate(metrics)]
    rows = [
        Row(
            [context.name_cell(model.name), *(context.own_cell(metric, model) for metric in metrics)],
            context.index[model.name],
        )
        for model in result.models
    ]
    table = Table(
        f"Accuracy within the best k guesses, with {context.level} intervals.",
        [Column("Model", "name"), *columns],
        rows,
        shown=10,
    )
    marks = [Dots(list(range(1, len(own) + 1)), own, context.index[model.name], joined=True) for model, own in curves]
    every, depth = [value for _, own in curves for value in own], max(len(own) for _, own in curves)
    x = axis_over("Guesses allowed, k", 1, depth, limits=(1, depth), whole=True)
    chart = Chart(
        "top-k", "Accuracy as k grows", x, axis_over("Accuracy, %", min(every), max(every), 100, (0, 1)), marks
    )
    model, own = curves[0]
    k = min(max(2, *result.settings.top_k), len(own))
    lead = (
        f"{model.name} is right first time on {percent(own[0], result.items)}% of the items, and "
        f"within {k} guesses on {percent(own[k - 1], result.items)}%."
    )
    figure = figure_of("The share of items whose true class is among the best k guesses.", chart)
    missing = lacking(context, [model for model, _ in curves], ADVICE)
    return Section("Top-k", lead, [Beside([table], [figure]), *notes(missing)])
