"""Assigns a role to each column of each table, using only the tables and the flags.

`assignment.assign` assigns the roles. `ambiguities.first_ambiguity` then looks for a competing reading.
"""

from collections.abc import Sequence

from reportgen.core.workers import Workers
from reportgen.inputs.ambiguity import AmbiguousInputError
from reportgen.inputs.layouts import reshaped
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.resolve.ambiguities import first_ambiguity
from reportgen.inputs.resolve.assignment import assign
from reportgen.inputs.resolve.classes import classes_of, missing_labels
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.counts import without_margins
from reportgen.inputs.resolve.explicit_roles import check_flags, explicit_schema, with_explicit_outputs
from reportgen.inputs.resolve.headers import with_headers
from reportgen.inputs.resolve.repeats import without_duplicates
from reportgen.inputs.resolve.scope import check_scope
from reportgen.inputs.resolve.score_kinds import with_score_kinds
from reportgen.inputs.resolve.score_meaning import with_scores_interpreted
from reportgen.inputs.resolve.truth import with_true_labels
from reportgen.inputs.schema import OUTPUT_ROLES, ROW_NUMBERS, Resolution, Schema
from reportgen.inputs.spans.sentences import as_sentences
from reportgen.inputs.table import InputTable
from reportgen.records import replace

KEY_ROLES = ("dataset", "split", "fold", "model", "repeat", "run")
ITEM_ROLES = ("weight", "id", ROW_NUMBERS, "group", "count")


def resolve(
    results: Sequence[InputTable],
    truths: Sequence[InputTable],
    options: ReadOptions,
    declared: Sequence[str] | None,
    workers: Workers,
) -> tuple[Resolution, AmbiguousInputError | None]:
    """Return every table's schema, and the error to raise if the schemas are ambiguous.

    The truth is resolved before the models' columns, because those are recognized by the truth's classes.
    """
    results, truths = as_sentences(results, truths, options, declared)
    results = [reshaped(table, options, has_truth_file=bool(truths)) for table in results]
    keyed = resolve_keys(results, truths, options)
    of_truths = RuleContext(options, keyed.results)
    keyed = replace(keyed, truths=[_with_truth(schema, of_truths) for schema in keyed.truths])
    if not truths:
        keyed = replace(keyed, results=[_with_truth(schema, RuleContext(options)) for schema in keyed.results])

    found = _with_outputs(classes_of(keyed, declared, options), options)
    if missing := missing_labels(found, options):  # Without these labels, three apparent classes may be two.
        found = _with_outputs(classes_of(keyed, declared, options, missing), options)
    for schema in found.schemas:
        schema.table.check_complete([name for field in schema.fields for name in field.columns])
    if ambiguity := first_ambiguity(found, options):
        return found, ambiguity
    try:
        final = [with_score_kinds(schema, found, options, workers) for schema in found.results]
    except AmbiguousInputError as ambiguity:
        return found, ambiguity
    final, true = ([without_duplicates(schema) for schema in side] for side in (final, found.truths))
    return replace(found, results=final, truths=true), None


def resolve_keys(results: Sequence[InputTable], truths: Sequence[InputTable], options: ReadOptions) -> Resolution:
    """Return schemas with the roles that say which item a row is, and nothing about its labels."""
    tables = with_headers([*results, *truths], options)
    check_flags(options, tables)
    schemas = [explicit_schema(table, options, is_truth_file=i >= len(results)) for i, table in enumerate(tables)]
    for schema in schemas:
        check_scope(schema, options)
    of_results, of_truths = schemas[: len(results)], schemas[len(results) :]
    of_truths = [_with_keys(schema, RuleContext(options, of_results)) for schema in of_truths]
    return Resolution([_with_keys(schema, RuleContext(options, of_truths)) for schema in of_results], of_truths)


def _with_keys(schema: Schema, context: RuleContext) -> Schema:
    return without_margins(assign(assign(schema, KEY_ROLES, context), ITEM_ROLES, context))


def _with_truth(schema: Schema, context: RuleContext) -> Schema:
    return with_true_labels(assign(schema, ["truth"], context), context)


def _with_outputs(resolution: Resolution, options: ReadOptions) -> Resolution:
    """Assign the models' columns. With a truth file, a column that is left over may be a copy of the truth."""
    context = RuleContext.of_results(resolution, options)
    results = []
    for keyed in resolution.results:
        schema = with_scores_interpreted(assign(with_explicit_outputs(keyed, context), OUTPUT_ROLES, context), context)
        if resolution.truths and set(schema.explicit_columns("truth")).isdisjoint(schema.columns(*OUTPUT_ROLES)):
            schema = _with_truth(schema, context)  # Otherwise the flag was meant for the truth file's column.
        results.append(schema)
    return replace(resolution, results=results)
