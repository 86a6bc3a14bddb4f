"""Fits clones of estimators on shared folds, with scikit-learn, and collects their out-of-fold predictions."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs.formats.arrays import labels_in
from reportgen.inputs.formats.memory import DescribedData, as_array
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import canonical_label
from reportgen.options import Options
from reportgen.python.arguments import check_aligned, check_feature_names
from reportgen.python.estimators import described, predict, with_classes
from reportgen.records import Record, replace
from reportgen.wording import suggestion

Split = tuple[Array, Array]  # The training rows and the test rows.


class Fit(Record):
    """The predictions and timings of one model on one fold."""

    output: DescribedData
    fit_time: float
    predict_time: float


class SplitData(Record):
    """The data and its splits, which all models share."""

    X: Any
    y: Any
    groups: Any
    splits: Sequence[Split]

    @property
    def rows(self) -> Array:
        """Return the test rows of all folds, one fold after another."""
        return np.concatenate([test for _, test in self.splits])

    @property
    def test_train_ratio(self) -> float | None:
        """Return the mean ratio of test to training size, or None for k-fold, which tests all items equally often."""
        times = np.bincount(self.rows, minlength=len(as_array(self.y)))
        is_k_fold = times.min() == times.max() and all(len(a) + len(b) == len(times) for a, b in self.splits)
        return None if is_k_fold else fmean(len(test) / len(train) for train, test in self.splits)


def make_folds(X: Any, y: Any, cv: Any, groups: Any) -> SplitData:
    """Split the data once. Unlike scikit-learn, keep each group in one fold also if `cv` is a number."""
    try:
        from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
        from sklearn.utils import check_consistent_length
    except ImportError:
        raise ImportError("cross_validate needs scikit-learn. Install it with: pip install scikit-learn") from None
    check_aligned(X, y)
    if isinstance(groups, str):
        raise TypeError(f"groups takes one value per item, not a column name. Pass X[{groups!r}] instead.")
    try:
        check_consistent_length(X, y, groups)
        if groups is not None and isinstance(cv, int):
            cv = (StratifiedGroupKFold if as_array(y).ndim == 1 else GroupKFold)(cv)
        splits = [(_rows(train), _rows(test)) for train, test in check_cv(cv, y, classifier=True).split(X, y, groups)]
    except (ValueError, TypeError) as error:
        raise InputError(f"X and y cannot be split by cv={cv!r}: {error}") from error
    if len(splits) < 2:
        raise InputError("cv gives fewer than two splits. For one test set, fit the models and call evaluate.")
    return SplitData(X, y, groups, splits)


def _rows(selection: Any) -> Array:
    rows = np.asarray(selection)
    return np.flatnonzero(rows) if rows.dtype == bool else rows


def fit_all(models: Mapping[str, Any], folds: SplitData, n_jobs: int | None, workers: Workers) -> dict[str, list[Fit]]:
    """Fit a clone of every model on every fold."""
    from sklearn.utils.parallel import Parallel, delayed

    work = [(name, number) for name in models for number in range(len(folds.splits))]
    calls = (delayed(_fit)(name, models[name], folds.X, folds.y, number, folds.splits[number]) for name, number in work)
    done = workers.track("Fitting", Parallel(n_jobs, return_as="generator")(calls), len(work))
    fits: dict[str, list[Fit]] = {name: [] for name in models}
    for (name, _), fit in zip(work, done, strict=True):
        fits[name].append(fit)
    return fits


def _fit(name: str, model: Any, X: Any, y: Any, number: int, split: Split) -> Fit:
    """Let scikit-learn clone, index and time the model. The scorer only keeps what the fitted model predicts."""
    from sklearn.model_selection import cross_validate

    outputs = []

    def keep(fitted: Any, X_test: Any, _: Any) -> float:
        outputs.append(predict(fitted, X_test))
        return 0.0

    try:
        times = cross_validate(model, X, y, cv=[split], scoring=keep, error_score="raise")
    except Exception as error:
        raise InputError(f"{name} failed on fold {number + 1}: {type(error).__name__}: {error}") from error
    if not isinstance(outputs[0], DescribedData):
        raise InputError(f"{name} is not a classifier: it has no classes_ after fitting. Regression is not supported.")
    return Fit(outputs[0], float(times["fit_time"][0]), float(times["score_time"][0]))


def out_of_fold(fits: Sequence[Fit], folds: SplitData) -> DescribedData:
    """Return one model's table, with a row for each item each time that it was tested."""
    truth, rows, outputs = as_array(folds.y), folds.rows, [fit.output for fit in fits]
    classes = np.unique(truth).tolist() if any(output.class_names for output in outputs) else None
    outputs = [with_classes(output, classes) for output in outputs] if classes else outputs
    names = [name for name in outputs[0].data if all(name in output.data for output in outputs)]
    result = described({name: np.concatenate([output.data[name] for output in outputs]) for name in names}, classes)
    has_ids = hasattr(folds.y, "iloc") and folds.y.index.is_unique and folds.y.index.nlevels == 1
    keys = {
        "id": as_array(folds.y.index)[rows] if has_ids else rows,
        "truth": truth[rows],
        "fold": np.repeat(np.arange(1, len(fits) + 1), [len(test) for _, test in folds.splits]),
    } | ({} if folds.groups is None else {"group": as_array(folds.groups)[rows]})
    roles = {**result.layout.roles, **{role: [role] for role in keys}}
    reasons = {**result.layout.reasons, **dict.fromkeys(keys, "from cross_validate")}
    layout = replace(result.layout, roles=roles, reasons=reasons, test_train_ratio=folds.test_train_ratio)
    return replace(result, data=keys | result.data, layout=layout, features=folds.X, feature_rows=rows)


def check_before_fitting(models: Mapping[str, Any], folds: SplitData, options: Options) -> None:
    """Raise an error for a name that would otherwise be found wrong only after every fit."""
    if options.baseline and options.baseline not in map(str, models):
        raise InputError(
            f"--baseline: there is no model {options.baseline!r}. {suggestion(options.baseline, map(str, models))}"
        )
    labels = as_array(folds.y)
    if options.positive is not None and labels.ndim == 1 and options.classes is None:
        classes = Classes(labels_in(pl.Series(list(dict.fromkeys(labels.tolist())))))
        if classes.find(canonical_label(options.positive)) is None:
            raise InputError(
                f"--positive: there is no class {options.positive!r}. {suggestion(options.positive, classes.names)}"
            )
    check_feature_names(folds.X, options, ["id", "truth", "fold", "group"])


def timings(fits: Sequence[Fit]) -> dict[str, float]:
    """Return the mean seconds per fold, to two significant digits."""
    means = {
        "Fit time (s)": fmean(fit.fit_time for fit in fits),
        "Predict time (s)": fmean(fit.predict_time for fit in fits),
    }
    return {name: float(f"{seconds:.2g}") for name, seconds in means.items()}
