"""Determines when each row of a training log was written, and which rows belong to the final model's run."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from reportgen.core.arrays import Array
from reportgen.inputs.values.names import key
from reportgen.records import Record

CLOCKS = {"epoch": ("epoch", "epochs"), "step": ("step", "steps", "globalstep", "iteration", "iter")}


class LogTimeline(Record):
    """The time of each row of a log."""

    unit: str
    epochs: Array
    ticks: Array  # The steps, or else the epochs.
    has_steps: bool
    is_batch: Array  # Lightning's validation batches, which have no epoch and a separate step count.
    kept: Array  # The rows that are part of the learning curves.
    fits: int  # How many calls of `fit` were joined into one run.

    def once_each(self, rows: Array) -> Array:
        """Return one of the rows for each tick.

        A step that is logged twice is a final evaluation of an earlier checkpoint, so its first row counts.
        An epoch that is logged twice was run again, so its last row counts.
        """
        rows = rows if self.has_steps else rows[::-1]
        return np.asarray(rows[np.unique(self.ticks[rows], return_index=True)[1]])


def read_timeline(
    columns: Mapping[str, Array], is_training: Array, is_validation: Array, progress: Array
) -> LogTimeline:
    """Return the timeline of a log. `progress` is a training metric, or NaN in the rows that have none."""
    usable = {name: np.where(np.isinf(v), np.nan, v) for name, v in columns.items() if np.isfinite(v).any()}
    clocks = {unit: usable[name] for unit, names in CLOCKS.items() for name in usable if key(name) in names}
    unit, has_steps = next(iter(clocks), "epoch"), "step" in clocks
    epochs = clocks.get(unit, np.arange(1.0, len(is_training) + 1))
    is_batch = is_validation & ~is_training & np.isnan(epochs)
    epochs, ticks = _filled(epochs), _filled(np.where(is_batch, np.nan, clocks.get("step", epochs)))
    starts = _restarts(ticks, is_training, is_training & is_validation & (not has_steps))
    first, fits = 0, 1
    for start, end in pairwise([*starts, len(ticks)]):
        if _continues(progress[first:start], progress[start:end]):
            for times in (epochs, ticks):
                times[start:end] += times[start - 1] + (times[first] == 0)
            fits += 1
        else:
            first, fits = start, 1
    trained = np.arange(len(ticks)) <= (np.flatnonzero(is_training)[-1] if is_training.any() else len(ticks))
    is_late_check = ~trained & (ticks < ticks[trained][-1])  # A new trainer validates at step 0.
    kept = (np.arange(len(ticks)) >= first) & ~is_late_check
    kept[kept] = _not_replaced(ticks[kept])
    kept[kept] = ~_after_training(epochs[kept], ticks[kept], is_training[kept], has_steps=has_steps)
    return LogTimeline(unit, epochs, ticks, has_steps, is_batch, kept, fits)


def _filled(times: Array) -> Array:
    """Give each row without a time the last time that was logged."""
    known = np.isfinite(times)
    filled: Array = times[np.maximum.accumulate(np.where(known, np.arange(len(times)), known.argmax()))]
    return filled


def _restarts(ticks: Array, is_training: Array, is_whole_epoch: Array) -> list[int]:
    """Return the rows at which training counts from its beginning again."""
    if not is_training.any():
        return []
    is_first, change = ticks <= ticks[is_training][0], np.diff(ticks, prepend=-np.inf)
    has_row_per_epoch = not (~is_first & (change == 0)).any()
    follows_one_epoch = (change == 0) & is_whole_epoch & np.roll(is_whole_epoch, 1) & has_row_per_epoch
    rows = np.flatnonzero(is_first & ((change < 0) | follows_one_epoch))
    return list(map(int, rows[rows <= np.flatnonzero(is_training)[-1]]))


def _continues(earlier: Array, later: Array) -> bool:
    """Return whether a fit goes on with the earlier weights: it starts nearer to their last value than their first."""
    earlier, later = earlier[~np.isnan(earlier)], later[np.isfinite(later)]
    if not len(earlier) or not len(later):
        return True
    if np.isinf(earlier[-1]):  # A model that has diverged does not recover.
        return False
    return bool(abs(later[0] - earlier[-1]) <= abs(later[0] - earlier[0]))


def _not_replaced(ticks: Array) -> Array:
    """Mark the rows that remain when a resumed run replaces everything from its checkpoint on."""
    resumptions = np.where(np.diff(ticks, prepend=-np.inf) < 0, ticks, np.inf)
    earliest_from_here = np.minimum.accumulate(resumptions[::-1])[::-1]
    return np.asarray(ticks < np.append(earliest_from_here[1:], np.inf))


def _after_training(epochs: Array, ticks: Array, is_training: Array, *, has_steps: bool) -> Array:
    """Mark the rows of a last epoch without training. They evaluate a finished model, often an earlier checkpoint."""
    last = epochs == epochs[-1]
    if last.all() or not is_training.any() or (is_training & last).any():
        return np.zeros(len(last), bool)
    if not has_steps:
        return np.asarray(last & np.isin(epochs[~last], epochs[is_training]).all())
    earlier = ticks[~last].max()
    has_long_epochs = earlier > 2 * len(np.unique(epochs))
    return np.asarray(last & has_long_epochs & (ticks[last].max() <= earlier + 1))
