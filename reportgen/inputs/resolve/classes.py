"""Derives the classes from the true labels, and detects missing-value markers and variant spellings."""

import re
from collections.abc import Sequence

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs.ambiguity import AmbiguousInputError, Candidate, with_option
from reportgen.inputs.columns import read_labels, read_top_k
from reportgen.inputs.options import Flag, ReadOptions
from reportgen.inputs.schema import Resolution, Schema
from reportgen.inputs.values.classes import NEVER_A_CLASS, OPPOSITES, Classes, looks_missing
from reportgen.inputs.values.labels import canonical_label, folded, is_index, similar_spellings
from reportgen.records import replace
from reportgen.wording import counted, natural_order, quoted

MAX_LISTED = 100  # More class names belong in a file than in a flag.


def classes_of(
    resolution: Resolution, declared: Sequence[str] | None, options: ReadOptions, missing: Sequence[str] = ()
) -> Resolution:
    """Add the classes that `--classes` or the first truth's file declares, or else those that the truths name."""
    defining = _defining(resolution)
    orders = [schema.truth.columns for schema in resolution.schemas if schema.truth]
    order = next(filter(None, [*orders, *(schema.table.layout.class_order for schema in resolution.schemas)]), ())
    is_text = any(schema.table.layout.is_graded or schema.table.layout.has_tags for schema in defining)
    if options.task == "exact-match" or not defining or is_text:
        return replace(resolution, class_order=order)
    labels = [label for label in _true_labels(resolution, options) if label not in missing]
    table = defining[0].table
    if declared := declared or table.class_names.get(defining[0].columns("truth")[0]):
        labels = [label for label in [*order, *labels] if label in declared or not looks_missing(label)]
        classes = _declared(list(dict.fromkeys(labels)), declared, table.source)
    else:
        names = list(dict.fromkeys([*order, *sorted(labels, key=natural_order)]))
        classes = Classes(next(([no, yes] for no, yes in OPPOSITES.items() if names in ([no], [yes])), names))
    is_multilabel = any(schema.truth and schema.truth.sets for schema in defining)
    return replace(resolution, classes=classes, class_order=order, is_multilabel=is_multilabel, missing_labels=missing)


def _defining(resolution: Resolution) -> list[Schema]:
    return [schema for schema in resolution.truths or resolution.results if schema.truth]


def _true_labels(resolution: Resolution, options: ReadOptions) -> list[str]:
    ignored = set(map(canonical_label, options.ignore_label))
    labels = (label for schema in _defining(resolution) if schema.truth for label in schema.truth.members())
    return [label for label in dict.fromkeys(labels) if label not in ignored]


def _declared(labels: Sequence[str], declared: Sequence[str], source: str) -> Classes:
    by_name = Classes(declared, declared=True)
    by_index = all(is_index(folded(label)) for label in labels) and any(by_name.find(label) is None for label in labels)
    classes = Classes(declared, declared=True, by_index=by_index)
    if not (unknown := sorted((label for label in labels if classes.find(label) is None), key=natural_order)):
        return classes
    fix = "Add it to --classes, or leave its items out with --ignore-label."
    if unknown[0] in declared:
        fix = "Several classes in --classes have that name, so give the labels as indices."
    elif by_index and unknown == [str(len(declared))] and "0" not in labels:
        numbers = ",".join(map(str, range(1, len(declared) + 1))) if len(declared) <= 10 else f"1,2,…,{len(declared)}"
        fix = f"Indices count from 0. If these labels count from 1, give --classes {numbers} or subtract 1."
    raise InputError(
        f"{source}: the true label {quoted(unknown)} is not one of the {len(declared):,} classes in --classes. {fix}"
    )


def missing_labels(resolution: Resolution, options: ReadOptions) -> list[str]:
    """Return the true labels that certainly stand for no label."""
    defining = _defining(resolution)
    marks = [mark for schema in defining[:1] for mark in _missing_marks(schema)]
    marks = [mark for mark in marks if all(mark in _missing_marks(schema) for schema in defining)]
    suspects = [label for label in _unanswered_suspects(resolution, options) if NEVER_A_CLASS.fullmatch(label)]
    marked = [mark for mark in marks if any(s.truth and not s.truth.sets and mark in s.truth.used() for s in defining)]
    return list(dict.fromkeys([*suspects, *marked])) if resolution.classes else []


