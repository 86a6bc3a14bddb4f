"""Rearranges the numbers of the JSON document as pandas data frames."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from reportgen.errors import InputError
from reportgen.wording import listed

if TYPE_CHECKING:
    import pandas as pd

Json = Mapping[str, Any]
Row = dict[str, Any]
UNLOGGABLE = str.maketrans("", "", "(),")  # MLflow refuses these in the name of a metric.


def frame_of(document: Json, name: str, model: str | None) -> "pd.DataFrame":
    """Return one of the `TABLES`. In a suite, all but the leaderboard have the data set as their first index."""
    try:
        import pandas as pd
    except ImportError:
        raise ImportError("Scorecard.table needs pandas. Install it with: pip install pandas") from None
    if name not in TABLES:
        raise InputError(f"There is no table {name!r}. Choose from {listed(TABLES, 20, 'or')}.")
    table, is_suite = TABLES[name], "suite" in document
    if is_suite and name == "leaderboard":
        records, index = list(_suite_leaderboard(document, model)), table.keys
    else:
        chosen = model or (document.get("suite") or document)["models"][0]["name"] if table.is_of_one_model else model
        records = [
            ({"dataset": dataset["name"]} if is_suite else {}) | record
            for dataset in document.get("datasets", [document])
            for record in table.records(
                dataset, [entry for entry in dataset["models"] if chosen in (None, entry["name"])]
            )
        ]
        index = ["dataset"] * is_suite + table.keys
    if not records:
        raise InputError(f"These results have no table {name!r}, because that table needs {table.needs}.")
    frame = pd.DataFrame(records).set_index(index)
    return frame.fillna(0).rename_axis(columns="predicted") if name == "confusion" else frame


def flat_metrics(document: Json, model: str | None) -> dict[str, float]:
    """Return the metrics that are defined for a model. A suite's keys start with the data set, or with `mean`."""
    suite = document.get("suite")
    chosen = next(entry for entry in (suite or document)["models"] if model in (None, entry["name"]))
    estimates = chosen.get("metrics") or {f"mean/{document['suite']['metric'] or 'score'}": chosen["mean"]} | {
        f"{dataset['name']}/{key}": estimate
        for dataset, metrics in _dataset_metrics(document, chosen["name"])
        for key, estimate in metrics.items()
    }
    values = {key.replace("grade:", "grade/"): estimate["value"] for key, estimate in estimates.items()}
    return {key.translate(UNLOGGABLE): float(value) for key, value in values.items() if value is not None}


def _dataset_metrics(document: Json, name: str) -> Iterator[tuple[Json, Json]]:
    """Yield each data set of a suite that has the model, and the model's metrics on it."""
    for dataset in document["datasets"]:
        yield from ((dataset, model["metrics"]) for model in dataset["models"] if model["name"] == name)


def _with_bounds(estimates: Mapping[str, Json]) -> Row:
    ends = {"value": "", "low": "_low", "high": "_high"}
    cells = ((key + suffix, estimate[end]) for key, estimate in estimates.items() for end, suffix in ends.items())
    return {column: float("nan") if value is None else value for column, value in cells}


def _leaderboard(dataset: Json, models: list[Json]) -> Iterator[Row]:
    for model in models:
        headline = {key: model["metrics"][key] for key in dataset["headline"]}
        yield {"model": model["name"], **_with_bounds(headline), **model.get("facts", {})}


def _suite_leaderboard(document: Json, model: str | None) -> Iterator[Row]:
    for entry in (entry for entry in document["suite"]["models"] if model in (None, entry["name"])):
        scores = {
            dataset["name"]: metrics[dataset["rank_by"]]
            for dataset, metrics in _dataset_metrics(document, entry["name"])
        }
        means = {**_with_bounds({"mean": entry["mean"]}), "mean_rank": entry["mean_rank"]}
        yield {"model": entry["name"], **means, **_with_bounds(scores), **entry.get("facts", {})}


def _metrics(dataset: Json, models: list[Json]) -> Iterator[Row]:
    return ({"model": model["name"], **_with_bounds(model["metrics"])} for model in models)


def _classes(dataset: Json, models: list[Json]) -> Iterator[Row]:
    for entry in (entry for model in models for entry in model["per_class"]):
        estimates = {key: value for key, value in entry.items() if isinstance(value, Mapping)}
        counts = {key: value for key, value in entry.items() if key not in estimates and key != "name"}
        yield {"class": entry["name"], **_with_bounds(estimates), **counts}


def _confusion(dataset: Json, models: list[Json]) -> Iterator[Row]:
    classes = dataset["classes"]
    for model in (model for model in models if model["confusion"]):
        rows: list[Row] = [{"true": name, **dict.fromkeys(classes, 0)} for name in classes]
        for true, predicted, count in model["confusion"]:
            rows[true]["(no class)" if predicted is None else classes[predicted]] = count
        yield from rows
    names = dict([*enumerate(classes), (None, "(no entity)")])
    for model in (model for model in models if "span_confusion" in model):
        cells = {(true, predicted): count for true, predicted, count in model["span_confusion"]}
        yield from ({"true": names[t], **{names[p]: cells.get((t, p), 0) for p in names}} for t in names)


def _comparisons(dataset: Json, models: list[Json]) -> Iterator[Row]:
    names = {model["name"] for model in models}
    for comparison in (
        comparison for comparison in dataset["comparisons"] if names & {comparison["a"], comparison["b"]}
    ):
        pair, tests = (
            {key: comparison[key] for key in keys} for keys in (("a", "b", "metric"), ("p_value", "p_adjusted"))
        )
        yield pair | _with_bounds({"difference": comparison["difference"]}) | tests


def _slices(dataset: Json, models: list[Json]) -> Iterator[Row]:
    for model in models:
        for part in model.get("slices", ()):
            place = {"model": model["name"], "column": part["column"], "value": part["value"]}
            yield place | _with_bounds(part["metrics"]) | {"items": part["items"]}


def _folds(dataset: Json, models: list[Json]) -> Iterator[Row]:
    for model in models:
        values = {key: estimate["per_fold"] for key, estimate in model["metrics"].items() if "per_fold" in estimate}
        for number, row in enumerate(zip(*values.values(), strict=False), 1):
            yield {"model": model["name"], "fold": number, **dict(zip(values, row, strict=True))}


class TableKind(NamedTuple):
    """How to build one of the tables of `Scorecard.table`."""

    records: Callable[[Json, list[Json]], Iterator[Row]]  # Given a data set and the models to include.
    keys: list[str]  # The columns of its index.
    needs: str = ""
    is_of_one_model: bool = False


TABLES = {
    "leaderboard": TableKind(_leaderboard, ["model"]),
    "metrics": TableKind(_metrics, ["model"]),
    "classes": TableKind(_classes, ["class"], "a task with classes", is_of_one_model=True),
    "confusion": TableKind(_confusion, ["true"], "one predicted class per item", is_of_one_model=True),
    "comparisons": TableKind(_comparisons, ["a", "b", "metric"], "two models"),
    "slices": TableKind(_slices, ["model", "column", "value"], "slice="),
    "folds": TableKind(_folds, ["model", "fold"], "cross-validation"),
}
