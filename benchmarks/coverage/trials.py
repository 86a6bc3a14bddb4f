"""The trials of one world: a fixed number of test sets is drawn, and each method's result is recorded."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.coverage import peers
from benchmarks.coverage.figures import LEVEL, OURS, Figure, Interval, Test
from benchmarks.coverage.population import EQUALS, Population, populate
from benchmarks.coverage.worlds import World
from reportgen.core.arrays import divide
from reportgen.core.formulas import RATES
from reportgen.core.metrics import METRICS, Metric, equal_by_definition, metrics_for, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.confusion_counts import TP
from reportgen.core.outcomes.outcome import Outcome
from reportgen.core.protocol.checks import small_sample_reasons
from reportgen.core.protocol.slices import slice_models
from reportgen.core.statistics import corrections
from reportgen.core.statistics.count_measures import MicroAverage
from reportgen.core.statistics.measures import Measure, PointEstimate, Proportion, UndefinedMetric
from reportgen.core.statistics.recalibration import Coefficient, curve_point
from reportgen.core.statistics.standard import holm
from reportgen.core.study import Categorical, Slicing
from reportgen.core.summaries.calibration import band_effect, curve_span
from reportgen.core.tasks import TASKS
from reportgen.records import replace

RIVALS = ("twin", "weaker", "poor")
BOOTSTRAP_SHARE = 0.25  # The bootstrap is slow, so it runs on only this first share of the trials.
LEAST_SHOWN = 0.05  # An interval that is given for a smaller share of the test sets is not measured.

Models = Mapping[str, Model]


class Subject(NamedTuple):
    """A metric, with the intervals and the test that are recorded for it."""

    metric: Metric
    intervals: Sequence[Interval]
    test: Test
    has_equals: bool


def simulate(world: World, keys: Sequence[str] = ()) -> list[Figure]:
    """Simulate one world. It has its own seed, so its figures do not depend on which other worlds are run."""
    random, resampling = np.random.default_rng(zlib.crc32(str(world).encode())).spawn(2)
    population = populate(world, random)
    if world.slices:
        return _slice_gaps(population, random)
    subjects = list(_subjects(population, keys))
    for trial in range(world.trials):
        models = _draw(population, random)
        is_small = _is_small(models["model"])
        for subject in subjects:
            _note_test(subject, models)
        if not is_small:
            if world.paired and models["model"].items.weights is None and trial < BOOTSTRAP_SHARE * world.trials:
                _note_bootstrap(subjects, models, resampling)
            _note_intervals(subjects, models)
    intervals = [interval for subject in subjects for interval in subject.intervals]
    shown = [interval for interval in intervals if len(interval.trials.get(OURS, ())) > LEAST_SHOWN * world.trials]
    return [*shown, *(subject.test for subject in subjects)]


def _slice_gaps(population: Population, random: np.random.Generator) -> list[Figure]:
    """Simulate the largest gap between slices. They are random, so every true gap is 0 and selection matters most."""
    world, metrics = population.world, [METRICS[key] for key in ("accuracy", "macro_f1")]
    intervals = {metric: Interval(world, f"slice gap in {metric.key}", "", 0, 0, {OURS: []}) for metric in metrics}
    for _ in range(world.trials):
        model = population.model("model", np.zeros(1, int), *population.draw(random))
        values = Categorical(random.integers(world.slices, size=world.items), list(map(str, range(world.slices))))
        for gap in slice_models([model], {"": Slicing(values, False)}, metrics, None, LEVEL)[1]:
            intervals[gap.metric].trials[OURS].append((gap.difference.value, gap.difference.low, gap.difference.high))
    return list(intervals.values())


class _OnBand(Coefficient):
    effect: float  # The band has one design effect for all its points.

    def bounds(self, level: float, design_effect: float) -> tuple[float, float]:
        return super().bounds(level, self.effect)


def _curve_at(log_odds: float, outcome: Outcome) -> Measure:
    """Return a point of the smooth calibration curve, if the report would draw the curve there."""
    span = curve_span(outcome) if outcome.risks and outcome.risks.curve else []
    if outcome.risks is None or not len(span) or not span[0] <= log_odds <= span[-1]:
        raise UndefinedMetric
    point = curve_point(outcome.risks, log_odds)
    return _OnBand(point.risks, point.regression, point.contrast, band_effect(outcome, LEVEL) or 1)


def _metrics(population: Population) -> dict[str, Metric]:
    """Return the task's metrics without duplicates, and the rates of its rarest class."""
    world = population.world
    repeats = {"error_rate", "false_positive_rate", *equal_by_definition(TASKS[world.task], np.arange(1, 3))}
    metrics = {m.key: m for m in metrics_for(population.setup, world.classes) if m.key not in repeats}
    if world.tree:
        return {key: metric for key, metric in metrics.items() if metric.needs == "--hierarchy"}
    if world.task == "binary" and world.runs == 1:
        curve = METRICS["calibration_slope"]
        metrics |= {
            f"curve at {x}": replace(curve, key=f"curve at {x}", measure=partial(_curve_at, x)) for x in (-2, 0)
        }
    if world.task in ("multiclass", "multilabel"):
        metrics |= {key: of_class(key, world.classes - 1) for key in RATES}
    return metrics


