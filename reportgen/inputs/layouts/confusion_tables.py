"""Converts confusion matrices to tables with a row per cell: its true class, predicted class and count."""

import re
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, with_role
from reportgen.inputs.layouts import Layout
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.roles import has_keyword, is_usual_name, named_for, names_the_truth
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.cells import are_counts, numbers
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import canonical_label
from reportgen.inputs.values.names import key, matching, words
from reportgen.records import Record, replace

AXES = ("rows", "columns")  # What `--column truth=` takes for a matrix.
SUMMARY = re.compile(
    r"(row|col|column|grand|class)?(totals?|sum|all|overall|summe|gesamt|support|n|error|rate|precision|recall|f1"
    r"|f1score|accuracy)(count|rate)?|(column\d+)?"
)
OUTCOMES = ("tn", "fp", "fn", "tp")
LEADING_COLUMNS = 3  # The column of class names may come after row numbers.


class CountMatrix(Record):
    """A matrix of counts, oriented as it is in the file."""

    rows: Sequence[str]
    columns: Sequence[str]
    counts: Array
    truth: str | None = None  # The axis that the file labels as the truth.
    model: str = ""


class AxisLabels(Record):
    """The class labels along one axis of a matrix."""

    labels: list[str]
    role: str | None  # The role that their shared prefix or suffix indicates.


def _reshape(table: InputTable, options: ReadOptions, *, has_truth_file: bool) -> InputTable | None:
    """Return the cells of a table that is a confusion matrix."""
    named = [name for role in ("truth", "predicted", "score") for name in options.named(role) if name]
    if any(matching(name, table.columns) for name in named) or (has_truth_file and not table.has_header):
        return None
    if (matrix := _labelled(table, has_truth_file=has_truth_file)) is None:
        matrices = [] if has_truth_file else _outcomes(table) or _unlabelled(table)
        return _as_cells(table, matrices, options) if matrices else None
    if _holds_items(table, matrix) or (has_truth_file and not are_counts(matrix.counts)):
        return None
    if are_counts(matrix.counts):
        return _as_cells(table, [matrix], options)
    if not np.isfinite(matrix.counts).all():
        raise InputError(f"{table.source} is a confusion matrix with a cell that holds no number. Save the counts.")
    raise InputError(
        f"{table.source} is a confusion matrix of proportions, so the number of items is unknown. Save the counts "
        "instead. If each row is one item with its scores, name the column of true labels with --column truth=NAME."
    )


def _holds_items(table: InputTable, matrix: CountMatrix) -> bool:
    """Return whether fractions, or rows that sum to 1 or 100, stand under a heading for items such as `label`."""
    corner, sums = next(iter(table.columns)), set(matrix.counts.sum(axis=1).tolist())
    is_for_items = bool(named_for("truth", [corner])) and not names_the_truth(corner)
    return is_for_items and (sums in ({1}, {100}) or not are_counts(matrix.counts))


def _as_cells(table: InputTable, matrices: Sequence[CountMatrix], options: ReadOptions) -> InputTable:
    """Return a row per cell. Unless a flag or the file says otherwise, the truth is in the rows, as in scikit-learn."""
    axis = next((name for name in options.named("truth") if name in AXES), matrices[0].truth)
    if axis is None and table.is_from_r:
        raise AmbiguousInputError(
            f"{table.source} is a confusion matrix that does not say whether its rows or its columns are the true "
            "classes. R seems to have written it. In R, caret and yardstick put the truth in the columns, but "
            "table(truth, prediction) puts it in the rows. Add --column truth=columns or --column truth=rows.",
            *(with_role("truth", name) for name in reversed(AXES)),
        )
    if axis == "columns":
        matrices = [
            replace(matrix, rows=matrix.columns, columns=matrix.rows, counts=matrix.counts.T) for matrix in matrices
        ]
    frames = (
        {
            "model": matrix.model,
            "truth": np.repeat(matrix.rows, len(matrix.columns)),
            "predicted": np.tile(matrix.columns, len(matrix.rows)),
            "count": matrix.counts.ravel().astype(float),
        }
        for matrix in matrices
    )
    cells = pl.concat(map(pl.DataFrame, frames)).filter(pl.col("count") > 0)
    cells = cells if len(matrices) > 1 else cells.drop("model")
    axes = zip(("truth", "predicted"), reversed(AXES) if axis == "columns" else AXES, strict=True)
    reasons = {**LAYOUT.reasons, **{role: f"the {name} of a confusion matrix" for role, name in axes}}
    layout = replace(
        LAYOUT, reasons=reasons, class_order=list(dict.fromkeys([*matrices[0].columns, *matrices[0].rows]))
    )
    return InputTable(
        table.source, cells.to_dict(), cells.height, layout=layout, findings=[] if axis else [Finding("assumed-rows")]
    )


