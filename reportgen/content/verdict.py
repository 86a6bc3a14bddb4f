"""The sentences that open a report: which model is best, and whether the difference is significant."""

from collections.abc import Sequence

from reportgen.content import changes, decisions, risks
from reportgen.content.blocks import Block, View, Views
from reportgen.content.context import Context, capitalized, superlative
from reportgen.content.figure_blocks import LEADERS
from reportgen.content.text_blocks import Verdict
from reportgen.core.metrics import METRICS
from reportgen.core.statistics.differences import POWER
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS, Comparison
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import replace
from reportgen.rounding import roughly
from reportgen.wording import listed, shortened


def verdicts(context: Context) -> Views:
    """Return the verdict on all models, and the verdicts on the best one or two that remain when others are hidden."""
    result, views = context.result, [View([verdict(context), *changes.sentences(context)])]
    if len(result.models) == 1:
        return Views("leaders", views)
    family = list(result.comparisons_on(result.rank_by).values())
    for comparison in family:
        a, b = context.model_results[comparison.a], context.model_results[comparison.b]
        if b.rank <= (ALL_PAIRS_MODELS if context.has_every_pair or not context.suite else LEADERS):
            tied = [] if comparison.is_significant else [b]
            pair_verdict = Verdict(
                f"Of the models shown, {_headline(context, a, tied, [b])}", _lead(context, comparison, len(family))
            )
            pair = [context.name(a), context.name(b)]
            views.append(
                View(_of_pair(context, a, b, pair_verdict), models=pair, is_tied=not comparison.is_significant)
            )
    views += [
        View([_with_decisions(context, m, _score_verdict(context, m))], models=[context.name(m)]) for m in result.models
    ]
    return Views("leaders", views)


def _of_pair(context: Context, a: ModelResult, b: ModelResult, base: Verdict) -> list[Block]:
    """Return the blocks for a pair of models. If one is the baseline, they describe the other's change."""
    others = [model for model in (a, b) if context.name(model) != context.baseline]
    if len(others) == 1 and (change := changes.verdict(context, context.name(others[0]), has_others=False)):
        return [_with_decisions(context, others[0], change), *changes.sentences(context, context.name(others[0]))]
    return [_with_decisions(context, a, base)]


def verdict(context: Context) -> Verdict:
    if context.candidate and (base := changes.verdict(context, context.candidate, has_others=True)):
        return _with_other_leaders(context, _with_decisions(context, context.models[0], base))
    return _with_other_leaders(context, _with_decisions(context, context.leader, _on_ranking(context)))


def _with_other_leaders(context: Context, base: Verdict) -> Verdict:
    """Add which model would lead by another of the harness's grades."""
    sentences = [base.detail]
    for other in context.result.other_leaders[:1]:
        values = (
            context.model_results[name].metrics[other.metric.key].value for name in (other.model, context.leader.name)
        )
        theirs, ours = (context.amount(other.metric, value or 0) for value in values)
        grade, name = shortened(other.metric.grade, 60), context.names[other.model]
        sentences.append(
            f"Graded by {grade}, {name} would be best, with {theirs} against {ours} for {context.name(context.leader)}."
        )
    return replace(base, detail=" ".join(filter(None, sentences)))


def _with_decisions(context: Context, model: ModelResult, base: Verdict) -> Verdict:
    """Add the counts and costs of the model's predictions, and for two classes its ROC AUC and calibration."""
    sentences = [base.detail, decisions.sentence(context, model)]
    if model.risks and (auc := model.metrics["roc_auc"].value) is not None:
        name, is_stated = context.name(model), context.result.rank_by.key == "roc_auc"
        sentences.append("" if is_stated else f"The ROC AUC of {name} is {context.number(METRICS['roc_auc'], auc)}.")
        sentences.append(risks.sentence(context, model))
    return replace(base, detail=" ".join(filter(None, sentences)))


def _on_ranking(context: Context) -> Verdict:
    result, leader, metric = context.result, context.leader, context.result.rank_by
    rivals = [model for model in result.models[1:] if model.metrics[metric.key].value is not None]
    if not rivals:
        return _alone(context)
    comparisons, tied = result.comparisons_on(metric), [model for model in rivals if model.tied_with_best]
    nearest = comparisons.get((leader.name, (tied or rivals)[0].name))
    if nearest is None:
        why = next(filter(None, (model.metrics[metric.key].reason for model in (leader, *rivals))), "")
        return Verdict(f"{_best(context, leader)}.", f"There is no significance test, because {why}.")
    sentences = [
        _lead(context, nearest, len(comparisons)),
        _sample_size_needed(context, nearest, list(comparisons.values())),
    ]
    lead = result.majority and result.majority.lead
    if lead and (lead.value * metric.sign <= 0 or lead.p_value >= 1 - result.settings.confidence):
        is_worse = lead.p_value < 1 - result.settings.confidence
        relation = "significantly worse" if is_worse else "not significantly better"
        sentences.append(f"{context.name(leader)} is {relation} than the majority baseline.")
    headline = _headline(context, leader, tied, rivals)
    if not tied and len(rivals) == len(result.models) - 1 > 1:
        headline = f"{_best(context, leader)}, and is significantly better than every other model."
    return Verdict(headline, " ".join(filter(None, sentences)))