def _subjects(population: Population, keys: Sequence[str]) -> Iterator[Subject]:
    world, whole = population.world, {name: population.whole(name) for name in ("model", *RIVALS)}
    for key, metric in _metrics(population).items():
        value = whole["model"].value(metric)
        if (keys and key not in keys) or value is None or isinstance(whole["model"].measures(metric)[0], PointEstimate):
            continue
        errors = _error_share(whole["model"], metric) * world.items
        rivals = () if key.startswith("curve") else RIVALS  # Curves are not compared.
        truths = {"": value} | {rival: value - (whole[rival].value(metric) or 0) for rival in rivals}
        intervals = [Interval(world, key, rival, truth, errors) for rival, truth in truths.items()]
        yield Subject(metric, intervals, Test(world, key), has_equals=abs(truths.get("twin", 1)) < 1e-7)


def _error_share(model: Model, metric: Metric) -> float:
    """Return the errors per item that determine a metric's precision.

    A proportion or a rate counts its rarer outcome, and other metrics count incorrect items. Weighted errors count as
    their effective number.
    """
    measure = model.measures(metric)[0]
    if isinstance(measure, MicroAverage):
        counts = divide(measure.confusion.counts**2, measure.confusion.squares)[:, measure.classes].sum(axis=1)
        return float(min(counts[TP], measure.rate.trials(counts) - counts[TP])) / len(model.items)
    if isinstance(measure, Proportion):
        rarer = measure.values if measure.value < 0.5 else ~measure.values
    else:
        rarer = ~np.asarray(model.runs[0].is_correct)
    return model.items.weighting.take(np.flatnonzero(rarer)).effective_size / len(model.items)


def _draw(population: Population, random: np.random.Generator) -> Models:
    world, test_set, models = population.world, population.draw(random), {}
    for name, pool in population.answers.items():
        runs = random.integers(len(pool), size=world.runs)
        if world.paired:
            models[name] = population.model(name, runs, *test_set)
        else:
            models[name] = population.model(name, runs, *population.draw(random), pairing=name)
    return models


def _is_small(model: Model) -> bool:
    """Return whether the report would give the finding `small-sample`."""
    run = model.runs[0]
    classes = [""] * (run.setup.classes if run.setup.task.has_classes else 0)
    return any(small_sample_reasons(model.items, classes, run.setup, scored=run.scores is not None))


def _note_test(subject: Subject, models: Models) -> None:
    """Record the p-values of one trial. A small sample is exempt from coverage, but not from the type I error rate."""
    metric, test, model = subject.metric, subject.test, models["model"]
    if not subject.has_equals:
        return
    gaps = [models[a].against(models[b], metric, LEVEL) for a, b in combinations(EQUALS, 2)]
    if p_values := [gap.p_value for gap in gaps if gap]:
        test.equals.append(min(holm(p_values)))
    if test.world.paired and gaps[0] and (gap := model.minus(models["weaker"], metric, LEVEL)):
        test.weaker.append(gap.p_value)
        test.plain_weaker.append(peers.plain_p_value(model, models["weaker"], metric))
        test.plain_twin.append(peers.plain_p_value(model, models["twin"], metric))


def _note_intervals(subjects: Sequence[Subject], models: Models) -> None:
    def note(method: str, *, of_one_model: bool, of_gaps: bool) -> None:
        for metric, intervals, _, _ in subjects:
            for interval in intervals:
                # Corrections are compared with the bootstrap.
                is_on_trial = method == OURS or "bootstrap" in interval.trials
                if is_on_trial and (of_gaps if interval.rival else of_one_model):
                    _note_interval(interval, method, metric, models)

    note(OURS, of_one_model=True, of_gaps=True)
    for name, absence in peers.WITHOUT.items():
        with patch.object(corrections, name, absence.stand_in):
            note(name, of_one_model=absence.of_one_model, of_gaps=absence.of_gaps)


def _note_interval(interval: Interval, method: str, metric: Metric, models: Models) -> None:
    model = models["model"]
    found = model.minus(models[interval.rival], metric, LEVEL) if interval.rival else model.estimate(metric, LEVEL)
    if found and found.value is not None and found.low is not None and found.high is not None:
        interval.trials.setdefault(method, []).append((found.value, found.low, found.high))


def _note_bootstrap(subjects: Sequence[Subject], models: Models, random: np.random.Generator) -> None:
    draws = peers.resample(models["model"].items, random)
    values = {name: peers.bootstrap(models[name], draws, random) for name in ("model", *RIVALS)}
    for interval in (interval for subject in subjects for interval in subject.intervals):
        if (values_of_model := values["model"].get(interval.key)) is not None:
            resampled = values_of_model - values[interval.rival][interval.key] if interval.rival else values_of_model
            low, high = peers.percentiles(resampled, LEVEL)
            interval.trials.setdefault("bootstrap", []).append((float(resampled.mean()), low, high))
