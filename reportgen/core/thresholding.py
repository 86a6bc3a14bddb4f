"""Application of `--threshold` to every model's runs on every split."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Array, members
from reportgen.core.outcomes.cross_fitting import cross_fit
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.outcomes.sweep import ThresholdSweep
from reportgen.core.outcomes.thresholds import Threshold, ThresholdRule
from reportgen.core.outcomes.tie_breakers import TieBreakers, shared_tie_breakers, tie_breakers_of
from reportgen.core.study import VALIDATION, Categorical, Split
from reportgen.errors import InputError
from reportgen.records import Record, replace

Outcomes = dict[str, dict[str, list[Outcome]]]  # By split, then by model. The headline split comes first.


def apply_rule(rule: ThresholdRule, outcomes: Outcomes, headline: Split) -> None:
    """Replace each run that has scores by one whose decisions follow the rule."""
    runs = [run for model_runs in outcomes[headline.name].values() for run in model_runs]
    if all(run.scores is None for run in runs):
        raise InputError(
            "--threshold needs scores, but no model has any. Save each item's score, or remove --threshold."
        )
    tie_breakers = cache(partial(shared_tie_breakers, runs, headline))
    for name in outcomes[headline.name]:
        _apply(rule, name, {split: models[name] for split, models in outcomes.items() if name in models}, tie_breakers)


def _apply(rule: ThresholdRule, name: str, splits: dict[str, list[Outcome]], tie_breakers: TieBreakers) -> None:
    """Decide one model's runs. A rule that uses labels is solved on validation, or else on the headline split."""
    headline = next(iter(splits))
    if any(run.scores is None for runs in splits.values() for run in runs):
        if rule.goal != "fixed" and splits[headline][0].scores is not None:
            raise InputError(
                f"--threshold {rule.text} needs scores on every split, but a split of {name} has none. "
                "Save the scores for every split, or give the threshold as a number."
            )
        return
    if not rule.uses_labels:
        for runs in splits.values():
            runs[:] = [_at_fixed(rule, run) if rule.goal == "fixed" else _decide(rule, run, run) for run in runs]
        return
    if len({len(runs) for runs in splits.values()}) > 1:
        sizes = ", ".join(f"{len(runs)} on {split}" for split, runs in splits.items())
        raise InputError(
            f"--threshold is chosen for each run, but {name} has different numbers of runs: {sizes}. "
            "Give the same runs for every split."
        )
    chosen_on = next((split for split in splits if split in VALIDATION), headline)
    sources = list(splits[chosen_on])
    for split, runs in splits.items():
        decide = partial(
            _decide, rule, chosen_on=chosen_on, shared=tie_breakers if split == chosen_on == headline else None
        )
        runs[:] = map(decide, runs, sources)


def _at_fixed(rule: ThresholdRule, run: Outcome) -> Outcome:
    assert run.scores is not None
    width = run.scores.width
    if len(rule.numbers) not in (1, width):
        expected = "one number" if width == 1 else f"one number, or one for each of the {width} labels"
        raise InputError(f"--threshold has {len(rule.numbers)} numbers. Give {expected}.")
    if run.scores.kind != "raw" and not all(0 <= number <= 1 for number in rule.numbers):
        raise InputError(f"--threshold {rule.text} is compared with probabilities, so it must lie between 0 and 1.")
    return run.cut_at(Threshold(np.resize(rule.numbers, width)))


class Solution(NamedTuple):
    """A rule's result on one column of scores."""

    value: float
    is_reached: bool
    gap: Array  # As in `Threshold`.
    by_period: Array | None
    flags: Array  # (items,) decided by these thresholds.
    cross_fitted: Array | None = None  # (items,) decided by the thresholds of the other folds.
    folds: int = 0


