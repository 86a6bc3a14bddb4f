"""Simulated populations. Test sets are drawn from one with replacement, so its metrics are the true values."""

from functools import cached_property

import numpy as np
from scipy.special import ndtri

from benchmarks.coverage.worlds import World
from reportgen.core.arrays import Array, members
from reportgen.core.costs import BinaryCosts, CostMatrix, Costs
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.model import Model
from reportgen.core.ordinal import OrdinalScale
from reportgen.core.outcomes.outcome import Setup, outcome_of
from reportgen.core.outcomes.thresholds import Threshold
from reportgen.core.scores import InMemory, Scores
from reportgen.core.study import Categorical, Items, Metadata, Run
from reportgen.core.tasks import TASKS
from reportgen.core.weighting import summable
from reportgen.records import Record, replace

EQUALS = ("model", "twin", "third", "fourth")
POOL = 30  # The number of runs from which a model with seeds draws.
SLANT = 0.15  # How much better a model is on its best class than on average, in standard deviations of the noise.


class Population(Record):
    world: World
    truth: Array
    groups: list[Array] | None  # Each group's items.
    answers: dict[str, list[Array]]  # By model, the logits or decisions of each run in its pool.
    weights: Array | None
    costs: Costs | None

    @cached_property
    def setup(self) -> Setup:
        world = self.world
        positive = 1 if world.task == "binary" else None
        tree, metadata = (
            _tree(world.classes) if world.tree else None,
            Metadata(None, None, "" if self.costs is None else "given", world.closeness > 0),
        )
        scale = OrdinalScale(tuple(range(world.classes))) if metadata.is_ordinal else None
        return Setup(TASKS[world.task], world.classes, positive, tree, curve_points=3, metadata=metadata, scale=scale)

    def items(self, index: Array | slice, groups: Categorical | None = None) -> Items:
        truth = self.truth[index]
        weights, prevalence = None if self.weights is None else self.weights[index], self.world.prevalence
        if prevalence:
            weights = summable((np.array([1 - prevalence, prevalence]) / np.bincount(truth))[truth])
        costs = self.costs and self.costs.take(np.arange(len(self.truth))[index] if isinstance(index, slice) else index)
        return Items(truth, Categorical(np.zeros(len(truth), np.int8), [""]), groups, weights, bool(prevalence), costs)

    def draw(self, random: np.random.Generator) -> tuple[Array, Items]:
        """Draw a test set of about the world's size, in whole groups."""
        if self.groups is None:
            index = random.integers(len(self.truth), size=self.world.items)
            return index, self.items(index)
        count = self.world.items // self.world.group_size
        chosen = [self.groups[group_number] for group_number in random.integers(len(self.groups), size=count)]
        codes = np.repeat(np.arange(count), [len(group) for group in chosen])
        index = np.concatenate(chosen)
        return index, self.items(index, Categorical(codes, [str(code) for code in range(count)]))

    def model(self, name: str, runs: Array, index: Array | slice, items: Items, pairing: str = "") -> Model:
        made = (replace(self._run(self.answers[name][run][index], items), pairing=pairing) for run in runs)
        outcomes, threshold = [outcome_of(run, items, self.setup) for run in made], self.world.threshold
        return Model(
            name,
            [
                run_outcome.cut_at(Threshold(np.array([threshold]))) if threshold else run_outcome
                for run_outcome in outcomes
            ],
        )

    def whole(self, name: str) -> Model:
        return self.model(name, np.arange(len(self.answers[name])), slice(None), self.items(slice(None)))

    def _run(self, answers: Array, items: Items) -> Run:
        if self.world.task == "exact-match":
            return Run("", grade=answers == items.truth)
        return Run("", scores=Scores(InMemory(answers), "logits")) if self.world.scored else Run("", answers)


def populate(world: World, random: np.random.Generator) -> Population:
    """Build four equally good models, a `weaker` one that a test detects about half the time, and a `poor` one.

    The items are repeated four times, and the `EQUALS` rotate their predictions between the copies. With balanced
    classes every other copy reverses the classes, so that twins are equal overall but are strong on different classes.
    """
    size, pool = (20_000, 1) if world.runs == 1 else (4_000, POOL)
    group = np.cumsum(np.append(0, random.random(size - 1) < 1 / max(world.group_size, 1)))  # Of very unequal sizes.
    truth = _truth(world, group, random)
    is_mirrored = world.rarest == 1 and world.classes > 2
    slant = np.linspace(-SLANT, SLANT, world.classes) * is_mirrored
    skills = ndtri((np.arange(pool) + 0.5) / pool) * world.run_spread
    shared = _noise(world, truth, group, random)

    def noise_of(model_noise: Array) -> Array:
        of_run = model_noise if pool == 1 else 0.8 * model_noise + 0.6 * _noise(world, truth, group, random)
        mixed: Array = world.overlap**0.5 * shared + (1 - world.overlap) ** 0.5 * of_run
        return mixed

    signal = _signal(world, truth, noise_of(_noise(world, truth, group, random)))
    edges = dict(zip(EQUALS, (slant, -slant, slant, -slant), strict=True))
    edges |= {"weaker": slant - 6 / world.items**0.5, "poor": slant - signal / 3}
    logits = {}
    for name, edge in edges.items():
        model_noise = _noise(world, truth, group, random)
        logits[name] = [_logits(world, truth, signal, edge + skill, noise_of(model_noise)) for skill in skills]
    truth = np.where(random.random(size) < world.relabelled, _truth(world, group, random).T, truth.T).T

    orders = [slice(None, None, -1 if is_mirrored and copy % 2 else 1) for copy in range(4)]
    answers = {}
    for name in logits:
        sources = np.roll(EQUALS, -EQUALS.index(name)).tolist() if name in EQUALS else [name] * 4
        copies = list(zip(sources, orders, strict=True))
        answers[name] = [
            _answers(world, np.vstack([logits[source][run][:, order] for source, order in copies]))
            for run in range(pool)
        ]
    truths = [truth[:, order] if truth.ndim == 2 else np.arange(world.classes)[order][truth] for order in orders]
    codes = np.concatenate([group + copy * (group[-1] + 1) for copy in range(4)])
    groups = members(codes, codes[-1] + 1) if world.group_size else None
    truth = np.concatenate(truths)
    return Population(world, truth, groups, answers, _weights(world, truth, random), _costs(world, size, random))


