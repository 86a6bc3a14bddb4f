"""Ranking and comparing models, with runs, groups and unpaired files."""

import numpy as np
import pytest
from cases import codes, frame, message, model, right_on, scored, values
from scipy.stats import norm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from reportgen import workers
from reportgen.core.metrics import METRICS
from reportgen.core.outcomes.outcome import Outcome, Setup
from reportgen.core.study import Categorical, Items
from reportgen.core.tasks import MULTICLASS


def on(card, metric="accuracy"):
    return [each for each in card["comparisons"] if each["metric"] == metric]


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_accuracy_is_compared_by_mcnemars_test():
    (found,) = on(scored({"worse": right_on(150, 200), "better": right_on(165, 200, start=10)}))
    assert (found["a"], found["b"], found["only_a_right"], found["only_b_right"]) == ("better", "worse", 25, 10)
    assert found["difference"]["value"] == pytest.approx(0.075)
    assert found["p_value"] == pytest.approx(mcnemar([[140, 25], [10, 25]], exact=False, correction=False).pvalue)


def test_p_values_are_adjusted_over_all_pairs_and_decide_the_ties():
    card = scored({f"m{right}": right_on(right, 400) for right in (300, 296, 280, 298)})
    found = on(card)
    assert len(found) == 6
    expected = multipletests([each["p_value"] for each in found], method="holm")[1]
    assert [each["p_adjusted"] for each in found] == pytest.approx(expected)
    assert found[1]["p_value"] < 0.05 < found[1]["p_adjusted"]
    assert [each["tied_with_best"] for each in card["models"]] == [True, True, True, False]


def three_models(**columns):
    rng, label = np.random.default_rng(0), np.arange(600) % 2
    scores = {name: (0.3 * label + 0.7 * rng.random(600)) for name in "abc"}
    return {name: frame(label=label, score=score, **columns) for name, score in scores.items()}


def test_a_pair_has_the_same_test_with_and_without_a_third_model():
    models = three_models()
    for found in scored(models)["comparisons"]:
        (alone,) = on(scored({name: models[name] for name in (found["a"], found["b"])}), found["metric"])
        assert (found["difference"], found["p_value"]) == (alone["difference"], alone["p_value"])


