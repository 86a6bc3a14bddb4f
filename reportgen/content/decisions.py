"""The outcome of a threshold or a cost: flagged items, true and false positives, and the total cost."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.content import cross_fitting, periods
from reportgen.content.context import Context, capitalized
from reportgen.content.items import decision_cells, items_cell
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import (
    BASELINE,
    NO_VALUE,
    count_cell,
    estimate_cell,
    metric_column,
    model_cell,
    share_cell,
    with_best,
)
from reportgen.core.metrics import METRICS
from reportgen.core.outcomes.thresholds import ThresholdRule
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.rounding import count, exact, percent
from reportgen.wording import counted, listed, shortened

THRESHOLD = Column("Threshold", hint="An item is flagged when its score exceeds this.")
COUNTS = [
    Column("Flagged", hint="Items that are predicted as positive."),
    Column("TP", hint="True positives: positive items that are flagged."),
    Column("FN", hint="False negatives: positive items that are not flagged."),
    Column("FP", hint="False positives (false alarms): negative items that are flagged."),
]

RECALL_BY_COST = "“Recall by cost” weights each positive by the cost of missing it."
ABBREVIATIONS = "TP: true positives. FN: false negatives. FP: false positives."


class FlaggedCounts(NamedTuple):
    """A model's true positives, false positives and false negatives, as means over its runs."""

    tp: float
    fp: float
    fn: float


def has_counts(context: Context) -> bool:
    """Return whether binary models make decisions, and a threshold, a cost or net benefit was asked for."""
    result = context.result
    is_asked = bool(result.settings.threshold or result.test_set.metadata.costs) or context.asks_for("net_benefit")
    return (
        is_asked and result.test_set.positive is not None and any(model.counts is not None for model in result.models)
    )


def _flagged_counts(context: Context, model: ModelResult) -> FlaggedCounts | None:
    if model.counts is None or not has_counts(context):
        return None
    return FlaggedCounts(*(model.counts[:, context.test_set.positive] / model.runs).tolist())


def _total(context: Context, model: ModelResult) -> Estimate:
    cost = model.metrics.get("cost", Estimate(None))
    value, low, high = (end and end * context.test_set.mass for end in (cost.value, cost.low, cost.high))
    return Estimate(value, low, high)


def _money(context: Context, value: float) -> str:
    return "−" * (value < 0) + context.test_set.metadata.currency + count(abs(value))


def sentence(context: Context, model: ModelResult) -> str:
    """Return sentences for the verdict, which has just named the model. They are empty if nothing was asked for."""
    return " ".join(filter(None, [_outcome(context, model), _saving(context, model), _to_deploy(context, model)]))


def _outcome(context: Context, model: ModelResult) -> str:
    flagged_counts, total = _flagged_counts(context, model), _total(context, model).value
    if flagged_counts is None:
        return "" if total is None else f"The total cost of {context.name(model)} is {_money(context, total)}."
    tp, fp, fn = flagged_counts
    name, condition = context.name(model), ""
    if model.decisions.in_sample:
        condition = "With cross-fitted thresholds, "
    elif model.thresholds and (period := periods.name_of(context)):
        condition = f"Within the capacity per {period}, "
    elif len(thresholds := _thresholds(model)) == 1:
        condition = f"At threshold {exact(thresholds[0])}, "
    found = f"{count(tp)} of the {context.of_positive(counted(tp + fn, 'positive'))}"
    flagged = f"{count(tp + fp)} of {counted(context.test_set.mass, 'item')}" + " on average" * (model.runs > 1)
    sentences = [f"{condition}{name} flags {flagged}, including {found}."]
    if (share := model.decisions.avoided_cost_share) is not None:
        column = shortened(context.test_set.metadata.amount_column, 40)
        sentences += [
            f"{capitalized(context.test_set.metadata.costs or '')}.",
            f"The {count(tp)} true positives account for {percent(share)}% of the total “{column}” of all positives.",
        ]
    if (plain := _plain_benefits(context)) and (net_benefit := model.metrics["net_benefit"].value) is not None:
        benefit, _, every = (context.number(METRICS["net_benefit"], value) for value in (net_benefit, *plain))
        sentences.append(
            f"The net benefit is {benefit}, compared with 0 for treating none and {every} for treating all."
        )
    if total is not None:
        others = dict(zip(("none", "all"), context.test_set.trivial_totals, strict=True))
        if (rule := context.result.settings.threshold) and rule.capacity:
            del others["all"]  # The capacity does not allow it.
        compared = " and ".join(f"{_money(context, cost)} for flagging {which}" for which, cost in others.items())
        ending = f", so {name} saves nothing" * (total >= min(others.values()) * (1 - 1e-12))
        sentences.append(f"The total cost is {_money(context, total)}, compared with {compared}{ending}.")
    return " ".join(sentences)


