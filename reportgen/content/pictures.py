"""Finding one of a report's charts by its name, for all models or for one."""

from collections.abc import Iterator, Sequence

from reportgen.content.blocks import Report, walk
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Chart, Figure, Picture, Stack, is_confusion_matrix
from reportgen.content.sections.confusion import heatmap_of
from reportgen.errors import InputError
from reportgen.records import replace
from reportgen.wording import listed

PUBLIC_NAMES = {"threshold": "thresholds"}


def picture_of(report: Report, context: Context | None, name: str, model: str | None) -> Picture:
    """Return a picture of the report. A confusion matrix is the model's, or else the best model's."""
    pictures = dict(reversed(list(_named(report))))
    if context and (matrix := heatmap_of(context, model)):
        pictures["confusion"] = matrix
    if name not in pictures:
        names = listed(map(repr, sorted(pictures)), 40, "or")
        raise InputError(f"These results have no figure {name!r}. " + f"Choose from {names}." * bool(pictures))
    picture = pictures[name]
    if model is None or not isinstance(picture, Chart | Stack):
        return picture
    charts = [_only(chart, model) for chart in (picture.charts if isinstance(picture, Stack) else [picture])]
    if not any(series.model for chart in charts for series in chart.series):
        raise InputError(f"The figure {name!r} has nothing to show for {model}.")
    return replace(picture, charts=charts) if isinstance(picture, Stack) else charts[0]


def _named(report: Report) -> Iterator[tuple[str, Picture]]:
    for block in walk([block for section in report.sections for block in section.blocks]):
        pictures: Sequence[Picture] = block.pictures if isinstance(block, Figure) else ()
        kept = (picture for picture in pictures if not is_confusion_matrix(picture))
        yield from ((PUBLIC_NAMES.get(picture.name, picture.name), picture) for picture in kept)


def _only(chart: Chart, model: str) -> Chart:
    return replace(
        chart, series=[series for series in chart.series if series.model is None or series.model.whole == model]
    )
