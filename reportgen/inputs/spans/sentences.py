"""Finds the tags in a data set's tables, and joins each sentence's tags into one value.

A sentence is then an item with one true and one predicted value, so ids, runs, folds, splits and slices are read as for
any other task.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import AmbiguousInputError, with_option, with_role
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.roles import has_keyword, named_for, names_a_model, names_the_truth
from reportgen.inputs.spans.tags import (
    EXPECTED,
    PADDING,
    TRUTH_NAMES,
    TYPED_TAG,
    are_joined_tags,
    are_tags,
    repeat_outside,
    split_tags,
    tag_names,
    token_column,
)
from reportgen.inputs.spans.token_rows import grouped_by_sentence
from reportgen.inputs.table import Conventions, InputTable
from reportgen.inputs.values.cells import as_lists, has_fractions, holds_lists_of_lists, holds_only_numbers
from reportgen.inputs.values.names import key, matching
from reportgen.records import replace

INNER_SPACE = "\u00a0"  # Stands for a space within a tag, since spaces separate a sentence's tags.
PADDING_COLUMN = "{padding}"
SAMPLE_SENTENCES = 200


def as_sentences(
    results: Sequence[InputTable], truths: Sequence[InputTable], options: ReadOptions, declared: Sequence[str] | None
) -> tuple[Sequence[InputTable], Sequence[InputTable]]:
    """Return the tables with a row per sentence if the task is sequence labelling, and otherwise unchanged."""
    tables, names = [*results, *truths], tag_names(declared)
    if options.task not in ("auto", "spans"):
        for table in (table for table in tables if table.layout.has_token_lines):
            raise InputError(f"{table.source} is a CoNLL file, which is scored by spans. Remove --task {options.task}.")
        return results, truths
    tables = [_with_tags_split(table, options) for table in tables]
    if options.task == "auto" and not any(_has_tags(table, names) for table in tables):
        return results, truths
    results, truths = tables[: len(results)], tables[len(results) :]
    if declared and not names:
        raise InputError(f"For sequence labelling, --classes lists the tags by index, including O. {EXPECTED}")
    if set(options.ignore_label) - {"", PADDING}:
        raise InputError("--ignore-label does not apply to tags. To ignore an entity type, replace its tags with O.")
    return (
        [_converted(table, options, names, is_truth=False, has_truth_file=bool(truths)) for table in results],
        [_converted(table, options, names, is_truth=True, has_truth_file=True) for table in truths],
    )


def _with_tags_split(table: InputTable, options: ReadOptions) -> InputTable:
    """Return the table with lists in place of the labels that are joined tags."""
    flagged = [name for role in ("truth", "predicted") for name in _flagged(table, options, role)]
    lists = {
        name: split_tags(column)
        for name, column in islice(table.columns.items(), limits.EXAMINED_COLUMNS)
        if isinstance(column, pl.Series)
        and (name in flagged or _is_label_name(table, name))
        and are_joined_tags(column.head(SAMPLE_SENTENCES))
    }
    return replace(table, columns={**table.columns, **lists}) if lists else table


def _is_label_name(table: InputTable, name: str) -> bool:
    is_named = named_for("truth", [name]) or named_for("predicted", [name]) or has_keyword("predicted", name)
    return bool(is_named or names_the_truth(name) or key(name) in (*TRUTH_NAMES, "logits") or len(table.columns) == 1)


def _has_tags(table: InputTable, declared: Sequence[str]) -> bool:
    if table.layout.is_graded or table.layout.class_order:
        return False
    labels = [name for name in list(table.columns)[: limits.EXAMINED_COLUMNS] if _is_label_name(table, name)]
    for name in labels or sorted(table.unnamed)[: limits.EXAMINED_COLUMNS]:
        is_typed = any("-" in tag for tag in (*declared, *tag_names(table.class_names.get(name))))
        if is_typed or (declared and not table.is_flat(name)):
            return True
        if isinstance(table.columns[name], pl.Series) and not holds_only_numbers(table.sample(name)):
            values, is_flat = _sample(table, name)
            if are_tags(values) and not (is_flat and "O" not in values.cast(pl.String)):
                return True
            if (lists := as_lists(table.sample(name))) is not None and repeat_outside(lists):
                return True
    return table.layout.has_token_lines


def _sample(table: InputTable, name: str) -> tuple[pl.Series, bool]:
    """Return some of a column's values or list members, and whether it has one value per row."""
    column = table.sample(name)
    lists = as_lists(column.head(SAMPLE_SENTENCES))
    values = column if lists is None else _members(lists)
    return values.str.strip_chars() if values.dtype == pl.String else values, lists is None


