"""Precision, recall and F1 of each class."""

import numpy as np

from reportgen.content.abbreviation import Whole
from reportgen.content.blocks import Cell, Column, Row, Section, Table, Views
from reportgen.content.context import Context, figure_of
from reportgen.content.numbers import percent
from reportgen.core.arrays import Array
from reportgen.core.formulas import RATES
from reportgen.core.metrics import METRICS
from reportgen.core.summaries.standing import Standing

PAGE_ROWS = 3_000  # Over all the models' tables.
SHOWN = 12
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
        f"The recall of {models[0].name} runs from {percent(recall[low])}% on {context.spoken(low)} "
        f"to {percent(recall[high])}% on {context.spoken(high)}."
    )
    if recall[low] == recall[high]:
        lead = f"The recall of {models[0].name} is {percent(recall[low])}% on every {noun}."
    chosen = order[:SHOWN].tolist()
    names, charts = [context.classes[k] for k in chosen], []
    for key in RATES:
        by_model = {model.name: [model.per_class[key][k] for k in chosen] for model in models}
        charts.append(context.dot_chart(f"class-{key}", METRICS[key], names, by_model))
    which = (
        f"The {len(chosen)} {title.lower()} with the lowest F1" if len(chosen) < len(order) else f"Each {noun}, by F1"
    )
    figure = figure_of(f"{which} for {models[0].name}, with {context.level} intervals.", *charts)
    tabled = models[: max(1, PAGE_ROWS // len(order))]
    return Section(title, lead, [figure, Views("Model", {own.name: [_table(context, own, noun)] for own in tabled})])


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
    remarks = []
    if len(result.classes) > PAGE_ROWS:
        remarks.append(f"The weakest {PAGE_ROWS:,} are listed, and the JSON and CSV hold all.")
    if any(cell.text == "–" for row in rows for cell in row.cells):
        remarks.append("A dash stands for no value: there is nothing to divide by.")
    if model.runs > 1:
        remarks.append(f"Counts are summed over {model.runs} runs, and rates are their means.")
    return Table(f"{model.name} by {noun}, lowest F1 first.", columns, rows, " ".join(remarks), SHOWN)
