"""Converts each sentence's tags from text to entity types, the true tagging and each run's tagging."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.study import Categorical, Items, Run, Tokens
from reportgen.core.tagging import Tagging, tag_code
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.build.run_context import RunContext
from reportgen.inputs.build.run_rows import RunRows
from reportgen.inputs.spans.sentences import INNER_SPACE, without_padding
from reportgen.inputs.spans.tags import EXPECTED, PADDING, TAG, TYPED_TAG
from reportgen.inputs.values.classes import Classes
from reportgen.inputs.values.labels import coded
from reportgen.records import replace
from reportgen.wording import counted, natural_order, quoted

UNTYPED = "entity"  # The type of the bare tags B and I.


def _type_of(tag: str) -> str:
    return tag[2:].replace(INNER_SPACE, " ") or UNTYPED


def _lengths(sentences: Categorical) -> Array:
    lengths: Array = np.array([name.count(" ") + bool(name) for name in sentences.names])[sentences.codes]
    return lengths


def _predicted(rows: RunRows, reference: RunRows) -> Categorical:
    """Return a run's predicted tags, without those of tokens that the truth marks as padding."""
    sentences, padding = rows.predicted, reference.table.layout.padding
    assert sentences is not None
    if rows.table.layout.padding or padding is None or len(rows) != len(reference):
        return sentences
    lists = pl.Series(sentences.names, dtype=pl.String).str.split(" ").gather(sentences.codes)
    return coded(without_padding(lists, reference.column(padding)).list.join(" "))


def entity_types(splits: Sequence[Sequence[RunRows]]) -> Classes:
    """Return every entity type that is true or predicted. In each split, the rows with the truth come first."""
    columns: list[Categorical | None] = [reference.truth for reference, *_ in splits]
    columns += [_predicted(rows, reference) for reference, *row_sets in splits for rows in row_sets]
    tags = {tag for column in columns if column for tag in _split_tags(column.used()).unique()}
    return Classes(sorted({_type_of(tag) for tag in tags if tag != "O" and TAG.match(tag)}, key=natural_order))


def _split_tags(sentences: Sequence[str]) -> pl.Series:
    return pl.Series(list(filter(None, sentences)), dtype=pl.String).str.split(" ").explode()


def _tagging(sentences: Categorical, rows: RunRows, types: Classes) -> Tagging:
    """Encode the tags of each distinct sentence once, or raise an error at the first invalid tag."""
    index, tags = {name: k for k, name in enumerate(types.names)}, _split_tags(sentences.names)
    names = tags.unique()
    codes = np.array([tag_code(t[0], index.get(_type_of(t), 0)) if TAG.match(t) else -1 for t in names], np.int32)
    lengths = _lengths(Categorical(np.arange(len(sentences.names)), sentences.names))
    tagging = Tagging(codes[tags.cast(pl.Enum(names)).to_physical().to_numpy()], lengths).take(sentences.codes)
    for token in np.flatnonzero(tagging.tags < 0)[:1]:
        item = int(tagging.sentence_of(token))
        position = int(token - tagging.offsets[item])
        tag = sentences.names[sentences.codes[item]].split(" ")[position].replace(INNER_SPACE, " ")
        problem = f"the tag {tag!r} has an unknown prefix. {EXPECTED}"
        if tag in ("?", "-1", PADDING):
            problem = "the token has no tag, or its scores are not numbers. Give every labelled token a tag."
        elif TYPED_TAG.match(tag):
            problem = f"the tag {tag!r} contains a control character. Remove that character."
        elif tag.isdigit():
            problem = f"the index {tag} is not among the tags. Name every tag with --classes."
        raise InputError(f"{_token_place(rows, item, position)}: {problem}")
    return tagging


def _token_place(rows: RunRows, item: int, position: int) -> str:
    if rows.table.layout.has_token_lines and not rows.table.layout.padding:
        return rows.table.place(rows.row(item), position)
    return f"{rows.place(item)}, token {position + 1:,}"


