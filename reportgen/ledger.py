"""The ledger file: one JSON line for each distinct or labelled result on a test set. Lines are only ever added."""

import json
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reportgen.core.protocol.looks import Entry
from reportgen.errors import InputError

VERSION = 1
OPENING = '{"version":'  # How every line starts, which tells a torn entry from some other file's text.
OPTIONAL = {"dataset": "dataset", "weights": "weighting", "positive": "positive", "label": "label"}  # Key and field.


def now() -> str:
    """To the millisecond, since the entries of one command are known by it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def read(path: Path) -> list[Entry]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ledger {path} cannot be read: {getattr(error, 'strerror', 'it is not text')}.") from None
    found = []
    for number, entry in _entries(text, path):
        try:
            if entry["version"] > VERSION:
                raise InputError(
                    f"{path}, line {number}: the ledger has format version {entry['version']}, and this reportgen "
                    f"reads up to {VERSION}. Upgrade reportgen. The file was left as it is."
                )
            metrics = {key: float(value) for key, value in entry["metrics"].items()}
            texts = [str(entry.get("time", "")), *(str(entry[key]) for key in ("test_set", "result", "model"))]
            optional: dict[str, Any] = {field: str(entry.get(key, "")) for key, field in OPTIONAL.items()}
            found.append(
                Entry(texts[0], texts[1], texts[2], texts[3], metrics, run=int(entry.get("run", 1)), **optional)
            )
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise _not_a_ledger(path, number) from None
    return found


def _entries(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """A run that was killed while writing leaves the start of an entry, perhaps with the next one right behind it."""
    for number, line in enumerate(text.split("\n"), 1):
        last = line[max(0, line.rfind(OPENING)) :].strip()
        try:
            yield number, json.loads(last)
        except (ValueError, RecursionError):
            if not (last.startswith(OPENING) or OPENING.startswith(last)):
                raise _not_a_ledger(path, number) from None


def _not_a_ledger(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: this is no ledger entry. Mend the line, or give --ledger another path.")


def _line(entry: Entry) -> str:
    own: dict[str, Any] = {"version": VERSION, "time": entry.time, "test_set": entry.test_set}
    own |= {key: getattr(entry, field) for key, field in OPTIONAL.items() if getattr(entry, field)}
    own |= {"run": entry.run} if entry.run > 1 else {}
    own |= {"result": entry.digest, "model": entry.model, "metrics": entry.metrics}
    return json.dumps(own, separators=(",", ":")) + "\n"


def append(path: Path, entries: Sequence[Entry]) -> None:
    """One write to a file that is open for appending, so that parallel runs cannot overwrite each other."""
    lines = "".join(map(_line, entries)).encode()
    if not lines:
        return
    try:
        with path.open("a+b", buffering=0) as file:
            file.seek(max(0, file.tell() - 1))
            lines = (b"" if file.read(1) in (b"", b"\n") else b"\n") + lines
            if file.write(lines) < len(lines):
                raise InputError(f"--ledger {path} cannot be written: the disk is full.")
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"--ledger {path} cannot be written: {error.strerror}.") from None
