"""The leaderboard as a table that needs only booktabs."""

import re

from reportgen.content.blocks import Cell, Report
from reportgen.render.plain import text_columns
from reportgen.wording import printable

NAMED = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "textasciigrave", "…": "ldots",
}  # fmt: skip
GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi _ "
    "pi rho varsigma sigma tau upsilon phi chi psi omega"
)
SYMBOLS = {"−": "-", "≥": r"\geq", "≤": r"\leq", "≈": r"\approx", "Δ": r"\Delta", "ο": "o"}
ESCAPES = str.maketrans(
    {chr(ord("α") + at): f"$\\{name}$" for at, name in enumerate(GREEK.split())}
    | {character: f"${command}$" for character, command in SYMBOLS.items()}
    | {character: f"\\{name}{{}}" for character, name in NAMED.items()}
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}", "–": "--"}
)
LONG_NAME = 28


def escape(text: str) -> str:
    return "{}".join(part.translate(ESCAPES) for part in re.split("(?<=-)(?=-)|(?<=')(?=')", printable(text)))


def render(report: Report) -> str:
    table = report.leaderboard
    is_tied = [at > 0 and any(cell.badge for cell in row.cells) for at, row in enumerate(table.rows)]
    columns = [(column, cells) for column, cells in text_columns(table) if column.kind != "text"][1:]
    is_long = max(len(cell.text) for cell in columns[0][1]) > LONG_NAME
    lines = [r"\toprule", _row([_heading(column.title, column.kind) for column, _ in columns]), r"\midrule"]
    for at, row in enumerate(table.rows):
        name, *cells = (own[at] for _, own in columns)
        label = escape(name.text).replace(r"\_", r"\_\allowbreak{}") if is_long else escape(name.text)
        lines += [r"\midrule"] * row.quiet + [_row([label + r"$^\dagger$" * is_tied[at], *map(_value, cells)])]
        if any(cell.interval for cell in cells):
            lines.append(
                _row(
                    [
                        rf"{{\scriptsize {escape(text)}}}" if text else ""
                        for text in (name.aside, *(c.interval for c in cells))
                    ]
                )
            )
    caption = escape(table.caption) + " The best value is in bold." * (len(report.models) > 1)
    caption += r" $\dagger$: cannot be separated from the leader." * any(is_tied)
    alignment = (r"p{0.3\linewidth}" if is_long else "l") + "r" * (len(columns) - 1)
    head = [r"% Needs \usepackage{booktabs}.", r"\begin{table*}[t]", r"\centering\small\setlength{\tabcolsep}{4pt}"]
    head += [rf"\caption{{{caption}}}", r"\label{tab:scorecard}", rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}"]
    return "\n".join([*head, *lines, r"\bottomrule", r"\end{tabular}", r"\end{table*}", ""])


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(title: str, kind: str) -> str:
    first, _, rest = title.partition(" ")
    return (
        rf"\shortstack[r]{{{escape(first)}\strut\\{escape(rest)}\strut}}"
        if len(title) > 12 and rest and kind == "number"
        else escape(title)
    )


def _value(cell: Cell) -> str:
    return rf"\textbf{{{escape(cell.text)}}}" if cell.strong else escape(cell.text)
