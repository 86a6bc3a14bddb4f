"""Precision, recall and F1 of each class."""

import numpy as np

from reportgen.content import changes
from reportgen.content.blocks import Beside, Block, Section, View, Views
from reportgen.content.charts import estimates_chart
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Figure
from reportgen.content.items import decision_cells, items_cell
from reportgen.content.table_blocks import Column, Row, Table
from reportgen.content.tables import change_column, estimate_cell, name_cell
from reportgen.content.text_blocks import Text
from reportgen.core.arrays import Array
from reportgen.core.metrics import METRICS
from reportgen.core.protocol.changes import Change
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.wording import listed

TABLE_ROWS = 3_000
PAGE_ROWS = 12_000  # Over all the models' tables.
ALL_DRAWN, WEAKEST_DRAWN = 20, 12
MEANINGS = {
    "precision": "The share of the items predicted as this class that belong to it.",
    "recall": "The share of the items of this class that are predicted as it.",
    "f1": METRICS["f1"].meaning,
    "average_precision": "The area under the precision-recall curve of this class against the rest.",
}
COUNTS = {"TP": "True positives.", "FP": "False positives.", "FN": "False negatives.", "TN": "True negatives."}
UNDECIDED = "Raw scores give no predicted class without a threshold."


def section(context: Context) -> Section | None:
    result = context.result
    models = [model for model in context.models if extremes(model)[0]]
    if not models:
        return None
    tabled = models[
        : max(1, int(PAGE_ROWS * result.settings.budget_share) // min(len(result.test_set.classes), TABLE_ROWS))
    ]
    cut = f"The page has this table for only the {len(tabled)} leading models. The JSON and CSV have all models."
    why = cut if len(tabled) < len(models) else "This model has no table here."
    # A column of changes takes the chart's room, and says more.
    has_chart = len(context.classes) > 2 and not context.baseline
    tables = context.by_model(tabled, lambda model: [_table(context, model)], why, "Model")
    body: Block = Beside([[tables], [_charts(context, models)]], [0.62, 0.38]) if has_chart else tables
    lead = context.by_model(models, lambda model: [_opening(context, model)])
    title = result.test_set.task.class_nouns[1].capitalize()
    return Section(title, [lead, body, *context.left_out(models, UNDECIDED)], letters_aside(context))


def letters_aside(context: Context) -> str:
    """Return a summary, which moves a section to the appendix, if classes are option letters and have subjects."""
    has_subjects = bool(context.suite or context.result.slices)
    return "by option letter" if context.test_set.has_option_letters and has_subjects else ""


def extremes(model: ModelResult) -> tuple[list[int], list[int]]:
    """Return the classes that share a model's lowest recall, and those that share its highest."""
    recall = model.per_class["recall"].value.round(12) if "recall" in model.per_class else np.full(1, np.nan)
    if np.isnan(recall).all():
        return [], []
    return np.flatnonzero(recall == np.nanmin(recall)).tolist(), np.flatnonzero(recall == np.nanmax(recall)).tolist()


def _changes(context: Context, model: ModelResult) -> dict[int, Change]:
    """Return a model's changes from the baseline by class, with the most serious loss first."""
    return {
        change.part: change for change in context.result.changes.get(model.name, ()) if isinstance(change.part, int)
    }


def _opening(context: Context, model: ModelResult) -> Block:
    if by_class := _changes(context, model):
        return changes.lead(context, context.name(model), list(by_class.values()), *context.test_set.task.class_nouns)
    return Text(_lead(context, model))


def _lead(context: Context, model: ModelResult) -> str:
    def amount(k: int) -> str:
        return context.amount(METRICS["recall"], model.per_class["recall"].value[k], context.smallest_class)

    def which(ks: list[int]) -> str:
        if len(ks) < 3:
            return listed(map(context.class_in_sentence, ks))
        return f"{len(ks):,} of the {context.count_classes(len(context.classes))}"

    low, high = extremes(model)
    if (positive := context.test_set.positive) is not None and context.synonyms and context.test_set.class_sizes.all():
        return (
            f"{context.name(model)} correctly classifies {amount(positive)} of {context.class_phrase(positive)} "
            f"(sensitivity) and {amount(1 - positive)} of {context.class_phrase(1 - positive)} (specificity)."
        )
    if low == high:
        return f"The recall of {context.name(model)} is {amount(low[0])} on every {context.class_noun} that has items."
    return (
        f"The recall of {context.name(model)} is lowest on {which(low)} ({amount(low[0])}). "
        f"It reaches {amount(high[0])} on {which(high)}."
    )


def _weakest(context: Context, f1: Array, most: int) -> list[int]:
    """Return the classes with the lowest F1, lowest first unless the classes are ordered."""
    chosen: list[int] = np.argsort(f1, kind="stable")[:most].tolist()
    return sorted(chosen) if context.test_set.metadata.is_ordinal else chosen


def _charts(context: Context, models: list[ModelResult]) -> Views:
    """Return the charts. The classes are in the order of the first model's table, whichever models are hidden."""
    classes = len(context.classes)
    chosen = _weakest(context, models[0].per_class["f1"].value, classes if classes <= ALL_DRAWN else WEAKEST_DRAWN)
    labels, views = [context.classes[k].label for k in chosen], []
    which = f"by {context.class_noun}"
    if len(chosen) < classes:
        which = f"on the {context.count_classes(len(chosen))} where {context.name(models[0])} has the lowest F1"
    for metric in (METRICS[key] for key in ("f1", "precision", "recall")):
        by_model = {context.name(model): [model.per_class[metric.key][k] for k in chosen] for model in models}
        chart = estimates_chart(f"class-{metric.key}", metric, labels, by_model)
        caption = f"{metric.title} {which}, with {context.confidence} confidence intervals."
        views.append(View([Figure(caption, [chart])], metric.title))
    return Views("tab", views, "Metric")


def _table(context: Context, model: ModelResult) -> Table:
    result, noun, name = context.result, context.class_noun, context.name(model)
    assert model.counts is not None
    metrics = [METRICS[key] for key in MEANINGS if key in model.per_class]
    has_counts, sizes = not result.test_set.task.ranks_classes, result.test_set.class_sizes.tolist()
    columns = [Column(noun.capitalize(), "name"), Column(result.test_set.task.counted_nouns[1].capitalize())]
    kinds = 3 if result.test_set.task.has_spans else 4  # Entities have no true negatives.
    columns += [Column(title, hint=meaning) for title, meaning in COUNTS.items() if has_counts][:kinds]
    columns += [Column(m.title if m.is_share else "AP", hint=MEANINGS[m.key], unit=m.unit) for m in metrics]
    f1 = model.per_class["f1"].value
    rows, order, by_class = [], _weakest(context, f1, TABLE_ROWS), _changes(context, model)
    if by_class:
        columns[2:2] = [
            replace(change_column(context), title=f"Change in {next(iter(by_class.values())).metric.phrase}"),
            changes.SIGNIFICANT,
        ]
        losses = [
            k for k, change in by_class.items() if changes.is_loss(change) and not result.test_set.metadata.is_ordinal
        ]
        order = list(dict.fromkeys([*losses, *order]))[:TABLE_ROWS]
    for k in order:
        counts = (model.counts[:, k] / model.runs).tolist()
        cells = [items_cell(context, sizes[k], ("is", k))]
        cells += changes.change_cells(context, name, by_class.get(k), context.smallest_class) if by_class else []
        cells += (
            decision_cells(context, name, k, [*counts, max(0, result.test_set.mass - sum(counts))][:kinds])
            if has_counts
            else []
        )
        rates = [
            estimate_cell(context, metric, model.per_class[metric.key][k], context.smallest_class) for metric in metrics
        ]
        rows.append(Row([name_cell(context.classes[k]), *cells, *rates], class_id=k))
    remarks = []
    if has_counts:
        remarks += [f"{title}: {meaning.lower()}" for title, meaning in COUNTS.items()][:kinds]
    if "average_precision" in model.per_class:
        remarks.append("AP is average precision.")
    if len(result.test_set.classes) > TABLE_ROWS:
        remarks.append(
            f"Only the {context.count_classes(TABLE_ROWS)} with the lowest F1 are listed. The JSON and CSV have all."
        )
    if any(np.isnan(model.per_class[metric.key].value).any() for metric in metrics):
        remarks.append(f"Undefined (–) where the {noun} has no true items, or was never predicted.")
    if by_class:
        remarks.append(f"Significance is corrected for testing {changes.tested_parts(context)} (Holm).")
        remarks.append("The intervals are not corrected.")
    if model.runs > 1:
        remarks.append(f"All values are means over {model.runs} {context.run_noun}s.")
    if 0 < len(by_class) < np.count_nonzero(result.test_set.class_sizes):
        remarks.append(f"Changes are given for the {context.count_classes(len(by_class))} that change most.")
    sorting = "Sorted by F1, lowest first."
    if any(map(changes.is_loss, by_class.values())):
        sorting = f"The largest drops in {next(iter(by_class.values())).metric.phrase} come first."
    sorting = "" if result.test_set.metadata.is_ordinal else f" {sorting}"
    caption = f"Metrics of {name} by {noun}, with {context.confidence} confidence intervals.{sorting}"
    return Table(caption, columns, rows, " ".join(remarks), order=sorting)
