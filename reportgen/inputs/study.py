"""Reads one data set: loads its sources as tables, resolves their schemas and builds the study."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from reportgen.core.study import Study
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.ambiguity import RoleMismatchError
from reportgen.inputs.build import build
from reportgen.inputs.explain import error_tables, explanation
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.options import Flag, ReadOptions
from reportgen.inputs.resolve import resolve
from reportgen.inputs.resolve.search import find_candidates
from reportgen.inputs.side_files.class_names import declared_classes
from reportgen.inputs.side_files.hierarchy import with_hierarchy
from reportgen.inputs.side_files.history import with_histories
from reportgen.inputs.sources.folds import Loaded, with_folds_pooled
from reportgen.inputs.sources.loading import load_tables, read_settings
from reportgen.inputs.sources.source import Source
from reportgen.inputs.spans.tags import tag_names
from reportgen.inputs.suggest import ReadAttempt, Suggestion, suggestions
from reportgen.records import Record, replace


class StudyInput(Record):
    """One data set's sources, and how to read them."""

    results: Sequence[Source]
    truths: Sequence[Source]
    options: ReadOptions


def read_study(
    given: StudyInput,
    scratch: Path,
    workers: Workers,
    show: Callable[[str], None] = print,
    from_config: Sequence[Flag] = (),
    others: Iterable[StudyInput] = (),
) -> Study:
    """Read a data set, or raise an error that suggests flags to try.

    `show` receives the lines of `--explain`. A typed flag replaces the flags of its name in `from_config`, so a
    suggestion repeats them. It also applies to the `others`, the rest of a suite, so it must suit them too.
    """
    limits.check(len({source.name for source in given.results}), limits.MODELS, "models", "The arguments")
    reader, options = StudyReader(given, scratch, workers), given.options
    first = reader.attempt(options)
    found = suggestions(first, options, reader.attempt) if first.error else []
    for line in explanation(first, found) if options.explain else []:
        show(line)
    if first.study:
        return first.study

    rest = list(others)

    def suits_all(suggestion: Suggestion) -> bool:
        return all(StudyReader(o, scratch, workers).attempt(o.options.with_flags(suggestion.flags)).study for o in rest)

    assert first.error is not None
    lines = [f"Try: {suggestion.line(from_config)}" for suggestion in found if suits_all(suggestion)]
    if found and not lines:
        lines = [f"This data set alone can be read with {found[0].line()}. Set these options in its [datasets] table."]
    first.error.details = [*([] if options.explain else error_tables(first, found)), *lines]
    raise first.error


class StudyReader:
    """Reads the same files under different options, and parses them again only if the options affect parsing."""

    def __init__(self, given: StudyInput, scratch: Path, workers: Workers) -> None:
        self.results, self.truths, self.scratch, self.workers = given.results, given.truths, scratch, workers
        self.parsed: dict[tuple[str, bool, int], tuple[list[Loaded], list[Loaded]]] = {}

    def _load(self, settings: ReadSettings) -> tuple[list[Loaded], list[Loaded]]:
        tables, count = load_tables([*self.results, *self.truths], settings, self.workers), len(self.results)
        return with_folds_pooled(self.results, tables[:count]), with_folds_pooled(self.truths, tables[count:])

    def attempt(self, options: ReadOptions) -> ReadAttempt:
        settings, resolution = read_settings(options, self.scratch), None
        try:
            declared = declared_classes(options.classes, options.encoding)
            settings = replace(settings, tags=len(tag_names(declared)))
            if (way := (settings.encoding, settings.empty_sets, settings.tags)) not in self.parsed:
                self.parsed[way] = self._load(settings)
            results, truths = ([source for source, _ in side] for side in self.parsed[way])
            tables, true_tables = ([table for _, table in side] for side in self.parsed[way])
            resolution, ambiguity = resolve(tables, true_tables, options, declared, self.workers)
            if ambiguity:
                raise ambiguity
            study, classes = build(resolution, results, truths, options, settings, self.workers)
            study = with_hierarchy(study, options.hierarchy, classes, settings)
            return ReadAttempt(resolution, with_histories(study, options.history, settings))
        except InputError as error:
            if isinstance(error, RoleMismatchError) and resolution:
                error.candidates = (*find_candidates(resolution, error.source, options), *error.candidates)
            return ReadAttempt(resolution, error=error)
