import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cases import codes, frame, ids, logits, right_on, scored
from scipy.special import softmax

from reportgen import InputError
from reportgen.core.protocol.looks import Look
from reportgen.ledger import read_looks, record_looks

pytestmark = pytest.mark.usefixtures("folder")
LEDGER = Path("looks.jsonl")


def looks(results, **options):
    return scored(results, ledger=LEDGER, **options)["ledger"]["looks"]


def test_each_distinct_result_is_a_look_and_unreported_ones_are_a_warning():
    a, b = right_on(60, 100), right_on(70, 100)
    assert "test-set-reused" not in codes(scored({"m": a}, ledger=LEDGER))
    before = LEDGER.read_bytes()
    card = scored({"m": b}, ledger=LEDGER)
    assert card["ledger"]["looks"] == 2
    assert "test-set-reused" in codes(card)
    assert "test-set-reused" not in codes(scored({"a": a, "b": b}, ledger=LEDGER))
    assert LEDGER.read_bytes().startswith(before)
    assert len(LEDGER.read_text().splitlines()) == 2


def test_test_sets_are_counted_apart_and_runs_one_by_one():
    assert looks({"m": [right_on(60, 100), right_on(60, 100, start=1)]}) == 2
    assert looks({"m": right_on(60, 104)}) == 1


def test_luck_is_the_expected_best_of_that_many():
    card = scored({"a": right_on(8000, 10_000), "b": right_on(7000, 10_000)}, ledger=LEDGER)
    assert card["ledger"]["luck"] == pytest.approx(np.sqrt(0.8 * 0.2 / 10_000 / np.pi), rel=0.15)


@pytest.mark.parametrize("kind", ["binary", "probabilities", "logits", "multilabel"])
def test_the_same_result_adds_nothing_under_another_name_format_or_order(kind):
    rng, names = np.random.default_rng(0), ["no", "yes"] if kind == "binary" else ["a", "b", "c"]
    truth = rng.integers(len(names), size=20_000)
    scores = logits(rng, truth, len(names))
    scores = (scores if kind == "logits" else softmax(scores, axis=1)).astype(np.float32)
    table = frame(id=ids(len(truth)), label=np.array(names)[truth], **dict(zip(names, scores.T, strict=True)))
    options = {"task": "multilabel"} if kind == "multilabel" else {}
    table.write_parquet("first.parquet")
    table.reverse().select(table.columns[::-1]).write_csv("second.csv")
    assert looks("first.parquet", **options) == 1
    before = LEDGER.read_bytes()
    assert looks("second.csv", **options) == 1
    assert LEDGER.read_bytes() == before


def test_other_scores_or_another_threshold_are_another_look(examples):
    table = pl.read_csv(examples / "cancer/logistic.csv")
    assert looks({"m": table}) == 1
    assert looks({"m": table.with_columns(pl.col("prob_malignant") / 2 + 0.25)}) == 2
    assert looks({"m": table}, threshold=0.1) == 3


def test_the_ledger_holds_no_item_data():
    looks({"m": frame(id=ids(4, "secret"), label=["rare", "well"] * 2, prediction=["rare"] * 4)})
    entry = json.loads(LEDGER.read_text())
    assert entry.keys() == {"version", "time", "test_set", "result", "model", "metrics"}
    assert entry["metrics"]["accuracy"] == 0.5
    assert not any(word in LEDGER.read_text() for word in ("secret", "rare"))


def test_parallel_runs_lose_no_entry():
    script = """if True:
        import sys, pathlib
        from reportgen.ledger import Look, record_looks
        print(flush=True), sys.stdin.read()
        for n in range(50):
            record_looks(pathlib.Path("looks.jsonl"), "set", None, [Look(f"{sys.argv[1]}-{n}", "m" * 9000, {})])
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    assert len({look.digest for look in read_looks(LEDGER, "set", None)}) == 150


def test_parallel_runs_of_one_result_count_once():
    looks({"m": right_on(60, 100)})
    LEDGER.write_bytes(LEDGER.read_bytes() * 2)
    assert looks({"m": right_on(60, 100)}) == 1


def test_a_write_cut_at_any_byte_loses_no_other_entry():
    record_looks(LEDGER, "set", None, [Look("first", "é", {"accuracy": 0.5})])
    line = LEDGER.read_bytes()
    for cut in range(len(line) - 1):
        torn = line + line.replace(b"first", b"other")[:cut]
        LEDGER.write_bytes(torn + line.replace(b"first", b"raced"))
        assert [look.digest for look in read_looks(LEDGER, "set", None)] == ["first", "raced"]
        LEDGER.write_bytes(torn)
        assert [look.digest for look in read_looks(LEDGER, "set", None)] == ["first"]
    record_looks(LEDGER, "set", None, [Look("next", "m", {})])
    assert [look.digest for look in read_looks(LEDGER, "set", None)] == ["first", "next"]


def test_a_run_that_fails_adds_nothing(monkeypatch):
    with pytest.raises(InputError):
        looks({"m": right_on(60, 100)}, require="recall[9]>=0.5")

    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(InputError, match="No space"):
        looks({"m": right_on(60, 100)}, output="out.json")
    assert not LEDGER.exists()


def test_a_ledger_that_cannot_be_written_leaves_the_outputs_as_they_were(monkeypatch):
    def refuse(_):
        raise OSError(28, "No space left on device")

    Path("out.json").write_text("earlier")
    monkeypatch.setattr("os.fsync", refuse)
    with pytest.raises(InputError, match="No space"):
        looks({"m": right_on(60, 100)}, output="out.json")
    assert Path("out.json").read_text() == "earlier"


def test_a_run_that_fails_the_gate_has_still_looked():
    looks({"m": right_on(60, 100)}, require="accuracy>=0.9")
    assert len(LEDGER.read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [('{"version": 2, "novel": true}\n', "version 2"), ("label,prediction\n", "no ledger"), ("[1]\n", "no ledger")],
)
def test_a_newer_ledger_or_another_file_is_refused_untouched(text, said):
    LEDGER.write_text(text)
    with pytest.raises(InputError, match=said):
        looks({"m": right_on(60, 100)}, output="out.json")
    assert LEDGER.read_text() == text
    assert not Path("out.json").exists()
