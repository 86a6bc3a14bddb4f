"""`[NAME][@SPLIT]=PATH`: which files there are, and what the models are called."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reportgen.core.study import VALIDATION
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.names import normal
from reportgen.inputs.roles import ROLE_OF_KEY
from reportgen.wording import natural_order


@dataclass(frozen=True)
class Source:
    data: Any  # A `Path`, or something in memory.
    name: str = ""
    split: str | None = None
    is_named: bool = False  # The user chose the name.

    @property
    def label(self) -> str:
        return (
            str(self.data)
            if isinstance(self.data, Path)
            else f"the {type(self.data).__name__} for {self.name or 'truth'}"
        )


def split_name(text: str) -> str:
    return normal(text).casefold()


def result_sources(results: Any) -> list[Source]:
    sources = []
    for prefix, data in _entries(results):
        name, at, split = prefix.rpartition("@") if "@" in prefix else (prefix, "", "")
        if at and not split.strip():
            raise InputError(f"{prefix!r} names no split after its @. Write NAME@SPLIT=PATH.")
        sources.append(Source(data, normal(name), split_name(split) if at else None, bool(name.strip())))
    limits.check(len(sources), limits.FILES, "files", "The arguments")
    if not sources:
        raise InputError("No result files were given. Name one, as in reportgen predictions.csv, or see --help.")
    seen: set[tuple[str, str | None, str]] = set()
    for source in sources:
        if isinstance(source.data, Path):
            if (identity := (source.name, source.split, os.path.abspath(source.data))) in seen:
                raise InputError(f"{source.data} is given twice. To compare it with itself, write A=PATH B=PATH.")
            seen.add(identity)
    stems = {source.data: stem(source.data) for source in sources if isinstance(source.data, Path)}
    return [each if each.is_named else replace(each, name=_default_name(each, sources, stems)) for each in sources]


def truth_sources(truth: Any) -> list[Source]:
    if truth is None:
        return []
    return [Source(data, split=split_name(prefix) or None) for prefix, data in _entries(truth)]


def _entries(given: Any) -> list[tuple[str, Any]]:
    """Each file or array, with the text before its `=`."""
    if isinstance(given, Mapping):
        pairs = [(str(name), each) for name, data in given.items() for each in (data if _are_many(data) else [data])]
        return [(name, path) for name, data in pairs for path in (expand(data) if _is_path(data) else [data])]
    if not (_is_path(given) or _are_many(given)):
        return [("", given)]
    entries = []
    for argument in [given] if _is_path(given) else given:
        prefix, rest = _parted(argument) if isinstance(argument, str) else ("", argument)
        entries += [(prefix, path) for path in (expand(rest) if _is_path(rest) else [rest])]
    return entries


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _are_many(value: Any) -> bool:
    """Whether a list holds files, frames or matrices, rather than one label or one row of scores per item."""
    if isinstance(value, Arguments):
        return True
    if not isinstance(value, list | tuple):
        return False
    if all(isinstance(each, str) for each in value):
        is_file = (Path(text).suffix[1:2].isalpha() and _matches(_parted(text)[1]) for text in value[:1])
        return len(set(value)) == len(value) and (len(value) <= 1 or any(is_file) or all(map(os.path.isdir, value)))
    return all(_is_path(each) or len(getattr(each, "shape", ())) == 2 for each in value)


class Arguments(tuple[Any, ...]):
    """Texts that are known to be paths, where a plain list might hold labels."""


def _parted(argument: str) -> tuple[str, str]:
    """A path may hold `=`, and so may a name. The first cut that leaves a real path wins."""
    if "=" not in argument or _matches(argument):
        return "", argument
    cuts = [(argument[:at], argument[at + 1 :]) for at, character in enumerate(argument) if character == "="]
    return next((cut for cut in cuts if _matches(cut[1])), cuts[0])


def _matches(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True), key=natural_order)


def expand(pattern: str | os.PathLike[str]) -> list[Path]:
    if found := _matches(os.fspath(pattern)):
        return [Path(path) for path in found]
    raise InputError(
        f"{os.fspath(pattern) or repr('')}: no such file. Check the path, which is relative to {Path.cwd()}."
    )


def stem(path: Path) -> str:
    whole = Path(os.path.abspath(path))
    return normal(whole.name if whole.is_dir() else Path(whole.name.removesuffix(".gz")).stem)


def test_set_name(truth: Path) -> str:
    """A stem such as `val_labels` tells nothing without the folder that it was given in."""
    words = re.findall(r"[^\W_]+", stem(truth).lower())
    is_generic = all(word in (*VALIDATION, "test", "ground") or ROLE_OF_KEY.get(word) == "truth" for word in words)
    has_folder = truth.parent.name not in ("", "..")
    return f"{normal(truth.parent.name)}/{stem(truth)}" if is_generic and has_folder else stem(truth)


def _default_name(source: Source, sources: Sequence[Source], stems: Mapping[Path, str]) -> str:
    """The file's stem, unless another model of the split has that name."""
    same_split = [other for other in sources if (other.split or "test") == (source.split or "test")]
    unnamed = [other for other in same_split if not other.is_named]
    if not isinstance(source.data, Path):
        return f"model {[other is source for other in unnamed].index(True) + 1}" if unnamed[1:] else "model"
    files, own = [other.data for other in unnamed if isinstance(other.data, Path)], stems[source.data]
    rivals = [Path(os.path.abspath(path)) for path in files if stems[path] == own]
    if rivals[1:]:
        return _told_apart(Path(os.path.abspath(source.data)), rivals, needs_stem=len(rivals) < len(files))
    return normal(source.data.name) if any(other.name == own for other in same_split) else own


def _told_apart(own: Path, rivals: Sequence[Path], needs_stem: bool) -> str:
    """By the folders that not all rivals share, and within one folder by the extension."""
    shared = set.intersection(*(set(rival.parent.parts) for rival in rivals))
    folders = [normal(part) for part in own.parent.parts if part not in shared]
    if sum(rival.parent == own.parent for rival in rivals) > 1:
        return "/".join([*folders, normal(own.name)])
    return "/".join([*folders, stem(own)]) if needs_stem else "/".join(folders) or normal(own.parent.name)
