"""The figures of a cross-validated study, against scikit-learn, scipy and statsmodels."""

import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cases import codes, frame, message, model, scored, values
from scipy import stats
from sklearn import metrics as sk
from sklearn.datasets import load_wine
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.core.outcomes import outcome

pytestmark = pytest.mark.usefixtures("folder")
Z = stats.norm.ppf(0.975)


def with_errors(errors, sizes=100, **columns):
    """Return a table whose folds have these numbers of errors, in their first rows."""
    sizes = np.broadcast_to(sizes, len(errors))
    row = np.concatenate([np.arange(size) for size in sizes])
    predicted = row % 2 ^ (row < np.repeat(errors, sizes))
    fold = np.repeat(np.arange(len(errors)), sizes)
    return frame(id=np.arange(len(row)), fold=fold, label=row % 2, prediction=predicted, **columns)


def interval(share, variance, df=math.inf):
    """Return Korn and Graubard's interval."""
    trials = share * (1 - share) / variance * (Z / stats.t.ppf(0.975, df)) ** 2
    return pytest.approx(proportion_confint(share * trials, trials, method="beta"), abs=1e-6)


def ends(estimate):
    return estimate["low"], estimate["high"]


def accuracy(card, name=None):
    return model(card, name)["metrics"]["accuracy"]


def comparison(card, metric="accuracy"):
    return next(each for each in card["comparisons"] if each["metric"] == metric)


def corrected_p(gaps, folds):
    error = math.sqrt(np.var(gaps, ddof=1) * (1 / len(gaps) + 1 / (folds - 1)))
    return 2 * stats.t.sf(abs(np.mean(gaps)) / error, len(gaps) - 1)


@pytest.mark.parametrize("digits", [0, 1, 8])
@pytest.mark.parametrize("separation", [1, 50])
def test_areas_of_all_folds_at_once_equal_those_of_each_fold_alone(monkeypatch, digits, separation):
    rng = np.random.default_rng(digits)
    fold = rng.choice([0, 1, 2, 5, 9], 400, p=[0.5, 0.3, 0.15, 0.03, 0.02])
    label = (rng.random(400) < 0.3) & (fold != 5)  # Fold 5 has no positive.
    scores = {name: (rng.normal(size=400) + separation * label).round(digits) for name in "ab"}
    results = {name: frame(fold=fold, label=label, logit=score) for name, score in scores.items()}
    areas = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    together = scored(results, metrics=list(areas))
    monkeypatch.setattr(outcome, "PIECE", 0)
    alone = scored(results, metrics=list(areas))
    for key, area in areas.items():
        found = model(together, "a")["metrics"][key]
        expected = [None if k == 5 else area(label[fold == k], scores["a"][fold == k]) for k in np.unique(fold)]
        assert found["per_fold"] == pytest.approx(expected)
        assert ends(found) == pytest.approx(ends(model(alone, "a")["metrics"][key]), abs=1e-10)
        assert ends(comparison(together, key)["difference"]) == pytest.approx(
            ends(comparison(alone, key)["difference"]), abs=1e-10
        )


