"""The main tables, in LaTeX that needs only booktabs, or the Methods text."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile, product

from reportgen.content.blocks import Report
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.text_blocks import Citation
from reportgen.records import replace
from reportgen.render.fitting import DENSE_ROWS, column_groups
from reportgen.render.latex_text import as_printed, escape
from reportgen.render.plain import text_columns
from reportgen.render.style import text_width
from reportgen.wording import printable

NAME_WIDTH, COLUMN_GAP = 150, 6  # In points.
LINE_WIDTH = 345 + COLUMN_GAP  # Of a one-column article. The last column has no gap after it.
PAGE_LINES, HEAD_LINES = 45, 4  # Of small text on its page, and of those what a tabular's heading takes.
FONTS = {"small": 8.2, "footnotesize": 7.55}  # The sizes at which `text_width` covers Computer Modern's,
SCRIPT = 6.9  # and its \scriptsize.


def render(report: Report, stem: str, title: str | None) -> str:
    """Return the main table, labelled after the file's `stem`, and then the further ones."""
    lines = [r"% Needs \usepackage{booktabs}.", *_warnings(report)]
    tables = [report.leaderboard, *report.further_tables]
    if decisions := report.decisions:
        name = "decisions" + "-made" * any(table.name == "decisions" for table in tables)
        tables.insert(1, replace(decisions, name=name, caption=f"{decisions.caption} {decisions.note}".strip()))
    for table in tables:
        label = "tab:" + re.sub(r"[^\w.:+-]+", "-", "-".join(filter(None, [stem, table.name])))
        caption = _caption(table, title, report.caveat)
        lines += _floats(table, caption, [rf"\label{{{label}}}", *_old_label(table, label)], label)
    return "\n".join([*lines, ""])


def render_methods(report: Report) -> str:
    """Return the paragraphs of the Methods section, with no heading. Their citation keys are those of `bibtex`."""
    comments = [
        "% Add -o refs.bib to the same command to write the references that this text cites.",
        *_warnings(report),
    ]
    paragraphs = ["".join(map(_running_text, paragraph.parts)) for paragraph in report.methods]
    return "\n\n".join(filter(None, ["\n".join(comments), *paragraphs, escape(report.caveat)])) + "\n"


def _running_text(part: str | Citation) -> str:
    return escape(part) if isinstance(part, str) else rf"~\cite{{{','.join(work.key for work in part.works)}}}"


def _warnings(report: Report) -> list[str]:
    return [f"% Warning: {printable(n.title)}. {printable(n.text)}" for n in report.findings if n.severity == "warning"]


def _old_label(table: Table, label: str) -> list[str]:
    """Return the label `tab:scorecard`, which papers refer to.

    Of several files in a paper, only the first defines it.
    """
    flag = r"\expandafter\gdef\csname reportgen@label\endcsname{}"
    if table.name or label == "tab:scorecard":
        return [] if table.name else [flag]
    return [rf"\ifcsname reportgen@label\endcsname\else\label{{tab:scorecard}}{flag}\fi"]


def _caption(table: Table, title: str | None, caveat: str) -> str:
    has_best = any(cell.strong for row in table.rows for cell in row.cells)
    key = "The best value is in bold." * (has_best and sum(bool(row.model) for row in table.rows) > 1)
    key += " †: not significantly different from the best." * any(row.is_tied for row in table.rows)
    opening = title and title.strip() + "." * (not title.strip().endswith((".", "?", "!", ":")))
    return escape(" ".join(filter(None, [opening, table.caption, table.key() or key.strip(), caveat])))


