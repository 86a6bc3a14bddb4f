"""Precision, recall and F1 of each class."""

import numpy as np

from reportgen.content.abbreviation import Whole
from reportgen.content.blocks import Block, Cell, Column, Figure, Row, Section, Table, Views
from reportgen.content.context import LEADERS, Context
from reportgen.content.numbers import percent
from reportgen.core.arrays import Array
from reportgen.core.formulas import RATES
from reportgen.core.metrics import METRICS
from reportgen.core.standing import Standing

PAGE_ROWS = 3_000  # Over all the models' tables.
SHOWN = 12
DRAWN_DOTS = 36
MEANINGS = {
    "precision": "Of the items predicted as this class, the share that are.",
    "recall": "Of the items of this class, the share predicted as it.",
    "average_precision": "Precision averaged over thresholds, for this class against the rest.",
}
COUNTS = {"TP": "True positives", "FP": "False positives", "FN": "False negatives", "TN": "True negatives"}


def section(context: Context) -> Section | None:
    result = context.result
    models = [model for model in result.models if model.counts is not None]
    if not models:
        return None
    noun, title = ("label", "Labels") if result.task == "multilabel" else ("class", "Classes")
    recall, order = models[0].per_class["recall"].value, _weakest_first(models[0])
    if np.isnan(recall).all():
        return None
    low, high = int(np.nanargmin(recall)), int(np.nanargmax(recall))
    lead = (
        f"{models[0].name} finds {percent(recall[low])}% of the items of {context.classes[low]}, its weakest "
        f"{noun}, and {percent(recall[high])}% of {context.classes[high]}."
    )
    if recall[low] == recall[high]:
        lead = f"{models[0].name} finds {percent(recall[low])}% of the items of every {noun}."
    drawn = models[: LEADERS if len(order) < 8 else 3]
    chosen = order[: min(SHOWN, DRAWN_DOTS // len(drawn))].tolist()
    charts = [
        context.dot_chart(
            f"class-{key}",
            METRICS[key].title,
            METRICS[key],
            [context.classes[k] for k in chosen],
            {m.name: [m.per_class[key][k] for k in chosen] for m in drawn},
        )
        for key in RATES
    ]
    which = (
        f"The {len(chosen)} {title.lower()} with the lowest F1 for {models[0].name}"
        if len(chosen) < len(order)
        else f"Each {noun}, lowest F1 first"
    )
    figure = Figure(f"{which}, with {context.level} intervals.", charts, [context.index[model.name] for model in drawn])
    views: dict[str, list[Block]] = {
        model.name: [_table(context, model, noun)] for model in models[: max(1, PAGE_ROWS // len(order))]
    }
    return Section(title, lead, [figure, Views("Model", views)])


def _weakest_first(model: Standing) -> Array:
    return np.argsort(model.per_class["f1"].value, kind="stable")


def _table(context: Context, model: Standing, noun: str) -> Table:
    result = context.result
    assert model.counts is not None
    metrics = [METRICS[key] for key in (*RATES, "average_precision") if key in model.per_class]
    has_counts = result.task != "multiclass"
    columns = [Column(noun.capitalize(), "name"), Column("Items")]
    columns += [Column(name, hint=f"{meaning}.") for name, meaning in COUNTS.items() if has_counts]
    columns += [Column(context.column(m).title, hint=MEANINGS.get(m.key, m.meaning)) for m in metrics]
    rows, sizes = [], result.class_sizes.tolist()
    for k in _weakest_first(model)[:PAGE_ROWS].tolist():
        counts = model.counts[:, k].tolist()
        cells = (
            [Cell(f"{count:,}") for count in (*counts, result.items * model.runs - sum(counts))] if has_counts else []
        )
        cells += [context.cell(m, model.per_class[m.key][k], sizes[k]) for m in metrics]
        cells[-1] = cells[-1]._replace(hint="") if cells[-1].hint.startswith("No interval") else cells[-1]
        rows.append(Row([Cell(Whole(context.classes[k])), Cell(f"{sizes[k]:,}"), *cells]))
    notes = [f"The page holds the weakest {PAGE_ROWS:,}, and the JSON and CSV hold all."] * (
        len(result.classes) > PAGE_ROWS
    )
    notes += ["A dash stands for no value: there is nothing to divide by."] * any(
        cell.text == "–" for row in rows for cell in row.cells
    )
    notes += [f"Counts are summed over {model.runs} runs, and rates are their means."] * (model.runs > 1)
    return Table(f"{model.name} by {noun}, lowest F1 first.", columns, rows, " ".join(notes), SHOWN)