def _decide(
    rule: ThresholdRule, run: Outcome, source: Outcome, chosen_on: str | None = None, shared: TieBreakers | None = None
) -> Outcome:
    """Decide a run by a rule that is solved on `source`. With `shared` tie-breakers, cross-fit the rule."""
    assert run.scores is not None
    solver = ThresholdSolver(rule, run, source, shared and cache(partial(tie_breakers_of, run, shared)))
    if source is run:
        solved = [solver.solve(sweep, sweep) for sweep in run.sweeps()]
    else:
        solved = list(map(solver.solve, run.sweeps(), source.sweeps()))
    below, above = np.array([solution.gap for solution in solved]).T
    threshold = Threshold(
        np.array([solution.value for solution in solved]),
        chosen_on,
        tuple(k for k, solution in enumerate(solved) if not solution.is_reached),
        (below, above),
        np.array([solution.by_period for solution in solved]).T if rule.period else None,
        solved[0].folds,
    )
    decided = run.with_flags(np.array([solution.flags for solution in solved]).T, threshold)
    if shared is None:
        return decided
    cross_fitted = run.with_flags(np.array([solution.cross_fitted for solution in solved]).T, threshold)
    return replace(cross_fitted, in_sample=decided.predicted)


class ThresholdSolver(Record):
    """A solver that chooses thresholds on the columns of a `source` run and applies them to those of `run`.

    A capacity uses no labels, so it is always solved on all the items that it limits. It gives the lowest threshold
    that is allowed, overall or in each period, and the rest of the rule can only raise that.
    """

    rule: ThresholdRule
    run: Outcome
    source: Outcome
    tie_breakers: TieBreakers | None  # Given if the rule is to be cross-fitted.

    def solve(self, sweep: ThresholdSweep, source: ThresholdSweep) -> Solution:
        """Solve the rule for one column."""
        rule, periods = self.rule, self.run.items.periods
        if periods is None:
            return self._by_rule(sweep, source, self._lowest(sweep) if rule.limit else -np.inf)
        limits = self._limits(sweep, periods)
        if not rule.uses_labels:
            flags = sweep.flags(limits[periods.codes])
            # Curves have one threshold for all periods, so they mark the one that flags as many items.
            value, is_reached = self._solve(ThresholdRule("", "top", (sweep.weighting.sum(flags),)), sweep)
            return Solution(value, is_reached, _gap(sweep, value), limits, flags)
        assert self.source.items.periods is not None
        within = _within(sweep, limits, periods)
        if source is not sweep:
            source = _within(source, self._limits(source, self.source.items.periods), self.source.items.periods)
        solution = self._by_rule(within, within if source is sweep else source, -np.inf)
        return solution._replace(by_period=np.maximum(limits, solution.value))

    def _by_rule(self, sweep: ThresholdSweep, source: ThresholdSweep, lowest: float) -> Solution:
        value, is_reached = self._solve(self.rule, source, lowest)
        solution = Solution(value, is_reached, _gap(source, value), None, sweep.flags(np.array(value)))
        if self.tie_breakers is None:
            return solution
        thresholds, folds = cross_fit(
            sweep,
            lambda others: self._solve(self.rule, others, lowest)[0],
            self.run.folds,
            self.run.items.groups,
            self.tie_breakers,
        )
        return solution._replace(cross_fitted=sweep.flags(thresholds), folds=folds)

    def _limits(self, sweep: ThresholdSweep, periods: Categorical) -> Array:
        """Return the (periods,) lowest threshold that respects the capacity in each period."""
        return np.array([self._lowest(sweep.take(index)) for index in members(periods.codes, len(periods.names))])

    def _lowest(self, sweep: ThresholdSweep) -> float:
        """Return the lowest threshold that respects the capacity, or -inf if a rule's limit has room for every item."""
        assert self.rule.capacity is not None
        value = self._solve(self.rule.capacity, sweep)[0]
        return -np.inf if self.rule.limit and sweep.flags(np.array(value)).all() else value

    def _solve(self, rule: ThresholdRule, sweep: ThresholdSweep, lowest: float = -np.inf) -> tuple[float, bool]:
        assert self.run.scores is not None
        return rule.solve(sweep, are_probabilities=self.run.scores.kind != "raw", lowest=lowest)


def _gap(sweep: ThresholdSweep, value: float) -> Array:
    return sweep.either_side(int(sweep.cut_at(np.array(value))))


def _within(sweep: ThresholdSweep, limits: Array, periods: Categorical) -> ThresholdSweep:
    """Return a sweep in which no threshold flags the items that exceed their period's capacity."""
    return replace(sweep, scores=np.where(sweep.flags(limits[periods.codes]), sweep.scores, -np.inf))
