"""Charts of lines and dots, alone or stacked."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from reportgen.content.figure_blocks import Axis, Chart, Picture, Series, Stack
from reportgen.content.text_blocks import Name
from reportgen.records import Record, replace
from reportgen.render.style import style_of
from reportgen.render.svg.drawing import Drawing, drawing, fitted, widest

Legend = Sequence[tuple[Name | None, str]]


class PlotArea(Record):
    """The rectangle that holds a chart's data, inside the whole picture."""

    chart: Chart
    left: float
    top: float
    right: float
    bottom: float

    def x(self, value: Any) -> Any:
        return self.left + self.chart.x.share(value) * (self.right - self.left)

    def y(self, value: Any) -> Any:
        return self.bottom - self.chart.y.share(value) * (self.bottom - self.top)

    def line(self, series: Series) -> Markup:
        """Return the SVG path of a series, without the points that coincide with the previous one."""
        points = np.column_stack([self.x(np.array(series.x)), self.y(np.array(series.y))]).round(1)
        is_new = np.diff(points, axis=0, prepend=np.inf).any(axis=1)
        path = "M" + "L".join(["%.1f %.1f"] * np.count_nonzero(is_new))  # One call formats all the numbers.
        return Markup(path % tuple(points[is_new].ravel().tolist()))

    def whiskers(self, series: Series) -> Markup:
        if self.chart.x.is_named:
            strokes = (
                f"M{self.x(x):.1f} {self.y(a):.1f}V{self.y(b):.1f}"
                for x, (a, b) in zip(series.x, series.spans, strict=True)
            )
        else:
            strokes = (
                f"M{self.x(a):.1f} {self.y(y):.1f}H{self.x(b):.1f}"
                for y, (a, b) in zip(series.y, series.spans, strict=True)
            )
        return Markup("".join(strokes))

    def dots(self, series: Series) -> list[tuple[float, float]]:
        """Return the positions of the points that lie within the axes."""
        places = ((self.x(x), self.y(y)) for x, y in zip(series.x, series.y, strict=True))
        return [(x, y) for x, y in places if self.left - 1 < x < self.right + 1 and self.top - 1 < y < self.bottom + 1]


def models_of(chart: Chart) -> list[Name]:
    return list(dict.fromkeys(series.model for series in chart.series if series.model))


def legend_of(picture: Picture) -> Legend:
    """Return the model and the label of each line that is drawn."""
    if not isinstance(picture, Chart | Stack):
        return []
    chart = picture.charts[0] if isinstance(picture, Stack) else picture
    drawn = with_models_side_by_side(chart, chart.leaders).series
    return list(
        dict.fromkeys(
            (series.model, series.label or str(series.model)) for series in drawn if series.model or series.label
        )
    )


def draw_charts(picture: Chart | Stack, width: float, size: float, title: str, legend: Legend) -> Drawing:
    charts = [
        with_models_side_by_side(chart, chart.leaders)
        for chart in (picture.charts if isinstance(picture, Stack) else [picture])
    ]
    charts = [replace(chart, y=_with_ticks(chart.y, 0.4 * width, size)) for chart in charts]
    left = widest([text for _, text in charts[0].y.ticks], size) + 1.7 * size * bool(charts[0].y.title) + 8
    right, bottom, panels = width - 1.2 * size, (0.8 if title else -1) * size, []
    for chart in charts:
        top = bottom + 1.6 * size
        bottom = top + size * _lines(chart)
        panels.append(PlotArea(chart, left, top, right, bottom))
    ticks = _across(charts[-1].x, right - left, size)
    foot = bottom + size * (1.7 + 1.1 * max(len(lines) for _, lines in ticks))
    names = fitted([name for _, name in legend], width - left - 40, size)
    keys = [(model, name) for (model, _), name in zip(legend, names, strict=True)]
    height = foot + size * (0.4 + 1.4 * len(legend))
    values = {
        "picture": picture,
        "title": title,
        "panels": panels,
        "ticks": ticks,
        "foot": foot,
        "legend": keys,
        "style_of": style_of,
    }
    return drawing("svg/charts.svg.j2", width, height, size, **values)


def _across(axis: Axis, width: float, size: float) -> list[tuple[float, list[str]]]:
    """Return the ticks below a chart, each as lines of text. Crowded labels wrap, and if necessary some are dropped."""
    labelled = [(value, text) for value, text in axis.ticks if text] or axis.ticks
    room = width / max(1, len(labelled) - (not axis.is_named)) - 5
    letters = max(10, int(room / (0.55 * size)))
    ticks = [(value, textwrap.wrap(text, letters, break_long_words=False) or [""]) for value, text in labelled]
    return ticks[:: math.ceil((widest([line for _, lines in ticks for line in lines], size) + 5) / (room + 5))]


def with_models_side_by_side(chart: Chart, leaders: int) -> Chart:
    """Keep the leading models, and shift them apart within each category."""
    models, series = models_of(chart)[:leaders], []
    step = min(0.26, 0.75 / max(1, len(models)))
    for line in chart.series:
        if line.model is None or line.model in models:
            shift = (models.index(line.model) - (len(models) - 1) / 2) * step if line.model else 0
            x = [value + shift / 2 for value in line.x] if chart.x.is_named else line.x
            series.append(replace(line, x=x, y=[value + shift for value in line.y] if chart.y.is_named else line.y))
    return replace(chart, series=[line for line in series if line.x])


def _lines(chart: Chart) -> float:
    """Return the height of the plot area, in lines of text."""
    if not chart.y.is_named:
        return chart.height
    rows = len(chart.y.ticks)
    return min(max(rows * max(1.5, 0.5 * len(models_of(chart)) + 0.5), 7), max(1.5 * rows, 22))


def _with_ticks(axis: Axis, width: float, size: float) -> Axis:
    texts = fitted([text for _, text in axis.ticks], width, size)
    return replace(axis, ticks=[(value, text) for (value, _), text in zip(axis.ticks, texts, strict=True)])
