"""The context that every section receives: the evaluation, and the names of its models and classes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

from reportgen.abbreviation import abbreviations
from reportgen.content.blocks import Block, View, Views
from reportgen.content.number_formats import NumberFormats
from reportgen.content.text_blocks import Name, Text
from reportgen.core.evaluation import Evaluation
from reportgen.core.metrics import Metric
from reportgen.core.suite import Suite
from reportgen.core.summaries.leaderboard import ALL_PAIRS_MODELS
from reportgen.core.summaries.model_result import ModelResult
from reportgen.core.summaries.test_set import TestSet
from reportgen.records import Record, field
from reportgen.wording import counted, listed, reads_as_a_number, shortened, with_class

SHORT, LABEL = 40, 22  # Letters.
COLOURED_MODELS = 8
SUITE_PAIRS = 1_000  # Views of two models, over all the data sets.


def named(names: Sequence[str], ids: Iterable[int] | None = None) -> list[Name]:
    short, label = abbreviations(names, SHORT), abbreviations(names, LABEL)
    numbered = enumerate(names) if ids is None else zip(ids, names, strict=True)
    return [Name(number, name, short[name], label[name]) for number, name in numbered]


def superlative(metric: Metric) -> str:
    return "best" if metric.target is not None else "highest" if metric.higher_is_better else "lowest"


def capitalized(text: str) -> str:
    """Return a text with a capital first letter, and its other letters unchanged."""
    return text[:1].upper() + text[1:]


class Named(Protocol):
    @property
    def name(self) -> str: ...


M = TypeVar("M", bound=Named)


class Presentation(Record):
    """The options that affect how the report reads, but not its numbers."""

    title: str | None = None
    facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    command: str | None = None
    keeps_given_order: bool = False
    sections: Sequence[str] = ()
    about: str = ""  # In Markdown.
    item_noun: tuple[str, str] = ("item", "items")


class BaseContext(NumberFormats):
    """The names of the models and classes, which a test set's report and a suite's share."""

    presentation: Presentation

    @cached_property
    def classes(self) -> list[Name]:
        return []

    @cached_property
    def names(self) -> dict[str, Name]:
        """Return the models' names, best first.

        A few models keep their styles however they rank. With many, the styles follow the ranking, so that those of the
        best models differ.
        """
        ranked, given = [model.name for model in self.result.models], self.result.given_order
        ids = map(given.index, ranked) if len(ranked) <= COLOURED_MODELS else None
        return dict(zip(ranked, named(ranked, ids), strict=True))

    @property
    def baseline(self) -> Name | None:
        """Return the model that the others are compared with, if there are others."""
        return self.names.get(self.result.settings.baseline or "") if len(self.names) > 1 else None

    @cached_property
    def candidate(self) -> Name | None:
        """Return the best model other than the baseline, which the report is then about."""
        return next(name for name in self.names.values() if name != self.baseline) if self.baseline else None

    def in_order(self, models: Iterable[M]) -> list[M]:
        """Sort models into the order in which tables list them."""
        order = self.result.given_order if self.presentation.keeps_given_order else list(self.names)
        return sorted(models, key=lambda model: order.index(model.name))

    def shortened(self, name: str) -> str:
        """Return the short form of a model's or a class's name."""
        return next((long.short for long in self._long_names if long.whole == name), name)

    def label(self, name: str) -> str:
        """Return a label for use in a sentence, where a bare number would be read as a count."""
        return f"class {name}" if reads_as_a_number(name) else self.shortened(name) or "no label"

    def abbreviated(self, text: str) -> str:
        """Shorten the long names of models and classes in a text."""
        for name in self._long_names:
            text = text.replace(name.whole, name.short)
        return text

    @cached_property
    def _long_names(self) -> list[Name]:
        long = (name for name in (*self.names.values(), *self.classes) if name.short != name.whole)
        return sorted(long, key=lambda name: -len(name.whole))

    def not_better_clause(self, names: Sequence[Name]) -> str:
        """Return a clause that names the models that the leader is not significantly better than."""
        if len(names) == len(self.names) - 1 > 2:
            return "none of its differences from the other models is significant"
        others = listed(map(str, names), last="or") if len(names) < 3 else f"{len(names)} of the other models"
        return f"is not significantly better than {others}"


class SuiteContext(BaseContext):
    result: Suite

    @cached_property
    def items(self) -> int:
        return min(result.test_set.items for result in self.result.datasets.values())

    def values(self, metric: Metric) -> Iterable[float | None]:
        scored = (model.metrics for result in self.result.datasets.values() for model in result.models)
        return (metrics[metric.key].value for metrics in scored if metric.key in metrics)

    @cached_property
    def datasets(self) -> dict[str, Name]:
        return dict(zip(self.result.datasets, named(list(self.result.datasets)), strict=True))


class Context(BaseContext):
    result: Evaluation
    suite: SuiteContext | None = None

    @property
    def test_set(self) -> TestSet:
        return self.result.test_set

    @property
    def items(self) -> int:
        return self.test_set.items

    def values(self, metric: Metric) -> Iterable[float | None]:
        return (model.metrics[metric.key].value for model in self.result.models)

    @cached_property
    def names(self) -> dict[str, Name]:
        """Return the models' names. Within a suite, a model has the same style on every data set."""
        return (
            {model.name: self.suite.names[model.name] for model in self.result.models} if self.suite else super().names
        )

    @property
    def model_results(self) -> dict[str, ModelResult]:
        return self.result.model_results

    @cached_property
    def listed_models(self) -> set[str]:
        """Return the models whose predictions for single items are stored in the page."""
        return (
            {answers.model for answers in self.result.review.chosen.table.answers}
            if self.result.review.chosen
            else set()
        )

    @property
    def has_every_pair(self) -> bool:
        """Return whether the page has room for a view of each pair of models."""
        models = len(self.names)
        return models <= ALL_PAIRS_MODELS and math.comb(models, 2) * self.result.settings.suite_size <= SUITE_PAIRS

    @property
    def leader(self) -> ModelResult:
        return self.result.models[0]

    @cached_property
    def models(self) -> list[ModelResult]:
        """Return the models in the order that sections use: the candidate, the baseline, and then the best first."""
        first = [name.whole for name in (self.candidate, self.baseline) if name]
        return [*(self.model_results[name] for name in first), *(m for m in self.result.models if m.name not in first)]

    def name(self, model: ModelResult) -> Name:
        return self.names[model.name]

    @cached_property
    def classes(self) -> list[Name]:
        """Return the classes' names. Classes that share a name are distinguished by their index."""
        counts = Counter(self.test_set.classes)
        return named([name if counts[name] == 1 else f"{name} ({k})" for k, name in enumerate(self.test_set.classes)])

    def class_in_sentence(self, k: int) -> str:
        """Return a class's name for a sentence, where a bare number would be read as a count."""
        name = self.classes[k].short
        return f"{self.class_noun} {name}" if reads_as_a_number(name) else name

    def class_phrase(self, k: int) -> str:
        """Return a class's name after its noun, such as "class malignant"."""
        return f"{self.class_noun} {self.classes[k]}"

    def of_positive(self, label: str) -> str:
        """Return the label of a figure that depends on the positive class, with that class if it was assumed."""
        return with_class(label, self.test_set.assumed_positive)

    @cached_property
    def smallest_class(self) -> int:
        """Return the size of the smallest class, which sets the digits of every class's rates so that they line up."""
        sizes = self.test_set.class_items
        return int(sizes.min(where=sizes > 0, initial=self.test_set.items))

    @property
    def run_noun(self) -> str:
        return "repeat" if self.test_set.cross_validation else "run"

    @property
    def row_noun(self) -> str:
        """Return the noun for a count that ignores weights. With weights, a count of "items" is a sum of weights."""
        noun = self.test_set.task.item_noun
        return "row" if self.test_set.is_weighted and noun == "item" else noun

    @property
    def synonyms(self) -> str:
        """Return a sentence that relates precision and recall to the clinical names that the user gave them."""
        names = {metric.name for metric in self.result.metrics}
        return "Precision is the same as PPV, and recall is the same as sensitivity." * bool(
            names & {"PPV", "Sensitivity"}
        )

    @property
    def class_noun(self) -> str:
        return self.test_set.task.class_nouns[0]

    def count_classes(self, count: int) -> str:
        return counted(count, *self.test_set.task.class_nouns)

    @property
    def weighted(self) -> str:
        """Return a phrase that says how the rows are weighted, or "" if they are not."""
        column, prevalence = self.test_set.metadata.weight_column, self.test_set.metadata.prevalence
        ways = [
            column and f"by the column “{shortened(column, 40)}”",
            prevalence and f"to a prevalence of {100 * prevalence:g}%",
        ]
        return f"weighted {' and '.join(way for way in ways if isinstance(way, str))}" if any(ways) else ""

    def asks_for(self, key: str) -> bool:
        return any(metric.key == key for metric in self.result.settings.asked)

    def by_model(
        self,
        models: Iterable[ModelResult],
        view: Callable[[ModelResult], Sequence[Block]],
        otherwise: str = "",
        label: str = "",
    ) -> Views:
        """Return a view for each of some models. The page shows the view of the model that the reader selects."""
        offered = {model.name for model in models}
        views = [View(view(m), self.name(m).short, [self.name(m)]) for m in self.models if m.name in offered]
        return Views("model", views, label, otherwise)

    def lead(self, models: Iterable[ModelResult], sentence: Callable[[ModelResult], str], otherwise: str = "") -> Views:
        """Return a section's opening sentence, with a version for each model that the reader can select."""
        return self.by_model(models, lambda model: [Text(sentence(model))], otherwise)

    def left_out(self, shown: Iterable[ModelResult], why: str) -> list[Block]:
        """Return a note on the models that are not among those shown."""
        kept = {model.name for model in shown}
        names = [name for whole, name in self.names.items() if whole not in kept]
        return [Text(f"Not shown: {listed(map(str, names), 3)}. {why}", "note", names)] if names else []

    def about_runs(self, models: Sequence[ModelResult], remark: str) -> list[Block]:
        """Return a note on those of some models that have several runs. In `remark`, {run} stands for the noun."""
        names, remark = [self.name(model) for model in models if model.runs > 1], remark.format(run=self.run_noun)
        text = capitalized(remark) if len(names) == len(models) else f"For {listed(map(str, names), 3)}, {remark}"
        return [Text(f"{text}.", "note", names)] if names else []
