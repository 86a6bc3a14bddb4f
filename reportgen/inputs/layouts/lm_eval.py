"""lm-evaluation-harness: a folder per model, in which each run leaves `results_*.json` and a file of samples per task.

The figures in `results_*.json` are the reference. A task or group whose samples do not give its figure is left out.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from reportgen.core.findings import Finding
from reportgen.errors import InputError
from reportgen.inputs.formats.files import reading
from reportgen.inputs.formats.records import load_json, of_document
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import TOLERANCE, Json, Layout, LogSearch, of_known_shape
from reportgen.inputs.sources.source import HarnessLog, Source
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.cells import as_lists, holds_one_answer
from reportgen.inputs.values.names import key, normalize_text
from reportgen.records import Record, field, replace
from reportgen.wording import listed, natural_order, quoted

TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
SAMPLES, RESULTS = re.compile(rf"samples_(.+)_({TIME})\.jsonl(?:\.gz)?"), re.compile(rf"results_({TIME})\.json")
CORRECTNESS = re.compile(r"(?i)(^|_)(acc|accuracy|em|exact|match|correct|math_verify|pass(@|_at_)\w+)($|_)")


class HarnessMetric(NamedTuple):
    """A metric, with the filter that extracted the answers that it scores."""

    metric: str
    filter: str

    @property
    def key(self) -> str:
        """Return the metric's key in `results_*.json`."""
        return f"{self.metric},{self.filter}"

    @property
    def label(self) -> str:
        return self.metric if self.filter == "none" else f"{self.metric} ({self.filter})"


class SampleSummary(NamedTuple):
    """The number of documents in a task's samples, and the mean of each metric."""

    documents: int
    means: Mapping[HarnessMetric, float | None]  # None unless each document has one number from 0 to 1.


class HarnessRun(Record):
    """One invocation of the harness."""

    summary: Json  # The content of its `results_*.json`, or empty if that is missing.
    paths: Mapping[str, Path]  # Each task's samples.
    _summed: dict[str, SampleSummary] = field(default_factory=dict)

    def reported(self, name: str) -> dict[HarnessMetric, float]:
        """Return the harness's figures for a task or group."""
        figures = (self.summary.get("results") or {}).get(name, {}).items()
        found = ((HarnessMetric(*text.split(",", 1)), value) for text, value in figures if "," in text)
        return {
            grade: value for grade, value in found if isinstance(value, int | float) and "stderr" not in grade.metric
        }

    def children(self, name: str) -> list[str]:
        return [child for child in (self.summary.get("group_subtasks") or {}).get(name, []) if child != name]

    def tasks_of(self, name: str) -> list[str]:
        return list(dict.fromkeys(task for child in self.children(name) for task in self.tasks_of(child))) or [name]

    def groups(self) -> list[str]:
        """Return the groups for which the harness gives a figure that covers all their tasks."""
        return [
            name
            for name in self.summary.get("group_subtasks") or {}
            if self.children(name)
            and any(all(grade in self.reported(task) for task in self.tasks_of(name)) for grade in self.reported(name))
        ]

    def lone_tasks(self) -> list[str]:
        """Return the tasks that have a figure and are in none of the `groups`."""
        grouped = {task for group in self.groups() for task in self.tasks_of(group)}
        names = (name for name in self.summary.get("results") or {} if name not in grouped)
        return [name for name in names if self.reported(name) and not self.children(name)]

    def datasets(self) -> list[str]:
        """Return the outermost groups that have all their samples, and the tasks that are in no such group."""
        whole = [group for group in self.groups() if set(self.tasks_of(group)) <= self.paths.keys()]
        inside = {child for group in whole for child in self._descendants(group)}
        return [name for name in dict.fromkeys([*whole, *self.paths]) if name not in inside]

    def _descendants(self, name: str) -> list[str]:
        return [descendant for child in self.children(name) for descendant in (child, *self._descendants(child))]

    def size(self, name: str) -> tuple[int, int | None]:
        """Return how many documents have samples, and how many there are if the summary says so."""
        sizes: list[Any] = [(self.summary.get("n-samples") or {}).get(task) for task in self.tasks_of(name)]
        documents = sum(self.samples(task).documents for task in self.tasks_of(name))
        return documents, sum(size["original"] for size in sizes) if all(sizes) else None

    def records(self, task: str) -> dict[str, list[Json]]:
        """Return a task's samples by filter. Old versions do not name the filter, and write them in the same order."""
        with reading(self.paths[task]):
            records = load_json(self.paths[task], "utf-8")
        filters, seen = list(dict.fromkeys(grade.filter for grade in self.reported(task))) or ["none"], Counter[Any]()
        found: dict[str, list[Json]] = {}
        for record in records:
            if "doc_id" not in record:
                continue  # The line is damaged, and the samples will then not give the harness's figure.
            name = record.get("filter") or filters[min(seen[record["doc_id"]], len(filters) - 1)]
            seen[record["doc_id"]] += 1
            found.setdefault(name, []).append(record)
        return found

    def samples(self, task: str) -> SampleSummary:
        if task not in self._summed:
            self._summed[task] = self._sum(task)
        return self._summed[task]

    def _sum(self, task: str) -> SampleSummary:
        means, count = {}, 0
        for name, records in self.records(task).items():
            count = len({record["doc_id"] for record in records})
            reported = [grade.metric for grade in self.reported(task) if grade.filter == name]
            for metric in reported or records[0].get("metrics") or filter(CORRECTNESS.search, records[0]):
                values: list[Any] = [record.get(metric) for record in records]
                are_grades = all(isinstance(value, int | float) and 0 <= value <= 1 for value in values)
                means[HarnessMetric(metric, name)] = fmean(values) if are_grades and count == len(records) else None
        return SampleSummary(count, means)


