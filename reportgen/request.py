"""Combines the arguments and the config file into a request, and checks it before any results are read."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.config import read_config
from reportgen.content.report import choose_sections
from reportgen.conversions import as_path
from reportgen.core.findings import Finding
from reportgen.core.metrics import find_metric
from reportgen.core.outcomes.rule_syntax import parse_thresholds
from reportgen.core.protocol.gate import parse_gate
from reportgen.core.settings import Settings
from reportgen.datasets import Dataset, find_datasets
from reportgen.errors import InputError
from reportgen.formats import FORMATS
from reportgen.inputs.option_values import parse_costs
from reportgen.inputs.options import Flag
from reportgen.inputs.sources.arguments import PathArguments
from reportgen.inputs.values.names import normalize_text
from reportgen.options import Options, make_options
from reportgen.outputs import check_outputs
from reportgen.paths import common_folder, shown_command
from reportgen.records import Record, replace

ABOUT_BYTES = 100_000


class Request(Record):
    """The checked options and data sets of one command or call."""

    options: Options
    datasets: Sequence[Dataset]
    findings: Sequence[Finding]  # Raised while searching for the result files.
    inputs: Sequence[Path]  # No output may overwrite these.
    from_config: Sequence[Flag]  # The repeating flags that only the config gives.
    command: str | None
    abouts: Mapping[Path, str]  # The text of each file that `--about` names.

    @cached_property
    def exports_numbers(self) -> bool:
        """Return whether every number may be needed, as for JSON. In Python, they can be asked for later."""
        option_sets = (self.options, *(dataset.options for dataset in self.datasets))
        paths = (path for options in option_sets for path in options.output)
        return self.command is None or not all(FORMATS[path.suffix.lower()].shows_report for path in paths)


def make_request(given: Mapping[str, Any], *, is_command: bool) -> Request:
    values = {name: value for name, value in given.items() if value is not None}
    config = as_path(values.pop("config")) if "config" in values else None
    stored = _as_arguments(read_config(config)) if config else {}
    only_stored = stored.keys() - values.keys()
    values = stored | (_as_arguments(values) if is_command else values)
    options, findings = _checked(make_options(values)), list[Finding]()
    if is_command and not (options.explain or options.output or options.figures):
        options = dataclasses.replace(options, output=(Path("scorecard.html"),))
    datasets = [replace(dataset, options=_checked(dataset.options)) for dataset in find_datasets(values, findings)]
    inputs = list(dict.fromkeys([*(path for dataset in datasets for path in dataset.paths()), *filter(None, [config])]))
    option_sets = [options, *(dataset.options for dataset in datasets)]
    check_outputs(option_sets, inputs)
    from_config = [Flag("column", f"{role}={name}") for role, name in options.column if "column" in only_stored]
    from_config += [Flag("ignore-label", label) for label in options.ignore_label if "ignore_label" in only_stored]
    command = shown_command(given, common_folder(inputs)) if is_command else None
    paths = (option_set.about for option_set in option_sets if option_set.about)
    return Request(
        options, datasets, findings, inputs, from_config, command, {path: _read_about(path) for path in paths}
    )


def _read_about(path: Path) -> str:
    try:
        if path.stat().st_size > ABOUT_BYTES:
            raise InputError(f"--about {path}: the file is over the limit of {ABOUT_BYTES:,} bytes. Shorten it.")
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"--about {path} cannot be read as UTF-8 text: {error}") from None


def check_options(values: Mapping[str, Any]) -> Options:
    """Check the options and the outputs' paths, as far as that is possible without any results."""
    options = _checked(make_options(values))
    check_outputs([options], [])
    return options


def _checked(options: Options) -> Options:
    """Check the options, add the slices that gate rules name, and remove the outputs under `--explain`."""
    rule_columns = (rule.column for rule in make_settings(options).gate.rules if rule.column)
    if options.label is not None and not options.label.strip():
        raise InputError("--label is empty. Give some text, such as a commit hash.")
    if options.label is not None and not (options.ledger or options.datasets):
        raise InputError("--label names an entry of the ledger, but there is no ledger. Add --ledger PATH.")
    slices, sections = dict.fromkeys([*options.slice, *rule_columns]), choose_sections(options.sections)
    options = dataclasses.replace(options, slice=tuple(slices), sections=tuple(sections))
    return (
        dataclasses.replace(options, output=(), figures=None, items=None, ledger=None) if options.explain else options
    )


def _as_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """Mark lists as paths, which they always are in a command or a config file. In Python they can be labels."""

    def converted(name: str, value: Any) -> Any:
        if name == "datasets" and isinstance(value, dict):
            return {key: _as_arguments(table) if isinstance(table, dict) else table for key, table in value.items()}
        return PathArguments(value) if name in ("results", "truth") and isinstance(value, list | tuple) else value

    return {name: converted(name, value) for name, value in values.items()}


def make_settings(options: Options) -> Settings:
    """Return the settings that the core computes with."""
    baseline = options.baseline and normalize_text(options.baseline)
    threshold = parse_thresholds(options.threshold)
    if parse_costs(options.for_reading()) is None and threshold and threshold.goal == "cost":
        raise InputError("--threshold min-cost needs the costs of errors. Add --cost fp=1,fn=20 with your own values.")
    return Settings(
        asked_top_k=options.top_k,
        ece_bins=options.ece_bins,
        confidence=options.confidence,
        rank_by=find_metric(options.rank_by, "--rank-by") if options.rank_by else None,
        ranks_by_cost=options.cost is not None,
        metrics=tuple(find_metric(key, "--metrics") for key in options.metrics),
        threshold=threshold,
        baseline=baseline,
        lists_every_item=options.items is not None,
        gate=parse_gate([normalize_text(rule) for rule in options.require], options.fail_on, options.gate, baseline),
    )
