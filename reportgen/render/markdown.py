"""A summary for a pull request or a CI job: the gate, the verdict, the leaderboard and the warnings."""

import re

from reportgen.content.blocks import Report
from reportgen.content.table_blocks import Cell, Column, Table
from reportgen.records import replace
from reportgen.render.plain import dagger, remarks, text_columns, whole
from reportgen.wording import counted, printable

ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escape(text: str) -> str:
    """Escape Markdown and HTML, and break GitHub's automatic links.

    GitHub also acts on `@name`, `#1`, `:smile:` and bare addresses, unless an unseen character breaks them.
    """
    text = re.sub(r"([\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|#$)", r"\\\1", printable(text).translate(ENTITIES))
    return re.sub(r"(@|#(?=\d)|:(?=//|[a-z_+-]+:)|\bwww(?=\.))", r"\1&#8288;", text)


def render(report: Report) -> str:
    """Render the summary.

    With a baseline, it is a comment on a change, so the verdict comes first and the tables and findings are collapsed.
    """
    gate = [f"> **{notice.title}.** {escape(notice.text)}" for notice in report.gate]
    verdict = [f"**{escape(report.verdict.headline)}** {escape(report.verdict.detail)}", escape(report.verdict.further)]
    pointers = "\n".join(f"- {escape(line)}" for line in report.pointers)
    rest = [
        *(
            _table(table)
            for table in (report.leaderboard, report.decisions, report.trend, *report.further_tables)
            if table
        ),
        "\n".join(
            f"- **{'Warning: ' * (n.severity == 'warning')}{n.title}.** {escape(n.with_fix)}" for n in report.findings
        ),
        f"<sub>{escape(' · '.join(filter(None, (report.summary, report.test_set, report.generator))))}</sub>",
    ]
    about = re.sub(r"!(?=\[)", "&excl;", report.about.replace("<", "&lt;")).strip()  # No HTML, and no images.
    paragraphs = [*gate, *verdict, pointers, about, *rest]
    if report.baseline:
        paragraphs = [
            *verdict,
            *gate,
            pointers,
            about,
            f"<details><summary>{_folded(report)}</summary>",
            *rest,
            "</details>",
        ]
    failed = ": gate failed" * any(notice.severity == "failure" for notice in report.gate if report.baseline)
    return "\n\n".join(filter(None, [f"## {escape(report.title)}{failed}", *paragraphs])) + "\n"


def _folded(report: Report) -> str:
    """Return the summary of the collapsed part, which names any warnings inside it."""
    warnings = [notice.title for notice in report.findings if notice.severity == "warning"]
    what = "Results and trend" if report.trend else "Results"
    return f"{what}. <b>{counted(len(warnings), 'warning')}: {'; '.join(warnings)}.</b>" if warnings else what


def _table(table: Table) -> str:
    columns = text_columns(table)
    rows = [
        [escape(_heading(column)) for column, _ in columns],
        ["--:" if column.kind == "number" else ":--" for column, _ in columns],
        *zip(*([_cell(cell) for cell in cells] for _, cells in columns), strict=True),
    ]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", escape(f"{table.caption} {table.footnote}".strip())])


def _heading(column: Column) -> str:
    """Return a column's heading, with a model's name in full."""
    if column.model and column.title == column.model.label:
        return replace(column, title=column.model.whole).heading
    return column.heading


def _cell(cell: Cell) -> str:
    text = f"**{escape(whole(cell))}**" if cell.strong else escape(whole(cell)) + dagger(cell)
    quiet = f"({cell.interval or remarks(cell)})" if cell.text and (cell.interval or remarks(cell)) else remarks(cell)
    return " ".join(filter(None, [text, escape(quiet)]))
