"""The calibration of the predicted class, or of the probabilities of one class."""

from collections.abc import Mapping, Sequence

from reportgen.content.blocks import Beside, Block, Section, View, Views
from reportgen.content.charts import share_axis
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Chart, Figure, Series
from reportgen.content.sections import risk_calibration
from reportgen.content.sections.thresholds import hardest_first
from reportgen.content.table_blocks import Cell, Column, Table
from reportgen.content.tables import CALIBRATED_ECE, model_table, share_cell
from reportgen.core.metrics import METRICS
from reportgen.core.outcomes.calibration import Reliability
from reportgen.core.summaries.model_result import CALIBRATED_CLASSES, CALIBRATION_CURVES, ModelResult
from reportgen.records import replace
from reportgen.rounding import percent
from reportgen.wording import counted

WHY = "Calibration needs probabilities, or a confidence."
POINT_ITEMS = 10  # A point of fewer items says little, and would zigzag across the chart.
Curves = Mapping[str, Reliability]  # By model.


def section(context: Context) -> Section | None:
    views = []
    if binary := [model for model in context.models if model.risks]:
        return Section("Calibration", risk_calibration.blocks(context, binary, _remarks(context, binary)))
    if overall := {model.name: model.reliability for model in context.models if model.reliability}:
        views.append(View(_view(context, overall, None, _scores(context, overall)), "Predicted class"))
    by_class = [model for model in context.models if model.class_reliabilities]
    # With no answer to judge, the section opens on the class that the thresholds do.
    opening = hardest_first(by_class[0])[:1] if by_class and not overall else []
    for name in sorted(context.classes, key=lambda name: name.id not in opening) if by_class else []:
        curves = {model.name: model.class_reliabilities[name.id] for model in by_class}
        blocks = _view(context, curves, name.id, _means(context, curves, name.id))
        views.append(View(blocks, name.short, class_id=name.id))
    if not views:
        return None
    otherwise = ""
    if not by_class and any(model.are_probabilities for model in context.models):
        otherwise = (
            "This section shows all classes together. Calibration by class is available only for up to "
            f"{CALIBRATED_CLASSES} classes and {CALIBRATION_CURVES:,} curves (one for each class and model)."
        )
    return Section("Calibration", [Views("class", views, context.class_noun.capitalize(), otherwise)])


def _view(context: Context, curves: Curves, k: int | None, table: Table) -> list[Block]:
    """Return the blocks for the probabilities of class `k`, or for those of the predicted class if `k` is None."""
    models = [context.model_results[name] for name in curves]
    lead = context.lead(models, lambda m: _lead(context, m, curves[m.name], k), "This model gives no probabilities.")
    return [Beside([[lead, table, *_remarks(context, models)], [_figure(context, curves, k)]], [0.52, 0.48])]


def _remarks(context: Context, models: Sequence[ModelResult]) -> list[Block]:
    runs = context.about_runs(models, "the chart and the mean predicted probability use only the first {run}")
    return [*context.left_out(models, WHY), *runs]


def _lead(context: Context, model: ModelResult, curve: Reliability, k: int | None) -> str:
    """Return the opening sentence, which names the kind of miscalibration that most of the ECE comes from."""
    name, about = context.name(model), "" if k is None else f" for {context.class_in_sentence(k)}"
    stated, observed, ece, noise = (
        percent(share, context.test_set.items)
        for share in (curve.mean_predicted, curve.mean_observed, curve.ece, curve.noise_floor)
    )
    size = f"The ECE is {ece}%, and a perfectly calibrated model would show about {noise}%"
    shift = curve.mean_predicted - curve.mean_observed
    stretch = 0 if k is None else curve.excess(curve.predicted_prob > 0.5) - curve.excess(curve.predicted_prob <= 0.5)
    if not curve.is_beyond_noise:
        return f"{name} shows no significant miscalibration{about}. {size}."
    if max(abs(shift), abs(stretch)) <= curve.ece / 2:
        return f"{name} is overconfident in some ranges and underconfident in others{about}. {size}."
    if k is None:
        state = "overconfident" if shift > 0 else "underconfident"
        return f"{name} is {state}: its mean confidence is {stated}%, and its accuracy is {observed}%."
    if abs(shift) > curve.ece / 2:
        verb = "overestimates" if shift > 0 else "underestimates"
        class_name = context.class_in_sentence(k)
        return f"{name} {verb} the probability of {class_name}: {stated}% predicted, {observed}% observed."
    if stretch > 0:
        return f"{name} is overconfident{about}: its probabilities are too close to 0 and 100%."
    return f"{name} is underconfident{about}: its probabilities are too close to 50%."


def _note(context: Context) -> str:
    return f"ECE is the expected calibration error, over {context.result.settings.ece_bins} bins. {CALIBRATED_ECE}"


def _scores(context: Context, curves: Curves) -> Table:
    models = [context.model_results[name] for name in curves]
    keys = [key for key in ("ece", "brier", "log_loss") if any(m.metrics[key].value is not None for m in models)]
    caption = "The quality of the probabilities. Lower is better."
    return model_table(context, caption, models, metrics=[METRICS[key] for key in keys], note=_note(context))


def _means(context: Context, curves: Curves, k: int) -> Table:
    def cells(model: ModelResult) -> list[Cell]:
        curve = curves[model.name]
        shares = curve.ece, curve.noise_floor, curve.mean_predicted, curve.mean_observed
        return [share_cell(share, context.test_set.items) for share in shares]

    columns = [Column(title, unit="%") for title in ("ECE", "ECE if calibrated", "Mean probability", "Observed rate")]
    models = [context.model_results[name] for name in curves]
    return model_table(
        context,
        f"Calibration of the probabilities of {context.class_phrase(k)}.",
        models,
        columns,
        cells,
        note=_note(context),
    )


def _figure(context: Context, curves: Curves, k: int | None) -> Figure:
    series = []
    for name, curve in curves.items():
        items, stated, observed = curve.merged(min(POINT_ITEMS, max(1, context.test_set.items // 20)))
        names = [counted(count, context.row_noun) for count in items.tolist()]
        series.append(
            Series((100 * stated).tolist(), (100 * observed).tolist(), context.names[name], "joined", names=names)
        )
    titles = ("Confidence", "Accuracy") if k is None else ("Predicted probability", "Observed rate")
    values = [value for line in series for value in (*line.x, *line.y)] + [100 if k is None else 0]
    across, up = (replace(share_axis(title, values), is_fixed=True) for title in titles)
    diagonal = Series([across.low, across.high], [across.low, across.high])
    caption = "Reliability diagram. Bins with few items are merged. Below the diagonal, "
    caption += "the model is overconfident." if k is None else "the predicted probability is too high."
    return Figure(caption, [Chart("calibration", "Reliability diagram", across, up, [diagonal, *series], height=17)])
