"""Learning curves, and whether they show overfitting."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.core.arrays import Array

OVERFIT = 0.05  # How far above its lowest the validation curve must end.


@dataclass(frozen=True)
class Trace:
    epochs: Array
    values: Array


@dataclass(frozen=True)
class History:
    """A training log. Traces are keyed by `loss` and `accuracy`; accuracy is a fraction."""

    training: Mapping[str, Trace]
    validation: Mapping[str, Trace]
    unit: str = "epoch"

    @property
    def judged_by(self) -> str | None:
        return next((key for key in ("loss", "accuracy") if key in self.validation), None)

    def _error(self, traces: Mapping[str, Trace]) -> Trace | None:
        key = next((key for key in (self.judged_by, "loss", "accuracy") if key in traces), None)
        if key is None:
            return None
        return traces[key] if key == "loss" else Trace(traces[key].epochs, 1 - traces[key].values)

    @property
    def best_epoch(self) -> float | None:
        """Where validation loss was lowest, or else validation error."""
        error = self._error(self.validation)
        if error is None:
            return None
        epoch = float(error.epochs[error.values.argmin()])
        return int(epoch) if epoch.is_integer() else epoch

    @property
    def rise(self) -> tuple[float, float] | None:
        """Validation's lowest and last loss or error."""
        error = self._error(self.validation)
        return None if error is None else (float(error.values.min()), float(error.values[-1]))

    @property
    def overfits(self) -> bool | None:
        """None when the log lacks one of the two sides."""
        training, best, rise = self._error(self.training), self.best_epoch, self.rise
        if training is None or best is None or rise is None:
            return None
        then = training.values[max(0, int(training.epochs.searchsorted(best, "right")) - 1)]
        lowest, last = rise
        return bool(last > lowest and last - lowest >= OVERFIT * abs(lowest) - 1e-12 and training.values[-1] < then)
