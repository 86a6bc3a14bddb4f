"""The logs of Inspect, the framework for evaluating language models: `.eval` archives, and the same as JSON.

The figures in a log's header are the reference. A log whose samples do not give its figure is left out.
"""

import json
import math
import mmap
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from reportgen.core.findings import Finding
from reportgen.inputs import limits
from reportgen.inputs.formats.files import reading
from reportgen.inputs.formats.records import load_json, of_document
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import JSON_MARKS
from reportgen.inputs.layouts import TOLERANCE, Json, Layout, LogSearch, of_known_shape
from reportgen.inputs.sources.source import HarnessLog, Source
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.names import key, normalize_text
from reportgen.records import Record, replace
from reportgen.wording import natural_order

CREDIT = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
SPECIFICATION = re.compile(rb'"eval"\s*:\s*\{')
FIELDS = ("id", "epoch", "input", "target", "metadata", "answer")  # The columns besides the grades.
UNRECORDED = "(not recorded)"


class InspectMetric(NamedTuple):
    """One value that a scorer gives each sample, and how a sample's epochs are reduced to one."""

    scorer: str
    name: str  # The key, if the scorer gives a dictionary.
    reducer: str = "mean"
    reported: Sequence[float] = ()  # The log's accuracy or mean or, if it has neither, all its metrics.


class InspectLog(Record):
    """The parts of a log that are needed to score it."""

    header: Json
    samples: Sequence[Json]  # The last attempt at each sample in each epoch, in order.
    reductions: Sequence[Json]

    @cached_property
    def grades(self) -> dict[str, InspectMetric]:
        """Return the metrics by column name: first the headline metric, then other reported ones, then the rest."""
        results, found = self.header.get("results") or {}, dict[tuple[Any, ...], InspectMetric]()
        headline = results.get("headline") or {}
        wanted = headline.get("scorer"), headline.get("score"), headline.get("reducer")
        for score in sorted(
            results.get("scores", []), key=lambda s: (s.get("scorer"), s["name"], s.get("reducer")) != wanted
        ):
            figures = {name.rpartition("/")[2]: metric["value"] for name, metric in score.get("metrics", {}).items()}
            reported = [figures[name] for name in ("accuracy", "mean") if name in figures][:1] or list(figures.values())
            grade = InspectMetric(
                score.get("scorer") or score["name"], score["name"], score.get("reducer") or "mean", reported
            )
            found.setdefault(grade[:3], grade)
        for scorer, score in (pair for sample in self.samples for pair in (sample.get("scores") or {}).items()):
            for name in score["value"] if isinstance(score["value"], dict) else [scorer]:
                found.setdefault((scorer, name, "mean"), InspectMetric(scorer, name))
        grades = [grade for grade in found.values() if self.by_sample(grade)]
        return {_label(grade, grades): grade for grade in grades}

    def by_sample(self, grade: InspectMetric) -> dict[Any, float]:
        """Return each scored sample's credit, reduced over its epochs as Inspect does."""
        if grade.reducer != "mean":
            matching = (r for r in self.reductions if (r["scorer"], r.get("reducer")) == (grade.scorer, grade.reducer))
            credits = {
                score["sample_id"]: _credit(score, grade) for reduction in matching for score in reduction["samples"]
            }
            return {sample: credit for sample, credit in credits.items() if credit is not None}
        epochs: dict[Any, list[float]] = {}
        for sample in self.samples:
            if (credit := _credit(_score(sample, grade), grade)) is not None:
                epochs.setdefault(sample["id"], []).append(credit)
        return {sample: fmean(credits) for sample, credits in epochs.items()}

    def is_credit(self, grade: InspectMetric) -> bool:
        return all(0 <= credit <= 1 for credit in self.by_sample(grade).values())

    def reproduces(self, grade: InspectMetric) -> bool:
        mean = fmean(self.by_sample(grade).values())
        return not grade.reported or any(abs(mean - figure) < TOLERANCE for figure in grade.reported)


