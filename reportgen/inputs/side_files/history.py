"""Reads training logs. One rule for column names serves Keras, Lightning, timm, Ultralytics and Hugging Face.

In the columns of a log, NaN marks a row without a value, and infinity a value that was logged as NaN or infinite.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.history import History, TrainingCurve
from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs.formats.files import read_table
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.side_files import trainer_state
from reportgen.inputs.side_files.log_timeline import LogTimeline, read_timeline
from reportgen.inputs.side_files.trainer_state import Columns
from reportgen.inputs.sources.patterns import matches
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.cells import numbers
from reportgen.inputs.values.names import key, normalize_text, words
from reportgen.records import replace
from reportgen.wording import quoted, suggestion

QUALIFIER = r"(train(ing)?|e?val(id|idation)?\d*|dev|metrics|epoch|step|mean|avg)*"
ERROR_RATE = re.compile(rf"{QUALIFIER}(top1|class|classification|m)?err(or)?(rate)?(top)?1?{QUALIFIER}")
LOSS, ACCURACY = re.compile(r"\bloss|loss(es)?\b"), re.compile(r"\bacc|accs?\b|accuracy|top 1\b")
NO_CURVE = re.compile(r"top(k|[2-9]|1\d)|acc(uracy)?(at)?([2-9]|1\d)|accum|accept|scale|best")
SIDES = {"test": "test(ing)?", "training": "train(ing)?", "validation": "e?val(id|idation|idate|uation)?|dev"}
JOINED = "(loss|acc|accuracy|err|error|top|set)?"  # Words that a split's name may be joined to, as in `valloss`.
HEADINGS = ("epoch", "step", "*loss", "*acc", "*accuracy")


def with_histories(study: Study, given: Sequence[tuple[str, str]], settings: ReadSettings) -> Study:
    histories = {}
    for name, path in ((normalize_text(name), path) for name, path in given):
        if name not in study.models:
            raise InputError(f"--history: there is no model {name!r}. {suggestion(name, study.models)}")
        first, *more = (match.path for match in matches(path))
        if more or name in histories:
            raise InputError(f"--history: {name} has several logs. Give only the log of its first run.")
        histories[name] = read_history(first, settings)
    return replace(study, histories=histories)


def read_history(path: Path, settings: ReadSettings) -> History:
    table = read_table(path, settings.for_columns(*HEADINGS))
    best = trainer_state.read_best_checkpoint(path, settings.encoding)
    columns, evaluation_set = trainer_state.with_one_evaluation_set(_columns(table), best)
    training, validation = (_curves(columns, side) for side in ("training", "validation"))
    if not training and not validation:
        raise InputError(
            f"{table.source} has no loss or accuracy among the columns {quoted(table.columns, 8)}. Use column names "
            "such as loss and val_loss."
        )
    height = len(next(iter(columns.values())))
    is_training, is_validation = (_has_value(list(side.values()), height) for side in (training, validation))
    progress = min(training, key=lambda name: (_quantity(name) != "loss", len(name)), default=None)
    timeline = read_timeline(
        columns, is_training, is_validation, training[progress] if progress else np.full(height, np.nan)
    )
    training, validation = _chosen(training, timeline), _chosen(validation, timeline)
    checkpoint = timeline.epochs[timeline.kept & (timeline.ticks == best.step)] if timeline.has_steps else []
    return History(
        training=_traces(training, timeline, is_validation=False),
        validation=_traces(validation, timeline, is_validation=True),
        unit=timeline.unit,
        checkpoint_epoch=float(checkpoint[0]) if len(checkpoint) else None,
        diverged_at=_divergence(training, validation, timeline),
        evaluation_set=evaluation_set,
        fits=timeline.fits,
    )


def _columns(table: InputTable) -> Columns:
    """Return the columns that hold numbers, without a Trainer's closing record."""
    columns = {name: _logged(numbers(table.series(name))) for name in filter(table.is_flat, table.columns)}
    closing = [columns[name] for name in trainer_state.CLOSING_COLUMNS if name in columns]
    rows = ~_has_value(closing, table.height)
    filled = {name: values[rows] for name, values in columns.items() if not np.isnan(values[rows]).all()}
    return trainer_state.with_hidden_nans(filled)


