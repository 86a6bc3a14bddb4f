"""Defines `Scorecard`, which holds a finished evaluation and writes it in any format."""

import dataclasses
import html
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from reportgen import export
from reportgen.console import say
from reportgen.content.blocks import Report
from reportgen.content.context import Context, Presentation, SuiteContext
from reportgen.content.pictures import picture_of
from reportgen.content.report import compose
from reportgen.content.suite import compose_suite
from reportgen.conversions import as_path
from reportgen.core.evaluation import Evaluation
from reportgen.core.suite import Suite, suite_of
from reportgen.core.workers import Workers
from reportgen.drafts import write_file
from reportgen.errors import InputError
from reportgen.formats import FORMATS, Output
from reportgen.options import Options
from reportgen.outputs import check_outputs, checked_contents
from reportgen.pipeline import ScoredDataset
from reportgen.python.frames import flat_metrics, frame_of
from reportgen.python.messages import in_python_terms, with_keywords
from reportgen.records import replace
from reportgen.render import figures, notebook, page, plotly_figure
from reportgen.request import Request, make_settings
from reportgen.wording import listed
from reportgen.workers.progress import is_in_notebook

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

FRAME_STYLE = "width:100%;height:720px;border:0"


class Scorecard:
    """The result of `evaluate` or `cross_validate`. A notebook displays its verdict and leaderboard.

    Examples
    --------
    >>> import reportgen
    >>> card = reportgen.evaluate({"a": [0, 1, 2, 2], "b": [0, 1, 1, 0]}, truth=[0, 1, 2, 0])
    >>> card.metrics("a")["accuracy"]
    0.75
    >>> list(card.table().index)
    ['a', 'b']
    """

    def __init__(self, request: Request, scored: Sequence[ScoredDataset]) -> None:
        self._options, self._scored = request.options, scored
        self._request = replace(request, datasets=())  # They may hold the user's arrays.
        self._result: Evaluation | Suite = scored[0].result
        if scored[0].name is not None:
            datasets = {str(dataset.name): dataset.result for dataset in scored}
            self._result = suite_of(datasets, make_settings(request.options), request.findings)

    @property
    def passed(self) -> bool:
        """Whether every rule in `require` and `fail_on` passed."""
        return self._result.passed

    def to_dict(self) -> dict[str, Any]:
        """Return every number, as the JSON file holds them."""
        return export.to_dict(self._result, self._options.facts)

    def table(self, name: str = "leaderboard", model: str | None = None) -> "pd.DataFrame":
        """Return a table of numbers as a pandas data frame.

        Parameters
        ----------
        name : {"leaderboard", "metrics", "classes", "confusion", "comparisons", "slices", "folds"}
            ``"metrics"`` has every metric, and ``"leaderboard"`` those of the report's first table.
        model : str, optional
            Keep only this model. ``"classes"`` and ``"confusion"`` are the best model's by default.

        Returns
        -------
        pandas.DataFrame
            A column for each metric's key, with its confidence interval in ``KEY_low`` and ``KEY_high``.
        """
        return frame_of(self.to_dict(), name, self._checked_model(model))

    def figure(self, name: str, model: str | None = None) -> "go.Figure":
        """Return one of the report's charts as a Plotly figure.

        Parameters
        ----------
        name : str
            ``"confusion"``, ``"precision-recall"``, ``"roc"``, ``"thresholds"``, ``"calibration"``, ``"top-k"`` or
            another chart of this report. The error for an unknown name lists them.
        model : str, optional
            Draw only this model. ``"confusion"`` is the best model's by default.

        Returns
        -------
        plotly.graph_objects.Figure
        """
        report = (
            self._composed(dataclasses.replace(self._options, sections=())) if self._options.sections else self._report
        )
        context = Context(self._result, Presentation()) if isinstance(self._result, Evaluation) else None
        return plotly_figure.render(picture_of(report, context, name, self._checked_model(model)))

    def metrics(self, model: str | None = None) -> dict[str, float]:
        """Return the metrics of a model, by default the best one, for ``mlflow.log_metrics`` or ``wandb.log``."""
        return flat_metrics(self.to_dict(), self._checked_model(model))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the report as ``.html``, ``.pdf``, ``.json``, ``.md``, ``.tex``, ``.bib``, ``.csv`` or ``.xml``."""
        with in_python_terms():
            path = as_path(Path(path))
            check_outputs([Options(output=(path,))], self._protected)
            write_file(path, self._content(path))

    def show(self) -> None:
        """Display the full interactive report: inline in a notebook, and otherwise in the web browser."""
        source = page.render(self._report)
        if is_in_notebook():  # A frame keeps the page's styles and scripts apart from the notebook's.
            frame = f'<iframe title="Scorecard" srcdoc="{html.escape(source)}" style="{FRAME_STYLE}"></iframe>'
            import_module("IPython.display").display({"text/html": frame, "text/plain": repr(self)}, raw=True)
            return
        with NamedTemporaryFile(prefix="scorecard-", suffix=".html", delete=False) as file:
            file.write(source.encode("utf-8", "replace"))
        if not import_module("webbrowser").open(Path(file.name).as_uri()):
            say(f"No web browser was found. The report is in {file.name}")

    def __repr__(self) -> str:
        return f"<Scorecard: {self._report.verdict.headline}>"

    def _repr_html_(self) -> str:
        return notebook.render(self._report, with_keywords)

    def _checked_model(self, model: str | None) -> str | None:
        names = [result.name for result in self._result.models]
        if model is not None and model not in names:
            raise InputError(f"There is no model {model!r}. Choose from {listed(names, 20, 'or')}.")
        return model

    @cached_property
    def _report(self) -> Report:
        return self._composed(self._options)

    def _composed(self, options: Options) -> Report:
        presentation = self._presentation(options)
        if isinstance(self._result, Evaluation):
            return compose(Context(self._result, presentation))
        parts = {str(dataset.name): self._presentation(dataset.options) for dataset in self._scored}
        return compose_suite(SuiteContext(self._result, presentation), parts)

    def _presentation(self, options: Options) -> Presentation:
        command = None if options.anonymous else self._request.command
        about = self._request.abouts[options.about] if options.about else ""
        title, keeps_given_order = options.title or options.test_set, options.order == "given"
        return Presentation(
            title, options.facts, command, keeps_given_order, options.sections, about, options.item_noun
        )

    @property
    def _protected(self) -> list[Path]:
        """Return the paths that no output may replace: the inputs and the ledgers."""
        return [*self._request.inputs, *(dataset.options.ledger for dataset in self._scored if dataset.options.ledger)]

    def _contents(self, workers: Workers) -> dict[Path, str | bytes]:
        return checked_contents(self._files(workers), self._protected)

    def _files(self, workers: Workers) -> Iterator[tuple[Path, str | bytes]]:
        """Yield every file that the options ask for, with those that a data set of a suite asks for itself."""
        paths, folder = list(dict.fromkeys(self._options.output)), self._options.figures
        yield from ((path, self._content(path)) for path in workers.track("Writing", paths, len(paths)))
        if folder:
            yield from ((folder / name, content) for name, content in figures.render(self._report).items())
        for path in dict.fromkeys(dataset.options.items for dataset in self._scored if dataset.options.items):
            reviews = {dataset.name: dataset.result.review for dataset in self._scored if dataset.options.items == path}
            tables = {name: review.every_item for name, review in reviews.items() if review.every_item}
            yield path, export.items_file(tables, path.suffix.lower(), self._result.settings.baseline)
        for dataset in self._scored:
            if dataset.name and (dataset.options.output or dataset.options.figures):
                options = dataclasses.replace(dataset.options, items=None)
                alone = Scorecard(
                    replace(self._request, options=options), [ScoredDataset(None, options, dataset.result)]
                )
                yield from alone._files(workers)

    def _content(self, path: Path) -> str | bytes:
        return FORMATS[path.suffix.lower()].write(Output(path, self._options, self._result, lambda: self._report))
