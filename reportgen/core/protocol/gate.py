"""Rules that a model must meet, for CI."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from reportgen.core.arrays import Array, members
from reportgen.core.findings import KINDS, Finding
from reportgen.core.formulas import RATES
from reportgen.core.metrics import Metric, find_metric, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.rule_syntax import NUMBER
from reportgen.core.protocol.slices import SMALLEST_SLICE
from reportgen.core.protocol.unshared import ALL_SHARED, UnsharedItems
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.study import Split
from reportgen.errors import InputError
from reportgen.records import Record, replace
from reportgen.wording import natural_order, suggestion

Evidence = Literal["missed", "inconclusive", "met"]
WORST_FIRST: tuple[Evidence, ...] = ("missed", "inconclusive", "met")
TOLERANCE = 1e-12  # 0.91 − 0.92 is not quite −0.01 in floating point.
Place = tuple[str, str] | None  # A slice, as its column and value, or the whole test set.


class GateRule(Record):
    text: str
    metric: Metric
    label: str | None  # A class, or * for every class.
    column: str | None  # If given, the rule must hold on each slice of this column.
    comparison: str
    bound: float
    relative: bool  # The bound applies to the difference from the baseline.

    def holds(self, value: float | None) -> bool:
        if value is None:
            return False
        margin = value - self.bound if self.comparison[0] == ">" else self.bound - value
        return margin >= -TOLERANCE if self.comparison.endswith("=") else margin > TOLERANCE


class Gate(Record):
    rules: tuple[GateRule, ...] = ()
    fail_on: tuple[str, ...] = ()
    mode: str = "value"

    def for_positive(self, class_name: str) -> "Gate":
        """Return the gate with the positive class in its metrics' titles, except in rules that name a class."""
        rules = (
            rule if rule.label else replace(rule, metric=rule.metric.for_positive(class_name)) for rule in self.rules
        )
        return replace(self, rules=tuple(rules))


class RuleResult(Record):
    """The result of one gate rule, or of one `--fail-on` code, for one model."""

    text: str
    model: str | None
    passed: bool
    evidence: Evidence
    rule: GateRule | None = None  # None for a finding.
    measured: Estimate = Estimate(None)
    label: str | None = None  # The class with the worst result.
    slice: tuple[str, str] | None = None  # The slice with the worst result, as its column and value.
    parts: int = 1  # The number of classes and slices that were checked.
    failures: int = 0  # The number of those that failed.
    skipped: Sequence[str] = ()  # The slices on which the metric is undefined.
    dataset: str | None = None
    unshared: "RuleResult | None" = None  # The result on the items that no other split shares. It must pass too.
    items: int | None = None  # In an `unshared` result, the number of items of the split that are not shared.


def parse_gate(rules: Sequence[str], fail_on: Sequence[str], mode: str, baseline: str | None) -> Gate:
    for code in fail_on:
        if code not in KINDS:
            raise InputError(f"--fail-on: no warning or note has the code {code!r}. {suggestion(code, KINDS)}")
    return Gate(tuple(_parse_rule(text, baseline) for text in rules), tuple(fail_on), mode)


def _parse_rule(text: str, baseline: str | None) -> GateRule:
    where = f"--require {text!r}"
    if not re.search("[<>]", text):
        raise InputError(
            f"{where} has no >= or <=. The shell treats > and < as redirections, so quote it: 'accuracy>=0.9'."
        )
    head = re.fullmatch(r"\s*([\w-]+)\s*(?:\[(.+)\])?\s*(?:@\s*([^<>]+?))?\s*([<>]=?)(.*)", text)
    tail = head and re.fullmatch(rf"(baseline)?(?:({NUMBER})(%)?)?", "".join(head[5].lower().split()))
    if not head or not tail or not tail[0] or (tail[1] and tail[2] and tail[2][0] not in "+-"):
        raise InputError(
            f"{where} is not a rule. Write it like 'accuracy>=0.9', 'recall[cat]>=0.8', 'accuracy@site>=0.8' or "
            "'accuracy>=baseline-0.01'."
        )
    metric, bound = find_metric(head[1], where), float(tail[2] or 0) / (100 if tail[3] else 1)
    if head[2] and metric.key not in RATES:
        raise InputError(
            f"{where}: only precision, recall and f1 can name a class. Use one of those, or remove [{head[2]}]."
        )
    if tail[1] and baseline is None:
        raise InputError(f"{where} compares with a baseline, but none is given. Add --baseline NAME.")
    low, high = metric.limits
    if not (abs(bound) <= high - low if tail[1] else low <= bound <= high):
        raise InputError(
            f"{where}: the bound is out of range, since {metric.key} lies between {low:g} and {high:g}. "
            "Write 90 percent as 0.9 or 90%."
        )
    return GateRule(text, metric, head[2] and head[2].strip(), head[3], head[4], bound, bool(tail[1]))


