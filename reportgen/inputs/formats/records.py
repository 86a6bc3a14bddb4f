"""Reads JSON, JSON Lines, and Python lists and dicts of the same shapes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.formats.arrays import of_arrays
from reportgen.inputs.formats.batches import from_frames
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.formats.streams import open_text
from reportgen.inputs.table import InputTable, NoItemsError, positional
from reportgen.records import replace
from reportgen.wording import natural_order

Records = Sequence[Mapping[Any, Any]]
SPACE = re.compile(r"[\s\ufeff]*")


def load_json(path: Path, encoding: str) -> list[Any]:
    """Return every top-level value in a file: one for JSON, and one per line for JSON Lines."""
    with open_text(path, encoding) as file:
        text = file.read()
    decoder, values, offset, size = json.JSONDecoder(), [], 0, path.stat().st_size
    try:
        while (offset := SPACE.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
            value, offset = decoder.raw_decode(text, offset)
            values.append(value)
            if size and len(values) > limits.JSON_VALUES:  # Values need no separator, so `open_text` can miss some.
                limits.check_tokens(len(values), limits.JSON_VALUES, "JSON values", size, str(path))
    except RecursionError:
        raise _too_deep(str(path)) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno:,}: this is not JSON ({error.msg}). Correct the line, or save the file "
            "again if it is truncated."
        ) from None
    return values


def read_json(path: Path, settings: ReadSettings) -> InputTable:
    values = load_json(path, settings.encoding)
    is_lines = len(values) != 1 or (".jsonl" in path.name.lower() and not _holds_columns(values[0]))
    return of_document(values if is_lines else values[0], str(path), settings)


def _holds_columns(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and all(isinstance(v, list) for v in value.values()))


def of_document(document: Any, source: str, settings: ReadSettings) -> InputTable:
    """Read records, columns, a bare list, a mapping from id to value, or any of pandas' JSON orientations."""
    if isinstance(document, Mapping):
        return _of_mapping(document, source, settings)
    if not isinstance(document, list | tuple) or not document:
        raise NoItemsError(source)
    if all(isinstance(row, Mapping) for row in document):
        return _of_records(document, source, settings)
    if _is_scored(document[0]):
        return _of_records([{"prediction": row} for row in document], source, settings)
    return of_arrays({positional(0): _series(document, source)}, source, settings)


def _of_mapping(document: Mapping[Any, Any], source: str, settings: ReadSettings) -> InputTable:
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _of_records(_split_orientation(document, source), source, settings)
    if document.keys() >= {"schema_version", "models", "findings"}:
        raise InputError(f"{source} is a scorecard that reportgen wrote, not a result file. Leave it out.")
    has_roles = any(settings.marks_header(str(name)) for name in document)
    lists = {name: value for name, value in document.items() if isinstance(value, list | tuple) and value}
    records = [name for name, value in lists.items() if isinstance(value[0], Mapping)]
    if len(records) == 1 and not any(settings.is_usual(str(name)) for name in lists if name not in records):
        return of_document(lists[records[0]], source, settings)
    is_list_per_id = len(lists) == len(document) >= max(map(len, lists.values()), default=0) and not has_roles
    holds_matrices = all(isinstance(value[0], list) and len(value[0]) == len(value) for value in lists.values())
    if lists and (holds_matrices or not is_list_per_id):
        return of_arrays({str(name): _series(column, source) for name, column in lists.items()}, source, settings)
    if document and all(isinstance(value, Mapping) for value in document.values()):
        return _of_records(_nested_orientation(document, source, has_roles=has_roles), source, settings)
    if has_roles or not document:
        return _of_records([document], source, settings)
    table = _of_records([{"id": name, positional(1): value} for name, value in document.items()], source, settings)
    return replace(table, unnamed=frozenset([positional(1)]))


def _split_orientation(document: Mapping[Any, Any], source: str) -> Records:
    names, rows = list(map(str, document["columns"])), document["data"]
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        raise InputError(f"{source}: the rows under 'data' do not match 'columns'. Give each row one value per column.")
    return _indexed(document.get("index"), [dict(zip(names, row, strict=True)) for row in rows], "")


def _nested_orientation(document: Mapping[Any, Any], source: str, *, has_roles: bool) -> Records:
    """Convert `{column: {row: value}}` or `{id: record}` to records. Numbered rows may be a pandas index."""
    values = list(document.values())
    is_numbered = all(str(name).isdigit() for name in document)
    are_rows_inside = all(str(name).isdigit() for name in values[0]) and (
        not is_numbered or len(values[0]) > len(values)
    )
    if not has_roles and not are_rows_inside:
        return _indexed(list(document), values, "" if is_numbered else "id")
    index = list(dict.fromkeys(name for column in values for name in column))
    limits.check_density(len(index) * len(values), sum(map(len, values)), source)
    return _indexed(index, [{name: column.get(row) for name, column in document.items()} for row in index], "")