def _saving(context: Context, model: ModelResult) -> str:
    saving = context.result.saving(model)
    if saving is None or not saving.value:
        return ""
    side, interval = 1 if saving.value > 0 else -1, ""
    if saving.low is not None and saving.high is not None:
        low, high = (_money(context, end) for end in sorted((side * saving.low, side * saving.high)))
        interval = f" ({context.confidence} CI {low} to {high})"
    size = _money(context, abs(saving.value))
    verb = f"saves {size} compared with" if side > 0 else f"costs {size} more than"
    return f"In total, {context.name(model)} {verb} {context.baseline}{interval}."


def _to_deploy(context: Context, model: ModelResult) -> str:
    if not model.decisions.in_sample:
        return ""
    if context.test_set.positive is None:
        return f"The metrics of {context.name(model)} are cross-fitted."
    if model.runs > 1:
        return ""
    capacity = f", subject to the capacity per {period}" if (period := periods.name_of(context)) else ""
    return f"The threshold to deploy, chosen on all items, is {exact(_thresholds(model)[0])}{capacity}."


def _plain_benefits(context: Context) -> list[float]:
    """Return the net benefits of treating none and all, if they are asked for and the models share a threshold."""
    result = context.result
    valued = [model for model in result.models if model.metrics.get("net_benefit", Estimate(None)).value is not None]
    thresholds = {float(threshold.values[0]) for model in valued for threshold in model.thresholds}
    if not context.asks_for("net_benefit") or len(thresholds) != 1:
        return []
    (threshold,), test_set = thresholds, context.test_set
    prevalence = float(test_set.class_sizes[test_set.positive]) / test_set.mass
    return [0, prevalence - (1 - prevalence) * threshold / (1 - threshold)]


def _thresholds(model: ModelResult) -> list[float]:
    """Return the distinct thresholds of a model's runs, in ascending order.

    A single run's threshold has the fewest digits that give the same predictions.
    """
    if model.runs == 1 and model.curves and (index := model.curves[0].in_use) is not None:
        return [float(model.curves[0].thresholds[index])]
    return sorted({float(threshold.values[0]) for threshold in model.thresholds})


def table(context: Context) -> Table | None:
    """Return the table of counts and costs, with rows for flagging none and all, or for the majority baseline."""
    result, models = context.result, context.in_order(context.result.models)
    verb = "Flag" if result.test_set.trivial_totals else "Treat"  # Decision curve analysis speaks of treating.
    references = [f"{verb} none", f"{verb} all"] if result.test_set.trivial_totals or _plain_benefits(context) else []
    floor = result.majority.metrics.get("cost") if result.majority and not references else None
    references += [] if floor is None else ["Majority baseline"]
    parts = _counts(context, models) if has_counts(context) else []
    if any(model.decisions.avoided_cost_share is not None for model in models):
        shares = [*(model.decisions.avoided_cost_share for model in models), 0, 1]
        parts.append((Column("Recall by cost", hint=RECALL_BY_COST, unit="%"), list(map(share_cell, shares))))
    if any(_total(context, model).value is not None for model in models):
        totals = with_best([_total_cell(_total(context, model)) for model in models], METRICS["cost"])
        plain = result.test_set.trivial_totals if floor is None else [floor * result.test_set.mass]
        parts.append((Column("Total cost", unit=result.test_set.metadata.currency), [*totals, *map(count_cell, plain)]))
        parts += _savings(context, models, len(references))
    if not parts:
        return None
    names = [*(model_cell(context.name(model)) for model in models), *map(Cell, references)]
    rows = [
        Row([name, *(cells[index] for _, cells in parts)], name.model, is_reference=name.model is None)
        for index, name in enumerate(names)
    ]
    costs = context.test_set.metadata.costs
    caption = "The results of each model's predictions." + (f" {capitalized(costs)}." if costs else "")
    return Table(caption, [Column("Model", "name"), *(column for column, _ in parts)], rows, _note(context), shown=10)


def further_tables(context: Context) -> list[Table]:
    """Return the tables that follow the main one: in-sample values, and counts by period."""
    return [further for further in (cross_fitting.table(context), periods.table(context)) if further]


def _savings(context: Context, models: Sequence[ModelResult], references: int) -> list[tuple[Column, list[Cell]]]:
    """Return the column of savings against the baseline, if there is one."""
    savings = [context.result.saving(model) for model in models]
    if not any(savings):
        return []
    cells = [
        BASELINE if context.name(model) == context.baseline else _total_cell(saving or Estimate(None))
        for model, saving in zip(models, savings, strict=True)
    ]
    hint = f"The total cost of {context.baseline} minus each model's, with its {context.confidence} CI."
    column = Column("Saving", hint=hint, unit=context.test_set.metadata.currency, keeps_intervals=True)
    return [(column, [*cells, *[Cell()] * references])]


