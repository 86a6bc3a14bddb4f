"""Multi-label, hierarchical and exact-match tasks."""

import numpy as np
import pytest
from cases import codes, frame, message, model, scored, values
from scipy.special import expit
from sklearn import metrics as sk

from reportgen import InputError

RATES = ("precision", "recall", "f1")


def tagged(seed, shares=(0.5, 0.3, 0.1, 0.2)):
    rng = np.random.default_rng(seed)
    truth = (rng.random((300, len(shares))) < shares).astype(int)
    return truth, rng.normal(size=truth.shape) + 2.5 * truth - 1.5


def of_flags(truth, said):
    expected = {"accuracy": sk.accuracy_score(truth, said), "hamming_loss": sk.hamming_loss(truth, said)}
    for mean in ("macro", "micro", "weighted"):
        labels = np.flatnonzero(truth.any(0)) if mean == "macro" else None
        found = sk.precision_recall_fscore_support(truth, said, labels=labels, average=mean, zero_division=0)
        expected |= {f"{mean}_{key}": value for key, value in zip(RATES, found, strict=False)}
    return expected | {"error_rate": 1 - expected["accuracy"]}


@pytest.mark.parametrize("last", [0.2, 0], ids=["all present", "one absent"])
@pytest.mark.parametrize("saved", [expit, lambda raw: expit(raw).round(1), np.float16], ids=["exact", "tied", "logits"])
def test_multilabel_scores_give_scikit_learns_metrics(saved, last):
    truth, raw = tagged(0, (0.5, 0.3, 0.1, last))
    scores, present = saved(raw), truth.any(0)
    said = scores > (0 if saved is np.float16 else 0.5)
    card = scored({"m": scores}, truth=truth)
    wide = scores[:, present].astype(float)  # Given float16, scikit-learn 1.10 loses digits.
    areas = {
        "roc_auc": sk.roc_auc_score(truth[:, present], wide),
        "average_precision": sk.average_precision_score(truth[:, present], wide),
    }
    assert values(model(card)) == pytest.approx(of_flags(truth, said) | areas)
    counts = [[entry[key] for key in ("tn", "fp", "fn", "tp")] for entry in model(card)["per_class"]]
    assert counts == sk.multilabel_confusion_matrix(truth, said).reshape(-1, 4).tolist()
    assert (card["task"], card["rank_by"]) == ("multilabel", "macro_f1")


def test_each_label_can_have_its_own_threshold():
    truth, raw = tagged(1)
    cuts = np.array([0.2, 0.4, 0.6, 0.8])
    found = model(scored({"m": expit(raw)}, truth=truth, threshold=cuts))
    assert values(found)["micro_f1"] == pytest.approx(sk.f1_score(truth, expit(raw) > cuts, average="micro"))
    assert found["threshold"]["value"] == cuts.tolist()


def test_a_rule_is_solved_for_each_label_on_validation():
    (truth, raw), (val_truth, val_raw) = tagged(1), tagged(2)
    card = scored({"m": raw, "m@val": val_raw}, truth={"test": truth, "val": val_truth}, threshold="max-f1")
    cuts = np.array(model(card)["threshold"]["value"])
    for k, cut in enumerate(cuts):
        precision, recall, _ = sk.precision_recall_curve(val_truth[:, k], val_raw[:, k])
        best = (2 * precision * recall / (precision + recall + 1e-300)).max()
        assert sk.f1_score(val_truth[:, k], expit(val_raw[:, k]) > cut) == pytest.approx(best)
    assert values(model(card))["macro_f1"] == pytest.approx(sk.f1_score(truth, expit(raw) > cuts, average="macro"))


def test_label_sets_in_cells_ignore_order_and_count_an_unknown_label_as_wrong():
    results = frame(label=["a|b", "b|a", "", "a", "b"], prediction=["b|a", "a", "", "a|z", "b"])
    card = scored({"m": results}, task="multilabel")
    found = values(model(card))
    assert (found["accuracy"], found["micro_recall"], found["micro_precision"]) == (3 / 5, 5 / 6, 5 / 6)
    assert card["majority"] == {"label": "a|b", "accuracy": 2 / 5}


