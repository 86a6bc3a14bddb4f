"""Charts as Plotly specifications. Plain dicts build far faster than `graph_objects`; the tests check the schema."""

from collections.abc import Sequence
from typing import Any

from reportgen.content.blocks import Axis, Chart, Dots, Heatmap, Line
from reportgen.render.style import BAD, DEEPEST, GOOD, LABEL_LETTERS, look_of
from reportgen.render.svg import plot_height
from reportgen.wording import printable, shortened

Spec = dict[str, Any]
GRID = "rgba(138,143,153,.22)"
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", "$": "&#36;"})


def plain(text: str, most: int = 200) -> str:
    """Plotly reads tags, `%{…}` and `$…$` in any text."""
    return printable(shortened(text, most)).translate(ENTITIES)


def specify(chart: Chart | Heatmap, names: Sequence[str], width: float, size: float) -> Spec:
    layout = {
        "margin": {"l": 8, "r": 14, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": size},
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
    }
    if isinstance(chart, Heatmap):
        axes = {
            "xaxis": _edge(chart.across, chart.columns) | {"side": "top"},
            "yaxis": _edge(chart.down, chart.rows) | {"autorange": "reversed"},
        }
        return {"data": [_heatmap(chart)], "layout": layout | axes}
    layout |= {
        "xaxis": _axis(chart.x),
        "yaxis": _axis(chart.y),
        "height": plot_height(chart, width - 45, size) + 5 * size,
    }
    layout["meta"] = {"leaders": chart.leaders, "isNamed": chart.y.is_named, "isShare": ", %" in chart.x.title}
    return {"data": [_trace(mark, chart, names) for mark in reversed(chart.marks)], "layout": layout}


def _axis(axis: Axis) -> Spec:
    """Ticks are given by value, since Plotly would read a name like `01` as a number."""
    return {
        "title": {"text": plain(axis.title, 44), "standoff": 8, "font": {"size": 12}},
        "range": [axis.low, axis.high],
        "tickvals": [value for value, _ in axis.ticks],
        "ticktext": [plain(text, LABEL_LETTERS) for _, text in axis.ticks],
        "type": "linear",
        "gridcolor": GRID,
        "showgrid": not axis.is_named,
        "minor": {"tickvals": [value + 0.5 for value, _ in axis.ticks], "showgrid": axis.is_named, "gridcolor": GRID},
        "zeroline": False,
        "ticks": "",
        "automargin": True,
        "ticklabelstandoff": 4,
        "tickangle": 0,
    }


def _edge(title: str, names: Sequence[str]) -> Spec:
    axis = _axis(Axis(title, 0, 1, list(enumerate(names)), is_named=True))
    return {key: value for key, value in axis.items() if key not in ("range", "minor")}


def _trace(mark: Line | Dots, chart: Chart, names: Sequence[str]) -> Spec:
    look, is_line = look_of(mark.model), isinstance(mark, Line)
    name = "" if mark.model is None else f"<b>{plain(names[mark.model], 60)}</b><br>"
    values = [
        f"{plain(axis.title.removesuffix(', %'), 40)}: %{{{key}:{'.2%' if ', %' in axis.title else '.4~g'}}}"
        for key, axis in (("x", chart.x), ("y", chart.y))
        if not axis.is_named
    ]
    trace: Spec = {
        "type": "scatter",
        "x": list(mark.x),
        "y": list(mark.y),
        "mode": "lines" if is_line else "lines+markers" if isinstance(mark, Dots) and mark.joined else "markers",
        "line": {"color": look.colour, "width": 1 if isinstance(mark, Line) and mark.thin else 2},
        "marker": {"color": look.colour, "symbol": look.shape, "size": 10 if mark.role else 7},
        "meta": {"model": mark.model, "role": mark.role},
        "cliponaxis": False,
        "hovertemplate": name + "<br>".join(values) + "<extra></extra>",
    }
    trace["line"]["dash"] = ",".join(f"{length}px" for length in look.dash.split(",")) if look.dash else "solid"
    if is_line and mark.model is None:
        trace |= {"hoverinfo": "skip", "hovertemplate": ""}
    if isinstance(mark, Dots) and mark.names:
        trace |= {
            "text": [plain(name, 60) for name in mark.names],
            "hovertemplate": "%{text}<br>" + trace["hovertemplate"],
        }
    if isinstance(mark, Dots) and mark.spans:
        above, below = zip(
            *((high - x, x - low) for x, (low, high) in zip(mark.x, mark.spans, strict=True)), strict=True
        )
        trace["error_x"] = {
            "array": list(above),
            "arrayminus": list(below),
            "width": 0,
            "thickness": 1.5,
            "color": look.colour,
        }
    return trace


def _heatmap(chart: Heatmap) -> Spec:
    grids: dict[str, list[list[Any]]] = {
        key: [[empty] * len(chart.columns) for _ in chart.rows]
        for key, empty in (("z", 0), ("text", ""), ("hovertext", ""))
    }
    for tile in chart.tiles:
        for key, value in (("z", round(tile.shade, 3)), ("text", plain(tile.text)), ("hovertext", plain(tile.hover))):
            grids[key][tile.row][tile.column] = value
    stops = (0, GOOD, DEEPEST), (0.49, GOOD, 0.06), (0.5, "#8a8f99", 0.07), (0.51, BAD, 0.06), (1, BAD, DEEPEST)
    scale = [[at, f"rgba({','.join(map(str, bytes.fromhex(colour[1:])))},{opacity})"] for at, colour, opacity in stops]
    return grids | {
        "type": "heatmap",
        "colorscale": scale,
        "zmin": -1,
        "zmax": 1,
        "showscale": False,
        "hoverinfo": "text",
    }
