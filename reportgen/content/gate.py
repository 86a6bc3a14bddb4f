"""The gate's results in words: each value, its bound and the reason, in the units of the tables."""

from collections.abc import Sequence

from reportgen.content.context import BaseContext, capitalized
from reportgen.content.sections import checks
from reportgen.content.text_blocks import GateTestCase, Notice
from reportgen.core.evaluation import Evaluation
from reportgen.core.protocol.gate import TOLERANCE, GateRule, RuleResult, worst_of
from reportgen.records import replace
from reportgen.rounding import fixed
from reportgen.wording import counted, listed, shortened, slice_phrase

MOST_RULE_RESULTS = 8
BOUNDS = {">=": "at least", ">": "over", "<=": "at most", "<": "under"}


def gate_notices(context: BaseContext) -> list[Notice]:
    """Return a notice for each failure, or else one notice with the check of each rule that came closest to failing."""
    rule_results = context.result.gate
    failed = [rule_result for rule_result in rule_results if not rule_result.passed]
    if failed or not rule_results:
        texts = [_with_rule(rule_result, context) for rule_result in failed[:MOST_RULE_RESULTS]]
        more = [f"{len(failed) - MOST_RULE_RESULTS:,} more checks failed. The JSON lists them all."]
        return [Notice("failure", "Gate failed", text) for text in texts + more * (len(failed) > MOST_RULE_RESULTS)]
    by_rule: dict[str, list[RuleResult]] = {}
    for rule_result in rule_results:
        by_rule.setdefault(rule_result.text, []).append(rule_result)
    texts = [_closest(of_rule, context) for of_rule in list(by_rule.values())[:MOST_RULE_RESULTS]]
    more = [f"{counted(len(by_rule) - MOST_RULE_RESULTS, 'more rule')} passed."] * (len(by_rule) > MOST_RULE_RESULTS)
    return [Notice("success", "Gate passed", " ".join(texts + more))]


def gate_test_cases(context: BaseContext) -> list[GateTestCase]:
    """Return the gate's results as test cases, each with a unique pair of subject and rule."""

    def check(rule_result: RuleResult) -> GateTestCase:
        rule = rule_result.text if rule_result.rule else f"no {rule_result.text}"
        where = f" on {rule_result.dataset}" if rule_result.dataset else ""
        return GateTestCase(
            rule_result.model or "all models", rule + where, rule_result.passed, _explained(rule_result, context)
        )

    return list(map(check, context.result.gate))


def _closest(rule_results: Sequence[RuleResult], context: BaseContext) -> str:
    closest = replace(worst_of(rule_results), parts=sum(rule_result.parts for rule_result in rule_results))
    return _with_rule(closest, context)


def _with_rule(rule_result: RuleResult, context: BaseContext) -> str:
    return _explained(rule_result, context) + _rule_note(rule_result, context)


def _rule_note(rule_result: RuleResult, context: BaseContext) -> str:
    if rule_result.rule is None:
        return ""
    baseline = f", where the baseline is {context.baseline}" * bool(rule_result.rule.relative and context.baseline)
    return f" (Rule: {rule_result.text}{baseline})"


def _explained(rule_result: RuleResult, context: BaseContext) -> str:
    """Explain a result by the items that are not shared if it fails on those, and otherwise by all items."""
    clean, rule = rule_result.unshared, rule_result.rule
    if clean is None or rule is None:
        return capitalized(_outcome(rule_result, context))
    items = f"the {counted(clean.items or 0, 'item')} that no other split shares"
    if clean.passed:
        return (
            capitalized(_outcome(rule_result, context)) + f" The rule {'also ' * rule_result.passed}holds on {items}."
        )
    outcome = _outcome(replace(clean, dataset=rule_result.dataset), context)
    text = capitalized(f"{f'on {items}, ' * bool(clean.items)}{outcome}")
    if rule_result.failures:
        return f"{text} The rule also fails on all items."
    return f"{text} The rule holds on all items, but it must also hold without the shared ones."


