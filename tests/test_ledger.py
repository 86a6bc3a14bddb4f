import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from cases import codes, frame, ids, logits, right_on, scored
from scipy.special import softmax

import reportgen
from reportgen import InputError
from reportgen.content.blocks import Text, walk
from reportgen.core.protocol.reuse import LedgerEntry
from reportgen.ledger import appending, read
from reportgen.records import replace

pytestmark = pytest.mark.usefixtures("folder")
LEDGER = Path("looks.jsonl")


def append(path, entries):
    with appending(path, entries):
        pass


def looks(results, **options):
    return scored(results, ledger=LEDGER, **options)["ledger"]["looks"]


def test_each_distinct_result_is_a_look_and_unreported_ones_are_a_finding():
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
    assert entry.keys() == {"version", "time", "test_set", "positive", "result", "model", "metrics"}
    assert entry["metrics"]["accuracy"] == 0.5
    assert not any(word in LEDGER.read_text() for word in ("secret", "rare"))


def test_parallel_runs_lose_no_entry():
    script = """if True:
        import sys, pathlib
        from reportgen.core.protocol.reuse import LedgerEntry
        from reportgen.ledger import appending
        print(flush=True), sys.stdin.read()
        for n in range(50):
            with appending(pathlib.Path("looks.jsonl"), [LedgerEntry("", "set", f"{sys.argv[1]}-{n}", "m" * 9000, {})]):
                pass
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    assert len({look.digest for look in read(LEDGER)}) == 150


def test_parallel_runs_of_one_result_count_once():
    looks({"m": right_on(60, 100)})
    LEDGER.write_bytes(LEDGER.read_bytes() * 2)
    assert looks({"m": right_on(60, 100)}) == 1


@pytest.mark.filterwarnings("ignore:.*incomplete entry")
def test_a_write_cut_at_any_byte_loses_no_other_entry():
    append(LEDGER, [LedgerEntry("", "set", "first", 'é😀"\\', {"accuracy": 0.5, "mcc": -1.5e-7}, run=12)])
    line = LEDGER.read_bytes()
    for cut in range(len(line) - 1):
        torn = line + line.replace(b"first", b"other")[:cut]
        LEDGER.write_bytes(torn + line.replace(b"first", b"raced"))
        assert [look.digest for look in read(LEDGER)] == ["first", "raced"]
        LEDGER.write_bytes(torn)
        assert [look.digest for look in read(LEDGER)] == ["first"]
    append(LEDGER, [LedgerEntry("", "set", "next", "m", {})])
    assert [look.digest for look in read(LEDGER)] == ["first", "next"]


def with_middle_line(change):
    """Write a ledger of three entries, and apply a change to the bytes of the second."""
    looks({f"m{k}": right_on(60 + 10 * k, 100) for k in range(3)}, label="v1")
    first, middle, last = LEDGER.read_bytes().splitlines()
    LEDGER.write_bytes(b"\n".join([first, change(middle), last, b""]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"model":', b'"model"#'),
        (b'{"version"', b'text{"version"'),
        (b"}}", b"}}text"),
        (b'"m1"', b'"m\xff"'),
        (b'"m1"', b'"m1'),
        (b'"version":1', b'"version":NaN'),
        (b'"model"', b'"run":1e999,"model"'),
        *((b'"accuracy":0.7', b'"accuracy":' + n) for n in (b"NaN", b"-9e99", b"1e308", b"9" * 400, b"9" * 5000)),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_line_is_refused_by_its_number(old, new):
    with_middle_line(lambda line: line.replace(old, new))
    with pytest.raises(InputError, match=r"looks\.jsonl, line 2: "):
        read(LEDGER)


def test_an_incomplete_entry_is_skipped_with_a_warning_that_names_its_line():
    with_middle_line(lambda line: line[:90])
    with pytest.warns(UserWarning, match="line 2: an incomplete entry"):
        assert len(read(LEDGER)) == 2


def test_a_value_that_could_not_be_read_back_is_not_written():
    append(LEDGER, [LedgerEntry("", "set", "result", "m", {"accuracy": 0.5, "mcc": np.nan, "log_loss": np.inf})])
    assert read(LEDGER)[0].metrics == {"accuracy": 0.5}


def test_a_rollback_keeps_the_entries_of_a_parallel_run():
    with pytest.raises(KeyError), appending(LEDGER, [LedgerEntry("", "set", "failed", "m", {})]):
        append(LEDGER, [LedgerEntry("", "set", "parallel", "m", {})])
        raise KeyError
    assert read(LEDGER)[-1].digest == "parallel"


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

    Path("out.md").write_text("earlier")
    monkeypatch.setattr("os.fsync", refuse)
    with pytest.raises(InputError, match="No space"):
        looks({"m": right_on(60, 100)}, output="out.md")
    assert (Path("out.md").read_text(), LEDGER.read_text()) == ("earlier", "")


def test_a_run_that_fails_the_gate_has_still_looked():
    looks({"m": right_on(60, 100)}, require="accuracy>=0.9")
    assert len(LEDGER.read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [('{"version": 2, "novel": true}\n', "version 2"), ("label,prediction\n", "not a valid"), ("[1]\n", "not a valid")],
)
def test_a_newer_ledger_or_another_file_is_refused_untouched(text, said):
    LEDGER.write_text(text)
    with pytest.raises(InputError, match=said):
        looks({"m": right_on(60, 100)}, output="out.json")
    assert LEDGER.read_text() == text
    assert not Path("out.json").exists()


def trend(results, label, **options):
    points = scored(results, ledger=LEDGER, label=label, **options)["ledger"]["trend"]
    return [(point["label"], point["model"], point["metrics"]["accuracy"]) for point in points]


def looks_text(results, **options):
    sections = reportgen.evaluate(results, ledger=LEDGER, **options)._report.sections
    blocks = walk([block for section in sections if section.title == "Test set reuse" for block in section.blocks])
    return " ".join(block.text for block in blocks if isinstance(block, Text))


def test_a_label_is_recorded_with_a_repeated_result_but_not_twice():
    for label in ("a", "b", "b"):
        found = trend({"m": right_on(60, 100)}, label)
    assert found == [("a", "m", 0.6), ("b", "m", 0.6)] and looks({"m": right_on(60, 100)}) == 1
    with pytest.raises(InputError, match="Add --ledger"):
        scored({"m": right_on(60, 100)}, label="c")


def test_the_trend_has_the_mean_of_the_runs_and_markdown_its_last_five():
    runs = [right_on(60, 100), right_on(60, 100), right_on(90, 100)]
    assert trend({"m": runs}, "v0") == [("v0", "m", pytest.approx(0.7))]
    for number in range(1, 7):
        trend({"m": right_on(60 + number, 100)}, f"v{number}", output="s.md")
    rows = re.findall(r"\| (v\d) \| [\d-]+ \| ([\d.]+) \|", Path("s.md").read_text())
    assert rows == [(f"v{number}", f"{60 + number}.0") for number in range(2, 7)]


@pytest.mark.parametrize("names_positive", [True, False])
def test_entries_with_another_positive_class_are_not_compared(names_positive):
    table = frame(label=list("aaaaaabbbb"), prediction=list("aaaaabbbaa"))
    trend({"m": table}, "first", positive="a")
    if not names_positive:
        LEDGER.write_text(re.sub(r'"positive":"\w+",', "", LEDGER.read_text()))
    assert [label for label, *_ in trend({"m": table}, "second", positive="b")] == ["second"]
    assert [label for label, *_ in trend({"m": table}, "third", positive="a")] == ["first", "third"]


def labels_with_a_cost(results, label, **options):
    points = scored(results, ledger=LEDGER, label=label, **options)["ledger"]["trend"]
    return [point["label"] for point in points if "cost" in point["metrics"]]


def under_matrix(label, rows, **options):
    Path("costs.csv").write_text(rows.replace(" ", "\n"))
    results = {"m": frame(label=list("aabbcc"), prediction=list("abbcca"))}
    return labels_with_a_cost(results, label, cost="costs.csv", **options)


def test_costs_are_compared_only_under_the_same_matrix_in_any_order_of_classes():
    under_matrix("first", ",a,b,c a,0,1,9 b,2,0,3 c,4,5,0")
    assert under_matrix("swapped", ",a,b,c a,0,9,1 b,2,0,3 c,4,5,0") == ["swapped"]
    assert under_matrix("same", ",c,b,a c,0,5,4 b,3,0,2 a,9,1,0", classes=list("cab")) == ["first", "same"]


def test_an_entry_without_a_digest_of_its_matrix_keeps_its_cost():
    matrix = ",a,b,c a,0,1,9 b,2,0,3 c,4,5,0"
    under_matrix("first", matrix)
    earlier, removed = re.subn(r'"costs":"\w+",', "", LEDGER.read_text())
    LEDGER.write_text(earlier)
    assert (removed, under_matrix("first", matrix), LEDGER.read_text()) == (1, ["first"], earlier)
    assert under_matrix("second", matrix) == ["first", "second"]


def test_multi_label_costs_are_compared_only_at_the_same_price_of_a_false_positive():
    results = {"m": frame(label=["a|b", "a", "b", "c"], prediction=["a", "a|b", "b|c", "c"])}
    for label, price in {"first": 1, "dearer": 3, "same": 1}.items():
        found = labels_with_a_cost(results, label, task="multilabel", cost={"fp": price, "fn": 5})
    assert found == ["first", "same"]


def test_reuse_is_a_warning_only_when_luck_matters():
    def level(models):
        looks({f"m{k}": right_on(60, 100, start=k) for k in range(models)})
        findings = scored({"m": right_on(60, 100)}, ledger=LEDGER)["findings"]
        return next(finding["level"] for finding in findings if finding["code"] == "test-set-reused")

    assert [level(5), level(20)] == ["note", "warning"]


def test_only_a_later_report_can_improve_on_the_first():
    results = {"a": right_on(50, 100), "b": right_on(80, 100)}
    assert looks_text(results) == looks_text(results) == ""
    assert "accuracy has not improved" in looks_text({"c": right_on(70, 100)})
    assert "error rate has improved by 5.0 points" in looks_text({"d": right_on(85, 100)}, rank_by="error_rate")


def test_every_split_that_is_shown_is_looked_at():
    looks({"m@val": right_on(30, 40), "m@test": right_on(60, 100)}, split="val")
    assert looks({"m": right_on(70, 100)}) == looks({"m": right_on(20, 40)}) == 2


@pytest.mark.parametrize("is_labelled", [True, False])
@pytest.mark.slow
def test_a_long_ledger_makes_no_larger_page(is_labelled):
    looks({"m": right_on(60, 100)})
    (entry,), sizes = read(LEDGER), []
    for lines in (500, 10_000):
        LEDGER.unlink()
        values = np.random.default_rng(0).random(lines)
        changes = ({"digest": str(k), "time": str(k), "metrics": {"accuracy": own}} for k, own in enumerate(values))
        append(LEDGER, [replace(entry, label=own["time"] * is_labelled, **own) for own in changes])
        scored({"m": right_on(60, 100)}, ledger=LEDGER, output=["r.html", "r.pdf"])
        sizes.append(np.array([Path(name).stat().st_size for name in ("r.html", "r.pdf")]))
    assert (sizes[1] < sizes[0] + 12_000).all()
