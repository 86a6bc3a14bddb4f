"""The input of the core: the test items, and every model's predictions aligned with them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, count_codes, divide, names_where
from reportgen.core.costs import Costs
from reportgen.core.findings import Finding
from reportgen.core.hierarchy import Hierarchy
from reportgen.core.history import History
from reportgen.core.ordinal import OrdinalScale, ordinal_scale
from reportgen.core.outcomes.partition import FoldPartition
from reportgen.core.scores import Scores
from reportgen.core.tagging import Tagging
from reportgen.core.weighting import Weighting
from reportgen.core.workers import Workers
from reportgen.records import Record, field, replace

if TYPE_CHECKING:
    from reportgen.core.tasks import Task

JOINER = "\x1f"  # Between the members of a set of labels or of acceptable answers.
VALIDATION = ("val", "valid", "validation", "dev")
TRAINING = ("train", "training")
Tokens = Callable[[Array], Sequence[Sequence[str]]]  # Returns the words of some sentences.


def split_joined(name: str) -> list[str]:
    """Split a set of labels or answers that was joined with `JOINER`."""
    return name.split(JOINER) if name else []


class Categorical(Record):
    """A text column, stored as an index per item into its distinct values. An empty text is a missing value."""

    codes: Array
    names: Sequence[str]

    def take(self, index: Array) -> Self:
        return replace(self, codes=self.codes[index])

    def counts(self) -> Array:
        return count_codes(self.codes.ravel(), len(self.names))

    def used(self) -> list[str]:
        return names_where(self.names, self.counts())


class SplitIdentity(Record):
    """The identifiers of a split's items, and the fingerprint of the split as a whole."""

    fingerprint: str
    order: Array | None  # The items in the order that the fingerprint uses. None if they are already in that order.
    rows_of: Callable[[Array], Array]  # Returns the zero-based rows of some items in the truth file.
    ids_of: Callable[[Array], Collection[Any]] | None  # Returns their ids. None if there are no ids that may be shown.
    keys: Callable[[], Array] | None  # Returns a number per item, which is equal where the ids are equal.
    counts_rows: bool  # The ids only number the rows, so they do not identify an item across splits.
    plain_fingerprint: str = ""  # Without the items' content, if the fingerprint covers that. Older ledgers have this.

    def names_of(self, items: Array) -> list[str]:
        """Return the ids of some items, or their row numbers if there are no ids."""
        return (
            [str(item_id) for item_id in self.ids_of(items)]
            if self.ids_of
            else [f"row {r}" for r in self.rows_of(items)]
        )


class Items(Record):
    """A set of test items: a split, or a part of one."""

    truth: Array  # (items,) class indices; multi-label: (items, classes) flags; exact match: as `given.codes`.
    given: Categorical  # The true labels as the files give them.
    groups: Categorical | None = None
    weights: Array | None = None
    is_stratified: bool = False  # The weights fix the prevalence of two classes, so it has no sampling error.
    costs: Costs | None = None
    periods: Categorical | None = None  # The days or other periods to each of which a capacity applies.
    tagging: Tagging | None = None  # The true tags, where the items are sentences.

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, index: Array) -> "Items":
        groups, costs = self.groups and self.groups.take(index), self.costs and self.costs.take(index)
        weights, periods = self.weighting.take(index).weights, self.periods and self.periods.take(index)
        given, tagging = self.given.take(index), self.tagging and self.tagging.take(index)
        return Items(self.truth[index], given, groups, weights, costs=costs, periods=periods, tagging=tagging)

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(len(self), self.weights, self.truth if self.is_stratified else None)

    def is_of_class(self, k: int) -> Array:
        """Return which items have the true class `k`. All runs share the array."""
        if k not in self._flags:
            is_boolean = self.truth.itemsize == 1 and self.truth.max(initial=0) <= 1  # Bytes of 0 and 1 need no copy.
            self._flags[k] = self.truth.view(bool) if is_boolean and k == 1 else self.truth == k
        return self._flags[k]

    def partition(self, folds: Array, classes: int) -> FoldPartition:
        """Return the division of the items into these folds. All runs with the same folds share it."""
        return self._partitions.setdefault(folds.tobytes(), FoldPartition(self.truth, self.weighting, folds, classes))

    @cached_property
    def _partitions(self) -> dict[bytes, FoldPartition]:
        return {}

    @cached_property
    def _flags(self) -> dict[int, Array]:
        return {}

    def class_sizes(self, classes: int) -> Array:
        """Return the (classes,) mass of each class's true items. It is empty if the task has no classes."""
        return self.weighting.masses(self.truth, classes) if classes else np.zeros(0, np.int64)

    def effective_sizes(self, classes: int) -> Array:
        """Return the (classes,) effective sample size of each class's true items (Kish, 1965)."""
        sizes = self.class_sizes(classes)
        if self.weights is None or not classes:
            return sizes
        return divide(sizes**2, self.weighting.masses(self.truth, classes, power=2))


