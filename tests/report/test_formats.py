import csv
import shutil
import subprocess

import plotly.graph_objects as go
import pytest
from markdown_it import MarkdownIt

from reportgen.content.abbreviation import abbreviations
from reportgen.content.blocks import Figure, walk
from reportgen.content.numbers import percent
from reportgen.render.plotly import specify


@pytest.mark.parametrize(
    ("share", "items", "text"),
    [
        (0.97114, 2000, "97.11"),
        (0.97114, 1999, "97.1"),
        (0.99999, 5000, "99.999"),
        (1, 10, "100.0"),
        (0.0002, 10, "0.02"),
    ],
)
def test_rounding_shows_0_or_100_only_when_true(share, items, text):
    assert percent(share, items) == text


def test_abbreviations_keep_what_tells_names_apart():
    names = [f"{'x' * 30}_lr{rate}_{'y' * 30}" for rate in ("0.1", "0.3")]
    first, second = abbreviations([*names, "short"]).values()
    assert "lr0.1" in first and "lr0.3" in second and len(first) <= 32


@pytest.mark.parametrize("name", ["digits", "protocol"])
def test_chart_specifications_fit_the_schema_of_plotly(request, name):
    report = request.getfixturevalue(name)._report
    blocks = walk([block for section in report.sections for block in section.blocks])
    charts = [chart for block in blocks if isinstance(block, Figure) for chart in block.charts]
    assert len(charts) > 8
    assert all(go.Figure(specify(chart, report.models, 400, 12)).data for chart in charts)


def test_markdown_keeps_names_as_text(awkward, folder):
    awkward.write("r.md")
    tokens = MarkdownIt("commonmark").enable("table").parse((folder / "r.md").read_text())
    texts = [
        "".join(child.content for child in token.children if child.type == "text") for token in tokens if token.children
    ]
    assert {"<u>T</u> {{7*7}}", *(model["name"] for model in awkward.to_dict()["models"])} <= {
        t.replace("\u2060", "") for t in texts
    }
    assert sum(token.type == "tr_open" for token in tokens) == 4


def test_latex_marks_the_best_and_the_ties(awkward, folder):
    awkward.write("r.tex")
    text, best = (folder / "r.tex").read_text(), awkward.to_dict()["models"][0]["metrics"]["accuracy"]
    assert (
        rf"\textbf{{{100 * best['value']:.1f}}}" in text
        and f"{100 * best['low']:.1f}--{100 * best['high']:.1f}" in text
    )
    assert r"$^\dagger$" in text and r"=SUM(A1)\_$\alpha$" in text and "<i>" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("name", ["awkward", "crowd", "protocol"])
def test_latex_compiles(request, folder, name):
    request.getfixturevalue(name).write("table.tex")
    (folder / "a.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}x\input{table}\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "a.tex"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_csv_is_tidy_and_holds_no_formula(awkward, folder):
    awkward.write("r.csv")
    rows = list(csv.DictReader((folder / "r.csv").read_text().splitlines()))
    model = next(model for model in awkward.to_dict()["models"] if model["name"].startswith("="))
    (row,) = (row for row in rows if (row["model"], row["class"], row["metric"]) == ("'=SUM(A1)_α", "$x$", "recall"))
    assert float(row["value"]) == model["per_class"][2]["recall"]["value"]