def _floats(table: Table, caption: str, labels: Sequence[str], label: str) -> Iterator[str]:
    """Yield a table's floats.

    A wide table is set smaller, or else continues in a second tabular. A long table continues in a second float.
    """
    table = replace(table, rows=sorted(table.rows, key=lambda row: row.is_summary))  # Papers put means last.
    columns = _columns(table)
    font = min(FONTS, key=lambda font: len(_groups(columns, font)))
    groups, wraps = _groups(columns, font), _width(*columns[0], font) > NAME_WIDTH + COLUMN_GAP
    lines = max(
        math.ceil(text_width(as_printed(cell.text), FONTS[font]) / (0.8 * NAME_WIDTH)) for cell in columns[0][1]
    )
    has_intervals = [any(cells[index].interval for _, cells in columns) for index in range(len(table.rows))]
    lines = (lines if wraps else 1) + (sum(has_intervals) > 1)
    rows_per_float = min(len(table.rows), (PAGE_LINES - HEAD_LINES) // lines)
    is_roomy = sum(_width(*column, font) + COLUMN_GAP for column in columns) <= LINE_WIDTH
    stacked = max(1, PAGE_LINES // (rows_per_float * lines + HEAD_LINES))
    for start, first in product(range(0, len(table.rows), rows_per_float), range(0, len(groups), stacked)):
        rows = dict(list(enumerate(table.rows))[start : start + rows_per_float])
        pieces = ([columns[index] for index in group] for group in groups[first : first + stacked])
        yield from (r"\begin{table*}[tp]", rf"\centering\{font}\setlength{{\tabcolsep}}{{{6 if is_roomy else 3}pt}}")
        yield from (
            [rf"\caption{{Table~\ref{{{label}}}, continued.}}"]
            if start or first
            else [rf"\caption{{{caption}}}", *labels]
        )
        yield r"\smallskip"
        yield "\n\\par\\medskip\n".join("\n".join(_tabular(piece, rows, wraps=wraps)) for piece in pieces)
        yield r"\end{table*}"


def _columns(table: Table) -> list[tuple[Column, list[Cell]]]:
    """Return the columns of names and numbers. With many models, only some keep their intervals, on the same line."""
    columns = [(column, cells) for column, cells in text_columns(table) if column.kind != "text"]
    columns = list(dropwhile(lambda part: part[0].kind != "name", columns))
    if sum(bool(row.model) for row in table.rows) < DENSE_ROWS:
        return columns
    dense = []
    for column, cells in columns:
        bare = [cell._replace(interval="") for cell in cells]
        dense += [(column, bare), *[(Column("Interval"), [Cell(c.interval) for c in cells])] * column.keeps_intervals]
    return dense


def _groups(columns: Sequence[tuple[Column, Sequence[Cell]]], font: str) -> list[list[int]]:
    """Return the columns of each tabular, in this font."""
    name, *rest = (_width(column, cells, font) for column, cells in columns)
    return column_groups([column for column, _ in columns], [min(name, NAME_WIDTH + COLUMN_GAP), *rest], LINE_WIDTH)


def _tabular(
    columns: Sequence[tuple[Column, Sequence[Cell]]], rows: Mapping[int, Row], *, wraps: bool
) -> Iterator[str]:
    """Yield a tabular's lines.

    `rows` are keyed by their index in the columns. With `wraps`, names take several lines.
    """
    alignment = (f"p{{{NAME_WIDTH}pt}}" if wraps else "l") + "r" * (len(columns) - 1)
    yield from (rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule")
    yield from (_row([_heading(column) for column, _ in columns]), r"\midrule")
    for index, row in rows.items():
        name, *cells = (column_cells[index] for _, column_cells in columns)
        label = rf"\raggedright {_breakable(name.text)}" if wraps else escape(name.text)
        if row.is_reference and not any(cell.text for cell in cells):
            continue
        starts_summaries = row.is_summary and index - 1 in rows and not rows[index - 1].is_summary
        starts_references = row.is_reference and index - 1 in rows and not rows[index - 1].is_reference
        yield r"\midrule " * (starts_references or starts_summaries) + _row(
            [label + r"$^\dagger$" * row.is_tied, *map(_value, cells)]
        )
        if any(cell.interval for cell in cells):
            texts = (name.aside, *(cell.interval for cell in cells))
            yield _row([rf"{{\scriptsize {escape(text)}}}" if text else "" for text in texts])
    yield from (r"\bottomrule", r"\end{tabular}")


def _breakable(name: str) -> str:
    """Escape a name so that it can break after underscores and slashes, and within any long word."""
    return r"\allowbreak{}".join(map(escape, re.findall(r"[^_/]{1,12}[_/]?|[_/]", name)))


def _heading_lines(column: Column) -> list[str]:
    if column.model:
        pieces = re.findall(r".{1,13}$|.{3,11}[-_/ ]|[^-_/ ]{1,16}(?:[-_/ ]|$)|.{12}", column.model.short)
        return [piece.strip() for piece in pieces]
    return column.heading.split(" ", 1) if column.kind == "number" and len(column.heading) > 12 else [column.heading]


def _width(column: Column, cells: Sequence[Cell], font: str) -> float:
    large = (
        text_width(as_printed(text), FONTS[font])
        for text in (*_heading_lines(column), *(cell.text + "†" * bool(cell.model) for cell in cells))
    )
    return max([*large, *(text_width(cell.interval, SCRIPT) for cell in cells)]) + COLUMN_GAP


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(column: Column) -> str:
    lines = [escape(line) for line in _heading_lines(column)]
    stacked = r"\strut\\".join(lines)
    return rf"\shortstack[r]{{{stacked}\strut}}" if len(lines) > 1 else stacked


def _value(cell: Cell) -> str:
    """Format a cell. The dagger takes no width, so that the digits of a column line up."""
    text = escape(cell.text).replace(r" $\pm$ ", r"\,$\pm$\,")
    return rf"\textbf{{{text}}}" if cell.strong else text + r"\rlap{$^\dagger$}" * cell.is_tied
