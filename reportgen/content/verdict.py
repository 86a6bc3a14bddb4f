"""The sentences that open a report: the gate, who leads, and what to beware of."""

from reportgen.content.blocks import Notice, Verdict
from reportgen.content.context import Context
from reportgen.content.numbers import fixed, roughly
from reportgen.core.findings import Finding
from reportgen.core.protocol.gate import Ruling
from reportgen.core.summaries.leaderboard import Comparison
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, listed

EVIDENCE = {
    "met": "The test set shows that the rule holds",
    "missed": "The test set shows that the rule is broken",
    "inconclusive": "The test set cannot settle it",
}
MOST_RULINGS = 8


def verdict(context: Context) -> Verdict:
    result, leader = context.result, context.leader
    estimate = leader.metrics[result.rank_by.key]
    assert estimate.value is not None
    score = context.amount(result.rank_by, estimate.value)
    score = f"{score} {result.rank_by.phrase}" if result.rank_by.is_share else f"{result.rank_by.phrase} {score}"
    rivals = [model for model in result.models[1:] if model.metrics[result.rank_by.key].value is not None]
    if not rivals:
        return _alone(context, score)
    comparisons = result.comparisons_on(result.rank_by)
    nearest = comparisons.get((leader.name, next((m.name for m in rivals if m.tied_with_best), rivals[0].name)))
    tied = [model.name for model in rivals if model.tied_with_best]
    if nearest is None:
        why = next(filter(None, (model.metrics[result.rank_by.key].reason for model in (leader, *rivals))), "")
        return Verdict(
            f"{leader.name} comes first at {score}, but no winner can be named.", f"There is no test: {why}."
        )
    level = [model.name for model in rivals if is_level(context, model)]
    if not tied:
        headline = f"{leader.name} leads at {score}, and the lead is real."
    elif level:
        headline = f"{listed([leader.name, *level], 3)} are level at {score}."
    else:
        others = listed(tied) if len(tied) < 3 else f"{len(tied)} other models"
        headline = f"{leader.name} leads at {score}, but this test set cannot separate it from {others}."
    detail = _against(context, nearest, list(comparisons.values()))
    if tied and (behind := [model.name for model in rivals if not model.tied_with_best]):
        detail.append(f"The other {len(behind)} are behind." if behind[1:] else f"{behind[0]} is behind.")
    lead = result.majority and result.majority.lead
    if lead and (lead.value * result.rank_by.sign <= 0 or lead.p_value >= 1 - result.settings.confidence):
        detail.append("Even the leader is not shown to beat the majority baseline.")
    return Verdict(headline, " ".join(detail))


def is_level(context: Context, model: Standing) -> bool:
    """Whether a model's ranking metric equals the leader's."""
    own, best = (each.metrics[context.result.rank_by.key].value for each in (model, context.leader))
    return own is not None and best is not None and abs(own - best) < 1e-12


def _against(context: Context, comparison: Comparison, family: list[Comparison]) -> list[str]:
    result, gap, metric = context.result, comparison.difference, comparison.metric
    low, high = (context.gap(metric, end) for end in sorted((metric.sign * gap.low, metric.sign * gap.high)))
    size = f"{context.points(metric, gap.value)} ({context.level} interval {low} to {high})"
    subject = "Its lead" if abs(gap.value) > 1e-12 else f"The lead of {comparison.a}"
    sentences = [f"{subject} over {comparison.b} is {size}."]
    if comparison.only_right and any(comparison.only_right) and metric.key.startswith(("accuracy", "top_", "error")):
        only_a, only_b = comparison.only_right
        sentences.append(
            f"It gets {counted(only_a, 'item')} right that the other misses, and "
            f"misses {only_b:,} that the other gets right."
        )
    if comparison.separated:
        return sentences
    alpha = 1 - result.settings.confidence
    if gap.p_value < alpha:
        sentences.append(f"That is within chance after allowing for {len(family):,} comparisons.")
    needed = gap.items_to_settle(result.items, 1 - alpha / sum(not other.separated for other in family))
    if any(result.models[context.index[name]].runs > 1 for name in (comparison.a, comparison.b)):
        sentences.append("The spread between runs counts too, so settling it may take more runs as well as more items.")
    elif needed:
        sentences.append(f"A gap this size would take about {roughly(needed)} test items to settle.")
    return sentences


