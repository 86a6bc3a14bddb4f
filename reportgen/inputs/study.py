"""The readers' one entry point.

Files become tables (`read`), their columns get roles (`detect`), the roles' values are taken out (`extract`), and the
rows of all files are lined up (`align`). Where that fails, `hints` looks for flags with which it succeeds.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from reportgen.core.scores import Workers
from reportgen.core.study import Study
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.align import align
from reportgen.inputs.arguments import Source
from reportgen.inputs.asked import cost_columns, sliced_names
from reportgen.inputs.classes import declared_classes
from reportgen.inputs.detect import detect
from reportgen.inputs.explain import columns_at_fault, explanation
from reportgen.inputs.extract import extract
from reportgen.inputs.hierarchy import with_hierarchy
from reportgen.inputs.hints import Attempt, checked_hints, hint_line
from reportgen.inputs.history import with_histories
from reportgen.inputs.read.folders import read_folder
from reportgen.inputs.read.formats import read_table
from reportgen.inputs.read.memory import table_of
from reportgen.inputs.read.settings import ReadSettings
from reportgen.inputs.roles import is_result_name, is_usual_name
from reportgen.inputs.table import Table
from reportgen.options import Flag, Options


def read_study(
    results: Sequence[Source],
    truths: Sequence[Source],
    options: Options,
    scratch: Path,
    workers: Workers,
    show: Callable[[str], None] = print,
    from_config: Sequence[Flag] = (),
) -> Study:
    """`show` takes the lines of `--explain`. Typing a flag would replace those of its name that are `from_config`."""
    limits.check(len({source.name for source in results}), limits.MODELS, "models", "The arguments")
    reader = Reader(results, truths, scratch, workers)
    first = reader.attempt(options)
    hints = checked_hints(first, reader.attempt)
    for line in explanation(first, hints) if options.explain else []:
        show(line)
    if first.error:
        table = [] if options.explain else columns_at_fault(first, hints)
        first.error.details = [*table, *(hint_line(hint, from_config) for hint in hints)]
        raise first.error
    assert first.study is not None
    return first.study


def read_settings(options: Options, scratch: Path) -> ReadSettings:
    labelled = [*(name for role, name in options.column if role != "score"), *sliced_names(options)]
    labelled += cost_columns(options)
    mentioned, empty_sets = [*labelled, *options.named("score")], options.task == "multilabel"
    return ReadSettings(scratch, options.encoding, is_usual_name, is_result_name, mentioned, labelled, empty_sets)


class Reader:
    """Reads the same files under any options. It parses them again only if those change how text is read."""

    def __init__(self, results: Sequence[Source], truths: Sequence[Source], scratch: Path, workers: Workers) -> None:
        self.results, self.truths, self.scratch, self.workers = results, truths, scratch, workers
        self.parsed: dict[tuple[str, bool], list[Table]] = {}

    def attempt(self, options: Options) -> Attempt:
        settings, detection, count = read_settings(options, self.scratch), None, len(self.results)
        try:
            declared = declared_classes(options.classes, options.encoding)
            tables = self._tables(settings)
            detection = detect(tables[:count], tables[count:], options, declared)
            results, truths = extract(detection, self.results, self.truths, options, self.workers)
            study, classes = align(detection, results, truths, options, settings, self.workers)
            study = with_histories(
                with_hierarchy(study, options.hierarchy, classes, settings), options.history, settings
            )
        except InputError as error:
            return Attempt(options, detection, error=error)
        return Attempt(options, detection, study)

    def _tables(self, settings: ReadSettings) -> list[Table]:
        if (way := (settings.encoding, settings.empty_sets)) not in self.parsed:
            sources = [*self.results, *self.truths]
            self.parsed[way] = [
                _load(source, settings) for source in self.workers.track("Reading", sources, len(sources))
            ]
        return self.parsed[way]


def _load(source: Source, settings: ReadSettings) -> Table:
    if not isinstance(source.data, Path):
        return table_of(source.data, source.label, settings)
    return read_folder(source.data, settings) if source.data.is_dir() else read_table(source.data, settings)
