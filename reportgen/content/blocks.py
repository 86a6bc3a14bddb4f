"""The closed set of things that a report is made of. A `model` is an index into `Report.models`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Tone = Literal["", "good", "bad"]
LEADERS = 5


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "note", "quote", "code", "heading"] = "plain"


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str


@dataclass(frozen=True)
class Notice:
    level: Literal["note", "warning", "failure", "success"]
    title: str
    text: str


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    is_named: bool = False  # The ticks are categories.

    def share(self, value: float) -> float:
        """How far along the axis a value lies."""
        return (value - self.low) / (self.high - self.low)


class Span(NamedTuple):
    """A value with its interval, drawn in a cell along its column's axis."""

    value: float
    low: float | None
    high: float | None


class Cell(NamedTuple):
    text: str = ""
    interval: str = ""
    aside: str = ""  # Quieter words after the text.
    badge: str = ""
    tone: Tone = ""
    strong: bool = False
    model: int | None = None  # Show this model's mark.
    span: Span | None = None
    bar: float | None = None  # From 0 to 1.
    hint: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    kind: Literal["name", "text", "number", "drawing"] = "number"
    hint: str = ""
    axis: Axis | None = None


class Row(NamedTuple):
    cells: Sequence[Cell]
    model: int | None = None
    quiet: bool = False  # A reference row, which stays at the bottom.


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    shown: int | None = None  # How many rows show until the reader asks for all, and on paper.


@dataclass(frozen=True)
class Line:
    """With no model, it is a quiet reference."""

    x: Sequence[float]
    y: Sequence[float]
    model: int | None = None
    thin: bool = False
    role: str = ""  # What an explorer knows it by, or `every` to show for models that are no leaders too.


@dataclass(frozen=True)
class Dots:
    x: Sequence[float]
    y: Sequence[float]
    model: int | None = None
    spans: Sequence[tuple[float, float]] = ()  # An interval along x for each.
    names: Sequence[str] = ()
    joined: bool = False
    role: str = ""


class Tile(NamedTuple):
    row: int
    column: int
    shade: float  # From −1, the deepest good, to 1, the deepest bad.
    text: str
    hover: str


@dataclass(frozen=True)
class Chart:
    name: str  # For its file.
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Line | Dots]
    leaders: int = LEADERS  # How many models it opens on.


@dataclass(frozen=True)
class Heatmap:
    name: str
    title: str
    across: str
    down: str
    columns: Sequence[str]
    rows: Sequence[str]
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Figure:
    caption: str
    charts: Sequence[Chart | Heatmap]
    legend: Sequence[int] = ()


@dataclass(frozen=True)
class Beside:
    left: Sequence["Block"]
    right: Sequence["Block"]


@dataclass(frozen=True)
class Views:
    """A choice of one among several."""

    label: str
    views: Mapping[str, Sequence["Block"]]
    on_paper: int = 1


@dataclass(frozen=True)
class Explorer:
    """Blocks that stand for themselves, and the counts with which a browser can go further."""

    kind: Literal["confusion", "thresholds"]
    still: Sequence["Block"]
    figure: Figure  # What the live charts start from.
    data: Mapping[str, Any]


Block = Text | Verdict | Notice | Table | Figure | Beside | Views | Explorer


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    blocks: Sequence[Block] = ()

    @property
    def key(self) -> str:
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    test_set: str
    models: Sequence[str]
    verdict: Verdict
    gate: Sequence[Notice]
    leaderboard: Table
    findings: Sequence[Notice]
    sections: Sequence[Section]  # The first holds the four above.
    generator: str


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, at any depth."""
    for block in blocks:
        yield block
        if isinstance(block, Beside):
            yield from walk([*block.left, *block.right])
        elif isinstance(block, Views):
            yield from walk([inner for view in block.views.values() for inner in view])
        elif isinstance(block, Explorer):
            yield from walk(block.still)
