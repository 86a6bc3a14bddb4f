"""The verdict and the leaderboard on stdout, and warnings on stderr."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from rich.cells import cell_len

from reportgen.content.blocks import Report
from reportgen.render.plain import remarks, text_columns
from reportgen.wording import listed, printable, shortened

ASCII = str.maketrans({"−": "-", "–": "-", "·": "|", "…": "~"})


def show(report: Report, written: Sequence[Path], quiet: bool) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if not quiet:
        _say(report.verdict.headline, bold=True)
        for line in (report.verdict.detail, "", *_table(report), "", report.summary, report.test_set):
            _say(line)
    for notice in report.findings:
        if notice.level == "warning" or not quiet:
            _say(
                f"{notice.level}: {notice.title}. {notice.text}",
                "yellow" if notice.level == "warning" else None,
                err=True,
            )
    for notice in report.gate:
        if notice.level == "failure" or not quiet:
            _say(
                f"{notice.title}: {notice.text}",
                "red" if notice.level == "failure" else "green",
                err=notice.level == "failure",
            )
    if written and not quiet:
        _say(f"Wrote {listed(map(str, written), 9)}", err=True)


def _say(text: str, colour: str | None = None, bold: bool | None = None, err: bool = False) -> None:
    is_unicode = "utf" in ((sys.stderr if err else sys.stdout).encoding or "").lower()
    click.secho(printable(text if is_unicode else text.translate(ASCII)), fg=colour, bold=bold, err=err)


def _table(report: Report) -> list[str]:
    """Only the ranking metric keeps its interval, so that the lines stay short."""
    table, padded = report.leaderboard, []
    ranking = next(before for before, column in zip(table.columns, table.columns[1:], strict=False) if column.axis)
    for column, cells in text_columns(table):
        extras = [
            f"({c.interval})" if column is ranking and c.interval else remarks(c) if column.kind == "text" else ""
            for c in cells
        ]
        texts = [
            column.title,
            *(" ".join(filter(None, [shortened(c.text, 40), extra])) for c, extra in zip(cells, extras, strict=True)),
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
