"""Finds the columns that predict a hypothesized truth column, and measures how well they do."""

from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.core.arrays import Array
from reportgen.inputs.resolve.class_columns import class_columns
from reportgen.inputs.resolve.search.class_names import renumbered
from reportgen.inputs.resolve.search.models import PROBABILITY_WORD, ModelColumns
from reportgen.inputs.resolve.search.samples import SamplePair
from reportgen.inputs.roles import is_a_models_name, names_a_model, names_the_truth, subject
from reportgen.inputs.values.agreement import STRONG, Association, agreement, separation
from reportgen.inputs.values.classes import Classes, looks_missing, usual_positive
from reportgen.inputs.values.labels import Labels, is_index
from reportgen.inputs.values.names import key
from reportgen.records import Record, replace

PLAIN_VALUES = {"yes", "no", "y", "n", ""}  # Any feature may share these, and numbers, with a prediction.


class Predictor(Record):
    """One model's columns, and how well they predict a truth."""

    role: str
    columns: Sequence[str]
    fit: Association
    penalty: float = 0.0  # For a probability that is on average far from the share of positives.
    needs_flag: bool = True  # Given the truth, the resolver would not find these columns by itself.


def _is_named_like_an_output(name: str) -> bool:
    return bool(PROBABILITY_WORD.search(key(name))) or names_a_model(name)


