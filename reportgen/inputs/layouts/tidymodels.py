"""tidymodels' `collect_predictions()`, in which `id` names the resample and not the item."""

import re

from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import InputTable
from reportgen.records import replace

RESAMPLE = re.compile(r"(?i)(fold|resample|repeat|bootstrap|slice)\d+|train/test split|validation")


def _names_resamples(table: InputTable) -> bool:
    return table.is_flat("id") and all(cell is None or RESAMPLE.fullmatch(str(cell)) for cell in table.sample("id"))


def _with_repeats(table: InputTable, settings: ReadSettings) -> InputTable:
    """Make `id` the repeat where folds are repeated. The fold is then in `id2`."""
    roles = {**LAYOUT.roles, "repeat": ["id"], "fold": ["id2"]}
    return replace(table, layout=replace(LAYOUT, roles=roles)) if "id2" in table.columns else table


LAYOUT: Layout = Layout(
    producer="tidymodels",
    signature=["id"],
    confirm=_names_resamples,
    prepare=_with_repeats,
    roles={"predicted": [".pred_class"], "id": [".row"], "fold": ["id"], "model": ["wflow_id", "model", ".config"]},
    ignored=["id", "id2"],
)