@of_known_shape("lm-evaluation-harness")
def _find_runs(source: Source, search: LogSearch) -> list[Source] | None:
    """Return a source for each data set in a model's folder, or in each of the models' folders inside a folder."""
    if not source.data.is_dir():
        return None
    inside = sorted(source.data.iterdir(), key=lambda entry: natural_order(entry.name))
    if any(SAMPLES.fullmatch(entry.name) for entry in inside):
        return [found for model, runs in _models(source, inside, search) for found in _sources(model, runs, search)]
    if any(RESULTS.fullmatch(entry.name) for entry in inside):
        raise InputError(
            f"{source.data} holds only lm-evaluation-harness's totals, without results for each item. Run the "
            "harness again with --log_samples."
        )
    models = [entry for entry in inside if any(SAMPLES.fullmatch(path.name) for path in entry.glob("samples_*"))]
    return (
        [run for entry in models for run in _find_runs(replace(source, data=entry), search) or []] if models else None
    )


def _runs(paths: Sequence[Path], model: str | None, search: LogSearch) -> Iterator[HarnessRun]:
    """Yield the runs in a folder, oldest first. A run with a damaged summary has no reference, and is left out."""
    summaries = {match[1]: path for path in paths if (match := RESULTS.fullmatch(path.name))}
    samples: dict[str, dict[str, Path]] = {}
    for path in paths:
        if match := SAMPLES.fullmatch(path.name):
            samples.setdefault(match[2], {})[match[1]] = path
    for time in sorted(samples):
        try:
            summary: Json = next(iter(load_json(summaries[time], "utf-8")), {}) if time in summaries else {}
        except InputError:
            search.findings.append(Finding("logs-skipped", model, {"time": time}, "damaged"))
        else:
            yield HarnessRun(summary, samples[time])


def _models(folder: Source, paths: Sequence[Path], search: LogSearch) -> list[tuple[Source, list[HarnessRun]]]:
    """Return the runs of each model in a folder. A folder is one model, unless its summaries name several."""
    name = folder.name or normalize_text(folder.data.absolute().name)
    runs = list(_runs(paths, name, search))
    models = [normalize_text(run.summary.get("model_name") or "") for run in runs]
    if len(named := dict.fromkeys(filter(None, models))) < 2:
        return [(replace(folder, name=name), runs)]
    if folder.name or not all(models):
        raise InputError(
            f"{folder.data} holds runs of several models: {quoted(named)}. Move each model's files to its own folder."
        )
    by_model = {model: [run for run, other in zip(runs, models, strict=True) if other == model] for model in named}
    return [(replace(folder, name=model), model_runs) for model, model_runs in by_model.items()]


