"""What may make a number wrong is said, with its cure. What cannot is not."""

import numpy as np
import pytest
from cases import codes, frame, message, right_on, scored

ROWS = np.arange(200)


def with_truth(label, predicted="a"):
    return frame(label=["a", "b", "c", label] * 10, pred=["a", "b", "a", predicted] * 10)


@pytest.mark.parametrize(("right", "items", "warned"), [(100, 100, True), (99, 99, False), (199, 200, False)])
def test_a_perfect_score_on_100_items_is_doubted(right, items, warned):
    assert ("perfect-score" in codes(scored({"m": right_on(right, items)}))) == warned


@pytest.mark.parametrize("label", ["NA", "?", "1:?", "nan", "-100", "None", "N/A"])
def test_a_true_label_that_looks_missing_names_its_cure(label):
    assert "--ignore-label" in message(scored({"m": with_truth(label)}), "possible-missing-truth")
    assert "possible-missing-truth" not in codes(scored({"m": with_truth(label, predicted=label)}))
    assert scored({"m": with_truth(label)}, ignore_label=label)["test_set"]["items"] == 30


@pytest.mark.parametrize(
    ("columns", "warned"),
    [
        ({"sample_weight": ROWS % 7}, True),
        ({"Weight": ROWS / 50}, True),
        ({"weight": np.ones(200)}, False),
        ({"weight": ROWS - 9}, False),
        ({"birth_weight": ROWS}, False),
    ],
)
def test_an_unused_weight_is_named_if_it_would_change_the_answer(columns, warned):
    assert ("possible-weights" in codes(scored({"m": right_on(150, 200, **columns)}))) == warned


@pytest.mark.parametrize(
    ("columns", "cure"),
    [
        ({"tuned_pred": np.where(ROWS < 180, ROWS % 4, 0)}, "--column predicted=tuned_pred"),
        ({"gold_v2": np.where(ROWS > 20, ROWS % 4, 0)}, "--column truth=gold_v2"),
        ({"set": np.where(ROWS < 100, "train", "test")}, "--column split=set"),
        ({"classifier": np.where(ROWS < 100, "svm", "tree")}, "--column model=classifier"),
    ],
)
def test_an_unused_column_that_would_change_the_answer_names_its_flag(columns, cure):
    assert cure in message(scored({"m": right_on(150, 200, **columns)}), "unused-column")


def test_blocks_with_the_same_true_labels_are_doubted_whatever_their_column_is_called():
    truth = np.tile(np.random.default_rng(0).integers(0, 2, 100), 2)
    results = frame(Modell=np.where(ROWS < 100, "a", "b"), label=truth, pred=ROWS % 2)
    assert "--column model=Modell" in message(scored({"m": results}), "unused-column")


def test_a_feature_that_is_called_class_is_doubted_as_the_truth():
    results = frame(**{"class": ROWS % 3}, survived=ROWS % 2, predicted=np.where(ROWS % 7, ROWS % 2, 0))
    assert "--column truth=survived" in message(scored({"m": results}), "unused-column")


def test_labels_that_are_joined_by_commas_are_doubted():
    results = frame(label=["rude", "rude, vulgar", "vulgar"], pred=["rude"] * 3)
    assert "join them with | and add --task multilabel" in message(scored({"m": results}), "similar-labels")


def test_features_and_copies_raise_nothing():
    results = right_on(150, 200, true_id=ROWS % 4, age=ROWS % 60, site=np.where(ROWS % 3, "a", "b"))
    assert codes(scored({"m": results})) <= {"small-sample"}


@pytest.mark.parametrize("twin", ["cat.", "ｃａｔ", "Cat", "'cat'", "cat\u200b"])
def test_true_labels_that_look_alike_are_named(twin):
    assert "similar-labels" in codes(scored({"m": frame(label=["cat", twin, "dog"], pred=["cat", "cat", "dog"])}))


@pytest.mark.parametrize(("numbers", "warned"), [(ROWS[::-1], True), (ROWS, False)])
def test_rows_that_are_numbered_in_another_order_than_they_are_matched_in_are_doubted(numbers, warned):
    assert ("possible-shuffle" in codes(scored({"m": frame(id=numbers, pred=ROWS % 3)}, truth=ROWS % 4))) == warned


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_that_always_favour_one_class_may_be_the_best_guesses(classes):
    def columns(scores):
        return {"prob": scores[:, 0]} if classes == 2 else {f"prob_{k}": scores[:, k] for k in range(classes)}

    scores = np.random.default_rng(0).dirichlet(np.ones(classes), 200)
    assert "possible-guesses" in codes(scored({"m": frame(**columns(-np.sort(-scores)))}, truth=ROWS % classes))
    assert "possible-guesses" not in codes(scored({"m": frame(**columns(scores))}, truth=ROWS % classes))
