"""Draw test sets, and note what the product says of each."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from benchmarks.coverage.figures import LEVEL, Figure, Trial
from benchmarks.coverage.grid import Case
from benchmarks.coverage.worlds import Population, World, populate
from reportgen.core.formulas import RATES
from reportgen.core.metrics import Metric, find_metric, metrics_for, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.tally import HIT
from reportgen.core.protocol.checks import smallness
from reportgen.core.statistics.areas import FEW_ERRORS, Area
from reportgen.core.statistics.counted import Pooled
from reportgen.core.statistics.measures import Share
from reportgen.core.statistics.per_class import class_rates
from reportgen.core.study import Items

MOST_ROUNDS = 8
WIDTH_RUNS = 10
SCORED = ("roc_auc", "average_precision", "log_loss", "brier", "top_5_accuracy")
# ECE has no interval. The others repeat accuracy, balanced accuracy or, with labels, micro recall.
SKIPPED = ("ece", "error_rate", "weighted_recall")
SKIPPED_WITHOUT_LABELS = ("micro_precision", "micro_recall", "micro_f1", "macro_recall")


@dataclass(frozen=True)
class Known:
    """A population, and the true metrics of its models."""

    population: Population
    models: dict[str, Model]


@lru_cache(1)
def _known(world: World, seed: int) -> Known:
    population = populate(world, _random(world, seed))
    return Known(population, {name: population.whole(name) for name in population.answers})


def _random(subject: World | Case, seed: int) -> np.random.Generator:
    """A stream of its own, so that a case gives the same figures whichever others are run."""
    return np.random.default_rng([seed, zlib.crc32(repr(subject).encode())])


def simulate(case: Case, trials: int, seed: int = 0, keys: Sequence[str] = ()) -> list[Figure]:
    """A figure on the wrong side of a bar gets further rounds of trials, to tell bad luck from a fault."""
    known, random = _known(case.world, seed), _random(case, seed)
    figures = unsettled = [figure for figure in _figures(case, known) if not keys or figure.key in keys]
    for _ in range(MOST_ROUNDS):
        for _ in range(round(trials * case.effort)):
            _trial(case, known.population, unsettled, random)
        if not (unsettled := [figure for figure in unsettled if figure.beyond(0) and not figure.beyond(6)]):
            break
    return figures


@cache
def _metric(key: str, label: int | None) -> Metric:
    return find_metric(key, "") if label is None else of_class(key, label)


def _figures(case: Case, known: Known) -> Iterator[Figure]:
    world, model = case.world, known.models["model"]
    skipped = SKIPPED if world.task == "multilabel" else SKIPPED + SKIPPED_WITHOUT_LABELS
    keys = [metric.key for metric in metrics_for(world.setup, world.classes) if metric.key not in skipped]
    for key in [key for key in keys if key.startswith("hierarchical") or not world.tree]:
        if (value := model.value(metric := _metric(key, None))) is not None:
            errors = _error_share(model, metric) * case.items
            measure = model.measures(metric)[0]
            # With few runs, Student's t alone is over the bar. A nearly perfect area must allow for wrong labels.
            near_perfect = isinstance(measure, Area) and _misplaced(measure) * case.items < FEW_ERRORS
            wide = near_perfect or 1 < case.runs < WIDTH_RUNS
            yield Figure(case, "model", key, None, value, errors, wide)
            for rival in ("twin", "weaker"):
                yield Figure(case, rival, key, None, value - (known.models[rival].value(metric) or 0), errors, wide)
    if world.task in ("multiclass", "multilabel") and case.paired and not world.tree:
        for key, label in [(key, label) for key in RATES for label in (0, world.classes - 1)]:
            metric = _metric(key, label)
            errors = _error_share(model, metric) * case.items
            yield Figure(case, "model", key, label, model.value(metric) or 0, errors, 1 < case.runs < WIDTH_RUNS)


def _misplaced(area: Area) -> float:
    """What the area lacks of 1, as a share of the items that would have to be wholly misplaced to cause it."""
    classes_harmed = 2 if not area.roc and area.ranking.truth.ndim == 1 else 1  # By one wrong label.
    return (1 - area.value) * area.size / classes_harmed / len(area.ranking.scores)


def _error_share(model: Model, metric: Metric) -> float:
    """A share or a rate has errors of its own: recall is no surer for many false alarms. The rest have accuracy's."""
    measure = model.measures(metric)[0]
    if isinstance(measure, Pooled):
        counts = measure.tally.counts[:, measure.classes].sum(axis=1)
        return float(min(counts[HIT], measure.rate.trials(counts) - counts[HIT])) / len(model.items)
    if isinstance(measure, Share):
        return min(measure.value, 1 - measure.value)
    return 1 - (model.value(_metric("accuracy", None)) or 0)


def _trial(case: Case, population: Population, figures: Sequence[Figure], random: np.random.Generator) -> None:
    index, items = population.draw(case.items, random)
    warned = {scored: _warns(items, case.world, scored) for scored in (False, True)}

    @cache
    def model(name: str) -> Model:
        runs = random.integers(len(population.answers[name]), size=case.runs)
        if case.paired or name == "model":
            return population.model(name, runs, index, items)
        return population.model(name, runs, *population.draw(case.items, random), pairing=name)

    for figure in figures:
        quiet = not warned[figure.key in SCORED]
        wanted = quiet or figure.model == "twin"  # A warning excuses an interval, but not a false alarm.
        trial = _observe(figure, model("model"), model(figure.model)) if wanted else Trial()
        figure.trials.append(trial if quiet else trial._replace(low=None, high=None))


def _observe(figure: Figure, model: Model, rival: Model) -> Trial:
    metric = _metric(figure.key, figure.label)
    if rival is not model:
        gap = model.minus(rival, metric, LEVEL)
        return Trial(gap.value, gap.low, gap.high, gap.p_value) if gap else Trial()
    if figure.label is None:
        found = model.estimate(metric, LEVEL)
    else:
        tallies = [run.tally for run in model.runs if run.tally]
        found = class_rates(RATES[figure.key], tallies, model.items.groups, LEVEL, "", paired=True)[figure.label]
    return Trial(found.value, found.low, found.high)


def _warns(items: Items, world: World, scored: bool) -> bool:
    """A metric of decisions is held to the narrower warning that a file without scores would get."""
    sizes = items.truth.sum(axis=0) if items.truth.ndim == 2 else np.bincount(items.truth, minlength=world.classes)
    if world.task == "exact-match":
        sizes = sizes[:0]
    return any(smallness(items, [str(k) for k in range(len(sizes))], sizes, world.setup, scored))
