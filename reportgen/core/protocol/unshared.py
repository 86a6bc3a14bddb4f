"""The models on the items of the headline split that share no id or group with another split."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.model import Model
from reportgen.core.study import Items
from reportgen.core.weighting import summable
from reportgen.records import Record, replace

ALL_SHARED = "every item is shared with another split"
UNMATCHED = "the model's rows cannot be matched to the items that are shared"
ONE_CLASS = "the unshared items have only one class, so they cannot be weighted to the prevalence"


class UnsharedItems(Record):
    """The items that are not shared, and the models' results on them."""

    index: Array  # Their ascending positions in the headline split.
    models: Mapping[str, Model]  # By name, without those that cannot be scored on these items.
    reason: str  # Why a model is missing.

    def among(self, index: Array) -> Array:
        """Return the positions among these items of those that are in a part of the split."""
        return np.flatnonzero(np.isin(self.index, index))


def unshared_part(is_shared: Array, items: Items, models: Sequence[Model]) -> UnsharedItems | None:
    """Restrict the models to the items that are not shared. Return None if no item is shared."""
    if not is_shared.any():
        return None
    index = np.flatnonzero(~is_shared)
    if not len(index):
        return UnsharedItems(index, {}, ALL_SHARED)
    kept = items.take(index)
    if items.is_stratified:
        if not kept.class_sizes(2).all():
            return UnsharedItems(index, {}, ONE_CLASS)
        kept = _at_prevalence_of(items, kept)
    restricted = {
        model.name: Model(model.name, [replace(run.take(index), items=kept) for run in model.runs])
        for model in models
        if not any(run.pairing for run in model.runs)
    }
    return UnsharedItems(index, restricted, UNMATCHED)


def _at_prevalence_of(whole: Items, part: Items) -> Items:
    """Weight a part to the prevalence that was asked for, which leaving out items would otherwise change."""
    factors = whole.class_sizes(2) / whole.weighting.total * part.weighting.total / part.class_sizes(2)
    return replace(part, weights=summable(part.weighting.times(factors[part.truth])), is_stratified=True)
