"""Formats, their limits, and what is refused."""

import gzip
import io
import json
import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest
import safetensors.numpy
from reading import decisions, read, refusal, run_of, scores, truths, write
from scipy.sparse import csr_matrix

from reportgen import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats import columnar, delimited
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.sources.loading import read_settings
from reportgen.inputs.values import matrices

pytestmark = pytest.mark.usefixtures("folder")


def npy_claiming(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue() + bytes(64)


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("a.pkl", b"", "np.savez"),
        ("a.pt", b"", "np.savez"),
        ("a.xls", b"", "Save the data as CSV"),
        ("a.npy", npy_claiming((10**9, 1000)), "its header declares"),
        ("a.npz", zipped("scores.npy", npy_claiming((10**9, 1000))), "its header declares"),
        ("a.safetensors", b"\xff" * 32, "header is longer than the file"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.csv.gz", gzip.compress(b"y,pred\n" + b"a,b\n" * 99)[:-9], "damaged"),
        ("a.json", b"[" * 100_000, "nested deeper"),
        ("a.json", b'{"a":' * 40 + b"1" + b"}" * 40, "nested deeper"),
        ("a.jsonl", b'{"y": 1, "pred": 1}\n{"y": 1, "pr', "line 2"),
        ("a.json", json.dumps([{f"k{at}": 1} for at in range(5000)]).encode(), "empty cells"),
        ("a.csv", "y,pred\nné,né\n".encode("cp1252"), "--encoding"),
        ("a.csv", b"," * 300_000 + b"\n", "columns is over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(name, data, says):
    Path(name).write_bytes(data)
    message = refusal(name)
    assert name in message
    assert says in message


def test_an_object_array_is_never_unpickled():
    np.save("a.npy", np.array(["a", None], object))
    assert "pickle" in refusal("a.npy", truth=["a", "a"])


@pytest.mark.parametrize("name", ["a.csv.gz", "a.npz", "a.xlsx"])
def test_a_compressed_file_may_expand_only_so_far(name, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 1 << 16)
    Path(name).write_bytes(gzip.compress(bytes(1 << 20)) if name.endswith("gz") else zipped("a.npy", bytes(1 << 20)))
    assert "expands past the limit" in refusal(name)


def test_too_many_classes_or_models_are_refused():
    labels = np.arange(100_001)
    assert "limit of 100,000" in refusal({"m": labels}, truth=labels)
    assert "limit of 100,000" in refusal({"m": np.zeros((2, 100_001))}, truth=[0, 1])
    assert "limit of 200" in refusal({str(at): [0, 1] for at in range(201)}, truth=[0, 1])


def test_another_encoding_is_read_when_named():
    Path("a.csv").write_text("y\tpred\nné\tné\nb\tné\n", encoding="utf-16")
    assert decisions(read("a.csv", encoding="utf-16")) == ["né", "né"]


def test_an_ascii_locale_changes_nothing(command):
    write("modèle/猫.csv", "vérité,pred / café,café / thé,café")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = ["--column", "truth=vérité", "--classes", "thé,café", "--positive", "thé"]
    card = command("modèle/猫.csv", *flags, "-o", "out.json", env=ascii_only).json
    assert (card["models"][0]["name"], card["classes"], card["positive"]) == ("猫", ["thé", "café"], "thé")


def test_a_workbook_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "pip install" in refusal(write("a.xlsx", ""))


def test_the_sheet_with_the_results_is_chosen():
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"about": ["a run"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame({"y": [True, False], "pred": [1, 1]}).to_excel(book, sheet_name="Results", index=False)
    assert decisions(read("a.xlsx")) == ["True", "True"]


def test_bfloat16_is_read():
    header = json.dumps({"logits": {"dtype": "BF16", "shape": [2, 2], "data_offsets": [0, 8]}}).encode()
    upper_halves = (np.array([[1.5, -2], [0.25, 3]], "<f4").view("<u4") >> 16).astype("<u2")
    Path("a.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + upper_halves.tobytes())
    assert scores(read("a.safetensors", truth=[0, 1])).tolist() == [[1.5, -2], [0.25, 3]]


def test_a_tensor_is_detached_first():
    class Tensor:
        dtype, shape = "float32", (2,)

        def detach(self):
            return type("Detached", (), {"cpu": lambda _: np.array([1, 1])})()

        def __array__(self):
            raise RuntimeError("it requires grad")

    assert decisions(read({"m": Tensor()}, truth=[0, 1])) == ["1", "1"]


def test_arrow_tables_and_sparse_matrices_are_read():
    assert decisions(read({"m": pyarrow.table({"y": [0, 1], "pred": [1, 1]})})) == ["1", "1"]
    assert decisions(read({"m": csr_matrix([[1, 1], [0, 0]])}, truth=np.ones((2, 2)))) == [{"0", "1"}, set()]


def test_an_arrow_stream_is_read():
    pl.DataFrame({"y": [0, 1], "pred": [1, 1]}).write_ipc_stream("a.arrow")
    assert decisions(read("a.arrow")) == ["1", "1"]


def test_the_index_that_pandas_stores_in_parquet_is_the_id():
    pd.DataFrame({"kind": ["b", "a", "a"]}, index=[7, 3, 4]).to_parquet("a.parquet")
    pd.DataFrame({"kind": ["a", "b", "b"]}, index=[3, 7, 4]).to_parquet("t.parquet")
    assert decisions(read("a.parquet", truth="t.parquet")) == ["a", "b", "a"]


def test_long_lists_of_uneven_length_matter_only_as_scores():
    rows = [{"y": at, "pred": 0, "tokens": [-0.5] * (70 + at)} for at in range(2)]
    assert decisions(read(write("a.json", rows))) == ["0", "0"]
    assert "row 2: a score in column 'tokens'" in refusal("a.json", column=["score=tokens"])


def test_shards_of_clashing_types_are_refused():
    write("m/part0.json", [{"y": 0, "pred": [0.5, 0.5]}])
    write("m/part1.json", [{"y": 1, "pred": "a"}])
    assert refusal("m").startswith("m ")


def test_a_column_is_not_typed_by_its_first_rows():
    rows = [{"y": at % 2, "pred": 0} for at in range(5000)] + [{"y": "01", "pred": "late"}]
    pd.DataFrame(rows).to_csv("a.csv", index=False)
    for path in ("a.csv", write("a.json", rows)):
        assert truths(read(path))[-2:] == ["1", "01"]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "lists.parquet", "a.arrow", "a.npz"])
def test_wide_scores_go_to_disk_in_blocks_and_come_back_whole(name, monkeypatch):
    monkeypatch.setattr(matrices, "HELD_BYTES", 1000)
    monkeypatch.setattr(delimited, "CHUNK", 30_000)
    monkeypatch.setattr(columnar, "BATCH_CELLS", 3000)
    labels, values = np.arange(200) % 70, np.random.default_rng(0).dirichlet(np.ones(70), 200)
    frame = pl.DataFrame(values, schema=[f"p{k}" for k in range(70)]).with_columns(label=labels)
    savers = {
        "a.csv": frame.write_csv,
        "a.parquet": frame.write_parquet,
        "lists.parquet": pl.DataFrame({"label": labels, "probs": values.tolist()}).write_parquet,
        "a.arrow": frame.write_ipc,
        "a.npz": lambda path: np.savez_compressed(path, label=labels, probs=values),
    }
    savers[name](name)
    study = read(name)
    assert run_of(study).scores.matrix.on_disk
    assert np.array_equal(scores(study), values)
    assert truths(study) == list(map(str, labels))


@pytest.mark.parametrize("name", ["a.npz", "a.safetensors"])
def test_an_unused_array_of_another_shape_or_type_is_left_alone(name):
    arrays = {"labels": np.array([0, 1, 2, 1]), "preds": np.array([0, 1, 1, 1])}
    arrays |= {"images": np.zeros((4, 2, 2, 3), "u1"), "history": np.zeros(7), "epoch": np.array(3)}
    if name == "a.npz":
        np.savez(name, **arrays, spectrum=np.zeros(4, complex), settings=np.array({"lr": 0.1}))
    else:
        safetensors.numpy.save_file(arrays, name)
    assert decisions(read(name)) == ["0", "1", "1", "1"]


def test_names_in_an_npy_of_version_3_are_utf8():
    with pytest.warns(UserWarning, match="format 3.0"):
        np.save("a.npy", np.array([(0, 0), (1, 0)], [("真", "i4"), ("pred", "i4")]))
    assert truths(read("a.npy", column={"truth": "真"})) == ["0", "1"]


def test_an_npy_that_is_overwritten_while_being_read_is_refused():
    np.save("a.npy", np.array([[0.9, 0.1], [0.2, 0.8]]))
    study = read("a.npy", truth=[0, 1])
    np.save("a.npy", np.zeros((1, 2)))
    with pytest.raises(InputError, match="changed while"):
        scores(study)


def test_only_text_has_a_footer():
    frame = pd.DataFrame({"id": ["a", "b", "c", "total"], "label": list("xyxz"), "pred": ["x", "y", "y", None]})
    frame.to_parquet("a.parquet")
    assert truths(read("a.parquet")) == ["x", "y", "x", "z"]


def test_arff_has_comments_quotes_and_missing_values():
    text = "% a remark / @RELATION r / @attribute 'true label' {'a, b',c} / @attribute pred string / @DATA / "
    study = read(write("a.arff", text + "'a, b', 'a, b' / % another /  / c,? / c,\"c\""))
    assert (truths(study), decisions(study)) == (["a, b", "c", "c"], ["a, b", None, "c"])
    assert "line 7" in refusal(write("a.arff", text + "c,c / c"))


@pytest.mark.parametrize(("extra", "is_refused"), [(0, False), (1, True)])
@pytest.mark.slow
def test_the_limit_on_a_line_is_in_bytes_and_exact(extra, is_refused):
    text = "é" * ((limits.LINE_BYTES - 4) // 2) + "x" * extra
    write("a.csv", f"text,y,pred / short,a,a / {text},b,a / short,b,b")
    if is_refused:
        assert "32 MiB" in refusal("a.csv")
    else:
        assert truths(read("a.csv")) == ["a", "b", "b"]


def test_the_first_thousand_guesses_are_read():
    guesses = np.argsort(np.random.default_rng(0).random((3, 1200)))
    assert run_of(read({"m": guesses}, truth=guesses[:, 0])).ranked.shape == (3, limits.TOP_K)


def test_a_full_scratch_folder_is_not_blamed_on_the_file(monkeypatch):
    def refuse(**_):
        raise OSError(28, "No space left on device")

    pd.DataFrame(np.eye(70)).add_prefix("p_").assign(label=range(70)).to_csv("a.csv")
    monkeypatch.setattr(matrices, "HELD_BYTES", 0)
    monkeypatch.setattr(matrices.tempfile, "NamedTemporaryFile", refuse)
    assert "TMPDIR to a folder on a larger disk" in refusal("a.csv")


@pytest.fixture
def tall(monkeypatch):
    """Treat every Parquet or Arrow file as so tall that its columns are read one at a time, in batches."""
    monkeypatch.setattr(columnar, "BATCH_CELLS", 1)
    monkeypatch.setattr(columnar, "TALL_ROWS", 0)


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
@pytest.mark.parametrize("name", ["m.parquet", "m.arrow"])
def test_tall_columns_keep_their_values(tall, name, dtype):
    rows = np.arange(300_000)
    frame = pl.DataFrame({"id": rows**2, "label": rows % 2, "score": pl.Series(rows / len(rows)).cast(dtype)})
    frame.write_parquet(name, row_group_size=100) if name == "m.parquet" else frame.write_ipc(name)
    split = read(name).splits[0]
    assert list(split.identity.ids_of(rows)) == frame["id"].to_list()
    assert np.array_equal(split.items.truth, rows % 2)
    assert np.array_equal(split.runs[0].scores.read()[:, 0], frame["score"].to_numpy())


@pytest.mark.parametrize("late", [255, 256, -1, 2**15, -(2**15) - 1, 2**31, 2**63 - 1, None])
def test_a_tall_integer_column_keeps_a_late_value_that_needs_more_bytes(tall, late):
    column = pl.Series("x", [*(np.arange(300_000) % 200).tolist(), late, 7])
    column.to_frame().write_parquet("m.parquet", row_group_size=100_000)
    table = columnar.read_parquet(Path("m.parquet"), read_settings(ReadOptions(), Path()))
    assert table.series("x").to_list() == column.to_list()


def test_a_tall_column_names_its_missing_score_and_a_damaged_one_is_refused(tall):
    frame = pl.DataFrame({"label": [0, 1] * 500, "score": [0.2, 0.7] * 499 + [0.4, None]})
    frame.write_parquet("m.parquet")
    assert "row 1,000" in refusal("m.parquet")
    data = Path("m.parquet").read_bytes()
    Path("m.parquet").write_bytes(data[:4] + b"\xff" * 60 + data[64:])
    assert "damaged" in refusal("m.parquet")


def test_a_tall_column_keeps_nan_and_null_apart(tall):
    column = pl.Series("x", [1.0, float("nan"), None] * 100_000)
    (found,) = columnar._read_whole(column.to_frame().lazy(), len(column))
    assert found.is_null().equals(column.is_null()) and found.is_nan().equals(column.is_nan())
