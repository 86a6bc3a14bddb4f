"""Finds the data sets of a request, and the sources and options of each."""

import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.core.findings import Finding
from reportgen.core.protocol.gate import parse_gate
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.option_values import CostSpec, names_text_file, parse_costs
from reportgen.inputs.sources.arguments import PathArguments, result_sources, truth_sources
from reportgen.inputs.sources.dataset_column import parts_by_column
from reportgen.inputs.sources.patterns import has_fields, matching_paths
from reportgen.inputs.sources.source import Source
from reportgen.inputs.study import StudyInput
from reportgen.inputs.values.names import normalize_text
from reportgen.options import Options, make_options
from reportgen.records import Record, replace
from reportgen.wording import listed, suggestion

Values = Mapping[str, Any]  # Options as they were given, with `results` among them.


class Dataset(Record):
    """The result files, truth files and options of one test set."""

    name: str | None  # None unless the report is a suite.
    results: Sequence[Source]
    truths: Sequence[Source]
    options: Options

    @property
    def has_dataset_column(self) -> bool:
        """Return whether `--column dataset` divides the files into further data sets."""
        return any(role == "dataset" and name for role, name in self.options.column)

    def study_input(self) -> StudyInput:
        options = replace(self.options.for_reading(), needs_positive=_needs_positive(self.options))
        return StudyInput(self.results, self.truths, options)

    def paths(self) -> Iterator[Path]:
        """Return the path of every file that is read for this data set."""
        options = self.options
        named = [
            options.classes,
            options.hierarchy,
            options.images,
            options.about,
            *filter(names_text_file, options.show),
            parse_costs(options.for_reading()),
            *(path for _, path in options.history),
            *(path for source in self.results if source.log for path in source.log.paths),
        ]
        given = (*named, *(source.data for source in (*self.results, *self.truths)))
        return (Path(path) for path in given if isinstance(path, str | os.PathLike))


def _needs_positive(options: Options) -> str:
    """Return the first flag whose effect depends on which of two classes is positive, as it is typed."""
    rules = parse_gate(options.require, (), options.gate, options.baseline).rules
    flags = [f"--require {rule.text!r}" for rule in rules if rule.label is None and rule.metric.depends_on_positive]
    flags += ["--threshold"] * bool(options.threshold) + ["--prevalence"] * (options.prevalence is not None)
    flags += ["--cost"] * isinstance(parse_costs(options.for_reading()), CostSpec)
    return next(iter(flags), "")


def find_datasets(values: Values, findings: list[Finding]) -> list[Dataset]:
    """Return the data sets of the `datasets` tables, then those named by the results. A column may divide them."""
    shared = {key: value for key, value in values.items() if key not in ("datasets", "output", "figures")}
    tables = {normalize_text(name): table for name, table in make_options(values).datasets.items()}
    truths = truth_sources(shared.get("truth"))
    results: dict[str | None, list[Source]] = {name: [] for name in tables}
    if "results" in shared or not any("results" in table for table in tables.values()):
        for source in _results(shared, truths, findings):
            results.setdefault(source.dataset, []).append(source)
    datasets = []
    limits.check(len(results), limits.DATASETS, "data sets", "The arguments")
    for name, sources in results.items():
        overrides = dict(tables.get(name or "", {}))
        dataset_truths = truth_sources(overrides["truth"]) if "truth" in overrides else truths
        if "results" in overrides:
            sources += _sources_of(_results(shared | overrides, dataset_truths, findings), name)
        datasets.append(_dataset(name, sources, dataset_truths, shared | overrides))
    return _checked(datasets, is_named=bool(tables))


def _results(values: Values, truths: Sequence[Source], findings: list[Finding]) -> list[Source]:
    results = values.get("results", ())
    if isinstance(results, list | tuple) and all(isinstance(entry, str) for entry in results):
        results = PathArguments(results)
    patterns = [os.fspath(v) for v in map(values.get, ("classes", "hierarchy")) if isinstance(v, str | os.PathLike)]
    taken = [Path(path) for pattern in patterns for path in matching_paths(pattern)]
    taken += [entry.data for entry in truths if isinstance(entry.data, Path)]
    grades = make_options({"column": values.get("column")}).for_reading().named("correct")
    return result_sources(results, findings, taken, next(iter(grades), ""))


