"""Metrics of counts are computed for all slices or folds at once."""

import numpy as np
import pytest
from cases import frame, model, scored
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from reportgen.core.metrics import METRICS
from reportgen.core.model import Model
from reportgen.core.outcomes.outcome import Outcome, Setup
from reportgen.core.parts import Parts
from reportgen.core.study import Categorical, Items
from reportgen.core.tasks import BINARY, MULTICLASS

REFERENCES = {
    "accuracy": sk.accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "macro_f1": lambda *sides, **weights: sk.f1_score(*sides, average="macro", **weights),
    "weighted_precision": lambda *sides, **weights: sk.precision_score(*sides, average="weighted", **weights),
}


def answers(rng, truth, classes):
    return np.where(rng.random(len(truth)) < 0.7, truth, rng.integers(classes, size=len(truth)))


@pytest.mark.parametrize("column", ["site", "fold"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_part_s_value_is_scikit_learn_s(column, is_weighted):
    rng = np.random.default_rng(0)
    truth, part = rng.integers(3, size=600), rng.integers(6, size=600)
    predicted, weights = answers(rng, truth, 3), rng.lognormal(size=600) if is_weighted else None
    results = frame(
        label=truth, prediction=predicted, **{column: part}, **{"sample_weight": weights} if is_weighted else {}
    )
    found = model(scored({"m": results}, metrics=list(REFERENCES), slice=["site"] * (column == "site")))
    for key, reference in REFERENCES.items():
        inside = (part == number for number in range(6))
        expected = [
            reference(truth[rows], predicted[rows], sample_weight=weights[rows] if is_weighted else None)
            for rows in inside
        ]
        sliced = [entry["metrics"][key]["value"] for entry in found.get("slices", [])]
        assert (sliced or found["metrics"][key]["per_fold"]) == pytest.approx(expected, abs=1e-12)


def test_each_slice_s_accuracy_has_the_clopper_pearson_interval():
    rng = np.random.default_rng(0)
    truth, site = rng.integers(3, size=200), rng.choice(list("abcdefgh"), 200)
    predicted = answers(rng, truth, 3)
    slices = model(scored({"m": frame(label=truth, prediction=predicted, site=site)}, slice="site"))["slices"]
    assert len(slices) == 8
    for entry in slices:
        is_correct, estimate = (truth == predicted)[site == entry["value"]], entry["metrics"]["accuracy"]
        expected = proportion_confint(is_correct.sum(), len(is_correct), method="beta")
        assert (estimate["low"], estimate["high"]) == pytest.approx(expected)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("setup", [Setup(BINARY, 2, 1), Setup(MULTICLASS, 4)], ids=["binary", "multiclass"])
def test_every_metric_agrees_with_a_slice_scored_alone_however_small_it_is(setup, is_weighted):
    rng = np.random.default_rng(0)
    truth, codes = rng.integers(setup.classes, size=300), (40 * rng.random(300) ** 4).astype(int)
    weights = rng.integers(4, size=300) / 4 if is_weighted else None
    items = Items(truth, Categorical(truth, list("abcd")), weights=weights)
    a, b = (Model(name, [Outcome(setup, items, predicted=answers(rng, truth, setup.classes))]) for name in "ab")
    parts = Parts(items, Categorical(codes, list(map(str, range(41)))), 0.95)
    for part in parts.used:
        alone, rival = a.take(parts.members[part]), b.take(parts.members[part])
        for metric in (metric for metric in METRICS.values() if metric.applies_to(setup)):
            found, expected = parts.estimate(a, metric, part), alone.estimate(metric, 0.95)
            assert (found.reason, found.method) == (expected.reason, expected.method)
            assert (found.value, found.low, found.high) == pytest.approx(
                (expected.value, expected.low, expected.high), abs=1e-12
            )
        assert parts.difference(a, b, METRICS["accuracy"], part) == alone.against(rival, METRICS["accuracy"], 0.95)
