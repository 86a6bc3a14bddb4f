"""The table of models by data sets, where each model gains and loses, and the diagram of their ranks."""

from collections.abc import Sequence
from statistics import fmean

from reportgen.content.blocks import Beside, Block, PageOnly, Section, View, Views
from reportgen.content.charts import estimates_chart
from reportgen.content.context import SuiteContext
from reportgen.content.figure_blocks import LEADERS, Figure, RankDiagram, Series
from reportgen.content.grid import grid_cell, letters, transposed_if_wide
from reportgen.content.table_blocks import Cell, Column, Row, Table
from reportgen.content.tables import (
    BASELINE,
    NO_VALUE,
    change_column,
    fact_columns,
    gap_cell,
    metric_column,
    model_cell,
    with_best,
)
from reportgen.content.text_blocks import Text
from reportgen.core.statistics.estimates import Estimate
from reportgen.core.summaries.overview import SuiteOverview, SuiteRank
from reportgen.records import replace
from reportgen.rounding import p_value
from reportgen.wording import counted, with_class

TIED = (
    "†: not significantly different from the best, after Holm's correction. For “Mean rank”, † comes from a test "
    "of whether the models would differ on new data sets. Elsewhere, the test is whether they would differ on new "
    "items."
)
DRAWN = 14  # Data sets in the chart of gains.
NARROW = 66  # Letters.
LONG = 32  # Rows. A longer table would push the rank diagram off the first page.
BESIDE_MODELS = 12  # With more, the rank diagram needs the whole width.

Part = tuple[Column, Sequence[Cell], float | None]  # A column, the models' cells, and the majority baseline's value.


def section(context: SuiteContext) -> Section:
    views = [View(_view(context, overview), overview.metric.title) for overview in context.result.overviews]
    return Section("Overview", [Views("tab", views, "Metric" * (len(views) > 1))])


def _view(context: SuiteContext, overview: SuiteOverview) -> list[Block]:
    """Lay out one metric's table, chart of gains and rank diagram.

    A narrow table has the figures beside it, so that all is on the first screen.
    """
    main = table(context, overview)
    blocks: list[Block] = [main, PageOnly([Text("Click a cell to open the report for its data set.", "note")])]
    if len(overview.complete) < 2 or len(context.datasets) < 2:
        return blocks
    gains, ranks = _gains(context, overview), _ranks(context, overview)
    if letters(main) <= NARROW and len(main.rows) <= DRAWN + 2:
        return [Beside([[*blocks, ranks], [gains]], [0.55, 0.45])]
    is_few = len(overview.complete) <= BESIDE_MODELS
    if len(main.rows) > LONG:
        return [ranks, *blocks, gains]
    return [*blocks, Beside([[gains], [ranks]], [0.5, 0.5])] if is_few else [*blocks, ranks, gains]


def table(context: SuiteContext, overview: SuiteOverview) -> Table:
    metric, models = overview.metric, context.in_order(overview.models)
    parts = [_of_dataset(context, overview, name, models) for name in context.datasets]
    floors = [floor for _, _, floor in parts]
    means = with_best([grid_cell(context, metric, model.mean) for model in models], metric)
    means = _with_ties(means, [model.tied_with_best for model in models])
    column = Column("Mean", hint="The unweighted mean over the data sets.", unit=metric.unit * overview.is_mixed)
    parts.append((column, means, None if None in floors else fmean(floor or 0 for floor in floors)))
    if all(result.test_set.has_questions for result in context.result.datasets.values()):
        parts += _pooled(context, overview, models)
    if context.baseline:
        parts.append((change_column(context), [_change(context, overview, model) for model in models], None))
    if len(models) > 1:
        column = Column("Mean rank", hint="Among the models that have every data set. 1 is best.")
        parts.append((column, _mean_ranks(overview, models), None))
    parts += [(column, cells, None) for column, cells in fact_columns(context, [model.name for model in models])]
    names = [context.names[model.name] for model in models]
    rows = [Row([model_cell(name), *(cells[index] for _, cells, _ in parts)], name) for index, name in enumerate(names)]
    if any(floor is not None for floor in floors):
        units = [*overview.metrics.values(), *[metric] * (len(parts) - len(floors))]
        below = [
            Cell() if v is None else grid_cell(context, m, Estimate(v))
            for (_, _, v), m in zip(parts, units, strict=True)
        ]
        rows.append(Row([Cell("Majority baseline"), *below], is_reference=True))
    columns = [Column("Model", "name"), *(column for column, _, _ in parts)]
    has_ties = any(cell.is_tied for row in rows for cell in row.cells)
    marks = [TIED] if has_ties else []
    marks += ["–: no results."] if any(cell.value is None for cell in means) else []
    caption = _caption(context, overview)
    whole = Table(caption, columns, rows, shown=20, marks_best=len(models) > 1, legend=" ".join(marks))
    return transposed_if_wide(whole, "Data set", len(context.datasets))


