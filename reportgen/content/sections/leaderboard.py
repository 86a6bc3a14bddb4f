"""The table on the first screen."""

from collections.abc import Sequence

from reportgen.abbreviation import abbreviations
from reportgen.content import cross_fitting, decisions, leakage
from reportgen.content.blocks import Section
from reportgen.content.charts import metric_axis
from reportgen.content.context import Context
from reportgen.content.folds import design_phrase
from reportgen.content.sections.classes import extremes
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import (
    BASELINE,
    NO_VALUE,
    change_column,
    count_cell,
    estimate_cell,
    fact_columns,
    gap_cell,
    metric_cells,
    metric_column,
    missing_note,
    model_cell,
    share_cell,
    shared_ranks,
)
from reportgen.content.verdict import is_equal
from reportgen.core.metrics import METRICS
from reportgen.core.summaries.model_result import Abstention, ModelResult
from reportgen.records import replace
from reportgen.wording import counted, shortened

NAME_LETTERS = 100  # Names stand longer here than anywhere else.
Part = tuple[Column, Sequence[Cell], Cell]  # A column, the models' cells, and the majority baseline's.


def section(context: Context) -> Section:
    tables = [table(context), decisions.table(context), *decisions.further_tables(context)]
    return Section("Leaderboard", list(filter(None, tables)))


def table(context: Context, *, mentions_holm: bool = True) -> Table:
    result, models = context.result, context.result.models
    parts = [*_identities(context), *_metrics(context), *_extras(context)]
    by_model = dict(zip(context.names, zip(*(cells for _, cells, _ in parts), strict=True), strict=True))
    rows = [
        Row(by_model[model.name], context.name(model), is_tied=model.tied_with_best and model is not context.leader)
        for model in context.in_order(models)
    ]
    if result.majority:
        rows.append(Row([cell for _, _, cell in parts], is_reference=True))
    items = f"{counted(result.test_set.items, context.row_noun)} {context.weighted}".rstrip()
    items += f" in {design}" if (design := design_phrase(result.test_set)) else ""
    caption = (
        f"Models ranked by {result.rank_by.phrase} on {items}, with {context.confidence} confidence intervals (CI)."
    )
    if any(model.runs > 1 and not model.folds for model in models):
        caption += " SD: standard deviation over runs."
    if result.test_set.grades:
        caption += f" Accuracy is the evaluation harness's {shortened(result.test_set.grades[0], 60)}."
    if result.settings.threshold is None and any(model.thresholds for model in models):
        caption += " The threshold on probabilities is 0.5."
    if (pairs := len(result.comparisons_on(result.rank_by))) > 1 and mentions_holm:
        caption += f" Significance is corrected for {pairs:,} comparisons (Holm)."
    if cross_fitting.models_of(context):
        caption += f" {cross_fitting.subject(context, 'The decisions')} are cross-fitted."
    note = f"{missing_note(context, result.headline)} {_few_runs_note(context)}".strip()
    return Table(caption, [column for column, _, _ in parts], rows, note, shown=10)


def _few_runs_note(context: Context) -> str:
    """Explain a difference that is not significant although the two models' intervals do not overlap."""
    key, leader = context.result.rank_by.key, context.leader
    best = leader.metrics[key]
    for model in context.result.models[1:]:
        estimate, runs = model.metrics[key], max(model.runs, leader.runs)
        if estimate.low is None or estimate.high is None or best.low is None or best.high is None:
            continue
        if (
            model.tied_with_best
            and runs > 1
            and not model.folds
            and (estimate.high < best.low or best.high < estimate.low)
        ):
            return (
                f"{context.name(leader)} and {context.name(model)} do not differ significantly, although their "
                f"intervals do not overlap. With only {runs} runs, the test has low power."
            )
    return ""


def _identities(context: Context) -> list[Part]:
    result, metric = context.result, context.result.rank_by
    texts, names = abbreviations(context.names, NAME_LETTERS), []
    for model in result.models:
        spread = model.metrics[metric.key].spread
        runs = "" if spread is None or model.folds else f"{model.runs} runs, SD {context.number(metric, spread)}"
        names.append(model_cell(context.name(model))._replace(text=texts[model.name], aside=runs))
    label = shortened(context.shortened(result.majority.label), 24) if result.majority else ""
    always = f"always predicts “{label}”" if label else "always predicts no label"
    ranks = shared_ranks([model.metrics[metric.key].value for model in result.models])
    return [(Column("#"), ranks, Cell()), (Column("Model", "name"), names, Cell("Majority baseline", aside=always))]


