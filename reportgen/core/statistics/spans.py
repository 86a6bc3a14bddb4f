"""Measures of sequence labelling, in which the sentence is the independent unit."""

from collections.abc import Sequence

import numpy as np
from propcache import cached_property

from reportgen.core.arrays import Array, Real
from reportgen.core.formulas import support
from reportgen.core.outcomes.confusion_counts import ConfusionCounts
from reportgen.core.statistics.count_measures import MacroAverage
from reportgen.core.statistics.measures import Measure
from reportgen.core.weighting import Weighting


class TypeMean(MacroAverage):
    """A macro average as in seqeval, where a type that is predicted but never true counts as 0."""

    def gradient(self, confusions: Sequence[ConfusionCounts]) -> tuple[float, Array]:
        value, gradient = super().gradient(confusions)
        shares = [
            np.count_nonzero(support(run.counts)) / np.count_nonzero(run.counts.sum(axis=0)) for run in confusions
        ]
        return value * float(np.mean(shares)), gradient * np.mean(shares)


class TokenShare(Measure):
    """The share of tokens that have the correct tag: a ratio of two sums over sentences."""

    weighting: Weighting
    correct: Array  # (sentences,)
    lengths: Array

    @cached_property
    def _tokens(self) -> Real:
        return self.weighting.sum(self.lengths)

    @cached_property
    def value(self) -> Real:
        return self.weighting.sum(self.correct) / self._tokens

    @property
    def step(self) -> Real:
        return self.weighting.typical / self._tokens

    @cached_property
    def variance(self) -> float:
        return self.weighting.variance(self.influence())

    def influence(self) -> Array:
        return self.weighting.scale((self.correct - self.value * self.lengths) / self._tokens)
