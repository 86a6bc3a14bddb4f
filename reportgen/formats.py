"""The formats that a scorecard is written in, by extension."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reportgen import export
from reportgen.content.blocks import Report
from reportgen.core.evaluation import Evaluation
from reportgen.core.suite import Suite
from reportgen.options import Options
from reportgen.render import junit, latex, markdown, page, paper


@dataclass(frozen=True)
class Output:
    """A file to write, and what it can be made from."""

    path: Path
    options: Options
    result: Evaluation | Suite
    report: Callable[[], Report]  # Formats of numbers alone need none.


def _json(output: Output) -> str:
    return json.dumps(export.to_dict(output.result, output.options.facts), allow_nan=False, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Output], str | bytes]] = {
    ".html": lambda output: page.render(output.report()),
    ".pdf": lambda output: paper.render(output.report(), output.options.paper),
    ".json": _json,
    ".md": lambda output: markdown.render(output.report()),
    ".tex": lambda output: latex.render(output.report(), output.path.stem, output.options.title),
    ".csv": lambda output: export.to_csv(output.result),
    ".xml": lambda output: junit.render(output.report()),
}
