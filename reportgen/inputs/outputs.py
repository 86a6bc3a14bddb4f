"""The columns that hold what a model said: labels, guesses, scores, a confidence or a grade."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.core.arrays import Array
from reportgen.core.scores import Matrix, Scores, Workers, survey
from reportgen.errors import InputError
from reportgen.inputs.cells import are_flags, as_lists, has_fractions, is_numeric, numbers
from reportgen.inputs.classes import Classes
from reportgen.inputs.labels import Labels, coded, coded_grid, flag_sets
from reportgen.inputs.matrices import Picked
from reportgen.inputs.names import GUESS, LONE_SCORE, SCORE_WORDS, key, named_for
from reportgen.inputs.roles import Roles
from reportgen.inputs.score_columns import ScoreColumns, class_columns
from reportgen.inputs.truth import read_flags, read_labels, without_affix
from reportgen.wording import quoted

MOST_GUESSES = 1_000


@dataclass(frozen=True)
class Output:
    """One model's columns of a table, with a row for every row of it."""

    name: str | None = None  # The column that names the model, where a table holds several side by side.
    predicted: Labels | None = None
    ranked: Labels | None = None  # (rows, guesses) codes.
    scores: ScoreColumns | None = None
    confidence: ScoreColumns | None = None
    grade: Array | None = None

    @property
    def is_empty(self) -> bool:
        return self.predicted is None and self.scores is None and self.grade is None


