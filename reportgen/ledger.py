"""The ledger file: one JSON line for each distinct result on a test set. Lines are only ever added."""

import json
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reportgen.core.protocol.looks import Look
from reportgen.errors import InputError

VERSION = 1
OPENING = '{"version":'  # How every line starts, which tells a torn entry from some other file's text.


def read_looks(path: Path, fingerprint: str, dataset: str | None) -> list[Look]:
    """Data sets of a suite may have one fingerprint, as copies of a test set under several distortions do."""
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ledger {path} cannot be read: {getattr(error, 'strerror', 'it is not text')}.") from None
    looks = []
    for number, entry in _entries(text, path):
        try:
            if entry["version"] > VERSION:
                raise InputError(
                    f"{path}, line {number}: the ledger has format version {entry['version']}, and this reportgen "
                    f"reads up to {VERSION}. Upgrade reportgen. The file was left as it is."
                )
            if entry["test_set"] == fingerprint and dataset in (None, entry.get("dataset", dataset)):
                metrics = {key: float(value) for key, value in entry["metrics"].items()}
                looks.append(Look(str(entry["result"]), str(entry["model"]), metrics, str(entry.get("weights", ""))))
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise _not_a_ledger(path, number) from None
    return looks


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


def record_looks(path: Path, fingerprint: str, dataset: str | None, looks: Sequence[Look]) -> None:
    """One write to a file that is open for appending, so that parallel runs cannot overwrite each other."""
    shared = {"version": VERSION, "time": datetime.now(UTC).isoformat(timespec="seconds"), "test_set": fingerprint}
    if dataset:
        shared["dataset"] = dataset
    if looks and looks[0].weighting:
        shared["weights"] = looks[0].weighting
    entries = (shared | {"result": look.digest, "model": look.model, "metrics": look.metrics} for look in looks)
    lines = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries).encode()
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
