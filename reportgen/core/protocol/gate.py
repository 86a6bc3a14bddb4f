"""Rules that a model must meet, for CI."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.core.arrays import Array
from reportgen.core.findings import KINDS, Finding
from reportgen.core.formulas import RATES
from reportgen.core.metrics import Metric, find_metric, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.thresholds import NUMBER
from reportgen.core.statistics.estimates import Estimate
from reportgen.errors import InputError
from reportgen.wording import suggestion

Evidence = Literal["missed", "inconclusive", "met"]
WORST_FIRST: tuple[Evidence, ...] = ("missed", "inconclusive", "met")
TOLERANCE = 1e-12  # 0.91 − 0.92 is not quite −0.01 in floating point.


@dataclass(frozen=True)
class Rule:
    text: str
    metric: Metric
    label: str | None  # A class, or * for each of them.
    comparison: str
    bound: float
    relative: bool  # The bound is on the gap to the baseline.

    def holds(self, value: float | None) -> bool:
        if value is None:
            return False
        margin = value - self.bound if self.comparison[0] == ">" else self.bound - value
        return margin >= -TOLERANCE if self.comparison.endswith("=") else margin > TOLERANCE


@dataclass(frozen=True)
class Gate:
    rules: tuple[Rule, ...] = ()
    fail_on: tuple[str, ...] = ()
    mode: str = "value"


@dataclass(frozen=True)
class Ruling:
    text: str
    model: str | None
    passed: bool
    evidence: Evidence
    rule: Rule | None = None  # None for a finding.
    measured: Estimate = Estimate(None)
    label: str | None = None  # The class that decided.
    dataset: str | None = None


def parse_gate(rules: Sequence[str], fail_on: Sequence[str], mode: str, baseline: str | None) -> Gate:
    for code in fail_on:
        if code not in KINDS:
            raise InputError(f"--fail-on: there is no finding {code!r}. {suggestion(code, KINDS)}")
    return Gate(tuple(_parse_rule(text, baseline) for text in rules), tuple(fail_on), mode)


def _parse_rule(text: str, baseline: str | None) -> Rule:
    where = f"--require {text!r}"
    if not re.search("[<>]", text):
        raise InputError(
            f"{where} has no >= or <=. A shell takes those for redirections, so quote it: 'accuracy>=0.9'."
        )
    head = re.fullmatch(r"\s*([\w-]+)\s*(?:\[(.+)\])?\s*([<>]=?)(.*)", text)
    tail = head and re.fullmatch(rf"(baseline)?(?:({NUMBER})(%)?)?", "".join(head[4].lower().split()))
    if not head or not tail or not tail[0] or (tail[1] and tail[2] and tail[2][0] not in "+-"):
        raise InputError(
            f"{where} is not a rule like 'accuracy>=0.9', 'recall[cat]>=0.8' or 'accuracy>=baseline-0.01'."
        )
    metric, bound = find_metric(head[1], where), float(tail[2] or 0) / (100 if tail[3] else 1)
    if head[2] and metric.key not in RATES:
        raise InputError(f"{where}: only precision, recall and f1 can name a class.")
    if tail[1] and baseline is None:
        raise InputError(f"{where} needs --baseline NAME.")
    low, high = metric.limits
    if not (abs(bound) <= high - low if tail[1] else low <= bound <= high):
        raise InputError(f"{where}: {metric.key} lies between {low:g} and {high:g}. Write 90% as 0.9.")
    return Rule(text, metric, head[2] and head[2].strip(), head[3], bound, bool(tail[1]))


def check_baseline(gate: Gate, baseline: str | None, models: Sequence[str]) -> None:
    if baseline is not None and baseline not in models:
        raise InputError(f"--baseline: there is no model {baseline!r}. {suggestion(baseline, models)}")
    if gate.rules and list(models) == [baseline]:
        raise InputError(f"The gate has no model to check: {baseline} is the baseline, and rules hold for the others.")


def judge(
    gate: Gate, models: Sequence[Model], baseline: str | None, classes: Sequence[str], sizes: Array, confidence: float
) -> list[Ruling]:
    """A ruling per rule and model. For every class at once, it is the worst class's."""
    base = next((model for model in models if model.name == baseline), None)
    checked = [model for model in models if model is not base]
    level, rulings = 2 * confidence - 1, []  # Each end of this interval is a one-sided bound.
    for rule in gate.rules:
        targets = _targets(rule, classes, sizes)
        for model in checked:
            each = [_rule(rule, gate.mode, model, _measure(model, base, m, rule, level), name) for name, m in targets]
            rulings.append(min(each, key=_severity))
    return rulings


def judge_findings(gate: Gate, findings: Sequence[Finding]) -> list[Ruling]:
    rulings = []
    for code in gate.fail_on:
        found = dict.fromkeys(finding.model for finding in findings if finding.code == code)
        rulings += [Ruling(code, model, False, "missed") for model in found] or [Ruling(code, None, True, "met")]
    return rulings


def _targets(rule: Rule, classes: Sequence[str], sizes: Array) -> list[tuple[str | None, Metric]]:
    if rule.label is None:
        return [(None, rule.metric)]
    chosen = [k for k, name in enumerate(classes) if name == rule.label or (rule.label == "*" and sizes[k])]
    if not chosen:
        choices = suggestion(rule.label, classes) if classes else "This task has no classes."
        raise InputError(f"--require {rule.text!r}: there is no class {rule.label!r}. {choices}")
    return [(classes[k], of_class(rule.metric.key, k)) for k in chosen]


def _measure(model: Model, base: Model | None, metric: Metric, rule: Rule, level: float) -> Estimate:
    model = Model(model.name, model.runs)  # So that a measure per class is not held on to.
    own = model.estimate(metric, level)
    if not rule.relative or own.value is None:
        return own
    if base is None:
        return Estimate(None, reason="the baseline has no results there")
    base = Model(base.name, base.runs)
    if gap := model.minus(base, metric, level):
        return Estimate(gap.value, gap.low, gap.high)
    theirs = base.value(metric)
    return Estimate(None, reason="the baseline has no value") if theirs is None else Estimate(own.value - theirs)


def _rule(rule: Rule, mode: str, model: Model, measured: Estimate, label: str | None) -> Ruling:
    ends = [rule.holds(end) for end in (measured.low, measured.high) if end is not None]
    evidence: Evidence = "met" if ends and all(ends) else "inconclusive"
    if measured.value is None or (ends and not any(ends)):
        evidence = "missed"
    passed = {"value": rule.holds(measured.value), "strict": evidence == "met", "lenient": evidence != "missed"}[mode]
    return Ruling(rule.text, model.name, passed, evidence, rule, measured, label)


def _severity(ruling: Ruling) -> tuple[bool, int, float]:
    sign = 1 if ruling.rule and ruling.rule.comparison[0] == ">" else -1
    return ruling.passed, WORST_FIRST.index(ruling.evidence), sign * (ruling.measured.value or 0)
