"""Outputs replace only what they may, all together, and with the earlier permissions."""

import errno
import json
import os
import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from cases import frame, right_on

import reportgen
from reportgen import InputError
from reportgen.drafts import replacing
from reportgen.render import payload

pytestmark = pytest.mark.usefixtures("folder")
RESULTS = {"m": right_on(6, 8)}


def on_disk():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(
    ("option", "name", "content"),
    [
        ("items", "a.csv", b"label,prediction\na,b\n"),
        ("items", "a.csv", b"row,id,truth,prediction\n1,x,a,b\n"),
        ("items", "a.csv", b"row,id,truth,suspicion,m.predicted,m.right,m.confidence,my notes\n"),
        ("items", "a.parquet", b"PAR1 damaged"),
        ("output", "a.CSV", "label\n".encode("utf-16")),
        ("output", "a.csv", b"\n1,2\n"),
        ("output", "a.json", b'{"schema_version": 1, "version": "2", "predictions": [1]}'),
    ],
)
def test_a_data_file_of_the_user_is_not_replaced(option, name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match="reportgen did not write it"):
        reportgen.evaluate(RESULTS, **{option: name})
    assert on_disk() == {name: content}


def test_results_in_parquet_are_not_replaced_and_write_refuses_too():
    RESULTS["m"].write_parquet("a.parquet")
    RESULTS["m"].write_csv("a.csv")
    with pytest.raises(InputError, match="did not write"):
        reportgen.evaluate(RESULTS, items="a.parquet")
    with pytest.raises(InputError, match="did not write"):
        reportgen.evaluate(RESULTS).write("a.csv")


@pytest.mark.parametrize("items", ["i.csv", "i[1].parquet"])
def test_empty_files_and_earlier_outputs_are_replaced(items):
    names = ["o.json", "o.csv", items]
    for name in names:
        Path(name).touch()
    suite = {"datasets": {name: {"results": RESULTS} for name in "ab"}}
    for arguments in ({"results": RESULTS}, suite, {"results": {'a,"b': right_on(5, 8)}}, suite):
        before = on_disk()
        reportgen.evaluate(**arguments, output=names[:2], items=items)
        assert all(on_disk()[name] != before[name] for name in names)


@pytest.mark.parametrize("name", ["i.csv", "i.parquet"])
def test_an_items_file_that_ends_with_a_change_column_is_replaced(name):
    for correct in (3, 4):
        before = on_disk()
        reportgen.evaluate({"old": right_on(6, 8), "new": right_on(correct, 8)}, baseline="old", items=name)
        assert on_disk() != before


def test_the_json_of_the_first_release_is_replaced():
    shutil.copy(Path(__file__).parent / "released/0.1/scorecard-1.json", "o.json")
    reportgen.evaluate(RESULTS).write("o.json")
    assert '"ash"' not in Path("o.json").read_text()


def test_a_pipe_is_neither_read_nor_replaced():
    os.mkfifo("o.json")
    with pytest.raises(InputError, match="special file"):
        reportgen.evaluate(RESULTS, output="o.json")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"figures": "taken"}, "is a folder"),
        ({"figures": ".", "output": ["r.md", "figure.pdf"]}, "Two different outputs"),
        ({"output": ["r.md", "a.json", "a.json/b.json"]}, "both a file and a folder"),
        ({"output": ["r.md", f"new/{'x' * 300}.json"]}, "cannot be written"),
    ],
)
def test_a_bad_final_name_changes_no_output_and_no_ledger(more, said, monkeypatch):
    monkeypatch.setattr("reportgen.render.figures.render", lambda _: {"figure.pdf": b"figure"})
    Path("taken/figure.pdf").mkdir(parents=True)
    Path("r.md").write_text("earlier")
    with pytest.raises(InputError, match=said):
        reportgen.evaluate(RESULTS, ledger="l.jsonl", **{"output": "r.md"} | more)
    assert on_disk() == {"r.md": b"earlier"}


