"""What the core gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.items.found_slices import Search
from reportgen.core.items.listing import Chosen, EveryItem
from reportgen.core.items.suspects import Suspect
from reportgen.core.metrics import Metric
from reportgen.core.protocol.changes import Change
from reportgen.core.protocol.gate import Ruling
from reportgen.core.protocol.looks import Looks
from reportgen.core.protocol.slices import Gap, Slice
from reportgen.core.protocol.splits import Leakage, SplitScores
from reportgen.core.settings import Settings
from reportgen.core.statistics.differences import Difference
from reportgen.core.study import Reading, Task, Terms
from reportgen.core.summaries.confusion import Confusion, Level
from reportgen.core.summaries.head_to_head import Duel
from reportgen.core.summaries.leaderboard import Comparison
from reportgen.core.summaries.standing import Standing


@dataclass(frozen=True)
class Baseline:
    """How always giving the commonest answer does."""

    label: str
    metrics: Mapping[str, float | None]
    lead: Difference | None  # The leader's, on the ranking metric.


@dataclass(frozen=True)
class Evaluation:
    """Every number in a report. Only `every_item`, when it is asked for, grows with the items."""

    name: str
    split: str
    items: int
    mass: float  # The sum of their weights.
    effective_size: float
    terms: Terms
    groups: int | None
    fingerprint: str
    task: Task
    classes: Sequence[str]
    class_sizes: Array  # The mass of each one's true items,
    class_items: Array  # and their number.
    positive: int | None
    given_order: Sequence[str]  # The models' names.
    settings: Settings
    metrics: Sequence[Metric]
    headline: Sequence[Metric]
    rank_by: Metric
    majority: Baseline | None
    plain_costs: Array | None  # (2, 2) of flagging no item and every item: the total on the positives, and on the rest.
    models: Sequence[Standing]  # Best first.
    comparisons: Sequence[Comparison]
    duels: Sequence[Duel]
    suspects: Sequence[Suspect]
    search: Search | None
    chosen: Chosen | None
    every_item: EveryItem | None
    levels: Sequence[Level]  # The classes, then the hierarchy's levels from the top.
    swaps: Sequence[Confusion]
    slices: Sequence[Slice]
    slice_gaps: Sequence[Gap]
    changes: Mapping[str, Sequence[Change]]  # By candidate, the gravest loss first.
    splits: Sequence[SplitScores]  # Empty unless there are several. The headline split comes first.
    leakage: Leakage | None
    looks: Looks | None
    readings: Sequence[Reading]
    findings: Sequence[Finding]
    gate: Sequence[Ruling]

    @cached_property
    def standings(self) -> dict[str, Standing]:
        return {model.name: model for model in self.models}

    @property
    def passed(self) -> bool:
        return all(ruling.passed for ruling in self.gate)

    @property
    def is_weighted(self) -> bool:
        return self.terms.weight_column is not None or self.terms.prevalence is not None

    @property
    def plain_totals(self) -> list[float]:
        """What flagging no item costs, and flagging every item. Empty unless a binary task has costs."""
        return [] if self.plain_costs is None else self.plain_costs.sum(axis=1).tolist()

    @property
    def is_matched_by_position(self) -> bool:
        return any(reading.is_by_position for reading in self.readings)

    def comparisons_on(self, metric: Metric) -> dict[tuple[str, str], Comparison]:
        return {(c.a, c.b): c for c in self.comparisons if c.metric == metric}