def _labelled(table: InputTable, *, has_truth_file: bool) -> CountMatrix | None:
    """Parse a matrix with classes on both axes. A class that is never predicted may be on only one axis."""
    names = list(table.columns)
    if not 1 < table.height <= 2 * len(names) + 3 or len(names) > 2 * table.height + 8:
        return None
    if not all(map(table.is_flat, names)):
        return None
    for position, corner in enumerate(names[: min(LEADING_COLUMNS, len(names) - 2)]):
        if not set(names[:position]) <= table.unnamed:
            break
        rows, columns = (
            list(map(canonical_label, table.series(corner))),
            list(map(canonical_label, names[position + 1 :])),
        )
        values, heading = table.matrix(names[position + 1 :]).read(), corner
        if np.isnan(values[0]).all():  # pandas names the columns in the corner, and the rows on a separate line.
            heading, rows, values = rows[0], rows[1:], values[1:]
        columns, values = _without_summaries(columns, rows, values.T)
        rows, values = _without_summaries(rows, columns, values.T)
        if (values < 0).any() or not (values > 0).any():
            continue
        for down, across in product(_axis_labels(rows), list(_axis_labels(columns))):
            if labels := _in_terms_of(down.labels, across.labels, may_differ=not has_truth_file):
                truth = {"truth": "rows", "predicted": "columns", None: None}[_role_of_rows(heading, down, across)]
                return CountMatrix(down.labels, labels, values, truth)
    return None


def _without_summaries(names: list[str], other_axis: Sequence[str], values: Array) -> tuple[list[str], Array]:
    """Drop the last rows while they hold totals or rates. A class may have such a name too."""
    while len(names) > 2 and SUMMARY.fullmatch(key(names[-1])):
        is_total = np.array_equal(np.nansum(values[:-1], axis=0), values[-1])
        is_rate = names[-1] not in other_axis and np.nan_to_num(values[-1]).max() <= 1
        if not (is_total or is_rate or (are_counts(values[0]) and not are_counts(values[-1], allow_all_zero=True))):
            break
        names, values = names[:-1], values[:-1]
    return names, values


def _axis_labels(names: list[str]) -> Iterator[AxisLabels]:
    """Yield an axis's names unchanged, and then without each affix that indicates a role or is R's prefix X."""
    yield AxisLabels(names, None)
    prefix, suffix = _shared_start(names), _shared_start([name[::-1] for name in names])[::-1]
    cuts = [(prefix[:size], "") for size in range(1, min(len(prefix), 40) + 1)]
    cuts += [("", suffix[-size:]) for size in range(1, min(len(suffix), 40) + 1)]
    for start, end in cuts:
        inner = [name.removeprefix(start).removesuffix(end) for name in names]
        seam = start[-1:] + inner[0][:1] if start else inner[0][-1:] + end[:1]
        splits_a_word = seam.isalpha() and seam.islower()
        if ((role := _role_in(start + end)) or start == "X") and not splits_a_word:
            yield AxisLabels([canonical_label(name.strip(" _.:=()[]")) for name in inner], role)


def _shared_start(names: Sequence[str]) -> str:
    return "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))


def _role_in(text: str) -> str | None:
    """Return the first role that a text mentions. In `Actual / Predicted`, that is the role of the rows."""
    return next((role for word in words(text) for role in ("predicted", "truth") if has_keyword(role, word)), None)


def _role_of_rows(corner: str, down: AxisLabels, across: AxisLabels) -> str | None:
    opposite = {"truth": "predicted", "predicted": "truth", None: None}
    return down.role or opposite[across.role] or _role_in(corner)


