"""Learning curves."""

from reportgen.content.blocks import Block, Chart, Dots, Figure, Line, Section, Views
from reportgen.content.context import Context
from reportgen.content.numbers import axis_over
from reportgen.core.history import History

DRAWN_POINTS = 500
TITLES = {"loss": "Loss", "accuracy": "Accuracy, %"}


def section(context: Context) -> Section | None:
    logs = [(model.name, model.history) for model in context.result.models if model.history]
    if not logs:
        return None
    name, history = next(((name, history) for name, history in logs if history.overfits), logs[0])
    views: dict[str, list[Block]] = {
        own: [_figure(context, own, log)] for own, log in dict([(name, history), *logs]).items()
    }
    lead = f"The log of {name} has no validation figures, so it cannot show overfitting."
    if history.best_epoch is not None and history.rise:
        ending = (
            "and climbs from there while training's falls"
            if history.overfits
            else f"at {history.rise[0]:.3g}, and ends at {history.rise[1]:.3g}"
        )
        lead = (
            f"The validation {'loss' if history.judged_by == 'loss' else 'error'} of {name} is "
            f"lowest at {history.unit} {history.best_epoch:g}, {ending}."
        )
    return Section("Training", lead, [Views("Model", views, on_paper=3)])


def _figure(context: Context, name: str, history: History) -> Figure:
    charts, index = [], context.index[name]
    for key, title in TITLES.items():
        traces = [
            (side[key], side is history.training) for side in (history.training, history.validation) if key in side
        ]
        marks: list[Line | Dots] = []
        for trace, is_training in traces:
            kept = sorted({*range(0, len(trace.epochs), -(-len(trace.epochs) // DRAWN_POINTS)), len(trace.epochs) - 1})
            marks.append(Line(trace.epochs[kept].tolist(), trace.values[kept].tolist(), index, is_training, "every"))
            if not is_training:
                best = trace.epochs == history.best_epoch
                marks.append(
                    Dots(trace.epochs[best].tolist(), trace.values[best].tolist(), index, names=["best"], role="every")
                )
        if traces:
            epochs, values = [x for mark in marks for x in mark.x], [y for mark in marks for y in mark.y]
            x = axis_over(history.unit.capitalize(), min(epochs), max(epochs), whole=max(epochs) > 4)
            y = axis_over(title, min(values), max(values), *((100, (0, 1)) if key == "accuracy" else ()))
            charts.append(Chart(f"training-{index + 1}-{key}", title.removesuffix(", %"), x, y, marks))
    return Figure(f"{name} on training (thin) and validation (thick). The mark is the best {history.unit}.", charts)
