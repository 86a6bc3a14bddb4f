"""The leaderboard as a table that needs only booktabs."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from reportgen.content.blocks import Cell, Column, Report, Row, Table
from reportgen.render.fitting import DENSE_ROWS, column_groups
from reportgen.render.plain import ranking_column, text_columns
from reportgen.render.style import text_width
from reportgen.wording import printable

NAMED = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "textasciigrave", "…": "ldots",
}  # fmt: skip
GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi _ "
    "pi rho varsigma sigma tau upsilon phi chi psi omega"
)
SYMBOLS = {"−": "-", "≥": r"\geq", "≤": r"\leq", "≈": r"\approx", "→": r"\to", "Δ": r"\Delta", "ο": "o"}
ESCAPES = str.maketrans(
    {chr(ord("α") + at): f"$\\{name}$" for at, name in enumerate(GREEK.split())}
    | {character: f"${command}$" for character, command in SYMBOLS.items()}
    | {character: f"\\{name}{{}}" for character, name in NAMED.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}", "–": "--"}
)
NAME_WIDTH, COLUMN_GAP = 150, 6  # In points.
LINE_WIDTH = 345 + COLUMN_GAP  # Of a one-column article. The last column has no gap after it.
PAGE_LINES, HEAD_LINES = 45, 4  # Of small text on its page, and of those what a tabular's heading takes.
FONTS = {"small": 8.2, "footnotesize": 7.55}  # The sizes at which `text_width` covers Computer Modern's,
SCRIPT = 6.9  # and its \scriptsize.


def escape(text: str) -> str:
    return "{}".join(part.translate(ESCAPES) for part in re.split("(?<=-)(?=-)|(?<=')(?=')", printable(text)))


def render(report: Report) -> str:
    """A wide table is set smaller, or else goes on in a second tabular. A long one goes on in a second float."""
    table = report.leaderboard
    columns = _columns(table)
    font = min(FONTS, key=lambda font: len(_groups(columns, font)))
    groups, wraps = _groups(columns, font), _width(*columns[0], font) > NAME_WIDTH + COLUMN_GAP
    lines = max(math.ceil(text_width(cell.text, FONTS[font]) / (0.8 * NAME_WIDTH)) for cell in columns[0][1])
    lines = lines if wraps else 1
    lines += any(cell.interval for _, cells in columns for cell in cells)
    each = max(1, (PAGE_LINES // len(groups) - HEAD_LINES) // lines)
    caption = escape(table.caption) + " The best value is in bold." * (len(report.models) > 1)
    caption += r" $\dagger$: cannot be separated from the leader." * any(row.is_tied for row in table.rows)
    output = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, len(table.rows), each):
        rows = dict(list(enumerate(table.rows))[start : start + each])
        tabulars = ("\n".join(_tabular([columns[at] for at in group], rows, wraps=wraps)) for group in groups)
        output += [r"\begin{table*}[tp]", rf"\centering\{font}\setlength{{\tabcolsep}}{{3pt}}"]
        output += (
            [r"\caption{Table~\ref{tab:scorecard}, continued.}"]
            if start
            else [rf"\caption{{{caption}}}", r"\label{tab:scorecard}"]
        )
        output += [r"\smallskip", "\n\\par\\medskip\n".join(tabulars), r"\end{table*}"]
    return "\n".join([*output, ""])


def _columns(table: Table) -> list[tuple[Column, list[Cell]]]:
    """The names and the numbers. Of many models, only the ranking metric keeps its interval, on the same line."""
    columns = [(column, cells) for column, cells in text_columns(table) if column.kind != "text"][1:]
    if len(table.rows) <= DENSE_ROWS:
        return columns
    ranking = ranking_column(table)
    dense = []
    for column, cells in columns:
        bare = [cell._replace(interval="") for cell in cells]
        dense += [(column, bare), *[(Column("Interval"), [Cell(c.interval) for c in cells])] * (column is ranking)]
    return dense


def _groups(columns: Sequence[tuple[Column, Sequence[Cell]]], font: str) -> list[list[int]]:
    """The columns of each tabular, in this font."""
    name, *rest = (_width(column, cells, font) for column, cells in columns)
    return column_groups([column for column, _ in columns], [min(name, NAME_WIDTH + COLUMN_GAP), *rest], LINE_WIDTH)


def _tabular(
    columns: Sequence[tuple[Column, Sequence[Cell]]], rows: Mapping[int, Row], *, wraps: bool
) -> Iterator[str]:
    """`rows` go by their places in the columns. `wraps` says that names take several lines."""
    alignment = (f"p{{{NAME_WIDTH}pt}}" if wraps else "l") + "r" * (len(columns) - 1)
    yield from (rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule")
    yield from (_row([_heading(column) for column, _ in columns]), r"\midrule")
    for at, row in rows.items():
        name, *cells = (own[at] for _, own in columns)
        label = rf"\raggedright {_breakable(name.text)}" if wraps else escape(name.text)
        if row.is_reference and not any(cell.text for cell in cells):
            continue
        yield r"\midrule " * row.is_reference + _row([label + r"$^\dagger$" * row.is_tied, *map(_value, cells)])
        if any(cell.interval for cell in cells):
            texts = (name.aside, *(cell.interval for cell in cells))
            yield _row([rf"{{\scriptsize {escape(text)}}}" if text else "" for text in texts])
    yield from (r"\bottomrule", r"\end{tabular}")


def _breakable(name: str) -> str:
    """A name that can break after its underscores and slashes, and within any long word."""
    return r"\allowbreak{}".join(map(escape, re.findall(r"[^_/]{1,12}[_/]?|[_/]", name)))


def _heading_lines(column: Column) -> list[str]:
    return column.heading.split(" ", 1) if column.kind == "number" and len(column.heading) > 12 else [column.heading]


def _width(column: Column, cells: Sequence[Cell], font: str) -> float:
    large = (
        text_width(text, FONTS[font])
        for text in (*_heading_lines(column), *(cell.text + "†" * bool(cell.model) for cell in cells))
    )
    return max([*large, *(text_width(cell.interval, SCRIPT) for cell in cells)]) + COLUMN_GAP


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(column: Column) -> str:
    first, *rest = map(escape, _heading_lines(column))
    return rf"\shortstack[r]{{{first}\strut\\{rest[0]}\strut}}" if rest else first


def _value(cell: Cell) -> str:
    return rf"\textbf{{{escape(cell.text)}}}" if cell.strong else escape(cell.text)
