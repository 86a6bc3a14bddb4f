"""Blocks as the page's scripts get them. templates/js/types.d.ts describes the same shapes."""

import json
import math
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from reportgen.content.blocks import Report, View
from reportgen.content.figure_blocks import Axis, Chart, Figure, Heatmap, Series, Stack
from reportgen.content.text_blocks import Name
from reportgen.records import asdict
from reportgen.render.latex_text import escapes_for
from reportgen.render.markup import swatch
from reportgen.render.style import style_of
from reportgen.wording import printable

Json = dict[str, Any]
SCRIPT_SYMBOLS = "·–“”…←→−≈✗"  # What the scripts may add to a table.


def report_data(report: Report, body: str, kept: list[Any], *, includes_body: bool) -> bytes:
    """Return the JSON for the HTML in `body`. `kept` holds what its elements refer to by number."""
    shown = {
        "models": [
            _name(model) | asdict(style_of(model)) | {"mark": swatch(model), "key": swatch(model, with_line=True)}
            for model in report.models
        ],
        "baseline": report.baseline and report.baseline.id,
        "classes": list(map(_name, report.classes)),
        "datasets": list(map(printable, report.datasets)),
        "itemNoun": list(map(printable, report.item_noun)),
        "referenceKey": swatch(None, with_line=True),
        "kept": kept,
    }
    encoded = _json(shown)
    rest = {"latexEscapes": escapes_for(body + encoded.decode() + SCRIPT_SYMBOLS), "items": report.items()}
    return _merged(encoded, _json(rest | ({"body": body} if includes_body else {})))


def _merged(first: bytes, second: bytes) -> bytes:
    """Join two JSON objects as text, so that the first need not be serialized again."""
    return first.removesuffix(b"}") + b"," + second.removeprefix(b"{")


def _json(data: Json) -> bytes:
    """Encode with msgspec, which writes floats eight times faster than the json module."""
    try:
        return msgspec.json.encode(data, enc_hook=_plain)
    except UnicodeEncodeError:  # A lone surrogate, as from a file name that is not UTF-8, can only be escaped.
        return json.dumps(data, default=_plain, allow_nan=False).encode()


def _plain(value: Markup | np.ndarray | np.generic) -> Any:
    """Convert markup or numpy's numbers.

    msgspec writes NaN as null, which a script would take for 0. So pass series of numbers as arrays, to be checked.
    """
    if isinstance(value, str):
        return str(value)
    if not np.isfinite(value).all():
        raise ValueError("The page's data holds a number that is not finite.")
    return value.tolist()


def _name(name: Name) -> Json:
    return {"id": name.id} | {form: printable(getattr(name, form)) for form in ("whole", "short", "label")}


def view_data(view: View, html: str | None) -> Json:
    """Return a view for the scripts. `html` is None for a view that is already in the page."""
    models = [model.id for model in view.models]
    about = {"models": models, "classId": view.class_id, "isTied": view.is_tied}
    return about | {"title": printable(view.title), "html": html}


def picture_data(picture: Chart | Stack | Heatmap, figure: Figure) -> Json:
    common = {"title": printable(picture.title), "isTitled": len(figure.pictures) > 1}
    if isinstance(picture, Heatmap):
        attributes = {key: getattr(picture, key) for key in ("across", "down", "columns", "rows", "tiles", "key")}
        return common | attributes | {"models": [model.id for model in picture.models]}
    return common | {"charts": list(map(_chart, picture.charts if isinstance(picture, Stack) else [picture]))}


def _chart(chart: Chart) -> Json:
    series = list(map(_series, chart.series))
    return {
        "x": _axis(chart.x),
        "y": _axis(chart.y),
        "series": series,
        "leaders": chart.leaders,
        "height": chart.height,
    }


def _axis(axis: Axis) -> Json:
    return {
        "title": axis.title,
        "unit": axis.unit,
        "names": [name for _, name in axis.ticks] if axis.is_named else None,
        "range": [axis.low, axis.high] if axis.is_fixed or axis.is_named else None,
        "limits": [limit if math.isfinite(limit) else None for limit in axis.limits],
        "isWhole": axis.is_whole,
        "isLog": axis.is_log,
        "isBare": not axis.ticks,
    }


def _series(series: Series) -> Json:
    attributes = {key: getattr(series, key) for key in ("style", "names", "label")}
    spans = [_short(span) for span in series.spans]
    return attributes | {
        "x": _short(series.x),
        "y": _short(series.y),
        "spans": spans,
        "model": series.model and series.model.id,
    }


def _short(values: Any) -> np.ndarray:
    return np.array([float(f"{value:.7g}") for value in values])
