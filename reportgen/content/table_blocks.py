"""A report's tables. Values are in printed units: 95.0 for 95%."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reportgen.content.figure_blocks import Axis
from reportgen.content.text_blocks import ItemSet, Name
from reportgen.records import Record

Tone = Literal["", "good", "bad"]


class Cell(NamedTuple):
    text: str = ""
    value: float | str | None = None  # What is sorted and copied, if the text is rounded or shortened.
    interval: str = ""
    ends: tuple[float, float] | None = None  # The bounds of the interval.
    aside: str = ""  # A remark in grey after the text.
    badge: str = ""
    tone: Tone = ""
    strong: bool = False
    model: Name | None = None  # The model whose marker is shown.
    hint: str = ""
    is_tied: bool = False  # The value is not significantly different from the best.
    dataset: str = ""  # The data set whose report the cell opens on the page.
    items: ItemSet | None = None  # The items that the cell opens on the page.


class Column(Record):
    """A table's column. A `strip` plots values and intervals along `axis`, and a `bar` plots values from 0 to 1."""

    title: str
    kind: Literal["name", "text", "number", "strip", "bar"] = "number"
    hint: str = ""
    unit: str = ""
    axis: Axis | None = None
    model: Name | None = None
    dataset: str = ""  # As in `Cell`.
    refers_to: Name | None = None  # The model that its cells are measured from. The page hides it with that model.
    keeps_intervals: bool = False  # Its intervals stay even where other columns lose theirs.

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.unit}" if self.unit else self.title

    @property
    def is_drawing(self) -> bool:
        return self.kind in ("strip", "bar")


class Row(NamedTuple):
    cells: Sequence[Cell]
    model: Name | None = None
    class_id: int | None = None
    is_reference: bool = False  # The row stays at the bottom when the table is sorted.
    is_summary: bool = False  # The row stays at the top when the table is sorted.
    is_tied: bool = False  # Its model is not significantly worse than the best.


class Table(Record):
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    shown: int = 12  # How many rows of a long table are shown until the reader asks for more.
    marks_best: bool = False  # Strong cells are the best values. A format without bold marks them in another way.
    legend: str = ""  # What its other marks mean.
    name: str = ""  # For its label in a paper.
    order: str = ""  # The words of the caption that give the rows' order. The page drops them after a sort.

    def key(self, best: str = "is in bold") -> str:
        """Return the text that explains the table's marks."""
        return f"{f'The best {best}.' if self.marks_best else ''} {self.legend}".strip()

    @property
    def footnote(self) -> str:
        return f"{self.key()} {self.note}".strip()
