"""How often `--find-slices` reports a slice in noise, and how often it finds one that was planted."""

import numpy as np
from scipy.special import expit, logit

from reportgen.core.items.found_slices import search_slices
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome, Setup
from reportgen.core.settings import Settings
from reportgen.core.study import Categorical, Features, Items, Slicing
from reportgen.core.tasks import EXACT_MATCH
from reportgen.inputs.build.features import QUANTILES
from reportgen.inputs.build.slices import binned
from reportgen.records import Record, replace

TRIALS = 2_000
CATEGORIES, NUMBERS = 6, 2  # Columns.


class World(Record):
    items: int = 2_000
    error: float = 0.15
    models: int = 1
    has_baseline: bool = False  # The baseline is the last model, and the others make slightly more errors.
    group: int = 1  # Items that share their columns and much of their difficulty.
    weights: float = 0  # The standard deviation of the log weights.
    planted: float | None = None  # The error rate where the first column has its first value, on a tenth of the items.


NOISE = {
    "plain": World(),
    "200 items": World(items=200, error=0.3),
    "1% errors": World(error=0.01),
    "five models": World(models=5),
    "a baseline that is better everywhere": World(models=2, has_baseline=True),
    "groups": World(group=10),
    "log-normal weights": World(weights=1),
}
PLANTED = {f"{error:.0%} errors on a tenth, 15% elsewhere": World(planted=error) for error in (0.25, 0.3, 0.4)}


def names_a_slice(world: World, rng: np.random.Generator) -> bool:
    """Return whether the search reports a slice. If one was planted, only that one counts."""
    groups = np.arange(world.items) // world.group
    count = groups[-1] + 1
    sizes = [10, *rng.integers(2, 12, CATEGORIES - 1)]
    columns = {
        f"c{i}": Slicing(Categorical(rng.integers(n, size=count)[groups], [*map(str, range(n))]), False)
        for i, n in enumerate(sizes)
    }
    columns |= {f"x{i}": binned(rng.standard_t(3, count)[groups], QUANTILES) for i in range(NUMBERS)}
    error_rate = np.where(columns["c0"].values.codes == 0, world.planted or world.error, world.error)
    odds = logit(error_rate) + (world.group > 1) * rng.normal(0, 1.5, count)[groups]
    truth = Categorical(np.zeros(world.items, np.int8), [""])
    items = Items(truth.codes, truth, weights=rng.lognormal(0, world.weights, world.items) if world.weights else None)
    items = replace(items, groups=Categorical(groups, [*map(str, range(count))])) if world.group > 1 else items
    worse = [0.4 * world.has_baseline] * (world.models - 1) + [0]
    runs = (Outcome(Setup(EXACT_MATCH, 0), items, grade=rng.random(world.items) > expit(odds + by)) for by in worse)
    models = [Model(str(i), [run]) for i, run in enumerate(runs)]
    settings = Settings(baseline=models[-1].name if world.has_baseline else None)
    found = search_slices(models, Features(columns, []), [], settings).found
    return any(world.planted is None or part.where.get("c0") == "0" for part in found)


def share_found(world: World, trials: int = TRIALS) -> float:
    return float(np.mean([names_a_slice(world, np.random.default_rng([7, trial])) for trial in range(trials)]))


if __name__ == "__main__":
    print("| World | Reports that name a slice |\n|---|--:|")
    for name, world in (NOISE | PLANTED).items():
        print(f"| {name} | {share_found(world):.1%} |", flush=True)
