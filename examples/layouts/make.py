"""Writes the same twelve predictions in every layout and container, into this folder or the one that is named."""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

NAMES = np.array(["ash", "elm", "oak"])
IDS = np.array([f"leaf_{at:02}.jpg" for at in range(12)])
TRUE = np.array([0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 2])
SIXTEENTHS = [  # Every format holds these exactly.
    [12, 3, 1], [2, 13, 1], [1, 4, 11], [9, 2, 5], [8, 7, 1], [3, 1, 12],
    [14, 1, 1], [1, 10, 5], [2, 9, 5], [4, 2, 10], [11, 4, 1], [1, 2, 13],
]  # fmt: skip
SCORES = np.array(SIXTEENTHS) / 16
GUESSES = np.argsort(-SCORES, kind="stable")
PREDICTED = GUESSES[:, 0]


def table(**columns):
    return pd.DataFrame({"id": IDS, "label": NAMES[TRUE], **columns})


def per_class(prefix, values=SCORES):
    return {f"{prefix}{name}": column for name, column in zip(NAMES, values.T, strict=True)}


def save_layouts(folder):
    labels = table(prediction=NAMES[PREDICTED])
    frames = {
        "labels": labels,
        "confidence": table(prediction=NAMES[PREDICTED], confidence=SCORES.max(axis=1)),
        "guesses": table(top1=NAMES[GUESSES[:, 0]], top2=NAMES[GUESSES[:, 1]]),
        "probabilities": table(**per_class("p_")),
        "logits": table(**per_class("logit_", np.log(SCORES * 16))),
        "lists": table(scores=SCORES.tolist()),
        "own_names": labels.rename(columns={"id": "photo", "label": "expert", "prediction": "machine"}),
        "wide": table(first=NAMES[PREDICTED], second=NAMES[PREDICTED]),
        "long": pd.concat([labels.assign(model="first"), labels.assign(model="second")]),
        "submission": pd.DataFrame({"id": IDS, "species": NAMES[PREDICTED]})[::-1],
        "truth": table(),
        "shards/part-0": labels[:7],
        "shards/part-1": labels[7:],
    }
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    pd.crosstab(NAMES[TRUE], NAMES[PREDICTED]).rename_axis(None).to_csv(folder / "counts.csv")
    cells = labels.value_counts(["label", "prediction"], sort=False)
    cells.sort_index().to_csv(folder / "cells.csv")
    (folder / "classes.txt").write_text("\n".join(NAMES) + "\n", encoding="utf-8")


def save_containers(folder):
    frame = table(**per_class("p_"))
    sheet = frame.to_csv(sep=";", decimal=",", index=False)
    (folder / "spreadsheet.csv").write_text(f"Leaves of May\n\n{sheet}", encoding="utf-8-sig")
    (folder / "table.tsv.gz").write_bytes(gzip.compress(frame.to_csv(sep="\t", index=False).encode(), mtime=0))
    frame.to_parquet(folder / "table.parquet")
    frame.to_feather(folder / "table.arrow")
    frame.to_excel(folder / "table.xlsx", index=False)
    frame.to_json(folder / "records.jsonl", orient="records", lines=True)
    (folder / "columns.json").write_text(json.dumps(frame.to_dict("list")) + "\n", encoding="utf-8")
    kinds = ["string", "{ash,elm,oak}", "numeric", "numeric", "numeric"]
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True))
    rows = frame.to_csv(header=False, index=False)
    (folder / "table.arff").write_text(f"@relation leaves\n{attributes}@data\n{rows}", encoding="utf-8")
    np.savetxt(folder / "scores.txt", SCORES, "%.4f")
    np.save(folder / "scores.npy", SCORES)
    np.savez(folder / "arrays.npz", labels=TRUE, probabilities=SCORES)
    save_file({"labels": TRUE, "probabilities": SCORES}, folder / "tensors.safetensors")


def save_inspect_log(folder):
    """Only the members that hold the grades."""
    header = {"version": 2, "status": "success", "eval": {"task": "leaves", "model": "botanist"}}
    samples = [
        {"id": name, "epoch": 1, "input": "Which tree is this leaf of?", "target": true}
        | {"scores": {"match": {"value": "C" if said == true else "I", "answer": said}}}
        for name, true, said in zip(IDS, NAMES[TRUE], NAMES[PREDICTED], strict=True)
    ]
    with zipfile.ZipFile(folder / "inspect.eval", "w") as archive:
        for name, content in (("header.json", header), ("summaries.json", samples)):
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    (target / "shards").mkdir(parents=True, exist_ok=True)
    save_layouts(target)
    save_containers(target)
    save_inspect_log(target)
