"""The self-contained HTML page. Python writes all its text, tables and still charts; scripts only add to them."""

import base64
import gzip
import hashlib
import json
import re
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from markupsafe import Markup

from reportgen.content.blocks import Chart, Figure, Heatmap, Report
from reportgen.render import plotly, svg
from reportgen.render.markup import asset, environment, swatch
from reportgen.wording import printable, shortened

SCRIPTS = (
    "dom",
    "models",
    "copy",
    "tables",
    "views",
    "charts",
    "matrix",
    "confusion",
    "thresholds",
    "navigation",
    "main",
)
TEXT_SIZE = 11.5
WIDTH, GUTTER = 960, 24


@cache
def prepare() -> "Future[tuple[str, str]]":
    """Start packing plotly.js, which takes a while and can go on beside other work."""
    pool = ThreadPoolExecutor(1)
    packing = pool.submit(_pack_plotly)
    pool.shutdown(wait=False)
    return packing


def _pack_plotly() -> tuple[str, str]:
    """The packed script, and its hash. It is read from the installed package without importing that."""
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    script = (Path(package.origin).parent / "package_data" / "plotly.min.js").read_bytes()
    return _packed(script, 4), _hash(script)


def _packed(data: bytes, level: int) -> str:
    return base64.b64encode(gzip.compress(data, level, mtime=0)).decode()


def _hash(script: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'"


def _script() -> str:
    """The modules in one scope, so that the policy needs one hash for them all."""
    source = "\n".join(asset(f"js/{name}.js") for name in SCRIPTS)
    return re.sub(r"(?m)^import [^;]*;\n|^export ", "", source)


def render(report: Report) -> str:
    payload: list[Any] = []

    def keep(data: Any) -> int:
        """Hand something to the scripts, which find it by its number."""
        payload.append(data)
        return len(payload) - 1

    def panel(figure: Figure, chart: Chart | Heatmap, share: float) -> tuple[Markup, int]:
        width = min((WIDTH * share + GUTTER) / len(figure.charts) - GUTTER, 620)
        still = svg.draw(chart, width, TEXT_SIZE, figure.legend)
        return still, keep(plotly.specify(chart, report.models, width, TEXT_SIZE))

    body = environment().get_template("page.html.j2").render(report=report, keep=keep, panel=panel)
    models = [
        {"name": printable(name), "short": printable(shortened(name, 19)), "mark": swatch(at), "key": swatch(at, True)}
        for at, name in enumerate(report.models)
    ]
    data = json.dumps({"models": models, "kept": payload}, separators=(",", ":"), allow_nan=False)
    script, (library, library_hash) = _script(), prepare().result()
    return (
        environment()
        .get_template("shell.html.j2")
        .render(
            report=report,
            body=Markup(body),
            style=Markup(asset("css/common.css") + asset("css/page.css")),
            script=Markup(script),
            hashes=Markup(f"{_hash(script.encode())} {library_hash}"),
            data=Markup(_packed(data.encode(), 3)),
            library=Markup(library),
        )
    )