def _pooled(context: SuiteContext, overview: SuiteOverview, models: Sequence[SuiteRank]) -> list[Part]:
    """Return the column for all questions together, since the data sets may be the subjects of one benchmark."""
    estimates = [Estimate(model.pooled, reason="the model lacks a data set") for model in models]
    cells = with_best([grid_cell(context, overview.metric, estimate) for estimate in estimates], overview.metric)
    column = Column("Pooled", hint="Computed on the items of all data sets together.")
    return [(column, cells, None)] if any(model.pooled is not None for model in models) else []


def _with_ties(cells: Sequence[Cell], are_close: Sequence[bool]) -> list[Cell]:
    """Mark the cells that are not significantly different from the best one, if there is a best."""
    has_best = any(cell.strong for cell in cells)
    return [
        cell._replace(is_tied=has_best and is_close and not cell.strong)
        for cell, is_close in zip(cells, are_close, strict=True)
    ]


def _mean_ranks(overview: SuiteOverview, models: Sequence[SuiteRank]) -> list[Cell]:
    cells = [NO_VALUE if m.mean_rank is None else Cell(f"{m.mean_rank:.2f}", m.mean_rank) for m in models]
    best = next((model.name for model in overview.by_mean_rank), "")
    comparisons = [overview.comparison(model.name, best) for model in models]
    are_close = [comparison is not None and not comparison.ranks_are_significant for comparison in comparisons]
    return _with_ties(with_best(cells, replace(overview.metric, higher_is_better=False)), are_close)


def _caption(context: SuiteContext, overview: SuiteOverview) -> str:
    what = "Each data set's own metric" if overview.is_mixed else metric_column(overview.metric).heading
    scores = [score for model in overview.models for score in model.scores.values()]
    runs = sorted({len(score.per_run) for score in scores if not score.per_fold} - {0})
    over_runs = f", as mean ± SD over {' to '.join(map(str, dict.fromkeys([runs[0], runs[-1]])))} runs" if runs else ""
    if any(score.per_fold for score in scores):
        over_runs += " or, in cross-validation, ± the SD over folds" if runs else ", ± the SD over folds"
    change = f" Change is the mean minus that of {context.baseline}, with its {context.confidence} CI." * bool(
        context.baseline
    )
    return (
        f"{what}, on {counted(len(context.datasets), 'data set')}{over_runs}."
        f"{' Lower is better.' * (overview.metric.sign < 0)}{change}"
    )


def _of_dataset(context: SuiteContext, overview: SuiteOverview, name: str, models: Sequence[SuiteRank]) -> Part:
    result, metric = context.result.datasets[name], overview.metrics[name]
    absent = Estimate(None, reason="the model has no results here")
    cells = with_best([grid_cell(context, metric, model.scores.get(name, absent)) for model in models], metric)
    best = {model.name for model, cell in zip(models, cells, strict=True) if cell.strong}
    close = {frozenset(pair) for pair, test in result.comparisons_on(metric).items() if not test.is_significant}
    cells = _with_ties(cells, [any({model.name, other} in close for other in best) for model in models])
    title, unit = context.datasets[name].short, metric.unit * overview.is_mixed
    if overview.is_mixed:
        title += f" ({metric.phrase})"
    elif metric.class_name != overview.metric.class_name:
        title = with_class(title, metric.class_name)
    column = Column(title, hint=f"{counted(result.test_set.items, 'item')}.", unit=unit, dataset=name)
    return column, cells, result.majority.metrics.get(metric.key) if result.majority else None


