"""Parses `[NAME][@SPLIT]=PATH` arguments into sources, and names their models."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.core.findings import Finding
from reportgen.core.study import VALIDATION
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.layouts import LogSearch
from reportgen.inputs.roles import ROLE_OF_KEY
from reportgen.inputs.sources.logs import with_logs_opened
from reportgen.inputs.sources.patterns import PathMatch, has_fields, matches, matching_paths, path_key
from reportgen.inputs.sources.source import Source
from reportgen.inputs.values.names import normalize_text, split_name
from reportgen.records import replace
from reportgen.wording import listed


def result_sources(
    results: Any, findings: list[Finding], taken: Collection[Path] = (), grade: str = ""
) -> list[Source]:
    """Return the source of each run's results.

    A pattern with fields skips the files that are `taken` as other inputs, such as the truth. `grade` is the harness
    metric that `--column correct=` names.
    """
    others, sources, bare = {path_key(path) for path in taken}, [], dict[Path, Path]()
    for prefix, data in _entries(results):
        if not (isinstance(data, PathMatch) and data.fields and path_key(data.path) in others):
            sources.append(_result_source(prefix, data))
            bare |= {data.path: data.bare} if isinstance(data, PathMatch) and data.bare and not sources[-1].name else {}
    if not sources:
        raise InputError("No result files were given. Name one, as in reportgen predictions.csv, or see --help.")
    _check_distinct(sources)
    sources = with_logs_opened(sources, LogSearch(findings, grade))
    by_dataset: dict[str | None, list[Source]] = {}
    for source in _named_by_pattern(sources, bare):
        by_dataset.setdefault(source.dataset, []).append(source)
    return [source for group in by_dataset.values() for source in _with_default_names(group)]


def _result_source(prefix: str, data: Any) -> Source:
    name, at_sign, split = prefix.rpartition("@") if "@" in prefix else (prefix, "", "")
    if at_sign and not split.strip():
        raise InputError(f"{prefix!r} names no split after its @. Write NAME@SPLIT=PATH.")
    if isinstance(data, PathMatch) and (model := data.fields.get("model")):
        name = f"{name} ({model})" if name.strip() else model
    return replace(_source(data, split), name=normalize_text(name), is_named=bool(name.strip()))


def _source(data: Any, split: str) -> Source:
    if not isinstance(data, PathMatch):
        return Source(data, split=split_name(split) or None)
    dataset = normalize_text(data.fields.get("dataset", "")) or None
    split, repeat = split or data.fields.get("split", ""), tuple(data.fields.get(key, "") for key in ("run", "repeat"))
    fold = data.fields.get("fold")
    return Source(data.path, split=split_name(split) or None, dataset=dataset, fold=fold, repeat=repeat)


def _check_distinct(sources: Sequence[Source]) -> None:
    seen: dict[tuple[str | None, ...], Source] = {}
    for source in sources:
        if isinstance(source.data, Path):
            identity = (source.name, source.split, path_key(source.data))
            if (first := seen.setdefault(identity, source)) is not source:
                datasets = listed(dict.fromkeys(filter(None, (first.dataset, source.dataset))))
                roles = listed(filter(None, [source.name and f"as {source.name}", datasets and f"on {datasets}"]), 9)
                twice = f"{source.data} is given twice{f', {roles}' * bool(roles)}"
                raise InputError(f"{twice}. To compare it with itself, write A=PATH B=PATH.")


def truth_sources(truth: Any) -> list[Source]:
    return [] if truth is None else [_source(data, prefix) for prefix, data in _entries(truth)]


def _entries(given: Any) -> list[tuple[str, Any]]:
    """Return each array, or each file as a `PathMatch`, with the text before its `=`."""
    if isinstance(given, Mapping):
        pairs = [(str(name), entry) for name, data in given.items() for entry in (data if _are_many(data) else [data])]
    elif _is_path(given) or _are_many(given):
        arguments = [given] if _is_path(given) else given
        pairs = [_parted(argument) if isinstance(argument, str) else ("", argument) for argument in arguments]
    else:
        return [("", given)]
    return [(name, entry) for name, data in pairs for entry in (matches(data) if _is_path(data) else [data])]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _are_many(value: Any) -> bool:
    """Return whether a list holds files, frames or matrices, rather than one label or one row of scores per item."""
    if isinstance(value, PathArguments):
        return True
    if not isinstance(value, list | tuple):
        return False
    if all(isinstance(element, str) for element in value):
        is_file = (Path(text).suffix[1:2].isalpha() and matching_paths(_parted(text)[1]) for text in value[:1])
        are_folders = all(os.path.isdir(text) or (has_fields(text) and matching_paths(text)) for text in value)
        return len(set(value)) == len(value) and (len(value) <= 1 or any(is_file) or are_folders)
    return all(_is_path(element) or len(getattr(element, "shape", ())) == 2 for element in value)


class PathArguments(tuple[Any, ...]):
    """Strings that are known to be paths, whereas a plain list of strings might hold labels."""


def _parted(argument: str) -> tuple[str, str]:
    """Split `NAME=PATH`, with an empty name for a bare path.

    Both the name and the path may contain `=`, so split at the first one that leaves an existing path.
    """
    if "=" not in argument or matching_paths(argument):
        return "", argument
    cuts = [(argument[:i], argument[i + 1 :]) for i, character in enumerate(argument) if character == "="]
    return next((cut for cut in cuts if matching_paths(cut[1])), cuts[0])


def stem(path: Path) -> str:
    whole = Path(os.path.abspath(path))
    return normalize_text(whole.name if whole.is_dir() else Path(whole.name.removesuffix(".gz")).stem)


def test_set_name(truth: Path) -> str:
    """Name a test set after its truth file, adding the folder if the stem is as generic as `val_labels`."""
    words = re.findall(r"[^\W_]+", stem(truth).lower())
    is_generic = all(word in (*VALIDATION, "test", "ground") or ROLE_OF_KEY.get(word) == "truth" for word in words)
    has_folder = truth.parent.name not in ("", "..")
    return f"{normalize_text(truth.parent.name)}/{stem(truth)}" if is_generic and has_folder else stem(truth)


def _named_by_pattern(sources: Sequence[Source], bare: Mapping[Path, Path]) -> list[Source]:
    """Name the files of a pattern without `{model}` by what remains of their paths when the fields are removed."""
    paths = list(dict.fromkeys(bare.values()))
    names = {path: normalize_text(path.name) or "model" for path in paths}
    for path in paths:
        if len(namesakes := [Path(os.path.abspath(other)) for other in paths if other.name == path.name]) > 1:
            names[path] = _disambiguated(Path(os.path.abspath(path)), namesakes, needs_stem=len(namesakes) < len(paths))
    return [
        replace(source, name=names[bare[source.data]], is_named=True)
        if isinstance(source.data, Path) and source.data in bare and not source.name
        else source
        for source in sources
    ]


def _with_default_names(sources: Sequence[Source]) -> list[Source]:
    limits.check(len(sources), limits.FILES, "files", "The arguments")
    stems = {s.data: stem(s.data) for s in sources if isinstance(s.data, Path) and not s.is_named}
    return [s if s.is_named else replace(s, name=_default_name(s, sources, stems)) for s in sources]


def _default_name(source: Source, sources: Sequence[Source], stems: Mapping[Path, str]) -> str:
    """Return the file's stem, or a longer name if another model of the split has the same stem."""
    same_split = [other for other in sources if (other.split or "test") == (source.split or "test")]
    unnamed = [other for other in same_split if not other.is_named]
    if not isinstance(source.data, Path):
        return f"model {[other is source for other in unnamed].index(True) + 1}" if len(unnamed) > 1 else "model"
    files, own_stem = [other.data for other in unnamed if isinstance(other.data, Path)], stems[source.data]
    namesakes = [Path(os.path.abspath(path)) for path in files if stems[path] == own_stem]
    if len(namesakes) > 1:
        return _disambiguated(Path(os.path.abspath(source.data)), namesakes, needs_stem=len(namesakes) < len(files))
    return normalize_text(source.data.name) if any(other.name == own_stem for other in same_split) else own_stem


def _disambiguated(path: Path, namesakes: Sequence[Path], *, needs_stem: bool) -> str:
    """Name a file by the folders that its namesakes do not all share, and within one folder by its extension."""
    shared = set.intersection(*(set(other.parent.parts) for other in namesakes))
    folders = [normalize_text(part) for part in path.parent.parts if part not in shared]
    if sum(other.parent == path.parent for other in namesakes) > 1:
        return "/".join([*folders, normalize_text(path.name)])
    return "/".join([*folders, stem(path)]) if needs_stem else "/".join(folders) or normalize_text(path.parent.name)
