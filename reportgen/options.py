"""Declares every option once. The command's flags, the config keys and `evaluate`'s keywords all come from here."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.conversions import (
    Pairs,
    as_choice,
    as_commas,
    as_confidence,
    as_cost,
    as_count,
    as_encoding,
    as_facts,
    as_given,
    as_noun,
    as_pairs,
    as_path,
    as_paths,
    as_share,
    as_switch,
    as_text,
    as_texts,
    as_threshold,
    as_top_k,
)
from reportgen.errors import InputError
from reportgen.inputs.options import ReadOptions
from reportgen.inputs.roles import ROLES
from reportgen.records import asdict
from reportgen.wording import listed, suggestion

GLOBAL_OPTIONS = ("datasets", "explain", "jobs", "scheduler", "quiet")  # These cannot be set for one data set.
ROLE_NAMES = listed(ROLES, 20)


def _as_datasets(value: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(value, Mapping) or not all(isinstance(table, Mapping) for table in value.values()):
        raise ValueError("a table of results and options for each data set")
    for name, table in value.items():
        check_keys(list(table), f"datasets: {name}")
        if shared := [key for key in table if key in GLOBAL_OPTIONS]:
            raise InputError(f"datasets: {name}: {shared[0]} cannot be set for one data set. Move it to the top level.")
    return {
        str(name): {key.replace("-", "_"): setting for key, setting in table.items() if setting is not None}
        for name, table in value.items()
    }


def _flag(
    group: str, default: Any, convert: Callable[[Any], Any], metavar: str, explanation: str, *, repeats: bool = False
) -> Any:
    """Return a field that `--help` lists under `group`. With an empty `metavar`, the flag takes no value."""
    metadata = {"group": group, "convert": convert, "metavar": metavar, "help": explanation, "repeats": repeats}
    return field(default=default, metadata=metadata)


_writing = partial(_flag, "Output files")
_reading = partial(_flag, "Input files")
_ranking = partial(_flag, "Metrics and ranking")
_deciding = partial(_flag, "Thresholds and costs")
_debugging = partial(_flag, "Error analysis")
_gating = partial(_flag, "Pull requests and CI")
_auditing = partial(_flag, "Splits and overfitting")
_styling = partial(_flag, "Report text and layout")
_running = partial(_flag, "General")


# fmt: off
@dataclass(frozen=True)
class Options:
    """The checked value of every option."""

    output: tuple[Path, ...] = _writing(
        (), as_paths, "PATH",
        "Write the report to this file. The extension chooses the format: .html, .pdf, .json, .md, .tex, .bib "
        "(references), .csv or .xml (JUnit). [default: scorecard.html]",
        repeats=True,
    )
    figures: Path | None = _writing(
        None, as_path, "DIR",
        "Write each chart to this folder, as a PDF file and an SVG file.",
    )
    items: Path | None = _writing(
        None, as_path, "PATH",
        "Write a .csv or .parquet table with one row per test item and every model's prediction.",
    )

    truth: Any = _reading(
        None, as_given, "[SPLIT=]PATH",
        "Read the true labels from a separate file, which can also hold slice and group columns. SPLIT= uses the "
        "file for one split only.",
        repeats=True,
    )
    classes: Any = _reading(
        None, as_given, "PATH|a,b,c",
        "Name the classes, in index order. Give the names, a file with one name per line, a JSON list, or a Hugging "
        "Face config.json.",
    )
    column: Pairs = _reading(
        (), as_pairs, "ROLE=NAME",
        "Say what a column contains, as in truth=diagnosis. NAME can contain the wildcard *. With an empty NAME, no "
        f"column gets that role. The roles are {ROLE_NAMES}. score is a class's probability or logit, confidence is "
        "the probability of the predicted class, ranked is a list of top-k predictions, correct is correctness "
        "from 0 to 1, count is a number of identical items, and group is a unit with several items, such as a "
        "patient.",
        repeats=True,
    )
    explain: bool = _reading(
        False, as_switch, "",
        "Print how each file would be read, and stop without writing a report.",
    )
    task: str = _reading(
        "auto", as_choice("auto", "binary", "multiclass", "multilabel", "exact-match", "spans"), "TASK",
        "Set the task: binary, multiclass, multilabel, exact-match (free-text answers) or spans (named entities). "
        "[default: auto]",
    )
    scores: str = _reading(
        "auto", as_choice("auto", "probabilities", "logits", "raw"), "KIND",
        "Say whether the scores are probabilities, logits or raw. Raw scores, such as SVM margins, give ROC AUC "
        "but no log loss or calibration. For percentages, choose probabilities. [default: auto]",
    )
    positive: str | None = _reading(
        None, as_text, "LABEL",
        "Set the positive class of a binary task.",
    )
    ignore_label: tuple[str, ...] = _reading(
        (), as_texts, "LABEL",
        "Leave out the items that have this true label.",
        repeats=True,
    )
    intersect: bool = _reading(
        False, as_switch, "",
        "Score only the items that are in every file and have the same true label in each.",
    )
    encoding: str = _reading(
        "utf-8", as_encoding, "NAME",
        "Read text files in this encoding, such as cp1252. [default: utf-8]",
    )

    rank_by: str | None = _ranking(
        None, as_text, "METRIC",
        "Rank the models by this metric, such as accuracy, macro_f1, auc or log_loss. The default depends on the "
        "task.",
    )
    metrics: tuple[str, ...] = _ranking(
        (), as_commas, "a,b,c",
        "Show these metrics in the leaderboard, as in auc,sensitivity,specificity,ppv,npv,net_benefit.",
    )
    top_k: tuple[int, ...] = _ranking(
        (), as_top_k, "K,K",
        "Report the top-k accuracy for these values of k. [default: 1,5]",
        repeats=True,
    )
    ordinal: bool = _ranking(
        False, as_switch, "",
        "Treat the classes as ordered, and add weighted kappa and the mean absolute error. The order is that of "
        "--classes, or else numerical.",
    )
    hierarchy: Path | None = _ranking(
        None, as_path, "PATH",
        "Read a class hierarchy from a table with the columns child and parent, and add hierarchical metrics.",
    )
    confidence: float = _ranking(
        0.95, as_confidence, "LEVEL",
        "Set the level of the confidence intervals and significance tests. [default: 0.95]",
    )
    ece_bins: int = _ranking(
        15, as_count(1000), "N",
        "Use this many bins for the expected calibration error (ECE). [default: 15]",
    )

    threshold: tuple[str, ...] = _deciding(
        (), as_threshold, "T",
        "Set the decision threshold of a binary or multi-label task. Give a number (or one per label), or a rule: "
        'max-f1, min-cost, "recall>=0.9", "precision>=0.9", "specificity>=0.99" or "fpr<=0.01". A rule is tuned on '
        "the validation split, or by cross-fitting if there is none. To predict at most 500 items as positive (a "
        "capacity), give top:500. top:1% sets a percentage, and top:500/day allows 500 for each value of the "
        "column day. To combine a rule with a capacity, repeat the flag.",
        repeats=True,
    )
    cost: str | None = _deciding(
        None, as_cost, "fp=A,fn=B|PATH",
        "Set the costs of a false positive (fp) and a false negative (fn), and optionally of tp and tn. Each cost is "
        "a number or a column name. Alternatively, give a file with a cost matrix that has one row per true class.",
    )
    prevalence: float | None = _deciding(
        None, as_share, "SHARE",
        "Reweight a binary test set so that this share of the items is positive, as in 2%.",
    )

    show: tuple[str, ...] = _debugging(
        (), as_texts, "COLUMN",
        "Show this column's text, number or image beside each item that the report lists. A .txt file with one line "
        "per item also works.",
        repeats=True,
    )
    images: Path | None = _debugging(
        None, as_path, "PATH",
        "Show the items' images. Give a folder whose file names are the item ids, or an .npy array in the order of "
        "the true labels.",
    )
    slice: tuple[str, ...] = _debugging(
        (), as_texts, "COLUMN",
        "Report the metrics for each subgroup (slice) of a column. age:50,65 divides a numeric column at those "
        "values, and site,sex combines two columns.",
        repeats=True,
    )
    find_slices: bool = _debugging(
        False, as_switch, "",
        "Search the unused columns for subgroups on which a model is weak. With --baseline, search for subgroups "
        "that got worse.",
    )

    baseline: str | None = _gating(
        None, as_text, "NAME",
        "Compare the other models with this model, and report what changed.",
    )
    require: tuple[str, ...] = _gating(
        (), as_texts, "RULE",
        'Exit with code 3 unless every model except the baseline meets this rule. Examples are "accuracy>=0.9", '
        '"accuracy>=baseline-0.01", "recall[*]>=0.8" (for every class) and "accuracy@site>=0.8" (for every value of '
        "the column site).",
        repeats=True,
    )
    fail_on: tuple[str, ...] = _gating(
        (), as_commas, "CODE",
        "Exit with code 3 if the report has this warning or note, such as split-overlap. The manual's page on "
        "findings lists them.",
        repeats=True,
    )
    gate: str = _gating(
        "value", as_choice("value", "strict", "lenient"), "MODE",
        'Choose how --require treats uncertainty. "value" checks the measured value. "strict" passes only if a rule '
        'is met with statistical significance. "lenient" fails only if a rule is missed with statistical '
        "significance. [default: value]",
    )
    ledger: Path | None = _gating(
        None, as_path, "PATH",
        "Append the results to this history file (the ledger), so that reportgen can warn when a test set is reused "
        "many times.",
    )
    label: str | None = _gating(
        None, as_text, "TEXT",
        "Label these results in the ledger, for example with a commit hash. With two or more labels, the report "
        "charts the trend.",
    )

    split: str | None = _auditing(
        None, as_text, "NAME",
        "Rank the models on this split. [default: test]",
    )
    history: Pairs = _auditing(
        (), as_pairs, "NAME=PATH",
        "Read the training log of the model NAME, draw its learning curves, and check for overfitting.",
        repeats=True,
    )

    title: str | None = _styling(
        None, as_text, "TEXT",
        "Set the title of the report.",
    )
    test_set: str | None = _styling(
        None, as_text, "NAME",
        "Set the name that the report uses for the test set.",
    )
    about: Path | None = _styling(
        None, as_path, "PATH",
        "Show this Markdown file, which describes your study, below the opening summary.",
    )
    item_noun: tuple[str, str] = _styling(
        ("item", "items"), as_noun, "NOUN[,PLURAL]",
        'Replace the word "item" in the report, as in patient or person,people.',
    )
    sections: tuple[str, ...] = _styling(
        (), as_commas, "a,b,c",
        "Include only these sections, in this order, as in leaderboard,confusion.",
    )
    order: str = _styling(
        "rank", as_choice("rank", "given"), "ORDER",
        'List the models best first ("rank") or in the order of the arguments ("given"). [default: rank]',
    )
    paper: str = _styling(
        "a4", as_choice("a4", "letter"), "SIZE",
        "Set the page size of the PDF: a4 or letter. [default: a4]",
    )
    anonymous: bool = _styling(
        False, as_switch, "",
        "Leave file paths, item ids and the command out of the report, for blind review.",
    )

    jobs: int = _running(
        min(os.cpu_count() or 1, 8), as_count(1024), "N",
        "Use this many threads. [default: one per core, at most 8]",
    )
    scheduler: str | None = _running(
        None, as_text, "ADDRESS",
        "Process large score matrices on the Dask cluster at this address. Every worker must see the files at the "
        "same paths.",
    )
    quiet: bool = _running(
        False, as_switch, "",
        "Print only warnings, errors and failed rules.",
    )

    facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, metadata={"convert": as_facts})
    datasets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, metadata={"convert": _as_datasets})
# fmt: on

    def for_reading(self) -> ReadOptions:
        """Return the options that reading depends on."""
        shared = asdict(ReadOptions()).keys() & {option.name for option in fields(self)}
        return ReadOptions(**{name: getattr(self, name) for name in shared})


FLAGS = {option.name: option.metadata for option in fields(Options) if "help" in option.metadata}


def make_options(values: Mapping[str, Any]) -> Options:
    """Convert and check the options' values. None means that an option was not given."""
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
    """Raise an error if a key is not the name of an option."""
    known = ["results", *(option.name.replace("_", "-") for option in fields(Options))]
    for name in keys:
        if name.replace("_", "-") not in known:
            raise InputError(f"{where}: there is no option {name!r}. {suggestion(name, known)}")