@dataclass(frozen=True)
class OutputFinder:
    roles: Roles
    classes: Classes  # As far as the truth tells.
    multilabel: bool
    literal: bool  # Answers are free text.
    has_truth_file: bool
    workers: Workers

    def find(self) -> list[Output]:
        """Several, where `--column` names a column for each of several models."""
        roles = self.roles
        predicted, scores = roles.asked("predicted"), roles.asked("score")
        if self.multilabel and predicted[1:] and read_flags(roles, predicted) is not None:
            predicted = predicted[:0]
        lone = scores if len(self.classes) == 2 and scores[1:] and not self._name_classes(scores) else []
        lone = lone or [name for name in scores if scores[1:] and not roles.table.is_flat(name)]
        if not predicted[1:] and not lone:
            return [self._one()]
        if predicted and scores and len(predicted) != len(lone):
            raise InputError(
                f"{roles.table.source}: --column names {len(predicted)} predicted and {len(scores)} score columns. "
                "For several models in one table, name one of each for every model, or only one kind."
            )
        outputs = []
        for at, name in enumerate(predicted or lone):
            output = self._read(name) if predicted else Output()
            outputs.append(replace(output, name=name, scores=self._scores([lone[at]], None) if lone else output.scores))
        return outputs

    def _name_classes(self, names: Sequence[str]) -> bool:
        groups = class_columns(self.roles.table, names, self.classes, any_affix=True)
        return (
            bool(groups)
            and len(groups[0]) == len(names)
            and all(self.classes.find(label) is not None for label in groups[0].values())
        )

    def _one(self) -> Output:
        roles, table = self.roles, self.roles.table
        grade = self._grade()
        rest = [name for name in roles.rest() if not any(map(roles.asked, ("predicted", "score", "ranked")))]
        if self.literal or (grade is not None and not len(self.classes)):
            return replace(self._free_text(rest if grade is None else []), grade=grade)
        if len(rest) > 1 and all(name in table.unnamed and table.is_flat(name) for name in rest):
            return replace(self._unnamed(rest), grade=grade)
        output = self._guesses()
        output = self._named_scores(output)
        names = [] if roles.asked("predicted")[1:] else roles.candidates("predicted")
        names = names or [
            name for name in roles.free() if re.search(r"(?i)_predictions$", name) and not roles.is_off("predicted")
        ]
        if output.is_empty and not names and len(rest) == 1 and (self.has_truth_file or rest[0] in table.unnamed):
            names = rest
        output = self._with(output, names)
        matrices = [name for name in roles.free() if not isinstance(table.columns[name], pl.Series | int)]
        if output.scores is None and not roles.is_off("score"):
            fitting = [
                name for name in matrices if output.is_empty or table.matrix([name]).shape[1] == len(self.classes)
            ]
            output = self._with(output, fitting)
        confidence = [
            name for name in roles.candidates("confidence") if table.is_flat(name) and is_numeric(table.series(name))
        ]
        if output.predicted is not None and not self.multilabel and (name := roles.only("confidence", confidence)):
            output = replace(output, confidence=ScoreColumns([name], table.matrix([name]), None))
        return replace(self._guess_scores(output), grade=grade)

    def _grade(self) -> Array | None:
        roles, table = self.roles, self.roles.table
        names = [name for name in roles.candidates("correct") if table.is_flat(name)]
        names = [
            name
            for name in names
            if roles.asked("correct")
            or (
                is_numeric(table.series(name))
                and self.classes.find(name) is None
                and (not roles.candidates("predicted") or not has_fractions(table.series(name)))
            )
        ]
        if (column := roles.flat("correct", names)) is None:
            return None
        values = numbers(column).to_numpy()
        if not are_flags(values):
            row = int(np.argmax((values != 0) & (values != 1)))
            raise InputError(
                f"{table.place(row)}: the grade in column {names[0]!r} is {column[row]!r}. It must be 0 or 1."
            )
        return np.asarray(values == 1)

    def _free_text(self, rest: Sequence[str]) -> Output:
        """lm-evaluation-harness keeps a generated answer as the one entry of `filtered_resps`."""
        roles, table = self.roles, self.roles.table
        names = roles.candidates("predicted") or [name for name in roles.free() if name == "filtered_resps"]
        names = names or (list(rest) if len(rest) == 1 and self.has_truth_file else [])
        if len(names) == 1 and not table.is_flat(names[0]):
            lists = as_lists(table.series(names[0]))
            if lists is None or (lists.list.len() > 1).any() or lists.dtype.inner.is_nested():  # type: ignore[attr-defined]
                return Output()
            roles.take("predicted", names)
            return Output(predicted=coded(lists.list.first()))
        column = roles.flat("predicted", names)
        return Output(predicted=None if column is None else coded(column))

    def _with(self, output: Output, names: Sequence[str]) -> Output:
        """Add what these columns turn out to hold. One may hold labels and another scores."""
        read = {name: self._read(name, take=False) for name in names}
        labelled = [name for name in names if read[name].predicted is not None]
        if labelled and (output.predicted is None or output.ranked is not None):
            name = self.roles.only("predicted", labelled) or ""
            output = replace(output, predicted=read[name].predicted, ranked=output.ranked or read[name].ranked)
        if output.scores is None and (name := self.roles.only("score", [n for n in names if n not in labelled]) or ""):
            output = replace(output, scores=read[name].scores)
        return output

    def _read(self, name: str, take: bool = True) -> Output:
        """A column that is said to be the prediction, by what it holds."""
        roles, table = self.roles, self.roles.table
        roles.take("predicted", [name] if take else [])
        if self.literal:
            return Output(predicted=read_labels(roles, name, True))
        if (matrix := table.nested(name)) is not None and matrix.shape[1] > 1:
            return self._matrix([name], matrix)
        column = table.series(name)
        lists = as_lists(column)
        if lists is not None and not self.multilabel and not lists.dtype.inner.is_nested():  # type: ignore[attr-defined]
            width = min(int(lists.list.len().max() or 1), MOST_GUESSES)  # type: ignore[arg-type]
            columns = [lists.list.get(at, null_on_oob=True) for at in range(width)]
            if any(map(has_fractions, columns)):
                if width > 1:
                    row = int((lists.list.len() != width).arg_max() or 0)
                    raise InputError(f"{table.place(row)}: the list in {name!r} lacks some of the {width} scores.")
                return Output(scores=ScoreColumns([name], table.matrix([name]), None))
            return self._ranked([name], columns)
        is_score = has_fractions(column) and any(
            self.classes.find(label) is None for label in coded(column.head(100)).used() if label
        )
        if lists is None and (
            is_score
            or (
                roles.options.scores != "auto"
                and not roles.taken.get("score")
                and len(self.classes) == 2
                and not self._matches(column)
            )
        ):
            return Output(scores=ScoreColumns([name], table.matrix([name]), None))
        if self.multilabel and lists is None and roles.options.task == "auto":
            raise InputError(
                f"{table.source}: the truth holds sets and column {name!r} holds single values. "
                "Choose --task multilabel, or --task exact-match if any one of the true answers is right."
            )
        return Output(predicted=read_labels(roles, name, False))

    def _matches(self, column: pl.Series) -> bool:
        return not is_numeric(column) or None not in self.classes.find_all(coded(column).used())

    def _unnamed(self, names: Sequence[str]) -> Output:
        table = self.roles.table
        if all(isinstance(table.columns[name], int) or is_numeric(table.series(name)) for name in names):
            output = self._matrix(names, table.matrix(names))
        elif any(has_fractions(table.series(name)) for name in names):
            raise self._mixed(names)
        else:
            output = self._ranked(names, [table.series(name) for name in names])
        self.roles.take("score" if output.scores else "ranked", names)
        return output

    def _mixed(self, names: Sequence[str]) -> InputError:
        return InputError(
            f"{self.roles.table.source} has no header, and mixes labels with scores in {quoted(names)}. Add a header, or "
            "name the roles, as in --column predicted=column_1 --column confidence=column_2."
        )

    def _matrix(self, names: Sequence[str], matrix: Matrix) -> Output:
        """Whole numbers are ranked guesses, unless they are all 0 or 1."""
        head = matrix.part(0, min(matrix.shape[0], 200)).read()
        whole = (head == np.floor(head)) | (head != head)
        scores = Output(scores=ScoreColumns(names, matrix, None))
        if self.roles.options.scores != "auto":
            return scores
        if not whole.all():
            is_label = whole[:, 0].all() and len(head) > 3 and np.ptp(head[:, 0]) > 0 and not whole[:, -1].all()
            if is_label and np.abs(head.sum(axis=1) - np.median(head.sum(axis=1))).max() > 0.1:
                raise self._mixed(names)
            return scores
        found = survey(Scores(matrix, "raw"), self.workers)
        if (
            (found.lowest >= 0 and found.highest <= 1)
            or (found.bad_row is None and not found.whole)
            or matrix.shape[1] > MOST_GUESSES
        ):
            return scores
        columns = [
            pl.Series(np.ascontiguousarray(column, None if column.dtype.kind != "f" else float))
            for column in matrix.read().T
        ]
        if any(map(has_fractions, columns)):
            return scores
        if self.multilabel:
            return Output(predicted=read_labels(self.roles, names[0], False)) if len(names) == 1 else scores
        return self._ranked(names, columns)

    def _ranked(self, names: Sequence[str], columns: Sequence[pl.Series]) -> Output:
        grid = coded_grid(columns)
        head = np.sort(grid.codes[:1000], axis=1)
        known = np.array([self.classes.find_all([name])[0] is not None for name in grid.names])
        if ((head[:, 1:] == head[:, :-1]) & known[head[:, 1:]]).any(axis=1).mean() > 0.3:
            raise InputError(
                f"{self.roles.table.source}: {quoted(names)} would be ranked guesses, but rows name a class twice. If "
                "they are scores, add --scores; if one is the truth or each is a model, say so with --column."
            )
        return Output(predicted=Labels(grid.codes[:, 0], grid.names), ranked=grid if columns[1:] else None)

    def _guesses(self) -> Output:
        """`pred1, pred2, …`, perhaps with `pred1_score`."""
        roles, table = self.roles, self.roles.table
        found = {name: match for name in roles.free() if (match := GUESS.fullmatch(key(name))) and table.is_flat(name)}
        numbered = {int(match[1]): name for name, match in found.items() if match[2] in (None, "label", "class")}
        names = [numbered[rank] for rank in sorted(numbered)]
        if (
            roles.is_off("ranked")
            or self.multilabel
            or sorted(numbered) != list(range(1, len(names) + 1))
            or any(has_fractions(table.series(name)) for name in names)
        ):
            names = []
        names = roles.asked("ranked") or names
        if not names:
            return Output()
        roles.take("ranked", names)
        output = (
            self._ranked(names, [table.series(n) for n in names]) if names[1:] else self._read(names[0], take=False)
        )
        stated = [
            name
            for name in roles.free()
            if re.fullmatch(
                r"(?:(?:pred|prediction|top|guess)(\d+))?(?:score|prob|probability|conf|confidence)(\d+)?", key(name)
            )
            and re.search(r"\d", name)
        ]
        if stated and (len(stated) == 1 or len(stated) == len(names)) and all(map(table.is_flat, stated)):
            stated.sort(key=lambda name: int(re.findall(r"\d+", name)[0]))
            head = table.head(min(table.height, 1000)).matrix(stated).read()
            if not (np.diff(head, axis=1) > 0).any():  # Scores of classes 1, 2, 3 would not always fall.
                roles.take("confidence", stated)
                return replace(output, confidence=ScoreColumns(stated[:1], table.matrix(stated[:1]), None))
        return output

    def _guess_scores(self, output: Output) -> Output:
        """A falling list of scores beside as many guesses belongs to the guesses, not to the classes."""
        scores, ranked = output.scores, output.ranked
        if scores is None or ranked is None or scores.labels is not None or scores.width != ranked.codes.shape[1]:
            return output
        if (np.diff(scores.matrix.part(0, min(scores.matrix.shape[0], 1000)).read(), axis=1) > 0).any():
            return output
        return replace(output, scores=None, confidence=replace(scores, matrix=Picked(scores.matrix, np.array([0]))))

    def _named_scores(self, output: Output) -> Output:
        roles, table = self.roles, self.roles.table
        if self.multilabel and (flags := roles.asked("predicted"))[1:]:
            output = self._flags(output, dict(zip(flags, without_affix(flags), strict=True)))
        if asked := roles.asked("score"):
            groups = class_columns(table, asked, self.classes, any_affix=True)
            labels = (
                [groups[0].get(name) or bare for name, bare in zip(asked, without_affix(asked), strict=True)]
                if groups
                else None
            )
            names_class = asked[1:] or (
                groups and asked[0] not in table.unnamed and class_columns(table, asked, self.classes)
            )
            return replace(
                output, scores=self._scores(asked, labels if names_class and asked[0] not in table.unnamed else None)
            )
        if roles.is_off("score"):
            return output
        roled = {*named_for("predicted", roles.free()), *named_for("confidence", roles.free())}
        free = [name for name in roles.free() if name not in roled or self.classes.find(name) is not None]
        groups = [group for group in class_columns(table, free, self.classes) if self._is_enough(group)]
        if self.multilabel and groups[1:]:
            decided = next((group for group in groups if read_flags(roles, list(group)) is not None), None)
            output, groups = (
                (self._flags(output, decided), [g for g in groups if g is not decided]) if decided else (output, groups)
            )
        lone = [
            name
            for name in free
            if LONE_SCORE.fullmatch(key(name))
            and (not table.is_flat(name) or is_numeric(table.series(name)) or table.nested(name))
        ]
        if lone and groups and len(groups[0]) == 1:
            groups += [{name: ""} for name in lone]
        options = (
            groups
            or [{name: ""} for name in [n for n in lone if not table.is_flat(n) or table.nested(n)] or lone]
            or self._numbered(free)
        )
        options = [option for option in options if "logit" not in next(iter(option)).lower()] or options
        if options[1:] and len(self.classes) == 2 and all(len(option) == 1 for option in options):
            roles.only("score", [next(iter(option)) for option in options])
        elif options[1:]:
            first = [next(iter(option)) for option in options]
            raise InputError(
                f"{table.source}: the scores could start at {quoted(first)}. Choose with --column 'score=PREFIX*'."
            )
        if not options:
            return output
        labels = list(options[0].values())
        return replace(output, scores=self._scores(list(options[0]), labels if labels[0] else None))

    def _is_enough(self, group: dict[str, str]) -> bool:
        """One column that happens to share a class's name is a score only where there are two classes."""
        if len(group) > 1 or len(self.classes) > 2:
            return len(group) > 1
        return has_fractions(self.roles.table.series(next(iter(group)))) or bool(
            SCORE_WORDS.search(next(iter(group)).lower())
        )

    def _numbered(self, names: Sequence[str]) -> list[dict[str, str]]:
        """`prob_0, prob_1, …` where the truth has other names for the classes: a matrix that needs `--classes`."""
        counting = Classes([str(k) for k in range(len(names))])
        groups = class_columns(self.roles.table, names, counting) if not self.roles.candidates("predicted") else []
        return [
            dict.fromkeys(group, "")
            for group in groups
            if list(group.values()) == counting.names[: len(group)] and len(group) > 1
        ]

    def _flags(self, output: Output, labels: dict[str, str]) -> Output:
        flags = read_flags(self.roles, list(labels))
        assert flags is not None
        self.roles.take("predicted", list(labels))
        return replace(output, predicted=flag_sets(flags, list(labels.values()), False))

    def _scores(self, names: Sequence[str], labels: Sequence[str] | None) -> ScoreColumns:
        table = self.roles.table
        self.roles.take("score", names)
        if not all(map(table.is_flat, names)) and (names[1:] or table.nested(names[0]) is None):
            raise InputError(
                f"{table.source}: {quoted(names)} must hold equally long lists of numbers, a score per class."
            )
        return ScoreColumns(names, table.matrix(names), labels)
