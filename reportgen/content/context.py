"""What every section is given, and the cells and charts that several of them use."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from reportgen.content.blocks import LEADERS, Axis, Block, Cell, Chart, Column, Dots, Figure, Span, Text
from reportgen.content.numbers import TWO_DECIMALS_FROM, axis_over, fixed, named_axis, percent
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import Metric
from reportgen.core.statistics.differences import Difference
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.standing import Standing
from reportgen.wording import counted, listed

DOTTED_MODELS = 30


@dataclass(frozen=True)
class Context:
    result: Evaluation
    title: str | None
    facts: Mapping[str, Mapping[str, Any]]
    command: str | None

    @property
    def leader(self) -> Standing:
        return self.result.models[0]

    @property
    def level(self) -> str:
        return f"{100 * self.result.settings.confidence:g}%"

    @property
    def class_count(self) -> str:
        kinds = ("label", "labels") if self.result.task == "multilabel" else ("class", "classes")
        return counted(len(self.result.classes), *kinds)

    @cached_property
    def classes(self) -> list[str]:
        """Classes that share a name are told apart by their index."""
        counts = Counter(self.result.classes)
        return [name if counts[name] == 1 else f"{name} ({k})" for k, name in enumerate(self.result.classes)]

    @cached_property
    def index(self) -> dict[str, int]:
        return {model.name: at for at, model in enumerate(self.result.models)}

    def number(self, metric: Metric, value: float, items: int | None = None) -> str:
        """`items` is how many the value rests on, if not the whole test set."""
        items = self.result.items if items is None else items
        if metric.is_share:
            return percent(value, items)
        return fixed(round(value, 12), 4 if items >= TWO_DECIMALS_FROM else 3, (0, 1))

    def amount(self, metric: Metric, value: float) -> str:
        """For a sentence."""
        return self.number(metric, value) + "%" * metric.is_share

    def gap(self, metric: Metric, value: float) -> str:
        return ("+" if value > 1e-12 else "") + self.number(metric, value if abs(value) > 1e-12 else 0)

    def points(self, metric: Metric, value: float) -> str:
        """The size of a gap, for a sentence."""
        return self.number(metric, abs(value)) + " points" * metric.is_share

    def captioned(self, metric: Metric) -> str:
        return metric.title + " (%)" * metric.is_share

    def column(self, metric: Metric) -> Column:
        direction = "" if metric.higher_is_better else " Lower is better."
        return Column(metric.title + ", %" * metric.is_share, hint=metric.meaning + direction)

    def axis(self, metric: Metric, estimates: Sequence[Estimate], title: str | None = None) -> Axis:
        ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None] or [0, 1]
        name = self.column(metric).title if title is None else title
        return axis_over(name, min(ends), max(ends), 100 if metric.is_share else 1, metric.limits)

    def cell(self, metric: Metric, estimate: Estimate, items: int | None = None) -> Cell:
        if estimate.value is None:
            return Cell("–", hint=f"Undefined: {estimate.reason}.")
        value = self.number(metric, estimate.value, items)
        if estimate.low is None or estimate.high is None:
            return Cell(value, hint=f"No interval: {estimate.reason}.")
        low, high = self.number(metric, estimate.low, items), self.number(metric, estimate.high, items)
        return Cell(value, f"{low}{' to ' if estimate.low < 0 else '–'}{high}")

    def own_cell(self, metric: Metric, model: Standing) -> Cell:
        """A model's cell on the headline split: the best is strong, and ECE stands beside its noise floor."""
        estimate = model.metrics[metric.key]
        is_best = estimate.value is not None and estimate.value == self._best.get(metric.key)
        if metric.key == "ece" and model.noise_floor is not None:
            return self.cell(metric, estimate)._replace(interval=f"noise {self.number(metric, model.noise_floor)}")
        return self.cell(metric, estimate)._replace(strong=is_best)

    @cached_property
    def _best(self) -> dict[str, float]:
        values = {
            m: [v for model in self.result.models if (v := model.metrics[m.key].value) is not None]
            for m in self.result.metrics
        }
        return {m.key: (max if m.higher_is_better else min)(own) for m, own in values.items() if own[1:]}

    def gap_cell(self, metric: Metric, gap: Difference | None) -> Cell:
        if gap is None:
            return Cell("–")
        return Cell(self.gap(metric, gap.value), f"{self.gap(metric, gap.low)} to {self.gap(metric, gap.high)}")

    def name_cell(self, name: str, aside: str = "") -> Cell:
        return Cell(name, aside=aside, strong=True, model=self.index[name])

    def dot_chart(
        self, name: str, metric: Metric, rows: list[str], by_model: Mapping[str, Sequence[Estimate]], title: str = ""
    ) -> Chart:
        """A row for each category, and in it a dot with its interval for each model that is drawn."""
        marks, leaders = [], min(len(by_model), LEADERS if len(rows) < 8 else 3)
        for at, (model, estimates) in enumerate(list(by_model.items())[:DOTTED_MODELS]):
            shift = (at - (leaders - 1) / 2) * min(0.26, 0.75 / leaders) if at < leaders else 0
            known = [(row, e.value, e) for row, e in enumerate(estimates) if e.value is not None]
            spans = [(value if e.low is None else e.low, value if e.high is None else e.high) for _, value, e in known]
            x, y = [value for _, value, _ in known], [row + shift for row, _, _ in known]
            marks.append(Dots(x, y, self.index[model], spans, [rows[row] for row, _, _ in known]))
        drawn = [estimate for estimates in list(by_model.values())[:leaders] for estimate in estimates]
        return Chart(name, title or metric.title, self.axis(metric, drawn), named_axis(rows), marks, leaders)

    def spoken(self, k: int) -> str:
        """A class inside a sentence, where a bare number would pass for a count."""
        return f"class {self.classes[k]}" if self.classes[k].lstrip("-").isdigit() else self.classes[k]

    def gaps_note(self, metrics: Sequence[Metric]) -> str:
        """Why values or intervals are missing, with each reason once."""
        found: dict[tuple[str, str], tuple[dict[str, None], dict[str, None]]] = {}
        for metric, model in product(metrics, self.result.models):
            if (estimate := model.metrics[metric.key]).reason:
                kind = "No value" if estimate.value is None else "No interval"
                phrases, names = found.setdefault((kind, estimate.reason), ({}, {}))
                phrases[metric.phrase] = names[model.name] = None
        sentences = []
        for (kind, reason), (phrases, names) in found.items():
            whose = f" of {listed(names, 3)}" if len(names) < len(self.result.models) else ""
            sentences.append(f"{kind} for {listed(phrases, 4)}{whose}: {reason}.")
        return " ".join(sentences)


def figure_of(caption: str, *charts: Chart) -> Figure:
    """Its legend names the models that the first chart opens on."""
    models = dict.fromkeys(mark.model for mark in charts[0].marks if mark.model is not None)
    return Figure(caption, charts, list(models)[: charts[0].leaders])


def notes(*texts: str) -> list[Block]:
    return [Text(text, "note") for text in texts if text]


def span_cell(estimate: Estimate, model: int) -> Cell:
    return (
        Cell() if estimate.value is None else Cell(span=Span(estimate.value, estimate.low, estimate.high), model=model)
    )


def lacking(context: Context, has: Sequence[Standing], advice: str) -> str:
    """One sentence on the models that a chart leaves out."""
    names = [model.name for model in context.result.models if all(model is not other for other in has)]
    return f"Not shown: {listed(names)}. {advice}" if names else ""


def first_run_note(models: Sequence[Standing], what: str) -> str:
    return f"For a model with several runs, {what} its first run's." if any(model.runs > 1 for model in models) else ""
