"""The explicit roles, which form the first two tiers: those that flags give, and those that a layout gives."""

from collections.abc import Sequence

from reportgen.errors import InputError, NoSuchColumn
from reportgen.inputs.columns import read_indicators, without_affix
from reportgen.inputs.layouts.confusion_tables import AXES
from reportgen.inputs.option_values import cost_columns, names_text_file, parse_slice, period_columns, shown_columns
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.profile import TableProfile
from reportgen.inputs.resolve.class_columns import class_columns
from reportgen.inputs.resolve.context import RuleContext
from reportgen.inputs.resolve.predictions import holds_answers, role_of_values
from reportgen.inputs.resolve.scores import rise_together
from reportgen.inputs.roles import ROLES, named_for, partners
from reportgen.inputs.schema import COST, OUTPUT_ROLES, Field, Schema
from reportgen.inputs.table import PATH_COLUMNS, InputTable
from reportgen.inputs.values.names import matching, shared_affix
from reportgen.records import replace
from reportgen.wording import quoted, suggestion

BY_FLAG = "named by --column"
SINGLE_ROLES = ("split", "dataset", "group", "weight", "count", "correct", "confidence")
NESTED_ROLES = ("truth", "predicted", "score", "ranked", "confidence")  # Their cells may be lists.


def check_flags(options: ReadOptions, tables: Sequence[InputTable]) -> None:
    """Raise an error if a flag names a role that does not exist, or a column that no table has."""
    for role, _ in options.column:
        if role not in ROLES:
            raise InputError(f"--column: there is no role {role!r}. {suggestion(role, ROLES)}")
    known = dict.fromkeys(name for table in tables for name in (table.origin[0] if table.origin else table).columns)
    known |= dict.fromkeys(AXES if any(table.layout.class_order for table in tables) else ())
    mentioned = [(f"--column {role}={name}", name) for role, name in options.column if name]
    for text in options.slice:
        flag = next((f"--require {rule!r}" for rule in options.require if f"@{text}" in rule), f"--slice {text}")
        mentioned += [(flag, name) for name in parse_slice(text, known).columns]
    mentioned += [("--cost" if options.cost else "--threshold", name) for name in cost_columns(options)]
    mentioned += [("--threshold", name) for name in period_columns(options)]
    mentioned += [
        (f"--show {name}", name) for name in options.show if not (shown_columns(name, known) or names_text_file(name))
    ]
    for flag, pattern in mentioned:
        if not matching(pattern, known):
            which = "such a column" if flag.endswith((f" {pattern}", f"={pattern}")) else f"a column {pattern!r}"
            raise NoSuchColumn(f"{flag}: no file has {which}. {suggestion(pattern, known)}")


def explicit_schema(table: InputTable, options: ReadOptions, *, is_truth_file: bool) -> Schema:
    """Return a schema with the explicit roles from the flags and the table's layout."""

    def named(patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(name for pattern in patterns if pattern for name in matching(pattern, table.columns))
        )

    roles = [role for role, about in ROLES.items() if about.in_truth_file or not is_truth_file]
    disabled = {role for role in ROLES if role not in roles or "" in options.named(role)}
    flags = [Field(role, names, BY_FLAG, tier="flag") for role in roles if (names := named(options.named(role)))]
    for given in flags:
        _check_flagged(table, given)
    profile = TableProfile(table)
    stated = [*flags, *_path_roles(table, flags, disabled)]
    explicit = (*stated, *_layout_roles(profile, stated, disabled))
    sliced = named([name for text in options.slice for name in parse_slice(text, table.columns).columns])
    shown = [name for pattern in options.show for name in shown_columns(pattern, table.columns)]
    reserved = dict.fromkeys(shown, "show") | dict.fromkeys(sliced, "slice")
    reserved = dict.fromkeys(named(period_columns(options)), "threshold") | reserved
    costs = [Field(COST, names, "named as a cost", tier="flag") for names in [named(cost_columns(options))] if names]
    schema = Schema(profile, is_truth_file, explicit, frozenset(disabled), reserved, tuple(costs))
    return replace(schema, findings=tuple(table.findings), is_graded=_is_graded(schema, options))


def _check_flagged(table: InputTable, given: Field) -> None:
    if given.role in SINGLE_ROLES and len(given.columns) > 1:
        raise InputError(
            f"{table.source}: --column names {quoted(given.columns)} for the role {given.role}. Name only one."
        )
    for name in given.columns:
        if given.role not in NESTED_ROLES and not table.is_flat(name):
            raise InputError(
                f"{table.source}: column {name!r} holds lists, so it cannot be the {given.role} column. Name a "
                "column with one value per row."
            )


def _path_roles(table: InputTable, flags: Sequence[Field], disabled: set[str]) -> list[Field]:
    settled = disabled | {given.role for given in flags}
    return [
        Field(role, (name,), "from the names of the files", tier="layout")
        for role, name in PATH_COLUMNS.items()
        if name in table.from_path and role not in settled
    ]