class Run(Record):
    """One run of one model on a split. Each array has a row per item. The index past the last class means no class."""

    model: str
    predicted: Array | None = None  # (items,) class indices; multi-label: (items, classes + 1) flags.
    ranked: Array | None = None  # (items, k) class indices, best first.
    confidence: Array | None = None
    scores: Scores | None = None
    answers: Categorical | None = None
    grade: Array | None = None  # (items,) whether each answer is correct, or its partial credit from 0 to 1.
    # All of a harness's grades, by name. The first is `grade`.
    grades: Mapping[str, Array] = field(default_factory=dict)
    unanswered: Array | None = None  # (items,) flags, or None if every item has an answer.
    pairing: str = ""  # Two runs have the same item in each row only if this is equal. Empty for the split's own rows.
    folds: Array | None = None  # In cross-validation, each item's fold, numbered from 0. The run is then one repeat.
    test_train_ratio: float | None = None  # Given only for repeated hold-out, whose `folds` are overlapping test sets.
    tagging: Tagging | None = None  # The predicted tags, where the items are sentences.


class Slicing(Record):
    """A column that divides the items into slices. The names of its values are in display order."""

    values: Categorical
    is_ordered: bool  # The values are numbers, or bins of numbers.
    edges: Sequence[str] = ()  # The edges between right-closed bins.
    asked_as: Sequence[str] = ()  # The names by which the user referred to the column.


class Features(Record):
    """The columns that are searched for slices with poor performance."""

    columns: Mapping[str, Slicing]
    outputs: Sequence[str]  # Columns that are excluded because they seem to be model outputs.
    unfit: Sequence[str] = ()  # Columns that are excluded because they have too many values or would identify items.


class Excerpts(Record):
    """The texts and pictures of the listed items, up to the page's size budget."""

    texts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By column.
    pictures: Sequence[bytes | None] = ()  # Thumbnails in WebP.
    findings: Sequence[Finding] = ()

    def __len__(self) -> int:
        return max(map(len, (self.pictures, *self.texts.values())))


class ItemContent(Protocol):
    """The texts and pictures that the user asked to see. They are read only for the items that are requested."""

    def excerpts(self, items: Array, budget: int, workers: Workers) -> Excerpts:
        """Return the content of as many of the items as fit in a budget of compressed bytes."""

    def columns(self) -> Mapping[str, Collection[Any]]:
        """Return every item's texts and numbers, by column and not shortened."""


class Split(Record):
    name: str
    items: Items
    identity: SplitIdentity
    runs: Sequence[Run]
    slices: Mapping[str, Slicing] = field(default_factory=dict)
    features: Features | None = None
    content: ItemContent | None = None
    unlabelled: int = 0  # Items that were left out because their true label is missing or ignored.
    repeated_ids: Sequence[str] = ()  # The id of each row whose item also has a row in an earlier fold.
    tokens: Tokens | None = None

    @property
    def has_dummy_truth(self) -> bool:
        """Return whether all items are graded and have the same target, which a harness writes as a placeholder."""
        return all(run.grade is not None for run in self.runs) and len(self.items.given.used()) == 1


class FileReading(Record):
    """A description of how one file was interpreted."""

    source: str
    model: str
    split: str
    columns: Sequence[str]  # A phrase for each role, and for the ignored columns.
    remarks: Sequence[str]
    is_by_position: bool  # Its rows were matched with the test set's by position.


class Metadata(Record):
    """What the user specified about the weights, the costs and the order of the classes."""

    weight_column: str | None = None
    prevalence: float | None = None
    costs: str | None = None  # A description of the costs.
    is_ordinal: bool = False
    currency: str = ""  # The currency symbol of the costs.
    amount_column: str = ""  # The column that holds the cost of each false negative.


class Study(Record):
    """All the input of one evaluation."""

    name: str
    task: "Task"
    classes: Sequence[str]
    positive: int | None
    splits: Sequence[Split]  # The headline split comes first.
    metadata: Metadata = Metadata()
    hierarchy: Hierarchy | None = None
    histories: Mapping[str, History] = field(default_factory=dict)
    readings: Sequence[FileReading] = ()
    findings: Sequence[Finding] = ()
    is_positive_assumed: bool = False  # Neither the user nor the files named the positive class.

    @property
    def scale(self) -> OrdinalScale | None:
        """Return the positions of the classes, if they are ordered."""
        return ordinal_scale(self.classes) if self.metadata.is_ordinal else None

    @property
    def grades(self) -> list[str]:
        """Return the names of the grades that a harness gave every run. The first is the one reported as accuracy."""
        first, *others = (list(run.grades) for run in self.splits[0].runs)
        if any(names[:1] != first[:1] for names in others):
            return []
        return [name for name in first if all(name in names for names in others)]

    @property
    def has_option_letters(self) -> bool:
        """Return whether the classes are multiple-choice letters, which have no common meaning across items."""
        letters = "".join(sorted(self.classes)).upper()
        return (
            len(letters) == len(self.classes) > 3
            and ascii_uppercase.startswith(letters)
            and not self.metadata.is_ordinal
        )

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(run.model for run in self.splits[0].runs))
