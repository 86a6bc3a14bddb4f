"""The information that a rule has besides its table."""

from collections.abc import Sequence

from reportgen.inputs.options import ReadOptions
from reportgen.inputs.profile import ColumnProfile
from reportgen.inputs.schema import Resolution, Schema
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import coded
from reportgen.records import Record


class RuleContext(Record):
    options: ReadOptions
    others: Sequence[Schema] = ()  # The truth files for a result file, and the result files for a truth file.
    classes: Classes = Classes([])
    is_multilabel: bool = False

    @staticmethod
    def of_results(resolution: Resolution, options: ReadOptions) -> "RuleContext":
        return RuleContext(options, resolution.truths, resolution.classes or Classes([]), resolution.is_multilabel)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2 and not self.is_multilabel

    def are_classes(self, labels: Sequence[str]) -> bool:
        return None not in self.classes.find_all(labels)

    def class_share(self, column: ColumnProfile) -> float:
        """Compute the share of a column's sampled values that are classes."""
        if not column.is_flat or not column.sample.count():
            return 0.0
        labels = coded(column.sample.drop_nulls())
        is_class = [k is not None for k in self.classes.find_all(labels.names)]
        return float(labels.counts()[is_class].sum() / len(labels.codes))