def _label(grade: InspectMetric, grades: Sequence[InspectMetric]) -> str:
    """Return a grade's name, with its scorer's and its reducer's where those tell it from another column."""
    is_shared = grade.name in FIELDS or any(g.name == grade.name and g.scorer != grade.scorer for g in grades)
    name = f"{grade.scorer}/{grade.name}" if is_shared else grade.name
    return name if grade.reducer == "mean" else f"{name} ({grade.reducer})"


def _score(sample: Json, grade: InspectMetric) -> Json:
    return (sample.get("scores") or {}).get(grade.scorer) or {}


def _credit(score: Json, grade: InspectMetric) -> float | None:
    """Convert a score as Inspect's `value_to_float` does. Return None for a sample that is not scored."""
    value = score.get("value")
    value = value.get(grade.name) if isinstance(value, dict) else value
    if isinstance(value, str):
        is_number = re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", value)
        return float(value) if is_number else CREDIT.get(value, WORDS.get(value.lower(), 0.0))
    return float(value) if isinstance(value, int | float) and not math.isnan(value) else None


def _load(path: Path) -> InspectLog | None:
    """Parse a log. Return None if the file is not an Inspect log."""
    if path.suffix.lower() == ".eval":
        header, samples, reductions = _members(path)
    elif path.suffix.lower() == ".json" and path.is_file() and _mentions_eval(path):
        header, *others = load_json(path, "utf-8")
        if others or not isinstance(header, dict) or not {"eval", "status"} <= header.keys():
            return None
        reductions = header.get("reductions") or (header.get("results") or {}).get("sample_reductions")
        samples = header.get("samples")
    else:
        return None
    latest = {
        (sample["epoch"], natural_order(str(sample["id"]))[0], str(sample["id"])): sample for sample in samples or []
    }
    return InspectLog(header, [latest[place] for place in sorted(latest)], reductions or [])


def _mentions_eval(path: Path) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        return SPECIFICATION.search(text) is not None


def _members(path: Path) -> tuple[Any, Any, Any]:
    """Parse an archive's header, summaries and reductions. A run that was killed has only the start of its journal."""
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    def member(name: str) -> Any:
        if name not in archive.namelist():
            return None
        limits.check_expansion(archive.getinfo(name).file_size, size, str(path))
        text = archive.read(name)
        limits.check_tokens(sum(map(text.count, JSON_MARKS)), limits.JSON_VALUES, "JSON values", size, str(path))
        return json.loads(text)

    try:
        with zipfile.ZipFile(path) as archive:
            size = path.stat().st_size
            return (
                member("header.json") or member("_journal/start.json"),
                member("summaries.json"),
                member("reductions.json"),
            )
    except (zipfile.BadZipFile, RecursionError) as error:
        raise ValueError(error) from None


def _find_runs(source: Source, search: LogSearch) -> list[Source] | None:
    """Return a source for a log, or for each log in a folder."""
    paths = (
        sorted(source.data.iterdir(), key=lambda path: natural_order(path.name))
        if source.data.is_dir()
        else [source.data]
    )
    sources, has_logs = list[Source](), False
    for path in paths:
        with reading(path), of_known_shape("Inspect"):
            if parsed := _load(path):
                sources, has_logs = [*sources, *_sources(replace(source, data=path), parsed, search)], True
    return sources if has_logs else None


def _sources(source: Source, parsed: InspectLog, search: LogSearch) -> Iterator[Source]:
    about, status = parsed.header["eval"], parsed.header.get("status", "started")
    model, task = (
        source.name or normalize_text(str(about["model"])),
        normalize_text(str(about["task"]).rpartition("/")[2]),
    )
    log = HarnessLog([], partial(_read, source.data), [source.data], names_dataset=not source.dataset)
    source = replace(source, name=model, dataset=source.dataset or task)
    results = parsed.header.get("results") or {}
    finished = sum(bool(sample.get("scores")) for sample in parsed.samples)
    # All samples finished, as when a run is cancelled late.
    is_complete = results.get("total_samples") == results.get("completed_samples") == finished
    if status != "success" and not is_complete:
        yield replace(source, log=replace(log, failure=f"its status is {status!r}, so the evaluation did not finish"))
        return
    grades = parsed.grades
    requested = [label for label, grade in grades.items() if key(search.grade) in (key(label), key(grade.name))]
    reported = [label for label, grade in grades.items() if grade.reported] or list(grades)
    labels = [label for label in dict.fromkeys([*requested, *reported]) if parsed.is_credit(grades[label])]
    if not labels:
        case = "no grade" if grades else "no samples"
        search.findings.append(Finding("logs-skipped", model, {"task": task, "metrics": reported}, case))
    elif not parsed.reproduces(first := grades[labels[0]]):
        search.findings.append(Finding("score-differs", model, {"task": task, "reported": first.reported[0]}))
    else:
        scored = parsed.by_sample(first).keys()
        alike = (label for label in labels if parsed.by_sample(grades[label]).keys() == scored)
        yield replace(source, log=replace(log, grades=[label for label in alike if parsed.reproduces(grades[label])]))


