"""From a sheet's labels and columns to a run in terms of the classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Array
from reportgen.core.findings import Finding
from reportgen.core.scores import InMemory, Scores, Workers
from reportgen.core.study import Run, Task, parts
from reportgen.errors import InputError
from reportgen.inputs.classes import Classes, no_column_error
from reportgen.inputs.labels import Labels, is_index
from reportgen.inputs.score_columns import SLACK, ScoreColumns
from reportgen.inputs.sheets import Sheet
from reportgen.wording import counted, quoted


def encode(labels: Labels, classes: Classes) -> Array:
    """Class indices, or a row of flags for each set. One index past the classes stands for no class."""
    members = labels.members()
    found = {
        label: len(classes) if k is None else k for label, k in zip(members, classes.find_all(members), strict=True)
    }
    if not labels.sets:
        table = np.array(
            [found.get(name, len(classes)) for name in labels.names], np.min_scalar_type(-len(classes) - 1)
        )
    else:
        table = np.zeros((len(labels.names), len(classes) + 1), bool)
        cells = [
            (code, found[label]) for code, name in enumerate(labels.names) for label in parts(name) if label in found
        ]
        table[tuple(np.array(cells, np.intp).reshape(-1, 2).T)] = True
    encoded: Array = table[labels.codes]
    return encoded


@dataclass(frozen=True)
class Binder:
    task: Task
    classes: Classes
    positive: int | None
    flag_columns: Sequence[str]  # The truth's, if it has them.
    workers: Workers
    findings: list[Finding]

    def run(self, sheet: Sheet, truth: Array, notes: list[str]) -> Run:
        """`notes` gains how the sheet was understood."""
        output = sheet.output
        assert output is not None
        run = Run(sheet.model, pairing=sheet.pairing)
        said = output.predicted and sheet.labels(output.predicted)
        if said and not said.sets and "" in said.names and (missing := int(said.counts()[said.names.index("")])):
            how = "" if self.task == "exact-match" and output.grade is not None else " They count as wrong."
            self._note(
                "missing-answers",
                f"gives no answer for {counted(missing, 'item')}.{how}",
                sheet,
                said.codes == said.names.index(""),
            )
        if self.task == "exact-match":
            return replace(run, answers=said, grade=None if output.grade is None else sheet.values(output.grade))
        if said:
            ranked = output.ranked and sheet.labels(output.ranked)
            run = replace(
                run,
                predicted=self._predicted(sheet, said, truth),
                ranked=encode(ranked, self.classes) if ranked else None,
            )
        scores, confidence = output.scores, output.confidence
        if scores and scores.width == 1 and self._is_confidence(sheet, scores, run):
            scores, confidence = None, confidence or scores
        if scores:
            return self._with_scores(run, sheet, scores, truth, notes)
        return replace(run, confidence=self._confidence(sheet, confidence, run, notes)) if confidence else run

    def _note(self, code: str, message: str, sheet: Sheet, where: Array | None = None) -> None:
        ids = None if where is None else sheet.ids
        examples = [] if ids is None or where is None else [str(one) for one in ids.gather(np.flatnonzero(where)[:3])]
        on = "" if sheet.split == "test" else f" (on {sheet.split})"
        self.findings.append(Finding(code, f"{sheet.model}{on} {message}", sheet.model, examples))

    def _predicted(self, sheet: Sheet, said: Labels, truth: Array) -> Array:
        classes, labels = self.classes, said.members()
        found = dict(zip(labels, classes.find_all(labels), strict=True))
        unknown = [label for label, k in found.items() if k is None]
        if len(unknown) == len(labels) and (labels or not said.sets):
            raise InputError(
                f"{sheet.source}: no prediction is one of the classes. It predicts {quoted(labels) or 'nothing'}, and "
                f"the classes are {quoted(classes.names)}. If one side holds indices, give their names with --classes; "
                "for free text, add --task exact-match."
            )
        if tidied := [label for label, k in found.items() if k is not None and classes.is_tidied(label)]:
            self._note(
                "labels-tidied",
                f"writes {quoted(tidied, 3)}, read as {quoted((classes.names[found[t] or 0] for t in tidied), 3)}.",
                sheet,
            )
        predicted = encode(said, classes)
        if unknown:
            lost = set(unknown)
            where = np.array([not lost.isdisjoint(parts(name)) for name in said.names])[said.codes]
            self._check_offset(sheet, said, truth, predicted)
            self._note(
                "unknown-label",
                f"predicts {quoted(unknown, 3)}, which is no class, for {counted(int(where.sum()), 'item')}. They count as wrong.",
                sheet,
                where,
            )
        return predicted

    def _check_offset(self, sheet: Sheet, said: Labels, truth: Array, predicted: Array) -> None:
        """Labels that count from 1 against indices that count from 0 would pass for a very bad model."""
        if said.sets or not all(map(is_index, said.members())):
            return
        for step in (1, -1):
            shifted = Labels(said.codes, [str(int(name) + step) if is_index(name) else name for name in said.names])
            fits = None not in self.classes.find_all(shifted.members())
            if fits and (encode(shifted, self.classes) == truth).mean() > max(0.5, 2 * (predicted == truth).mean()):
                raise InputError(
                    f"{sheet.source}: the predictions fit the truth only after adding {step}, so one side counts from 0 and "
                    "the other from 1. Renumber one, or if the truth counts from 1, list its labels: --classes 1,2,3"
                )

    def _column(self, sheet: Sheet, columns: ScoreColumns) -> Array:
        return Scores(columns.matrix, "raw", sheet.rows, scale=columns.scale).read()[:, 0]

    def _is_confidence(self, sheet: Sheet, scores: ScoreColumns, run: Run) -> bool:
        if run.predicted is None or self.positive is None:
            if self.positive is None and (run.predicted is None or self.task == "multilabel"):
                column = sheet.keys.roles.taken.get("truth", ["label"])[0]
                raise InputError(
                    f"{sheet.source}: one score column suits two classes, and there are {len(self.classes):,}. Save a score per "
                    f"class, or the predicted label. If column {column!r} is that, add --column 'predicted={column}' and --truth."
                )
            return run.predicted is not None
        says_no = (run.predicted == 1 - self.positive).any()
        return (
            scores.labels is None
            and scores.kind == "probabilities"
            and says_no
            and bool(self._column(sheet, scores).min() >= 0.5)
        )

    def _confidence(self, sheet: Sheet, columns: ScoreColumns, run: Run, notes: list[str]) -> Array | None:
        assert run.predicted is not None
        values, name = self._column(sheet, columns), columns.columns[0]
        values = np.where(np.isnan(values) & (run.predicted == len(self.classes)), 0, values)
        if np.isnan(values).any():
            raise InputError(
                f"{sheet.place(int(np.isnan(values).argmax()))}: the confidence in {name!r} is NaN or empty."
            )
        if values.min() < -SLACK or values.max() > 1 + SLACK:
            if sheet.keys.roles.options.scores != "probabilities" or values.min() < 0 or values.max() > 100:
                self._note(
                    "not-probabilities",
                    "has a confidence outside 0 to 1, which is left out. For percentages, add --scores probabilities.",
                    sheet,
                )
                return None
            values = values / 100
        if self.positive is not None and not sheet.keys.roles.asked("confidence"):
            against = values[run.predicted == 1 - self.positive]
            if len(against) and against.max() <= 0.5 and against.min() < 0.5:
                raise InputError(
                    f"{sheet.source}: {name!r} is under 0.5 wherever the negative class is predicted. If it is the positive "
                    f"class's probability, add --column 'score={name}'; if the predicted class's, --column 'confidence={name}'."
                )
        notes.append(f"{name} is the probability of the predicted class")
        return values

    def _with_scores(self, run: Run, sheet: Sheet, columns: ScoreColumns, truth: Array, notes: list[str]) -> Run:
        scores = Scores(columns.matrix, columns.kind, sheet.rows, scale=columns.scale)
        if columns.width > 1:
            scores = replace(scores, columns=self._pair_columns(sheet, columns, truth))
        elif columns.labels and self.classes.find_all(columns.labels)[0] != self.positive:
            values = scores.read()
            scores = Scores(
                InMemory((1 - values).round(15) if columns.kind == "probabilities" else -values), columns.kind
            )
            notes.append("its score is the negative class's, and the positive one gets the rest")
        if self.task == "multilabel" and run.predicted is None and columns.are_flags:
            notes.append("0 and 1 read as decisions")
            return replace(run, predicted=scores.per_item(self.workers, _decisions_block)[0])
        notes.append(f"scores read as {'percentages' if columns.scale != 1 else columns.kind}")
        if columns.assumed:
            squash = "sigmoid" if self.task == "multilabel" else "softmax"
            self._note(
                "assumed-logits", f"has negative scores, so they are read as logits and go through a {squash}.", sheet
            )
        if columns.kind == "raw":
            self._note(
                "not-probabilities",
                "has scores that are no probabilities. They rank, but give no log loss, Brier score or ECE.",
                sheet,
            )
        return replace(run, scores=scores)

    def _pair_columns(self, sheet: Sheet, columns: ScoreColumns, truth: Array) -> Array | None:
        """Each class's column."""
        classes = self.classes
        if columns.labels is None and classes.declared and columns.width != len(classes):
            raise InputError(
                f"{sheet.source} has {columns.width:,} score columns, and --classes has {len(classes):,} names."
            )
        labels = column_labels(columns, self.flag_columns)
        found = list(range(columns.width)) if columns.labels is None and classes.declared else classes.find_all(labels)
        if None in found or len(set(found)) < len(found):
            stray = [label for label, k in zip(labels, found, strict=True) if k is None or found.count(k) > 1]
            raise InputError(
                f"{sheet.source}: the score column for {quoted(stray)} matches no class of its own. Check --classes."
            )
        position = np.full(len(classes), -1)
        position[found] = np.arange(columns.width)
        present = truth.any(axis=0) if truth.ndim == 2 else np.bincount(truth, minlength=len(classes)) > 0
        if lost := [classes.names[k] for k in np.flatnonzero(present & (position < 0))]:
            raise no_column_error(
                sheet.source,
                lost,
                columns.width,
                columns.labels is not None,
                [classes.names[k] for k in np.flatnonzero(present)],
            )
        return None if np.array_equal(position, np.arange(columns.width)) else position


def column_labels(columns: ScoreColumns, flag_columns: Sequence[str]) -> Sequence[str]:
    """Unnamed columns follow the truth's flag columns, or else count from 0."""
    if columns.labels is not None:
        return columns.labels
    return flag_columns if len(flag_columns) == columns.width else [str(k) for k in range(columns.width)]


def _decisions_block(block: Scores) -> list[Array]:
    return [np.pad(block.read() == 1, ((0, 0), (0, 1)))]