def _sources_of(sources: Sequence[Source], name: str | None) -> list[Source]:
    """Return the sources in a data set's own table that belong to it. A harness's only task always does."""
    is_one_task = len({source.dataset for source in sources if source.is_harness_task}) == 1
    return [source for source in sources if source.dataset in (None, name) or (source.is_harness_task and is_one_task)]


def _dataset(name: str | None, results: Sequence[Source], truths: Sequence[Source], values: Values) -> Dataset:
    dataset = Dataset(name, results, truths, make_options(values))
    return dataset if name is None or dataset.has_dataset_column else _with_dataset_files(dataset, name)


def _with_dataset_files(dataset: Dataset, name: str) -> Dataset:
    """Choose the truth, classes, hierarchy and images by replacing `{dataset}` with a name."""
    truths = [truth for truth in dataset.truths if truth.dataset in (None, name)]
    if dataset.truths and not truths and dataset.results:
        found = listed(dict.fromkeys(truth.label for truth in dataset.truths))
        raise InputError(f"--truth has no file for the data set {name}. The pattern matches only {found}.")

    def filled(value: Any) -> Any:
        is_pattern = isinstance(value, str | Path) and has_fields(str(value))
        return type(value)(str(value).replace("{dataset}", name)) if is_pattern else value

    options = dataset.options
    options = dataclasses.replace(
        options, **{key: filled(getattr(options, key)) for key in ("classes", "hierarchy", "images")}
    )
    return replace(dataset, truths=truths, options=options)


def _checked(datasets: Sequence[Dataset], *, is_named: bool) -> list[Dataset]:
    first, has_dataset_column = datasets[0], any(dataset.has_dataset_column for dataset in datasets)
    names = [dataset.name for dataset in datasets if dataset.name and dataset.results]
    for dataset in datasets:
        if dataset.name and not dataset.results and not has_dataset_column:
            choices = f" {suggestion(dataset.name, names)}" if names else ""
            raise InputError(f"The option datasets names {dataset.name}, but that data set has no results.{choices}")
        if dataset.name is None and not dataset.has_dataset_column:
            if names:
                raise InputError(
                    f"{dataset.results[0].label} belongs to no data set, but the other results belong to "
                    f"{listed(names)}. Give the file with a pattern that contains {{dataset}}, or list it in a "
                    "[datasets.NAME] table of a config file."
                )
            if any(truth.dataset for truth in dataset.truths):
                raise InputError(
                    "--truth contains {dataset}, but the result paths do not. Add {dataset} to the result paths too."
                )
    if len(datasets) == 1 and not is_named and all(source.is_harness_task for source in first.results):
        return [
            replace(
                first,
                name=None,
                options=dataclasses.replace(first.options, test_set=first.options.test_set or first.name),
            )
        ]
    return list(datasets)


def divide_by_column(datasets: Sequence[Dataset], scratch: Path, workers: Workers) -> list[Dataset]:
    """Divide the data sets by `--column dataset`. A table without results holds options for the part of that name."""
    configured = {dataset.name: dataset for dataset in datasets if not dataset.results}
    parts = [part for dataset in datasets if dataset.results for part in _parts(dataset, configured, scratch, workers)]
    names = [str(part.name) for part in parts]
    for name in configured.keys() - set(names):
        raise InputError(
            f"The option datasets names {name}, but that data set has no results. {suggestion(str(name), names)}"
        )
    limits.check(len(parts), limits.DATASETS, "data sets", "The files")
    return parts


def _parts(whole: Dataset, configured: dict[str | None, Dataset], scratch: Path, workers: Workers) -> Iterator[Dataset]:
    if not whole.has_dataset_column:
        yield whole
        return
    shared, named = ([truth for truth in whole.truths if bool(truth.dataset) == has] for has in (False, True))
    for value, part in parts_by_column(whole.results, shared, whole.options.for_reading(), scratch, workers).items():
        name = value if whole.name is None else f"{whole.name}/{value}"
        if part.results:
            dataset = Dataset(name, part.results, [*part.truths, *named], configured.get(name, whole).options)
            yield _with_dataset_files(dataset, value)
        elif not whole.options.intersect:
            raise InputError(f"No model has results on the data set {name}. To score the others, add --intersect.")
