"""Defines the entry points: `evaluate`, `cross_validate` and the command. Each scores a request and writes outputs."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal, Unpack

from reportgen import ledger
from reportgen.drafts import replacing
from reportgen.pipeline import explain as explain_reading
from reportgen.pipeline import score_datasets
from reportgen.python.arguments import default_name, prepared
from reportgen.python.cross_validation import check_before_fitting, fit_all, make_folds, out_of_fold, timings
from reportgen.python.keywords import Keywords, PathLike
from reportgen.python.messages import in_python_terms
from reportgen.python.saving import save
from reportgen.records import replace
from reportgen.request import Request, check_options, make_request
from reportgen.scorecard import Scorecard
from reportgen.wording import suggestion
from reportgen.workers import open_workers

__all__ = ["Scorecard", "cross_validate", "evaluate", "save"]


def evaluate(
    results: Any = None,
    *,
    X: Any = None,
    truth: Any = None,
    classes: PathLike | Sequence[Any] | Mapping[Any, Any] | None = None,
    column: Mapping[str, str | Sequence[str]] | Sequence[str] | None = None,
    explain: bool | None = None,
    task: Literal["auto", "binary", "multiclass", "multilabel", "exact-match", "spans"] | None = None,
    scores: Literal["auto", "probabilities", "logits", "raw"] | None = None,
    positive: str | int | bool | None = None,
    ignore_label: str | int | Sequence[str | int] | None = None,
    threshold: float | str | Sequence[float] | Sequence[str] | None = None,
    cost: PathLike | Mapping[str, float | str] | None = None,
    prevalence: float | str | None = None,
    ordinal: bool | None = None,
    top_k: int | str | Sequence[int] | None = None,
    ece_bins: int | None = None,
    confidence: float | None = None,
    rank_by: str | None = None,
    metrics: Sequence[str] | None = None,
    baseline: str | None = None,
    require: Sequence[str] | None = None,
    fail_on: Sequence[str] | None = None,
    gate: Literal["value", "strict", "lenient"] | None = None,
    slice: Sequence[str] | None = None,
    find_slices: bool | None = None,
    show: str | Sequence[str] | None = None,
    images: PathLike | None = None,
    split: str | None = None,
    intersect: bool | None = None,
    hierarchy: PathLike | None = None,
    history: Mapping[str, PathLike] | Sequence[str] | None = None,
    ledger: PathLike | None = None,
    label: str | None = None,
    title: str | None = None,
    test_set: str | None = None,
    about: PathLike | None = None,
    item_noun: str | Sequence[str] | None = None,
    sections: Sequence[str] | None = None,
    order: Literal["rank", "given"] | None = None,
    paper: Literal["a4", "letter"] | None = None,
    anonymous: bool | None = None,
    facts: Mapping[str, Mapping[str, str | float]] | None = None,
    datasets: Mapping[str, Mapping[str, Any]] | None = None,
    config: PathLike | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool | None = None,
    output: PathLike | Sequence[PathLike] | None = None,
    figures: PathLike | None = None,
    items: PathLike | None = None,
) -> Scorecard:
    """Score models on a test set, and compare them.

    Parameters
    ----------
    results : dict, or one of its values
        Maps each model's name, or ``NAME@SPLIT``, to a fitted estimator, a path, a data frame, a dict of columns, a
        Hugging Face ``PredictionOutput``, or its labels or scores as an array, a tensor or a list of batches.
    X : array-like or data frame, optional
        The items that estimators predict. `slice`, `show` and `column` may name a data frame's columns.
    truth : array-like or path, optional
        The true labels, unless the results hold them. A dict gives them by split.
    classes : list, dict or path, optional
        The class names by index.
    datasets : dict, optional
        For a report on several data sets: each one's ``results``, ``X``, ``truth`` and other options.
    output : path or list of paths, optional
        Where to write the report. Nothing is written by default.

    Other Parameters
    ----------------
    **others
        The command's flags, with ``_`` for ``-``. ``reportgen --help`` describes them. None leaves the default.

    Returns
    -------
    Scorecard

    Raises
    ------
    InputError
        If the input is invalid, or can be read in more than one way.

    Examples
    --------
    >>> import reportgen
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> card = reportgen.evaluate(GaussianNB().fit(X[::2], y[::2]), X=X[1::2], truth=y[1::2])
    >>> card.metrics()["accuracy"]
    0.96
    """
    given = dict(locals())
    with in_python_terms():
        return score(prepared(given))


def cross_validate(
    models: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    **options: Unpack[Keywords],
) -> Scorecard:
    """Compare scikit-learn classifiers by cross-validation, with the same folds for all.

    Parameters
    ----------
    models : dict or estimator
        Maps each model's name to an estimator. Clones are fitted, so the estimators are left unchanged.
    X, y : array-like or data frame
        The items and their true labels. `slice`, `show` and `column` may name the columns of a data frame `X`.
    cv : int, splitter or iterable of splits, default 5
        As in scikit-learn. A number gives stratified folds, which keep each of the `groups` together.
    groups : array-like, optional
        Each item's group, such as its patient.
    n_jobs : int, optional
        How many fits run in parallel. -1 uses every core.
    **options
        As for `evaluate`. ``quiet=True`` hides the progress bar.

    Returns
    -------
    Scorecard
        Its intervals and tests allow for the overlap of the training sets. The mean times to fit and to predict a
        fold are shown beside the metrics.

    Examples
    --------
    >>> import reportgen
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> card = reportgen.cross_validate({"bayes": GaussianNB(), "dummy": DummyClassifier()}, X, y)
    >>> card.table()["accuracy"].round(3).to_dict()
    {'bayes': 0.953, 'dummy': 0.333}
    """
    named = dict(models) if isinstance(models, Mapping) else {default_name(models): models}
    if not named or not all(hasattr(model, "fit") for model in named.values()):
        raise TypeError('models must be an estimator, or a dict of them such as {"forest": RandomForestClassifier()}.')
    for keyword in options.keys() - Keywords.__annotations__.keys():
        advice = "Use metrics= or rank_by=." if keyword == "scoring" else suggestion(keyword, Keywords.__annotations__)
        raise TypeError(f"cross_validate has no keyword {keyword!r}. {advice}")
    with in_python_terms():
        checked = check_options(options)  # Before the fits, which may take hours.
        folds = make_folds(X, y, cv, groups)
        check_before_fitting(named, folds, checked)
        with open_workers(1, None, show_progress=not checked.quiet) as workers:
            fits = fit_all(named, folds, n_jobs, workers)
        results, facts = {}, dict(checked.facts)
        for name, model_fits in fits.items():
            results[name] = replace(out_of_fold(model_fits, folds), keeps_all_features=checked.find_slices)
            facts[str(name)] = {**timings(model_fits), **facts.get(str(name), {})}
        return score({**options, "results": results, "facts": facts})


def score(given: Mapping[str, Any]) -> Scorecard:
    """Score results that are already paths, arrays or tables. Errors name the command's flags."""
    return _score(make_request(given, is_command=False))


def run_command(given: Mapping[str, Any]) -> Scorecard | None:
    """Run the command, and return its scorecard, or None under `--explain`."""
    request = make_request(given, is_command=True)
    if not request.options.explain:
        return _score(request)
    explain_reading(request)
    return None


def _score(request: Request) -> Scorecard:
    """Score the request, and write its outputs and ledger entries last, so that a failure changes neither."""
    options = request.options
    show_progress = request.command is not None and not options.quiet
    with open_workers(options.jobs, options.scheduler, show_progress=show_progress) as workers:
        scored = score_datasets(request, workers)
        scorecard = Scorecard(request, scored)
        contents = scorecard._contents(workers)
    with replacing(contents), ExitStack() as appended:
        for dataset in scored:
            if (path := dataset.options.ledger) and (reuse := dataset.result.audit.reuse) and reuse.new:
                appended.enter_context(ledger.appending(path, reuse.new))
    return scorecard
