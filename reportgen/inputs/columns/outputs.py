"""The columns that hold what a model said: labels, guesses, scores, a confidence or a grade."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import InputError
from reportgen.inputs.columns.answers import find_answers, find_grade
from reportgen.inputs.columns.class_columns import class_columns
from reportgen.inputs.columns.flags import read_flags
from reportgen.inputs.columns.guesses import named_guesses, with_scores_of_guesses
from reportgen.inputs.columns.predictions import read_prediction, read_unnamed
from reportgen.inputs.columns.score_kinds import judged
from reportgen.inputs.columns.scores import all_name_classes, take_scores, with_named_scores
from reportgen.inputs.columns.search import Output, ScoreColumns, Search
from reportgen.inputs.columns.truth import is_graded, read_labels
from reportgen.inputs.labels import coded
from reportgen.inputs.names import key


def find_outputs(search: Search) -> list[Output]:
    """One, or several where `--column` names a column for each of several models."""
    outputs = _side_by_side(search) or [_single(search)]
    if outputs[0].is_empty:
        truth = search.roles.taken.get("truth") if search.has_truth_file else None
        raise InputError(
            f"{search.table.source}: no column holds predictions or scores. {search.table.seen()} Name it with "
            f"--column predicted={truth[0] if truth else 'NAME'}, or the scores with --column 'score=PREFIX*'."
        )
    return [_judged(search, output) for output in outputs]


def _is_free_text(search: Search) -> bool:
    """A grade beside a score for each class still leaves a task with classes."""
    roles = search.roles
    if not is_graded(roles):
        return False
    if roles.options.task == "exact-match" or search.multilabel:
        return True
    return not any(len(group) > 1 for group in class_columns(search.table, roles.free(), search.classes))


def _side_by_side(search: Search) -> list[Output]:
    roles, table = search.roles, search.table
    predicted, asked = roles.asked("predicted"), roles.asked("score")
    if search.multilabel and predicted[1:] and read_flags(table, predicted) is not None:
        predicted = []  # One model's decisions, a column a label.
    are_binary = len(search.classes) == 2 and len(asked) > 1 and not all_name_classes(search, asked)
    scores = [name for name in asked if are_binary or (asked[1:] and not table.is_flat(name))]
    if not predicted[1:] and not scores:
        return []
    if predicted and asked and len(predicted) != len(scores):
        raise InputError(
            f"{table.source}: --column names {len(predicted)} predicted and {len(asked)} score columns. "
            "For several models in one table, name one of each for every model, or only one kind."
        )
    roles.take("predicted", predicted)
    outputs = [_model_in(search, name) for name in predicted] or [Output(name) for name in scores]
    for at, name in enumerate(scores):
        outputs[at] = replace(outputs[at], scores=take_scores(search, [name]))
    return outputs


def _model_in(search: Search, name: str) -> Output:
    if _is_free_text(search):
        return Output(name, read_labels(search.roles, name, literal=True))
    return replace(read_prediction(search, name), name=name)


def _single(search: Search) -> Output:
    roles, table = search.roles, search.table
    is_free_text, grade = _is_free_text(search), find_grade(search)
    if is_free_text or (grade is not None and not len(search.classes)):
        return Output(predicted=find_answers(search, grade is not None), grade=grade)
    rest = [] if any(map(roles.asked, ("predicted", "score", "ranked"))) else roles.rest()
    if len(rest) > 1 and all(name in table.unnamed and table.is_flat(name) for name in rest):
        return replace(read_unnamed(search, rest), grade=grade)
    output = with_named_scores(search, named_guesses(search))
    names = _named_predicted(search)
    if output.is_empty and not names and len(rest) == 1 and (search.has_truth_file or rest[0] in table.unnamed):
        names = rest
    output = _with(search, output, names)
    if output.scores is None and not roles.is_off("score"):
        output = _with(search, output, _spare_matrices(search, output))
    if output.predicted is not None and not search.multilabel:
        output = replace(output, confidence=_confidence(search) or output.confidence)
    return replace(with_scores_of_guesses(search, output), grade=grade)


def _named_predicted(search: Search) -> list[str]:
    """Ludwig puts the target's name first."""
    roles = search.roles
    if roles.is_off("predicted") or roles.asked("predicted")[1:]:
        return []
    return roles.candidates("predicted") or [name for name in roles.free() if name.lower().endswith("_predictions")]


def _spare_matrices(search: Search, output: Output) -> list[str]:
    """Beside a prediction, one that is not as wide as there are classes is something else, such as features."""
    table = search.table
    matrices = filter(table.is_matrix, search.roles.free())
    return [name for name in matrices if output.is_empty or table.matrix([name]).shape[1] == len(search.classes)]


def _with(search: Search, output: Output, names: Sequence[str]) -> Output:
    """Add what these columns turn out to hold. One may hold labels and another scores."""
    read = {name: read_prediction(search, name) for name in names}
    labelled = [name for name in names if read[name].predicted is not None]
    lacks_labels = output.predicted is None or output.ranked is not None
    if lacks_labels and (name := search.roles.only("predicted", labelled)):
        output = replace(output, predicted=read[name].predicted, ranked=output.ranked or read[name].ranked)
    if output.scores is None and (name := search.roles.only("score", [n for n in names if n not in labelled])):
        output = replace(output, scores=read[name].scores)
    return output


def _confidence(search: Search) -> ScoreColumns | None:
    roles = search.roles
    name = roles.only("confidence", list(filter(search.table.holds_numbers, roles.candidates("confidence"))))
    return search.unlabelled([name]) if name else None


def _judged(search: Search, output: Output) -> Output:
    if output.scores is None:
        return output
    independent = search.multilabel or output.scores.width == 1
    scores = judged(output.scores, search.table, search.roles.options.scores, independent, search.workers)
    if scores.width == 1 and not (scores.labels or output.predicted or output.name):
        _check_lone_score(search, scores)
    return replace(output, scores=scores)


def _check_lone_score(search: Search, scores: ScoreColumns) -> None:
    """A pipeline writes what it predicted, under a name such as `label`, and how sure it was of that."""
    roles, source = search.roles, search.table.source
    truth = [name for name in roles.taken.get("truth", []) if key(name) == "label" and not roles.asked("truth")]
    if len(search.classes) > 2:
        name = next(iter(truth or _unused_labels(search)), "NAME")
        raise InputError(
            f"{source}: one score column suits two classes, and there are {len(search.classes):,}. Save a score per "
            f"class, or the predicted label. If a column holds that, add --column predicted={name} and --truth PATH. "
            "If the numbers are answers, add --task exact-match."
        )
    if scores.kind != "probabilities" or scores.matrix.read().min() < 0.5:
        return
    for name in truth or ([] if roles.asked("score") else _unused_labels(search)):
        otherwise = f"truth={name}" if truth else f"score={scores.columns[0]}"
        raise InputError(
            f"{source}: its score never falls below 0.5, so {name!r} may be what the model predicted. If so, add "
            f"--column predicted={name} and --truth PATH. If not, add --column {otherwise}."
        )


def _unused_labels(search: Search) -> list[str]:
    """The columns with no role that hold classes alone."""
    table = search.table
    samples = {name: coded(table.sample(name)).members() for name in search.roles.rest()[:50] if table.is_flat(name)}
    return [name for name, labels in samples.items() if labels[1:] and None not in search.classes.find_all(labels)]
