"""Coverage, false positives and power in cross-validation: `python -m benchmarks.coverage.folds`.

Each trial draws a data set and refits a learner in every fold. Two models use different, equally informative sets of
features, so they are equally good. A third has weaker features. The true value of a metric is the learner's expected
value on new items, over training sets of the size that the folds have.
"""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import click
import numpy as np
from scipy.special import stdtr
from sklearn.metrics import roc_auc_score

from benchmarks.coverage.learners import LEARNERS
from reportgen.core.arrays import Array
from reportgen.core.metrics import METRICS
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup, outcome_of
from reportgen.core.scores import InMemory, Scores
from reportgen.core.study import Categorical, Items, Run
from reportgen.core.tasks import BINARY
from reportgen.records import Record, replace

TRIALS, LEVEL = 1_000, 0.95
MOST_FALSE_POSITIVES, LEAST_COVERAGE = 0.07, 0.92
TRUTH_FITS, TRUTH_ITEMS = 400, 2_000
FEATURES, WEAKER = 4, 0.5  # The third model's class separation is multiplied by `WEAKER`.
KEYS = ("accuracy", "f1", "roc_auc")
SETUP = Setup(BINARY, 2, 1, curve_points=3)
NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(4, shape) / np.sqrt(2),
    "skewed": lambda rng, shape: (rng.gamma(3, size=shape) - 3) / np.sqrt(3),
}


class Setting(Record):
    learner: str
    items: int
    folds: int
    repeats: int = 1
    noise: str = "normal"
    separation: float = 1.8  # The distance between the class means, in standard deviations.
    prevalence: float = 0.5
    is_stratified: bool = True
    groups: int = 0  # The groups have unequal sizes. Each stays in one fold, and shifts its items' features.

    def __str__(self) -> str:
        design = "leave-one-out" if self.folds == self.items else f"{self.repeats} × " * (self.repeats > 1)
        parts = [self.learner, f"{self.items} items", design + f"{self.folds}-fold" * (self.folds < self.items)]
        parts += [f"{self.prevalence:.0%} positive"] * (self.prevalence != 0.5)
        parts += [f"{self.groups} groups"] if self.groups else ["not stratified"] * (not self.is_stratified)
        return ", ".join([*parts, self.noise])


TUNING = [
    Setting("LDA", 200, 5),
    Setting("stump", 200, 10),
    Setting("1-NN", 200, 5, 3),
    Setting("LDA", 200, 10, prevalence=0.1, is_stratified=False),
    Setting("LDA", 60, 60),
    Setting("LDA", 200, 5, groups=30),
]
REPORTING = [
    Setting("LDA", 150, 5, noise="heavy-tailed"),
    Setting("stump", 300, 10, noise="skewed"),
    Setting("1-NN", 120, 10, noise="heavy-tailed"),
    Setting("stump", 150, 5, 3, noise="heavy-tailed"),
    Setting("1-NN", 150, 5, 3, noise="skewed"),
    Setting("LDA", 250, 5, noise="heavy-tailed", separation=4.2),
    Setting("LDA", 250, 10, noise="skewed", separation=2.4, prevalence=0.08, is_stratified=False),
    Setting("5-NN", 240, 5, noise="heavy-tailed", groups=25),
    Setting("LDA", 80, 80, noise="skewed"),
    Setting("stump", 80, 80, noise="heavy-tailed"),
]


class Sample(NamedTuple):
    features: Array  # (models, items, features)
    labels: Array
    groups: Array


def draw(setting: Setting, items: int, rng: np.random.Generator) -> Sample:
    labels = (rng.random(items) < setting.prevalence).astype(np.int8)
    shifts = np.array([1, 1, WEAKER])[:, None, None] * setting.separation / np.sqrt(FEATURES)
    features = NOISES[setting.noise](rng, (3, items, FEATURES)) + shifts * labels[:, None]
    if not setting.groups:
        return Sample(features, labels, np.arange(items))
    count = round(setting.groups * items / setting.items)
    groups = np.unique(rng.choice(count, items, p=rng.dirichlet(np.ones(count))), return_inverse=True)[1]
    return Sample(features + rng.normal(0, 0.6, (3, count, FEATURES))[:, groups], labels, groups)


def assign_folds(setting: Setting, sample: Sample, rng: np.random.Generator) -> Array:
    ranks = rng.permutation(sample.groups.max() + 1)
    if setting.is_stratified and not setting.groups:
        ranks = np.argsort(np.lexsort((ranks, sample.labels)))
    return ranks[sample.groups] % setting.folds


def true_values(setting: Setting, rng: np.random.Generator) -> dict[str, float]:
    """Estimate the first model's expected metrics, without any of reportgen's code."""
    counts, areas = np.zeros(4), []
    for _ in range(TRUTH_FITS):
        train = draw(setting, round(setting.items * (1 - 1 / setting.folds)), rng)
        test = draw(setting, TRUTH_ITEMS, rng)
        scores = LEARNERS[setting.learner](train.features[0], train.labels.astype(int), test.features[0])
        counts += np.bincount(2 * test.labels + (scores > 0.5), minlength=4)
        areas.append(roc_auc_score(test.labels, scores))
    tn, fp, fn, tp = counts
    return {"accuracy": (tn + tp) / counts.sum(), "f1": 2 * tp / (2 * tp + fp + fn), "roc_auc": float(np.mean(areas))}


