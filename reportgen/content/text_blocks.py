"""The blocks of a report that hold text, and the names of models and classes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reportgen.records import Record


class Name(Record):
    """The name of a model or a class, in three lengths. Each is unique among the names of that length."""

    id: int  # A class's index, or the number that selects a model's style, which need not be its rank.
    whole: str
    short: str  # For a sentence.
    label: str  # For an axis or a menu.

    def __str__(self) -> str:
        return self.short


class Text(Record):
    text: str
    style: Literal["lead", "note", "code"] = "lead"
    models: Sequence[Name] = ()  # The page hides the text when all of these models are hidden.


class Prose(Record):
    """Markdown that the user wrote."""

    markdown: str


class Reference(NamedTuple):
    """A work that a report can cite."""

    key: str
    authors: tuple[str, ...]  # Each as "Family name, initials".
    year: int
    title: str
    source: str  # The journal, the proceedings, a book's publisher, or a note on an unpublished work.
    volume: str = ""
    pages: str = ""
    number: str = ""  # Of the issue, where the volume and pages do not identify an article.
    edition: str = ""
    kind: Literal["article", "inproceedings", "book", "unpublished"] = "article"

    @property
    def label(self) -> str:
        names = [author.partition(",")[0] for author in self.authors]
        return f"{' and '.join(names) if len(names) < 3 else f'{names[0]} et al.'} {self.year}"

    @property
    def text(self) -> str:
        title = self.title + f", {self.edition} edition" * bool(self.edition) + "." * (not self.title.endswith("?"))
        place = ", ".join(filter(None, [self.source, self.volume + f"({self.number})" * bool(self.number), self.pages]))
        return f"{', '.join(self.authors)} ({self.year}). {title} {place}."


class Citation(NamedTuple):
    works: tuple[Reference, ...]

    def __str__(self) -> str:
        return f" ({'; '.join(work.label for work in self.works)})"


class Paragraph(Record):
    """Running text that can cite published works."""

    parts: Sequence[str | Citation]

    @property
    def text(self) -> str:
        return "".join(map(str, self.parts))


class References(Record):
    works: Sequence[Reference]


class ItemSet(NamedTuple):
    """The items that meet all of some conditions, which templates/js/items/conditions.js defines."""

    conditions: Sequence[Sequence[str | int]]
    total: int | None  # How many such items the test set has, if that is known.


class Link(NamedTuple):
    """Text that opens a list of items when it is clicked on the page."""

    text: str
    items: ItemSet | None


class Sentence(Record):
    parts: Sequence[str | Link]
    style: Literal["lead", "detail", "finding"] = "lead"

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)


class Verdict(Record):
    headline: str
    detail: str
    further: str = ""  # A second paragraph, on a different question.


class Notice(Record):
    severity: Literal["note", "warning", "failure", "success"]
    title: str
    text: str
    fix: str = ""  # Advice for whoever ran the command. The PDF leaves it out.
    models: Sequence[Name] = ()

    @property
    def with_fix(self) -> str:
        return f"{self.text} {self.fix}".rstrip()


class GateTestCase(NamedTuple):
    """The result of one gate rule for one model, as a test runner would list it."""

    subject: str
    rule: str
    passed: bool
    text: str


class TextSegment(NamedTuple):
    """Some words of a sentence, which are an entity if they have a label."""

    text: str
    label: str = ""
    is_focus: bool = False  # The sentence is shown because of this entity.


class MarkedSentence(NamedTuple):
    kind: str
    name: str
    true: Sequence[TextSegment]
    predicted: Sequence[TextSegment]


class MarkedSentences(Record):
    caption: str
    sentences: Sequence[MarkedSentence]