@pytest.mark.parametrize("columns", [{}, {"fold": np.arange(600) // 120}])
def test_threads_give_the_same_results_as_one_job(monkeypatch, columns):
    monkeypatch.setattr(workers, "PARALLEL_ITEMS", range(1000))
    models = three_models(site=np.arange(600) % 3, **columns)
    threaded, single = (scored(models, slice="site", baseline="b", jobs=jobs) for jobs in (4, 1))
    assert threaded == single


def test_equal_models_keep_the_order_given():
    card = scored({"z": right_on(80, 100), "a": right_on(80, 100)})
    assert [(each["name"], each["rank"]) for each in card["models"]] == [("z", 1), ("a", 2)]
    assert {(each["difference"]["value"], each["p_value"]) for each in card["comparisons"]} == {(0, 1)}


def test_a_loss_ranks_lowest_first_and_an_undefined_one_last():
    truth = [0, 1] * 20
    results = {"labels": frame(prediction=truth)}
    results |= {name: frame(score=[1 - p, p] * 20) for name, p in (("timid", 0.6), ("bold", 0.9))}
    card = scored(results, truth=truth, rank_by="brier")
    assert [each["name"] for each in card["models"]] == ["bold", "timid", "labels"]
    assert on(card, "brier")[0]["difference"]["value"] == pytest.approx(0.01 - 0.16)
    assert not model(card, "labels")["tied_with_best"]


def test_every_metric_is_adjusted_over_all_pairs():
    card = scored({f"m{k}": right_on(90 - 2 * k, 100) for k in range(11)})
    for metric in ("accuracy", "macro_f1"):
        expected = multipletests([each["p_value"] for each in on(card, metric)], method="holm")[1]
        assert len(expected) == 55 and [each["p_adjusted"] for each in on(card, metric)] == pytest.approx(expected)


def test_past_fifty_models_the_pairs_that_are_not_tested_still_count():
    card = scored({f"m{k}": right_on(90 - k, 100) for k in range(51)}, baseline="m5", metrics="accuracy,macro_f1")
    tested = on(card, "macro_f1")
    assert len(on(card)) == 1275 and len(tested) == 99 and all({c["a"], c["b"]} & {"m0", "m5"} for c in tested)
    expected = multipletests([each["p_value"] for each in tested] + [1] * (1275 - 99), method="holm")[1]
    assert [each["p_adjusted"] for each in tested] == pytest.approx(expected[:99])


def test_a_model_that_wins_on_the_ranking_metric_is_not_called_no_better_than_the_majority():
    results = frame(label=[1] * 50 + [0] * 950, prediction=[1] * 45 + [0] * 5 + [1] * 100 + [0] * 850)
    assert "no-better-than-majority" not in codes(scored({"m": results}))
    assert "no-better-than-majority" in codes(scored({"m": results}, rank_by="accuracy"))


def test_a_top_k_that_was_asked_for_and_cannot_be_given_is_a_warning():
    truth = np.arange(120) % 12
    guesses = (truth[:, None] + np.arange(5)) % 12
    assert "top-k-unavailable" not in codes(scored({"m": guesses[:, :3]}, truth=truth))
    assert "no top-10 accuracy" in message(scored({"m": guesses}, truth=truth, top_k=10), "top-k-unavailable")


def test_metrics_choose_the_headline_and_what_is_compared():
    card = scored({"a": right_on(80, 100), "b": right_on(70, 100)}, metrics="kappa,mcc", rank_by="mcc")
    assert card["headline"] == [each["metric"] for each in card["comparisons"]] == ["kappa", "mcc"]


def test_near_perfect_models_saturate_the_test_set():
    assert "saturated" in codes(scored({"a": right_on(996, 1000), "b": right_on(995, 1000, start=3)}))
    assert "saturated" not in codes(scored({"a": right_on(996, 1000), "b": right_on(950, 1000)}))


def test_runs_are_averaged_and_their_counts_summed():
    card = scored({"seeds": [right_on(right, 100) for right in (70, 80, 96)], "one": right_on(60, 100)})
    found = model(card)
    assert (found["runs"], found["metrics"]["accuracy"]["per_run"]) == (3, [0.7, 0.8, 0.96])
    assert values(found)["accuracy"] == pytest.approx(0.82)
    assert sum(count for true, said, count in found["confusion"] if true == said) == 246
    assert on(card)[0]["only_a_right"] is None


def test_a_lead_that_seeds_could_explain_is_not_real():
    steady, erratic = ([right_on(right, 2000) for right in each] for each in ((1600,) * 3, (1400, 1600, 1800)))
    rival = right_on(1540, 2000)
    assert on(scored({"a": steady, "b": rival}))[0]["p_value"] < 0.001
    assert on(scored({"a": erratic, "b": rival}))[0]["p_value"] > 0.2


def test_copies_within_a_group_add_no_certainty():
    a, b = right_on(160, 200, patient=range(200)), right_on(150, 200, start=20, patient=range(200))
    copies = np.repeat(np.arange(200), 9)
    once, grouped = scored({"a": a, "b": b}), scored({"a": a[copies], "b": b[copies]}, column={"group": "patient"})
    for key in ("accuracy", "macro_f1", "mcc"):
        assert width(model(grouped)["metrics"][key]) == pytest.approx(width(model(once)["metrics"][key]), rel=0.15)
        assert width(on(grouped, key)[0]["difference"]) == pytest.approx(
            width(on(once, key)[0]["difference"]), rel=0.15
        )


def test_files_in_different_orders_without_ids_are_compared_unpaired():
    card = scored({"a": right_on(850, 1000), "b": right_on(800, 1000).sort("label")})
    (found,) = on(card)
    error = np.sqrt((0.85 * 0.15 + 0.8 * 0.2) / 1000)
    assert "unpaired" in codes(card)
    assert values(model(card, "b"))["accuracy"] == 0.8
    assert found["only_a_right"] is None
    assert width(found["difference"]) == pytest.approx(2 * norm.ppf(0.975) * error, rel=0.06)


@pytest.mark.parametrize("metric", ["macro_f1", "mcc", "balanced_accuracy"])
def test_a_gap_over_pairs_of_patterns_has_the_variance_of_the_items_influences(metric):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=400)
    items, setup = Items(truth, Categorical(truth, "abc")), Setup(MULTICLASS, 3)
    answers = (np.where(rng.random(400) < share, truth, rng.integers(3, size=400)) for share in (0.7, 0.6))
    a, b = (METRICS[metric].measure(Outcome(setup, items, predicted=own)) for own in answers)
    wald, score = a.influence() - b.influence(), np.subtract(*a.null_influences([a, b]))
    assert a.variance_against(b) == pytest.approx((400 * max(wald.var(), score.var()), np.abs(wald).max()), rel=1e-5)
    assert a.influence_variance == pytest.approx(400 * a.influence().var(dtype=float), rel=1e-12)
