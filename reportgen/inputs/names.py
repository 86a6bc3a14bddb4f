"""What column names mean."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# For each role, its usual names, and then names that count only where none of those is present.
ROLE_NAMES = {
    "id": ("id index idx image file filename path", "filepath imagepath uid uuid row rowindex"),
    "truth": (
        "label y ytrue truelabel truth target actual gold groundtruth obs answer class",
        "true trueclass actuallabel actualclass goldlabel gt gtlabel ytest labelid observed reference expected",
    ),
    "predicted": (
        "prediction pred ypred predlabel predicted predict predclass predictionlabel",
        "predictedlabel predictedclass predictionclass yhat ypredicted predlabelid",
    ),
    "confidence": ("confidence predictionscore", "conf"),
    "correct": ("correct iscorrect acc exactmatch", ""),
    "split": ("split", ""),
    "model": ("model", "modelname"),
}
ROLES = (*ROLE_NAMES, "score", "ranked", "group")
SCORE_WORDS = re.compile("prob|pred|score|logit|conf")
LONE_SCORE = re.compile(
    "(y|pred|ypred|predict|predicted|prediction|class|log|decision)?(scores?|prob(a|as|s|ability|abilities)?|logits?)"
)
GUESS = re.compile(r"(?:pred|prediction|top|guess)(\d+)(label|class|score|prob|probability|conf|confidence)?")
HARNESS_ID, HARNESS_FILTER, HARNESS_ANSWER = "doc_id", "filter", "filtered_resps"  # As lm-evaluation-harness has them.


def normal(text: str) -> str:
    """Under an ASCII locale, arguments and file names arrive as escaped bytes, which are UTF-8 like all other text."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
    return text.strip()


@lru_cache(1 << 17)
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, normal(name).casefold()))


def _spellings(role: str, names: str) -> set[str]:
    endings = ("", "s", "es") if role in ("truth", "predicted", "id", "confidence") else ("",)
    return {name + ending for name in names.split() for ending in endings} - {"yes", "ys"}


ROLE_KEYS = {role: [_spellings(role, names) for names in tiers] for role, tiers in ROLE_NAMES.items()}
ALL_KEYS = {name: role for role, tiers in ROLE_KEYS.items() for names in tiers for name in names}


def named_for(role: str, columns: Iterable[str]) -> list[str]:
    """The columns with one of a role's usual names."""
    names = list(columns)
    return next(filter(None, ([name for name in names if key(name) in tier] for tier in ROLE_KEYS[role])), [])


def is_id_like(name: str) -> bool:
    """`question_id` or `PassengerId`, but not `label_id`."""
    return bool(re.search(r"[\W_](?i:id)$|[a-z]I[dD]$", name)) and ALL_KEYS.get(key(name)[:-2], "id") == "id"


def is_role_name(name: str) -> bool:
    """Whether a cell would mark its row as the header."""
    found = key(name)
    known = found in ALL_KEYS and found != "true"
    return known or is_id_like(name) or bool(LONE_SCORE.fullmatch(found) or GUESS.fullmatch(found))


def matching(pattern: str, columns: Iterable[str]) -> list[str]:
    """The columns that a user's name picks: exactly if it can, else ignoring case, else ignoring punctuation too."""
    names = list(columns)
    if pattern in names:
        return [pattern]
    wildcard = ".*".join(map(re.escape, normal(pattern).split("*")))
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if found := list(filter(re.compile(wildcard, flags).fullmatch, names)):
            return found
    return [name for name in names if "*" not in pattern and key(pattern) and key(name) == key(pattern)]
