"""Reads and scores a request's data sets one at a time, so that only one is in memory."""

import atexit
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reportgen import ledger
from reportgen.console import say
from reportgen.core.evaluate import evaluate_study
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import Metric
from reportgen.core.protocol.reuse import Ledger
from reportgen.core.study import Study
from reportgen.core.suite import shared_metric
from reportgen.core.workers import Workers
from reportgen.datasets import Dataset, divide_by_column
from reportgen.errors import InputError, NoSuchColumn
from reportgen.inputs import limits
from reportgen.inputs.study import read_study
from reportgen.options import Options
from reportgen.paths import common_folder, shown_path
from reportgen.records import Record, field, replace
from reportgen.request import Request, make_settings
from reportgen.wording import suggestion


class ScoredDataset(Record):
    """The evaluation of one data set. The name is None unless the report is a suite."""

    name: str | None
    options: Options
    result: Evaluation


class Pipeline(Record):
    """What the data sets of one request share while they are read and scored."""

    request: Request
    datasets: Sequence[Dataset]
    folder: Path | None  # The inputs' common folder.
    workers: Workers
    ledgers: dict[Path, Ledger] = field(default_factory=dict)  # Each is read once.

    @contextmanager
    def reading(self, dataset: Dataset) -> Iterator[Study]:
        """Yield a data set's study while its temporary files exist. Add the data set's name to any error."""
        request = self.request
        try:
            with _scratch() as scratch:
                if dataset.name and dataset.options.explain:
                    say("")
                    say(f"Data set {dataset.name}", bold=True)
                others = (other.study_input() for other in self.datasets if other is not dataset)
                study = read_study(dataset.study_input(), scratch, self.workers, say, request.from_config, others)
                yield study if dataset.name else replace(study, findings=[*request.findings, *study.findings])
        except InputError as error:
            if isinstance(error, NoSuchColumn) and len(self.datasets) > 1:
                error.details = [
                    "A flag applies to every data set. To set an option for one data set, use a [datasets.NAME] "
                    "table in a config file."
                ]
            if dataset.name:
                error.args = (f"In the data set {dataset.name}: {error.lines[0]}",)
            raise

    def score(self, dataset: Dataset, rank_by: Metric | None = None) -> ScoredDataset:
        options, settings = dataset.options, make_settings(dataset.options)
        settings = replace(settings, rank_by=rank_by or settings.rank_by, exports_numbers=self.request.exports_numbers)
        settings = replace(settings, suite_size=len(self.datasets)) if dataset.name else settings
        with self.reading(dataset) as study:
            result = evaluate_study(study, settings, self.workers, self._ledger(dataset))
        result = _anonymous(result) if options.anonymous else _with_short_paths(result, self.folder)
        return ScoredDataset(dataset.name, options, result)

    def _ledger(self, dataset: Dataset) -> Ledger | None:
        if (path := dataset.options.ledger) is None:
            return None
        if path not in self.ledgers:
            self.ledgers[path] = Ledger(ledger.read(path), ledger.now())
        return replace(self.ledgers[path], label=(dataset.options.label or "").strip(), dataset=dataset.name or "")


def explain(request: Request) -> None:
    """Read every data set without scoring it, which prints the explanation of `--explain`."""
    with _pipeline(request, Workers()) as pipeline:
        for dataset in pipeline.datasets:
            with pipeline.reading(dataset):
                pass


def score_datasets(request: Request, workers: Workers) -> list[ScoredDataset]:
    """Score every data set.

    Default ranking metrics are known only after scoring, so a data set is scored again if the suite chooses another.
    """
    with _pipeline(request, workers) as pipeline:
        datasets = pipeline.datasets
        steps = workers.track("Data sets", datasets, len(datasets)) if len(datasets) > 1 else datasets
        scored = list(map(pipeline.score, steps))
        _check_models(scored)
        if not (by_default := [index for index, dataset in enumerate(datasets) if not dataset.options.rank_by]):
            return scored
        metric = shared_metric([scored[index].result for index in by_default])
        again = [index for index in by_default if scored[index].result.rank_by != metric]
        for index in workers.track(f"Ranking by {metric.phrase}", again, len(again)):
            scored[index] = pipeline.score(datasets[index], metric)
    return scored


@contextmanager
def _pipeline(request: Request, workers: Workers) -> Iterator[Pipeline]:
    with _scratch() as scratch:
        datasets = divide_by_column(request.datasets, scratch, workers)
        yield Pipeline(request, datasets, common_folder(request.inputs), workers)


@contextmanager
def _scratch() -> Iterator[Path]:
    """Yield a temporary folder for parsed scores, and remove it afterwards."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="reportgen-"))
    except OSError as error:
        raise InputError(
            f"A temporary folder cannot be created: {error.strerror}. "
            "Set the environment variable TMPDIR to a folder on a disk with free space."
        ) from None
    try:
        yield folder
    except MemoryError:
        raise InputError(
            "These results do not fit in the memory that this process may use. Score fewer models at once, or "
            "use a machine with more memory."
        ) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():  # Windows cannot delete a file that is still open or memory-mapped.
            atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _check_models(scored: Sequence[ScoredDataset]) -> None:
    models = list(dict.fromkeys(name for dataset in scored for name in dataset.result.given_order))
    limits.check(len(models), limits.MODELS, "models", "The data sets")
    for name in (name for dataset in scored for name in dataset.options.facts):
        if name not in models:
            raise InputError(f"facts: there is no model {name!r}. {suggestion(name, models)}")


def _with_short_paths(result: Evaluation, folder: Path | None) -> Evaluation:
    return replace(
        result, readings=[replace(reading, source=shown_path(reading.source, folder)) for reading in result.readings]
    )


def _anonymous(result: Evaluation) -> Evaluation:
    """Remove paths and example ids. The readers have already replaced the items' ids with row numbers."""
    return replace(
        result,
        findings=[replace(finding, examples=()) for finding in result.findings],
        readings=[replace(reading, source="") for reading in result.readings],
    )
