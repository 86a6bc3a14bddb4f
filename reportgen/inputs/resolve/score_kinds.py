"""Decides whether a model's scores are probabilities, logits or neither, once per file and from all its rows."""

import re
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.scores import Kind, Matrix, ScoreProfile, Scores, profile_scores
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs.ambiguity import AmbiguousInputError, RoleMismatchError, with_option
from reportgen.inputs.columns import read_matrix
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.resolve.class_columns import SUM_SLACK
from reportgen.inputs.schema import Field, Resolution, Schema, ScoreKind
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.cells import numbers
from reportgen.inputs.values.labels import canonical_label
from reportgen.inputs.values.matrices import RowSubset
from reportgen.records import replace
from reportgen.wording import quoted

SLACK = 1e-3  # How far outside [0, 1] rounding may leave a probability.
MIN_ROWS = 20  # With fewer, logits may lie between −1 and 1 by chance.
KINDS: dict[str, Kind] = {"probabilities": "probabilities", "logits": "logits", "raw": "raw"}
NOT_LOGITS = re.compile("decision|margin|similarit|cosine")


def with_score_kinds(schema: Schema, resolution: Resolution, options: ReadOptions, workers: Workers) -> Schema:
    """Assign each score field its kind, after checking that every score is a number."""
    left_out, rows = {*resolution.missing_labels, *map(canonical_label, options.ignore_label)}, None
    if schema.truth and not left_out.isdisjoint(schema.truth.used()):  # Items without a label need no score.
        rows = np.flatnonzero(~schema.truth.where(*left_out))
    for field in (field for field in schema.fields if field.role == "score"):
        matrix = read_matrix(schema.table, field.columns)
        found = _checked_profile(schema.table, field, matrix, rows, workers)
        sum_to_one = matrix.shape[1] > 1 and not resolution.is_multilabel
        kind = _requested_kind(schema.table, found, options.scores)
        kind = kind or _kind(schema.table, field, matrix, found, sum_to_one=sum_to_one)
        schema = schema.replacing(field, replace(field, score_kind=kind))
    return schema


def _requested_kind(table: InputTable, found: ScoreProfile, requested: str) -> ScoreKind | None:
    if requested == "probabilities" and not _is_in_unit_range(found):
        if found.lowest < 0 or found.highest > 100 + SLACK:
            raise InputError(
                f"{table.source}: {_range(found)}, so they are not probabilities. Use --scores logits or --scores "
                "raw instead."
            )
        return ScoreKind("probabilities", scale=100)
    return ScoreKind(KINDS[requested]) if requested in KINDS else None


def _kind(table: InputTable, field: Field, matrix: Matrix, found: ScoreProfile, *, sum_to_one: bool) -> ScoreKind:
    """Infer the kind of scores. `sum_to_one` is False for a single score and for multi-label scores."""
    (height, width), in_unit = matrix.shape, _is_in_unit_range(found)
    name = field.columns[0].lower()
    file_name = Path(table.source).name.lower() if field.columns[0] in table.unnamed else ""
    if in_unit and (_sums_to(1, found) if sum_to_one else "logit" not in name):
        return ScoreKind("probabilities", are_indicators=found.are_integers)
    if sum_to_one and found.lowest >= 0 and _sums_to(100, found):
        return ScoreKind("probabilities", scale=100)
    if "logit" in name or (not in_unit and ("logit" in file_name or table.layout.writes_logits)):
        return ScoreKind("logits")
    if in_unit or width == 1 or NOT_LOGITS.search(name + file_name):
        return ScoreKind("raw", are_indicators=in_unit and found.are_integers)
    readings = [with_option("scores", kind) for kind in ("raw", "logits")]
    if found.lowest >= -SLACK:
        raise RoleMismatchError(
            f"{table.source}: {_range(found)}, and their rows do not sum to 1 or 100, so they are not probabilities. "
            "If they are a model's scores, add --scores raw or --scores logits.",
            *(replace(reading, is_guess=True) for reading in readings),
            source=table.source,
        )
    may_be_cosines = found.lowest >= -1 - SLACK and found.highest <= 1 + SLACK and not found.log_probabilities
    if may_be_cosines and height >= MIN_ROWS:
        raise AmbiguousInputError(
            f"{table.source}: {_range(found)}, so they may be cosine similarities or logits. Log loss and "
            "calibration are defined only for logits. Add --scores raw for similarities, or --scores logits.",
            *readings,
        )
    return ScoreKind("logits", is_assumed=not found.log_probabilities)


def _checked_profile(
    table: InputTable, field: Field, matrix: Matrix, rows: Array | None, workers: Workers
) -> ScoreProfile:
    rows = rows if rows is not None and len(rows) else None
    found = profile_scores(Scores(matrix if rows is None else RowSubset(matrix, rows), "raw"), workers)
    if found.bad_row is not None:
        bad = found.bad_row if rows is None else int(rows[found.bad_row])
        row = matrix.part(bad, bad + 1).read()[0].astype(float)
        bad_column = int(np.argmax(np.isnan(row) | (row == np.inf)))
        name = field.columns[bad_column if len(field.columns) > 1 else 0]
        cell = table.series(name).slice(bad, 1) if table.is_flat(name) else None
        what = "infinite" if not np.isnan(row[bad_column]) else "NaN or empty"
        if cell is None and np.isnan(row).all():
            what += ", or the row has a different number of scores than the first row"
        if cell is not None and cell[0] is not None and numbers(cell)[0] is None and str(cell[0]).strip():
            what = f"{quoted([str(cell[0])])}, which is NaN (not a number)"
        column = "" if name in table.unnamed else f" in column {name!r}"
        raise InputError(f"{table.place(bad)}: a score{column} is {what}. Correct it, or drop the row.")
    return found


def _is_in_unit_range(found: ScoreProfile) -> bool:
    return found.lowest >= -SLACK and found.highest <= 1 + SLACK


def _sums_to(whole: int, found: ScoreProfile) -> bool:
    slack = max(SUM_SLACK * whole, min(found.rounding, 0.1 * whole)) + 1e-6
    return whole - slack <= found.lowest_sum and found.highest_sum <= whole + slack


def _range(found: ScoreProfile) -> str:
    return f"the scores range from {found.lowest:.4g} to {found.highest:.4g}"