def _best(context: Context, model: ModelResult) -> str:
    metric = context.result.rank_by
    return f"{context.name(model)} has the {superlative(metric)} {metric.phrase} ({_amount(context, model)})"


def _headline(context: Context, leader: ModelResult, tied: Sequence[ModelResult], rivals: Sequence[ModelResult]) -> str:
    """Return the verdict's first sentence. `tied` are the rivals that are not significantly worse than the best."""
    if equals := [model for model in tied if is_equal(context, leader, model)]:
        same = f"the same {context.result.rank_by.phrase} ({_amount(context, leader)})"
        return f"{_listed(context, [leader, *equals])} have {same}."
    if not tied:
        return f"{_best(context, leader)}, and is significantly better than {_listed(context, rivals)}."
    return f"{_best(context, leader)}, but {context.not_better_clause([context.name(model) for model in tied])}."


def is_equal(context: Context, a: ModelResult, b: ModelResult) -> bool:
    """Return whether two models have the same value of the ranking metric."""
    metric = context.result.rank_by
    first, second = (model.metrics[metric.key].value for model in (a, b))
    return first is not None and second is not None and abs(metric.merit(first) - metric.merit(second)) < 1e-12


def _listed(context: Context, models: Sequence[ModelResult]) -> str:
    return listed((context.name(model).short for model in models), 3)


def _amount(context: Context, model: ModelResult) -> str:
    metric = context.result.rank_by
    return context.amount(metric, model.metrics[metric.key].value or 0)


def _lead(context: Context, comparison: Comparison, family: int) -> str:
    gap, metric = comparison.difference, comparison.metric
    a, b = context.names[comparison.a], context.names[comparison.b]
    sentence = f"{capitalized(context.advantage(metric, a, b, gap.value, gap))}."
    if comparison.is_significant or gap.p_value >= 1 - context.result.settings.confidence:
        return sentence
    return f"{sentence} This difference is not significant after correcting for {family:,} comparisons."


def _sample_size_needed(context: Context, comparison: Comparison, family: Sequence[Comparison]) -> str:
    """Return a sentence on how much more data would show a difference that is not significant."""
    if comparison.is_significant or context.test_set.cross_validation or abs(comparison.difference.value) < 1e-12:
        return ""
    if any(context.model_results[name].runs > 1 for name in (comparison.a, comparison.b)):
        return "" if context.suite else "Detecting a difference of this size may need more runs as well as more items."
    alpha = (1 - context.result.settings.confidence) / sum(not other.is_significant for other in family)
    needed = comparison.difference.items_needed(context.test_set.items, 1 - alpha)
    noun = context.row_noun
    if not needed:
        return ""
    size = f"about {roughly(needed)} test {noun}s"
    return f"Detecting a difference of this size with {POWER:.0%} power would need {size}."


def _score_verdict(context: Context, model: ModelResult) -> Verdict:
    metric, name = context.result.rank_by, context.name(model)
    estimate = model.metrics[metric.key]
    if estimate.value is None:
        return Verdict(f"The {metric.phrase} of {name} is undefined.", f"The reason is that {estimate.reason}.")
    return Verdict(
        f"The {metric.phrase} of {name} is {_amount(context, model)}.", context.interval_sentence(metric, estimate)
    )


def _alone(context: Context) -> Verdict:
    """Return the verdict on a single model, which is compared with the majority baseline."""
    result, base = context.result, _score_verdict(context, context.leader)
    metric, majority = result.rank_by, result.majority
    if majority is None or (floor := majority.metrics[metric.key]) is None:
        return base
    lead, against = majority.lead, "the majority baseline"
    if lead is None:
        ending = ""
    elif lead.p_value >= 1 - result.settings.confidence:
        ending = f", which is not significantly different from {against}"
    else:
        ending = f", which is significantly {'better' if lead.value * metric.sign > 0 else 'worse'} than {against}"
    always = f"Always predicting {shortened(context.label(majority.label), 60)} gives {context.amount(metric, floor)}."
    return Verdict(f"{base.headline.removesuffix('.')}{ending}.", f"{base.detail} {always}")
