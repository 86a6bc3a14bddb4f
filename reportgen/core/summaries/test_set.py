"""The description of the test set, which does not depend on the models' predictions."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.abbreviation import abbreviations
from reportgen.core.arrays import Array
from reportgen.core.model import Model
from reportgen.core.ordinal import OrdinalScale
from reportgen.core.study import Items, Metadata, Study
from reportgen.core.summaries.cross_validation import CrossValidation, describe_cross_validation
from reportgen.core.tasks import Task
from reportgen.records import Record, replace

CLASS_NAME_LETTERS = 22  # The longest class name in the title of a metric.


class TestSet(Record):
    """The properties of the headline split."""

    name: str
    split: str
    fingerprint: str
    task: Task
    metadata: Metadata
    items: int
    unlabelled: int  # Items that were left out because their true label is missing or ignored.
    mass: float  # The sum of their weights.
    effective_size: float
    groups: int | None
    cross_validation: CrossValidation | None
    classes: Sequence[str]
    class_sizes: Array  # (classes,) the mass of each class's true items.
    class_items: Array  # (classes,) the number of each class's true items.
    scale: OrdinalScale | None
    positive: int | None
    assumed_positive: str  # The positive class's short name if that class was assumed, and otherwise empty.
    trivial_costs: (
        Array | None
    )  # (2, 2) total costs. Rows: flag no item, flag every item. Columns: positives, negatives.
    periods: Mapping[str, float]  # The mass of each period, if a capacity applies per period.
    grades: Sequence[str]  # These two are as in `Study`.
    has_option_letters: bool

    @property
    def has_questions(self) -> bool:
        """Return whether the items are questions, which are grouped by subject and not by their answers."""
        return self.has_option_letters or self.task.has_free_text

    @property
    def is_weighted(self) -> bool:
        return self.metadata.weight_column is not None or self.metadata.prevalence is not None

    @property
    def trivial_totals(self) -> list[float]:
        """Return the total cost of flagging no item and of flagging every item. It is empty without binary costs."""
        return [] if self.trivial_costs is None else self.trivial_costs.sum(axis=1).tolist()


def describe_test_set(study: Study, models: Sequence[Model]) -> TestSet:
    split, items, classes = study.splits[0], study.splits[0].items, len(study.classes)
    sizes = items.class_sizes(classes)
    return TestSet(
        name=study.name,
        split=split.name,
        fingerprint=split.identity.fingerprint,
        task=study.task,
        metadata=study.metadata,
        items=len(items) - len(split.repeated_ids),
        unlabelled=split.unlabelled,
        mass=items.weighting.total,
        effective_size=items.weighting.effective_size,
        groups=len(items.groups.used()) if items.groups else None,
        cross_validation=describe_cross_validation(split, models),
        classes=study.classes,
        class_sizes=sizes,
        class_items=sizes if items.weights is None else replace(items, weights=None).class_sizes(classes),
        scale=study.scale,
        positive=study.positive,
        assumed_positive=_assumed_positive(study),
        trivial_costs=_trivial_costs(items, study.positive),
        periods=_periods(items),
        grades=study.grades,
        has_option_letters=study.has_option_letters,
    )


def _assumed_positive(study: Study) -> str:
    if study.positive is None or not study.is_positive_assumed:
        return ""
    return abbreviations(study.classes, CLASS_NAME_LETTERS)[study.classes[study.positive]]


def _periods(items: Items) -> dict[str, float]:
    if items.periods is None:
        return {}
    names = items.periods.names
    return dict(zip(names, items.weighting.masses(items.periods.codes, len(names)).tolist(), strict=True))


def _trivial_costs(items: Items, positive: int | None) -> Array | None:
    if items.costs is None or positive is None:
        return None
    is_positive = items.is_of_class(positive)
    flagged, passed = items.costs.if_flagged_or_not(is_positive, positive)
    return np.array(
        [[items.weighting.sum(c * side) for side in (is_positive, ~is_positive)] for c in (passed, flagged)]
    )
