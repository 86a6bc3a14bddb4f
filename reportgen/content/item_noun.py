"""Replacing the word "item" throughout a finished report, for `--item-noun`."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from reportgen.content.blocks import Report
from reportgen.content.context import BaseContext
from reportgen.content.figure_blocks import Card, SentenceMatrix
from reportgen.content.text_blocks import ItemSet, MarkedSentences, Name, Prose, Reference
from reportgen.core.suite import Suite
from reportgen.records import Record, asdict, replace

ITEM = r"(?<![\w-])(?P<article>[Aa]n )?(?P<noun>[Ii]tem)(?P<plural>s)?(?!\w)"
VERBATIM = Name, Card, Prose, MarkedSentences, SentenceMatrix, ItemSet, Reference
KEYS = {"name", "dataset", "data", "about", "item_noun"}  # Fields that hold identifiers or the user's text.


def with_item_noun(report: Report, context: BaseContext) -> Report:
    """Return the report with the user's noun. The user's own names and texts keep the word, if they have it."""
    singular, plural = noun = context.presentation.item_noun
    if noun == report.item_noun:
        return report
    kept = sorted({name for name in _users_names(context) if re.search(ITEM, name)}, key=len, reverse=True)
    pattern = re.compile("|".join([*(rf"(?<!\w){re.escape(name)}(?!\w)" for name in kept), ITEM]))

    def substitute(match: re.Match[str]) -> str:
        if not match["noun"]:
            return match[0]
        word = plural if match["plural"] else singular
        word = word[0].upper() + word[1:] if match["noun"] == "Item" else word
        article = match["article"] or ""
        return (article if word[0].lower() in "aeio" or not article else f"{article[0]} ") + word

    reworded: Report = _reworded(report, lambda text: pattern.sub(substitute, text))
    return replace(reworded, item_noun=noun)


def _users_names(context: BaseContext) -> Iterator[str]:
    result, presentation = context.result, context.presentation
    yield from (presentation.title or "", presentation.command or "", *context.names)
    yield from (str(part) for facts in presentation.facts.values() for pair in facts.items() for part in pair)
    for name, dataset in result.datasets.items() if isinstance(result, Suite) else [("", result)]:
        yield from (name, dataset.test_set.name, *dataset.test_set.classes)
        yield from (text for part in dataset.slices for text in (part.column, part.value))
        yield from (text for reading in dataset.readings for text in (reading.source, *reading.columns))
        yield from (text for model in dataset.models if model.answers for text, _ in model.answers.incorrect)


def _reworded(value: Any, reword: Callable[[str], str]) -> Any:
    """Apply a function to every string in some blocks."""
    if isinstance(value, str):
        return reword(value)
    if isinstance(value, VERBATIM):
        return value
    if isinstance(value, Record):
        members = asdict(value).items()
        return type(value)(**{name: member if name in KEYS else _reworded(member, reword) for name, member in members})
    if hasattr(value, "_fields"):
        return value._replace(**{n: _reworded(getattr(value, n), reword) for n in value._fields if n not in KEYS})
    is_text = isinstance(value, list | tuple) and value and not isinstance(value[0], int | float)
    return type(value)(_reworded(member, reword) for member in value) if is_text else value