def check_sentences(reference: RunRows, rows: RunRows) -> None:
    """Raise an error at the first sentence whose length differs from the truth's, or where either file ends early."""
    if reference.truth is None:
        return
    true, predicted = _lengths(reference.truth), _lengths(_predicted(rows, reference))
    shared = min(len(true), len(predicted))
    is_comparable = len(true) == len(predicted) or not reference.table.layout.padding or rows.table.layout.padding
    for item in np.flatnonzero(true[:shared] != predicted[:shared])[: int(bool(is_comparable))].tolist():
        is_end = item == len(predicted) - 1 and predicted[item] < true[item]
        fix = "If the file is truncated, save it again." if is_end else "Give each token exactly one predicted tag."
        raise InputError(
            f"{rows.place(item)}: the sentence that starts here has {counted(int(predicted[item]), 'predicted tag')}, "
            f"but {counted(int(true[item]), 'true tag')} ({reference.place(item)}). {fix}"
        )
    if len(true) != len(predicted):
        short, lengths, long = (rows, predicted, reference) if len(predicted) < len(true) else (reference, true, rows)
        raise InputError(
            f"{_token_place(short, shared - 1, int(lengths[-1]) - 1)}: the file ends after "
            f"{counted(shared, 'sentence')}, but {long.source} has {len(long):,}. If the file is truncated, save it "
            "again."
        )


def with_true_tags(items: Items, reference: RunRows, types: Classes) -> Items:
    limits.check(len(items) * len(types), limits.LABEL_CELLS, "sentences times entity types", reference.source)
    tagging = _tagging(items.given, reference, types)
    if not len(tagging.entities.start):
        raise InputError(
            f"{reference.source}: every true tag is O, so there is no entity to find. Check the true tags."
        )
    return replace(items, truth=tagging.type_counts(len(types)), tagging=tagging)


def tagged_run(context: RunContext, items: Items, row_sets: Sequence[RunRows]) -> Run:
    """Return the run of some rows. The first of the `row_sets` holds the truth."""
    rows, reference, types = context.rows, row_sets[0], context.setup.classes
    check_sentences(reference, rows)
    sentences = _predicted(rows, reference)
    tagging, truth = _tagging(sentences, rows, types), items.tagging
    assert truth is not None
    true, predicted = ([types.names[k] for k in np.unique(side.entities.type)] for side in (truth, tagging))
    if predicted and set(true).isdisjoint(predicted) and context.options.task == "auto":
        raise InputError(
            f"{rows.source}: the predicted types {quoted(predicted)} and the true types {quoted(true)} have none in "
            "common. Use the same names in both, or name the columns with --column. To score the file as it is, "
            "add --task spans."
        )
    if (strays := _stray_tags(tagging)) and (_marks_starts(truth) or _marks_starts(tagging)):
        context.find("invalid-transitions", tags=strays)
    context.findings.extend(_token_findings(rows, row_sets))
    return Run(rows.model, answers=sentences, tagging=tagging, pairing=rows.pairing)


def _stray_tags(tagging: Tagging) -> int:
    return int(tagging.has_prefix(tagging.entities.start, "IEL").sum())


def _marks_starts(tagging: Tagging) -> bool:
    """Return whether the scheme marks the start of every entity. IOB1 does so only after a neighbour, and IOE never."""
    entities = tagging.entities
    return bool(tagging.has_prefix(entities.start[~np.isin(entities.start, entities.stop)], "BSU").any())


def _token_lists(rows: RunRows) -> pl.Series | None:
    name = rows.table.layout.tokens
    if name is None or name not in rows.table.columns or rows.pairing:
        return None
    return rows.column(name).cast(pl.List(pl.String))


def _token_findings(rows: RunRows, row_sets: Sequence[RunRows]) -> list[Finding]:
    expected, actual = _token_lists(row_sets[0]), None if rows.file is row_sets[0].file else _token_lists(rows)
    if expected is None or actual is None or not expected.list.len().equals(actual.list.len()):
        return []
    true = expected.explode()
    if not (differing := int(true.ne_missing(actual.explode()).sum())):
        return []
    return [Finding("tokens-differ", rows.model, {"differing": differing, "tokens": len(true)})]


def tokens_of(row_sets: Sequence[RunRows]) -> Tokens | None:
    """Return the sentences' words, from the first file that has them."""
    lists = next((found for rows in row_sets if (found := _token_lists(rows)) is not None), None)
    if lists is None:
        return None
    return lambda items: [[token or "" for token in tokens or ()] for tokens in lists.gather(items).to_list()]