def _outcome(rule_result: RuleResult, context: BaseContext) -> str:
    rule, measured = rule_result.rule, rule_result.measured
    model = context.names.get(rule_result.model or "", rule_result.model)
    dataset = f" on {shortened(rule_result.dataset, 40)}" if rule_result.dataset else ""
    if rule is None:
        needs = isinstance(context.result, Evaluation) and checks.lacking(context.result, rule_result.text)
        unmade = f" The check could not be made, because it needs {needs}." if rule_result.passed and needs else ""
        whose = f" for {model}" if model else ""
        return f"the problem “{rule_result.text}” was {'not ' * rule_result.passed}found{whose}{dataset}.{unmade}"
    what = (
        f"the {rule.metric.phrase} of {model}"
        + (f" for {shortened(rule_result.label, 40)}" if rule_result.label else "")
        + dataset
    )
    if rule_result.slice:
        what += f" where {slice_phrase(*rule_result.slice)}"
    if measured.value is None:
        scope = f" on any slice of {rule.column}" if rule.column and not rule_result.slice else ""
        return f"{what} cannot be judged{scope}, since {measured.reason}."
    says = _against_baseline if rule.relative else _against_bound
    sentences = [f"{what} is {says(rule, measured.value, context)}.", _reason(rule_result, rule, context)]
    if rule_result.failures > 1:
        sentences.append(f"This is the worst of the {rule_result.failures:,} failures in {rule_result.parts:,} checks.")
    elif rule_result.parts > 1 and rule_result.passed:
        sentences.append(f"Of {rule_result.parts:,} checks, this one came closest to failing.")
    if rule_result.skipped:
        names = listed(shortened(name, 40) or "(empty)" for name in rule_result.skipped)
        sentences.append(f"Skipped, since the metric is undefined there: {names}.")
    return " ".join(filter(None, sentences))


def _figure(rule: GateRule, value: float, context: BaseContext) -> str:
    """Format a value as the tables do, with more digits if they are needed to show which side of the bound it is on."""
    scaled, bound = rule.metric.scale * value, rule.metric.scale * rule.bound
    usual = len(context.number(rule.metric, value).partition(".")[2])
    is_equal = abs(value - rule.bound) <= TOLERANCE
    digits = next((d for d in range(usual, 13) if is_equal or (round(scaled, d) - bound) * (scaled - bound) > 0), usual)
    return fixed(scaled, digits, ())


def _bound(rule: GateRule) -> str:
    return f"{abs(rule.bound) * rule.metric.scale if rule.relative else rule.bound * rule.metric.scale:.10g}".replace(
        "-", "−"
    )


def _against_bound(rule: GateRule, value: float, context: BaseContext) -> str:
    unit, total = rule.metric.unit, " per item, not in total" * (rule.metric.key == "cost")
    limit = f"{BOUNDS[rule.comparison]} {_bound(rule)}{unit}{total}"
    return f"{_figure(rule, value, context)}{unit}. To pass, it must be {limit}"


def _gap(rule: GateRule, value: float, context: BaseContext) -> str:
    size = _figure(rule, value, context).removeprefix("−")
    return f"{size}{' points' * rule.metric.is_share} {'above' if value > 0 else 'below'}"


def _against_baseline(rule: GateRule, value: float, context: BaseContext) -> str:
    baseline = context.baseline or "the baseline"
    gap = "the same as" if abs(value) <= TOLERANCE else _gap(rule, value, context)
    wants_more, may_equal = rule.comparison[0] == ">", rule.comparison.endswith("=")
    points = (" point" if _bound(rule) == "1" else " points") * rule.metric.is_share
    limit = f"{_bound(rule)}{points} {'above' if rule.bound > 0 else 'below'}"
    if not rule.bound:
        words = ("no lower", "higher") if wants_more else ("no higher", "lower")
        needs = words[not may_equal]
    elif wants_more == (rule.bound > 0):
        needs = f"{'at least' if may_equal else 'over'} {limit}"
    else:
        needs = f"{'no more' if may_equal else 'less'} than {limit}"
    slip = ", which no model can fail: write one point as 0.01 or 1%" * (
        rule.metric.is_share and rule.bound == (-1 if wants_more else 1)
    )
    return f"{gap} that of {baseline}. To pass, it must be {needs}{slip}"


def _reason(rule_result: RuleResult, rule: GateRule, context: BaseContext) -> str:
    """Return a sentence on whether the result is significant, and how the gate's mode treats that."""
    measured, meets = rule_result.measured, rule.holds(rule_result.measured.value)
    if rule_result.evidence != "inconclusive":
        return "It misses this limit by a statistically significant margin." * (rule_result.evidence == "missed")
    if measured.low is None or measured.high is None:
        doubt = "the metric has no confidence interval here"
    else:
        end = measured.low if meets == (rule.comparison[0] == ">") else measured.high
        could_be = _figure(rule, end, context) + rule.metric.unit
        if rule.relative:
            could_be = f"{_gap(rule, end, context)} {context.baseline or 'the baseline'}"
        doubt = f"the one-sided {context.confidence} confidence bound is {could_be}"
    if meets != rule_result.passed:
        mode = (
            "meets the rule, but --gate strict needs a significant pass"
            if meets
            else "fails the rule, but --gate lenient needs a significant failure"
        )
        return f"The value {mode}, and {doubt}."
    return "" if meets or measured.low is None else f"The failure could be due to sampling error: {doubt}."
