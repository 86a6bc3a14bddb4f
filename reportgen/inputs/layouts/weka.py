"""Weka's predictions as CSV, and the confusion matrix in its printed evaluation."""

import re

import polars as pl

from reportgen.inputs.formats.printed import square_of
from reportgen.inputs.formats.settings import Printout, ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import InputTable
from reportgen.records import replace

MATRIX = re.compile(r"(?m)^[a-z ]+<-- classified as *\n((?:[\d ]+\| +[a-z]+ = .*\n?)+)")


def _printed_matrix(text: str) -> Printout | None:
    """Parse the confusion matrix in a text, if it holds exactly one."""
    found = MATRIX.findall(text) if "<-- classified as" in text else []
    lines = [line.partition("|") for line in found[0].splitlines()] if len(found) == 1 else []
    if (counts := square_of([cells for cells, _, _ in lines])) is None:
        return None
    classes = [legend.partition("=")[2].strip() for _, _, legend in lines]
    predicted = {f"predicted {name}": pl.Series(column) for name, column in zip(classes, counts.T, strict=True)}
    return {"actual": pl.Series(classes), **predicted}


def _with_folds(table: InputTable, settings: ReadSettings) -> InputTable:
    """Add a column for the fold, which changes wherever the numbers of the instances start again."""
    folds = (
        (table.series("inst#").cast(pl.String).str.strip_chars() == "1").cum_sum() if table.is_flat("inst#") else None
    )
    return table if folds is None or folds.n_unique() < 2 else replace(table, columns={**table.columns, "fold": folds})


LAYOUT = Layout(
    producer="Weka",
    signature=["inst#", "actual", "predicted"],
    prepare=_with_folds,
    roles={"truth": ["actual"], "predicted": ["predicted"], "confidence": ["prediction"], "fold": ["fold"]},
    ignored=["inst#", "error"],  # The numbers start again in each fold.
    printout=_printed_matrix,
)
