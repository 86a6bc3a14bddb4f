"""The sentences that open a suite's report: which model is best here, and whether that holds on new data sets."""

from reportgen.content import changes
from reportgen.content.blocks import View, Views
from reportgen.content.context import SuiteContext, superlative
from reportgen.content.text_blocks import Sentence, Verdict
from reportgen.core.statistics.ranks import datasets_needed
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS
from reportgen.core.summaries.overview import SuiteComparison, SuiteRank
from reportgen.records import replace
from reportgen.wording import counted


def verdicts(context: SuiteContext) -> Views:
    """Return the verdict on all models, and the verdicts on the best one or two that remain when others are hidden."""
    ranking, views = context.result.overviews[0], [View([verdict(context), *losses(context)])]
    leaders = {model.name: model for model in ranking.complete[:ALL_PAIRS_MODELS]}
    for (a, b), comparison in ranking.comparisons.items():
        if b in leaders:
            pair_verdict = _of_pair(
                context, leaders[a], comparison, [b] * (not comparison.is_significant), "Of the models shown, "
            )
            if context.result.settings.baseline in (a, b):
                pair_verdict = (
                    _of_change(context, b if a == context.result.settings.baseline else a, has_others=False)
                    or pair_verdict
                )
            views.append(
                View([pair_verdict], models=[context.names[a], context.names[b]], is_tied=not comparison.is_significant)
            )
    views += [View([_alone(context, model)], models=[context.names[model.name]]) for model in ranking.models]
    return Views("leaders", views)


def verdict(context: SuiteContext) -> Verdict:
    ranking = context.result.overviews[0]
    if not ranking.complete:
        return Verdict(
            "No model has a value on every data set, so none has a mean.", "The table shows the available results."
        )
    if context.candidate and (change := _of_change(context, context.candidate.whole, has_others=True)):
        return change
    leader, *rivals = ranking.complete
    if not rivals:
        alone, is_only = _alone(context, leader), len(ranking.models) > 1
        only = "Only this model has a value on every data set, so it is not compared with the others."
        return replace(alone, further=only * is_only)
    tied = [model.name for model in rivals if model.tied_with_best]
    opening = f"Of the {len(ranking.complete)} models that have every data set, " * (ranking.complete != ranking.models)
    return _of_pair(context, leader, ranking.comparisons[leader.name, (tied or [rivals[0].name])[0]], tied, opening)


def _of_change(context: SuiteContext, model: str, *, has_others: bool) -> Verdict | None:
    """Return the verdict on a model against the baseline, or None if their means are missing or cannot be tested."""
    ranking, baseline = context.result.overviews[0], context.result.settings.baseline or ""
    comparisons = {m.name: other for m in ranking.complete if (other := ranking.comparison(m.name, baseline))}
    if (comparison := comparisons.pop(model, None)) is None or comparison.difference is None:
        return None
    metric = ranking.mean_metric
    means = {m.name: context.amount(metric, m.mean.value or 0) for m in ranking.complete}
    directions = {
        other.a: other.is_significant * (1 if other.lead * metric.sign > 0 else -1)
        for other in comparisons.values()
        if has_others
    }
    detail = (
        f"On {these_datasets(context)}, the mean is {means[model]} for {context.names[model]} and "
        f"{means[baseline]} for {context.baseline}. "
        f"{changes.about_others(context, directions)}"
    )
    headline = changes.headline(
        context, context.names[model], metric, comparison.difference, is_significant=comparison.is_significant
    )
    return Verdict(headline, detail.strip(), on_others(context, comparison))


