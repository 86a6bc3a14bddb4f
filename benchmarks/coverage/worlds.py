"""The simulated settings, called worlds. Methods are tuned on `TUNING`, and the docs report only on `REPORTING`."""

from typing import Literal

from msgspec.structs import fields

from reportgen.records import Record


class World(Record):
    """A kind of test set and of models. Spreads are in standard deviations of the noise.

    The names and values of the fields seed the simulation, so renaming a field changes the published figures.
    """

    task: str
    items: int
    accuracy: float  # In a multi-label task, the accuracy of each label's decision.
    noise: Literal["normal", "laplace", "student", "gumbel"] = "normal"  # Student's t has 4 degrees of freedom.
    classes: int = 2
    rarest: float = 1.0  # The size of the rarest class divided by that of the most common.
    overlap: float = 0.5  # The share of the noise's variance that all models have in common.
    sharpness: float = 1.0  # Above 1, the models are overconfident.
    timidity: float = 0.25  # How much the models favour common classes. At 1 they follow the class priors.
    relabelled: float = 0.0  # The share of true labels that are redrawn after the models have predicted.
    scored: bool = True
    tree: bool = False
    group_size: int = 0  # The mean size of a group.
    runs: int = 1
    run_spread: float = 0.0  # The standard deviation of the runs' skill.
    paired: bool = True
    threshold: float | None = None
    weight_spread: float = 0.0  # The standard deviation of the log weights.
    kept: float = 1.0  # The share of the negatives that were sampled. Each is weighted to stand for the rest.
    prevalence: float | None = None
    cost_spread: float | None = None  # The standard deviation of the log costs of false negatives, or of a cost matrix.
    closeness: float = 0.0  # Above 0 the classes are ordered, and each step from the truth lowers a score by this.
    slices: int = 0  # The number of slices, all equally difficult.
    trials: int = 2000

    def __str__(self) -> str:
        """Return the fields that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return " ".join(f"{field.name}={value}" for field, value in values if value != field.default)


# fmt: off
TUNING = [
    World("binary", 100, 0.75),
    World("binary", 500, 0.85, "laplace"),
    World("binary", 500, 0.99),
    World("binary", 1000, 0.99, relabelled=0.004),
    World("binary", 1000, 0.9, rarest=0.05),
    World("binary", 3000, 0.99, "laplace", rarest=0.05, relabelled=0.004),
    World("binary", 2000, 0.955, rarest=0.05, timidity=1, scored=False),
    World("multiclass", 250, 0.75, classes=10),
    World("multiclass", 1000, 0.99, classes=10, relabelled=0.002),
    World("multiclass", 1500, 0.75, "laplace", classes=10, rarest=0.05),
    World("multiclass", 700, 0.5, classes=10, rarest=0.05, timidity=1, scored=False),
    World("multiclass", 1500, 0.75, classes=100, scored=False),
    World("multiclass", 300, 0.9, classes=8, scored=False, tree=True),
    World("multilabel", 100, 0.9, classes=5),
    World("multilabel", 600, 0.99, classes=20, rarest=0.05, scored=False),
    World("exact-match", 100, 0.9, scored=False),
    World("binary", 400, 0.8, group_size=10),
    World("multiclass", 1200, 0.9, classes=10, group_size=30, scored=False),
    World("binary", 1000, 0.8, runs=3, run_spread=0.1, scored=False),
    World("multiclass", 3000, 0.8, classes=10, runs=2, run_spread=0.1, scored=False),
    World("multiclass", 1000, 0.8, classes=10, runs=10, run_spread=0.1, scored=False),
    World("binary", 300, 0.8, paired=False),
    World("binary", 500, 0.8, weight_spread=0.7, cost_spread=1.0),
    World("binary", 1000, 0.85, "laplace", rarest=0.25, kept=0.05, threshold=0.9, cost_spread=1.2),
    World("binary", 600, 0.85, prevalence=0.03, threshold=0.7),
    World("multiclass", 600, 0.7, classes=5, closeness=0.5, weight_spread=0.5, cost_spread=1.0, scored=False),
    World("multiclass", 600, 0.8, classes=4, slices=6, scored=False),
    World("binary", 1000, 0.7, rarest=0.05),
    World("binary", 1000, 0.97, "laplace", rarest=0.05),
    World("binary", 400, 0.99, "laplace", overlap=0.8),
    World("binary", 600, 0.997, overlap=0.7),
    World("binary", 600, 0.98, relabelled=0.01),
    World("multilabel", 150, 0.9, "laplace", classes=4),
    World("multiclass", 500, 0.99, classes=4, relabelled=0.004),
]

REPORTING = [
    World("binary", 120, 0.8, "student"),
    World("binary", 450, 0.88, "gumbel", overlap=0.7),
    World("binary", 600, 0.78, "student", rarest=0.4, sharpness=2),
    World("binary", 500, 0.985, "gumbel", overlap=0.8),
    World("binary", 800, 0.985, "gumbel", relabelled=0.008),
    World("binary", 900, 0.93, "student", rarest=0.06, overlap=0.3),
    World("binary", 3000, 0.9, "gumbel", rarest=0.2, relabelled=0.03),
    World("binary", 1500, 0.95, "gumbel", rarest=0.07, timidity=0.9, scored=False),
    World("multiclass", 300, 0.7, "student", classes=6),
    World("multiclass", 600, 0.98, "gumbel", classes=5, relabelled=0.005),
    World("multiclass", 1200, 0.8, "gumbel", classes=8, rarest=0.1, overlap=0.7),
    World("multiclass", 900, 0.55, "student", classes=12, rarest=0.1, timidity=0.8, scored=False),
    World("multiclass", 1200, 0.7, "gumbel", classes=60, relabelled=0.03, scored=False),
    World("multiclass", 400, 0.85, "student", classes=16, scored=False, tree=True),
    World("multilabel", 200, 0.92, "student", classes=4),
    World("multilabel", 700, 0.97, "gumbel", classes=15, rarest=0.1, relabelled=0.01, scored=False),
    World("exact-match", 164, 0.85, "student", scored=False),
    World("exact-match", 1300, 0.95, "gumbel", overlap=0.8, scored=False),
    World("binary", 600, 0.85, "student", rarest=0.5, group_size=12),
    World("multiclass", 1000, 0.85, "gumbel", classes=6, group_size=20, scored=False),
    World("multiclass", 2000, 0.85, "student", classes=5, runs=2, run_spread=0.08, scored=False),
    World("binary", 700, 0.85, "gumbel", runs=3, run_spread=0.12, trials=1000),
    World("multiclass", 800, 0.8, "gumbel", classes=6, runs=5, run_spread=0.05, scored=False, trials=1000),
    World("binary", 400, 0.85, "student", rarest=0.5, paired=False),
    World("binary", 900, 0.85, "student", rarest=0.4, weight_spread=0.8, threshold=0.3, trials=1000),
    World("binary", 2000, 0.9, "gumbel", rarest=0.15, kept=0.04, threshold=0.85, cost_spread=1.3, trials=1000),
    World("binary", 800, 0.82, "gumbel", rarest=0.6, prevalence=0.05, threshold=0.75, trials=1000),
    World("binary", 1500, 0.88, "student", rarest=0.2, cost_spread=1.0, scored=False),
    World("multiclass", 900, 0.8, "gumbel", classes=6, rarest=0.3, weight_spread=0.6, group_size=8, scored=False),
    World("multiclass", 500, 0.65, "student", classes=5, closeness=0.6, cost_spread=0.8, scored=False),
    World("binary", 1000, 0.85, "gumbel", rarest=0.5, slices=5, scored=False),
    World("binary", 500, 0.96, "gumbel", rarest=0.11),
    World("binary", 500, 0.996, "gumbel", overlap=0.6),
    World("binary", 300, 0.993, "student", overlap=0.7),
    World("binary", 1500, 0.9, "gumbel", runs=2, run_spread=0.15, scored=False),
    World("binary", 1000, 0.998, "gumbel", overlap=0.8),
    World("binary", 400, 0.995, "gumbel", rarest=0.5, overlap=0.4),
]
# fmt: on
