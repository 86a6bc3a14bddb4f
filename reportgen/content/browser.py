"""The data with which the page's browser lists items."""

import base64
from typing import Any

import numpy as np

from reportgen.content.context import Context
from reportgen.content.items import where
from reportgen.core.arrays import Array
from reportgen.core.items.listing import ChosenItems
from reportgen.core.items.sampling import LONGEST_TEXT
from reportgen.core.items.table import RunAnswers
from reportgen.wording import printable, shortened

FEW_AMOUNTS = 256


def browser_data(context: Context) -> dict[str, Any] | None:
    """Return the items in the form of `ItemData` in templates/js/types.d.ts."""
    result, chosen = context.result, context.result.review.chosen
    if chosen is None:
        return None
    is_multilabel = result.test_set.task.has_label_sets
    table, vocabulary = chosen.table, chosen.table.vocabulary
    names = [name.whole for name in context.classes] + [""] if result.levels else vocabulary.names
    return {
        "total": result.test_set.items,
        "rows": table.rows,
        "ids": None if table.ids is None else [_short(str(item_id)) for item_id in table.ids],
        "names": [] if is_multilabel else list(map(_short, names)),
        "labels": vocabulary.labels if is_multilabel else None,
        "meanings": vocabulary.normalized_numbers() if result.test_set.task.has_free_text else None,
        "levels": [
            {"names": level.classes, "ancestors": level.ancestors}
            for level in result.levels
            if level.ancestors is not None
        ],
        "truth": table.truth,
        "weights": None if table.weights is None else _amounts(table.weights),
        "positive": result.test_set.positive,
        "prices": chosen.prices and list(map(_amounts, chosen.prices)),
        "currency": result.test_set.metadata.currency,
        "slices": [[column, list(values.names), values.codes] for column, values in table.slices.items()],
        "models": [_answers(context, chosen, answers) for answers in table.answers],
        "texts": list(chosen.excerpts.texts.items()),
        "pictures": [webp and base64.b64encode(webp).decode() for webp in chosen.excerpts.pictures],
        "suspects": [
            [index, _short(suspect.suggested), suspect.suspicion] for index, suspect in chosen.suspects.items()
        ],
        "found": [
            [where(found), places]
            for found, places in zip(
                result.review.search.found if result.review.search else (), chosen.found, strict=True
            )
        ],
    }


def _short(text: str) -> str:
    return printable(shortened(text, LONGEST_TEXT))


def _amounts(values: Array) -> Array:
    """Return weights or costs: in full if few are distinct, since they then compress well, and else to 8 digits."""
    distinct, inverse = np.unique(values, return_inverse=True)
    kept = (
        distinct if len(distinct) <= FEW_AMOUNTS else np.array([float(f"{amount:.8g}") for amount in distinct.tolist()])
    )
    amounts: Array = kept[inverse]
    return amounts


def _answers(context: Context, chosen: ChosenItems, answers: RunAnswers) -> dict[str, Any]:
    """Return a model's predictions. A correct one is stored as 0, which compresses well, and others as index + 1."""
    predicted, right, confidence, scores = answers.predicted, answers.is_correct, answers.confidence, answers.scores
    costs, is_binary = chosen.costs.get(answers.model), context.test_set.positive is not None
    is_derived = is_binary and scores is not None and context.model_results[answers.model].are_probabilities
    stated = None if confidence is None or is_derived else thousandths(confidence)
    return {
        "model": context.names[answers.model].id,
        "runs": context.model_results[answers.model].runs,
        "mistakes": chosen.mistakes.get(answers.model),
        "predicted": None
        if predicted is None
        else np.where(predicted == chosen.table.truth, 0, predicted.astype(np.int64) + 1),
        "right": None if right is None else right.view(np.uint8),
        "thousandths": stated,
        "confidence": None if confidence is None else "score" if stated is None else _precision(stated, confidence),
        "costs": None if costs is None else _amounts(costs),
        "scores": scores
        and {
            "counts": np.bincount(scores.places, minlength=len(chosen.table)),
            "classes": scores.classes,
            "values": scores.values,
            "floors": scores.floors if len(scores.floors) > 1 else None,
            "digits": scores.digits,
            "hasEveryCut": scores.has_every_cut,
        },
    }


def _precision(stated: Array, confidence: Array) -> str:
    return "exact" if np.allclose(stated / 1000, confidence, rtol=1e-7, atol=0) else "rounded"


def thousandths(confidence: Array) -> Array:
    """Round confidences to thousandths. The result is 1000 only for a confidence of exactly 1."""
    rounded: Array = np.minimum(np.rint(1000 * confidence), 999 + (confidence >= 1)).astype(int)
    return rounded
