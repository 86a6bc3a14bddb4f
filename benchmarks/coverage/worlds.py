"""Populations of answered items. Test sets are drawn from one with replacement, so its own metrics are the truth."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtri

from reportgen.core.arrays import Array, members
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup, outcome_of
from reportgen.core.scores import InMemory, Scores
from reportgen.core.study import Coded, Items, Run, Task

POOL = 30  # The runs that a model with seeds draws from.
SLANT = 0.15  # How much better a model is on its best class than on average, in standard deviations of the noise.
HANDICAP = 0.25  # How far the weaker model falls behind, likewise.


@dataclass(frozen=True)
class World:
    task: Task
    classes: int
    shape: Literal["balanced", "rare", "tail"] = "balanced"  # Rare is 5% positives, and the tail is 20:1.
    accuracy: float = 0.75  # Multi-label: of each decision.
    scored: bool = True
    tree: bool = False
    timid: bool = False  # Its models seldom predict a rare class.
    relabelled: float = 0.0  # The share of true labels that are drawn afresh, after the models have answered.
    group_size: int = 0  # The mean.
    seed_spread: float | None = None  # Of the runs' skill, in standard deviations of the noise.

    @property
    def shares(self) -> Array:
        if self.shape == "rare":
            return np.array([0.95, 0.05])
        weights = np.geomspace(1, 1 / 20 if self.shape == "tail" else 1, self.classes)
        return 0.4 * weights if self.task == "multilabel" else weights / weights.sum()

    @cached_property
    def setup(self) -> Setup:
        positive = 1 if self.task == "binary" else None
        return Setup(self.task, self.classes, positive, _tree(self.classes) if self.tree else None, curve_points=3)


def _tree(classes: int) -> Hierarchy:
    """Each node has two children, so a mistake costs from one node to a whole path."""
    shifts = range((classes - 1).bit_length())[::-1]
    paths = [[shift * classes + (k >> shift) for shift in shifts] for k in range(classes)]
    return Hierarchy([str(node) for node in range(classes * len(shifts))], paths, [frozenset(path) for path in paths])


@dataclass(frozen=True)
class Population:
    world: World
    truth: Array
    groups: list[Array] | None  # Each one's items.
    answers: dict[str, list[Array]]  # By model, the logits or decisions of each run in its pool.

    def items(self, index: Array | slice, groups: Coded | None = None) -> Items:
        truth = self.truth[index]
        return Items(truth, Coded(np.zeros(len(truth), np.int8), [""]), groups)

    def draw(self, size: int, random: np.random.Generator) -> tuple[Array, Items]:
        """A test set of about this size, in whole groups."""
        if self.groups is None:
            index = random.integers(len(self.truth), size=size)
            return index, self.items(index)
        chosen = [self.groups[at] for at in random.integers(len(self.groups), size=size // self.world.group_size)]
        codes = np.repeat(np.arange(len(chosen)), [len(group) for group in chosen])
        index = np.concatenate(chosen)
        return index, self.items(index, Coded(codes, [str(code) for code in range(len(chosen))]))

    def model(self, name: str, runs: Array, index: Array | slice, items: Items, pairing: str = "") -> Model:
        made = (replace(self._run(self.answers[name][run][index], items), pairing=pairing) for run in runs)
        return Model(name, [outcome_of(run, items, self.world.setup) for run in made])

    def whole(self, name: str) -> Model:
        return self.model(name, np.arange(len(self.answers[name])), slice(None), self.items(slice(None)))

    def _run(self, answers: Array, items: Items) -> Run:
        if self.world.task == "exact-match":
            return Run("", grade=answers == items.truth)
        return Run("", scores=Scores(InMemory(answers), "logits")) if self.world.scored else Run("", answers)


def populate(world: World, random: np.random.Generator) -> Population:
    """A `model`, a `twin` that is exactly as good, and a `weaker` one. They share half of their noise.

    The second half of the items repeats the first with the twins' answers swapped. With balanced classes it also
    reverses the classes, which leaves the twins equal overall although one is strong where the other is weak.
    """
    size, pool = (40_000, 1) if world.seed_spread is None else (8_000, POOL)
    group = _group_of(size, world.group_size, random)
    truth = _truth(world, group, random)
    mirrored = world.shape == "balanced"
    slant = np.linspace(-SLANT, SLANT, world.classes) * mirrored
    skills = ndtri((np.arange(pool) + 0.5) / pool) * (world.seed_spread or 0)

    def noise() -> Array:
        """Partly the same for all of a group's items, or for all of an item's labels."""
        values = random.standard_normal((size, world.classes), np.float32)
        if world.task == "multilabel":
            values = 0.8 * values + 0.6 * random.standard_normal((size, 1), np.float32) * np.where(truth, 1, -1)
        return 0.8 * values + 0.6 * random.standard_normal(values.shape)[group] if world.group_size else values

    shared, answers = noise(), {}
    signal = _signal(world, truth, shared)
    for name, edge in {"model": slant, "twin": -slant, "weaker": slant - HANDICAP}.items():
        own = noise()
        noises = ((shared + (own if pool == 1 else 0.8 * own + 0.6 * noise())) * 0.5**0.5 for _ in skills)
        answers[name] = [_logits(world, truth, signal, edge + s, n) for s, n in zip(skills, noises, strict=True)]
    truth = np.where(random.random(size) < world.relabelled, _truth(world, group, random).T, truth.T).T
    order = slice(None, None, -1 if mirrored else 1)
    swapped = {"model": "twin", "twin": "model", "weaker": "weaker"}
    doubled = {
        name: [_answers(world, np.vstack([a, b[:, order]])) for a, b in zip(answers[name], answers[other], strict=True)]
        for name, other in swapped.items()
    }
    again = truth[:, order] if truth.ndim == 2 else np.arange(world.classes)[order][truth]
    groups = members(np.append(group, group + group[-1] + 1), 2 * group[-1] + 2) if world.group_size else None
    return Population(world, np.concatenate([truth, again]), groups, doubled)


def _group_of(size: int, mean: int, random: np.random.Generator) -> Array:
    """Groups of very unequal sizes, as patients' records are."""
    return np.cumsum(np.append(0, random.random(size - 1) < 1 / max(mean, 1)))