def _indexed(index: Any, records: Records, name: str) -> Records:
    if not isinstance(index, list) or len(index) != len(records):
        return records
    return [{name: row, **record} for row, record in zip(index, records, strict=True)]


def _of_records(records: Records, source: str, settings: ReadSettings) -> InputTable:
    columns: dict[str, list[Any]] = {}
    count_values = cache(lambda: sum(1 for record in records for _ in _fields(record, "", source, 1)))
    for row, record in enumerate(records):
        for name, value in _fields(record, "", source, 1):
            if name not in columns:
                limits.check(len(columns) + 1, limits.COLUMNS, "columns", source)
                if (cells := (len(columns) + 1) * len(records)) > limits.EMPTY_CELLS:  # Counting takes another pass.
                    limits.check_density(cells, count_values(), source)
                columns[name] = [None] * len(records)
            columns[name][row] = value
    spread = {
        spread_name: cells
        for name, values in columns.items()
        for spread_name, cells in _unscored(name, values, source).items()
    }
    limits.check(len(spread) * len(records), limits.ITEMS, "cells", source)
    frame = pl.DataFrame(
        [_series(values, source).alias(_text(name, source) or "Unnamed: 0") for name, values in spread.items()]
    )
    return from_frames([frame], source, settings)


def _fields(record: Mapping[Any, Any], prefix: str, source: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Yield a record's fields, naming those of nested objects `outer.inner`."""
    if depth > limits.NESTING:
        raise _too_deep(source)
    if prefix:
        limits.check(len(prefix), limits.KEY_CHARACTERS, "characters in the keys of a nested object", source)
    for name, value in record.items():
        if not isinstance(value, dict):
            yield f"{prefix}{name}", value
        elif _is_scored([value]):
            yield f"{prefix}{name}", [value]
        else:
            yield from _fields(value, f"{prefix}{name}.", source, depth + 1)


def _unscored(name: str, values: list[Any], source: str) -> dict[str, list[Any]]:
    """Expand a Transformers pipeline's lists into a score per class if each has every label, or else into top-k."""
    if not any(values) or not all(_is_scored(value) for value in values if value):
        return {name: values}
    prefix = name[: name.rfind(".") + 1]
    rows = [{str(prediction["label"]): prediction["score"] for prediction in value or ()} for value in values]
    if len(rows[0]) > 1 and all(row.keys() == rows[0].keys() for row in rows):
        return {f"{prefix}score_{label}": [row[label] for row in rows] for label in sorted(rows[0], key=natural_order)}
    rankings = [sorted(row.items(), key=lambda prediction: -prediction[1]) for row in rows]
    limits.check_density(len(rows) * min(max(map(len, rows)), limits.TOP_K), sum(map(len, rows)), source)
    columns = {}
    for rank, column in enumerate(islice(zip_longest(*rankings, fillvalue=(None, None)), limits.TOP_K), 1):
        columns[f"{prefix}top{rank}"] = [label for label, _ in column]
        columns[f"{prefix}top{rank}_score"] = [score for _, score in column]
    return columns


def _is_scored(value: Any) -> bool:
    """Return whether a value is a list of `{"label": ..., "score": ...}`, as a Transformers pipeline returns."""
    return isinstance(value, list) and bool(value) and all(
        isinstance(entry, dict) and entry.keys() == {"label", "score"} and isinstance(entry["score"], int | float)
        for entry in value
    )  # fmt: skip


def _series(values: Sequence[Any], source: str) -> pl.Series:
    """Make a series whose type suits all values. Mixed types become text, in which long numbers keep every digit."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds & {list, tuple}:
        rows = [row if row is None or isinstance(row, list | tuple) else [row] for row in values]
        members = {type(member) for row in rows for member in row or ()}
        if float in members and members <= {float, int, type(None)}:
            return pl.Series(
                [row and [None if m is None else float(m) for m in row] for row in rows], dtype=pl.List(pl.Float64)
            )
        return pl.Series([row and [_text(member, source) for member in row] for row in rows], dtype=pl.List(pl.String))
    if kinds == {int} and None not in values:
        return pl.Series(list(map(str, values)), dtype=pl.String)
    if kinds in ({float}, {bool}):
        return pl.Series(values, dtype=pl.Float64 if float in kinds else pl.Boolean)
    return pl.Series([_text(value, source) for value in values], dtype=pl.String)


def _text(value: Any, source: str, depth: int = 1) -> str | None:
    if isinstance(value, list | tuple | dict):
        if depth >= limits.NESTING:
            raise _too_deep(source)
        members = value.values() if isinstance(value, dict) else value
        return f"[{', '.join(str(_text(member, source, depth + 1)) for member in members)}]"
    if value is None or (isinstance(value, float) and value != value):
        return None
    return str(value).encode("utf-8", "replace").decode()  # JSON can hold half of a surrogate pair.


def _too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested deeper than the limit of {limits.NESTING} levels. Save flat records.")