TREE = "child,parent\nanimal,thing\nvehicle,thing\npet,animal\ncat,pet\ndog,pet\nfox,animal\ncar,vehicle\n"
GUESSES = frame(label=["cat", "cat", "dog", "fox", "car"], prediction=["cat", "dog", "fox", "car", "car"])


def in_tree(folder, tree, results=GUESSES):
    (folder / "tree.csv").write_text(tree)
    return scored({"m": results}, hierarchy="tree.csv")


def test_hierarchical_scores_count_shared_ancestors_but_not_the_root(folder):
    found = model(in_tree(folder, TREE))
    shared, said, true = 3 + 2 + 1 + 0 + 2, 3 + 3 + 2 + 2 + 2, 3 + 3 + 3 + 2 + 2
    expected = [shared / said, shared / true, 2 * shared / (said + true)]
    assert [values(found)[f"hierarchical_{key}"] for key in RATES] == pytest.approx(expected)
    assert [level["value"] for level in found["hierarchy"]["accuracy_by_level"]] == [4 / 5, 3 / 5, 2 / 5]
    assert found["hierarchy"]["mistakes_within_parent"] == pytest.approx(1 / 3)


def test_a_class_with_two_parents_has_both_as_ancestors(folder):
    results = frame(label=["a", "b", "c"], prediction=["b", "b", "c"])
    found = values(model(in_tree(folder, "child,parent\na,x\na,y\nb,y\nc,x\n", results)))
    assert (found["hierarchical_precision"], found["hierarchical_recall"]) == (5 / 6, 5 / 7)


def test_a_class_missing_from_the_tree_is_named(folder):
    assert "fox" in message(in_tree(folder, TREE.replace("fox,animal\n", "")), "class-not-in-hierarchy")


def test_a_cycle_is_refused(folder):
    with pytest.raises(InputError, match="cycle"):
        in_tree(folder, TREE + "thing,cat\n")


SAME = [
    ("Paris", "  PARIS. "), ("New York", "new \t york"), ("Straße", "STRASSE"), ("12", "１２"), ("B", "(b)"),
    ("yes", '"Yes."'), ("yes", "“yes”."), ("U.S.", '"U.S.".'), ("it's", "'it's'"), ("a, b", '"a, b"'),
]  # fmt: skip
DIFFERENT = [
    ("5", "-5"), ("5", ".5"), ("15", "1.5"), ("(1, 2)", "[1, 2]"), ("a)(b", "(a)(b)"), ("C", "C++"), ("?", "."),
    ("Paris", "Paris, France"), ("Paris", ""),
]  # fmt: skip


@pytest.mark.parametrize(("truth", "answer"), SAME + DIFFERENT)
def test_tidying_drops_only_what_cannot_change_the_meaning(truth, answer):
    card = scored({"m": frame(answer=[truth, "x"], prediction=[answer, "x"])}, task="exact-match")
    assert values(model(card))["accuracy"] == (1 if (truth, answer) in SAME else 0.5)


def test_any_listed_answer_is_right_and_no_answer_is_wrong():
    results = frame(
        answers=[["NYC", "New York"], ["Rome"], ["Oslo"], ["nyc"]], prediction=["new york", "Rome", None, "LA"]
    )
    card = scored({"m": results}, task="exact-match")
    assert values(model(card))["accuracy"] == card["majority"]["accuracy"] == 0.5
    assert model(card)["answers"] == {"missing": 1, "rescued_by_tidying": 1}
    assert "missing-answers" in codes(card)
    assert model(card)["confusion"] == card["classes"] == []


def test_a_harness_grade_decides():
    card = scored({"m": frame(answer=["1/2", "3", "4"], prediction=["0.5", "3", "5"], correct=[1, 1, 0])})
    assert (card["task"], values(model(card))["accuracy"]) == ("exact-match", 2 / 3)
