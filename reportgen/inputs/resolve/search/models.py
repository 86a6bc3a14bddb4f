"""Finds the columns that seem to be a model's output, before it is known what they predict."""

import re
from collections.abc import Mapping, Sequence

from reportgen.inputs.resolve.scores import MIN_SURE, looks_like_confidence
from reportgen.inputs.resolve.search.samples import SamplePair
from reportgen.inputs.roles import has_keyword, is_a_models_name, names_a_model, names_an_output, names_the_truth
from reportgen.inputs.values.agreement import agreement, follows_from
from reportgen.inputs.values.names import key
from reportgen.records import Record

PROBABILITY_WORD = re.compile("prob|pred|logit")


class ModelColumns(Record):
    """The columns of a table that may be a model's output."""

    predictions: Sequence[str]  # Labels that are flagged or named as predictions.
    other_labels: Sequence[str]  # Labels that are named after a model, or follow from a score.
    scores: Sequence[str]
    other_scores: Sequence[str]  # Numbers that are only loosely named like a score.
    thresholded: Mapping[str, Sequence[str]]  # For labels that are a threshold on some scores, those scores.

    @property
    def all(self) -> list[str]:
        return [*self.predictions, *self.other_labels, *self.scores]

    def is_output(self, name: str) -> bool:
        return name in self.predictions or name in self.thresholded or names_a_model(name)


def model_columns(samples: SamplePair) -> ModelColumns:
    sample, schema = samples.output, samples.output.schema
    is_long = len(sample.profile.rows) >= MIN_SURE
    numbers = [name for name in sample.scores if not (is_long and looks_like_confidence(sample.profile[name]))]
    suggestive = [name for name in numbers if names_an_output(name)]
    if schema.is_flagged("score"):
        scores, suggestive = [name for name in schema.explicit_columns("score") if name in sample.scores], []
    else:
        assigned = schema.competing_columns("score")
        unit = [name for name in numbers if name in sample.probabilities]
        worded = [
            name for name in suggestive if PROBABILITY_WORD.search(key(name)) and (name in unit or "logit" in key(name))
        ]
        worded += [name for name in suggestive if is_a_models_name(name)]
        found = {*assigned, *worded} if worded or assigned else {*suggestive, *filter(names_a_model, unit)} & {*unit}
        found = found or set(sample.distribution if len(sample.distribution) == 2 else ())
        scores = [name for name in numbers if name in found]
    thresholded = {
        name: behind
        for name, labels in sample.labels.items()
        if (behind := [score for score in scores if follows_from(labels, sample.scores[score])])
    }
    other_scores = [name for name in suggestive if name not in scores]
    if schema.is_flagged("predicted"):
        flagged = [name for name in schema.explicit_columns("predicted") if name in sample.labels]
        return ModelColumns(flagged, [], scores, other_scores, thresholded)
    named = {*schema.columns("predicted"), *_mistaken_truth(samples, thresholded)}
    predictions = [
        n for n in sample.labels if n in named or (has_keyword("predicted", n) and not has_keyword("truth", n))
    ]
    others = [
        name for name in sample.labels if (name in thresholded or names_a_model(name)) and not names_the_truth(name)
    ]
    return ModelColumns(predictions, others, scores, other_scores, thresholded)


def _mistaken_truth(samples: SamplePair, thresholded: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the column that was assigned as the truth, if it agrees with the scores or stands beside a confidence."""
    sample, schema = samples.output, samples.output.schema
    names = sorted(
        filter(sample.labels.__contains__, schema.competing_columns("truth")), key=lambda name: key(name) != "label"
    )
    names, field = names[:1], schema.field("score")
    if not names or schema.has("predicted", "ranked") or (samples.is_one_table and schema.is_flagged("truth")):
        return []
    if field is None:
        return [] if samples.is_one_table else names
    labels = sample.labels[names[0]]
    if decided := sample.best_of(field.columns, field.classes):
        return names if decided.same_as(labels) or not (samples.is_one_table or agreement(labels, decided)) else []
    single, classes = sample.scores.get(field.columns[0]), len(labels.members())
    is_confidence = single is not None and single.max() <= 1 and (classes > 3 or single.min() >= 1 / max(2, classes))
    has_competitor = any(names_a_model(name) or has_keyword("predicted", name) for name in sample.labels)
    is_beside_confidence = is_confidence and not has_competitor and not names_the_truth(names[0])
    return names if names[0] in thresholded or is_beside_confidence else []