def check_baseline(gate: Gate, baseline: str | None, models: Sequence[str]) -> None:
    if baseline is not None and baseline not in models:
        raise InputError(f"--baseline: there is no model {baseline!r}. {suggestion(baseline, models)}")
    if gate.rules and list(models) == [baseline]:
        raise InputError(
            f"--require has no model to check: the only model, {baseline}, is the baseline. "
            "Add another model, or remove --baseline."
        )


def check_rules(
    gate: Gate, models: Sequence[Model], baseline: str | None, split: Split, unshared: UnsharedItems | None,
    classes: Sequence[str], confidence: float,
) -> list[RuleResult]:  # fmt: skip
    """Return a result for each rule and model. A rule on every class or slice gets the worst of their results.

    Where another split shares items, a rule must also hold on the items that are not shared.
    """
    by_name, sizes = {model.name: model for model in models}, split.items.class_sizes(len(classes))
    two_sided, results = 2 * confidence - 1, []  # Each end of this interval is a one-sided bound.
    for rule in gate.rules:
        check = _RuleCheck(rule, gate.mode, baseline, _targets(rule, classes, sizes), _slices(rule, split), two_sided)
        results += [check.result(name, by_name, unshared) for name in by_name if name != baseline]
    return results


class _RuleCheck(Record):
    """One rule, with the classes and slices on which it must hold."""

    rule: GateRule
    mode: str
    baseline: str | None
    targets: Sequence[tuple[str | None, Metric]]
    slices: Mapping[Place, Array | None]
    confidence: float

    def result(self, name: str, models: Mapping[str, Model], unshared: UnsharedItems | None) -> RuleResult:
        results = [part for place, index in self.slices.items() for part in self._on_part(name, models, place, index)]
        measured_parts = [part for part in results if part.slice is None or part.measured.value is not None]
        skipped = {part.slice[1] for part in results if part.slice} - {
            part.slice[1] for part in measured_parts if part.slice
        }
        names = sorted(skipped, key=natural_order)
        if not measured_parts:
            reason = results[0].measured.reason if results else f"no slice has at least {SMALLEST_SLICE} items"
            return replace(_worst_with_counts([self._unmeasured(name, reason)]), skipped=names)
        overall = replace(_worst_with_counts(measured_parts), skipped=names)
        if unshared is None:
            return overall
        clean = replace(
            _worst_with_counts(self._on_unshared(name, unshared, measured_parts)), items=len(unshared.index)
        )
        evidence = overall.evidence if clean.passed else min(overall.evidence, clean.evidence, key=WORST_FIRST.index)
        return replace(overall, passed=overall.passed and clean.passed, evidence=evidence, unshared=clean)

    def _on_part(self, name: str, models: Mapping[str, Model], place: Place, index: Array | None) -> list[RuleResult]:
        """Return a result for each class, on the items at `index` or else on all items."""
        model, base = models[name], models.get(self.baseline or "")
        if index is not None:
            model, base = model.take(index), base and base.take(index)
        measured = (
            (label, _measure(model, base, metric, self.rule, self.confidence)) for label, metric in self.targets
        )
        return [replace(_rule(self.rule, self.mode, name, value, label), slice=place) for label, value in measured]

    def _on_unshared(self, name: str, unshared: UnsharedItems, checked: Sequence[RuleResult]) -> list[RuleResult]:
        """Check the same classes and slices on the unshared items. None is skipped, or shared items could pass it."""
        if name not in unshared.models:
            return [self._unmeasured(name, unshared.reason)]
        wanted, results = {(part.slice, part.label) for part in checked}, list[RuleResult]()
        for place in dict.fromkeys(part.slice for part in checked):
            index = self.slices[place]
            kept = None if index is None else unshared.among(index)
            if kept is not None and not len(kept):
                results.append(replace(self._unmeasured(name, f"in that slice {ALL_SHARED}"), slice=place))
            else:
                by_class = self._on_part(name, unshared.models, place, kept)
                results += [part for part in by_class if (place, part.label) in wanted]
        return results

    def _unmeasured(self, name: str, reason: str | None) -> RuleResult:
        return _rule(self.rule, self.mode, name, Estimate(None, reason=reason), None)


