"""Whether stated probabilities come true."""

from reportgen.content.blocks import Beside, Chart, Column, Dots, Line, Row, Section, Table
from reportgen.content.context import Context, figure_of, first_run_note, lacking, notes
from reportgen.content.numbers import percent, unit_axis
from reportgen.core.metrics import METRICS
from reportgen.wording import counted

ADVICE = "Save probabilities, or a confidence beside each prediction, to get calibration."
DRAWN_FROM = 5  # A bin with fewer items says little, and would zigzag across the chart.


def section(context: Context) -> Section | None:
    result, ece = context.result, METRICS["ece"]
    if ece not in result.metrics:
        return None
    found = [(model, model.reliability) for model in result.models if model.reliability]
    if not found:
        return Section("Calibration", ADVICE)
    least = DRAWN_FROM if result.items >= 20 * DRAWN_FROM else 1
    marks = []
    for model, own in found:
        kept = own.items >= least
        names = [counted(count, "item") for count in own.items[kept].tolist()]
        marks.append(
            Dots(
                own.stated[kept].tolist(),
                own.observed[kept].tolist(),
                context.index[model.name],
                names=names,
                joined=len(names) > result.settings.ece_bins / 3,
            )
        )
    stated, observed = (
        ("Confidence", "Share right") if result.positive is None else ("Stated probability", "Share positive")
    )
    chart = Chart(
        "calibration", "Reliability", unit_axis(stated), unit_axis(observed), [Line([0, 1], [0, 1], thin=True), *marks]
    )
    caption = f"Items in {result.settings.ece_bins} bins by probability. A calibrated model follows the diagonal."
    caption += f" Bins of under {least} items are not drawn." * (least > 1)
    metrics = [
        m
        for m in (ece, METRICS["brier"], METRICS["log_loss"])
        if any(model.metrics[m.key].value is not None for model, _ in found)
    ]
    rows = [
        Row([context.name_cell(model.name), *(context.own_cell(m, model) for m in metrics)], context.index[model.name])
        for model, _ in found
    ]
    note = "Under each ECE is its noise floor: what a perfectly calibrated model would show on these items."
    table = Table(
        "The quality of the probabilities. Lower is better.",
        [Column("Model", "name"), *map(context.column, metrics)],
        rows,
        note,
        10,
    )
    model, own = found[0]
    figures = (
        f"its ECE is {percent(own.ece, result.items)}%, where noise alone would "
        f"give {percent(own.noise_floor, result.items)}%"
    )
    state = "overconfident" if own.mean_stated > own.mean_observed else "underconfident"
    state = (
        state if result.positive is None and abs(own.mean_stated - own.mean_observed) > own.ece / 2 else "miscalibrated"
    )
    state = state if own.is_beyond_noise else "within noise of being calibrated"
    lead = f"{model.name} is {state}: {figures}."
    models = [model for model, _ in found]
    remarks = notes(lacking(context, models, ADVICE), first_run_note(models, "the curve and the sentence above are"))
    return Section("Calibration", lead, [Beside([table], [figure_of(caption, chart)]), *remarks])
