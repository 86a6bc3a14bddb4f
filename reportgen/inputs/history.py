"""Training logs. One rule for column names serves Keras, Lightning, timm, Ultralytics and Hugging Face."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.history import History, Trace
from reportgen.errors import InputError
from reportgen.inputs.arguments import expand
from reportgen.inputs.cells import numbers
from reportgen.inputs.containers import read_table
from reportgen.inputs.names import key, normal
from reportgen.inputs.table import Hints, Table
from reportgen.options import Pairs
from reportgen.wording import suggestion

QUANTITIES = {"loss": "loss", "accuracy": "acc|top1(?!\\d)|err"}
CLOCKS = {"epoch": ("epoch", "epochs"), "step": ("step", "steps", "globalstep", "iteration", "iter")}
HEADINGS = ("epoch", "step", "*loss", "*acc", "*accuracy")


def read_histories(given: Pairs, models: Sequence[str], hints: Hints) -> dict[str, History]:
    histories = {}
    for name, path in ((normal(name), path) for name, path in given):
        if name not in models:
            raise InputError(f"--history: there is no model {name!r}. {suggestion(name, models)}")
        first, *more = expand(path)
        if more or name in histories:
            raise InputError(f"--history: {name} has several logs. Give the one of its first run.")
        histories[name] = read_history(read_table(first, Hints(hints.scratch, hints.encoding, HEADINGS)))
    return histories


@dataclass(frozen=True)
class _Clock:
    """When each row was logged."""

    unit: str
    epochs: Array
    ticks: Array  # The steps, or else the epochs.
    has_steps: bool

    def current(self) -> Array:
        """A run that was resumed goes back in time, and its rows replace those that it had logged from there on."""
        restarts = np.where(np.diff(self.ticks, prepend=-np.inf) < 0, self.ticks, np.inf)
        earliest_from_here = np.minimum.accumulate(restarts[::-1])[::-1]
        return np.asarray(self.ticks < np.append(earliest_from_here[1:], np.inf))


def read_history(table: Table) -> History:
    flat = filter(table.is_flat, table.columns)
    columns = {name: numbers(table.series(name)).to_numpy().astype(float) for name in flat}
    columns = {name: values for name, values in columns.items() if np.isfinite(values).any()}
    clock = _clock(columns, table.height)
    training, validation = (_traces(columns, side, clock) for side in ("training", "validation"))
    if not training and not validation:
        raise InputError(
            f"{table.source} has no loss or accuracy to draw. {table.seen()} Name them like loss and val_loss."
        )
    return History(training, validation, clock.unit)


def _clock(columns: Mapping[str, Array], height: int) -> _Clock:
    clocks = {unit: _filled(columns[name]) for unit, names in CLOCKS.items() for name in columns if key(name) in names}
    unit = next(iter(clocks), "epoch")
    epochs = clocks.get(unit, np.arange(1.0, height + 1))
    return _Clock(unit, epochs, clocks.get("step", epochs), "step" in clocks)


def _traces(columns: Mapping[str, Array], side: str, clock: _Clock) -> dict[str, Trace]:
    """Of several columns for one quantity, the one that is logged most often, and then the plainest name."""
    traces = {}
    for quantity, pattern in QUANTITIES.items():
        names = [name for name in columns if _side(name) == side and _measures(name, pattern)]
        if not names:
            continue
        name = min(names, key=lambda name: (-np.isfinite(columns[name]).sum() // 2, len(name)))
        values = columns[name] if quantity == "loss" else _as_accuracy(name, columns[name])
        best = None if side == "training" else np.minimum if quantity == "loss" else np.maximum
        if len(rows := np.flatnonzero(clock.current() & np.isfinite(values))):
            traces[quantity] = _per_epoch(clock.epochs[rows], clock.ticks[rows], values[rows], best, clock.has_steps)
    return traces


def _side(name: str) -> str | None:
    """Ultralytics files validation's accuracy under `metrics/`."""
    text = name.lower()
    return None if "test" in text else "validation" if "val" in text or text.startswith("metrics/") else "training"


def _measures(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, key(name))) and not re.search("top[2-9]|topk|accum|scale|best|acc[2-9]", key(name))


def _as_accuracy(name: str, values: Array) -> Array:
    share = values / 100 if np.nanmax(values) > 1 else values
    return 1 - share if "err" in name.lower() else share


def _filled(clock: Array) -> Array:
    """A sparse row belongs to the last time that was logged."""
    known = np.isfinite(clock)
    filled: Array = clock[np.maximum.accumulate(np.where(known, np.arange(len(clock)), known.argmax()))]
    return filled


def _per_epoch(epochs: Array, ticks: Array, values: Array, best: np.ufunc | None, has_steps: bool) -> Trace:
    """The mean of an epoch's rows, or the best of them."""
    # A step that is logged twice is a final check of an earlier checkpoint. An epoch that is, was run again.
    order = np.arange(len(ticks)) if has_steps else np.arange(len(ticks))[::-1]
    rows = order[np.unique(ticks[order], return_index=True)[1]]
    rows = rows[np.argsort(epochs[rows], kind="stable")]
    found, starts, counts = np.unique(epochs[rows], return_index=True, return_counts=True)
    return Trace(found, best.reduceat(values[rows], starts) if best else np.add.reduceat(values[rows], starts) / counts)
