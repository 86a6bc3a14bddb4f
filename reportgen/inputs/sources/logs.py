"""Expands the folders and logs of evaluation harnesses into runs, and makes the runs of each task comparable."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.core.findings import Finding
from reportgen.errors import InputError
from reportgen.finding_text import whole_text
from reportgen.inputs.formats.files import reading
from reportgen.inputs.layouts import LogSearch, layouts
from reportgen.inputs.sources.source import Source
from reportgen.inputs.values.names import normalize_text
from reportgen.records import replace


def with_logs_opened(sources: Sequence[Source], search: LogSearch) -> list[Source]:
    """Replace each source that a layout recognizes by a source for each of its tasks."""
    found = [run for source in sources for run in _runs(source, search)]
    found = _with_shared_grades(_without_failures(found, search.findings), search.findings)
    if not found:
        reasons = dict.fromkeys(whole_text(finding) for finding in search.findings if not finding.is_minor)
        raise InputError(f"There is nothing to score. {' '.join(reasons)}")
    return _disambiguated(found)


def _runs(source: Source, search: LogSearch) -> list[Source]:
    if not isinstance(source.data, Path):
        return [source]
    with reading(source.data):
        found = [runs for layout in layouts() if (runs := layout.find_runs(source, search)) is not None]
    return [run for runs in found for run in runs] if found else [source]


def _identity(source: Source) -> tuple[str | None, ...]:
    return source.name, source.dataset, source.split


def _without_failures(sources: Sequence[Source], findings: list[Finding]) -> list[Source]:
    """Leave out a failed run that was repeated successfully. Any other would be scored on a part of its samples."""
    finished = [source for source in sources if not (source.log and source.log.failure)]
    replaced = set(map(_identity, finished))
    for source in sources:
        if source.log and (failure := source.log.failure):
            if _identity(source) not in replaced:
                raise InputError(f"{source.data}: {failure}. Run the evaluation again, or leave this log out.")
            facts = {"task": str(source.dataset), "failure": failure}
            findings.append(Finding("logs-skipped", source.name, facts, "retried", is_minor=True))
    return finished


def _with_shared_grades(sources: Sequence[Source], findings: list[Finding]) -> list[Source]:
    """Keep the grades that every log of a task has, so that one grade ranks all models."""
    shared: dict[str | None, list[str]] = {}
    for source in sources:
        if source.log:
            shared[source.dataset] = [
                g for g in shared.get(source.dataset, source.log.grades) if g in source.log.grades
            ]
    if lost := [str(dataset) for dataset, grades in shared.items() if not grades]:
        findings.append(Finding("logs-skipped", None, {"tasks": lost}, "no shared grade"))
    return [
        replace(source, log=replace(source.log, grades=shared[source.dataset])) if source.log else source
        for source in sources
        if not source.log or shared[source.dataset]
    ]


def _disambiguated(sources: Sequence[Source]) -> list[Source]:
    """Add the file's stem to the names of logs that would otherwise share one.

    Two logs of one model and task may differ in anything, so they are runs only if the user names them alike.
    """
    paths: dict[tuple[str | None, ...], set[Path]] = {}
    for source in sources:
        if source.log and not source.is_named:
            paths.setdefault(_identity(source), set()).add(source.data)

    def named(source: Source) -> Source:
        is_shared = len(paths[_identity(source)]) > 1
        return replace(source, name=source.name + f" ({normalize_text(source.data.stem)})" * is_shared, is_named=True)

    return [named(source) if source.log and not source.is_named else source for source in sources]