def losses(context: SuiteContext) -> list[Sentence]:
    """Return the candidate's most serious losses by data set: significant ones by size, then others by p-value."""
    if context.candidate is None or _of_change(context, context.candidate.whole, has_others=False) is None:
        return []
    ranking = context.result.overviews[0]
    sign, changed = ranking.metric.sign, context.result.changes_of(context.candidate.whole)
    lost = [(name, gap, is_significant) for name, (gap, is_significant) in changed.items() if sign * gap.value < -1e-12]
    lost.sort(key=lambda loss: (0, sign * loss[1].value) if loss[2] else (1, loss[1].p_value))
    sentences = []
    for name, gap, is_significant in lost[: changes.LOSSES]:
        size, ends = context.points(ranking.metrics[name], gap.value), context.ends(ranking.metrics[name], gap, -sign)
        clause = f"{context.candidate} is {size} worse on {context.datasets[name]} ({context.confidence} CI {ends})"
        sentences.append(Sentence([clause, f", which is {'' if is_significant else 'not '}significant."], "finding"))
    return sentences


def _mean(context: SuiteContext, model: SuiteRank) -> str:
    metric = context.result.overviews[0].metric
    return f"a mean {metric.phrase} of {context.amount(metric, model.mean.value or 0)}"


def these_datasets(context: SuiteContext) -> str:
    return f"these {len(context.datasets):,} data sets" if len(context.datasets) > 1 else "this data set"


def _alone(context: SuiteContext, model: SuiteRank) -> Verdict:
    metric, name, mean = context.result.overviews[0].metric, context.names[model.name], model.mean
    if mean.value is None:
        return Verdict(f"{name} has no mean {metric.phrase}.", f"The reason is that {mean.reason}.")
    detail = context.interval_sentence(metric, mean, f"On {these_datasets(context)}, the")
    return Verdict(f"{name} has {_mean(context, model)}.", detail)


def _of_pair(
    context: SuiteContext, leader: SuiteRank, comparison: SuiteComparison, tied: list[str], opening: str = ""
) -> Verdict:
    """Return the verdict on two models. `tied` are the models that are not significantly worse than the best."""
    a, b, mean = context.names[comparison.a], context.names[comparison.b], _mean(context, leader)
    clause = context.not_better_clause([context.names[name] for name in tied])
    metric = context.result.overviews[0].metric
    best = f"{a} has the {superlative(metric)} mean {metric.phrase} ({context.amount(metric, leader.mean.value or 0)})"
    if abs(comparison.lead) < 1e-12:
        headline = f"{a} and {b} both have {mean}."
    elif comparison.difference is None:
        headline = f"{best}."
    elif tied:
        headline = f"{best}, but {clause}."
    else:
        headline = f"{best}, and is significantly better than {b}."
    return Verdict(opening + headline, _on_these(context, comparison), on_others(context, comparison))


def _on_these(context: SuiteContext, comparison: SuiteComparison) -> str:
    metric, gap = context.result.overviews[0].mean_metric, comparison.difference
    a, b = context.names[comparison.a], context.names[comparison.b]
    size = f"On {these_datasets(context)}, {context.advantage(metric, a, b, comparison.lead, gap)}"
    if gap is None:
        return f"{size}. There is no significance test."
    is_among_many = not comparison.is_significant and gap.p_value < 1 - context.result.settings.confidence
    chance = (
        f", which is not significant after correcting for {len(context.result.overviews[0].comparisons):,} comparisons"
        * is_among_many
    )
    return f"{size}{chance}."


def on_others(context: SuiteContext, comparison: SuiteComparison) -> str:
    """Return whether the difference is expected on new data sets, treating each data set as one observation."""
    ranking, a, b = context.result.overviews[0], context.names[comparison.a], context.names[comparison.b]
    record = f"{a} is better than {b} on {comparison.wins} of the {counted(len(context.datasets), 'data set')}"
    record += f" and equal on {comparison.ties}" * bool(comparison.ties)
    if comparison.ranks_are_significant:
        how = "better" if comparison.ranks_favour_a else "worse"
        return f"{record}, so {a} can be expected to be {how} on similar data sets (Wilcoxon test)."
    needed = datasets_needed(len(ranking.complete), context.result.settings.confidence)
    if len(context.datasets) < needed:
        return f"{record}. A conclusion about other data sets would need at least {needed} data sets."
    return f"{record}. This is not enough to conclude that {a} would be better on new data sets (Wilcoxon test)."
