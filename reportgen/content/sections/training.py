"""Learning curves."""

from dataclasses import replace

from reportgen.content.blocks import Block, Chart, Figure, Name, Section, Series, Text
from reportgen.content.charts import axis_over, share_axis
from reportgen.content.context import Context
from reportgen.core.history import History, Trace

DRAWN_POINTS = 500
SCALES = {"loss": 1, "accuracy": 100}


def section(context: Context) -> Section | None:
    logs = {model.name: model.history for model in context.models if model.history}
    if not logs:
        return None
    models = [context.standings[name] for name in logs]
    views = context.by_model(
        models, lambda m: _view(context.name(m), m.rank, logs[m.name]), "This model has no training log.", "Model"
    )
    return Section("Training", [replace(views, on_paper=3)])


def _view(name: Name, rank: int, history: History) -> list[Block]:
    charts = [
        _chart(name, f"training-{rank}-{key}", key, history)
        for key in SCALES
        if key in history.training or key in history.validation
    ]
    caption = f"The training log of {name}." + f" The mark is the best {history.unit}." * bool(history.validation)
    return [Text(_lead(name, history)), Figure(caption, charts)]


def _lead(name: Name, history: History) -> str:
    if history.best_epoch is None or history.rise is None:
        return f"The log of {name} has no validation figures, so it cannot show overfitting."
    (lowest, last), what = history.rise, "loss" if history.judged_by == "loss" else "error"
    ending = f"and ends at {last:.3g}" if last > lowest else "and never rises from there"
    return (
        f"The validation {what} of {name} is lowest at {history.unit} {history.best_epoch:g}, at {lowest:.3g}, "
        f"{ending}{' although training went on improving' * bool(history.overfits)}."
    )


def _chart(name: Name, file: str, key: str, history: History) -> Chart:
    def line(trace: Trace, model: Name | None, label: str) -> Series:
        kept = sorted({*range(0, len(trace.epochs), -(-len(trace.epochs) // DRAWN_POINTS)), len(trace.epochs) - 1})
        return Series(trace.epochs[kept].tolist(), (SCALES[key] * trace.values[kept]).tolist(), model, label=label)

    series = [line(history.training[key], None, "training")] if key in history.training else []
    if trace := history.validation.get(key):
        best = trace.epochs == history.best_epoch
        point = Series(trace.epochs[best].tolist(), (SCALES[key] * trace.values[best]).tolist(), name, "point")
        series += [line(trace, name, "validation"), replace(point, label="validation")]
    epochs, values = [x for own in series for x in own.x], [y for own in series for y in own.y]
    x = axis_over(history.unit.capitalize(), epochs, whole=max(epochs) > 4)
    y = share_axis("Accuracy", values) if key == "accuracy" else axis_over("Loss", values)
    return Chart(file, y.title, x, y, series, height=12)
