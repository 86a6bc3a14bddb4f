"""Rules for the columns that hold the true labels, and the function that reads those labels."""

import re
from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.inputs.columns import read_indicators, read_labels, without_affix
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.roles import ROLES, named_for, names_an_output
from reportgen.inputs.schema import Field, Schema
from reportgen.inputs.values.labels import canonical_label, folded, indicator_sets, is_index
from reportgen.inputs.values.names import key
from reportgen.records import replace
from reportgen.wording import quoted

FIRST_WORD = re.compile(r"(?i)(y[\W_]?true|[^\W_]+)[\W_]+(?=.)")
TRUTH_WORDS = ROLES["truth"].spellings[0] | {"true", "gt"}
PER_CLASS = "a column of 0 and 1 for each class"


def by_name(schema: Schema, context: RuleContext) -> list[Field]:
    """Find a usual name. If there are several, a column of fractions is the score of a class with such a name."""
    names = named_for("truth", schema.free())
    names = [name for name in names if key(name) != "classes"] or names  # Beside a truth, it lists the classes.
    labelled = [name for name in names if not schema.profile[name].has_fractions]
    if schema.is_truth_file:  # Among three or more indicator columns, one called `label` is another class.
        names = [] if len(schema.rest()) > 2 and _are_indicators(schema, schema.rest()) else labelled or names
    elif context.others:
        names = [name for name in labelled if not _is_in_other_terms(schema, name, context)]
    else:
        names = labelled or names
    return [Field("truth", (name,)) for name in names]


def by_values(schema: Schema, context: RuleContext) -> list[Field]:
    """Find an indicator column per class or, in a truth file, the only column or the one that the results share."""
    rest = schema.rest()
    for names in (rest if schema.is_truth_file else [], _prefixed(rest)):
        if _are_indicators(schema, names):
            return [Field("truth", tuple(names), PER_CLASS)]
    if schema.is_truth_file and len(rest) == 1:
        return [Field("truth", tuple(rest), "the only column besides the id")]
    shared = [
        name for name in rest if schema.is_truth_file and all(_is_submitted(name, schema, o) for o in context.others)
    ]
    return [Field("truth", tuple(shared), "the result file has it too")] if len(shared) == 1 else []


def with_true_labels(schema: Schema, context: RuleContext) -> Schema:
    """Read the labels of the truth's columns."""
    names, table, as_sets = schema.columns("truth"), schema.table, context.options.task == "multilabel"
    if len(names) < 2:
        truth = read_labels(table, names[0], as_sets=as_sets, literal=schema.is_graded) if names else None
        return replace(schema, truth=truth)
    if (indicators := read_indicators(table, names)) is None:
        raise InputError(
            f"{table.source}: the columns {quoted(names)} are all read as true labels, so they must hold only 0 and "
            "1. Name one column of labels, or one 0/1 column for each class."
        )
    if table.unnamed.issuperset(names):
        labels = [str(i) for i in range(len(names))]
    elif schema.is_flagged("truth") or len(_prefixed(names)) == len(names):
        labels = without_affix(names)
    else:
        labels = [canonical_label(name) for name in names]
    return replace(schema, truth=indicator_sets(indicators, labels, one_hot_is_single=not as_sets))


def _are_indicators(schema: Schema, names: Sequence[str]) -> bool:
    return len(names) > 1 and read_indicators(schema.table, names) is not None


def _prefixed(names: Sequence[str]) -> list[str]:
    """Return the largest group of columns such as `true_cat` and `true_dog`."""
    groups: dict[str, list[str]] = {}
    for name in names:
        match = FIRST_WORD.match(name)
        if match and key(match[1]) in TRUTH_WORDS and not key(name).startswith(("ypred", "yprob", "yscore")):
            groups.setdefault(match[0], []).append(name)
    return max(groups.values(), key=len, default=[])


def _is_in_other_terms(schema: Schema, name: str, context: RuleContext) -> bool:
    """Return whether a column holds class names where the truth files, and the flagged prediction, hold indices."""
    if (not schema.is_flagged("predicted") and not schema.is_flagged("ranked")) or context.options.classes is not None:
        return False
    true = [label for other in context.others if other.truth for label in other.truth.members()]
    labels = read_labels(schema.table, name, as_sets=False).members()
    return bool(true) and all(map(is_index, true)) and not any(is_index(folded(label)) for label in labels)


def _is_submitted(name: str, schema: Schema, result: Schema) -> bool:
    """Return whether a result file has a column of this name, and none named like a prediction or a score."""
    names = [name for name in result.table.columns if name not in result.table.unnamed]
    extra = [name for name in names if name not in schema.table.columns]
    return key(name) in map(key, names) and not any(names_an_output(n) for n in extra)
