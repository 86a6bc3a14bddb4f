"""Lists the output formats by file extension."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from reportgen import export
from reportgen.content.blocks import Report
from reportgen.content.report import choose_sections
from reportgen.core.evaluation import Evaluation
from reportgen.core.suite import Suite
from reportgen.options import Options
from reportgen.records import Record
from reportgen.render import bibtex, junit, latex, markdown, packing, page, paper
from reportgen.render.typesetting import load_weasyprint


class Output(Record):
    """A file to write, and the results that it is made from."""

    path: Path
    options: Options
    result: Evaluation | Suite
    report: Callable[[], Report]  # Built on demand, because JSON and CSV do not need it.


def _json(output: Output) -> str:
    return json.dumps(export.to_dict(output.result, output.options.facts), allow_nan=False, ensure_ascii=False) + "\n"


def _latex(output: Output) -> str:
    """Return the Methods text if that is the only section asked for, and otherwise the tables."""
    if choose_sections(output.options.sections) == ["methods"]:
        return latex.render_methods(output.report())
    return latex.render(output.report(), output.path.stem, output.options.title)


class Format(NamedTuple):
    """How to produce the files of one format."""

    write: Callable[[Output], str | bytes]
    prepare: Callable[[], object] = lambda: None  # Runs before scoring, to fail early or to start slow work.
    shows_report: bool = False  # The file holds only what the report shows, so other numbers are not computed.


FORMATS = {
    ".html": Format(lambda output: page.render(output.report()), packing.pack_plotly, shows_report=True),
    ".pdf": Format(
        lambda output: paper.render(output.report(), output.options.paper), load_weasyprint, shows_report=True
    ),
    ".json": Format(_json),
    ".md": Format(lambda output: markdown.render(output.report()), shows_report=True),
    ".tex": Format(_latex, shows_report=True),
    ".bib": Format(lambda output: bibtex.render(output.report()), shows_report=True),
    ".csv": Format(lambda output: export.to_csv(output.result)),
    ".xml": Format(lambda output: junit.render(output.report()), shows_report=True),
}
