"""What is looked for among a result file's columns, and what is known while looking."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.core.arrays import Array
from reportgen.core.scores import Kind, Matrix, Workers
from reportgen.inputs.classes import Classes
from reportgen.inputs.columns.roles import Roles
from reportgen.inputs.labels import Labels
from reportgen.inputs.table import Table


@dataclass(frozen=True)
class ScoreColumns:
    columns: Sequence[str]
    matrix: Matrix
    labels: Sequence[str] | None = None  # The class that each is named after, if they are.
    kind: Kind = "raw"
    scale: float = 1.0
    assumed: bool = False  # Logits for no better reason than their negative values.
    are_flags: bool = False

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def labels_or(self, flag_columns: Sequence[str]) -> Sequence[str]:
        """Unnamed columns follow the truth's flag columns, or else count from 0."""
        if self.labels is not None:
            return self.labels
        return flag_columns if len(flag_columns) == self.width else [str(k) for k in range(self.width)]


@dataclass(frozen=True)
class Output:
    """One model's columns of a table, with a row for every row of it."""

    name: str | None = None  # The column that names the model, where a table holds several side by side.
    predicted: Labels | None = None
    ranked: Labels | None = None  # (rows, guesses) codes.
    scores: ScoreColumns | None = None
    confidence: ScoreColumns | None = None
    grade: Array | None = None

    @property
    def is_empty(self) -> bool:
        return self.predicted is None and self.scores is None and self.grade is None


@dataclass(frozen=True)
class Search:
    roles: Roles
    classes: Classes  # As far as the truth tells.
    multilabel: bool
    has_truth_file: bool
    workers: Workers

    @property
    def table(self) -> Table:
        return self.roles.table

    def unlabelled(self, names: Sequence[str]) -> ScoreColumns:
        """These columns as scores whose names say nothing of their classes."""
        return ScoreColumns(names, self.table.matrix(names))