def _layout_roles(profile: TableProfile, flags: Sequence[Field], disabled: set[str]) -> list[Field]:
    """Return the layout's roles that no flag sets. If a flag contradicts the layout, return none of them."""
    layout, explicit = profile.table.layout, []
    flagged = {(given.role, name) for given in flags for name in given.columns}
    for role, listed in layout.roles.items():
        names = tuple(name for name in listed if name in profile.table.columns)
        names = tuple(name for name in names if role not in ("model", "fold", "repeat") or profile[name].distinct > 1)
        if any(name in names and other in (*OUTPUT_ROLES, "truth") and other != role for other, name in flagged):
            return []
        is_taken = role in ("fold", "repeat") and any(name in names for _, name in flagged)
        if names and not is_taken and role not in disabled and all(given.role != role for given in flags):
            reason = layout.reasons.get(role, f"as {layout.producer} writes it")
            explicit.append(Field(role, names, reason, tier="layout"))
    return explicit


def _is_graded(schema: Schema, options: ReadOptions) -> bool:
    """Return whether cells are free-text answers: by `--task`, by the layout, or because there is only a grade."""
    if schema.table.layout.has_tags:
        return True
    if options.task != "auto":
        return options.task == "exact-match"
    has_more = schema.likely("predicted") or schema.explicit_columns("score") or schema.explicit_columns("ranked")
    has_grade = schema.explicit_columns("correct") or (
        "correct" not in schema.disabled and named_for("correct", schema.free())
    )
    return bool(has_grade) and (schema.table.layout.is_graded or not has_more)


def with_explicit_outputs(schema: Schema, context: RuleContext) -> Schema:
    """Determine, now that the classes are known, what each explicit output holds and which model it belongs to."""
    by_role = {given.role: given for given in schema.explicit}
    predicted, scores = by_role.get("predicted"), by_role.get("score")
    schema = replace(schema, is_graded=holds_answers(schema, context))
    outputs = _paired(
        _predictions(schema, context, predicted) if predicted else [],
        _scores(schema, context, scores) if scores and not schema.is_graded else [],
        schema.table.source,
    )
    settled = {"predicted"} if predicted else set()
    if any(field.model for field in outputs):
        settled |= set(OUTPUT_ROLES)
    if schema.is_graded:
        settled |= {"ranked", "score", "confidence"}
    others = (given for given in schema.explicit if given.role not in ("predicted", "score"))
    return replace(schema, explicit=(*others, *outputs), disabled=schema.disabled | settled)


def _predictions(schema: Schema, context: RuleContext, given: Field) -> list[Field]:
    """Return a field for each model. In a multi-label task, several columns of 0 and 1 are one model's."""
    names = given.columns
    if context.is_multilabel and len(names) > 1 and read_indicators(schema.table, names) is not None:
        return [replace(given, classes=tuple(without_affix(names)))]
    roles = {name: "predicted" if schema.is_graded else role_of_values(schema, context, name) for name in names}
    return [replace(given, role=roles[name], columns=(name,), model=name if len(names) > 1 else None) for name in names]


def _scores(schema: Schema, context: RuleContext, given: Field) -> list[Field]:
    """Return a field for each model: the columns may be one per class, one per model, or one per both."""
    table, names = schema.table, given.columns
    groups = class_columns(table, names, context.classes, any_affix=len(names) > 1)
    groups = [] if names[0] in table.unnamed or rise_together(schema, context, names) else groups
    complete = [group for group in groups if len(group) == len(context.classes) > 1]
    if len(complete) > 1 and sorted(name for group in complete for name in group) == sorted(names):
        return [
            replace(given, columns=tuple(group), classes=tuple(group.values()), model=_model_name(list(group)))
            for group in complete
        ]
    are_per_class = bool(groups) and len(groups[0]) == len(names) and context.are_classes(list(groups[0].values()))
    if len(names) > 1 and ((context.is_binary and not are_per_class) or not all(map(table.is_flat, names))):
        return [replace(given, columns=(name,), model=name) for name in names]
    labels = (groups[0].get(name) or bare for name, bare in zip(names, without_affix(names), strict=True))
    return [replace(given, classes=tuple(labels) if groups else None)]


def _model_name(names: Sequence[str]) -> str:
    return "".join(shared_affix(names)).strip("_ .:=") or names[0]


def _paired(predictions: Sequence[Field], scores: Sequence[Field], source: str) -> list[Field]:
    """Pair each model's predictions with its scores: by column name, and otherwise in the order given."""
    if not predictions or not scores or len(predictions) + len(scores) == 2:
        return [*predictions, *scores]
    models, scored = [field.columns[0] for field in predictions], [field.model or field.columns[0] for field in scores]
    owners = partners(scored, models)
    spare = [name for name in scored if name not in owners], [name for name in models if name not in owners.values()]
    if len(models) == len(scored):
        owners |= dict(zip(*spare, strict=True))
    elif all(spare):
        raise InputError(
            f"{source}: --column names {len(models)} predicted and {len(scored)} score columns, and their names do "
            "not say which belong together. Name one predicted and one score column for every model, or name only "
            "one kind."
        )
    return [
        *(replace(field, model=model) for field, model in zip(predictions, models, strict=True)),
        *(replace(field, model=owners.get(name, name)) for field, name in zip(scores, scored, strict=True)),
    ]
