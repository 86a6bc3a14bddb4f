"""A small seeded part of `python -m benchmarks.coverage`, and proof that it notices bad intervals and tests."""

import numpy as np
import pytest
from sklearn import metrics as sk

from benchmarks.coverage import folds, peers, table
from benchmarks.coverage.figures import Interval
from benchmarks.coverage.population import EQUALS, populate
from benchmarks.coverage.trials import simulate
from benchmarks.coverage.worlds import REPORTING, TUNING, World
from reportgen.core.metrics import METRICS
from reportgen.core.replication import single_run
from reportgen.core.statistics import differences, estimates, measures
from reportgen.records import replace

pytestmark = pytest.mark.slow

PLAIN = World("binary", 600, 0.8, scored=False, trials=200)
GROUPS = replace(PLAIN, group_size=10)


def missed(world, keys):
    figures = simulate(world, keys)
    assert {figure.key for figure in figures if isinstance(figure, Interval)} == set(keys)
    return {(figure.key, target) for figure in figures for target, _ in figure.misses()}


@pytest.mark.parametrize(
    ("world", "keys"),
    [
        (World("binary", 100, 0.97), ["accuracy", "mcc", "roc_auc", "brier"]),
        (World("binary", 1000, 0.99, relabelled=0.004), ["roc_auc", "average_precision"]),
        (World("multiclass", 1500, 0.75, classes=100, scored=False), ["macro_f1", "weighted_precision"]),
        (World("multilabel", 100, 0.98, classes=5, scored=False), ["micro_f1", "hamming_loss"]),
        (GROUPS, ["accuracy"]),
        (replace(PLAIN, runs=3, run_spread=0.1), ["accuracy"]),
        (replace(PLAIN, paired=False), ["accuracy", "f1"]),
    ],
    ids=str,
)
def test_intervals_cover_and_equal_models_raise_few_alarms(world, keys):
    assert {target for _, target in missed(replace(world, trials=150), keys)} <= {"width", "power"}


def test_cross_validation_meets_its_goals_where_ignoring_the_folds_does_not():
    figures = folds.simulate(folds.Setting("1-NN", 100, 10, 2), trials=100)
    assert folds.meets_goals(figures)
    assert figures["pooled rejects"] > folds.MOST_FALSE_POSITIVES


def test_ignoring_groups_is_noticed(monkeypatch):
    monkeypatch.setattr(single_run, "design_effect", lambda *_: 1.0)
    monkeypatch.setattr(
        differences,
        "item_variance",
        lambda influence, items: estimates.item_variance(influence, replace(items, groups=None)),
    )
    assert missed(GROUPS, ["accuracy"]) == {("accuracy", "coverage"), ("accuracy", "alarms")}


def test_a_needlessly_wide_interval_is_noticed(monkeypatch):
    monkeypatch.setattr(measures.Proportion, "bounds", lambda *_: (0.0, 1.0))
    assert missed(PLAIN, ["accuracy"]) == {("accuracy", "width")}


def test_a_timid_test_is_noticed(monkeypatch):
    monkeypatch.setattr(differences, "mcnemar", lambda *_: 1.0)
    assert missed(PLAIN, ["accuracy"]) == {("accuracy", "power")}


def test_the_tables_hold_every_figure_and_every_miss(monkeypatch):
    monkeypatch.setattr(measures.Proportion, "bounds", lambda *_: (0.0, 0.1))
    figures = simulate(replace(PLAIN, trials=20), ["accuracy", "mcc"])
    rows = [line.split("|")[1].strip() for line in table.results(figures)]
    assert rows[2:] == ["Accuracy, top-k", "MCC, kappas"]
    assert any(line.startswith("Missed coverage") and "accuracy in" in line for line in table.targets(figures))


def test_no_method_is_tuned_on_the_noise_that_it_is_reported_on():
    assert not {world.noise for world in TUNING} & {world.noise for world in REPORTING}


def test_equal_models_are_exactly_equal_and_make_their_own_mistakes():
    population = populate(World("multiclass", 100, 0.8, classes=4, scored=False), np.random.default_rng(0))
    answers = [population.answers[name][0] for name in EQUALS]
    assert np.ptp([sk.f1_score(population.truth, own, average="macro") for own in answers]) < 1e-12
    assert np.mean(answers[0] != answers[1]) > 0.1


def test_the_bootstrap_s_metrics_are_scikit_learn_s():
    random = np.random.default_rng(0)
    population = populate(World("binary", 200, 0.8, rarest=0.5), random)
    model = population.model("model", [0], *population.draw(random))
    (run,), draws = model.runs, peers.resample(model.items, random)
    decided, scored = (run.items.truth, run.predicted), (run.items.truth, run.y_prob)
    expected = {
        "balanced_accuracy": sk.balanced_accuracy_score(*decided, sample_weight=draws[0]),
        "macro_precision": sk.precision_score(*decided, average="macro", sample_weight=draws[0]),
        "macro_f1": sk.f1_score(*decided, average="macro", sample_weight=draws[0]),
        "weighted_precision": sk.precision_score(*decided, average="weighted", sample_weight=draws[0]),
        "mcc": sk.matthews_corrcoef(*decided, sample_weight=draws[0]),
        "brier": sk.brier_score_loss(*scored, sample_weight=draws[0]),
        "roc_auc": sk.roc_auc_score(*scored, sample_weight=draws[0]),
        "average_precision": sk.average_precision_score(*scored, sample_weight=draws[0]),
    }
    found = peers.bootstrap(model, draws, random)
    assert {key: values[0] for key, values in found.items()} == pytest.approx(expected, abs=1e-5)
    assert set(found) <= set(METRICS)