def _sources(folder: Source, runs: Sequence[HarnessRun], search: LogSearch) -> Iterator[Source]:
    """Yield each data set's newest complete run or, if it has none, its largest."""
    by_dataset: dict[str, list[HarnessRun]] = {}
    for run in runs:
        for name in run.datasets():
            by_dataset.setdefault(name, []).append(run)
    model, report = folder.name, search.findings.append
    if repeated := [name for name, dataset_runs in by_dataset.items() if len(dataset_runs) > 1]:
        report(Finding("logs-skipped", model, {"tasks": repeated}, "repeated", is_minor=True))
    if lacking := [group for run in runs for group in run.groups() if not set(run.tasks_of(group)) <= run.paths.keys()]:
        report(Finding("logs-skipped", model, {"groups": list(dict.fromkeys(lacking))}, "incomplete"))
    if unsampled := [task for run in runs for task in run.lone_tasks() if task not in by_dataset]:
        report(Finding("logs-skipped", model, {"tasks": list(dict.fromkeys(unsampled))}, "no sample file"))
    for name, dataset_runs in by_dataset.items():
        run = max(
            reversed(dataset_runs), key=lambda run: math.inf if len(set(run.size(name))) == 1 else run.size(name)[0]
        )
        grades, weights = _reproduced(run, name, model, search)
        if not grades:
            continue
        if (size := run.size(name))[1] not in (None, size[0]):
            report(Finding("partial-run", model, {"documents": size[0], "total": size[1] or 0, "task": name}))
        read = partial(_read, run, name, {grade.label: grade for grade in grades}, weights)
        log = HarnessLog([grade.label for grade in grades], read, [run.paths[task] for task in run.tasks_of(name)])
        yield replace(folder, data=log.paths[0], is_named=True, dataset=normalize_text(name), log=log)


def _reproduced(
    run: HarnessRun, name: str, model: str | None, search: LogSearch
) -> tuple[list[HarnessMetric], Mapping[str, float]]:
    """Return the grades for which the samples give the harness's figure, and each task's share of that figure."""
    tasks, reported = run.tasks_of(name), run.reported(name)
    directions = [(run.summary.get("higher_is_better") or {}).get(task) or {} for task in tasks]
    metrics = list(reported or run.samples(tasks[0]).means)
    requested = [g for g in metrics if key(search.grade) in (key(g.metric), key(g.key), key(g.filter))]
    usual = [
        g for g in metrics if CORRECTNESS.search(g.metric) and all(d.get(g.metric) is not False for d in directions)
    ]
    grades = [
        g for g in dict.fromkeys([*requested, *usual]) if all(run.samples(t).means.get(g) is not None for t in tasks)
    ]
    grades.sort(key=lambda grade: (grade not in requested, grade.metric != "acc"))
    if not grades:
        names = list(dict.fromkeys(grade.metric for grade in metrics)) or ["none are listed"]
        search.findings.append(Finding("logs-skipped", None, {"task": name, "metrics": names}, "no grade"))
        return [], {}
    for shares in _weightings(run, name, grades[0]):
        if _gives(run, name, grades[0], shares):
            return [grade for grade in grades if _gives(run, name, grade, shares)], shares
    search.findings.append(Finding("score-differs", model, {"task": name, "reported": reported[grades[0]]}))
    return [], {}


def _gives(run: HarnessRun, name: str, grade: HarnessMetric, shares: Mapping[str, float]) -> bool:
    mean = sum(share * (run.samples(task).means[grade] or 0) for task, share in shares.items())
    return bool(abs(mean - run.reported(name).get(grade, mean)) < TOLERANCE)


