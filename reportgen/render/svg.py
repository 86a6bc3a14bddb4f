"""Charts as static SVG: the PDF's, the exported figures, and the page's until Plotly takes over.

Everything is styled by presentation attributes, which are all that WeasyPrint and Jenkins honour.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.content.blocks import Chart, Dots, Heatmap, Line
from reportgen.render.markup import environment
from reportgen.render.style import BAD, DEEPEST, GOOD, LABEL_LETTERS, look_of, text_width
from reportgen.wording import shortened


@dataclass(frozen=True)
class Frame:
    """Where the data goes, inside the whole picture."""

    width: float
    height: float
    left: float
    top: float
    right: float
    bottom: float


def fitted(text: str, width: float, size: float, most: int = 200) -> str:
    letters = next((n for n in range(min(len(text), most), 3, -1) if text_width(shortened(text, n), size) <= width), 4)
    return shortened(text, letters)


def plot_height(chart: Chart, width: float, size: float) -> float:
    """Of the data's area alone."""
    if not chart.y.is_named:
        return min(max(0.72 * width, 15 * size), 19 * size)
    series = chart.leaders
    return max(len(chart.y.ticks) * size * max(1.7, 0.65 * series + 0.6), 6 * size)


def draw(
    chart: Chart | Heatmap, width: float, size: float, shown: Sequence[int], legend: Sequence[tuple[int, str]] = ()
) -> Markup:
    """`size` is the text's. Of the models, only those `shown` are drawn. A `legend` goes inside the picture."""
    if isinstance(chart, Heatmap):
        return _heatmap(chart, width, size)
    ticks = [(value, fitted(text, 0.45 * width, size, LABEL_LETTERS + 8)) for value, text in chart.y.ticks]
    left = max(text_width(text, size) for _, text in ticks) + (1.7 * size if chart.y.title else 0) + 8
    top = 2.3 * size
    bottom = top + plot_height(chart, width - left, size)
    frame = Frame(width, bottom + size * (3.2 + 1.4 * len(legend)), left, top, width - 1.2 * size, bottom)

    def x(value: float) -> float:
        return frame.left + chart.x.share(value) * (frame.right - frame.left)

    def y(value: float) -> float:
        return frame.bottom - chart.y.share(value) * (frame.bottom - frame.top)

    def path(mark: Line | Dots) -> str:
        points = [f"{x(a):.1f} {y(b):.1f}" for a, b in zip(mark.x, mark.y, strict=True)]
        return "M" + "L".join(point for point, before in zip(points, ["", *points], strict=False) if point != before)

    marks = [
        mark for mark in chart.marks if mark.x and (mark.model is None or mark.model in shown or mark.role == "every")
    ]
    crowded = sum(text_width(text, size) + 4 for _, text in chart.x.ticks) > frame.right - frame.left
    return _render(
        "chart", chart, frame, size, x=x, y=y, path=path, marks=marks[::-1], look_of=look_of, y_ticks=ticks,
        x_ticks=chart.x.ticks[:: 1 + crowded], x_title=fitted(chart.x.title, width - 10, size),
        y_title=fitted(chart.y.title, bottom + size, size),
        legend=[(look_of(model), fitted(name, width - left - 40, size)) for model, name in legend],
    )  # fmt: skip


def _heatmap(chart: Heatmap, width: float, size: float) -> Markup:
    size = min(size, max(0.72 * size, 0.62 * width / len(chart.columns) * 0.8))
    rows = [fitted(name, (0.25 if chart.down else 0.33) * width, size, LABEL_LETTERS + 14) for name in chart.rows]
    columns = [fitted(name, 0.22 * width, size, LABEL_LETTERS) for name in chart.columns]
    left = max(text_width(name, size) for name in rows) + (1.8 * size if chart.down else 0) + 8
    longest = max(text_width(name, size) for name in columns)
    widest = max((text_width(tile.text, size) for tile in chart.tiles), default=0)
    step = min((width - left - 2) / len(columns), max(5 * size if len(rows) < 6 else 2.8 * size, widest + 8))
    upright = longest > step - 2
    tall = step if chart.down else min(step, 2.2 * size)
    top = 3.9 * size + (longest if upright else size)
    frame = Frame(width, top + tall * len(rows) + 2, left, top, left + step * len(columns), top + tall * len(rows))
    shades: dict[tuple[str, float], str] = {}  # A path per shade draws several times faster than a rectangle per tile.
    for tile in chart.tiles:
        key = BAD if tile.shade > 0 else GOOD, round(abs(tile.shade) * DEEPEST * 25) / 25
        square = (
            f"M{left + tile.column * step:.1f} "
            f"{top + tile.row * tall:.1f}h{step - 1:.1f}v{tall - 1:.1f}h{1 - step:.1f}z"
        )
        shades[key] = shades.get(key, "") + square
    digits = size * min(1, (step - 3) / widest) if widest else size
    return _render(
        "heatmap", chart, frame, size, rows=rows, columns=columns, step=step, tall=tall, upright=upright, digits=digits,
        shades=[(colour, f"{opacity:g}", path) for (colour, opacity), path in shades.items() if opacity],
        tiles=chart.tiles if digits >= 0.62 * size and digits >= 5.5 else [],
    )  # fmt: skip


def _render(kind: str, chart: Chart | Heatmap, frame: Frame, size: float, **values: object) -> Markup:
    title = fitted(chart.title, frame.width / 1.2, size)
    template = environment().get_template("chart.svg.j2")
    return Markup(template.render(shape=kind, chart=chart, frame=frame, size=float(size), title=title, **values))
