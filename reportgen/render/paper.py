"""The PDF and the exported figures, typeset by WeasyPrint."""

import contextlib
import io
import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from logging.handlers import BufferingHandler
from types import ModuleType

from markupsafe import Markup

from reportgen.content.blocks import Cell, Chart, Column, Figure, Heatmap, Report, Row, Table, walk
from reportgen.errors import InputError
from reportgen.render import svg
from reportgen.render.markup import BAR, STRIP, asset, environment
from reportgen.render.style import text_width

WIDTH, GUTTER = 656, 16  # In CSS pixels, within the margins of the narrower paper.
TEXT_SIZE, TABLE_SIZE = 9.5, 10.2
COLUMN_WIDTH = 320  # 3.33 inches, one column of a two-column paper.
DENSE_ROWS = 14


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
    def panel(figure: Figure, chart: Chart | Heatmap, share: float) -> Markup:
        width = (WIDTH * share + GUTTER) / len(figure.charts) - GUTTER
        return svg.draw(chart, min(width, 560 if isinstance(chart, Heatmap) else 440), TEXT_SIZE, figure.legend)

    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    html = (
        environment()
        .get_template("paper.html.j2")
        .render(
            report=report,
            style=Markup(asset("css/common.css") + asset("css/paper.css")),
            paper=paper,
            created=datetime.fromtimestamp(int(epoch), UTC).isoformat() if epoch.isdecimal() else None,
            panel=panel,
            fit=fit,
            tables=count(1),
            figures=count(1),
            next=next,
        )
    )
    return _typeset(html)


def fit(table: Table, share: float) -> list[Table]:
    """The rows that go on paper, in as many pieces as it takes for the columns to fit."""
    rows, note = table.rows[: table.shown], table.note
    if len(rows) < len(table.rows):
        note = f"{len(rows):,} of {len(table.rows):,} rows. {note}"
    if len(rows) > DENSE_ROWS and any(column.axis for column in table.columns):
        rows = [Row([cell._replace(interval="") for cell in row.cells], row.model, row.quiet) for row in rows]
    widths = [_width(column, [row.cells[at] for row in rows]) for at, column in enumerate(table.columns)]
    lead = next(at for at, column in enumerate(table.columns) if column.kind == "name") + 1
    pieces: list[list[int]] = [[]]
    for at in range(lead, len(widths)):
        if pieces[-1] and sum(widths[:lead]) + sum(widths[other] for other in (*pieces[-1], at)) > WIDTH * share:
            pieces.append([])
        pieces[-1].append(at)
    kept = [[*range(lead), *piece] for piece in pieces]
    return [
        replace(
            table,
            columns=[table.columns[at] for at in piece],
            rows=[row._replace(cells=[row.cells[at] for at in piece]) for row in rows],
            note=note if piece is kept[-1] else "",
        )
        for piece in kept
    ]


def _width(column: Column, cells: Sequence[Cell]) -> float:
    """The least that a column can do with. Names and text wrap, and numbers do not."""
    if column.kind == "drawing":
        return (STRIP if column.axis else BAR) + 8
    heading = max((text_width(word, 0.95 * TABLE_SIZE) for word in column.title.split()), default=0)
    widths = (
        max(text_width(f"{c.text} {c.aside}", TABLE_SIZE), text_width(c.interval or c.badge, 0.8 * TABLE_SIZE))
        for c in cells
    )
    widest = max(widths, default=0)
    return max(heading, widest if column.kind == "number" else min(widest, 110 if column.kind == "name" else 64)) + 8


def figures(report: Report) -> Iterator[tuple[str, str | bytes]]:
    """Each chart's file name and content, as SVG and as PDF."""
    taken: set[str] = set()
    for figure in walk([block for section in report.sections for block in section.blocks]):
        for chart in figure.charts if isinstance(figure, Figure) else ():
            assert isinstance(figure, Figure)
            stem = re.sub(r"[^a-z0-9]+", "-", chart.name.lower()).strip("-")[:60]
            taken.add(name := next(n for n in (stem + f"-{at}" * (at > 1) for at in count(1)) if n not in taken))
            picture = svg.draw(
                chart, COLUMN_WIDTH, 10.5, figure.legend, [(at, report.models[at]) for at in figure.legend]
            )
            height = re.findall(r'height="([\d.]+)"', picture)[0]
            yield f"{name}.svg", str(picture)
            yield (
                f"{name}.pdf",
                _typeset(
                    f"<style>@page{{size:{COLUMN_WIDTH}px {height}px;margin:0}}body{{margin:0}}svg{{display:block}}</style>{picture}"
                ),
            )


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
