"""Hugging Face: what `Trainer.predict` returns, and the folders that a data set's `save_to_disk` writes."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reportgen.inputs.formats.files import read_table
from reportgen.inputs.formats.folders import pool, read_shards
from reportgen.inputs.formats.records import load_json
from reportgen.inputs.formats.settings import ReadSettings
from reportgen.inputs.layouts import Layout
from reportgen.inputs.table import InputTable
from reportgen.inputs.values.labels import canonical_label
from reportgen.records import replace

STATE, INFO, SPLITS = "state.json", "dataset_info.json", "dataset_dict.json"


def _read_saved(folder: Path, settings: ReadSettings) -> InputTable | None:
    """Read a `Dataset`, or a `DatasetDict` as one table with a split column."""
    if (folder / SPLITS).is_file():
        names = [Path(name).name for name in _load(folder / SPLITS)["splits"]]
        parts = [_read_dataset(folder / name, settings) for name in names]
        table, split = pool(folder, parts), pl.Series("split", np.repeat(names, [part.height for part in parts]))
        return replace(table, columns={**table.columns, "split": split}, shards=(), class_names=parts[0].class_names)
    return _read_dataset(folder, settings) if (folder / STATE).is_file() and (folder / INFO).is_file() else None


def _read_dataset(folder: Path, settings: ReadSettings) -> InputTable:
    paths = [folder / Path(entry["filename"]).name for entry in _load(folder / STATE)["_data_files"]]
    return _with_class_names(read_shards(folder, paths, lambda path: read_table(path, settings)), folder)


def _with_class_names(table: InputTable, folder: Path) -> InputTable:
    """Attach the class names of each `ClassLabel` column, which holds indices or lists of indices."""
    names = {}
    for column, feature in (_load(folder / INFO).get("features") or {}).items():
        inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if inner.get("_type") == "ClassLabel":
            names[column] = list(map(canonical_label, inner["names"]))
    return replace(table, class_names=names)


def _load(path: Path) -> Any:
    return load_json(path, "utf-8")[0]


LAYOUT = Layout(producer="Hugging Face", signature=["predictions", "label_ids"], writes_logits=True, read=_read_saved)
