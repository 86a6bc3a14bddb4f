import numpy as np
import polars as pl
import pytest
from cases import codes, frame, ids, logits, message, model, right_on, scored, values

from reportgen import InputError
from reportgen.core.protocol.slices import binned


def test_a_slice_scores_as_its_items_would_alone(folder):
    rng = np.random.default_rng(0)
    truth = frame(id=ids(300), label=rng.integers(7, size=300), site=rng.choice(["x", "y"], 300))
    results = frame(id=truth["id"], logits=logits(rng, truth["label"].to_numpy(), 7)).reverse()
    options = {"metrics": "accuracy,top_5_accuracy,macro_f1,roc_auc,log_loss"}
    for part in model(scored({"m": results}, truth=truth, slice="site", **options))["slices"]:
        own = truth.filter(site=part["value"])
        alone = model(scored({"m": results.join(own, "id", "semi")}, truth=own, **options))
        assert part["items"] == len(own)
        for key, estimate in part["metrics"].items():
            assert estimate == pytest.approx(alone["metrics"][key], abs=1e-6)


def test_recall_and_f1_are_undefined_on_a_slice_with_no_positives():
    results = frame(site=list("xxxxyyyy"), label=[1, 1, 0, 0, 0, 0, 0, 0], prediction=[1, 0, 0, 0, 1, 0, 0, 0])
    x, y = map(values, model(scored({"m": results}, slice="site"))["slices"])
    assert x["f1"] == pytest.approx(2 / 3) and (y["f1"], y["recall"], y["precision"]) == (None, None, 0)


def test_empty_values_are_a_slice():
    parts = model(scored({"m": right_on(6, 10, site=["a"] * 4 + [None] * 3 + [""] * 3)}, slice="site"))["slices"]
    assert {p["value"]: (p["items"], values(p)["accuracy"]) for p in parts} == {"a": (4, 1), "": (6, 2 / 6)}


def test_a_numeric_column_with_many_values_is_binned():
    ages = pl.Series([*range(1, 101), None, None])
    parts = model(scored({"m": right_on(30, 102, age=ages)}, slice="age"))["slices"]
    assert [(p["value"], p["items"], values(p)["accuracy"]) for p in parts[:2]] == [
        ("up to 20", 20, 1),
        ("over 20, up to 40", 20, 0.5),
    ]
    assert [p["items"] for p in parts[2:]] == [20, 20, 20, 2]


@pytest.mark.parametrize("column", [np.linspace(0, 1e-7, 99), np.arange(1990.0, 2025), np.linspace(-5, 5, 77) ** 3])
def test_bins_are_cut_where_their_names_say(column):
    found = binned(column)
    for value, code in zip(column, found.codes, strict=True):
        for clause in found.names[code].split(", "):
            assert (value > float(clause.split()[-1])) == clause.startswith("over")


def rivals(small):
    """The leader is wrong on all of a small site, and the other model on 200 items elsewhere."""
    site = ["small"] * small + ["large"] * (1000 - small)
    return {"leader": right_on(1000, 1000, start=small, site=site), "other": right_on(800, 1000, site=site)}


def test_a_slice_where_the_leader_really_loses_is_pointed_out():
    card = scored(rivals(40), slice="site")
    assert "to other where site is small" in message(card, "slice-reversal")
    assert [part["value"] for part in model(card, "other")["slices"] if part.get("beats_leader")] == ["small"]


def test_a_tiny_slice_raises_no_alarm():
    assert "slice-reversal" not in codes(scored(rivals(20), slice="site"))


def test_a_loss_that_many_slices_explain_raises_no_alarm():
    def card(sites):
        site = np.minimum(np.arange(2000) // 50, sites - 1) % 20
        results = {"leader": right_on(2000, 2000, start=6, site=site), "other": right_on(1000, 2000, site=site)}
        return scored(results, slice="site")

    assert "slice-reversal" in codes(card(2))
    assert "slice-reversal" not in codes(card(21))


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="--slice site"):
        scored({"m": right_on(6, 10)}, slice="site")
