"""The costs of correct and incorrect predictions."""

import numpy as np

from reportgen.core.arrays import Array
from reportgen.records import Record, replace


class BinaryCosts(Record):
    """The cost of each kind of decision, for two classes or for each label. An array has one cost per item."""

    fp: float | Array
    fn: float | Array
    tp: float | Array = 0.0
    tn: float | Array = 0.0
    currency: str = ""

    @property
    def cells(self) -> tuple[float | Array, ...]:
        return self.fp, self.fn, self.tp, self.tn

    @property
    def prices_correct_decisions(self) -> bool:
        return bool(np.any(self.tp) or np.any(self.tn))

    def take(self, index: Array) -> "BinaryCosts":
        fp, fn, tp, tn = (price[index] if isinstance(price, np.ndarray) else price for price in self.cells)
        return replace(self, fp=fp, fn=fn, tp=tp, tn=tn)

    def of(self, truth: Array, predicted: Array, positive: int | None) -> Array:
        """Return the (items,) cost of each prediction. A prediction that is not a class is charged as an error."""
        if truth.ndim == 2:
            flags, positives = predicted[:, :-1], truth.sum(axis=1)
            fp, fn = (flags > truth).sum(axis=1), (truth > flags).sum(axis=1)
            correct = self.tp * (positives - fn) + self.tn * (truth.shape[1] - positives - fp)
            return np.asarray(self.fp * (fp + predicted[:, -1]) + self.fn * fn + correct, np.float64)
        is_positive = truth == positive
        correct = np.where(is_positive, self.tp, self.tn) if self.prices_correct_decisions else 0.0
        return np.asarray(np.where(truth != predicted, np.where(is_positive, self.fn, self.fp), correct), np.float64)

    def if_flagged_or_not(self, is_positive: Array, positive: int | None) -> tuple[Array, Array]:
        """Return the (items,) costs of predicting positive, and of predicting negative."""
        return np.where(is_positive, self.tp, self.fp), np.where(is_positive, self.fn, self.tn)

    def worst_case(self, truth: Array, positive: int | None) -> Array:
        """Return the (items,) highest cost that one decision could have."""
        is_positive = truth.any(axis=1) if truth.ndim == 2 else truth == positive
        return np.asarray(np.where(is_positive, np.maximum(self.fn, self.tp), np.maximum(self.fp, self.tn)), np.float64)


class CostMatrix(Record):
    """A cost for each pair of true and predicted class. It has the same methods as `BinaryCosts`."""

    costs: Array  # (classes, classes), with a row per true class.
    currency: str = ""

    def take(self, index: Array) -> "CostMatrix":
        return self

    def of(self, truth: Array, predicted: Array, positive: int | None) -> Array:
        costs: Array = with_no_class(self.costs)[truth, predicted]
        return costs

    def if_flagged_or_not(self, is_positive: Array, positive: int | None) -> tuple[Array, Array]:
        assert positive is not None
        truth = np.where(is_positive, positive, 1 - positive)
        return self.costs[truth, positive], self.costs[truth, 1 - positive]

    def worst_case(self, truth: Array, positive: int | None) -> Array:
        costs: Array = self.costs.max(axis=1)[truth]
        return costs


Costs = BinaryCosts | CostMatrix


def with_no_class(losses: Array) -> Array:
    """Append a column for predictions that are not a class. Such a prediction gets the largest loss of its row."""
    return np.column_stack([losses, losses.max(axis=1)])
