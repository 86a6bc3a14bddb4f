"""The blocks of a report that hold charts and pictures. Values are in printed units: 95.0 for 95%."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from reportgen.content.text_blocks import MarkedSentences, Name
from reportgen.records import Record

LEADERS = 5  # The models that a chart opens on.


class Axis(Record):
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    unit: str = ""
    is_named: bool = False  # The ticks are categories.
    is_whole: bool = False  # Only integer values occur.
    is_log: bool = False
    is_fixed: bool = False  # If not, the page fits the range to the models that it draws.
    limits: tuple[float, float] = (-math.inf, math.inf)  # The bounds of a fitted range.

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.unit}" if self.unit and self.title else self.title

    def share(self, value: Any) -> Any:
        """Return the position of a value, or of an array of values, along the axis from 0 to 1."""
        if self.is_log:
            return np.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


class Series(Record):
    """Points, a line through them, or both. A series without a model is a grey reference."""

    x: Sequence[float]
    y: Sequence[float]
    model: Name | None = None
    style: Literal["line", "dots", "joined", "point", "band"] = "line"  # A point is large; a band is filled.
    spans: Sequence[tuple[float, float]] = ()  # An interval for each point, along the axis that is not named.
    names: Sequence[str] = ()  # The points' names.
    label: str = ""  # For the legend, in place of the model's name.


class Chart(Record):
    name: str  # The name of its exported file.
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]  # Those of better models come first.
    leaders: int = LEADERS  # How many models it draws.
    height: float = 17  # The plot area's height in lines of text, unless the vertical axis has categories.

    @property
    def has_lines(self) -> bool:
        return any(series.model and series.style in ("line", "joined") for series in self.series)


class Stack(Record):
    """Charts above one another, on one horizontal axis."""

    name: str
    title: str
    charts: Sequence[Chart]

    @property
    def has_lines(self) -> bool:
        return self.charts[0].has_lines


class Tile(NamedTuple):
    row: int
    column: int
    shade: float  # From −1, the darkest blue (good), to 1, the darkest orange (bad).
    text: str
    hover: str


class Heatmap(Record):
    name: str
    title: str
    across: str
    down: str
    columns: Sequence[str]
    rows: Sequence[str]
    tiles: Sequence[Tile]
    key: Sequence[tuple[float, str]]  # What some shades mean, for when the tiles are too small for their text.
    models: Sequence[Name] = ()  # The models, if the rows and the columns both stand for them.


class RankDiagram(Record):
    """Models along an axis of mean ranks, with a bar across each group that does not differ significantly."""

    name: str
    title: str
    models: Sequence[Name]  # Best first.
    ranks: Sequence[float]
    bars: Sequence[tuple[int, int]]  # The indices of each bar's first and last model.


Picture = Chart | Stack | Heatmap | RankDiagram


def is_confusion_matrix(picture: Picture) -> bool:
    return isinstance(picture, Heatmap) and picture.name.startswith("confusion-")


class Figure(Record):
    caption: str
    pictures: Sequence[Picture]


class Card(NamedTuple):
    """One item, with a picture in WebP or some lines of text."""

    picture: bytes | None
    lines: Sequence[str]
    truth: str
    answer: str
    remark: str


class Gallery(Record):
    caption: str
    cards: Sequence[Card]

    @property
    def has_pictures(self) -> bool:
        return any(card.picture for card in self.cards)


class SentenceMatrix(Record):
    """A figure of one heatmap. On the page, each of its cells opens some sentences."""

    figure: Figure
    cells: Mapping[tuple[int, int], MarkedSentences]  # By row and column.
    legend: str  # How entities are marked.

    @property
    def heatmap(self) -> Heatmap:
        (picture,) = self.figure.pictures
        assert isinstance(picture, Heatmap)
        return picture

    @property
    def tiles(self) -> dict[tuple[int, int], Tile]:
        return {(tile.row, tile.column): tile for tile in self.heatmap.tiles}

    @cached_property
    def largest_error(self) -> tuple[int, int] | None:
        shades = {cell: tile.shade for cell, tile in self.tiles.items() if cell in self.cells}
        return max(shades, key=shades.__getitem__, default=None)