def _in_terms_of(rows: list[str], columns: list[str], *, may_differ: bool) -> list[str] | None:
    """Return the column labels in the spelling of the row labels, if both axes name the same classes."""
    found = Classes(rows).find_headings(columns)
    labels = [label if k is None else rows[k] for label, k in zip(columns, found, strict=True)]
    shared, sizes = len(set(rows) & set(labels)), sorted([len(rows), len(labels)])
    if len(set(rows)) < len(rows) or len(set(labels)) < len(labels) or "" in (*rows, *labels):
        return None
    return labels if shared == sizes[1] or (may_differ and shared == sizes[0] >= max(2, sizes[1] / 2)) else None


def _outcomes(table: InputTable) -> list[CountMatrix]:
    """Parse counts named TP, FP, FN and TN, given as a row for each model or as name-value pairs."""
    names = list(table.columns)
    if table.height > limits.MODELS or not all(map(table.is_flat, names)):
        return []
    if len(names) == 2:
        names, rows = (
            list(map(canonical_label, table.series(names[0]))),
            {"": numbers(table.series(names[1])).to_numpy()},
        )
    else:
        models = next((table.series(name) for name in names if has_keyword("model", name)), [""])
        rows = dict(zip(map(canonical_label, models), table.matrix(names).read(), strict=False))
        rows = rows if len(rows) == table.height else {}
    initials = ["".join(word[0] for word in words(name)) if len(words(name)) == 2 else key(name) for name in names]
    if any(initials.count(outcome) != 1 for outcome in OUTCOMES):
        return []
    squares = {model: row[list(map(initials.index, OUTCOMES))].reshape(2, 2) for model, row in rows.items()}
    matrices = [CountMatrix(["0", "1"], ["0", "1"], counts, "rows", model) for model, counts in squares.items()]
    return matrices if all(map(are_counts, squares.values())) else []


def _unlabelled(table: InputTable) -> list[CountMatrix]:
    """Parse square matrices of counts without row names: the whole table, or each of its columns of lists."""
    names, size = list(table.columns), table.height
    if size > limits.CLASSES:
        return []
    lists = {name: table.head(1).nested(name) for name in names if not table.is_flat(name)}
    nested = {name: table.matrix([name]) for name, row in lists.items() if row and row.shape[1] == size}
    others = [name for name in names if name not in nested]
    indices = [str(k) for k in range(size if nested else min(size, len(names)))]
    if (
        nested
        and len(others) == 1
        and table.is_flat(others[0])
        and all(re.search("conf.*mat|^cm", key(n)) for n in nested)
    ):
        indices, others = list(map(canonical_label, table.series(others[0]))), []
    if nested and not others:
        squares = {name: matrix.read() for name, matrix in nested.items()}
    elif size - len(names) in (0, 1) and not any(map(is_usual_name, names)) and all(map(table.holds_numbers, names)):
        values = table.matrix(names).read()
        # The first row is pandas' header 0, 1, 2.
        is_headed = size == len(names) + 1 and np.array_equal(values[0], np.arange(len(names)))
        squares, indices = {"": values[int(is_headed) :]}, indices[: len(names)]
        if table.has_header:
            indices = [*_axis_labels(list(map(canonical_label, names)))][-1].labels
    else:
        return []
    if len(set(indices)) < max(2, len(indices)) or not all(map(_is_diagonal, squares.values())):
        return []
    return [CountMatrix(indices, indices, counts, model=name) for name, counts in squares.items()]


def _is_diagonal(counts: Array) -> bool:
    """Return whether a square matrix of counts has at least as much on its diagonal as chance would give."""
    if counts.shape[0] != counts.shape[1] or not are_counts(counts) or counts.max() <= 1:
        return False
    shares = counts / counts.sum()
    return bool(np.trace(shares) >= shares.sum(axis=0) @ shares.sum(axis=1) - 1e-12)


LAYOUT: Layout = Layout(
    producer="a confusion matrix",
    reshape=_reshape,
    roles={role: [role] for role in ("model", "truth", "predicted", "count")},
    reasons={"model": "one matrix per model", "count": "the cells of a confusion matrix"},
)
