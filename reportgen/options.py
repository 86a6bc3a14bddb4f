"""Every option, declared once. The command's flags, the config file's keys and `evaluate`'s keywords come from here."""

import codecs
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import InputError
from reportgen.inputs.roles import ROLES
from reportgen.wording import listed, suggestion

Pairs = tuple[tuple[str, Any], ...]
OF_THE_RUN = ("datasets", "explain", "jobs", "scheduler", "quiet")  # No one data set can have its own.


class Flag(NamedTuple):
    """One option as it is typed. A switch has no value."""

    name: str
    value: str | None = None

    def words(self) -> list[str]:
        return [f"--{self.name}"] if self.value is None else [f"--{self.name}", self.value]


def _text(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise ValueError("one value")
    return str(value)


def _each(value: Any) -> tuple[Any, ...]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(value) if isinstance(value, list | tuple | range) else (value,)


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, _each(value)))


def _paths(value: Any) -> tuple[Path, ...]:
    return tuple(map(Path, _texts(value)))


def _path(value: Any) -> Path:
    return Path(_text(value))


def _commas(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for text in _texts(value) for part in text.split(","))))


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _count(most: int) -> Callable[[Any], int]:
    def convert(value: Any) -> int:
        if not (str(value).isdecimal() and 1 <= int(value) <= most):
            raise ValueError(f"a whole number from 1 to {most:,}")
        return int(value)

    return convert


