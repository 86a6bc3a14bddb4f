"""Which columns hold scores, going by their names."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import InputError
from reportgen.inputs.cells import has_fractions
from reportgen.inputs.classes import Classes
from reportgen.inputs.columns.class_columns import Group, class_columns
from reportgen.inputs.columns.flags import read_flags, without_affix
from reportgen.inputs.columns.search import Output, ScoreColumns, Search
from reportgen.inputs.labels import Labels, flag_sets
from reportgen.inputs.names import LONE_SCORE, SCORE_WORDS, key, named_for
from reportgen.wording import quoted


def with_named_scores(search: Search, output: Output) -> Output:
    """In a multi-label task, columns that are named after the classes may also be decisions."""
    roles = search.roles
    if search.multilabel and (flags := roles.asked("predicted"))[1:]:
        output = replace(output, predicted=_decisions(search, dict(zip(flags, without_affix(flags), strict=True))))
    if asked := roles.asked("score"):
        return replace(output, scores=take_scores(search, asked, _labels_in(search, asked)))
    if roles.is_off("score"):
        return output
    spoken_for = {*named_for("predicted", roles.free()), *named_for("confidence", roles.free())}
    free = [name for name in roles.free() if name not in spoken_for or search.classes.find(name) is not None]
    groups = [group for group in class_columns(search.table, free, search.classes) if _is_enough(search, group)]
    for group in groups if search.multilabel and groups[1:] else []:
        if decided := _decisions(search, group):
            output, groups = replace(output, predicted=decided), [other for other in groups if other is not group]
            break
    chosen = _only(search, _choices(search, groups, free))
    if not chosen:
        return output
    return replace(
        output, scores=take_scores(search, list(chosen), list(chosen.values()) if all(chosen.values()) else None)
    )


def take_scores(search: Search, names: Sequence[str], labels: Sequence[str] | None = None) -> ScoreColumns:
    table = search.table
    search.roles.take("score", names)
    if not all(map(table.is_flat, names)) and (names[1:] or table.nested(names[0]) is None):
        raise InputError(f"{table.source}: {quoted(names)} must hold equally long lists of numbers, a score per class.")
    return ScoreColumns(names, table.matrix(names), labels)


def all_name_classes(search: Search, names: Sequence[str]) -> bool:
    groups = class_columns(search.table, names, search.classes, any_affix=True)
    labels = list(groups[0].values()) if groups else []
    return len(labels) == len(names) and all(search.classes.find(label) is not None for label in labels)


def _labels_in(search: Search, asked: Sequence[str]) -> list[str] | None:
    """The user has said that these are scores, so several may have any affix. `run_1` alone names no class."""
    groups = class_columns(search.table, asked, search.classes, any_affix=len(asked) > 1)
    if not groups or asked[0] in search.table.unnamed:
        return None
    return [groups[0].get(name) or bare for name, bare in zip(asked, without_affix(asked), strict=True)]


def _decisions(search: Search, group: Group) -> Labels | None:
    flags = read_flags(search.table, list(group))
    if flags is None:
        return None
    search.roles.take("predicted", list(group))
    return flag_sets(flags, list(group.values()), one_hot_is_single=False)


def _is_enough(search: Search, group: Group) -> bool:
    """One column that happens to share a class's name is a score only where there are two classes."""
    first, *rest = group
    if rest or len(search.classes) > 2:
        return bool(rest)
    return bool(SCORE_WORDS.search(first.lower())) or has_fractions(search.table.series(first))


def _choices(search: Search, groups: list[Group], free: Sequence[str]) -> list[Group]:
    """Each set of columns that could be the scores. A column that names no class has an empty label."""
    if groups and len(groups[0]) > 1:
        return groups
    table = search.table
    named = [name for name in free if LONE_SCORE.fullmatch(key(name))]
    listed = [name for name in named if not table.is_flat(name) or table.nested(name)]
    lone = listed or [name for name in named if table.holds_numbers(name)]
    if listed and not groups:
        return [{name: ""} for name in listed]
    return [*groups, *({name: ""} for name in lone)] or _numbered(search, free)


def _numbered(search: Search, names: Sequence[str]) -> list[Group]:
    """`prob_0, prob_1, …` where the truth has other names for the classes: a matrix that needs `--classes`."""
    if search.roles.candidates("predicted"):
        return []
    indices = [str(k) for k in range(len(names))]
    groups = class_columns(search.table, names, Classes(indices))
    return [dict.fromkeys(g, "") for g in groups if len(g) > 1 and list(g.values()) == indices[: len(g)]]


def _only(search: Search, choices: list[Group]) -> Group:
    """Probabilities win over the logits that they came from."""
    choices = [group for group in choices if "logit" not in next(iter(group)).lower()] or choices
    firsts = [next(iter(group)) for group in choices]
    if choices[1:] and max(map(len, choices)) > 1:
        raise InputError(
            f"{search.table.source}: the scores could start at {quoted(firsts)}. Choose with --column 'score=PREFIX*'."
        )
    search.roles.check_one("score", firsts)
    return choices[0] if choices else {}
