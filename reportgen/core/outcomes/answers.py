"""Grading free text by exact match."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np

from reportgen.core.arrays import Array, distinct
from reportgen.core.study import Categorical, split_joined
from reportgen.core.weighting import Weighting
from reportgen.records import Record

PAIRS = {'"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "`": "`", "(": ")", "[": "]", "{": "}"}
# A number with thousands separators. In `1,2,300` and `(1,200)` the commas separate the members of a list.
GROUPED_NUMBER = re.compile(r"(?<![\d(\[{])(?<!\d[.,])[1-9]\d{0,2}(,\d{3})+(?!,?\d)")


def normalize_answer(answer: str) -> str:
    """Normalize an answer's case, spacing, final period, enclosing quotes or brackets, and thousands separators.

    `(1, 2)` and `[1, 2]` differ in meaning, so brackets around a comma are kept.
    """
    text = " ".join(unicodedata.normalize("NFKC", answer).casefold().split())
    bare = text.removesuffix(".").rstrip()
    while _is_wrapped(bare):
        bare = bare[1:-1].strip().removesuffix(".").rstrip()
    return GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), bare) if "," in bare else bare or text


def _is_wrapped(text: str) -> bool:
    """Return whether the last character closes the first, as in `(a)` but not in `(a)(b)`."""
    if len(text) < 3 or PAIRS.get(text[0]) != text[-1]:
        return False
    inner = text[1:-1]
    if text[0] not in "([{":
        return text[-1] not in inner or text[-1] in "'’"
    depth = 0
    for character in inner:
        depth += (character == text[0]) - (character == text[-1])
        if depth < 0 or character == ",":
            return False
    return True


def matches(truth: Categorical, answers: Categorical, prepare: Callable[[str], str] = normalize_answer) -> Array:
    """Return (items,) whether each answer matches an accepted answer. A missing answer is incorrect."""
    accepted = [{prepare(answer) for answer in split_joined(name)} for name in truth.names]
    given = [prepare(name) for name in answers.names]
    keys, index, _ = distinct(truth.codes * np.int64(len(given)) + answers.codes, len(accepted) * len(given))
    pairs = (divmod(key, len(given)) for key in keys.tolist())
    is_correct: Array = np.array(
        [bool(given[answer_code]) and given[answer_code] in accepted[true] for true, answer_code in pairs]
    )[index]
    return is_correct


def commonest_answer(truth: Categorical, weighting: Weighting) -> str:
    """Return the constant answer that would be correct most often."""
    votes: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for name, count in sorted(zip(truth.names, weighting.masses(truth.codes, len(truth.names)).tolist(), strict=True)):
        forms = {normalize_answer(answer): answer for answer in split_joined(name)}
        votes.update(dict.fromkeys(forms, count))
        for form, answer in forms.items():
            spelling.setdefault(form, answer)
    return spelling[votes.most_common(1)[0][0]] if votes else ""


class AnswerSummary(Record):
    missing: float
    correct_by_normalization: (
        float | None
    )  # The mass that is correct only after normalization. None if a harness gave the grades.
    # The most common incorrect answers after normalization, each in its most common spelling.
    incorrect: list[tuple[str, float]]


def summarise_answers(
    truth: Categorical, answers: Categorical, is_correct: Array, weighting: Weighting, *, graded: bool
) -> AnswerSummary:
    spellings: dict[str, Counter[str]] = {}
    masses = weighting.take(np.flatnonzero(~is_correct)).masses(answers.codes[~is_correct], len(answers.names))
    for name, mass in sorted(zip(answers.names, masses.tolist(), strict=True)):
        if name and mass:
            spellings.setdefault(normalize_answer(name), Counter())[name] = mass
    incorrect = Counter({variants.most_common(1)[0][0]: variants.total() for variants in spellings.values()})
    missing = weighting.sum(np.array([not name for name in answers.names])[answers.codes])
    correct_by_normalization = None if graded else weighting.sum(is_correct & ~matches(truth, answers, str))
    return AnswerSummary(missing, correct_by_normalization, list(incorrect.most_common(10)))