def _counts(context: Context, models: Sequence[ModelResult]) -> list[tuple[Column, list[Cell]]]:
    """Return the columns of counts and rates.

    Each has a cell for each model, for flagging none and for flagging all.
    """
    result = context.result
    positives = result.test_set.class_sizes[result.test_set.positive].item()
    plain = FlaggedCounts(0, 0, positives), FlaggedCounts(positives, result.test_set.mass - positives, 0)
    model_counts = [*(_flagged_counts(context, model) for model in models), *plain]
    counts = [
        (outcome.tp + outcome.fp, outcome.tp, outcome.fn, outcome.fp) if outcome else [None] * 4
        for outcome in model_counts
    ]
    columns = [
        [NO_VALUE if size is None else count_cell(size) for size in sizes] for sizes in zip(*counts, strict=True)
    ]
    for index, (model, outcome) in enumerate(zip(models, model_counts, strict=False)):
        if outcome and result.test_set.positive is not None:
            name = context.name(model)
            columns[0][index] = items_cell(
                context, outcome.tp + outcome.fp, ("says", name, result.test_set.positive), runs=model.runs
            )
            columns[1][index], columns[3][index], columns[2][index] = decision_cells(
                context, name, result.test_set.positive, outcome
            )
    thresholds = [_threshold_cell(context, model) for model in models]
    headings = [THRESHOLD, *(replace(column, title=context.of_positive(column.title)) for column in COUNTS)]
    parts = list(zip(headings, [[*thresholds, Cell(), Cell()], *columns], strict=True))
    of_plain: dict[str, Sequence[float | None]] = {
        "precision": [None, positives / result.test_set.mass],
        "recall": [0, 1],
        "net_benefit": _plain_benefits(context),
    }
    for metric in (metric for metric in result.metrics if of_plain.get(metric.key)):
        values = [*(model.metrics[metric.key].value for model in models), *of_plain[metric.key]]
        cells = [NO_VALUE if value is None else estimate_cell(context, metric, Estimate(value)) for value in values]
        parts.append((metric_column(metric), cells))
    return parts


def _threshold_cell(context: Context, model: ModelResult) -> Cell:
    thresholds, rule = _thresholds(model), context.result.settings.threshold
    if thresholds and rule and not rule.has_one_value:
        return Cell(f"per {periods.name_of(context)}")
    if len(thresholds) > 1:
        return Cell(f"{thresholds[0]:.3g} to {thresholds[-1]:.3g}")
    return (
        Cell(exact(thresholds[0]), thresholds[0])
        if thresholds
        else Cell("–", hint="The model has no scores, so its own predictions are used.")
    )


def _total_cell(total: Estimate) -> Cell:
    if total.value is None or total.low is None or total.high is None:
        return NO_VALUE if total.value is None else count_cell(total.value)
    interval = f"{count(total.low)}{' to ' if total.low < 0 else '–'}{count(total.high)}"
    return Cell(count(total.value), total.value, interval, (total.low, total.high))


def origin(context: Context) -> str:
    """Return a sentence on where the thresholds come from, if a rule gave them."""
    rule, models = context.result.settings.threshold, context.result.models
    if rule is None or rule.goal == "fixed":
        return ""
    sources = listed(dict.fromkeys(t.chosen_on for model in models for t in model.thresholds if t.chosen_on))
    text = f"Thresholds were chosen on {f'the {sources} split' if sources else 'each split'} to {_aim(rule)}."
    if rule.period and rule.uses_labels:
        text += f" The threshold is raised for any {periods.name_of(context)} in which it would exceed the capacity."
    return text


def _aim(rule: ThresholdRule) -> str:
    """Complete "Thresholds were chosen to …"."""
    number = rule.numbers[0] if rule.numbers else 0
    aim = {
        "max-f1": "give the highest F1",
        "cost": "give the lowest cost",
        "recall": f"give a recall of at least {100 * number:g}%",
        "precision": f"give a precision of at least {100 * number:g}%",
        "fpr": f"give a false positive rate of at most {100 * number:g}%",
        "top": f"flag at most {counted(number, 'item')}",
        "top-share": f"flag at most {100 * number:g}% of the items",
    }[rule.goal]
    if rule.limit:
        return f"{aim}, and to {_aim(rule.limit)}"
    return aim + f" per {shortened(rule.period, 40)}" * bool(rule.period)


def scale_of_thresholds(context: Context) -> str:
    """Return a sentence that says what thresholds are compared with, if some models' scores are logits."""
    function = "sigmoid" if context.test_set.task.has_label_sets else "softmax or sigmoid"
    has_logits = any(model.has_logits for model in context.result.models)
    return f"Thresholds apply to probabilities, computed from the logits by a {function}." * has_logits


def _note(context: Context) -> str:
    result = context.result
    could_tune = bool(result.test_set.trivial_totals) and any(model.curves for model in result.models)
    remarks = [
        ABBREVIATIONS * has_counts(context),
        "Counts are weighted." * (bool(result.test_set.metadata.weight_column) and has_counts(context)),
        RECALL_BY_COST * any(model.decisions.avoided_cost_share is not None for model in result.models),
        origin(context),
        scale_of_thresholds(context),
        cross_fitting.sentence(context, "The counts and rates"),
        "The thresholds were not tuned to these costs." * (could_tune and not result.settings.threshold),
        f"Counts are for {counted(result.test_set.mass, 'item')} at the stated prevalence."
        * bool(result.test_set.metadata.prevalence),
        f"Counts are means over {context.run_noun}s." * any(model.runs > 1 for model in result.models),
    ]
    return " ".join(filter(None, remarks))