def _slices(rule: GateRule, split: Split) -> dict[Place, Array | None]:
    """Return the items of each slice that is large enough, or `{None: None}` for a rule on the whole test set."""
    if rule.column is None:
        return {None: None}
    column, values = next(
        (name, slicing.values) for name, slicing in split.slices.items() if rule.column in slicing.asked_as
    )
    parts = zip(values.names, members(values.codes, len(values.names)), strict=True)
    return {(column, value): index for value, index in parts if len(index) >= SMALLEST_SLICE}


def _worst_with_counts(checked: Sequence[RuleResult]) -> RuleResult:
    return replace(worst_of(checked), parts=len(checked), failures=sum(not part.passed for part in checked))


def check_findings(gate: Gate, findings: Sequence[Finding]) -> list[RuleResult]:
    """Return the results of `--fail-on`. Rules also fail if most samples failed, as the rest may be a biased sample."""
    results, raised = [], {finding.code for finding in findings}
    for code in dict.fromkeys([*gate.fail_on, *(raised & {"most-samples-failed"} if gate.rules else ())]):
        found = dict.fromkeys(finding.model for finding in findings if finding.code == code)
        results += [RuleResult(code, model, passed=False, evidence="missed") for model in found] or [
            RuleResult(code, None, passed=True, evidence="met")
        ]
    return results


def _targets(rule: GateRule, classes: Sequence[str], sizes: Array) -> list[tuple[str | None, Metric]]:
    if rule.label is None:
        return [(None, rule.metric)]
    chosen = [k for k, name in enumerate(classes) if name == rule.label or (rule.label == "*" and sizes[k])]
    if not chosen:
        choices = suggestion(rule.label, classes) if classes else "This task has no classes."
        raise InputError(f"--require {rule.text!r}: there is no class {rule.label!r}. {choices}")
    return [(classes[k], of_class(rule.metric.key, k)) for k in chosen]


def _measure(model: Model, base: Model | None, metric: Metric, rule: GateRule, confidence: float) -> Estimate:
    model = Model(model.name, model.runs)  # A new model, so that the measure of each class is not cached.
    estimate = model.estimate(metric, confidence)
    if not rule.relative or estimate.value is None:
        return estimate
    if base is None:
        return Estimate(None, reason="the baseline has no results on this data set")
    base = Model(base.name, base.runs)
    if gap := model.minus(base, metric, confidence):
        return Estimate(gap.value, gap.low, gap.high)
    theirs = base.value(metric)
    return Estimate(None, reason="the baseline has no value") if theirs is None else Estimate(estimate.value - theirs)


def _rule(rule: GateRule, mode: str, model: str, measured: Estimate, label: str | None) -> RuleResult:
    ends = [rule.holds(end) for end in (measured.low, measured.high) if end is not None]
    evidence: Evidence = "met" if ends and all(ends) else "inconclusive"
    if measured.value is None or (ends and not any(ends)):
        evidence = "missed"
    passed = {"value": rule.holds(measured.value), "strict": evidence == "met", "lenient": evidence != "missed"}[mode]
    return RuleResult(rule.text, model, passed, evidence, rule, measured, label)


def worst_of(results: Sequence[RuleResult]) -> RuleResult:
    return min(results, key=_severity)


def _severity(result: RuleResult) -> tuple[bool, int, float]:
    sign = 1 if result.rule and result.rule.comparison[0] == ">" else -1
    return result.passed, WORST_FIRST.index(result.evidence), sign * (result.measured.value or 0)