def _members(lists: pl.Series) -> pl.Series:
    return lists.filter(lists.list.len() > 0).explode()


def _tag_columns(table: InputTable, options: ReadOptions) -> list[str]:
    """Return the columns that hold tags, or that should according to a flag or their name."""
    flagged = [name for role in ("truth", "predicted") for name in _flagged(table, options, role)]
    found = []
    for name in list(table.columns)[: limits.EXAMINED_COLUMNS]:
        values = _sample(table, name)[0]
        is_outside = values.dtype == pl.String and values.is_in(list("BIO")).all() and "O" in values
        is_named = _is_label_name(table, name) and (values.dtype.is_nested() or not has_fractions(values))
        if name in flagged or is_named or is_outside or are_tags(values):
            found.append(name)
    return [name for name in found if not table.is_flat(name) or as_lists(table.sample(name)) is not None] or found


def _flagged(table: InputTable, options: ReadOptions, role: str) -> list[str]:
    return [name for pattern in options.named(role) if pattern for name in matching(pattern, table.columns)]


def _converted(
    table: InputTable, options: ReadOptions, declared: Sequence[str], *, is_truth: bool, has_truth_file: bool
) -> InputTable:
    tagged = _tag_columns(table, options)
    if table.layout.has_token_lines and table.unnamed:
        truth, predicted = _by_position(table, tagged, options, is_truth=is_truth, has_truth_file=has_truth_file)
    else:
        truth, predicted = _by_name(table, tagged, options, is_truth=is_truth, has_truth_file=has_truth_file)
    used = [*truth, *predicted]
    table.check_complete(used)
    if all(table.is_flat(name) and as_lists(table.sample(name)) is None for name in used):
        table = grouped_by_sentence(table, used, options)
    lists = {name: _tag_lists(table, name, declared) for name in used}
    text = token_column(list(table.columns)) or next(iter(table.columns)) * table.layout.has_token_lines
    is_text = text and text not in used and isinstance(table.columns[text], pl.Series)
    tokens = as_lists(table.series(text)) if is_text else None
    columns, padding = dict(table.columns), None
    if truth and (_members(lists[truth[0]]) == PADDING).any():
        padding = lists[truth[0]].list.eval(pl.element() == PADDING)
        tokens = None if tokens is None else without_padding(tokens, padding)
        columns[PADDING_COLUMN] = padding
    for name, tags in lists.items():
        columns[name] = (tags if padding is None else without_padding(tags, padding)).list.join(" ").alias(name)
    columns |= {} if tokens is None else {text: tokens}
    roles = {**table.layout.roles, "truth": truth, "predicted": predicted}
    layout = Conventions(
        producer=table.layout.producer or "tags",
        roles=roles,
        ignored=[*table.layout.ignored, *(n for n in columns if n in (*tagged, text) or _is_nested(columns[n]))],
        reasons=dict.fromkeys(("truth", "predicted"), "tags for each sentence") | {"id": "it names the sentence"},
        has_tags=True,
        has_token_lines=table.layout.has_token_lines,
        tokens=None if tokens is None else text,
        padding=None if padding is None else PADDING_COLUMN,
        test_train_ratio=table.layout.test_train_ratio,
    )
    return replace(table, columns=columns, layout=layout, class_names={}, guessed_headerless=False)


def _is_nested(column: object) -> bool:
    return column.dtype.is_nested() if isinstance(column, pl.Series) else not isinstance(column, int)


def _by_position(
    table: InputTable, tagged: Sequence[str], options: ReadOptions, *, is_truth: bool, has_truth_file: bool
) -> tuple[list[str], list[str]]:
    """Follow conlleval: the last column is the prediction, and the one before it is the truth."""
    names = [name for name in table.columns if name in table.unnamed]
    truth, predicted = _flagged(table, options, "truth"), _flagged(table, options, "predicted")
    if is_truth:
        if not truth and len(names) > 2 and names[-2] in tagged and _types(table, names[-2]) & _types(table, names[-1]):
            raise AmbiguousInputError(
                f"{table.source}: the last two columns both hold tags of the same types, so either could be the "
                "truth. Choose with --column truth=NAME.",
                *(with_role("truth", name) for name in names[-2:]),
            )
        return truth or names[-1:], []
    predicted = predicted or [name for name in names if name not in truth][-1:]
    if has_truth_file:
        return [], predicted
    truth = truth or [name for name in names if name not in predicted and name in tagged][-1:]
    if not truth:
        raise InputError(f"{table.source} has only one column of tags. Give the true tags with --truth PATH.")
    return truth, predicted


