"""Divides tables into data sets by the column that `--column dataset=NAME` names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from reportgen.core.arrays import Array, members
from reportgen.core.workers import Workers
from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.resolve import resolve_keys
from reportgen.inputs.schema import Schema
from reportgen.inputs.sources.loading import load_tables, read_settings
from reportgen.inputs.sources.source import Source
from reportgen.inputs.values.ids import normalize_ids, positions
from reportgen.inputs.values.labels import Labels, renamed
from reportgen.records import replace
from reportgen.wording import natural_order


class DatasetSources(NamedTuple):
    """The sources of one data set."""

    results: list[Source]
    truths: list[Source]


def parts_by_column(
    results: Sequence[Source], truths: Sequence[Source], options: ReadOptions, scratch: Path, workers: Workers
) -> dict[str, DatasetSources]:
    """Return each data set's rows of the sources, by the data set's name in natural order."""
    sources = [*results, *truths]
    tables = load_tables(sources, read_settings(options, scratch), workers)
    keyed = resolve_keys(tables[: len(results)], tables[len(results) :], options)
    schemas = [*keyed.results, *keyed.truths]
    named = {schema: names for schema in schemas if (names := _dataset_names(schema))}
    parts: dict[str, DatasetSources] = {}
    for source, schema in zip(sources, schemas, strict=True):
        names = named.get(schema) or _borrowed_names(schema, named, is_lenient=options.intersect)
        for name, rows in zip(names.names, members(names.codes, len(names.names)), strict=True):
            if name and len(rows):
                part = parts.setdefault(name, DatasetSources([], []))
                (part.truths if schema.is_truth_file else part.results).append(
                    replace(source, cut=(schema.table, rows))
                )
    return {name: parts[name] for name in sorted(parts, key=natural_order)}


def _dataset_names(schema: Schema) -> Labels | None:
    """Return each row's data set, if the table has that column."""
    names = schema.labels("dataset")
    if names and "" in names.used():
        raise InputError(
            f"{schema.table.place(int(names.where('').argmax()))}: the data set name is empty. Fill it in."
        )
    if names:
        limits.check(len(names.names), limits.DATASETS, "data sets", schema.table.source)
    return names


def _ids(schema: Schema) -> pl.Series | None:
    named = [name for name in schema.columns("id") if name not in schema.table.unnamed or schema.is_flagged("id")]
    return normalize_ids(schema.table.series(named[0])) if named else None


def _borrowed_names(schema: Schema, named: Mapping[Schema, Labels], *, is_lenient: bool) -> Labels:
    """Return each row's data set from the other tables, by id or else by position. It is '' where none has the row."""
    table, ids = schema.table, _ids(schema)
    codes: Array = np.zeros(table.height, np.int64)
    names = [""]
    for other, other_names in named.items():
        other_ids = _ids(other)
        if (ids is None or other_ids is None or ids.equals(other_ids)) and table.height == other.table.height:
            return other_names
        if ids is not None and other_ids is not None:
            known = pl.DataFrame({"id": other_ids, "code": other_names.codes}).unique()
            if known["id"].is_unique().all():
                index = positions(ids, known["id"])
                codes = np.where(
                    (codes == 0) & (index >= 0), known["code"].to_numpy()[index] + np.int64(len(names)), codes
                )
                names += other_names.names
    if not codes.any() or not (codes.all() or is_lenient):
        raise InputError(
            f"{table.place(int(codes.argmin()))}: no file says which data set this row belongs to. Add the data set "
            "column to this file, or give the row an id that another file assigns to exactly one data set."
        )
    return renamed(codes, names)
