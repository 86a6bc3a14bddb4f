"""mlr3's predictions as a data.table."""

from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import InputTable
from reportgen.records import replace


def _with_ids(table: InputTable, settings: ReadSettings) -> InputTable:
    """Make `row_ids` the id only where items repeat. In other tables, an id would change the fingerprint."""
    repeats = table.is_flat("row_ids") and table.series("row_ids").n_unique() < table.height
    return replace(table, layout=replace(LAYOUT, roles={**LAYOUT.roles, "id": ["row_ids"]})) if repeats else table


LAYOUT: Layout = Layout(
    producer="mlr3",
    signature=["row_ids", "truth", "response"],
    prepare=_with_ids,
    roles={"truth": ["truth"], "predicted": ["response"], "fold": ["iteration"]},
)