def _missing_marks(schema: Schema) -> Sequence[str]:
    """Return the labels that the file's format uses for a missing value. In a float column, NaN becomes ''."""
    column = schema.table.columns[schema.columns("truth")[0]]
    is_float = isinstance(column, pl.Series) and column.dtype.is_float()
    return [""] if is_float else schema.table.missing_marks


def _unanswered_suspects(resolution: Resolution, options: ReadOptions) -> list[str]:
    """Return the true labels that look like missing values, are not declared, and that no model predicts or scores."""
    classes, labels = resolution.classes, _true_labels(resolution, options)
    suspects = [label for label in labels if looks_missing(label) and label not in resolution.missing_labels]
    suspects = [label for label in suspects if label != "-1" or "0" in labels]
    if not suspects or classes is None or resolution.is_multilabel or all(s.is_graded for s in resolution.results):
        return []
    if classes.declared:
        return [label for label in suspects if label not in classes.names]
    answered = set(map(folded, _answered(resolution, classes)))
    return [label for label in suspects if folded(label) not in answered]


def _answered(resolution: Resolution, classes: Classes) -> set[str]:
    """Return the labels that some model predicts or has a score for."""
    found: set[str] = set()
    for schema in resolution.results:
        for field in schema.fields:
            if field.role == "predicted" and not field.classes:
                found.update(read_labels(schema.table, field.columns[0], as_sets=False).members())
            elif field.role == "ranked":
                found.update(read_top_k(schema.table, field.columns).members())
            elif field.role == "score":
                covers_all = max(2, schema.table.matrix(field.columns).shape[1]) == len(classes)
                unnamed = (name for name in classes.names if covers_all and not NEVER_A_CLASS.fullmatch(name))
                found.update(field.classes if field.classes and len(field.classes) > 1 else unnamed)
    return found


def ambiguous_labels(resolution: Resolution, options: ReadOptions) -> AmbiguousInputError | None:
    """Detect true labels that may not be real classes, unless a model predicts or scores them."""
    classes, source = resolution.classes, _defining(resolution)[0].table.source if _defining(resolution) else ""
    if classes is None:
        return None
    as_classes = _listing(classes.names) if not classes.declared else []
    if suspects := _unanswered_suspects(resolution, options):
        truths = [schema.truth for schema in _defining(resolution) if schema.truth]
        items = counted(int(truths[0].where(*suspects).sum()), "item")
        return AmbiguousInputError(
            f"{source}: the true label {quoted(suspects)} of {items} may mean that the label is missing, and no "
            "model predicts it. To leave those items out, use --ignore-label. If it is a class, list it in --classes.",
            Candidate(flags=[Flag("ignore-label", label) for label in suspects]),
            *as_classes,
        )
    if classes.declared or resolution.is_multilabel or options.task != "auto":
        return None
    known, as_written = set(classes.names), with_option("task", "multiclass")
    joined = [name for name in known if len(pieces := re.split("[|;]|, ?", name)) > 1 and known.issuperset(pieces)]
    if joined and not any(
        field.role == "score" and joined[0] in (field.classes or ()) for s in resolution.results for field in s.fields
    ):
        return AmbiguousInputError(
            f"{source}: the true label {quoted(sorted(joined)[:1])} looks like a list of other classes, so items "
            "may have several labels. If they do, add --task multilabel. If it is one class, add --task multiclass.",
            with_option("task", "multilabel"),
            as_written,
        )
    # `a` and `A` are different classes in character recognition.
    alike = [names for names in similar_spellings(classes.names) if len(names[0]) > 1]
    answered = _answered(resolution, classes) if alike else set()
    if ambiguous := [names for names in alike if not answered.issuperset(names)]:
        extra = {name for names in ambiguous for name in sorted(names, key=lambda name: name not in answered)[1:]}
        return AmbiguousInputError(
            f"{source}: the true labels {quoted(ambiguous[0])} may be spellings of one class, because the names are "
            "nearly the same and one of them is never predicted. To merge them, list only one of them in "
            "--classes. If they are separate classes, add --task multiclass.",
            *_listing([name for name in classes.names if name not in extra]),
            as_written,
        )
    return None


def _listing(names: Sequence[str]) -> list[Candidate]:
    fits_a_flag = 1 < len(names) <= MAX_LISTED and not any("," in name for name in names)
    return [with_option("classes", ",".join(names))] if fits_a_flag else []
