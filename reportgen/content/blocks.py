"""A report, its sections, and the blocks that arrange other blocks. `Block` lists all that a section can hold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

from reportgen.content.figure_blocks import Figure, Gallery, SentenceMatrix
from reportgen.content.table_blocks import Table
from reportgen.content.text_blocks import (
    Citation,
    GateTestCase,
    MarkedSentences,
    Name,
    Notice,
    Paragraph,
    Prose,
    Reference,
    References,
    Sentence,
    Text,
    Verdict,
)
from reportgen.records import Record, field


class Beside(Record):
    """Columns of blocks, side by side."""

    columns: Sequence[Sequence["Block"]]
    shares: Sequence[float]  # Each column's share of the width.


class View(Record):
    blocks: Sequence["Block"]
    title: str = ""
    models: Sequence[Name] = ()
    class_id: int | None = None
    is_tied: bool = False  # Its two models are not significantly different.


class Views(Record):
    """Alternative views, of which the page shows one. `follows` names the reader's choice that selects it.

    - `model`: the highlighted model's, or else that of the best one shown.
    - `pair`: that of the two models that are compared.
    - `leaders`: the first while none of their models is hidden, and else that of the best one shown and its rival:
      the baseline, or a model that it is tied with, or the next best. With a baseline it follows the highlighted model.
    - `class`: the chosen class's, or else the first.
    - `tab`: the one whose title was chosen. Groups with the same label share the choice.
    """

    follows: Literal["model", "pair", "leaders", "class", "tab"]
    views: Sequence[View]
    label: str = ""  # The label of its menu. Without a label there is no menu.
    otherwise: str = ""  # What to say where the reader's choice has no view.
    on_paper: int = 1  # How many views the PDF prints.


class Explorer(Record):
    """Static blocks, and the data from which the page's scripts build an interactive replacement."""

    kind: Literal["confusion", "thresholds", "shared-mistakes"]
    blocks: Sequence["Block"]
    data: dict[str, Any]


class Collapsible(Record):
    """Blocks that the page hides until the reader expands them."""

    summary: str
    blocks: Sequence["Block"]


class PageOnly(Record):
    """Blocks that the PDF leaves out."""

    blocks: Sequence["Block"]


class UnbrokenGroup(Record):
    """A heading and blocks that the PDF keeps on one page."""

    title: str
    blocks: Sequence["Block"]


Block = (
    UnbrokenGroup
    | Text
    | Prose
    | Paragraph
    | References
    | Sentence
    | Verdict
    | Notice
    | Table
    | Figure
    | Gallery
    | Beside
    | Views
    | Explorer
    | Collapsible
    | PageOnly
    | MarkedSentences
    | SentenceMatrix
)


class Section(Record):
    title: str
    blocks: Sequence[Block]
    summary: str = ""  # If given, the section is in the appendix, and the page collapses it to this line.
    is_on_page: bool = True
    is_on_paper: bool = True

    @property
    def key(self) -> str:
        return self.title.partition(" (")[0].lower().replace(" ", "-")


class Report(Record):
    title: str
    summary: str
    test_set: str
    models: Sequence[Name]  # The model that the report is about comes first.
    baseline: Name | None
    classes: Sequence[Name]
    verdict: Verdict
    gate: Sequence[Notice]
    test_cases: Sequence[GateTestCase]  # The gate's results, for JUnit.
    findings: Sequence[Notice]
    pointers: Sequence[str]  # Where to look, for the terminal and Markdown: losses, and found slices.
    leaderboard: Table
    decisions: Table | None  # The counts and costs of the predictions, if a threshold or a cost was given.
    trend: Table | None
    further_tables: Sequence[Table]  # For Markdown and LaTeX: by each column's slices, or a suite's other metrics.
    opening: Sequence[Block]  # The gate, the verdict and the findings, as the page and the PDF have them.
    sections: Sequence[Section]
    advice: str  # Which outputs to save to get more sections.
    generator: str
    methods: Sequence[Paragraph]  # For LaTeX and BibTeX, whichever sections were chosen.
    in_sample: Table | None = None  # In-sample and cross-fitted values, for the terminal. Also in `further_tables`.
    about: str = ""  # The user's own Markdown, which follows the verdict.
    item_noun: tuple[str, str] = ("item", "items")
    caveat: str = ""  # What a table that is published without the findings must still say about its tests.
    # Only the page needs the items that it lists, and the reports of a suite's data sets.
    items: Callable[[], dict[str, Any] | None] = lambda: None
    datasets: Mapping[str, Callable[[], "Report"]] = field(default_factory=dict)


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield every block, at any depth. Of the views by class, which can number hundreds, only the first is visited."""
    for block in blocks:
        yield block
        if isinstance(block, Beside):
            yield from walk([inner for column in block.columns for inner in column])
        elif isinstance(block, Views):
            views = block.views[:1] if block.follows == "class" else block.views
            yield from walk([inner for view in views for inner in view.blocks])
        elif isinstance(block, SentenceMatrix):
            yield block.figure
        elif isinstance(block, Explorer | Collapsible | PageOnly | UnbrokenGroup):
            yield from walk(block.blocks)


def works_cited(blocks: Sequence[Block]) -> list[Reference]:
    """Return the works that some paragraphs cite, in alphabetical order."""
    parts = (part for block in blocks if isinstance(block, Paragraph) for part in block.parts)
    return sorted({work for part in parts if isinstance(part, Citation) for work in part.works})
