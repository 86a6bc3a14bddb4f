"""How the report tells cross-fitted figures from in-sample ones, and the table that shows both."""

from reportgen.content.blocks import Block
from reportgen.content.context import Context
from reportgen.content.table_blocks import Cell, Column, Table
from reportgen.content.tables import NO_VALUE, estimate_cell, metric_column, model_table
from reportgen.content.text_blocks import Text
from reportgen.core.metrics import Metric
from reportgen.core.outcomes.thresholds import Goal
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.wording import listed

MOST_METRICS = 3
# The metrics that a rule optimizes or bounds, and then those that it trades off.
TUNED: dict[Goal, tuple[str, ...]] = {
    "max-f1": ("f1", "recall", "precision"),
    "cost": ("cost", "recall", "precision"),
    "recall": ("recall", "precision"),
    "precision": ("precision", "recall"),
    "fpr": ("specificity", "recall"),
}


def models_of(context: Context) -> list[ModelResult]:
    """Return the models whose metrics are cross-fitted."""
    return [model for model in context.result.models if model.decisions.in_sample]


def subject(context: Context, noun: str) -> str:
    """Return a plural noun, followed by the models that are cross-fitted unless all are."""
    models = models_of(context)
    names = listed((context.name(model).short for model in models), 3)
    return noun if len(models) == len(context.result.models) else f"{noun} of {names}"


def sentence(context: Context, noun: str) -> str:
    """Return a sentence that says that some figures are cross-fitted, or the empty text if none are."""
    if not models_of(context):
        return ""
    return (
        f"{subject(context, noun)} are cross-fitted: each item is classified with a threshold chosen on the "
        "other folds."
    )


def notes(context: Context, noun: str) -> list[Block]:
    return [Text(text, "note")] if (text := sentence(context, noun)) else []


def method(context: Context) -> str:
    """Return the sentences for the Methods section."""
    if not (models := models_of(context)):
        return ""
    first = models[0].thresholds[0]
    folds = f"{first.folds} random folds, stratified by class" + " with groups kept whole" * bool(
        context.test_set.groups
    )
    return (
        f"{subject(context, 'Predictions')} were cross-fitted in "
        f"{'the folds of the cross-validation' if models[0].decisions.has_own_folds else folds}: each item was "
        "classified with the threshold chosen on the other folds. The reported threshold was chosen on all items."
    )


def table(context: Context) -> Table | None:
    """Return each model's cross-fitted and in-sample values, side by side."""
    if not (models := models_of(context)):
        return None
    metrics = _metrics(context, models)

    def cells(model: ModelResult) -> list[Cell]:
        pairs = (
            (m, value) for m in metrics for value in (model.metrics[m.key].value, model.decisions.in_sample[m.key])
        )
        return [NO_VALUE if value is None else estimate_cell(context, m, Estimate(value)) for m, value in pairs]

    columns = [
        Column(f"{metric.title} ({kind})", hint=metric.meaning, unit=metric_column(metric).unit)
        for metric in metrics
        for kind in ("cross-fitted", "in-sample")
    ]
    note = (
        "Cross-fitted values estimate the performance on new items, and are the ones that the leaderboard reports. "
        "In-sample values apply the threshold to the items that it was chosen on, and tend to be optimistic."
    )
    both = model_table(context, "Cross-fitted and in-sample values.", models, columns, cells, note=note)
    return replace(both, name="in-sample")


def _metrics(context: Context, models: list[ModelResult]) -> list[Metric]:
    """Return the metrics that the rule tunes, and the ranking metric if its two values differ."""
    result = context.result
    assert result.settings.threshold is not None
    by_key = {metric.key: metric for metric in result.metrics}
    prefix = "macro_" * result.test_set.task.has_label_sets
    keys = (key if key == "cost" else prefix + key for key in TUNED[result.settings.threshold.goal])
    tuned = [by_key[key] for key in keys if key in by_key]
    differs = any(
        model.metrics[result.rank_by.key].value != model.decisions.in_sample[result.rank_by.key] for model in models
    )
    return list(dict.fromkeys([*tuned[:2], *[result.rank_by] * differs, *tuned[2:]]))[:MOST_METRICS]