def _alone(context: Context, score: str) -> Verdict:
    result, leader, metric = context.result, context.leader, context.result.rank_by
    estimate, majority = leader.metrics[metric.key], result.majority
    detail = f"It has no interval: {estimate.reason}."
    if estimate.low is not None and estimate.high is not None:
        detail = (
            f"The {context.level} interval runs from {context.amount(metric, estimate.low)} "
            f"to {context.amount(metric, estimate.high)}."
        )
    if majority is None or (floor := majority.metrics[metric.key]) is None:
        return Verdict(f"{leader.name} reaches {score}.", detail)
    lead, against = majority.lead, "the majority baseline"
    if lead is None:
        ending = ""
    elif lead.p_value >= 1 - result.settings.confidence:
        ending = f", but this test set cannot separate it from {against}"
    else:
        ending = f", and beats {against}" if lead.value * metric.sign > 0 else f", which is worse than {against}"
    always = f"Always answering {majority.label or 'no label'} scores {context.amount(metric, floor)}."
    return Verdict(f"{leader.name} reaches {score}{ending}.", f"{detail} {always}")


def gate_notices(context: Context) -> list[Notice]:
    rulings = context.result.gate
    failed = [ruling for ruling in rulings if not ruling.passed]
    if not rulings:
        return []
    if not failed:
        rules = listed(dict.fromkeys(r.text if r.rule else f"no {r.text}" for r in rulings), MOST_RULINGS)
        doubts = listed(dict.fromkeys(f"{r.text} for {r.model}" for r in rulings if r.evidence == "inconclusive"), 3)
        text = f"{rules}. The test set cannot settle {doubts}." if doubts else f"{rules}."
        return [Notice("success", "Gate passed", text)]
    notices = [Notice("failure", "Gate failed", _explained(ruling, context)) for ruling in failed[:MOST_RULINGS]]
    more = f"{len(failed) - MOST_RULINGS:,} more rulings failed. The JSON lists them all."
    return notices + [Notice("failure", "Gate failed", more)] * (len(failed) > MOST_RULINGS)


def _explained(ruling: Ruling, context: Context) -> str:
    rule, measured = ruling.rule, ruling.measured
    if rule is None:
        return f"--fail-on {ruling.text}: it was found{f' for {ruling.model}' if ruling.model else ''}."
    what = rule.metric.phrase + (f" on {ruling.label}" if ruling.label else "")
    if measured.value is None:
        return f"{rule.text}: {ruling.model}'s {what} is undefined, since {measured.reason}."

    def exact(value: float) -> str:
        """With enough digits to show which side of the bound it is on."""
        digits = next((d for d in range(4, 13) if (round(value, d) - rule.bound) * (value - rule.bound) > 0), 4)
        return fixed(value, digits, (), signed=rule.relative)

    against = f" against {context.result.settings.baseline}'s" if rule.relative else ""
    bounds = (
        ""
        if measured.low is None or measured.high is None
        else f" (one-sided {context.level} bounds {exact(measured.low)} and {exact(measured.high)})"
    )
    return (
        f"{rule.text}: {ruling.model}'s {what} is {exact(measured.value)}{against}. "
        f"{EVIDENCE[ruling.evidence]}{bounds}."
    )


def finding_notices(context: Context) -> list[Notice]:
    """Where many models raise one finding, the first speaks for the rest."""
    by_code: dict[str, list[Finding]] = {}
    for finding in context.result.findings:
        by_code.setdefault(finding.code, []).append(finding)
    notices = []
    for first, *rest in by_code.values():
        texts = [finding.text for finding in rest]
        others = [finding.model for finding in rest if finding.model and finding.model != first.model]
        alike = all(
            finding.message.replace(finding.model or "", "", 1) == first.message.replace(first.model or "", "", 1)
            for finding in rest
        )
        if len(others) == len(rest) > 0 and (alike or len(rest) > 2):
            texts = [f"Likewise {listed(dict.fromkeys(others))}."]
        texts[4:] = [f"The JSON lists {len(texts) - 4:,} more."] * (len(texts) > 4)
        notices.append(Notice(first.level, first.title, " ".join([first.text, *texts])))
    if context.result.is_matched_by_position:
        notices.append(
            Notice("note", "Matched by position", "Not all items have ids, so the order of rows is trusted.")
        )
    return notices