class TruthHypothesis:
    """The hypothesis that one column is the truth, evaluated on the rows where that column has a label."""

    def __init__(self, samples: SamplePair, models: ModelColumns, name: str) -> None:
        self.samples, self.models, self.name, self.sample = samples, models, name, samples.output
        labels = samples.truth.labels[name]
        has_enough = len(labels.members()) > 2
        is_missing = np.array([not label or (has_enough and looks_missing(label)) for label in labels.names])
        self.rows: Array = np.flatnonzero(~is_missing[labels.codes])
        self.truth = labels.take(self.rows)
        self.missing_share = 1 - len(self.rows) / len(labels.codes)

    @property
    def has_distinctive_labels(self) -> bool:
        """Return whether the labels are words that an unrelated column would not share by chance."""
        return any(label not in PLAIN_VALUES and not is_index(label.lstrip("-")) for label in self.truth.members())

    def predictors(self, *, is_named: bool) -> list[Predictor]:
        """Return the likeliest models' labels and scores. `is_named` means that the name suggests a truth column."""
        found = self._labels(is_named=is_named)
        if found or not self.models.predictions:
            scores = self._scores()
            found += scores if not found or any(predictor.fit.beats_chance for predictor in scores) else []
        return found if any(predictor.fit.beats_chance for predictor in found) else self._unnamed() or found

    def _agreeing(self, names: Iterable[str]) -> list[Predictor]:
        """Return the columns that share the truth's values. A copy is dropped unless it names another model."""
        labels, found = self.sample.labels, list[Predictor]()
        for name in (name for name in names if not (self.samples.is_one_table and name == self.name)):
            copied = (predictor.columns[0] for predictor in found if labels[name].same_as(labels[predictor.columns[0]]))
            is_copy = any(not (subject(name) and subject(other)) or subject(name) == subject(other) for other in copied)
            if (not is_copy or is_a_models_name(name)) and (fit := agreement(self.truth, labels[name].take(self.rows))):
                found.append(Predictor("predicted", [name], fit))
        return found

    def _labels(self, *, is_named: bool) -> list[Predictor]:
        sample, models = self.sample, self.models
        ranked = sample.schema.columns("ranked")
        if not (self.samples.is_one_table and self.name in ranked) and (first := sample.top_ranked()):
            fit = agreement(self.truth, first.take(self.rows))
            return [Predictor("predicted", ranked, fit, needs_flag=False)] if fit else []
        if found := self._agreeing(models.predictions):
            others = [name for name in models.other_labels if name not in models.predictions and is_a_models_name(name)]
            return [*self._with_namesakes(found), *self._agreeing(others)]
        if found := self._agreeing(models.other_labels):
            return self._with_peers(found) if len(found) > 1 and not models.predictions else found
        for name in [name for name in models.predictions if name != self.name or not self.samples.is_one_table][:1]:
            if is_named and (fit := agreement(self.truth, renumbered(self.truth, sample.labels[name].take(self.rows)))):
                return [Predictor("predicted", [name], replace(fit, strength=fit.strength - 0.05))]
        return []

    def _with_namesakes(self, found: list[Predictor]) -> list[Predictor]:
        """Add the predictions that share too few labels with the truth to agree, but are named like one that does."""
        first, by_name = found[0], {predictor.columns[0]: predictor for predictor in found}
        for name in self.models.predictions:
            shares_labels = not set(self.sample.labels[name].members()).isdisjoint(self.truth.members())
            is_namesake = names_a_model(name) and names_a_model(first.columns[0]) and name != self.name
            if name not in by_name and is_namesake and shares_labels:
                by_name[name] = Predictor("predicted", [name], Association(0, 0, first.fit.items, "shares some labels"))
        return [by_name[name] for name in self.models.predictions if name in by_name]

    def _with_peers(self, named: list[Predictor]) -> list[Predictor]:
        """Add the columns that stand among those named after models, or that predict the truth as well as they do."""
        order, names = list(self.sample.labels), {peer.columns[0] for peer in named}
        places, least = [order.index(name) for name in names], max(0.5, min(peer.fit.strength for peer in named))
        return [
            peer
            for peer in self._agreeing(name for name in order if not names_the_truth(name))
            if min(places) <= order.index(peer.columns[0]) <= max(places)
            or (order.index(peer.columns[0]) in (min(places) - 1, max(places) + 1) and STRONG <= peer.fit.strength < 1)
            or ((self.has_distinctive_labels or peer.fit.strength >= least) and peer.fit.strength < 1)
        ]

    def _scores(self) -> list[Predictor]:
        """Return a score per class for each model or, for two classes, the likeliest single scores."""
        if found := self._matrices():
            return found
        for names in (self.models.scores, self.models.other_scores):
            found = self._single_scores(names)
            strong = [predictor for predictor in found if predictor.fit.beats_chance]
            kept = [p for p in found if len(strong) > 1 or p in strong or _is_named_like_an_output(p.columns[0])]
            if found:
                return kept or found[:1]
        return []

    def _matrices(self) -> list[Predictor]:
        sample, classes = self.sample, Classes(self.truth.members())
        table, field = sample.schema.table, sample.schema.field("score")
        by_name = [group for group in class_columns(table, list(sample.scores), classes) if len(group) > 1]
        by_sum = [
            group for group in class_columns(table, sample.distribution, classes, any_affix=True) if len(group) > 1
        ]
        attempts: list[tuple[Sequence[tuple[Sequence[str], Sequence[str]]], bool]] = [
            ([(list(group), list(group.values())) for group in by_name], len(by_name) > 1),
            ([(list(group), list(group.values())) for group in by_sum[:1]], True),
            ([(field.columns, [])] if field else [], False),
            ([(sample.distribution, [])] if len(sample.distribution) > 2 else [], True),
        ]
        for groups, needs_flag in attempts:
            fits = [(columns, self._fit(sample.best_of(columns, labels))) for columns, labels in groups]
            if found := [Predictor("score", columns, fit, needs_flag=needs_flag) for columns, fit in fits if fit]:
                return found
        return []

    def _fit(self, decided: Labels | None) -> Association | None:
        if decided is None:
            return None
        predicted = decided.take(self.rows)
        return agreement(self.truth, predicted) or agreement(self.truth, renumbered(self.truth, predicted))

    def _single_scores(self, names: Sequence[str]) -> list[Predictor]:
        """Rate each column as the score of the usual positive class, or else of either. Drop a probability's logit."""
        members = self.truth.members()
        usual = usual_positive(Classes(members))
        found: dict[tuple[tuple[str, ...], float], Predictor] = {}
        for name in names if len(members) == 2 else []:
            values = self.sample.scores[name][self.rows]
            masks = [self.truth.where(label) for label in (members if usual is None else [members[usual]])]
            if fits := [(fit, mask) for mask in masks if (fit := separation(mask, values))]:
                fit, mask = max(fits, key=lambda pair: pair[0].z)
                penalty = 1.5 * abs(values.mean() - mask.mean()) if name in self.sample.probabilities else 0.1
                identity = tuple(w for w in subject(name) if w not in ("pct", "percent")), round(fit.strength, 9)
                if identity not in found or penalty < found[identity].penalty:
                    found[identity] = Predictor("score", [name], fit, float(penalty))
        return list(found.values())

    def _unnamed(self) -> list[Predictor]:
        """Return the columns that predict the truth better than features tend to, if no name indicates a model."""
        sample, samples = self.sample, self.samples
        is_settled = not samples.is_one_table and samples.truth.schema.columns("truth") == [self.name]
        if (self.models.predictions or self.models.scores) and not is_settled:
            return []
        is_bare = len(sample.names) <= 3
        names = [
            n
            for n, labels in sample.labels.items()
            if not names_the_truth(n) and not labels.take(self.rows).same_as(self.truth)
        ]
        found = self._agreeing(names)
        least = (0.0 if is_bare else STRONG) if found and self.has_distinctive_labels else 0.2 if is_bare else 0.5
        found = found or self._single_scores(list(sample.scores) if is_bare else sample.probabilities)
        strong = [other for other in found if other.fit.beats_chance and other.fit.strength - other.penalty >= least]
        if strong and strong[0].role == "predicted" and self.has_distinctive_labels:
            return found
        best = max((other.fit.strength for other in strong), default=0)
        return [other for other in strong if other.fit.strength >= 0.7 * best]  # Far weaker columns are features.
