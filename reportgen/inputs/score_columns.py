"""Which columns hold scores, for which classes, and of what kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.core.scores import Kind, Matrix, Scores, Survey, Workers, survey
from reportgen.errors import InputError
from reportgen.inputs.cells import is_numeric, numbers
from reportgen.inputs.classes import Classes, unambiguous
from reportgen.inputs.labels import canonical
from reportgen.inputs.names import SCORE_WORDS, key
from reportgen.inputs.table import Table
from reportgen.wording import quoted

SLACK = 1e-3  # How far outside [0, 1] rounding may leave a probability.
SUM_SLACK = 0.01


@dataclass(frozen=True)
class ScoreColumns:
    columns: Sequence[str]
    matrix: Matrix
    labels: Sequence[str] | None  # The class that each is named after, if they are.
    kind: Kind = "raw"
    scale: float = 1.0
    assumed: bool = False  # Logits for no better reason than their negative values.
    are_flags: bool = False

    @property
    def width(self) -> int:
        return self.matrix.shape[1]


def class_columns(
    table: Table, names: Sequence[str], classes: Classes, any_affix: bool = False
) -> list[dict[str, str]]:
    """Groups of columns that are named after classes in the same way, each from column to label. Best first."""
    loose = unambiguous([key(name) for name in classes.names])
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for name in names:
        for prefix, label, suffix in _cuts(name, any_affix):
            k = classes.find(canonical(label), as_index=classes.declared and classes.find(canonical(label)) is None)
            if k is None and label[0].isalpha():
                k = loose.get(key(label))  # R writes `Iris.setosa` for `Iris-setosa`.
            if k is not None:
                groups.setdefault((prefix.casefold(), suffix.casefold()), {})[name] = k
    numeric = {name for name in {name for group in groups.values() for name in group} if _is_numeric(table, name)}
    groups = {
        affix: kept for affix, group in groups.items() if (kept := {n: k for n, k in group.items() if n in numeric})
    }
    most = max((len(set(group.values())) for group in groups.values()), default=0)
    found: dict[frozenset[str], dict[str, str]] = {}
    for (prefix, suffix), group in sorted(groups.items(), key=lambda pair: -len("".join(pair[0]))):
        if len(set(group.values())) == most and frozenset(group) not in found:
            found[frozenset(group)] = _completed(table, names, group, prefix, suffix, classes)
    return list(found.values())


def _cuts(name: str, any_affix: bool) -> Iterator[tuple[str, str, str]]:
    """The ways to read a name as a prefix, a label and a suffix."""
    yield "", name, ""
    for at in range(1, min(len(name), 80)):
        if any_affix or _is_affix(name[:at]):
            yield name[:at], name[at:], ""
        if (any_affix or _is_affix(name[-at:])) and not name[-at].isalnum():
            yield "", name[:-at], name[-at:]


def _is_affix(text: str) -> bool:
    return key(text) == "p" or bool(SCORE_WORDS.search(text.casefold()))


def _is_numeric(table: Table, name: str) -> bool:
    return isinstance(table.columns[name], int) or (table.is_flat(name) and is_numeric(table.series(name).head(1000)))


def _completed(
    table: Table, names: Sequence[str], group: dict[str, int], prefix: str, suffix: str, classes: Classes
) -> dict[str, str]:
    """Add the classes that have a column and no true item: they share the affix, or complete the sum to 1."""
    labels = {name: str(k) if classes.by_index else classes.names[k] for name, k in group.items()}
    others = [name for name in names if name not in group and _is_numeric(table, name)]
    others = [
        n
        for n in others
        if n.casefold().startswith(prefix) and n.casefold().endswith(suffix) and n[len(prefix + suffix) :]
    ]
    if others and (prefix == "p" or not prefix + suffix):  # Too weak a sign to go by: `price` starts with p.
        others = _completing(table, list(group), others)
    elif len(group) < min(2, len(classes)):
        others = others if len(others) > 1 else _completing(table, list(group), others)
    labels |= {name: canonical(name[len(prefix) : len(name) - len(suffix)]) for name in others}
    return {name: labels[name] for name in names if name in labels}


def _completing(table: Table, group: list[str], others: list[str]) -> list[str]:
    if not others:
        return []
    head = table.head(min(table.height, 1000))
    total, rest = head.matrix(group).read().sum(axis=1), head.matrix(others).read()
    for whole in (1, 100):
        fits = np.all((rest >= 0) & (rest <= whole * (1 + SUM_SLACK) - total[:, None]), axis=0)
        if np.abs(total + rest[:, fits].sum(axis=1) - whole).max() <= 2 * SUM_SLACK * whole:
            return [name for name, fit in zip(others, fits, strict=True) if fit]
    return []


def judged(scores: ScoreColumns, table: Table, asked: str, independent: bool, workers: Workers) -> ScoreColumns:
    """`independent` columns need not sum to 1: a lone one, or a multi-label task's."""
    found = checked_survey(scores, table, workers)
    in_unit = found.lowest >= -SLACK and found.highest <= 1 + SLACK
    scores = replace(scores, are_flags=in_unit and found.whole and asked == "auto")
    named_logits = any("logit" in name.lower() for name in scores.columns[:1])
    hinted = named_logits or (scores.columns[0] in table.unnamed and "logit" in Path(table.source).name.lower())
    if asked == "probabilities" and not in_unit:
        if found.lowest < 0 or found.highest > 100 + SLACK:
            raise InputError(
                f"{table.source}: {_range(found)}, so they are no probabilities. Try --scores logits or raw."
            )
        return replace(scores, kind="probabilities", scale=100)
    if asked != "auto":
        return replace(scores, kind=asked)  # type: ignore[arg-type]
    if in_unit and (not named_logits if independent else _sums_to(1, found)):
        return replace(scores, kind="probabilities")
    if not independent and found.lowest >= 0 and _sums_to(100, found):
        return replace(scores, kind="probabilities", scale=100)
    if named_logits or (hinted and not in_unit) or (found.lowest < -SLACK and scores.width > 1):
        return replace(scores, kind="logits", assumed=not hinted and not found.log_probabilities)
    if in_unit or scores.width == 1:
        return scores
    raise InputError(
        f"{table.source}: {_range(found)}, and their rows do not sum to 1 or 100. "
        "Say what they are with --scores logits or --scores raw."
    )


def checked_survey(scores: ScoreColumns, table: Table, workers: Workers) -> Survey:
    found = survey(Scores(scores.matrix, "raw"), workers)
    if found.bad_row is not None:
        row = scores.matrix.part(found.bad_row, found.bad_row + 1).read()[0].astype(float)
        at = int(np.argmax(np.isnan(row) | (row == np.inf)))
        name = scores.columns[at if scores.columns[1:] else 0]
        cell = table.series(name).slice(found.bad_row, 1) if table.is_flat(name) else None
        what = "infinite" if not np.isnan(row[at]) else "NaN or empty"
        if cell is not None and cell[0] is not None and numbers(cell)[0] is None and str(cell[0]).strip():
            what = f"{quoted([str(cell[0])])}, which is NaN (not a number)"
        column = "" if name in table.unnamed else f" in column {name!r}"
        raise InputError(f"{table.place(found.bad_row)}: a score{column} is {what}. Mend the score, or drop the row.")
    return found


def _sums_to(whole: int, found: Survey) -> bool:
    slack = max(SUM_SLACK * whole, min(found.rounding, 0.1 * whole)) + 1e-6
    return whole - slack <= found.lowest_sum and found.highest_sum <= whole + slack


def _range(found: Survey) -> str:
    return f"the scores run from {found.lowest:.4g} to {found.highest:.4g}"
