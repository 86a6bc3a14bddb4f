"""Gets predictions from fitted estimators, which are recognized by their methods and not by their library."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.core.arrays import Array
from reportgen.errors import InputError
from reportgen.inputs.formats.memory import DescribedData, as_array
from reportgen.inputs.table import Conventions
from reportgen.inputs.values.classes import looks_missing
from reportgen.records import replace

PREDICTION, PROBABILITIES, DECISIONS = "prediction", "predict_proba", "decision_function"
PRODUCER = "the estimator"


def is_estimator(value: Any) -> bool:
    """Return whether a value has a `predict` method. A data frame's column named `predict` does not count."""
    return callable(getattr(value, "predict", None))


def predictions_of(name: str, model: Any, X: Any, truth: Any) -> Any:
    """Return what a fitted estimator predicts for `X`. Raise an error that names the model if it cannot."""
    if X is None:
        raise TypeError(f"{name} is an estimator, so evaluate needs the test items to predict. Pass them as X=.")
    try:
        output = predict(model, X)
    except Exception as error:
        raise InputError(f"{name} could not predict X: {type(error).__name__}: {error}") from error
    if not isinstance(output, DescribedData) or not (hasattr(truth, "shape") or isinstance(truth, list)):
        return output
    labels, rows = as_array(truth), len(output.data[PREDICTION])
    if labels.ndim and len(labels) != rows:
        raise InputError(f"X has {rows:,} rows, and truth has {len(labels):,}. Give one true label for each row.")
    known = next(iter(output.class_names.values()), ())
    seen = dict.fromkeys(labels.tolist()) if known and labels.ndim == 1 else {}
    unseen = [
        label
        for label in seen
        if label not in known and type(label) is type(known[0]) and not looks_missing(str(label))
    ]
    is_one_coding = len(unseen) < len(seen)
    return with_classes(output, [*known, *unseen]) if unseen and is_one_coding else output


def with_classes(output: DescribedData, classes: Sequence[Any]) -> DescribedData:
    """Give the scores a column for each class. A class that was not in the training data gets probability 0.

    Such a class has no value of the decision function, so decision scores are then dropped.
    """
    columns = {PREDICTION: output.data[PREDICTION]}
    for name, known in output.class_names.items():
        if name == PROBABILITIES or len(known) == len(classes):
            columns[name] = np.zeros((len(output.data[name]), len(classes)), output.data[name].dtype)
            columns[name][:, [classes.index(label) for label in known]] = output.data[name]
    return described(columns, classes)


def predict(model: Any, X: Any) -> Any:
    """Call `predict` and, on a scikit-learn classifier, `predict_proba` or else `decision_function`."""
    predicted = model.predict(X)
    if (classes := getattr(model, "classes_", None)) is None:
        return predicted  # A Keras model returns scores and a Trainer its output, which are read as usual.
    predicted = as_array(predicted)
    if predicted.ndim == 2 and predicted.shape[1] > 1:
        return _multilabel_output(model, X, predicted)
    columns, labels = {PREDICTION: predicted.ravel()}, as_array(classes)
    if (method := _score_method(model)) and (scores := _per_class(model, X, method, len(labels))) is not None:
        columns[method] = scores
    return described(columns, labels.tolist())


def described(columns: dict[str, Array], classes: Sequence[Any] | None) -> DescribedData:
    """State the roles of an estimator's outputs, and the class of each column of its scores."""
    scores = [name for name in columns if name != PREDICTION]
    roles = {"predicted": [PREDICTION], "score": scores}
    reasons = dict.fromkeys(roles, "the estimator returned it")
    result = DescribedData(columns, Conventions(producer=PRODUCER, roles=roles, reasons=reasons))
    return result if classes is None else replace(result, class_names=dict.fromkeys(scores, classes))


def _score_method(model: Any) -> str | None:
    return next((name for name in (PROBABILITIES, DECISIONS) if hasattr(model, name)), None)


def _per_class(model: Any, X: Any, method: str, classes: int) -> Array | None:
    """Return a column per class, or None for the scores of pairs of classes that one-versus-one models may give."""
    scores = as_array(getattr(model, method)(X))
    if scores.ndim == 1 and classes == 2:
        return np.column_stack([-scores, scores])  # A positive score favours `classes_[1]`.
    final = model[-1] if hasattr(model, "steps") else model
    is_pairwise = method == DECISIONS and getattr(final, "decision_function_shape", "") == "ovo"
    return scores if scores.shape[1:] == (classes,) and not is_pairwise else None


def _multilabel_output(model: Any, X: Any, predicted: Array) -> DescribedData:
    """Collect multi-label outputs. A multi-output estimator gives a matrix per label, with a column per seen value."""
    columns = {PREDICTION: predicted}
    if method := _score_method(model):
        scores = getattr(model, method)(X)
        if isinstance(scores, list):
            scores = np.column_stack(
                [matrix @ (seen == 1) for matrix, seen in zip(scores, model.classes_, strict=True)]
            )
        columns[method] = as_array(scores)
    return described(columns, None)
