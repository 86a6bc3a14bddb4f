"""The metrics and statistics. This layer opens no file, reads no clock and knows no file format.

`evaluate.py` is the entry point: it turns a `Study` into an `Evaluation`. These terms are used throughout.

item
    One row of the test set. In sequence labelling, an item is a sentence.
run
    One set of predictions for all the items. A model has several runs if it has several seeds or repeats.
headline split
    The split on which the models are ranked. It comes first in every list of splits.
part
    A slice or a fold.
piece
    Some consecutive items, few enough to fit in the processor's cache. Long arrays are processed a piece at a time.
mass
    The sum of the weights of some items. Without weights, it is their number.
outcome
    One run's result on each item (`Outcome`). Every metric is computed from an outcome.
measure
    A metric's value on one outcome, with what is needed for its interval and tests (`Measure`).
effect
    The derivative of a metric's value with respect to an item's weight: the empirical influence function.
influence
    An item's weight times its effect. The sum of the squared, centred influences estimates the metric's variance.
step
    Of a measure: how far one more error could move its value. This keeps an interval from collapsing when a sample
    has few errors. Of a score column: a distinct score, at which the ROC curve has a step.
cut
    A division of a score column into the items above a threshold, which are *flagged* as positive, and the rest.
merit
    A value that is transformed so that higher is better.
gap
    The difference between two values of a metric.
"""
