"""The figures as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from benchmarks.coverage.figures import Figure

COLUMNS = ("Coverage", "Coverage of a difference", "Widest", "False alarms")


def table(title: str, rows: Mapping[str, Sequence[Figure]]) -> Iterator[str]:
    """Shares are in percent: the mean of a row's figures, with the worst in brackets."""
    yield _line(title, *COLUMNS)
    yield "|---|" + "---:|" * len(COLUMNS)
    for name, figures in rows.items():
        own = [figure for figure in figures if figure.model == "model"]
        gaps = [figure for figure in figures if figure.model != "model"]
        coverages = (_shares([1 - misses for misses in _read(some, "misses")], min) for some in (own, gaps))
        yield _line(name, *coverages, _widest(figures), _shares(_read(gaps, "alarms"), max))


def family(figure: Figure) -> str:
    """Precision, recall and F1 share a row where they share a method."""
    if figure.label is not None or figure.key in ("precision", "recall", "specificity", "f1"):
        return "Rates of one class"
    prefix = figure.key.partition("_")[0]
    if prefix in ("macro", "micro", "weighted", "hierarchical"):
        return f"`{prefix}_*`"
    classes = "" if figure.key not in ("roc_auc", "average_precision", "brier") else ", many classes"
    return f"`{figure.key}`{'' if figure.case.world.task == 'binary' else classes}"


def _read(figures: Sequence[Figure], bar: str) -> list[float]:
    return [readings[bar][0] for figure in figures if bar in (readings := figure.readings())]


def _shares(values: Sequence[float], worst: Callable[[Sequence[float]], float]) -> str:
    return f"{100 * np.mean(values):.1f} ({100 * worst(values):.1f})" if values else ""


def _widest(figures: Sequence[Figure]) -> str:
    """Of those that the bar holds for, and then, with a dagger, of those that it cannot."""
    held, excused = (_read([f for f in figures if f.must_be_wide == wide], "width") for wide in (False, True))
    return ", ".join(f"{max(widths):.2f}{mark}" for widths, mark in ((held, ""), (excused, "†")) if widths)


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