def _choice(*choices: str) -> Callable[[Any], str]:
    def convert(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(listed(choices, last="or"))
        return str(value).lower()

    return convert


def _level(value: Any) -> float:
    if not (str(value).replace(".", "", 1).isdecimal() and 0.5 < float(value) < 1):
        raise ValueError("a number above 0.5 and below 1, such as 0.95")
    return float(value)


def _share(value: Any) -> float:
    match = re.fullmatch(r"\s*(\d*\.?\d+(?:e-\d+)?)\s*(%?)\s*", str(value))
    if not match or not 1e-12 <= (share := float(Decimal(match[1]) / (100 if match[2] else 1))) < 1:
        raise ValueError("a share above 0 and below 1, such as 0.02 or 2%")
    return share


def _cost(value: Any) -> str:
    return ",".join(f"{side}={price}" for side, price in value.items()) if isinstance(value, Mapping) else _text(value)


def _encoding(value: Any) -> str:
    try:
        "".encode(codecs.lookup(_text(value)).name)
    except LookupError:
        raise ValueError("the name of a text encoding, such as cp1252") from None
    return str(value)


def _pairs(value: Any) -> Pairs:
    """`NAME=VALUE` texts, or a mapping from a name to one value or a list of them."""
    if isinstance(value, Mapping):
        return tuple((str(name), each) for name, values in value.items() for each in _texts(values))
    if not all("=" in text for text in _texts(value)):
        raise ValueError("a name, then =, then a value")
    return tuple((text.partition("=")[0], text.partition("=")[2]) for text in _texts(value))


def _facts(value: Any) -> dict[str, dict[str, Any]]:
    def is_fact(fact: Any) -> bool:
        return isinstance(fact, str | int) or (isinstance(fact, float) and math.isfinite(fact))

    tables = value.values() if isinstance(value, Mapping) else [None]
    if not all(isinstance(table, Mapping) and all(map(is_fact, table.values())) for table in tables):
        raise ValueError("a table of finite numbers or text for each model")
    return {str(name): dict(table) for name, table in value.items()}


def _datasets(value: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(value, Mapping) or not all(isinstance(table, Mapping) for table in value.values()):
        raise ValueError("a table of results and options for each data set")
    for name, table in value.items():
        check_keys(list(table), f"datasets: {name}")
        if shared := [key for key in table if key in OF_THE_RUN]:
            raise InputError(f"datasets: {name}: {shared[0]} holds for every data set. Move it to the top level.")
    return {
        str(name): {key.replace("-", "_"): own for key, own in table.items() if own is not None}
        for name, table in value.items()
    }


def _flag(default: Any, convert: Callable[[Any], Any], metavar: str, explanation: str, repeats: bool = False) -> Any:
    """An empty `metavar` makes a switch."""
    return field(
        default=default, metadata={"convert": convert, "metavar": metavar, "help": explanation, "repeats": repeats}
    )


def _as_given(value: Any) -> Any:
    return value


# fmt: off
@dataclass(frozen=True)
class Options:
    output: tuple[Path, ...] = _flag((), _paths, "PATH", "Write .html, .pdf, .json, .md, .tex, .csv or JUnit .xml. "
                                     "[default: scorecard.html]", True)
    figures: Path | None = _flag(None, _path, "DIR", "Write each chart as its own PDF and SVG.")
    items: Path | None = _flag(None, _path, "PATH", "Write a row for every item, as .csv or .parquet.")
    truth: Any = _flag(None, _as_given, "[SPLIT=]PATH", "True labels, and slice or group columns, in a file of "
                       "their own.", True)
    classes: Any = _flag(None, _as_given, "PATH|a,b,c", "Class names by index: a line each, a JSON list, or id2label.")
    column: Pairs = _flag((), _pairs, "ROLE=NAME", f"Name a column's role: {listed(ROLES, 20, 'or')}. "
                          "* is a wildcard; no NAME turns the role off.", True)
    explain: bool = _flag(False, _switch, "", "Show how each file would be read, and write nothing.")
    task: str = _flag("auto", _choice("auto", "binary", "multiclass", "multilabel", "exact-match"), "TASK",
                      "auto, binary, multiclass, multilabel or exact-match.")
    scores: str = _flag("auto", _choice("auto", "probabilities", "logits", "raw"), "KIND",
                        "auto, probabilities, logits or raw.")
    positive: str | None = _flag(None, _text, "LABEL", "The event of a binary task.")
    ignore_label: tuple[str, ...] = _flag((), _texts, "LABEL", "Leave out the items with this true label.", True)
    threshold: str | None = _flag(None, lambda value: ",".join(_texts(value)), "T", "A number (or one per label), "
                                  "max-f1, min-cost, top:500, top:1%, 'recall>=0.9', 'precision>=0.9', "
                                  "'specificity>=0.99' or 'fpr<=0.01'.")
    cost: str | None = _flag(None, _cost, "fp=A,fn=B|PATH", "What mistakes cost: each a number or a column, or a "
                             "matrix by class name with the true class down the side.")
    prevalence: float | None = _flag(None, _share, "SHARE", "Weight the two classes to this share of positives.")
    ordinal: bool = _flag(False, _switch, "", "The classes are ordered, by --classes or as numbers.")
    top_k: tuple[int, ...] = _flag((), lambda value: tuple(map(_count(100_000), _commas(value) or [""])), "K,K",
                                   "Which top-k accuracies to report. [default: 1,5]", True)
    ece_bins: int = _flag(15, _count(1000), "N", "Bins for calibration. [default: 15]")
    confidence: float = _flag(0.95, _level, "LEVEL", "The level of intervals and tests. [default: 0.95]")
    rank_by: str | None = _flag(None, _text, "METRIC", "The metric that ranks the models.")
    metrics: tuple[str, ...] = _flag((), _commas, "a,b,c", "The leaderboard's columns.")
    baseline: str | None = _flag(None, _text, "NAME", "The model that the others are a change from.")
    require: tuple[str, ...] = _flag((), _texts, "RULE", "Exit 3 unless this holds: 'accuracy>=0.9', "
                                     "'recall[*]>=0.8', 'accuracy@site>=0.8', 'accuracy>=baseline-0.01'.", True)
    fail_on: tuple[str, ...] = _flag((), _commas, "CODE", "Exit 3 on this finding, such as split-overlap.", True)
    gate: str = _flag("value", _choice("value", "strict", "lenient"), "MODE", "value judges what was measured, strict "
                      "needs proof of a pass, lenient needs proof of a failure. [default: value]")
    slice: tuple[str, ...] = _flag((), _texts, "COLUMN", "Break the scores down by a column, by cuts of one "
                                   "(age:50,65), or by several crossed (site,sex).", True)
    find_slices: bool = _flag(False, _switch, "", "Search the unused columns for where a model is weak, or with "
                              "--baseline for where it lost.")
    show: tuple[str, ...] = _flag((), _texts, "COLUMN", "Show this text, number or picture beside each listed item.",
                                  True)
    images: Path | None = _flag(None, _path, "PATH", "The items' pictures: a folder in which ids are file names, or "
                                "an .npy in the truth's order.")
    split: str | None = _flag(None, _text, "NAME", "The split to rank on. [default: test]")
    intersect: bool = _flag(False, _switch, "", "Score only the items on which all files agree.")
    hierarchy: Path | None = _flag(None, _path, "PATH", "A child,parent table of the classes.")
    history: Pairs = _flag((), _pairs, "NAME=PATH", "A model's training log.", True)
    ledger: Path | None = _flag(None, _path, "PATH", "Record each look at a test set in this file.")
    label: str | None = _flag(None, _text, "TEXT", "Name these results in the ledger, as by a commit, to get a trend.")
    title: str | None = _flag(None, _text, "TEXT", "The report's title.")
    test_set: str | None = _flag(None, _text, "NAME", "The test set's name.")
    sections: tuple[str, ...] = _flag((), _commas, "a,b,c", "Keep these sections, by their headings, in this order.")
    order: str = _flag("rank", _choice("rank", "given"), "ORDER", "List the models by rank, or as given. "
                       "[default: rank]")
    paper: str = _flag("a4", _choice("a4", "letter"), "SIZE", "a4 or letter. [default: a4]")
    anonymous: bool = _flag(False, _switch, "", "Leave out paths, item ids and the command, for blind review.")
    encoding: str = _flag("utf-8", _encoding, "NAME", "The encoding of text files. [default: utf-8]")
    jobs: int = _flag(min(os.cpu_count() or 1, 8), _count(1024), "N", "Threads. [default: one per core, at most 8]")
    scheduler: str | None = _flag(None, _text, "ADDRESS", "Read score blocks on this Dask cluster.")
    quiet: bool = _flag(False, _switch, "", "Print only warnings and errors.")
    facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, metadata={"convert": _facts})
    datasets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, metadata={"convert": _datasets})
