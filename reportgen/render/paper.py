"""The PDF and the exported figures, typeset by WeasyPrint."""

import contextlib
import io
import logging
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, islice
from logging.handlers import BufferingHandler
from types import ModuleType

from markupsafe import Markup

from reportgen.content.blocks import Beside, Chart, Figure, Report, Table, walk
from reportgen.errors import InputError
from reportgen.render import svg
from reportgen.render.fitting import fit, paper_rows
from reportgen.render.markup import asset, environment
from reportgen.render.tables import table_html

WIDTH, GUTTER = 656, 16  # In CSS pixels, within the margins of the narrower paper.
BETWEEN = 0.016  # The share of the width that each of two columns gives up to the gap.
BESIDE_ROWS = 13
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
            legend_of=svg.legend_of,
            models_of=svg.models_of,
            fit=lambda table, share: fit(table, WIDTH * share),
            table_html=table_html,
            is_tall=_is_tall,
            BETWEEN=BETWEEN,
            tables=count(1),
            figures=count(1),
            next=next,
        )
    )
    return _typeset(html)


def _is_tall(beside: Beside) -> bool:
    """Columns cannot break across pages, so they go one after another if a table is long, or too wide for its own."""
    return any(
        len(paper_rows(block)) > BESIDE_ROWS or len(fit(block, WIDTH * (share - BETWEEN))) > 1
        for column, share in zip(beside.columns, beside.shares, strict=True)
        for block in islice((block for block in walk(column) if isinstance(block, Table)), 1)
    )


def _panels(figure: Figure, share: float) -> Markup:
    """Pictures have titles only where the caption is of several."""
    count = len(figure.pictures)
    width = min((WIDTH * share + GUTTER) / count - GUTTER, 440 if isinstance(figure.pictures[0], Chart) else WIDTH)
    return Markup("").join(svg.draw(picture, width, TEXT_SIZE, titled=count > 1).svg for picture in figure.pictures)


def figures(report: Report) -> Iterator[tuple[str, str | bytes]]:
    """Each chart's file name and content, as SVG and as PDF. A paper gives it a caption, so it has no title."""
    blocks = walk([block for section in report.sections for block in section.blocks])
    taken: Counter[str] = Counter()
    for picture in (picture for block in blocks if isinstance(block, Figure) for picture in block.pictures):
        stem = re.sub(r"[^a-z0-9]+", "-", picture.name.lower()).strip("-")[:60]
        taken[stem] += 1
        name = stem if taken[stem] == 1 else f"{stem}_{taken[stem]}"
        drawing = svg.draw(picture, COLUMN_WIDTH, 10.5, titled=False, with_legend=True)
        page = f"@page {{ size: {drawing.width:.1f}px {drawing.height:.1f}px; margin: 0 }}"
        yield f"{name}.svg", str(drawing.svg)
        yield f"{name}.pdf", _typeset(f"<style>{page} * {{ margin: 0 }} svg {{ display: block }}</style>{drawing.svg}")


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
