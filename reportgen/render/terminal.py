"""The verdict and the leaderboard on stdout, and warnings on stderr."""

from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from reportgen.console import say
from reportgen.content.blocks import Report, Table
from reportgen.render.plain import ranking_column, remarks, text_columns
from reportgen.wording import listed, shortened


def show(report: Report, written: Sequence[Path], quiet: bool) -> None:
    if not quiet:
        say(report.verdict.headline, bold=True)
        tables = [line for table in (report.leaderboard, report.decisions) if table for line in (*_table(table), "")]
        for line in (report.verdict.detail, "", *tables, report.summary, report.test_set):
            say(line)
    for notice in report.findings:
        if notice.level == "warning" or not quiet:
            say(
                f"{notice.level}: {notice.title}. {notice.with_cure}",
                "yellow" if notice.level == "warning" else None,
                err=True,
            )
    for notice in report.gate:
        if notice.level == "failure" or not quiet:
            say(
                f"{notice.title}: {notice.text}",
                "red" if notice.level == "failure" else "green",
                err=notice.level == "failure",
            )
    if written and not quiet:
        say(f"Wrote {listed(map(str, written), 9)}", err=True)


def _table(table: Table) -> list[str]:
    """Only the ranking metric keeps its interval, so that the lines stay short."""
    ranking, padded = ranking_column(table), []
    for column, cells in text_columns(table):
        extras = [
            f"({c.interval})" if column is ranking and c.interval else remarks(c) if column.kind == "text" else ""
            for c in cells
        ]
        texts = [
            column.heading,
            *(
                " ".join(filter(None, [c.model.short if c.model else shortened(c.text, 40), extra]))
                for c, extra in zip(cells, extras, strict=True)
            ),
        ]
        width = max(map(cell_len, texts))
        is_right = column.kind == "number" and column is not ranking
        padded.append(
            [
                " " * (width - cell_len(text)) + text if is_right else text + " " * (width - cell_len(text))
                for text in texts
            ]
        )
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