def _change(context: SuiteContext, overview: SuiteOverview, model: SuiteRank) -> Cell:
    assert context.baseline
    if model.name == context.baseline.whole:
        return BASELINE
    comparison = overview.comparison(model.name, context.baseline.whole)
    return gap_cell(context, overview.metric, comparison.difference if comparison else None)


def _gains(context: SuiteContext, overview: SuiteOverview) -> Figure:
    """Return a chart of each value minus the baseline's, or else minus the mean of the best models.

    The subtraction removes the difficulty of each data set.
    """
    metric, complete = overview.metric, overview.complete
    baseline = next((model for model in complete if context.names[model.name] == context.baseline), None)
    gains = {}
    for name in context.datasets:
        reference = fmean(model.scores[name].value or 0 for model in ([baseline] if baseline else complete[:LEADERS]))
        gains[name] = {m.name: (m.scores[name].value or 0) - reference for m in complete if m is not baseline}
    spreads = {name: max(map(abs, list(by_name.values())[:3])) for name, by_name in gains.items()}
    drawn = sorted(
        sorted(gains, key=lambda name: -spreads[name])[:DRAWN],
        key=lambda name: -metric.sign * next(iter(gains[name].values())),
    )
    by_model = {
        context.names[model]: [_gain(context, overview, name, model, gains[name][model]) for name in drawn]
        for model in gains[drawn[0]]
    }
    against = (
        str(context.baseline)
        if baseline
        else f"the mean of {f'the best {LEADERS}' if len(complete) > LEADERS else 'all'} models"
    )
    title = f"{metric.title} minus {against}"
    as_gap = replace(metric.renamed(title), limits=(-float("inf"), float("inf")))
    chart = estimates_chart(f"gains-{metric.key}", as_gap, [context.datasets[name].label for name in drawn], by_model)
    zero = Series([0, 0], [chart.y.low, chart.y.high])
    chart = replace(chart, x=replace(chart.x, unit="points" * metric.is_share), series=[*chart.series, zero])
    which = f", for the {DRAWN} data sets with the largest differences" * (len(drawn) < len(gains))
    return Figure(f"Each model's {metric.phrase} on each data set, minus {against}{which}.", [chart])


def _gain(context: SuiteContext, overview: SuiteOverview, dataset: str, model: str, gain: float) -> Estimate:
    """Return a gain, with the interval of the change from the baseline if there is one."""
    gap = context.result.datasets[dataset].model_results[model].change.get(overview.metrics[dataset].key)
    is_from_baseline = gap and abs(gap.value - gain) < 1e-9
    return Estimate(gain, gap.low, gap.high) if gap and is_from_baseline else Estimate(gain)


def _ranks(context: SuiteContext, overview: SuiteOverview) -> Figure:
    models, metric = overview.by_mean_rank, overview.metric
    names, ranks = [context.names[model.name] for model in models], [model.mean_rank or 0 for model in models]
    diagram = RankDiagram(f"ranks-{metric.key}", f"Mean rank by {metric.phrase}", names, ranks, overview.cliques())
    p = "" if overview.friedman_p is None else p_value(overview.friedman_p)
    friedman = f" The Friedman test of all models gives p {p if p.startswith('<') else f'= {p}'}." if p else ""
    caption = (
        "Mean rank over the data sets, where 1 is best. A bar joins models that do not differ significantly "
        f"(Wilcoxon test{' with Holm correction' * bool(p)}).{friedman}"
    )
    return Figure(caption, [diagram])
