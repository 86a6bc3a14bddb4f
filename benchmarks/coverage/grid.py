"""The cases that are simulated, by kind."""

from dataclasses import dataclass, replace

from benchmarks.coverage.worlds import World

ACCURACIES = (0.75, 0.99)


@dataclass(frozen=True)
class Case:
    world: World
    items: int
    runs: int = 1
    paired: bool = True
    effort: float = 1.0  # Its share of the usual number of trials.

    def __str__(self) -> str:
        world = self.world
        words = [f"{self.items} items", world.task, f"{world.classes} {world.shape}", f"accuracy {world.accuracy}"]
        if world.relabelled:
            words.append(f"{world.relabelled:.1%} relabelled")
        if world.group_size:
            words.append(f"{self.items // world.group_size} groups")
        if self.runs > 1:
            words.append(f"{self.runs} runs of spread {world.seed_spread}")
        return ", ".join(words)


def _cases(world: World, *sizes: int, runs: int = 1, paired: bool = True, effort: float = 1.0) -> list[Case]:
    """At both accuracies."""
    worlds = (replace(world, accuracy=accuracy) for accuracy in ACCURACIES)
    return [Case(each, size, runs, paired, effort) for each in worlds for size in sizes]


TWO, RARE = World("binary", 2), World("binary", 2, "rare")
TEN, TAIL = World("multiclass", 10), World("multiclass", 10, "tail")
HUNDRED = World("multiclass", 100, scored=False)
LABELS, LABEL_TAIL = World("multilabel", 5), World("multilabel", 20, "tail", scored=False)
TREE = World("multiclass", 8, scored=False, tree=True)  # A symmetric tree, which keeps the twins exactly equal.
ANSWERS = World("exact-match", 2, scored=False)

KINDS = {
    "binary": [*_cases(TWO, 30, 100, 1000, 10_000), *_cases(RARE, 100, 400, 1000, 10_000)],
    "multiclass": [
        *_cases(TEN, 30, 100, 250, 1000),
        *_cases(TEN, 10_000, effort=0.5),
        *_cases(TAIL, 100, 1500),
        *_cases(replace(TAIL, scored=False), 600, 10_000),
    ],
    "many-classes": [
        *_cases(HUNDRED, 100, 1500, 10_000),
        *_cases(replace(HUNDRED, shape="tail"), 1000, 10_000),
        *_cases(replace(HUNDRED, scored=True), 3000, effort=0.25),
    ],
    "timid": [
        *(Case(replace(RARE, accuracy=0.955, timid=True, scored=False), size) for size in (400, 2000)),
        *(Case(replace(TAIL, accuracy=0.5, timid=True, scored=False), size) for size in (700, 5000)),
        Case(replace(HUNDRED, shape="tail", accuracy=0.3, timid=True), 10_000),
        Case(replace(LABEL_TAIL, timid=True), 1000),
    ],
    "mislabelled": [
        Case(replace(TWO, accuracy=0.99, relabelled=0.004), 1000),
        Case(replace(RARE, accuracy=0.99, relabelled=0.004), 10_000),
        Case(replace(TEN, accuracy=0.99, relabelled=0.002), 1000),
    ],
    "multilabel": [*_cases(LABELS, 30, 100, 1000), *_cases(LABEL_TAIL, 100, 600, 3000)],
    "hierarchical": _cases(TREE, 100, 1000, 10_000),
    "exact-match": _cases(ANSWERS, 30, 100, 1000, 10_000),
    "groups": [
        *_cases(replace(TWO, group_size=10), 300, 3000),
        *_cases(replace(RARE, group_size=10), 1000),
        *_cases(replace(TEN, group_size=30), 1200),
        *_cases(replace(LABELS, group_size=10, scored=False), 300),
    ],
    "seeds": [
        *_cases(replace(TWO, seed_spread=0.1), 1000, runs=3),
        *_cases(replace(TWO, seed_spread=0.0), 100, runs=3, effort=0.5),
        *_cases(replace(TEN, seed_spread=0.1, scored=False), 3000, runs=2),
        *_cases(replace(TEN, seed_spread=0.1, scored=False), 1000, runs=10, effort=0.5),
    ],
    "seeds-in-groups": [
        *_cases(replace(TWO, seed_spread=0.1, group_size=10), 1000, runs=3, effort=0.5),
        *_cases(replace(TEN, seed_spread=0.1, group_size=10, scored=False), 1000, runs=5, effort=0.5),
    ],
    "unpaired": [
        *_cases(TWO, 100, 3000, paired=False),
        *_cases(replace(TAIL, scored=False), 1000, paired=False),
    ],
}