def _weights(world: World, truth: Array, random: np.random.Generator) -> Array | None:
    """Return weights that are the same in each copy of an item, so that the `EQUALS` stay equal."""
    if not world.weight_spread and world.kept == 1:
        return None
    weights = np.tile(random.lognormal(0, world.weight_spread, len(truth) // 4), 4)
    return summable(weights if world.kept == 1 else weights / np.where(truth == 1, 1, world.kept))


def _costs(world: World, size: int, random: np.random.Generator) -> Costs | None:
    if world.cost_spread is None:
        return None
    if world.task == "binary":
        return BinaryCosts(5, np.tile(100 * random.lognormal(0, world.cost_spread, size), 4))
    costs = random.lognormal(0, world.cost_spread, (world.classes,) * 2) * (1 - np.eye(world.classes))
    return CostMatrix(costs + costs[::-1, ::-1])


def _tree(classes: int) -> Hierarchy:
    """Return a binary tree, in which an error costs from one node to a whole path."""
    shifts = range((classes - 1).bit_length())[::-1]
    paths = [[shift * classes + (k >> shift) for shift in shifts] for k in range(classes)]
    return Hierarchy([str(node) for node in range(classes * len(shifts))], paths, [frozenset(path) for path in paths])


def _sizes(world: World) -> Array:
    """Return each class's size relative to the most common class."""
    return np.geomspace(1, world.rarest, world.classes)


def _truth(world: World, group: Array, random: np.random.Generator) -> Array:
    """Draw the true labels. Half of a group's items copy the label of its first item."""
    sizes = _sizes(world)
    if world.task == "multilabel":
        truth: Array = random.random((len(group), world.classes)) < 0.4 * sizes
    else:
        truth = random.choice(world.classes, len(group), p=sizes / sizes.sum())
    positions = np.arange(len(group))
    return truth[np.where(random.random(len(group)) < 0.5, group.searchsorted(group), positions)]


def _noise(world: World, truth: Array, group: Array, random: np.random.Generator) -> Array:
    """Draw (items, classes) noise of variance 1, which is correlated within a group or among an item's labels."""

    def draw(columns: int) -> Array:
        shape = len(truth), columns
        values = random.standard_t(4, shape) if world.noise == "student" else getattr(random, world.noise)(size=shape)
        standard: Array = (values - values.mean()) / values.std()
        return standard

    values = draw(world.classes)
    if world.task == "multilabel":
        values = 0.8 * values + 0.6 * draw(1) * np.where(truth, 1, -1)
    if world.closeness:
        values -= world.closeness * np.abs(np.arange(world.classes) - truth[:, None])
    return 0.8 * values + 0.6 * draw(world.classes)[group] if world.group_size else values


def _lean(world: World) -> Array:
    lean: Array = world.timidity * np.log(_sizes(world))
    return lean


def _signal(world: World, truth: Array, noise: Array) -> float:
    """Return the margin of the true class over the noise that gives the world's accuracy."""
    values = noise + _lean(world)
    if world.task == "multilabel":
        return float(np.quantile(np.where(truth, -values, values), world.accuracy))
    flags = np.eye(world.classes, dtype=bool)[truth]
    return float(np.quantile(np.where(flags, -np.inf, values).max(axis=1) - values[flags], world.accuracy))


def _logits(world: World, truth: Array, signal: float, edge: Array, noise: Array) -> Array:
    """Return the logits. At a sharpness of 1 they are calibrated for balanced classes and normal noise."""
    if world.task == "multilabel":
        return 2 * signal * world.sharpness * (np.where(truth, 1, -1) * (signal + edge) + noise + _lean(world))
    flags = np.eye(world.classes, dtype=bool)[truth]
    return signal * world.sharpness * (flags * (signal + edge) + noise + _lean(world))


def _answers(world: World, logits: Array) -> Array:
    if world.scored:
        return logits.astype(np.float32)
    return np.pad(logits > 0, ((0, 0), (0, 1))) if world.task == "multilabel" else logits.argmax(axis=1)
