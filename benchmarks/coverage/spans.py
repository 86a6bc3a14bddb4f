"""Coverage and false positives with several entities in a sentence: `python -m benchmarks.coverage.spans [TRIALS]`.

Test sets are drawn from a finite population, so the true values are known exactly.
"""

import sys
from typing import NamedTuple

import numpy as np

from reportgen.core.formulas import F1
from reportgen.core.metrics import METRICS, of_class
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Setup, outcome_of
from reportgen.core.study import Categorical, Items, Run
from reportgen.core.tagging import Tagging, tag_code
from reportgen.core.tasks import SPANS
from reportgen.records import replace

POPULATION = 40_000  # Sentences.
TYPE_SHARES = [0.45, 0.3, 0.15, 0.1]
KEYS = ("micro_f1", "micro_precision", "micro_recall", "macro_f1", "token_accuracy")
SETUP = Setup(SPANS, len(TYPE_SHARES))


class Setting(NamedTuple):
    name: str
    sentences: int
    entities: float  # The mean number in a sentence.
    skill: float  # The mean log-odds that an entity is found.
    document: int = 1  # The sentences in a group.


SETTINGS = [
    Setting("100 sentences, 2 entities each", 100, 2, 1),
    Setting("500 sentences, 1 entity each", 500, 1, -0.5),
    Setting("200 sentences, 6 entities each", 200, 6, 3.5),
    Setting("40 groups of 8 sentences, 2 entities each", 320, 2, 1, 8),
]


def tagging(types: np.ndarray, sizes: np.ndarray, slots: np.ndarray) -> Tagging:
    """Return the tags of slots of three tokens, each of which starts with an entity of 0, 1 or 2 tokens."""
    first, second = (np.array([tag_code(prefix, k) for k in range(SETUP.classes)])[types] for prefix in "BI")
    return Tagging(np.column_stack([first * (sizes > 0), second * (sizes > 1), 0 * sizes]).ravel(), 3 * slots)


def population(setting: Setting, rng: np.random.Generator) -> list[Tagging]:
    """Return the truth and two equally good models. A sentence has a usual type, and a difficulty for each model."""
    slots = 1 + rng.poisson(setting.entities, POPULATION)
    sentence = np.repeat(np.arange(POPULATION), slots)
    usual, other = (rng.choice(SETUP.classes, size, p=TYPE_SHARES) for size in (POPULATION, len(sentence)))
    types = np.where(rng.random(len(sentence)) < 0.6, usual[sentence], other)
    sizes = rng.integers(1, 3, len(sentence)) * (np.diff(sentence, prepend=-1) == 0)

    def ease() -> np.ndarray:
        return rng.normal(size=POPULATION)[sentence] + rng.normal(size=POPULATION)[sentence // setting.document]

    def predictions(shared: np.ndarray) -> Tagging:
        is_wrong = setting.skill + 0.9 * (shared + ease()) + 2 * (sizes == 0) < rng.logistic(size=len(sentence))
        kind = np.where(is_wrong, rng.integers(3, size=len(sentence)), -1)
        return tagging((types + (kind == 0)) % SETUP.classes, (sizes + np.maximum(kind, 0)) % 3, slots)

    shared = ease()
    truth, a, b = tagging(types, sizes, slots), predictions(shared), predictions(shared)
    # The second half swaps the two models, which makes them exactly equal.
    return [Tagging(np.r_[x.tags, y.tags], np.tile(x.lengths, 2)) for x, y in ((truth, truth), (a, b), (b, a))]


def models(truth: Tagging, *predicted: Tagging, document: int = 1) -> list[Model]:
    count = len(truth.lengths)
    items = Items(truth.type_counts(SETUP.classes), Categorical(np.zeros(count, int), [""]), tagging=truth)
    if document > 1:
        items = replace(
            items, groups=Categorical(np.arange(count) // document, list(map(str, range(count // document))))
        )
    return [Model("", [outcome_of(Run("", tagging=tags), items, SETUP)]) for tags in predicted]


def simulate(setting: Setting, trials: int) -> dict[str, float]:
    """Return the percentage of intervals that cover, the relative width for micro F1, and the false positives."""
    rng = np.random.default_rng(0)
    sides, rarest = population(setting, rng), SETUP.classes - 1
    whole = models(*sides[:2])[0]
    true = [*(whole.value(METRICS[key]) for key in KEYS), whole.value(of_class("f1", rarest))]
    covered, rejected, estimates = [], [], []
    for _ in range(trials):
        starts = setting.document * rng.integers(2 * POPULATION // setting.document, size=setting.sentences)
        index = (starts[:, None] + np.arange(setting.document)).ravel()[: setting.sentences]
        a, b = models(*(side.take(index) for side in sides), document=setting.document)
        found = [a.estimate(METRICS[key], 0.95) for key in KEYS]
        ends = [(estimate.low, estimate.high) for estimate in found]
        ends.append(a.replication.class_rates(F1, [a.runs[0].confusion], 0.95)[1:, rarest])
        covered.append([low <= value <= high for (low, high), value in zip(ends, true, strict=True)])
        rejected.append([a.minus(b, METRICS[key], 0.95).p_value < 0.05 for key in ("micro_f1", "macro_f1")])
        estimates.append((found[0].value, found[0].high - found[0].low))
    values, widths = np.transpose(estimates)
    return {
        "true micro F1": 100 * true[0],
        **dict(zip((*KEYS, "rarest type's F1"), 100 * np.mean(covered, axis=0), strict=True)),
        "width": 100 * widths.mean() / (2 * np.quantile(np.abs(values - true[0]), 0.95)),
        **dict(zip(("micro test", "macro test"), 100 * np.mean(rejected, axis=0), strict=True)),
    }


if __name__ == "__main__":
    for number, setting in enumerate(SETTINGS):
        figures = simulate(setting, int(sys.argv[1]) if sys.argv[1:] else 2_000)
        if not number:
            print(f"| Setting | {' | '.join(figures)} |\n|---|{'--:|' * len(figures)}")
        print(f"| {setting.name} | {' | '.join(f'{value:.1f}' for value in figures.values())} |", flush=True)