def fail(*_):
    raise OSError(errno.EBUSY, "Device or resource busy")


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_failed_rename_restores_the_earlier_outputs(monkeypatch, has_hard_links):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: (fail if new.name == "c.md" else rename)(old, new))
    if not has_hard_links:
        monkeypatch.setattr(Path, "hardlink_to", fail)
    Path("a.md").write_text("earlier")
    with pytest.raises(InputError, match=r"c\.md cannot be written"):
        reportgen.evaluate(RESULTS, output=["a.md", "b.md", "c.md"], ledger="l.jsonl")
    assert on_disk() == {"a.md": b"earlier"}


def test_a_failure_of_the_second_ledger_restores_the_first(monkeypatch):
    steps = iter([os.fsync, fail])
    monkeypatch.setattr(os, "fsync", lambda file: next(steps)(file))
    with pytest.raises(InputError, match=r"b\.jsonl. cannot be written"):
        reportgen.evaluate(datasets={name: {"results": RESULTS, "ledger": f"{name}.jsonl"} for name in "ab"})
    assert not any(on_disk().values())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_until_everything_is_written(monkeypatch, number):
    rename = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: (rename(old, new), signal.raise_signal(number)))
    previous = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            reportgen.evaluate(RESULTS, output=["a.md", "b.md"], ledger="l.jsonl")
    finally:
        signal.signal(number, previous)
    assert on_disk().keys() == {"a.md", "b.md", "l.jsonl"}


def test_another_thread_can_write():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(reportgen.evaluate, RESULTS, output="a.md").result()
    assert on_disk().keys() == {"a.md"}


@pytest.mark.parametrize("permissions", [0o600, 0o640, 0o666])
def test_permissions_are_kept_and_the_draft_is_private(monkeypatch, permissions):
    Path("a.md").touch()
    Path("a.md").chmod(permissions)
    os.utime("a.md", (0, 0))
    write, while_writing = Path.write_bytes, []
    monkeypatch.setattr(Path, "write_bytes", lambda path, data: (write(path, data), while_writing.append(mode(path))))
    with replacing({Path("a.md"): "new"}):
        pass
    assert (mode("a.md"), while_writing, on_disk()) == (permissions, [0o600], {"a.md": b"new"})
    assert os.stat("a.md").st_mtime > 0


def test_a_new_output_has_the_usual_permissions():
    Path("usual").touch()
    reportgen.evaluate(RESULTS, output="a.md")
    assert mode("a.md") == mode("usual")


@pytest.mark.parametrize("option", ["title", "test_set", "item_noun"])
def test_an_argument_that_is_not_valid_utf8_gives_a_page(option):
    reportgen.evaluate(RESULTS, output="a.html", **{option: "caf\udce9"})
    assert "caf\ufffd" in Path("a.html").read_text(encoding="utf-8")


def test_a_lone_surrogate_in_the_pages_data_is_escaped():
    assert json.loads(payload._json({"caf\udce9": np.array([0.5])})) == {"caf\udce9": [0.5]}


def test_a_number_that_is_not_finite_never_reaches_the_page_as_null():
    with pytest.raises(ValueError, match="not finite"):
        payload._json({"tp": np.array([1.0, np.nan])})


@pytest.mark.slow
def test_characters_that_xml_forbids_leave_svg_and_junit_well_formed():
    name = "a\ufffe\uffff\x01\x0b"
    table = frame(label=[name, "b"] * 4, prediction=[name, "b", "b", "b"] * 2)
    options = {"title": f"{name}\ud800", "require": "accuracy>=0.9", "output": "gate.xml", "figures": "."}
    reportgen.evaluate({name: table}, **options)
    roots = {ElementTree.parse(path).getroot().tag for path in [*Path().glob("*.svg"), "gate.xml"]}
    assert roots == {"{http://www.w3.org/2000/svg}svg", "testsuites"}
