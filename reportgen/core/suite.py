"""A suite: the evaluations of several data sets, and the comparison of the models across them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reportgen.core.evaluation import Evaluation
from reportgen.core.findings import Finding, sort_by_severity
from reportgen.core.metrics import METRICS, Metric
from reportgen.core.protocol.gate import RuleResult, check_baseline, check_findings
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.standard import holm
from reportgen.core.summaries.overview import SuiteOverview, SuiteRank, overview_of
from reportgen.errors import InputError
from reportgen.records import Record, replace


class Suite(Record):
    datasets: Mapping[str, Evaluation]
    given_order: Sequence[str]  # The models' names.
    settings: Settings
    overviews: Sequence[SuiteOverview]  # For the ranking metric, then for each metric that every leaderboard has.
    findings: Sequence[Finding]  # The findings about the suite, and those of its data sets.
    gate: Sequence[RuleResult]

    @property
    def models(self) -> Sequence[SuiteRank]:
        return self.overviews[0].models

    def changes_of(self, model: str) -> dict[str, tuple[Difference, bool]]:
        """Return, by data set, the model minus the baseline and whether that is significant after Holm's correction."""
        changes = {
            name: result.model_results[model].change.get(result.rank_by.key) for name, result in self.datasets.items()
        }
        gaps = {name: gap for name, gap in changes.items() if gap}
        adjusted = holm([gap.p_value for gap in gaps.values()])
        return {name: (gaps[name], p < 1 - self.settings.confidence) for name, p in zip(gaps, adjusted, strict=True)}

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.gate)

    @property
    def is_matched_by_position(self) -> bool:
        return any(result.is_matched_by_position for result in self.datasets.values())


def shared_metric(results: Sequence[Evaluation]) -> Metric:
    """Return the most common default ranking metric that has a value on every data set."""
    votes = Counter([METRICS["accuracy"], *(result.rank_by for result in results)])
    votes[METRICS["accuracy"]] -= 1  # Accuracy wins a tie, and is the fallback without a vote of its own.
    for metric, _ in votes.most_common():
        if all(_has_value(result, metric) for result in results):
            return metric
    raise InputError(
        "No single metric has a value on every data set, so the models cannot be ranked. "
        "Set rank-by for each data set in the [datasets.NAME] tables of a config file."
    )


def _has_value(result: Evaluation, metric: Metric) -> bool:
    return any(model.metrics.get(metric.key, Estimate(None)).value is not None for model in result.models)


def suite_of(datasets: Mapping[str, Evaluation], settings: Settings, reader_findings: Sequence[Finding]) -> Suite:
    """Combine the evaluations into a suite. `reader_findings` are the findings about the suite's files."""
    models = list(dict.fromkeys(name for result in datasets.values() for name in result.given_order))
    for options in (settings, *(result.settings for result in datasets.values())):
        check_baseline(options.gate, options.baseline, models)
    ranking = {name: result.rank_by for name, result in datasets.items()}
    _check_ranking(ranking)
    others = [
        {name: result.metric(metric.key) for name, result in datasets.items()}
        for metric in _in_every_leaderboard(list(datasets.values()))
    ]
    overviews = [ranking, *(metrics for metrics in others if metrics != ranking)]
    findings = [*reader_findings, *_missing(datasets, models), *_uneven_runs(datasets, models), *_same_items(datasets)]
    gate = [result for result in check_findings(settings.gate, findings) if not result.passed]
    for name, result in datasets.items():
        findings += [replace(finding, dataset=name) for finding in result.findings]
        gate += [replace(rule, dataset=name) for rule in (*result.gate, *_unmet(result, models))]
    return Suite(
        datasets,
        models,
        settings,
        [overview_of(datasets, metrics, models, settings.confidence) for metrics in overviews],
        sort_by_severity(findings),
        gate,
    )


def _check_ranking(metrics: Mapping[str, Metric]) -> None:
    examples = {metric.sign: f"{metric.key} in {name}" for name, metric in metrics.items()}
    if len(examples) > 1:
        raise InputError(
            f"The ranking metrics of the data sets cannot be averaged: higher is better for {examples[1]}, "
            f"but lower is better for {examples[-1]}. Choose another rank-by for one of them."
        )
    for metric in metrics.values():
        if metric.target is not None:
            raise InputError(
                f"{metric.key} is best at {metric.target:g}, so its mean over data sets cannot rank the models. "
                "Choose another --rank-by."
            )


def _in_every_leaderboard(results: Sequence[Evaluation]) -> list[Metric]:
    """Return the metrics that every leaderboard has and whose mean can rank the models."""
    usable = [[m for m in result.headline if m.has_best and m.target is None] for result in results]
    return [
        m for m in usable[0] if all(m in shown and _has_value(r, m) for shown, r in zip(usable, results, strict=True))
    ]


def _missing(datasets: Mapping[str, Evaluation], models: Sequence[str]) -> Iterator[Finding]:
    for model in models:
        if lacking := [name for name, result in datasets.items() if model not in result.model_results]:
            yield Finding("dataset-missing", model, {"datasets": lacking})


def _uneven_runs(datasets: Mapping[str, Evaluation], models: Sequence[str]) -> Iterator[Finding]:
    for model in models:
        runs = {
            name: result.model_results[model].runs for name, result in datasets.items() if model in result.model_results
        }
        if fewer := [f"{count} on {name}" for name, count in runs.items() if count < max(runs.values())]:
            yield Finding("runs-differ", model, {"most": max(runs.values()), "fewer": fewer})


def _same_items(datasets: Mapping[str, Evaluation]) -> Iterator[Finding]:
    by_fingerprint: dict[str, list[str]] = {}
    for name, result in datasets.items():
        by_fingerprint.setdefault(result.test_set.fingerprint, []).append(name)
    if len(alike := max(by_fingerprint.values(), key=len)) > 1:
        yield Finding("datasets-alike", facts={"datasets": alike})


def _unmet(result: Evaluation, models: Sequence[str]) -> Iterator[RuleResult]:
    """Yield a failure for each rule and each model that has no results on this data set."""
    for model in models:
        if model not in result.model_results and model != result.settings.baseline:
            for rule in result.settings.gate.rules:
                absent = Estimate(None, reason="the model has no results on this data set")
                yield RuleResult(rule.text, model, passed=False, evidence="missed", rule=rule, measured=absent)