def _logged(column: pl.Series) -> Array:
    """Tell a NaN that was logged from one that fills a gap, as NumPy and pandas write gaps.

    In a column without empty cells, only a final run of NaNs that is longer than every earlier run was logged.
    """
    values = column.cast(pl.Float64).to_numpy()
    is_logged = column.is_nan().fill_null(value=False).to_numpy().copy()
    if not column.has_nulls() and not is_logged.all():
        present = np.flatnonzero(~is_logged)
        longest_gap = np.diff(present, prepend=-1).max() - 1
        is_logged[: present[-1]] = False
        is_logged &= is_logged.sum() > longest_gap
    return np.where(is_logged | np.isinf(values), np.inf, values)


def _has_value(columns: list[Array], height: int) -> Array:
    """Return for each row whether any of the columns has a value."""
    return np.asarray(~np.isnan([np.full(height, np.nan), *columns]).all(axis=0))


def _quantity(name: str) -> str | None:
    """Return `loss` or `accuracy` for a column that holds one. An error rate counts as an accuracy."""
    text = " ".join(words(name))
    if NO_CURVE.search(key(name)):
        return None
    if LOSS.search(text):
        return "loss"
    return "accuracy" if ACCURACY.search(text) or ERROR_RATE.fullmatch(key(name)) else None


def _side(name: str) -> str:
    """Return the split of a column. `eval_train_loss` is of training, and Ultralytics' `metrics/` of validation."""
    text = " ".join(words(name))
    named = (side for side, word in SIDES.items() if re.search(rf"\b{JOINED}({word}){JOINED}\b", text))
    return next(named, "validation" if name.lower().startswith("metrics/") else "training")


def _curves(columns: Columns, side: str) -> Columns:
    """Return the columns that hold one side's loss or accuracy."""
    return {name: values for name, values in columns.items() if _quantity(name) and _side(name) == side}


def _chosen(curves: Columns, timeline: LogTimeline) -> Columns:
    """Keep one column per quantity: the one with most values outside validation batches, then the shortest name."""

    def preference(name: str) -> tuple[bool, int, int]:
        is_finite = np.isfinite(curves[name]) & timeline.kept
        return not is_finite.any(), -int((is_finite & ~timeline.is_batch).sum()) // 2, len(name)

    chosen: dict[str | None, str] = {}
    for name in sorted(curves, key=preference):
        chosen.setdefault(_quantity(name), name)
    return {name: curves[name] for name in chosen.values()}


def _rows(is_wanted: Array, timeline: LogTimeline) -> Array:
    """Return the wanted rows that are part of a curve, in the order of time."""
    rows = np.flatnonzero(is_wanted & timeline.kept)
    return rows if timeline.is_batch[rows].all() else timeline.once_each(rows)


def _traces(curves: Columns, timeline: LogTimeline, *, is_validation: bool) -> dict[str, TrainingCurve]:
    traces = {}
    for name, values in curves.items():
        rows = _rows(~np.isnan(values), timeline)
        if not len(rows := rows[np.isfinite(values[rows])]):
            continue
        is_loss, takes_best = _quantity(name) == "loss", is_validation and not timeline.is_batch[rows].all()
        best = (np.minimum if is_loss else np.maximum) if takes_best else None
        points = values[rows] if is_loss else _as_accuracy(name, values[rows])
        traces["loss" if is_loss else "accuracy"] = _per_epoch(timeline.epochs[rows], points, best)
    return traces


def _divergence(training: Columns, validation: Columns, timeline: LogTimeline) -> float | None:
    """Return the epoch from which a loss stays NaN or infinite. A validation loss that is never finite is unused."""
    used = {name: values for name, values in validation.items() if np.isfinite(values).any()}
    epochs = []
    for values in (values for name, values in {**training, **used}.items() if _quantity(name) == "loss"):
        rows = _rows(~np.isnan(values), timeline)
        stays_infinite = np.logical_and.accumulate(np.isinf(values[rows])[::-1])[::-1]
        epochs += timeline.epochs[rows[stays_infinite]][:1].tolist()
    return min(epochs, default=None)


def _as_accuracy(name: str, values: Array) -> Array:
    share = values / 100 if values.max() > 1 else values
    return 1 - share if ERROR_RATE.fullmatch(key(name)) else share


def _per_epoch(epochs: Array, values: Array, best: np.ufunc | None) -> TrainingCurve:
    """Return the mean of each epoch's rows, or the best of them."""
    order = np.argsort(epochs, kind="stable")
    found, starts, counts = np.unique(epochs[order], return_index=True, return_counts=True)
    return TrainingCurve(
        found, best.reduceat(values[order], starts) if best else np.add.reduceat(values[order], starts) / counts
    )
