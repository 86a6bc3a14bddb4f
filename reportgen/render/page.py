"""The self-contained HTML page. Python writes its text, tables and static charts, and scripts add interaction."""

from typing import Any

from markupsafe import Markup

from reportgen.content.blocks import Report, Views, walk
from reportgen.content.figure_blocks import Figure, Picture
from reportgen.content.table_blocks import Table
from reportgen.render import packing, payload, scripts, svg
from reportgen.render.markup import asset, environment
from reportgen.render.tables import table_html

TEXT_SIZE = 12
WIDTH, GUTTER = 1120, 32
VIEWS_AT_REST, ROWS_AT_REST = 6, 300  # How much of a menu's views a reader without scripts gets.


def render(report: Report) -> str:
    body, data = _body(report, has_stills=True)
    datasets = [_body(compose(), has_stills=False)[1] for compose in report.datasets.values()]
    script, (library, library_hash) = scripts.bundled_script(), packing.pack_plotly().result()
    return (
        environment()
        .get_template("shell.html.j2")
        .render(
            report=report,
            body=Markup(body),
            style=Markup(asset("css/common.css") + asset("css/page.css")),
            script=Markup(script),
            hashes=Markup(f"{packing.policy_hash(script.encode())} {library_hash}"),
            data=data,
            datasets=datasets,
            library=Markup(library),
        )
    )


def _body(report: Report, *, has_stills: bool) -> tuple[str, Markup]:
    """Return the HTML and the scripts' packed data.

    A report that only scripts can open needs no static pictures, and its HTML is part of the data.
    """
    kept: list[Any] = []

    def keep(data: Any) -> int:
        """Hand something to the scripts, which find it by its number."""
        kept.append(data)
        return len(kept) - 1

    body = (
        environment()
        .get_template("page.html.j2")
        .render(
            report=report,
            has_stills=has_stills,
            keep=keep,
            still=_still,
            views_at_rest=_views_at_rest if has_stills else lambda _: 0,
            table_html=table_html,
            legend_of=svg.legend_of,
            models_of=svg.models_of,
            picture_data=payload.picture_data,
            view_data=payload.view_data,
        )
    )
    return body, Markup(packing.packed(payload.report_data(report, body, kept, includes_body=not has_stills)))


def _still(picture: Picture, figure: Figure, share: float) -> Markup:
    count = len(figure.pictures)
    return svg.draw(picture, min(WIDTH * share / count - GUTTER / 2, 720), TEXT_SIZE, titled=count > 1).svg


def _views_at_rest(views: Views) -> int:
    """Return how many views are written into the HTML: the first and, for a menu, as many more as stay small."""
    rows = 0
    for index, view in enumerate(views.views[:VIEWS_AT_REST] if views.label else []):
        rows += sum(len(block.rows) for block in walk(view.blocks) if isinstance(block, Table))
        if rows > ROWS_AT_REST:
            return max(1, index)
    return min(len(views.views), VIEWS_AT_REST if views.label else 1)