def cross_validate(setting: Setting, rng: np.random.Generator) -> list[Model]:
    sample, learner = draw(setting, setting.items, rng), LEARNERS[setting.learner]
    groups = Categorical(sample.groups, [""] * (sample.groups.max() + 1)) if setting.groups else None
    items, labels = Items(sample.labels, Categorical(sample.labels, "01"), groups), sample.labels.astype(int)
    repeats = [assign_folds(setting, sample, rng) for _ in range(setting.repeats)]

    def run(features: Array, folds: Array) -> Run:
        scores = np.empty((setting.items, 1))
        for test in (folds == fold for fold in range(setting.folds)):
            scores[test, 0] = learner(features[~test], labels[~test], features[test])
        return Run("", scores=Scores(InMemory(scores), "probabilities"), folds=folds)

    return [Model("", [outcome_of(run(x, folds), items, SETUP) for folds in repeats]) for x in sample.features]


def published_p_value(setting: Setting, a: Model, b: Model) -> float:
    """Test the difference in accuracy by the corrected resampled t-test, without reportgen's floor."""
    gaps = np.concatenate(
        [
            np.bincount(x.folds, x.is_correct.astype(int) - y.is_correct) / np.bincount(x.folds)
            for x, y in zip(a.runs, b.runs, strict=True)
        ]
    )
    error = np.sqrt(gaps.var(ddof=1) * (1 / len(gaps) + 1 / (setting.folds - 1)))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error)) if error else float(not gaps.any())


def trial(setting: Setting, truth: dict[str, float], rng: np.random.Generator) -> Iterator[tuple[str, float]]:
    """Yield the figures of one data set. Those named "pooled" ignore the folds."""
    models = cross_validate(setting, rng)
    first, equal, weaker = models
    for key in KEYS:
        estimate = first.estimate(METRICS[key], LEVEL)
        if estimate.low is not None:
            yield f"covers {key}", estimate.low <= truth[key] <= estimate.high
            yield f"rejects {key}", first.minus(equal, METRICS[key], LEVEL).p_value < 1 - LEVEL
    accuracy = METRICS["accuracy"]
    estimate = first.estimate(accuracy, LEVEL)
    yield "error", abs(estimate.value - truth["accuracy"])
    yield "half width", (estimate.high - estimate.low) / 2
    yield "power", first.minus(weaker, accuracy, LEVEL).p_value < 1 - LEVEL
    yield "published rejects", published_p_value(setting, first, equal) < 1 - LEVEL
    yield "published power", published_p_value(setting, first, weaker) < 1 - LEVEL
    first, equal, weaker = (Model("", [replace(run, folds=None) for run in model.runs]) for model in models)
    yield "pooled rejects", first.minus(equal, accuracy, LEVEL).p_value < 1 - LEVEL
    yield "pooled power", first.minus(weaker, accuracy, LEVEL).p_value < 1 - LEVEL


def simulate(setting: Setting, trials: int = TRIALS) -> dict[str, float]:
    """Return the mean of each figure over trials, and the width of accuracy's interval over the width needed."""
    rng = np.random.default_rng(zlib.crc32(repr(setting).encode()))
    truth, found = true_values(setting, rng), dict[str, list[float]]()
    for _ in range(trials):
        for name, value in trial(setting, truth, rng):
            found.setdefault(name, []).append(value)
    means = {name: float(np.mean(values)) for name, values in found.items()}
    return means | {"accuracy": truth["accuracy"], "width": means["half width"] / np.quantile(found["error"], LEVEL)}


def meets_goals(figures: dict[str, float]) -> bool:
    return all(
        figures.get(f"covers {key}", 1) >= LEAST_COVERAGE and figures.get(f"rejects {key}", 0) <= MOST_FALSE_POSITIVES
        for key in KEYS
    )


def table_row(setting: Setting, figures: dict[str, float]) -> str:
    def percentages(*names: str) -> str:
        return " / ".join(f"{100 * figures[name]:.1f}" if name in figures else "–" for name in names)

    cells = [percentages(*(f"{kind} {key}" for key in KEYS)) for kind in ("covers", "rejects")]
    cells += [f"{figures['width']:.2f}", percentages("power")]
    cells += [percentages(f"{method} rejects", f"{method} power") for method in ("published", "pooled")]
    return f"| {' | '.join([str(setting), percentages('accuracy'), *cells])} |"


@click.command()
@click.option("--tuning", is_flag=True, help="Use the settings that methods may be tuned on.")
def main(tuning: bool) -> None:
    """Print a row for each setting, and exit with 1 if one misses a goal."""
    click.echo("| Setting | Accuracy | Coverage | False positives | Width | Power | Published test | Without folds |")
    click.echo("|---|--:|--:|--:|--:|--:|--:|--:|")
    passed = True
    for setting in TUNING if tuning else REPORTING:
        figures = simulate(setting)
        click.echo(table_row(setting, figures))
        passed &= meets_goals(figures)
    raise SystemExit(not passed)


if __name__ == "__main__":
    main()
