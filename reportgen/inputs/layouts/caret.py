"""caret's saved predictions (`fit$pred`): a row per item, resample and combination of tuning values."""

import polars as pl

from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import InputTable
from reportgen.records import replace


def _with_repeats(table: InputTable, settings: ReadSettings) -> InputTable:
    """Add a column for the repeat, which repeated cross-validation writes into `Resample`, as in `Fold1.Rep2`."""
    repeats = table.series("Resample").cast(pl.String).str.extract(r"\.(Rep\d+)$")
    return table if repeats.has_nulls() else replace(table, columns={**table.columns, "Resample.Rep": repeats})


LAYOUT = Layout(
    producer="caret",
    signature=["pred", "obs", "Resample"],
    confirm=lambda table: table.is_flat("Resample"),
    prepare=_with_repeats,
    roles={
        "truth": ["obs"],
        "predicted": ["pred"],
        "id": ["rowIndex"],
        "fold": ["Resample"],
        "repeat": ["Resample.Rep"],
    },
    ignored=["Resample"],
    blocks_are_models=True,
)
