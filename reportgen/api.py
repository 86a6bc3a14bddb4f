"""The only wiring: options in, files read, numbers worked out, outputs written."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from reportgen import ledger
from reportgen.config import read_config
from reportgen.console import say
from reportgen.content.report import choose_sections
from reportgen.core.evaluate import evaluate_study
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import find_metric
from reportgen.core.outcomes.thresholds import parse_threshold
from reportgen.core.protocol.gate import parse_gate
from reportgen.core.scores import Workers
from reportgen.core.settings import Settings
from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs.arguments import Arguments, Source, result_sources, truth_sources
from reportgen.inputs.asked import asked_costs
from reportgen.inputs.names import normal
from reportgen.inputs.study import read_study
from reportgen.options import Flag, Options, make_options
from reportgen.paths import common_folder, shown_command, shown_path
from reportgen.scorecard import Scorecard, check_outputs, drafted
from reportgen.wording import suggestion
from reportgen.workers import open_workers

__all__ = ["Scorecard", "evaluate"]
PathLike = str | os.PathLike[str]


def evaluate(
    results: Any = None,
    *,
    truth: Any = None,
    classes: PathLike | Sequence[Any] | Mapping[Any, Any] | None = None,
    column: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    explain: bool | None = None,
    task: Literal["auto", "binary", "multiclass", "multilabel", "exact-match"] | None = None,
    scores: Literal["auto", "probabilities", "logits", "raw"] | None = None,
    positive: str | int | bool | None = None,
    ignore_label: str | int | Sequence[str | int] | None = None,
    threshold: float | str | Sequence[float] | None = None,
    cost: PathLike | Mapping[str, float | str] | None = None,
    prevalence: float | str | None = None,
    ordinal: bool | None = None,
    top_k: int | str | Sequence[int] | None = None,
    ece_bins: int | None = None,
    confidence: float | None = None,
    rank_by: str | None = None,
    metrics: Sequence[str] | None = None,
    baseline: str | None = None,
    require: Sequence[str] | None = None,
    fail_on: Sequence[str] | None = None,
    gate: Literal["value", "strict", "lenient"] | None = None,
    slice: Sequence[str] | None = None,
    split: str | None = None,
    intersect: bool | None = None,
    hierarchy: PathLike | None = None,
    history: Mapping[str, PathLike] | Sequence[str] | None = None,
    ledger: PathLike | None = None,
    title: str | None = None,
    test_set: str | None = None,
    sections: Sequence[str] | None = None,
    order: Literal["rank", "given"] | None = None,
    paper: Literal["a4", "letter"] | None = None,
    anonymous: bool | None = None,
    facts: Mapping[str, Mapping[str, str | float]] | None = None,
    config: PathLike | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool | None = None,
    output: PathLike | Sequence[PathLike] | None = None,
    figures: PathLike | None = None,
) -> Scorecard:
    """Score models against the truth.

    `results` is a path, a list of paths, or a dict from `NAME` or `NAME@SPLIT` to a path, an array, a tensor or a data
    frame. `truth` is one of those, or a dict of them by split. The other keywords are the command's flags, and None
    leaves one at its default. No report is written unless `output` or `figures` asks for it. `explain` prints
    how each file is read, and writes nothing.

    Raises `InputError` on bad input.
    """
    return _score(_request(dict(locals()), is_command=False))


def run_command(given: Mapping[str, Any]) -> Scorecard | None:
    """None if the command only explains the reading."""
    request = _request(given, is_command=True)
    if not request.options.explain:
        return _score(request)
    with _scratch() as scratch:
        _read(request, scratch, Workers())
    return None


@dataclass(frozen=True)
class Request:
    """What was asked for, checked as far as it can be before any file is read."""

    results: Sequence[Source]
    truths: Sequence[Source]
    options: Options
    settings: Settings
    inputs: Sequence[Path]  # No output may take the place of one of these.
    from_config: Sequence[Flag]  # The repeating flags that only the config gives.
    command: str | None


def _request(given: Mapping[str, Any], *, is_command: bool) -> Request:
    values = {name: value for name, value in given.items() if value is not None}
    config = Path(values.pop("config")) if "config" in values else None
    stored = _as_arguments(read_config(config)) if config else {}
    only_stored = stored.keys() - values.keys()
    values = stored | (_as_arguments(values) if is_command else values)
    results = values.pop("results", ())
    options = make_options(values)
    options = replace(options, sections=tuple(choose_sections(options.sections)))
    if options.explain:
        options = replace(options, output=(), figures=None, ledger=None)
    elif is_command and not options.output and not options.figures:
        options = replace(options, output=(Path("scorecard.html"),))
    settings = _settings(options)
    if isinstance(results, list | tuple) and all(isinstance(each, str) for each in results):
        results = Arguments(results)
    sources, truths = result_sources(results), truth_sources(options.truth)
    inputs = [*_input_paths([*sources, *truths], options), *filter(None, [config])]
    check_outputs(options, inputs)
    from_config = [Flag("column", f"{role}={name}") for role, name in options.column if "column" in only_stored]
    from_config += [Flag("ignore-label", label) for label in options.ignore_label if "ignore_label" in only_stored]
    command = shown_command(given, common_folder(inputs)) if is_command else None
    return Request(sources, truths, options, settings, inputs, from_config, command)


def _read(request: Request, scratch: Path, workers: Workers) -> Study:
    study = read_study(request.results, request.truths, request.options, scratch, workers, say, request.from_config)
    _check_facts(request.options, study)
    return study


def _score(request: Request) -> Scorecard:
    """The outputs take their places only once the ledger has its entries, so that a failure changes neither."""
    options = request.options
    with open_workers(options.jobs, options.scheduler, request.command is not None and not options.quiet) as workers:
        with _scratch() as scratch:
            study = _read(request, scratch, workers)
            fingerprint = study.splits[0].identity.fingerprint
            earlier = ledger.read_looks(options.ledger, fingerprint) if options.ledger else None
            result = evaluate_study(study, request.settings, workers, earlier)
        del study
        result = _anonymous(result) if options.anonymous else _with_short_paths(result, request.inputs)
        scorecard = Scorecard(result, options, request.command, request.inputs)
        with drafted(scorecard._contents(options.output, options.figures, workers)):
            if options.ledger and result.looks:
                ledger.record_looks(options.ledger, fingerprint, result.looks.new)
    return scorecard


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder for parsed scores, for as long as the work on them lasts."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="reportgen-")
    except OSError as error:
        raise InputError(
            f"No scratch folder can be made ({error.strerror}). Point TMPDIR at a disk with room."
        ) from None
    try:
        with folder as path:
            yield Path(path)
    except MemoryError:
        raise InputError("These results do not fit in the memory that this process may use.") from None


def _as_arguments(values: Mapping[str, Any]) -> dict[str, Any]:
    """In a command or a config file a list holds paths, where in Python it may hold labels."""
    return {
        name: Arguments(value) if name in ("results", "truth") and isinstance(value, list | tuple) else value
        for name, value in values.items()
    }


def _check_facts(options: Options, study: Study) -> None:
    for name in options.facts:
        if name not in study.models:
            raise InputError(f"facts: there is no model {name!r}. {suggestion(name, study.models)}")


def _settings(options: Options) -> Settings:
    baseline = options.baseline and normal(options.baseline)
    threshold = None if options.threshold is None else parse_threshold(options.threshold)
    if asked_costs(options) is None and threshold and threshold.goal == "cost":
        raise InputError("--threshold min-cost needs to know the costs. Add --cost fp=1,fn=20, with your own.")
    return Settings(
        asked_top_k=options.top_k,
        ece_bins=options.ece_bins,
        confidence=options.confidence,
        rank_by=find_metric(options.rank_by, "--rank-by") if options.rank_by else None,
        ranks_by_cost=options.cost is not None,
        metrics=tuple(find_metric(key, "--metrics") for key in options.metrics),
        threshold=threshold,
        baseline=baseline,
        gate=parse_gate([normal(rule) for rule in options.require], options.fail_on, options.gate, baseline),
    )


def _input_paths(sources: Sequence[Source], options: Options) -> Iterator[Path]:
    named = [options.classes, options.hierarchy, asked_costs(options), *(path for _, path in options.history)]
    yield from (
        Path(path) for path in (*named, *(source.data for source in sources)) if isinstance(path, str | os.PathLike)
    )


def _with_short_paths(result: Evaluation, inputs: Sequence[Path]) -> Evaluation:
    folder = common_folder(inputs)
    return replace(result, readings=[replace(own, source=shown_path(own.source, folder)) for own in result.readings])


def _anonymous(result: Evaluation) -> Evaluation:
    """The readers already name items by their rows."""
    return replace(
        result,
        findings=[replace(finding, examples=()) for finding in result.findings],
        readings=[replace(reading, source="") for reading in result.readings],
    )
