"""The design of a cross-validated study."""

from collections.abc import Sequence

from reportgen.core.model import Model
from reportgen.core.study import Split
from reportgen.records import Record


class CrossValidation(Record):
    """The folds of the headline split."""

    folds: int | None  # The folds per repeat. This and `repeats` are None if they vary between models or repeats.
    repeats: int | None
    is_shared: bool  # Every model has the same folds.
    is_regular: bool  # The folds have similar sizes, and each has every class.
    reuses_folds: bool  # Two runs of one model have the same folds.
    test_train_ratio: float | None  # Given only for repeated hold-out.
    compared_by: Sequence[str]  # What could show leakage between folds: "id" and "group".


def describe_cross_validation(split: Split, models: Sequence[Model]) -> CrossValidation | None:
    """Return None if no model has folds."""
    folded = [model for model in models if all(run.folds is not None for run in model.runs)]
    if not folded:
        return None
    partitions = [run.partition for model in folded for run in model.runs]
    folds, repeats = set(map(len, partitions)), {len(model.runs) for model in folded}
    ratio = next(filter(None, (run.test_train_ratio for run in split.runs)), None)
    keys = {"id": split.identity.keys, "group": split.items.groups}
    return CrossValidation(
        folds=folds.pop() if len(folds) == 1 else None,
        repeats=repeats.pop() if len(repeats) == 1 else None,
        is_shared=all(folded[0].is_tested_in_pairs_with(model) for model in models),
        is_regular=all(partition.is_regular for partition in partitions),
        reuses_folds=any(len({(run.pairing, run.partition.digest) for run in m.runs}) < len(m.runs) for m in folded),
        test_train_ratio=ratio,
        compared_by=[] if ratio else [name for name, key in keys.items() if key],
    )
