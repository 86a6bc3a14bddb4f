"""Converts the objects that `evaluate` accepts into the paths, arrays and tables that the readers accept."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.conversions import as_pairs
from reportgen.errors import InputError
from reportgen.inputs.formats.memory import DescribedData, as_array
from reportgen.inputs.option_values import cost_columns, parse_slice
from reportgen.inputs.roles import named_for
from reportgen.inputs.values.names import matching
from reportgen.options import Options, make_options
from reportgen.python.batches import joined_result, joined_truth
from reportgen.python.estimators import is_estimator, predictions_of
from reportgen.records import replace
from reportgen.wording import suggestion

Values = Mapping[str, Any]
COLUMN_OPTIONS = ("slice", "cost", "column", "threshold")


def prepared(given: Values) -> dict[str, Any]:
    """Return `evaluate`'s arguments with predictions in place of estimators, and with batches joined."""
    values = {name: value for name, value in given.items() if name != "X"}
    if isinstance(datasets := values.get("datasets"), Mapping):
        values["datasets"] = {name: _prepared_dataset(table, given) for name, table in datasets.items()}
    if (results := values.get("results")) is None and (datasets or values.get("config")):
        return values
    if results is None or (isinstance(results, Mapping | list | tuple) and not results):
        raise InputError("results is empty. Give a dict from each model's name to its predictions or its estimator.")
    if isinstance(results, list | tuple) and all(map(is_estimator, results)):
        raise TypeError('Give several estimators as a dict, so that they have names: {"forest": forest, "svm": svm}.')
    has_names = isinstance(results, Mapping) and not _holds_columns(results, given)
    models = dict(results) if has_names else {default_name(results): results}
    if all(map(is_estimator, models.values())) and not isinstance(given.get("truth"), str | os.PathLike | Mapping):
        _check_estimators_arguments(given)
    truth = _prepared_truth(given, list(models.values()))
    models = {name: _prepared_result(str(name), result, truth, given) for name, result in models.items()}
    return values | {"results": models[""] if "" in models and not has_names else models, "truth": truth}


def _check_estimators_arguments(given: Values) -> None:
    options, truth = make_options({key: given.get(key) for key in COLUMN_OPTIONS}), given.get("truth")
    if truth is None and not options.for_reading().named("truth") and given.get("X") is not None:
        if all(hasattr(model, "classes_") for model in _values(given["results"])):
            raise TypeError("evaluate needs the true labels of X. Pass them as truth=.")
    elif given.get("X") is not None:
        check_feature_names(given["X"], options, list(map(str, getattr(truth, "columns", ()))))


def _values(results: Any) -> list[Any]:
    return list(results.values()) if isinstance(results, Mapping) else [results]


def check_feature_names(X: Any, options: Options, others: Sequence[str]) -> None:
    """Raise an error if `slice` or `cost` names a column that is neither in `X` nor in `others`."""
    columns = [str(name) for name in getattr(X, "columns", ())]
    known = [*columns, *others]
    sliced = [name for text in options.slice for name in parse_slice(text, known).columns]
    for name in (*sliced, *cost_columns(options.for_reading())):
        if not matching(name, known):
            advice = suggestion(name, columns) if columns else "To name columns, pass X as a data frame."
            raise InputError(f"X has no column {name!r}. {advice}")


def _prepared_dataset(table: Any, shared: Values) -> Any:
    if not isinstance(table, Mapping) or "results" not in table:
        return table
    inherited = {name: value for name, value in shared.items() if name != "datasets"}
    values = prepared(inherited | dict(table))
    return {name: values[name] for name in table if name != "X"}


def default_name(result: Any) -> str:
    """Name a lone estimator after its class, or a pipeline after its last step's."""
    if not is_estimator(result):
        return ""
    return type(result[-1] if hasattr(result, "steps") else result).__name__


def _holds_columns(results: Mapping[Any, Any], given: Values) -> bool:
    """Return whether a dict is one model's columns. If it has the truth or the ids, its keys name no models."""
    is_column = (not isinstance(v, str | os.PathLike | Mapping) and not hasattr(v, "columns") for v in results.values())
    if not all(is_column) or any(map(is_estimator, results.values())):
        return False
    return bool(_truth_column(results, given) if given.get("truth") is None else "id" in results)


def _truth_column(columns: Mapping[Any, Any], given: Values) -> str | None:
    flagged = [name for role, name in as_pairs(given["column"]) if role == "truth"] if given.get("column") else []
    return next((name for name in (*flagged, *named_for("truth", map(str, columns))) if name in columns), None)


def _prepared_truth(given: Values, results: list[Any]) -> Any:
    truth: Any = given.get("truth")
    if isinstance(truth, Mapping):
        return {split: joined_truth(labels, results, given.get("task")) for split, labels in truth.items()}
    if hasattr(truth, "iloc") and any(map(is_estimator, results)):
        check_aligned(given.get("X"), truth)
        return truth if truth.index.is_unique else truth.reset_index(drop=True)
    return joined_truth(truth, results, given.get("task"))


def check_aligned(X: Any, truth: Any) -> None:
    """Raise an error if pandas objects hold the same rows in different orders. Estimators go by position."""
    if not (hasattr(X, "iloc") and hasattr(truth, "iloc")) or X.index.equals(truth.index):
        return
    if len(X) == len(truth) and X.index.isin(truth.index).all() and truth.index.isin(X.index).all():
        raise InputError(
            "X and the true labels have the same index in different orders. Align them, as with y.loc[X.index]. If "
            "they are in the same order already, pass y.to_numpy()."
        )


def _prepared_result(name: str, result: Any, truth: Any, given: Values) -> Any:
    X, index = given.get("X"), None
    if isinstance(result, list | tuple) and not result:
        raise InputError(f"The results of {name} are empty. Give one row for each test item.")
    if is_estimator(result):
        result, index = predictions_of(name, result, X, truth), truth.index if hasattr(truth, "iloc") else None
    if hasattr(result, "predictions") and hasattr(result, "label_ids") and not hasattr(result, "columns"):
        result = _trainer_columns(result)
    elif isinstance(result, Mapping) and (column := _truth_column(result, given)):
        labels = joined_truth(result[column], [v for key, v in result.items() if key != column], given.get("task"))
        result = {
            key: labels if key == column else joined_result(value, _length(labels)) for key, value in result.items()
        }
    elif isinstance(result, Mapping):
        result = {key: joined_result(value, _length(truth)) for key, value in result.items()}
    else:
        result = joined_result(result, _length(truth))
    if (X is None and not isinstance(result, Mapping)) or isinstance(result, str | os.PathLike):
        return result
    described = result if isinstance(result, DescribedData) else DescribedData(result)
    return replace(described, index=index, features=X, keeps_all_features=bool(given.get("find_slices")))


def _trainer_columns(output: Any) -> dict[str, Any]:
    """Take the logits from a Hugging Face `PredictionOutput` or `EvalPrediction`. Hidden states may follow them."""
    logits = output.predictions[0] if isinstance(output.predictions, tuple) else output.predictions
    if output.label_ids is None:
        return {"logits": as_array(logits)}
    return {"predictions": as_array(logits), "label_ids": as_array(output.label_ids)}


def _length(truth: Any) -> int | None:
    if isinstance(truth, list | tuple | range):
        return len(truth)
    return next(iter(getattr(truth, "shape", ())), None)
