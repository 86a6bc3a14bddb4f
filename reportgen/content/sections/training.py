"""Learning curves."""

from collections.abc import Iterator

from reportgen.content.blocks import Block, Section
from reportgen.content.charts import axis_over, share_axis
from reportgen.content.context import Context
from reportgen.content.figure_blocks import Chart, Figure, Series
from reportgen.content.text_blocks import Name, Text
from reportgen.core.history import History, TrainingCurve
from reportgen.records import replace

DRAWN_POINTS = 500
SCALES = {"loss": 1, "accuracy": 100}


def section(context: Context) -> Section | None:
    logs = {model.name: model.history for model in context.models if model.history}
    if not logs:
        return None
    models = [context.model_results[name] for name in logs]
    views = context.by_model(
        models, lambda m: _view(context.name(m), logs[m.name]), "This model has no training log.", "Model"
    )
    return Section("Training", [replace(views, on_paper=3)])


def _view(name: Name, history: History) -> list[Block]:
    charts = [
        _chart(name, f"training-{key}-{name}", key, history)
        for key in SCALES
        if key in history.training or key in history.validation
    ]
    caption = [
        f"The training log of {name}.",
        f"The validation curves are those of the evaluation set “{history.evaluation_set}”."
        * bool(history.evaluation_set and history.validation),
        f"The log joins {history.fits:,} fits, whose {history.unit}s are numbered consecutively." * (history.fits > 1),
        f"The dot marks the best {history.unit}." * bool(history.validation),
    ]
    figures = [Figure(" ".join(filter(None, caption)), charts)] if charts else []
    return [Text(" ".join(_sentences(name, history))), *figures]


def _sentences(name: Name, history: History) -> Iterator[str]:
    unit, has_diverged = history.unit, history.diverged_at is not None
    if has_diverged:
        yield f"The training of {name} diverged: the loss is NaN or infinite from {unit} {history.diverged_at:g} on."
    if history.rise is None:
        yield f"The log of {name} has no validation metrics, so it cannot show overfitting."
        return
    (lowest, last), metric = history.rise, "loss" if history.monitored == "loss" else "error"
    yield f"The validation {metric} of {name} is lowest at {unit} {history.lowest_epoch:g} ({lowest:.3g})."
    if last > lowest:
        contrast = ", although the model kept improving on the training data" * bool(history.overfits)
        yield f"The last {'finite ' * has_diverged}value is {last:.3g}{contrast}."
    elif not has_diverged:
        yield f"The validation {metric} does not rise after that {unit}."
    if history.checkpoint_epoch is not None:
        yield f"The log records {unit} {history.checkpoint_epoch:g} as the best checkpoint."


def _chart(name: Name, file: str, key: str, history: History) -> Chart:
    def line(trace: TrainingCurve, model: Name | None, label: str) -> Series:
        kept = sorted({*range(0, len(trace.epochs), -(-len(trace.epochs) // DRAWN_POINTS)), len(trace.epochs) - 1})
        return Series(trace.epochs[kept].tolist(), (SCALES[key] * trace.values[kept]).tolist(), model, label=label)

    series = [line(history.training[key], None, "training")] if key in history.training else []
    if trace := history.validation.get(key):
        best = trace.epochs == history.best_epoch
        point = Series(trace.epochs[best].tolist(), (SCALES[key] * trace.values[best]).tolist(), name, "point")
        series += [line(trace, name, "validation"), replace(point, label="validation")]
    epochs, values = [x for curve in series for x in curve.x], [y for curve in series for y in curve.y]
    x = axis_over(history.unit.capitalize(), epochs, whole=max(epochs) > 4)
    y = share_axis("Accuracy", values) if key == "accuracy" else axis_over("Loss", values)
    return Chart(file, y.title, x, y, series, height=12)
