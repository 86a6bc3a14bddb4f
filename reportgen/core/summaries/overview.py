"""The comparison of the models on one metric over all the data sets of a suite."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import Metric
from reportgen.core.statistics import ranks
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.statistics.means import mean_difference, mean_estimate
from reportgen.core.statistics.standard import holm
from reportgen.records import Record, replace
from reportgen.wording import listed


class SuiteRank(Record):
    """One model's results in a suite. It has a mean and a mean rank only if it has a value on every data set."""

    name: str
    scores: Mapping[str, Estimate]  # By data set, for those on which it has results.
    mean: Estimate
    pooled: float | None = None  # The accuracy on all the items together.
    mean_rank: float | None = None
    tied_with_best: bool = False


class SuiteComparison(Record):
    """A comparison of two models, of which `a` has the better mean."""

    a: str
    b: str
    lead: float  # The mean of a, minus that of b.
    wins: int
    ties: int
    losses: int
    difference: Difference | None  # The test of the means on these data sets. None if a data set has no test.
    p_adjusted: float | None
    is_significant: bool
    wilcoxon_p: float  # The test of whether the difference generalizes to similar data sets.
    wilcoxon_p_adjusted: float
    ranks_are_significant: bool  # The rank tests are significant.
    ranks_favour_a: bool  # The signed ranks favour a, which can disagree with the means.


class SuiteOverview(Record):
    metric: Metric  # A generic score if the data sets use different metrics.
    metrics: Mapping[str, Metric]  # By data set.
    models: Sequence[SuiteRank]  # Best mean first.
    comparisons: Mapping[tuple[str, str], SuiteComparison]  # For each pair of models that have a mean.
    friedman_p: float | None

    @property
    def mean_metric(self) -> Metric:
        """Return the metric with "Mean" in its title."""
        return self.metric.renamed(f"Mean {self.metric.phrase}")

    @property
    def is_mixed(self) -> bool:
        return len(set(self.metrics.values())) > 1

    @property
    def complete(self) -> list[SuiteRank]:
        """Return the models that have a mean."""
        return [model for model in self.models if model.mean.value is not None]

    @property
    def by_mean_rank(self) -> list[SuiteRank]:
        return sorted(self.complete, key=lambda model: model.mean_rank or 0)

    def comparison(self, a: str, b: str) -> SuiteComparison | None:
        """Return the comparison with `a` as its first model, whichever is better."""
        if not (found := self.comparisons.get((b, a))):
            return self.comparisons.get((a, b))
        gap = found.difference and -found.difference
        return replace(
            found,
            a=a,
            b=b,
            lead=-found.lead,
            wins=found.losses,
            losses=found.wins,
            difference=gap,
            ranks_favour_a=not found.ranks_favour_a,
        )

    def cliques(self) -> list[tuple[int, int]]:
        """Return the first and last position, by mean rank, of each maximal group whose ranks do not differ."""
        names, found = [model.name for model in self.by_mean_rank], list[tuple[int, int]]()
        apart = {frozenset(pair) for pair, comparison in self.comparisons.items() if comparison.ranks_are_significant}
        last = 0
        for first in range(len(names)):
            last = max(last, first)
            while last + 1 < len(names) and not any(
                {names[last + 1], name} in apart for name in names[first : last + 1]
            ):
                last += 1
            if last > first and (not found or last > found[-1][1]):
                found.append((first, last))
        return found


def overview_of(
    datasets: Mapping[str, Evaluation], metrics: Mapping[str, Metric], models: Sequence[str], confidence: float
) -> SuiteOverview:
    """Compare the models on one metric. Ties keep the order of `models`, and models without a mean come last."""
    metric = _common_metric(list(metrics.values()))
    entries = [_suite_rank(name, datasets, metrics, metric, confidence) for name in models]
    complete = [entry for entry in entries if entry.mean.value is not None]
    complete.sort(key=lambda entry: -round(metric.merit(entry.mean.value or 0), ranks.DIGITS))
    merits = metric.sign * np.array([[entry.scores[name].value for entry in complete] for name in datasets], float)
    ranked = np.array([ranks.mean_ranks(-row) for row in merits])
    friedman_p = ranks.friedman(ranked) if len(complete) > 2 else None
    gaps = [_gaps(result, metrics[name]) for name, result in datasets.items()]
    comparisons = _comparisons([entry.name for entry in complete], merits, metric.sign, gaps, friedman_p, confidence)
    worse = {b for (a, b), comparison in comparisons.items() if a == complete[0].name and comparison.is_significant}
    complete = [
        replace(entry, mean_rank=float(model_ranks.mean()), tied_with_best=entry.name not in worse)
        for entry, model_ranks in zip(complete, ranked.T, strict=True)
    ]
    return SuiteOverview(
        metric, metrics, [*complete, *(p for p in entries if p.mean.value is None)], comparisons, friedman_p
    )