def _types(table: InputTable, name: str) -> set[str]:
    return {tag[2:] for tag in map(str, _sample(table, name)[0].unique()) if TYPED_TAG.match(tag)}


def _by_name(
    table: InputTable, tagged: Sequence[str], options: ReadOptions, *, is_truth: bool, has_truth_file: bool
) -> tuple[list[str], list[str]]:
    """Choose the true and the predicted tags by flags, then by names, and then by elimination."""
    truth, predicted = _flagged(table, options, "truth"), [] if is_truth else _flagged(table, options, "predicted")
    free = [name for name in tagged if name not in (*truth, *predicted)]
    if not is_truth and not predicted:
        predicted = [name for name in free if has_keyword("predicted", name) or names_a_model(name)]
        predicted = predicted or [name for name in free if key(name) == "logits"]
        if has_truth_file and not predicted and len(tagged) == 1:
            return [], list(tagged)
    free = [name for name in free if name not in predicted]
    named = named_for("truth", free) or [name for name in free if names_the_truth(name) or key(name) in TRUTH_NAMES]
    truth = truth or named or (free if is_truth or not has_truth_file else [])
    if len(truth) > 1:
        raise AmbiguousInputError(
            f"{table.source}: the columns {truth[0]!r} and {truth[1]!r} could each hold the true tags. Choose with "
            "--column truth=NAME.",
            *(with_role("truth", name) for name in truth),
        )
    rest = [name for name in free if name not in truth]
    predicted = predicted or (rest if len(rest) == 1 and not is_truth else [])
    if truth and predicted and not options.named("predicted"):
        for name in (name for name in rest if name not in predicted and _types(table, name) & _types(table, truth[0])):
            raise AmbiguousInputError(
                f"{table.source}: column {name!r} also holds tags of the true types, so the file may hold several "
                "models. Name each column to score with --column predicted=NAME.",
                with_role("predicted", *predicted, name),
                with_role("predicted", *predicted),
            )
    if role := "truth" if is_truth and not truth else "predicted" if not (is_truth or predicted) else "":
        raise AmbiguousInputError(
            f"{table.source}: no column is recognized as holding the {role.replace('truth', 'true')} tags. Name it "
            f"with --column {role}=NAME. To score each row as one item with one class, use --task multiclass.",
            *[with_option("task", "multiclass")] * all(map(table.is_flat, truth)),
        )
    return truth, predicted


def _tag_lists(table: InputTable, name: str, declared: Sequence[str]) -> pl.Series:
    """Read a column as lists of tags. Numbers are indices into the declared tags."""
    lists = as_lists(table.series(name))
    if lists is None or holds_lists_of_lists(lists):
        raise InputError(
            f"{table.source}: column {name!r} does not hold a list of tags for each sentence. Save the tags as text, "
            "or as indices into --classes."
        )
    members, names = _members(lists), declared or tag_names(table.class_names.get(name))
    spelt = {value: "?" if value is None else str(value).strip().removesuffix(".0") for value in members.unique()}
    if not names and any(text.isdigit() for text in spelt.values()) and "O" not in spelt.values():
        raise InputError(f"{table.source}: column {name!r} holds numbers. Name the tags with --classes O,B-PER,I-PER.")
    by_index = {str(i): tag for i, tag in enumerate(names)}
    tags = {value: by_index.get(text, text).replace(" ", INNER_SPACE) or "?" for value, text in spelt.items()}
    if lists.dtype == pl.List(pl.String) and all(value == tag for value, tag in tags.items()):
        return lists
    tags.pop(None, None)
    return lists.list.eval(pl.element().replace_strict(tags, default="?", return_dtype=pl.String))


def without_padding(lists: pl.Series, padding: pl.Series) -> pl.Series:
    """Drop the list members that `padding` marks. A list of another length is left unchanged."""
    lengths, padded = (side.list.len().fill_null(0).to_numpy().astype(np.int64) for side in (lists, padding))
    fits = lengths == padded
    is_kept = np.ones(lengths.sum(), bool)
    is_kept[np.repeat(fits, lengths)] = ~_members(padding).to_numpy().astype(bool)[np.repeat(fits, padded)]
    rows = pl.DataFrame({"row": np.repeat(np.arange(len(lists)), lengths), "value": _members(lists)}).filter(is_kept)
    grouped = rows.group_by("row", maintain_order=True).agg("value")
    every = pl.DataFrame({"row": np.arange(len(lists))})
    return every.join(grouped, on="row", how="left", maintain_order="left")["value"].alias(lists.name)