# fmt: on

    def named(self, role: str) -> list[str]:
        """What `--column` gives for a role."""
        return [name for given, name in self.column if given == role]

    def with_flags(self, flags: Sequence[Flag]) -> "Options":
        """The options as they are once these flags are typed after the command."""
        options = self
        for flag in flags:
            name = flag.name.replace("-", "_")
            value = getattr(make_options({name: True if flag.value is None else flag.value}), name)
            repeats = next(option.metadata["repeats"] for option in fields(self) if option.name == name)
            options = replace(options, **{name: getattr(options, name) + value if repeats else value})
        return options


def make_options(values: Mapping[str, Any]) -> Options:
    """None stands for an option that was not given."""
    known = {option.name: option for option in fields(Options)}
    checked = {}
    for name, value in values.items():
        try:
            if value is not None and name != "results":
                checked[name] = known[name].metadata["convert"](value)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"--{name.replace('_', '-')} takes {error}, not {value!r}.") from None
    return Options(**checked)


def check_keys(keys: Sequence[str], where: str) -> None:
    known = ["results", *(option.name.replace("_", "-") for option in fields(Options))]
    for name in keys:
        if name.replace("_", "-") not in known:
            raise InputError(f"{where}: there is no option {name!r}. {suggestion(name, known)}")