def _common_metric(metrics: Sequence[Metric]) -> Metric:
    if len(set(metrics)) == 1:
        has_one_class = len({metric.class_name for metric in metrics}) == 1
        return metrics[0] if has_one_class else metrics[0].for_positive("each data set's positive class")
    return replace(
        metrics[0],
        key="score",
        name="Score",
        class_name="",
        meaning="Each data set's own metric.",
        limits=(min(metric.limits[0] for metric in metrics), max(metric.limits[1] for metric in metrics)),
        is_share=all(metric.is_share for metric in metrics),
        decimals=3,
        keeps_capital=False,
    )


def _suite_rank(
    model: str, datasets: Mapping[str, Evaluation], metrics: Mapping[str, Metric], metric: Metric, confidence: float
) -> SuiteRank:
    results = {name: result.model_results[model] for name, result in datasets.items() if model in result.model_results}
    scores = {name: result_of_model.metrics[metrics[name].key] for name, result_of_model in results.items()}
    if lacking := [name for name in datasets if name not in scores or scores[name].value is None]:
        return SuiteRank(model, scores, Estimate(None, reason=f"the model has no value on {listed(lacking, 3)}"))
    variances = [result_of_model.variances.get(metrics[name].key) for name, result_of_model in results.items()]
    mean, pooled = mean_estimate(list(scores.values()), variances, metric.limits, confidence), None
    if metric.key == "accuracy":
        pooled = fmean(
            [score.value or 0 for score in scores.values()], [result.test_set.mass for result in datasets.values()]
        )
    return SuiteRank(model, scores, mean, pooled)


def _gaps(result: Evaluation, metric: Metric) -> dict[tuple[str, str], Difference]:
    return {pair: comparison.difference for pair, comparison in result.comparisons_on(metric).items()}


def _comparisons(
    models: Sequence[str],
    merits: Array,
    sign: int,
    gaps: Sequence[Mapping[tuple[str, str], Difference]],
    friedman_p: float | None,
    confidence: float,
) -> dict[tuple[str, str], SuiteComparison]:
    """Compare each pair. `merits` is (data sets, models), and `gaps` has each data set's pairs in either order."""
    pairs, alpha = list(combinations(models, 2)), 1 - confidence
    leads = [(a - b).round(ranks.DIGITS) for a, b in combinations(merits.T, 2)]
    means = {}
    for a, b in pairs:
        if all((a, b) in by_pair or (b, a) in by_pair for by_pair in gaps):
            means[a, b] = mean_difference([by_pair.get((a, b)) or -by_pair[b, a] for by_pair in gaps], confidence)
    adjusted = dict(zip(means, holm([gap.p_value for gap in means.values()], len(pairs) - len(means)), strict=True))
    wilcoxon = [ranks.wilcoxon(a - b) for a, b in combinations(merits.T, 2)]
    ranks_differ = friedman_p is None or friedman_p < alpha
    return {
        pair: SuiteComparison(
            *pair,
            lead=sign * float(lead.mean()),
            wins=int((lead > 0).sum()),
            ties=int((lead == 0).sum()),
            losses=int((lead < 0).sum()),
            difference=means.get(pair),
            p_adjusted=adjusted.get(pair),
            is_significant=adjusted.get(pair, 1) < alpha,
            wilcoxon_p=p,
            wilcoxon_p_adjusted=p_adjusted,
            ranks_are_significant=ranks_differ and p_adjusted < alpha,
            ranks_favour_a=ranks.signed_ranks(lead).sum() > 0,
        )
        for pair, lead, p, p_adjusted in zip(pairs, leads, wilcoxon, holm(wilcoxon), strict=True)
    }
