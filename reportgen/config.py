"""A whole command kept in a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.options import check_keys

PATHS = ("output", "figures", "hierarchy", "ledger")
NAMED_PATHS = ("results", "truth", "history")


def read_config(path: Path) -> dict[str, Any]:
    """The file's options, with its paths made relative to the working folder."""
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML: {error}.") from None
    check_keys(list(given), str(path))
    values = {name.replace("-", "_"): value for name, value in given.items()}
    for name in values.keys() & {*PATHS, *NAMED_PATHS}:
        values[name] = _rebased(values[name], path.parent, name in NAMED_PATHS, f"{path}: {name}")
    if isinstance(classes := values.get("classes"), str) and (
        "," not in classes or os.path.exists(path.parent / classes)
    ):
        values["classes"] = str(path.parent / classes)
    return values


def _rebased(value: Any, folder: Path, named: bool, where: str) -> Any:
    if isinstance(value, dict) and named:
        return {name: _rebased(each, folder, False, where) for name, each in value.items()}
    if isinstance(value, list):
        return [_rebased(each, folder, named, where) for each in value]
    if not isinstance(value, str):
        raise InputError(f"{where} takes paths in quotes, not {value!r}.")
    if named and "=" in value and not os.path.exists(folder / value) and not any(folder.glob(value.lstrip("/"))):
        name, _, path = value.partition("=")
        return f"{name}={folder / path}"
    return str(folder / value)
