"""The review of individual items: suspected labels, slices with poor performance, and the items to list."""

from collections.abc import Sequence

from reportgen.core.findings import Finding
from reportgen.core.items.found_slices import SliceSearch, search_slices
from reportgen.core.items.listing import ChosenItems, EveryItem, choose_items, every_item
from reportgen.core.items.suspects import SuspectedLabel, ensemble_of, suspects_of, worth_reviewing
from reportgen.core.metrics import METRICS, Metric
from reportgen.core.model import Model
from reportgen.core.settings import Settings
from reportgen.core.study import Study
from reportgen.core.summaries.majority import Majority
from reportgen.core.summaries.model_result import ModelResult
from reportgen.records import Record


class ItemReview(Record):
    suspects: Sequence[SuspectedLabel]
    search: SliceSearch | None
    chosen: ChosenItems | None  # The items that the page lists.
    every_item: EveryItem | None

    @property
    def findings(self) -> Sequence[Finding]:
        return self.chosen.excerpts.findings if self.chosen else []


def review_items(
    study: Study,
    models: Sequence[Model],
    model_results: Sequence[ModelResult],
    majority: Majority | None,
    metrics: Sequence[Metric],
    settings: Settings,
) -> ItemReview:
    """Review the items. `models` must be sorted best first. A slice that is found is scored on `metrics`."""
    split, is_graded = study.splits[0], study.task.grades_items
    ensemble = ensemble_of(models, study.classes) if is_graded else None
    search = search_slices(models, split.features, metrics, settings) if split.features else None
    suspects = suspects_of(ensemble, split.identity) if ensemble else []
    best = max(model.value(METRICS["accuracy"]) or 0 for model in models)
    reviewed = worth_reviewing(suspects, best, (majority and majority.value(METRICS["accuracy"])) or 0)
    curves = {result.name: result.curves for result in model_results}
    chosen = choose_items(study, models, curves, reviewed, search, settings) if is_graded else None
    by_name = {model.name: model for model in models}
    as_given = [by_name[name] for name in study.models]
    return ItemReview(
        suspects, search, chosen, every_item(study, as_given, ensemble) if settings.lists_every_item else None
    )
