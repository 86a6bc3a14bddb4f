"""Reads a model's columns: labels, top-k labels, scores, a confidence or a grade."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Kind, Matrix
from reportgen.errors import InputError
from reportgen.inputs.columns import read_indicators, read_labels, read_matrix, read_top_k
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.schema import OUTPUT_ROLES, Field, Schema, ScoreKind
from reportgen.inputs.values.cells import are_indicators, as_lists, numbers
from reportgen.inputs.values.labels import Labels, coded, indicator_sets
from reportgen.inputs.values.matrices import ColumnSubset
from reportgen.records import Record, field


class ScoreColumns(Record):
    columns: Sequence[str]
    matrix: Matrix
    labels: Sequence[str] | None = None  # The class of each column, where that is known.
    values: ScoreKind = ScoreKind("raw")

    @property
    def kind(self) -> Kind:
        return self.values.kind

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def labels_or(self, class_order: Sequence[str]) -> Sequence[str]:
        """Return the columns' classes. Unnamed columns follow the truth's indicator columns, or else count from 0."""
        if self.labels is not None:
            return self.labels
        return class_order if len(class_order) == self.width else [str(k) for k in range(self.width)]


class ModelOutput(Record):
    """One model's columns of a table, with a row for every row of it."""

    name: str | None = None  # The model, where a table holds several side by side.
    predicted: Labels | None = None
    ranked: Labels | None = None  # (rows, k) codes.
    scores: ScoreColumns | None = None
    confidence: ScoreColumns | None = None
    grade: Array | None = None
    grades: Mapping[str, Array] = field(default_factory=dict)  # A harness's metrics by name, the primary one first.


def read_outputs(schema: Schema, options: ReadOptions) -> list[ModelOutput]:
    """Return one output, or one for each of the models that stand side by side."""
    models: dict[str | None, dict[str, Field]] = {}
    for found in schema.fields:
        if found.role in OUTPUT_ROLES:
            models.setdefault(found.model, {})[found.role] = found
    shared = models.pop(None) if None in models and len(models) > 1 else {}
    return [_output(schema, model, shared | fields, options) for model, fields in models.items()]


def _output(schema: Schema, model: str | None, fields: Mapping[str, Field], options: ReadOptions) -> ModelOutput:
    """Read one model's columns. Without a predicted column, the first of the top-k labels is the prediction."""
    table = schema.table
    grade, ranked, predicted, scores, confidence = map(fields.get, OUTPUT_ROLES)
    top_k = read_top_k(table, ranked.columns) if ranked else None
    best = Labels(top_k.codes[:, 0], top_k.names) if top_k else None
    return ModelOutput(
        name=model,
        predicted=_predicted(schema, predicted, options) if predicted else best,
        ranked=top_k if top_k and top_k.codes.shape[1] > 1 else None,
        scores=_scores(schema, scores) if scores else None,
        confidence=_confidence(schema, confidence) if confidence else None,
        grade=None if grade is None else _grades(schema, grade.columns[0]),
        grades=_harness_grades(schema, grade.columns[0]) if grade and table.layout.grades else {},
    )


def _scores(schema: Schema, field: Field) -> ScoreColumns:
    assert field.score_kind is not None
    return ScoreColumns(field.columns, read_matrix(schema.table, field.columns), field.classes, field.score_kind)


def _confidence(schema: Schema, field: Field) -> ScoreColumns:
    """Read the first of the field's numbers, which is the top prediction's."""
    matrix = read_matrix(schema.table, field.columns[:1])
    return ScoreColumns(field.columns[:1], matrix if matrix.shape[1] == 1 else ColumnSubset(matrix, np.array([0])))


def _predicted(schema: Schema, field: Field, options: ReadOptions) -> Labels:
    table, name = schema.table, field.columns[0]
    if field.classes is not None:
        indicators = read_indicators(table, field.columns)
        assert indicators is not None
        return indicator_sets(indicators, field.classes, one_hot_is_single=False)
    answers = as_lists(table.series(name)) if schema.is_graded and not table.is_flat(name) else None
    if answers is not None and not (answers.list.len() > 1).any():
        first, no_answer = answers.list.first(), table.layout.no_answer
        return coded(first if no_answer is None else first.cast(pl.String).replace(no_answer, None))
    return read_labels(table, name, as_sets=options.task == "multilabel", literal=schema.is_graded)


def _harness_grades(schema: Schema, deciding: str) -> dict[str, Array]:
    """Read every metric that a harness recorded, starting with the primary one."""
    grades = {name: _grades(schema, column) for name, column in schema.table.layout.grades.items()}
    values = _grades(schema, deciding)
    same = (name for name, column in schema.table.layout.grades.items() if column.startswith(deciding))
    return {next((name for name in same if np.array_equal(grades[name], values)), deciding): values} | grades


def _grades(schema: Schema, name: str) -> Array:
    """Read grades as Booleans. Only a harness may give partial credit: elsewhere a fraction is probably a score."""
    table, column = schema.table, schema.table.series(name)
    values = numbers(column).to_numpy()
    if table.layout.is_graded and not are_indicators(values) and ((values >= 0) & (values <= 1)).all():
        return values.astype(np.float64)
    if not are_indicators(values):
        row = int(np.argmax((values != 0) & (values != 1)))
        raise InputError(f"{table.place(row)}: the grade in column {name!r} is {column[row]!r}. It must be 0 or 1.")
    return np.asarray(values == 1)
