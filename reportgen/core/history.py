"""Learning curves, and whether they show overfitting or divergence."""

from collections.abc import Iterator, Mapping

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.records import Record

OVERFIT = 0.05  # The relative rise above its minimum at which the validation curve must end.


class TrainingCurve(Record):
    epochs: Array
    values: Array


class History(Record):
    """A training log. Its curves have the keys `loss` and `accuracy`. Accuracy is a fraction."""

    training: Mapping[str, TrainingCurve]
    validation: Mapping[str, TrainingCurve]
    unit: str = "epoch"
    checkpoint_epoch: float | None = None  # The epoch of the checkpoint that the log records as the best.
    diverged_at: float | None = None  # The epoch from which a loss stays NaN or infinite. Curves hold finite values.
    evaluation_set: str = ""  # The name that the log gives to the validation data, if any.
    fits: int = 1  # How many calls of `fit` were joined, with their epochs numbered consecutively.

    @property
    def monitored(self) -> str | None:
        return next((key for key in ("loss", "accuracy") if key in self.validation), None)

    def _error(self, curves: Mapping[str, TrainingCurve]) -> TrainingCurve | None:
        key = next((key for key in (self.monitored, "loss", "accuracy") if key in curves), None)
        if key is None:
            return None
        return curves[key] if key == "loss" else TrainingCurve(curves[key].epochs, 1 - curves[key].values)

    @property
    def lowest_epoch(self) -> float | None:
        """Return the epoch with the lowest validation loss, or else the lowest validation error."""
        error = self._error(self.validation)
        return None if error is None else float(error.epochs[error.values.argmin()])

    @property
    def best_epoch(self) -> float | None:
        """Return the epoch of the checkpoint that the log records as the best, or else `lowest_epoch`."""
        epoch = self.lowest_epoch if self.checkpoint_epoch is None else self.checkpoint_epoch
        return int(epoch) if epoch is not None and epoch.is_integer() else epoch

    @property
    def rise(self) -> tuple[float, float] | None:
        """Return the lowest and the last validation loss or error."""
        error = self._error(self.validation)
        return None if error is None else (float(error.values.min()), float(error.values[-1]))

    @property
    def overfits(self) -> bool | None:
        """Return whether validation got worse while training improved, or None if the log lacks one of the two."""
        training, best, rise = self._error(self.training), self.lowest_epoch, self.rise
        if training is None or best is None or rise is None:
            return None
        at_best_epoch = training.values[max(0, int(training.epochs.searchsorted(best, "right")) - 1)]
        lowest, last = rise
        return bool(
            last > lowest and last - lowest >= OVERFIT * abs(lowest) - 1e-12 and training.values[-1] < at_best_epoch
        )

    def findings(self, model: str) -> Iterator[Finding]:
        if self.diverged_at is not None:
            yield Finding("training-diverged", model, {"unit": self.unit, "at": self.diverged_at})
        if self.overfits and self.rise:
            facts = {"metric": "loss" if self.monitored == "loss" else "error", "unit": self.unit}
            values = {"at": self.lowest_epoch or 0, "lowest": self.rise[0], "last": self.rise[1]}
            yield Finding("overfitting", model, {**facts, **values}, "log")