def _metrics(context: Context) -> list[Part]:
    """Return the metrics' columns.

    The ranking metric is followed by its plot, and by the difference from the baseline or else from the best model.
    """
    result, models, parts = context.result, context.result.models, []
    for metric in result.headline:
        floor = result.majority.metrics[metric.key] if result.majority else None
        below = Cell() if floor is None else Cell(context.number(metric, floor), metric.scale * floor)
        column = replace(metric_column(metric), keeps_intervals=metric == result.rank_by)
        parts.append((column, metric_cells(context, metric, models), below))
        if metric == result.rank_by:
            estimates = [model.metrics[metric.key] for model in models]
            cells = [estimate_cell(context, metric, estimate) for estimate in estimates]
            strips = [
                Cell("", c.value, ends=c.ends, model=name)
                for c, name in zip(cells, context.names.values(), strict=True)
            ]
            parts.append((Column("", "strip", axis=metric_axis(metric, estimates)), strips, Cell()))
        if metric == result.rank_by and context.baseline:
            parts.append((change_column(context), [_change(context, model) for model in models], Cell()))
        elif metric == result.rank_by and len(models) > 1:
            tested = {b for a, b in result.comparisons_on(metric) if a == context.leader.name}
            gaps = [_gap(context, model, is_tested=model.name in tested) for model in models]
            parts.append((Column("Difference from best", "text", refers_to=context.name(context.leader)), gaps, Cell()))
        if metric == result.rank_by and (unshared := leakage.leaderboard_column(context)):
            parts.append((*unshared, Cell()))
    return list(parts)


def _change(context: Context, model: ModelResult) -> Cell:
    metric = context.result.rank_by
    is_baseline = context.name(model) == context.baseline
    return BASELINE if is_baseline else gap_cell(context, metric, model.change.get(metric.key))


def _gap(context: Context, model: ModelResult, *, is_tested: bool) -> Cell:
    metric, leader = context.result.rank_by, context.leader
    value, best = (compared.metrics[metric.key].value for compared in (model, leader))
    if value is None or best is None:
        return NO_VALUE
    if is_equal(context, leader, model):
        is_shared = is_equal(context, leader, context.result.models[1])
        return Cell(value=0, badge="equal best" if is_shared else "best", tone="good")
    gap = metric.sign * (metric.merit(value) - metric.merit(best))
    cell = Cell(context.gap(metric, gap), metric.scale * gap)
    if not model.tied_with_best:
        return cell._replace(aside="significantly worse")
    return cell._replace(badge="not significant" if is_tested else "no test", tone="good")


def _extras(context: Context) -> list[Part]:
    """Return columns for unanswered items or, if there is room, the lowest recall, and then for the user's facts."""
    result, models = context.result, context.result.models
    facts: list[Part] = [(column, cells, Cell()) for column, cells in fact_columns(context, list(context.names))]
    if any(model.abstention for model in models):
        return [*_abstentions(context), *facts]
    has_room = len(result.headline) + len(facts) < 5 and max(map(len, context.names)) < 20
    if len(result.test_set.classes) < 3 or context.test_set.has_option_letters or not has_room:
        return facts
    column = Column(
        f"Recall of worst {context.class_noun}", "number", "The recall of the class with the lowest recall.", "%"
    )
    return [(column, [_weakest(context, model) for model in models], Cell()), *facts]


def _abstentions(context: Context) -> list[Part]:
    accuracy = METRICS["accuracy"]
    abstentions = [model.abstention or Abstention(0, model.metrics[accuracy.key]) for model in context.result.models]
    answered = Column("Accuracy if answered", hint="Accuracy on the items that the model answers.", unit="%")
    return [
        (
            Column("No answer", hint="Items that the model leaves unanswered."),
            [count_cell(abstention.missing) for abstention in abstentions],
            Cell(),
        ),
        (answered, [estimate_cell(context, accuracy, abstention.accuracy) for abstention in abstentions], Cell()),
    ]


def _weakest(context: Context, model: ModelResult) -> Cell:
    weakest, _ = extremes(model)
    if not weakest:
        return NO_VALUE
    k = weakest[0]
    which = (
        f"{context.count_classes(len(weakest))} tied" if len(weakest) > 1 else context.label(context.classes[k].label)
    )
    return share_cell(model.per_class["recall"].value[k], context.smallest_class)._replace(aside=which)
