"""Pools the files that a pattern with `{fold}` matched."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.inputs.formats.folders import pool, with_path_column
from reportgen.inputs.sources.source import Source
from reportgen.inputs.table import InputTable
from reportgen.records import replace

Loaded = tuple[Source, InputTable]


def with_folds_pooled(sources: Sequence[Source], tables: Sequence[InputTable]) -> list[Loaded]:
    """Return each source with its table, after pooling the folds of each model, split and repeat into one table."""
    groups: dict[Hashable, list[Loaded]] = {}
    for index, (source, table) in enumerate(zip(sources, tables, strict=True)):
        key = index if source.fold is None else (source.name, source.split, source.repeat)
        groups.setdefault(key, []).append((source, table))
    return [files[0] if len(files) == 1 else _pooled(files) for files in groups.values()]


def _pooled(files: Sequence[Loaded]) -> Loaded:
    by_fold: dict[str, InputTable] = {}
    for source, table in files:
        if (other := by_fold.setdefault(source.fold or "", table)) is not table:
            raise InputError(
                f"{other.source} and {table.source} are both fold {source.fold} of {source.name or 'the truth'}. "
                "Add {repeat} or {model} to the pattern where their paths differ."
            )
    first, *others = tables = list(by_fold.values())
    table = with_path_column(pool(Path(first.source), tables), "fold", list(by_fold))
    findings = [finding for fold_table in tables for finding in fold_table.findings]
    class_names = first.class_names if all(fold_table.class_names == first.class_names for fold_table in others) else {}
    return files[0][0], replace(table, source=_pattern(files), findings=findings, class_names=class_names)


def _pattern(files: Sequence[Loaded]) -> str:
    """Return the first file's path with `{fold}` in the place of its fold."""
    (source, table), (second, other) = files[:2]
    path, fold = table.source, source.fold or ""
    places = (start for start in range(len(path)) if path.startswith(fold, start))
    patterns = (f"{path[:start]}{{fold}}{path[start + len(fold) :]}" for start in places)
    return next((pattern for pattern in patterns if pattern.replace("{fold}", second.fold or "") == other.source), path)
