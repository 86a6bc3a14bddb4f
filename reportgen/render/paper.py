"""The PDF and the exported figures, typeset by WeasyPrint."""

import contextlib
import io
import logging
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from logging.handlers import BufferingHandler
from types import ModuleType

from markupsafe import Markup

from reportgen.content.blocks import Chart, Figure, Report, walk
from reportgen.errors import InputError
from reportgen.render import svg
from reportgen.render.fitting import fit
from reportgen.render.markup import asset, environment
from reportgen.render.style import text_width

WIDTH, GUTTER = 656, 16  # In CSS pixels, within the margins of the narrower paper.
TEXT_SIZE = 9.5
COLUMN_WIDTH = 320  # 3.33 inches, one column of a two-column paper.


def load_weasyprint() -> ModuleType:
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint
    except OSError:
        raise InputError(
            "A PDF takes the Pango library, which is missing. Install it with `apt install libpango-1.0-0 "
            "libpangoft2-1.0-0` or `brew install pango`. HTML and the other formats work without it."
        ) from None
    module: ModuleType = weasyprint
    return module


def render(report: Report, paper: str) -> bytes:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    html = (
        environment()
        .get_template("paper.html.j2")
        .render(
            report=report,
            style=Markup(asset("css/common.css") + asset("css/paper.css")),
            paper=paper,
            created=datetime.fromtimestamp(int(epoch), UTC).isoformat() if epoch.isdecimal() else None,
            panels=_panels,
            fit=lambda table, share: fit(table, WIDTH * share),
            tables=count(1),
            figures=count(1),
            next=next,
        )
    )
    return _typeset(html)


def _panels(figure: Figure, share: float) -> Markup:
    """Charts in a row that have the same categories name them once."""
    first, *rest = figure.charts
    width = (WIDTH * share + GUTTER) / len(figure.charts) - GUTTER
    widths = [min(width, 440)] * len(figure.charts)
    if (
        rest
        and isinstance(first, Chart)
        and first.y.is_named
        and all(isinstance(c, Chart) and c.y == first.y for c in rest)
    ):
        names = min(150, max(text_width(name, TEXT_SIZE) for _, name in first.y.ticks))
        widths = [width - names / len(widths) + names * (at == 0) for at in range(len(widths))]
        rest = [
            replace(c, y=replace(first.y, ticks=[(at, "") for at, _ in first.y.ticks]))
            for c in rest
            if isinstance(c, Chart)
        ]
    pictures = (
        svg.draw(chart, own, TEXT_SIZE, figure.legend) for chart, own in zip([first, *rest], widths, strict=True)
    )
    return Markup("").join(pictures)


def figures(report: Report) -> Iterator[tuple[str, str | bytes]]:
    """Each chart's file name and content, as SVG and as PDF."""
    blocks = walk([block for section in report.sections for block in section.blocks])
    charts = [(chart, block.legend) for block in blocks if isinstance(block, Figure) for chart in block.charts]
    taken: Counter[str] = Counter()
    for chart, legend in charts:
        stem = re.sub(r"[^a-z0-9]+", "-", chart.name.lower()).strip("-")[:60]
        taken[stem] += 1
        name = stem if taken[stem] == 1 else f"{stem}_{taken[stem]}"
        picture = svg.draw(chart, COLUMN_WIDTH, 10.5, legend, [(at, report.models[at]) for at in legend])
        height = re.findall(r'height="([\d.]+)"', picture)[0]
        style = f"@page {{ size: {COLUMN_WIDTH}px {height}px; margin: 0 }} * {{ margin: 0 }} svg {{ display: block }}"
        yield f"{name}.svg", str(picture)
        yield f"{name}.pdf", _typeset(f"<style>{style}</style>{picture}")


def _typeset(html: str) -> bytes:
    """WeasyPrint only logs the characters that no font has, so its log is read for them."""
    weasyprint, logger, log = load_weasyprint(), logging.getLogger("weasyprint"), BufferingHandler(1 << 30)
    logger.addHandler(log)
    try:
        fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
        pdf: bytes = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf()
    finally:
        logger.removeHandler(log)
    if lost := sorted(
        {
            code
            for record in log.buffer
            if ".notdef" in record.getMessage()
            for code in re.findall(r"U\+(\w+)", record.getMessage())
        }
    ):
        characters = " ".join(f"{chr(int(code, 16))} (U+{code})" for code in lost[:8])
        warnings.warn(
            f"No installed font has {characters}, so the PDF shows boxes. Install a font such as Noto.", stacklevel=1
        )
    return pdf
