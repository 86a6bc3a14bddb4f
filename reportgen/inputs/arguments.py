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
from reportgen.inputs.names import ALL_KEYS, normal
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
    if not sources:
        raise InputError("No result files were given. Try: reportgen predictions.csv, or see --help.")
    seen: set[tuple[str, str | None, str]] = set()
    for source in sources:
        if isinstance(source.data, Path):
            if (identity := (source.name, source.split, os.path.abspath(source.data))) in seen:
                raise InputError(f"{source.data} is given twice. To compare it with itself, write A=PATH B=PATH.")
            seen.add(identity)
    return [source if source.is_named else replace(source, name=_default_name(source, sources)) for source in sources]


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
    is_generic = all(word in (*VALIDATION, "test", "ground") or ALL_KEYS.get(word) == "truth" for word in words)
    has_folder = truth.parent.name not in ("", "..")
    return f"{normal(truth.parent.name)}/{stem(truth)}" if is_generic and has_folder else stem(truth)


def _default_name(source: Source, sources: Sequence[Source]) -> str:
    """The file's stem. Where stems collide within a split, the folders that tell the files apart."""
    peers = [other for other in sources if not other.is_named and (other.split or "test") == (source.split or "test")]
    if not isinstance(source.data, Path):
        return "model" if len(peers) == 1 else f"model {[peer is source for peer in peers].index(True) + 1}"
    files = [peer.data for peer in peers if isinstance(peer.data, Path)]
    rivals = [Path(os.path.abspath(path)) for path in files if stem(path) == stem(source.data)]
    own = Path(os.path.abspath(source.data))
    if len(rivals) == 1:
        taken = any(
            o.is_named and o.name == stem(own) and (o.split or "test") == (source.split or "test") for o in sources
        )
        return own.name if taken else stem(own)
    folders = [normal(part) for part in own.parent.parts if not all(part in rival.parent.parts for rival in rivals)]
    siblings = sum(rival.parent == own.parent for rival in rivals)
    if siblings == 1 and len({stem(path) for path in files}) == 1:
        return "/".join(folders) or own.parent.name
    return "/".join([*folders, normal(own.name) if siblings > 1 else stem(own)])
