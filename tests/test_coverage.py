"""A small seeded part of `python -m benchmarks.coverage`, and proof that it notices bad intervals."""

from dataclasses import replace

import pytest

from benchmarks.coverage import trials
from benchmarks.coverage.grid import HUNDRED, LABELS, RARE, TREE, TWO, Case
from reportgen.core.statistics import differences, estimates, measures


def missed(case, keys, count=100):
    figures = trials.simulate(case, count, keys=keys)
    assert {figure.key for figure in figures if figure.readings()} == set(keys)
    return {(figure.key, bar) for figure in figures for bar in figure.beyond()}


GROUPS = Case(replace(TWO, group_size=10), 1000)


@pytest.mark.parametrize(
    ("case", "keys"),
    [
        (Case(replace(TWO, accuracy=0.99), 100), ["accuracy", "f1", "mcc", "roc_auc", "average_precision", "brier"]),
        (Case(RARE, 2000), ["balanced_accuracy", "kappa", "roc_auc", "log_loss"]),
        (Case(replace(RARE, accuracy=0.99, relabelled=0.004), 3000), ["roc_auc"]),
        (Case(HUNDRED, 1500), ["macro_f1", "weighted_precision"]),
        (Case(replace(LABELS, accuracy=0.99, scored=False), 100), ["micro_f1", "macro_f1", "hamming_loss"]),
        (Case(replace(TREE, accuracy=0.99), 100), ["hierarchical_f1"]),
        (GROUPS, ["accuracy", "mcc"]),
        (Case(replace(TWO, seed_spread=0.1, scored=False), 1000, runs=5), ["accuracy"]),
        (Case(replace(TWO, scored=False), 300, paired=False), ["accuracy", "f1"]),
    ],
    ids=str,
)
def test_intervals_cover_and_equal_models_raise_few_alarms(case, keys):
    assert missed(case, keys) == set()


def test_ignoring_groups_is_noticed(monkeypatch):
    monkeypatch.setattr(estimates, "_inflation", lambda *_: 1.0)
    monkeypatch.setattr(differences, "item_variance", lambda influence, _: estimates.item_variance(influence, None))
    assert missed(GROUPS, ["accuracy"]) == {("accuracy", "misses"), ("accuracy", "alarms")}


def test_a_needlessly_wide_interval_is_noticed(monkeypatch):
    monkeypatch.setattr(measures.Share, "bounds", lambda *_: (0.0, 1.0))
    assert missed(Case(replace(TWO, scored=False), 1000), ["accuracy"]) == {("accuracy", "width")}