def _weightings(run: HarnessRun, name: str, grade: HarnessMetric) -> Iterator[dict[str, float]]:
    """Yield the ways in which the harness may weight a group's tasks: by size, equally, or subgroup by subgroup."""
    sizes = {task: run.samples(task).documents for task in run.tasks_of(name)}
    yield {task: size / sum(sizes.values()) for task, size in sizes.items()}
    yield dict.fromkeys(sizes, 1 / len(sizes))
    inner = [
        next((shares for shares in _weightings(run, child, grade) if _gives(run, child, grade, shares)), {})
        for child in run.children(name)
    ]
    for masses in ([1] * len(inner), [sum(map(sizes.__getitem__, shares)) for shares in inner]) if all(inner) else ():
        yield {
            task: share * mass / sum(masses)
            for shares, mass in zip(inner, masses, strict=True)
            for task, share in shares.items()
        }


@of_known_shape("lm-evaluation-harness")
def _read(
    run: HarnessRun,
    name: str,
    known: Mapping[str, HarnessMetric],
    shares: Mapping[str, float],
    labels: Sequence[str],
    settings: ReadSettings,
) -> InputTable:
    """Return a row per document, with the answer under the first grade's filter and a column for every grade."""
    grades, is_group, rows = [known[label] for label in labels], bool(run.children(name)), []
    total = sum(run.samples(task).documents for task in shares)
    for task, share in shares.items():
        by_filter = {text: {r["doc_id"]: r for r in records} for text, records in run.records(task).items()}
        for doc_id, record in by_filter[grades[0].filter].items():
            row = {**record, **{grade.key: float(by_filter[grade.filter][doc_id][grade.metric]) for grade in grades}}
            weight = round(share * total / run.samples(task).documents, 12)
            rows.append(
                row | {"doc_id": f"{task}/{doc_id}", "subtask": task, "subtask_weight": weight} if is_group else row
            )
    table = of_document(
        rows, f"{run.paths[next(iter(shares))].parent} ({name})" if is_group else str(run.paths[name]), settings
    )
    is_weighted = is_group and table.series("subtask_weight").n_unique() > 1
    roles = {"id": ["doc_id"], "truth": ["target"], "weight": ["subtask_weight"] * is_weighted}
    return _with_grades(table, {grade.label: grade.key for grade in grades}, roles, slices=["subtask"] * is_group)


def _prepare(table: InputTable, settings: ReadSettings) -> InputTable:
    """Choose the metric of a samples file that is given directly. Each of its filters is then a model."""
    metrics = as_lists(table.sample("metrics")) if "metrics" in table.columns else None
    names = list(table.columns) if metrics is None or metrics[0] is None else list(metrics[0])
    numeric = [name for name in names if name in table.columns and table.holds_numbers(name)]
    grades = sorted(filter(CORRECTNESS.search, numeric), key=lambda name: name != "acc")
    if not grades and not any(map(settings.is_mentioned, (*names, "filtered_resps"))):
        raise InputError(
            f"{table.source}: lm-evaluation-harness recorded no metric of correctness, only {listed(names)}. If one "
            "of these measures correctness, name it with --column correct=NAME."
        )
    return _with_grades(table, {name: name for name in grades}, LAYOUT.roles)


def _with_grades(
    table: InputTable, grades: Mapping[str, str], roles: Mapping[str, Sequence[str]], slices: Sequence[str] = ()
) -> InputTable:
    has_answers = "filtered_resps" in table.columns and holds_one_answer(table.series("filtered_resps"))
    roles = {**roles, "correct": list(grades.values())[:1], "predicted": ["filtered_resps"] * has_answers}
    return replace(
        table, layout=replace(LAYOUT, roles=roles, grades=grades, slices=slices, ignored=list(table.columns))
    )


LAYOUT: Layout = Layout(
    producer="lm-evaluation-harness",
    signature=["doc_id", "filtered_resps"],
    prepare=_prepare,
    roles={"id": ["doc_id"], "truth": ["target"], "model": ["filter"]},
    models_are_variants=True,
    is_graded=True,
    no_answer="[invalid]",
    content_hash="doc_hash",
    find_runs=_find_runs,
)