@of_known_shape("Inspect")
def _read(path: Path, labels: Sequence[str], settings: ReadSettings) -> InputTable:
    """Return a row per sample and epoch or, unless the figure is the mean over complete epochs, per sample."""
    parsed = _load(path)
    assert parsed is not None
    grades = {label: parsed.grades[label] for label in labels}
    first, reduced = grades[labels[0]], {label: parsed.by_sample(grade) for label, grade in grades.items()}
    scored = [sample for sample in parsed.samples if _credit(_score(sample, first), first) is not None]
    epochs = len({sample["epoch"] for sample in parsed.samples})
    limits.check(epochs, limits.FILES, "epochs", str(path))
    means = [grade for grade in grades.values() if grade.reducer == "mean"]
    is_complete = all(_credit(_score(sample, grade), grade) is not None for sample in scored for grade in means)
    has_runs = first in means and is_complete and len(scored) == epochs * len(reduced[labels[0]])
    firsts = {sample["id"]: sample for sample in reversed(scored) if sample["id"] in reduced[labels[0]]}
    rows = []
    for sample in scored if has_runs else sorted(firsts.values(), key=lambda record: natural_order(str(record["id"]))):
        credits = {label: reduced[label][sample["id"]] for label in labels}
        epoch_credits = {
            label: _credit(_score(sample, g), g) for label, g in grades.items() if has_runs and g.reducer == "mean"
        }
        credits |= {label: credit for label, credit in epoch_credits.items() if credit is not None}
        rows.append(credits | _fields(sample, _score(sample, first), has_answer=has_runs or epochs == 1))
    table = of_document(rows, str(path), settings)
    has_answers = any(row["answer"] != UNRECORDED for row in rows)
    roles = {**LAYOUT.roles, "correct": labels[:1], "predicted": ["answer"] * has_answers, "run": ["epoch"] * has_runs}
    layout = replace(LAYOUT, roles=roles, grades={label: label for label in labels}, ignored=list(table.columns))
    return replace(table, layout=layout, findings=_unscored(len(parsed.samples), len(scored)))


def _fields(sample: Json, score: Json, *, has_answer: bool) -> dict[str, Any]:
    prompt, answer = sample.get("input"), "" if score["value"] == "N" else score.get("answer")
    if isinstance(prompt, list):
        prompt = "\n".join(message["content"] for message in prompt if isinstance(message.get("content"), str))
    is_recorded = has_answer and answer is not None and (answer or score["value"] in ("N", "I", 0))
    values = sample["id"], sample["epoch"], prompt, sample.get("target"), sample.get("metadata") or {}
    return dict(zip(FIELDS, (*values, answer if is_recorded else UNRECORDED), strict=True))


def _unscored(samples: int, scored: int) -> list[Finding]:
    """Report the samples that failed. Inspect leaves them out of its figure, which says little if they are most."""
    code, case = ("most-samples-failed", "") if 2 * scored < samples else ("rows-skipped", "samples")
    return [Finding(code, None, {"failed": samples - scored, "samples": samples}, case)] if scored < samples else []


LAYOUT: Layout = Layout(
    producer="Inspect", roles={"id": ["id"], "truth": ["target"]}, is_graded=True, find_runs=_find_runs
)