def test_per_fold_values_are_those_of_cross_validate_whatever_the_order_of_the_rows():
    x, y = load_wine(return_X_y=True)
    x, cv, parts = x[:, 2:5], RepeatedStratifiedKFold(n_splits=11, n_repeats=2, random_state=0), []
    for at, (train, test) in enumerate(cv.split(x, y)):
        scores = GaussianNB().fit(x[train], y[train]).predict_proba(x[test])
        by_class = {f"prob_{k}": scores[:, k] for k in range(3)}
        parts.append(frame(id=test, repeat=at // 11 + 9, fold=at % 11, label=y[test], **by_class))
    card = scored({"m": pl.concat(parts).sample(fraction=1, shuffle=True, seed=0)})
    scorers = {"accuracy": "accuracy", "macro_f1": "f1_macro", "roc_auc": "roc_auc_ovr", "mcc": "matthews_corrcoef"}
    expected = cross_validate(GaussianNB(), x, y, cv=cv, scoring=scorers)
    assert [card["test_set"][key] for key in ("items", "folds", "repeats")] == [178, 11, 2]
    for key in scorers:
        found, scores = model(card)["metrics"][key], expected[f"test_{key}"]
        assert found["per_fold"] == pytest.approx(scores)
        assert (found["fold_mean"], found["fold_sd"]) == pytest.approx((scores.mean(), scores.std(ddof=1)))
    assert values(model(card))["roc_auc"] == pytest.approx(expected["test_roc_auc"].mean())
    of_class = np.mean([sk.roc_auc_score(part["label"] == 1, part["prob_1"]) for part in parts])
    assert model(card)["per_class"][1]["roc_auc"]["value"] == pytest.approx(of_class)
    repeats = [pl.concat(parts[:11]), pl.concat(parts[11:])]
    pooled = [sk.f1_score(r["label"], r[:, -3:].to_numpy().argmax(axis=1), average="macro") for r in repeats]
    assert values(model(card))["macro_f1"] == pytest.approx(np.mean(pooled))


def test_an_interval_has_the_corrected_variance():
    errors = np.array([5, 12, 30, 18, 9])
    variance = np.var(errors / 100, ddof=1) * (1 / 5 + 1 / 4)
    assert ends(accuracy(scored({"m": with_errors(errors)}))) == interval(1 - errors.mean() / 100, variance, 4)


def test_a_difference_has_the_corrected_resampled_t_test_however_the_folds_are_numbered():
    a, b = np.array([5, 12, 30, 18, 9]), np.array([15, 13, 31, 48, 20])
    card = scored({"a": with_errors(a), "b": with_errors(b).with_columns(fold=4 - pl.col("fold"))})
    assert comparison(card)["p_value"] == pytest.approx(corrected_p((b - a) / 100, 5))
    half = stats.t.ppf(0.975, 4) * np.std((b - a) / 100, ddof=1) * math.sqrt(1 / 5 + 1 / 4)
    assert ends(comparison(card)["difference"]) == pytest.approx((0.106 - half, 0.106 + half))


def repeated(*errors, shift):
    """Return repeats of five folds, each of which moves the items `shift` rows further."""
    tables = (with_errors(each, rep=at) for at, each in enumerate(errors))
    return pl.concat(table.with_columns(id=(pl.col("id") + at * shift) % 500) for at, table in enumerate(tables))


def test_repeats_add_degrees_of_freedom_only_if_they_have_other_folds():
    errors = np.array([[5, 12, 30, 18, 9], [25, 2, 14, 26, 7]])
    share, spread = 1 - errors.mean() / 100, np.var(errors / 100, ddof=1)
    for shift, folds in ((50, 10), (0, 5)):
        found = accuracy(scored({"m": repeated(*errors, shift=shift)}))
        assert ends(found) == interval(share, spread * (1 / folds + 1 / 4), folds - 1)


def test_folds_that_agree_exactly_keep_the_variance_of_their_items():
    card = scored({"a": with_errors([10] * 5), "b": with_errors([12] * 5)})
    assert ends(accuracy(card, "a")) == interval(0.9, 0.9 * 0.1 / 500)
    assert comparison(card)["p_value"] == pytest.approx(2 * stats.t.sf(10 / math.sqrt(10 * 2.25), 499))


def test_perfect_and_identical_models_have_intervals_within_the_limits():
    card = scored({"a": with_errors([0] * 5), "b": with_errors([0] * 5)})
    assert ends(accuracy(card)) == pytest.approx(proportion_confint(500, 500, method="beta"))
    assert comparison(card)["p_value"] == 1
    assert comparison(card)["difference"]["low"] < 0 < comparison(card)["difference"]["high"]


def test_a_tiny_fold_counts_by_its_size():
    errors, sizes = np.array([10, 45, 20, 2]), np.array([100, 150, 200, 2])
    error = errors.sum() / sizes.sum()
    pseudo_values = 4 * (errors - error * sizes) / sizes.sum()
    found = accuracy(scored({"m": with_errors(errors, sizes)}))
    assert found["per_fold"] == pytest.approx(1 - errors / sizes)
    assert ends(found) == interval(1 - error, np.var(pseudo_values, ddof=1) * (1 / 4 + 1 / 3), 3)


def test_leave_one_out_has_twice_the_binomial_variance_and_no_auc():
    row = np.arange(150)
    card = scored({"m": frame(fold=row, label=row % 2, score=np.where(row < 30, 0.7 - 0.4 * (row % 2), row % 2))})
    assert ends(accuracy(card)) == interval(0.8, 0.8 * 0.2 * 150 / 149 * (1 / 150 + 1 / 149), 149)
    assert accuracy(card)["per_fold"] == [0] * 30 + [1] * 120
    assert "--column fold=" in model(card)["metrics"]["roc_auc"]["reason"]
    assert "leave-one-out" in codes(card)


def test_areas_leave_out_a_fold_with_no_positives():
    rng, fold = np.random.default_rng(0), np.arange(120) // 30
    label = (np.arange(120) % 5 == 0) & (fold != 2)
    score = rng.random(120) / 2 + label / 4
    card = scored({"m": frame(fold=fold, label=label, score=score)})
    found = model(card)["metrics"]
    assert "small-folds" in codes(card)
    for key, reference in (("roc_auc", sk.roc_auc_score), ("average_precision", sk.average_precision_score)):
        each = [reference(label[fold == k], score[fold == k]) for k in (0, 1, 3)]
        assert found[key]["per_fold"] == pytest.approx([*each[:2], None, each[2]])
        assert found[key]["value"] == pytest.approx(np.mean(each))
    assert found["recall"]["low"] < found["recall"]["value"] < found["recall"]["high"]


def test_a_constant_model_is_not_worse_than_chance():
    label = np.concatenate([np.arange(40) < positives for positives in (10, 20, 30)])
    card = scored({"m": frame(fold=np.arange(120) // 40, label=label, score=np.repeat([50, 40, 30], 40) / 80)})
    assert values(model(card))["roc_auc"] == 0.5
    assert "auc-below-chance" not in codes(card)


@pytest.mark.parametrize("sizes", [[90] * 4, [200, 30, 60, 70]], ids=["equal", "unequal"])
def test_a_class_has_the_interval_of_the_binary_task_of_telling_it_from_the_rest(sizes):
    rng, fold = np.random.default_rng(1), np.repeat(np.arange(4), sizes)
    label = rng.integers(3, size=360)
    said = np.where(rng.random(360) < 0.2 * fold, rng.integers(3, size=360), label)
    whole = model(scored({"m": frame(fold=fold, label=label, prediction=said)}))["per_class"][1]
    alone = model(scored({"m": frame(fold=fold, label=label == 1, prediction=said == 1)}))["metrics"]
    for key in ("precision", "recall", "f1"):
        assert ends(whole[key]) == pytest.approx(ends(alone[key]), abs=1e-5)


def test_weights_apply_within_each_fold():
    table = with_errors([5, 12, 30], sample_weight=np.random.default_rng(0).random(300))
    found = model(scored({"m": table}))["metrics"]
    for key, reference in (("accuracy", sk.accuracy_score), ("f1", sk.f1_score)):
        each = [
            reference(f["label"], f["prediction"], sample_weight=f["sample_weight"]) for f in table.iter_slices(100)
        ]
        assert found[key]["per_fold"] == pytest.approx(each)


def test_models_with_different_folds_are_compared_unpaired():
    card = scored(
        {"a": with_errors([5, 12, 30, 18]), "b": with_errors([9] * 4).with_columns(fold=pl.col("id") // 2 % 5)}
    )
    best, other = accuracy(card, "b"), accuracy(card, "a")
    down = math.hypot(best["value"] - best["low"], other["high"] - other["value"])
    assert comparison(card)["difference"]["low"] == pytest.approx(best["value"] - other["value"] - down)
    assert "same folds" in message(card, "unpaired")
    assert card["test_set"]["folds"] is None


def test_slices_and_gates_use_the_folds():
    errors = np.array([4, 12, 30, 18, 8])
    table = with_errors(errors, site=np.tile(np.repeat(["x", "y"], 50), 5))
    options = {"slice": "site", "require": "accuracy>=0.8", "gate": "strict"}
    card = scored({"m": table}, **options)
    part = next(each for each in model(card)["slices"] if each["value"] == "x")["metrics"]["accuracy"]
    assert ends(part) == interval(1 - errors.mean() / 50, np.var(errors / 50, ddof=1) * (1 / 5 + 1 / 4), 4)
    assert not card["passed"]
    assert scored({"m": table}, column="fold=", **options)["passed"]


def test_a_slice_within_one_fold_has_the_interval_of_its_items():
    part = model(scored({"m": with_errors([4, 12, 30, 18, 8])}, slice="fold"))["slices"][0]
    assert ends(part["metrics"]["accuracy"]) == interval(0.96, 0.96 * 0.04 / 100)


def test_a_suite_adds_the_corrected_variances():
    errors = {"a": [[5, 12, 30, 18, 9], [1, 9, 4, 20, 6]], "b": [[15, 13, 31, 48, 20], [30, 9, 5, 22, 26]]}
    for name, tables in errors.items():
        for dataset, each in enumerate(tables):
            with_errors(each).write_csv(f"{name}-{dataset}.csv")
    gaps = np.subtract(errors["b"], errors["a"]) / 100
    variances = gaps.var(axis=1, ddof=1) * (1 / 5 + 1 / 4)
    df = variances.sum() ** 2 / (variances**2 / 4).sum()
    card = scored("{model}-{dataset}.csv", output="s.tex")
    expected = 2 * stats.t.sf(gaps.mean() / math.sqrt(variances.sum() / 4), df)
    assert comparison(card["suite"])["p_value"] == pytest.approx(expected)
    assert "SD over folds" in Path("s.tex").read_text()


@pytest.mark.parametrize(("patient", "leaks"), [(np.arange(300) // 10, False), (np.arange(300) // 8, True)])
def test_a_group_in_two_folds_is_leakage(patient, leaks):
    card = scored({"m": with_errors([5, 12, 30], patient_id=patient)})
    assert ("split-overlap" in codes(card)) == leaks
    assert not leaks or message(card, "split-overlap").startswith(
        "1 of the 38 groups can be found in more than one fold"
    )


def test_an_id_in_two_folds_is_leakage():
    table = with_errors([5, 12, 30]).with_columns(id=pl.col("id").replace({250: 50}))
    card = scored({"a": table, "b": table.reverse()})
    assert "1 id can be found in more than one fold" in message(card, "split-overlap")
    assert (card["test_set"]["items"], accuracy(card)["value"]) == (299, pytest.approx(253 / 300))


def test_a_paper_gets_intervals_and_mean_and_sd_with_captions_that_tell_them_apart():
    errors = np.array([[5, 12, 30, 18, 9], [25, 2, 14, 26, 7]])
    reportgen.evaluate({"m": repeated(*errors, shift=50)}, output=["t.md", "t.tex"])
    text, mean, sd = Path("t.md").read_text(), 100 - errors.mean(), errors.std(ddof=1)
    assert "2 × 5-fold cross-validation, 500 items" in text
    assert text.index("with 95% confidence intervals") < text.index(f"{mean:.1f} ± {sd:.1f}") < text.index("Mean ± SD")
    assert rf"{mean:.1f}\,$\pm$\,{sd:.1f}" in Path("t.tex").read_text()