def _truth(world: World, group: Array, random: np.random.Generator) -> Array:
    """Half of a group's items have the group's own class."""
    if world.task == "multilabel":
        truth: Array = random.random((len(group), world.classes)) < world.shares
    else:
        truth = random.choice(world.classes, len(group), p=world.shares)
    own = np.arange(len(group))
    return truth[np.where(random.random(len(group)) < 0.5, group.searchsorted(group), own)]


def _lean(world: World) -> Array:
    """Over a long tail, a model favours the common classes."""
    lean: Array = np.log(world.shares / world.shares.max()) * (1 if world.timid else 0.25 * (world.shape == "tail"))
    return lean


def _signal(world: World, truth: Array, noise: Array) -> float:
    """How far the true class must stand out of the noise to give the world's accuracy."""
    if world.task == "multilabel":
        return float(ndtri(world.accuracy))
    values, flags = noise + _lean(world), np.eye(world.classes, dtype=bool)[truth]
    return float(np.quantile(np.where(flags, -np.inf, values).max(axis=1) - values[flags], world.accuracy))


def _logits(world: World, truth: Array, signal: float, edge: Array, noise: Array) -> Array:
    """Scaled so that they are calibrated where the classes are balanced."""
    if world.task == "multilabel":
        return 2 * signal * (np.where(truth, 1, -1) * (signal + edge) + noise + _lean(world))
    return signal * (np.eye(world.classes, dtype=bool)[truth] * (signal + edge) + noise + _lean(world))


def _answers(world: World, logits: Array) -> Array:
    if world.scored:
        return logits.astype(np.float32)
    return np.pad(logits > 0, ((0, 0), (0, 1))) if world.task == "multilabel" else logits.argmax(axis=1)
